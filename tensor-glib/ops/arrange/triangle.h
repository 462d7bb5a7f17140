#pragma once

#include "core/tensor.h"

/* Keeps each element [i, j] for which `j - i` passes @comparison with @offset: GT_OP_le for the lower
 * triangle, GT_OP_ge for the upper. The other elements become zero. */
GTensor *gt_triangle (GtCall *call, GTensor *self, GtOp comparison, gint64 offset);
