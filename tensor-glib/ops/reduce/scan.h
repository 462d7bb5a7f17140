#pragma once

#include "core/tensor.h"

/* gtensor_cumulative_sum() for GT_REDUCE_SUM, or gtensor_cumulative_prod() for GT_REDUCE_PROD. */
GTensor *
gt_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gboolean include_initial);

/* Applies @op to each element of a valid @axis and the one before it. */
GTensor *gt_with_previous (GtCall *call, GtOp op, GTensor *self, gint axis);
