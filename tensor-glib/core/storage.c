/* Counts references to storage and the bytes in use, and wraps memory that others own. */

#include "core/storage.h"

#include "runtime/walk.h"

#include <tensor-glib/gtensor-runtime.h>

static gsize memory_in_use;

typedef struct
{
  GtStorage storage;
  GDestroyNotify release;
  gpointer owner;
  GtDrop drop;
} ForeignStorage;

static void
release_owner (gpointer data)
{
  ForeignStorage *self = data;

  if (self->release != NULL)
    self->release (self->owner);
  g_free (self);
}

/* The owner may hold another tensor's memory, and that one's owner another's: each round trip
 * through NumPy, Arrow or a GBytes adds a link to such a chain. */
static void
free_foreign (GtStorage *storage)
{
  ForeignStorage *self = (ForeignStorage *) storage;

  gt_drop_flat (&self->drop, self, release_owner);
}

GtStorage *
gt_storage_new_foreign (gpointer data, GDestroyNotify release, gpointer owner)
{
  ForeignStorage *self = g_new (ForeignStorage, 1);

  gt_storage_init (&self->storage);
  /* An empty GBytes has no address, but even an empty tensor does arithmetic on one. */
  self->storage.data = data != NULL ? data : (gchar *) self;
  self->storage.free = free_foreign;
  self->release = release;
  self->owner = owner;
  return &self->storage;
}

GtStorage *
gt_storage_count (GtStorage *self, gsize size)
{
  self->counted_size = size;
  __atomic_fetch_add (&memory_in_use, size, __ATOMIC_RELAXED);
  return self;
}

GtStorage *
gt_storage_ref (GtStorage *self)
{
  if (self->free != NULL)
    g_atomic_ref_count_inc (&self->ref_count);
  return self;
}

void
gt_storage_unref (GtStorage *self)
{
  if (self->free == NULL || !g_atomic_ref_count_dec (&self->ref_count))
    return;
  if (self->counted_size > 0)
    __atomic_fetch_sub (&memory_in_use, self->counted_size, __ATOMIC_RELAXED);
  self->free (self);
}

/**
 * gtensor_get_memory_in_use:
 *
 * Gives the size of all the elements that the library has allocated or mapped, on every device, and
 * that a tensor, a buffer, a pixbuf, a variant, a recorded graph or a running call still holds.
 * Views add nothing, and neither does memory that a caller lent, as to gtensor_new(), or that waits
 * in a cache.
 *
 * A binding can watch this to decide when its collector should run.
 *
 * Returns: the size in bytes
 *
 * Since: 1.1
 */
guint64
gtensor_get_memory_in_use (void)
{
  return __atomic_load_n (&memory_in_use, __ATOMIC_RELAXED);
}
