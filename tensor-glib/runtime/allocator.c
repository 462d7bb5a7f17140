/* Large blocks of memory, straight from the system. Faulting in the pages of a large result costs
 * more than computing it, so freed blocks wait in a bounded cache for the next result of their size. */

#include "runtime/allocator.h"

#include "runtime/headroom.h"
#include "runtime/lock.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

#include <pthread.h>
#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

/* From here on, fresh pages are zeroed more cheaply than used ones: only when touched. */
#define LAZY_ZERO_SIZE ((gint64) 4 << 20)

#define DEFAULT_CACHE_LIMIT ((guint64) 256 << 20)
#define MAX_CACHED_BLOCKS 256

void (*gt_trim_devices) (void);

/* Guards the cache. */
GT_DEFINE_FILE_LOCK

static struct
{
  /* The most recently freed comes first. */
  GQueue blocks;
  guint64 size;
  guint64 limit;
  guint64 memory_limit;
} cache;

static void
set_up (void)
{
  cache.memory_limit = gt_platform_memory_limit ();
  cache.limit = MIN (DEFAULT_CACHE_LIMIT, cache.memory_limit / 8);
}

static void
ensure_set_up (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, set_up);
}

static GtBlock *
take_from_cache (GList *link)
{
  GtBlock *block = link->data;

  g_queue_unlink (&cache.blocks, link);
  cache.size -= block->capacity;
  return block;
}

/* Unlocks the cache before it unmaps, which is slow. */
static void
shrink_and_unlock (guint64 size)
{
  GQueue evicted = G_QUEUE_INIT;

  while (cache.size > size || cache.blocks.length > MAX_CACHED_BLOCKS)
    g_queue_push_tail_link (&evicted, &take_from_cache (cache.blocks.tail)->link);
  drop_lock ();

  while (evicted.head != NULL)
    {
      GtBlock *block = g_queue_pop_head_link (&evicted)->data;

      gt_platform_unmap (block->data, block->capacity);
      g_free (block);
    }
}

void
gt_block_free (GtBlock *block)
{
  take_lock ();
  /* A block that can't stay goes to the back, so that it alone is evicted. */
  if (block->capacity > cache.limit)
    g_queue_push_tail_link (&cache.blocks, &block->link);
  else
    g_queue_push_head_link (&cache.blocks, &block->link);
  cache.size += block->capacity;
  shrink_and_unlock (cache.limit);
}

static GtBlock *
reuse_block (gsize capacity)
{
  GtBlock *block = NULL;

  take_lock ();
  for (GList *link = cache.blocks.head; link != NULL && block == NULL; link = link->next)
    if (((GtBlock *) link->data)->capacity == capacity)
      block = take_from_cache (link);
  drop_lock ();
  return block;
}

static GtBlock *
map_block (gsize capacity)
{
  /* A block that fits, but would leave GLib nothing, is refused too. */
  gpointer data = gt_has_headroom (capacity) ? gt_platform_map (capacity) : NULL;
  GtBlock *block;

  if (data == NULL)
    return NULL;
  block = g_new (GtBlock, 1);
  *block = (GtBlock){ data, capacity, { .data = block } };
  return block;
}

GtBlock *
gt_block_new (gsize size, gboolean zeroed)
{
  /* Eight sizes to each doubling, so that similar results share blocks. */
  gsize step = (gsize) 1 << (MAX (g_bit_storage (size), 4) - 4);
  gsize capacity = (size + step - 1) & ~(step - 1);
  GtBlock *block = zeroed && size >= LAZY_ZERO_SIZE ? NULL : reuse_block (capacity);

  if (block == NULL)
    return map_block (capacity);
  if (zeroed)
    memset (block->data, 0, size);
  return block;
}

guint64
gt_get_memory_limit (void)
{
  ensure_set_up ();
  return cache.memory_limit;
}

static void
populate_range (gint64 begin, gint64 end, gpointer memory)
{
  gt_platform_populate ((gchar *) memory + begin, end - begin);
}

gboolean
gt_populate (GtCall *call, gchar *memory, gint64 size)
{
  const gint64 grain = 2 << 20;

  return size < 32 * grain || gt_parallel_for (call, size, grain, populate_range, memory);
}

void
gt_trim_blocks (void)
{
  ensure_set_up ();
  take_lock ();
  shrink_and_unlock (0);
}

/**
 * gtensor_set_cache_limit:
 * @limit: the size in bytes; 0 turns the cache off
 *
 * Bounds the memory that freed tensors leave cached for future ones. The default is 256 MiB, or an
 * eighth of the machine's memory if that is less.
 *
 * Since: 1.0
 */
void
gtensor_set_cache_limit (guint64 limit)
{
  ensure_set_up ();
  take_lock ();
  cache.limit = limit;
  shrink_and_unlock (limit);
}

static guint64
read_locked (const guint64 *field)
{
  guint64 value;

  ensure_set_up ();
  take_lock ();
  value = *field;
  drop_lock ();
  return value;
}

/**
 * gtensor_get_cache_limit:
 *
 * Gives the bound that gtensor_set_cache_limit() sets.
 *
 * Returns: the size in bytes
 *
 * Since: 1.0
 */
guint64
gtensor_get_cache_limit (void)
{
  return read_locked (&cache.limit);
}

/**
 * gtensor_get_cache_size:
 *
 * Gives how much memory is cached now.
 *
 * Returns: the size in bytes
 *
 * Since: 1.0
 */
guint64
gtensor_get_cache_size (void)
{
  return read_locked (&cache.size);
}
