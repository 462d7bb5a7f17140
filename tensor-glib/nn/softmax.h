#pragma once

#include "core/tensor.h"

/* Defines `lowest`, the most negative finite number of the wide type. */
#define GT_LOWEST "lowest = -1.7976931348623157e308 if is_f64 else -3.4028234663852886e38;"

/* The start of a formula for the lanes of x along `axis`.
 *
 * fmin makes 0 of inf - inf, so that infinite elements share the whole, and the last maximum brings
 * back the NaN that fmin drops. Only a lane of nothing but -inf has a total below 1, and gives zeros. */
#define GT_EXPONENTIALS                                                                            \
  GT_LOWEST "top = max(x, axis, keepdims=true);"                                                   \
            "shifted = fmin(x - maximum(top, lowest), 0); e = exp(shifted);"                       \
            "total = maximum(sum(e, axis, keepdims=true), where(isnan(top), top, 1));"

/* The softmax along the last axis of @self plus @bias, over the places that are @allowed. Either
 * may be NULL, and must otherwise broadcast to @self. */
GTensor *gt_masked_softmax (GtCall *call, GTensor *self, GTensor *bias, GTensor *allowed);
