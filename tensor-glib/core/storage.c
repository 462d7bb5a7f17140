#include "core/storage.h"

typedef struct
{
  GtStorage storage;
  GDestroyNotify release;
  gpointer owner;
} ForeignStorage;

static void
free_foreign (GtStorage *storage)
{
  ForeignStorage *self = (ForeignStorage *) storage;

  if (self->owner != NULL)
    self->release (self->owner);
  g_free (self);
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
gt_storage_ref (GtStorage *self)
{
  if (self->free != NULL)
    g_atomic_ref_count_inc (&self->ref_count);
  return self;
}

void
gt_storage_unref (GtStorage *self)
{
  if (self->free != NULL && g_atomic_ref_count_dec (&self->ref_count))
    self->free (self);
}
