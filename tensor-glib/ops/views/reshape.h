#pragma once

/* Reshapes for other operations to build on. */

#include "core/tensor.h"

/* Gives @self the shape and names of @layout, which has as many elements, and fills in its
 * strides. A view where strides allow, and otherwise a copy. */
GTensor *gt_reshape (GtCall *call, GTensor *self, GtLayout *layout);

/* Reshapes to one axis, which keeps its name only if @self is a vector already. */
GTensor *gt_flatten (GtCall *call, GTensor *self);

/* Merges all axes but the last, which gives a matrix with no names. */
GTensor *gt_stack_rows (GtCall *call, GTensor *self);

/* A view of @matrices with the @axes of their batch just before the rows, and no names. */
GTensor *gt_move_before_rows (GtCall *call, GTensor *matrices, GtAxes axes);

/* Stacks the matrices along @axes of their batch into taller ones, which leaves those axes with
 * length 1. The result has no names. */
GTensor *gt_stack_matrices (GtCall *call, GTensor *matrices, GtAxes axes);
