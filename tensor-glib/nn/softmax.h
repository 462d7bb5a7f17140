#pragma once

#include "core/tensor.h"

/* The start of a recipe, for the lanes of x.
 *
 * fmin makes 0 of inf - inf, so that infinite elements share the whole, and the floor brings back
 * the NaN that it drops. Only a lane of nothing but -inf has a total below 1, and gives zeros. */
#define GT_EXPONENTIALS                                                                            \
  "top = max(x, AXES); shifted = fmin(x - maximum(top, -LARGEST), 0); e = exp(shifted);"           \
  "total = maximum(sum(e, AXES), where(isnan(top), top, 1));"

/* The softmax along the last axis of @self plus @bias, over the places that are @allowed. Either
 * may be NULL, and must otherwise broadcast to @self. */
GTensor *gt_masked_softmax (GtCall *call, GTensor *self, GTensor *bias, GTensor *allowed);
