#pragma once

#include "core/tensor.h"

/* gtensor_cumulative_sum() or its like, for the reductions that the job "scan" takes. Only a sum or a
 * product may @include_initial. */
GTensor *
gt_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gboolean include_initial);

/* Applies @op to each element of a valid @axis and the one before it. */
GTensor *gt_with_previous (GtCall *call, GtOp op, GTensor *self, gint axis);
