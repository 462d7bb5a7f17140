/* The memory of tensors on the CPU: from malloc() if small, and from runtime/allocator.h if large. */

#include "backends/cpu/storage.h"

#include "ir/cache.h"
#include "runtime/headroom.h"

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

typedef struct
{
  GtStorage storage;
  GtBlock *block;
} Large;

static void
free_large (GtStorage *storage)
{
  gt_block_free (((Large *) storage)->block);
  g_free (storage);
}

static GtStorage *
allocate_large (gsize size, gboolean zeroed)
{
  GtBlock *block = gt_block_new (size, zeroed);
  Large *large;

  if (block == NULL)
    {
      gtensor_trim_cache ();
      block = gt_block_new (size, zeroed);
    }
  if (block == NULL)
    return NULL;
  large = g_new (Large, 1);
  *large = (Large){ { .data = block->data, .free = free_large }, block };
  return &large->storage;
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
  else if ((guint64) size <= gt_get_memory_limit ())
    storage = allocate_large (size, zeroed);
  else
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT
                         " bytes: this process can have at most %" G_GUINT64_FORMAT,
                         size, gt_get_memory_limit ());

  if (storage == NULL)
    return gt_fail_null (call, NO_MEMORY,
                         "can't allocate %" G_GINT64_FORMAT " bytes: out of memory", size);
  gt_storage_init (storage);
  return gt_storage_count (storage, size);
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
  void (*trim_devices) (void) = __atomic_load_n (&gt_trim_devices, __ATOMIC_RELAXED);

  gt_cache_clear ();
  if (trim_devices != NULL)
    trim_devices ();
  gt_trim_blocks ();
}
