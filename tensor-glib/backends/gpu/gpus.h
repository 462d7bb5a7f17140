#pragma once

/* The GPUs of the process. A driver is loaded when its GPUs are first asked for, and a GPU is opened
 * when it is first given work. */

#include "backends/gpu/drivers/driver.h"

/* These two load drivers. */
void gt_gpus_list (GPtrArray *devices);
GTensorDevice *gt_gpus_find (GtCall *call, const gchar *name);

/* TRUE in a child of a process that had loaded a driver. Neither OpenCL nor CUDA survives that, and
 * the locks may be held for good, so the child must touch none of them. */
gboolean gt_gpus_are_lost (void);

/* Opens the GPU if need be. FALSE if it can't be used, or the call has failed. */
gboolean gt_gpu_check_ready (GtCall *call, GtGpu *self);

gboolean gt_gpu_synchronize (GtCall *call, GTensorDevice *device);

static inline GtGpu *
gt_array_gpu (const GtArray *array)
{
  return array->storage->device->gpu;
}
