#pragma once

#include "core/tensor.h"

GTensor *
gt_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gboolean include_initial);

/* Applies @op to each element of a valid @axis and the one before it. */
GTensor *gt_with_previous (GtCall *call, GtOp op, GTensor *self, gint axis);
