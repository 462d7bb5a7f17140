#pragma once

#include "ir/check.h"

typedef struct
{
  GtOperand operand;
  GtDimensions dimensions;
} GtInput;

/* The typed graph of @graph. Optimised ones come through the cache, and those that differ only in the
 * values of float literals among the inputs are the same, unless those values matter to it. */
GtTypedGraph *
gt_check_graph (GtCall *call, const GtGraph *graph, const GtInput *inputs, gboolean optimises);
