#pragma once

/* A GPU's memory. Allocating and freeing there wait for the queue, so freed blocks are kept for
 * reuse. Work runs in order, so a block may be handed out while the queue has yet to finish with it. */

#include "backends/gpu/gpus.h"

GHashTable *gt_idle_blocks_new (void);

/* Gives the driver the blocks that nothing uses. */
void gt_gpu_trim (GtGpu *self);

/* Uninitialised. NULL if the call has failed. */
GtStorage *gt_gpu_storage_new (GtCall *call, GtGpu *gpu, gint64 size);

/* What the driver knows the memory of @storage as. */
gpointer *gt_storage_memory (GtStorage *storage);

gboolean
gt_gpu_write (GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size);
gboolean gt_gpu_read (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size);
