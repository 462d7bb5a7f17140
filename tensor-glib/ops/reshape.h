#pragma once

#include "core/tensor.h"

/* Gives @self the shape and names of @layout, which has as many elements, and fills in its
 * strides. A view where strides allow, and otherwise a copy. */
GTensor *gt_reshape (GtCall *call, GTensor *self, GtLayout *layout);

/* The same for one axis, which keeps its name only if @self is a vector already. */
GTensor *gt_flatten (GtCall *call, GTensor *self);

/* The lanes along the last axis as the rows of one matrix, with no names. */
GTensor *gt_stack_rows (GtCall *call, GTensor *self);
