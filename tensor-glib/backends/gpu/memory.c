#include "backends/gpu/memory.h"

#include "backends/gpu/waiting.h"

#define MIN_BLOCK_SIZE 512

/* A copy to or from the host can be cancelled after each so many bytes. */
#define TRANSFER_SIZE ((gint64) 64 << 20)

/* Idle blocks take at most this fraction of the memory, which other programs may want. */
#define IDLE_SHARE 4

typedef struct
{
  GtStorage storage;
  gpointer memory;
  gint64 size;
} Block;

/* There are eight sizes to an octave, so that tensors of nearly one size share blocks. */
static gint64
round_size (const GtGpu *gpu, gint64 size)
{
  gint64 step = MAX (((gint64) 1 << g_bit_storage (size)) / 16, MIN_BLOCK_SIZE);

  return MIN ((MAX (size, 1) + step - 1) / step * step, gpu->max_block_size);
}

static void
trim_locked (GtGpu *gpu)
{
  GHashTableIter iter;
  gpointer queue;

  g_hash_table_iter_init (&iter, gpu->idle_blocks);
  while (g_hash_table_iter_next (&iter, NULL, &queue))
    for (gpointer memory; (memory = g_queue_pop_head (queue)) != NULL;)
      gpu->driver->release (gpu, memory);
  g_hash_table_remove_all (gpu->idle_blocks);
  gpu->held_size -= gpu->idle_size;
  gpu->idle_size = 0;

  /* A driver frees a block only when the queue is done with it. */
  gpu->driver->synchronize (GT_CALL ("", NULL), gpu);
}

void
gt_gpu_trim (GtGpu *self)
{
  g_mutex_lock (&self->lock);
  trim_locked (self);
  g_mutex_unlock (&self->lock);
}

/* Waiting first keeps the trim, which can't be cancelled, short. */
static gboolean
make_room (GtCall *call, GtGpu *gpu)
{
  if (gt_gpu_wait_if_busy (call, gpu))
    gt_gpu_trim (gpu);
  return !call->failed;
}

gboolean
gt_gpu_attempt (GtCall *call, GtGpu *gpu, GtAttempt *attempt)
{
  if (attempt->number++ > 0)
    {
      if (attempt->error == NULL)
        return FALSE;
      if (attempt->number > 2
          || !(attempt->retries_any_failure
               || g_error_matches (attempt->error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY)))
        {
          g_propagate_error (call->error, g_steal_pointer (&attempt->error));
          call->failed = TRUE;
          return FALSE;
        }
      g_clear_error (&attempt->error);
      make_room (call, gpu);
    }
  attempt->call = *call;
  attempt->call.error = &attempt->error;
  return !call->failed;
}

static void
give_back (GtGpu *gpu, gpointer memory, gint64 size)
{
  GQueue *queue;

  if (gpu->idle_size + size > gpu->memory_size / IDLE_SHARE)
    trim_locked (gpu);

  queue = g_hash_table_lookup (gpu->idle_blocks, GSIZE_TO_POINTER (size));
  if (queue == NULL)
    {
      queue = g_queue_new ();
      g_hash_table_insert (gpu->idle_blocks, GSIZE_TO_POINTER (size), queue);
    }
  g_queue_push_head (queue, memory);
  gpu->idle_size += size;
}

static void
free_block (GtStorage *storage)
{
  Block *self = (Block *) storage;
  GtGpu *gpu = storage->device->gpu;

  if (!gt_gpus_are_lost)
    {
      g_mutex_lock (&gpu->lock);
      give_back (gpu, self->memory, self->size);
      g_mutex_unlock (&gpu->lock);
    }
  g_free (self);
}

/* Some drivers promise more than they have, so the count is kept here. */
static gpointer
take_new (GtCall *call, GtGpu *gpu, gint64 size)
{
  gpointer memory =
      size <= gpu->memory_size - gpu->held_size ? gpu->driver->allocate (call, gpu, size) : NULL;

  if (memory != NULL)
    gpu->held_size += size;
  return memory;
}

static gpointer
take (GtCall *call, GtGpu *gpu, gint64 size)
{
  GQueue *queue;
  gpointer memory;

  g_mutex_lock (&gpu->lock);
  queue = g_hash_table_lookup (gpu->idle_blocks, GSIZE_TO_POINTER (size));
  memory = queue != NULL ? g_queue_pop_head (queue) : NULL;
  if (memory != NULL)
    gpu->idle_size -= size;
  else
    memory = take_new (call, gpu, size);
  g_mutex_unlock (&gpu->lock);
  return memory;
}

GtStorage *
gt_gpu_storage_try_new (GtCall *call, GtGpu *gpu, gint64 size)
{
  Block block = { .storage = { .free = free_block } };

  if (!gt_gpu_check_ready (call, gpu) || size > gpu->max_block_size)
    return NULL;

  block.size = round_size (gpu, size);
  block.memory = take (call, gpu, block.size);
  if (block.memory == NULL && make_room (call, gpu))
    block.memory = take (call, gpu, block.size);
  if (block.memory == NULL)
    return NULL;

  gt_storage_init (&block.storage);
  block.storage.device = gpu->device;
  return gt_storage_count (g_memdup2 (&block, sizeof block), size);
}

GtStorage *
gt_gpu_storage_new (GtCall *call, GtGpu *gpu, gint64 size)
{
  GtStorage *storage = gt_gpu_storage_try_new (call, gpu, size);
  gint64 held_size;

  if (storage != NULL || call->failed)
    return storage;
  if (size > gpu->max_block_size)
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT
                         " bytes on %s, which gives at most %" G_GINT64_FORMAT " at once",
                         size, gpu->device->name, gpu->max_block_size);

  g_mutex_lock (&gpu->lock);
  held_size = gpu->held_size;
  g_mutex_unlock (&gpu->lock);
  return gt_fail_null (call, NO_MEMORY,
                       "can't allocate %" G_GINT64_FORMAT
                       " bytes on %s: out of memory (tensors hold %" G_GINT64_FORMAT
                       " of %" G_GINT64_FORMAT ")",
                       size, gpu->device->name, held_size, gpu->memory_size);
}

gpointer *
gt_storage_memory (GtStorage *storage)
{
  return &((Block *) storage)->memory;
}

/* One of @source and @target is the host's memory, and the other is NULL. */
static gboolean
transfer (GtCall *call,
          GtStorage *storage,
          gint64 offset,
          const gchar *source,
          gchar *target,
          gint64 size)
{
  GtGpu *gpu = storage->device->gpu;
  gpointer memory = *gt_storage_memory (storage);

  if (!gt_gpu_check_ready (call, gpu))
    return FALSE;
  for (gint64 done = 0; done < size && gt_gpu_wait_if_busy (call, gpu); done += TRANSFER_SIZE)
    {
      gint64 part = MIN (size - done, TRANSFER_SIZE);

      for (GtAttempt attempt = { 0 }; gt_gpu_attempt (call, gpu, &attempt);)
        if (source != NULL)
          gpu->driver->write (&attempt.call, gpu, memory, offset + done, source + done, part);
        else
          gpu->driver->read (&attempt.call, gpu, memory, offset + done, target + done, part);
    }
  return !call->failed;
}

gboolean
gt_gpu_write (GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size)
{
  return transfer (call, storage, offset, data, NULL, size);
}

gboolean
gt_gpu_read (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size)
{
  return transfer (call, storage, offset, NULL, data, size);
}
