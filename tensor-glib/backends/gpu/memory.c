#include "backends/gpu/memory.h"

#define MIN_BLOCK_SIZE 512

/* Idle blocks take at most this fraction of the memory, which other programs may want. */
#define IDLE_SHARE 4

typedef struct
{
  GtStorage storage;
  gpointer memory;
  gint64 size;
} Block;

GHashTable *
gt_idle_blocks_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);
}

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

  if (!gt_gpus_are_lost ())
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
  GQueue *queue = g_hash_table_lookup (gpu->idle_blocks, GSIZE_TO_POINTER (size));
  gpointer memory = queue != NULL ? g_queue_pop_head (queue) : NULL;

  if (memory != NULL)
    {
      gpu->idle_size -= size;
      return memory;
    }

  memory = take_new (call, gpu, size);
  if (memory != NULL || call->failed)
    return memory;
  trim_locked (gpu);
  return take_new (call, gpu, size);
}

GtStorage *
gt_gpu_storage_new (GtCall *call, GtGpu *gpu, gint64 size)
{
  Block block = { .storage = { .free = free_block } };
  gint64 held_size;

  if (!gt_gpu_check_ready (call, gpu))
    return NULL;
  if (size > gpu->max_block_size)
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT
                         " bytes on %s, which gives at most %" G_GINT64_FORMAT " at once",
                         size, gpu->device->name, gpu->max_block_size);

  block.size = round_size (gpu, size);
  g_mutex_lock (&gpu->lock);
  block.memory = take (call, gpu, block.size);
  held_size = gpu->held_size;
  g_mutex_unlock (&gpu->lock);
  if (block.memory == NULL)
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT
                         " bytes on %s: out of memory (tensors hold %" G_GINT64_FORMAT
                         " of %" G_GINT64_FORMAT ")",
                         size, gpu->device->name, held_size, gpu->memory_size);

  gt_storage_init (&block.storage);
  block.storage.device = gpu->device;
  return gt_storage_count (g_memdup2 (&block, sizeof block), size);
}

gpointer *
gt_storage_memory (GtStorage *storage)
{
  return &((Block *) storage)->memory;
}

gboolean
gt_gpu_write (GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size)
{
  GtGpu *gpu = storage->device->gpu;

  return gt_gpu_check_ready (call, gpu)
         && (size == 0
             || gpu->driver->write (call, gpu, *gt_storage_memory (storage), offset, data, size));
}

gboolean
gt_gpu_read (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size)
{
  GtGpu *gpu = storage->device->gpu;

  return gt_gpu_check_ready (call, gpu)
         && (size == 0
             || gpu->driver->read (call, gpu, *gt_storage_memory (storage), offset, data, size));
}
