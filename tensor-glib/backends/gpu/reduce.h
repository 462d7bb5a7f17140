#pragma once

#include "backends/gpu/loop.h"

/* Reduces @term, in place of stores and a run. The type in @how is ignored. @out has the loop's rank,
 * and its lengths along the reduced axes are ignored. */
gboolean gt_gpu_loop_reduce (
    GtCall *call, GtGpuLoop *self, guint term, const GtArray *out, GtReduceParameters how);
