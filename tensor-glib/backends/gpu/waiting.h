#pragma once

/* Waiting for a GPU's queue in a way that can be cancelled. The work that is queued still runs. */

#include "backends/gpu/drivers/driver.h"

/* For a GPU that has just been opened. */
void gt_gpu_start_waiter (GtGpu *self);

/* Waits until the queue is empty. Hold no lock, since this asks whether the call is cancelled. */
gboolean gt_gpu_wait (GtCall *call, GtGpu *self);

/* Comes before a step of the driver's that would block behind our kernels and products. It costs
 * nothing if they are known to be done. */
gboolean gt_gpu_wait_if_busy (GtCall *call, GtGpu *self);

/* Comes after queueing a kernel or a product. */
static inline void
gt_gpu_note_queued (GtGpu *self)
{
  g_atomic_int_inc (&self->n_queued);
}
