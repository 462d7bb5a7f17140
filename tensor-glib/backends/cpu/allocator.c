/* Tensor memory. Faulting in the pages of a large result costs more than computing it, so freed
 * blocks wait in a bounded cache for the next result of their size. */

#include "backends/cpu/allocator.h"

#include "core/device.h"
#include "ir/cache.h"
#include "runtime/headroom.h"
#include "runtime/lock.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

#include <pthread.h>
#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
/* AddressSanitizer watches only what malloc() gives, and must be told which part of that is padding. */
#define MIN_BLOCK_SIZE ((gint64) 1 << 30)
#define GUARD_SIZE GT_ALIGNMENT
#define FORBID(start, end) ASAN_POISON_MEMORY_REGION (start, (gchar *) (end) - (gchar *) (start))
#else
/* Below this, malloc() keeps and reuses memory well by itself. */
#define MIN_BLOCK_SIZE ((gint64) 1 << 16)
#define GUARD_SIZE 0
#define FORBID(start, end)
#endif

/* From here on, fresh pages are zeroed more cheaply than used ones: only when touched. */
#define LAZY_ZERO_SIZE ((gint64) 4 << 20)

#define DEFAULT_CACHE_LIMIT ((guint64) 256 << 20)
#define MAX_CACHED_BLOCKS 256

typedef struct
{
  GtStorage storage;
  gsize capacity;
  GList link;
} Block;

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

static Block *
take_from_cache (GList *link)
{
  Block *block = link->data;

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
      Block *block = g_queue_pop_head_link (&evicted)->data;

      gt_platform_unmap (block->storage.data, block->capacity);
      g_free (block);
    }
}

static void
free_block (GtStorage *storage)
{
  Block *block = (Block *) storage;

  take_lock ();
  /* One that can't stay goes to the back, so that it alone is evicted. */
  if (block->capacity > cache.limit)
    g_queue_push_tail_link (&cache.blocks, &block->link);
  else
    g_queue_push_head_link (&cache.blocks, &block->link);
  cache.size += block->capacity;
  shrink_and_unlock (cache.limit);
}

static Block *
reuse_block (gsize capacity)
{
  Block *block = NULL;

  take_lock ();
  for (GList *link = cache.blocks.head; link != NULL && block == NULL; link = link->next)
    if (((Block *) link->data)->capacity == capacity)
      block = take_from_cache (link);
  drop_lock ();
  return block;
}

/* A block that fits, but would leave GLib nothing, is refused too. */
static gpointer
map_with_headroom (gsize capacity)
{
  return gt_has_headroom (capacity) ? gt_platform_map (capacity) : NULL;
}

static Block *
map_block (gsize capacity)
{
  gpointer data = map_with_headroom (capacity);
  Block *block;

  if (data == NULL)
    {
      gtensor_trim_cache ();
      data = map_with_headroom (capacity);
    }
  if (data == NULL)
    return NULL;

  block = g_new (Block, 1);
  *block = (Block){ { .data = data, .free = free_block }, capacity, { .data = block } };
  return block;
}

static GtStorage *
allocate_block (gsize size, gboolean zeroed)
{
  /* Eight sizes to each doubling, so that similar results share blocks. */
  gsize step = (gsize) 1 << (g_bit_storage (size) - 4);
  gsize capacity = (size + step - 1) & ~(step - 1);
  Block *block = zeroed && size >= LAZY_ZERO_SIZE ? NULL : reuse_block (capacity);

  if (block == NULL)
    block = map_block (capacity);
  else if (zeroed)
    memset (block->storage.data, 0, size);
  return (GtStorage *) block;
}

static void
free_small (GtStorage *storage)
{
  g_free (storage);
}

static GtStorage *
allocate_small (gsize size, gboolean zeroed)
{
  gsize total = sizeof (GtStorage) + GUARD_SIZE + GT_ALIGNMENT + size;
  GtStorage *storage = g_try_malloc (total);

  if (storage == NULL)
    return NULL;
  gt_count_allocation (total);
  storage->data = (gchar *) (storage + 1) + GUARD_SIZE + -(guintptr) (storage + 1) % GT_ALIGNMENT;
  storage->free = free_small;
  FORBID (storage + 1, storage->data);
  FORBID (storage->data + size, (gchar *) storage + total);
  if (zeroed)
    memset (storage->data, 0, size);
  return storage;
}

GtStorage *
gt_cpu_allocate (GtCall *call, gint64 size, gboolean zeroed)
{
  GtStorage *storage;

  if (size < MIN_BLOCK_SIZE)
    storage = allocate_small (size, zeroed);
  else
    {
      ensure_set_up ();
      /* The system may grant more than it has, and kill the process when that is touched. */
      if ((guint64) size > cache.memory_limit)
        return gt_fail_null (call, NO_MEMORY,
                             "can't allocate %" G_GINT64_FORMAT
                             " bytes: this process can have at most %" G_GUINT64_FORMAT,
                             size, cache.memory_limit);
      storage = allocate_block (size, zeroed);
    }

  if (storage == NULL)
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT " bytes: out of memory", size);
  gt_storage_init (storage);
  return gt_storage_count (storage, size);
}

static void
populate_range (gint64 begin, gint64 end, gpointer memory)
{
  gt_platform_populate ((gchar *) memory + begin, end - begin);
}

gboolean
gt_cpu_populate (GtCall *call, gchar *memory, gint64 size)
{
  const gint64 grain = 2 << 20;

  return size < 32 * grain || gt_parallel_for (call, size, grain, populate_range, memory);
}

void
gt_cpu_trim (void)
{
  ensure_set_up ();
  take_lock ();
  shrink_and_unlock (0);
}

/**
 * gtensor_trim_cache:
 *
 * Returns to the system all the memory that is cached for future tensors, on every device, and
 * forgets the plans and kernels of expressions. Call it when a burst of work is over, or on
 * #GMemoryMonitor::low-memory-warning.
 *
 * Since: 1.0
 */
void
gtensor_trim_cache (void)
{
  gt_cache_clear ();
  gt_gpus_trim ();
  gt_cpu_trim ();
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
