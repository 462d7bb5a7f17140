#pragma once

#include "core/tensor.h"

/* Keeps the elements whose column, less their row, is GT_OP_le or GT_OP_ge @offset. */
GTensor *gt_triangle (GtCall *call, GTensor *self, GtOp comparison, gint64 offset);
