#pragma once

#include "core/tensor.h"

/* The most tensors that are stacked along a last axis in one pass. */
#define GT_MAX_STACKED_AT_ONCE 4

GTensor *gt_concat (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis);
GTensor *gt_stack (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis);
