#pragma once

/* A GPU's memory. Allocating and freeing there wait for the queue, so freed blocks are kept for
 * reuse. Work runs in order, so a block may be handed out while the queue has yet to finish with it. */

#include "backends/gpu/opening.h"

/* Gives the driver the blocks that nothing uses. */
void gt_gpu_trim (GtGpu *self);

/* Uninitialised. NULL if the call has failed. */
GtStorage *gt_gpu_storage_new (GtCall *call, GtGpu *gpu, gint64 size);

/* The same, but NULL with no error if there is no room. */
GtStorage *gt_gpu_storage_try_new (GtCall *call, GtGpu *gpu, gint64 size);

/* A driver needs memory of its own, which our idle blocks may be holding. This loop runs a step of
 * the driver's, and if that runs out of memory, gives those back and runs it once more:
 *
 *   for (GtAttempt attempt = { 0 }; gt_gpu_attempt (call, gpu, &attempt);)
 *     gpu->driver->launch (&attempt.call, ...);
 *
 * The last attempt's failure becomes that of @call. Hold no lock between attempts. */
typedef struct
{
  gboolean retries_any_failure;
  gint number;
  GtCall call;
  GError *error;
} GtAttempt;

gboolean gt_gpu_attempt (GtCall *call, GtGpu *gpu, GtAttempt *attempt);

/* What the driver knows the memory of @storage as. */
gpointer *gt_storage_memory (GtStorage *storage);

gboolean
gt_gpu_write (GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size);
gboolean gt_gpu_read (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size);
