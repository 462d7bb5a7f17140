#pragma once

/* The GPUs in use. A GPU is opened when it is first given work, and stays open. */

#include "backends/gpu/drivers/driver.h"

/* TRUE in a child of a process that had loaded a driver. Neither OpenCL nor CUDA survives that, and
 * the locks may be held for good, so the child must touch none of them. */
extern gboolean gt_gpus_are_lost;

gboolean gt_check_not_lost (GtCall *call, const gchar *name);

void gt_visit_open_gpus (void (*func) (GtGpu *gpu));

/* Opens the GPU if need be. FALSE if it can't be used, or the call has failed. */
gboolean gt_gpu_check_ready (GtCall *call, GtGpu *self);

gboolean gt_gpu_synchronize (GtCall *call, GTensorDevice *device);

static inline GtGpu *
gt_array_gpu (const GtArray *array)
{
  return array->storage->device->gpu;
}
