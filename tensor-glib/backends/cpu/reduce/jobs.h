#pragma once

#include "core/backend.h"

/* "norm" is a form of "reduce" for real floats, which a back end may decline. Its GT_REDUCE_SUM adds the
 * absolute values. Its GT_REDUCE_ROOT_MEAN_SQUARE is only as accurate as their arithmetic type. */
GtJobFunc gt_cpu_norm;
