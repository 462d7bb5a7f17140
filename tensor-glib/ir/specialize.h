#pragma once

#include "ir/check.h"

typedef struct
{
  GtOperand operand;
  GtDimensions dimensions;
} GtInput;

/* The typed graph of @graph. Optimised ones come through the cache. Calls that differ only in the
 * values of float literals share one, unless those values decide a type. */
GtTypedGraph *
gt_check_graph (GtCall *call, const GtGraph *graph, const GtInput *inputs, gboolean optimises);
