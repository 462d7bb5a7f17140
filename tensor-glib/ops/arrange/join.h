#pragma once

#include "core/tensor.h"

GTensor *gt_concat (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis);
GTensor *gt_stack (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis);
