#pragma once

/* The reference-counted memory under a tensor. */

#include <tensor-glib/gtensor-device.h>

typedef struct _GtStorage GtStorage;

/* A block of memory, shared by every tensor and GBytes that looks into it. */
struct _GtStorage
{
  gatomicrefcount ref_count;

  /* NULL off the CPU. */
  gchar *data;
  /* Frees the memory and this struct. NULL for storage that is static or on the stack. */
  void (*free) (GtStorage *self);
  /* For gradients: a count of the writes to it, and of the tensors on it that require one. */
  guint version;
  gint n_tracked;
  /* NULL for the host's memory. */
  GTensorDevice *device;
  /* Whether this is a literal's memory. A literal, or any view of one, can be an operand on any device. */
  gboolean is_number;
  /* Its share of gtensor_get_memory_in_use(). 0 for memory that a caller lent. */
  gsize counted_size;
};

/* Initializes all but the data and the free function, with one reference. */
static inline void
gt_storage_init (GtStorage *self)
{
  g_atomic_ref_count_init (&self->ref_count);
  self->version = 0;
  self->n_tracked = 0;
  self->device = NULL;
  self->is_number = FALSE;
  self->counted_size = 0;
}

/* Adds @size to gtensor_get_memory_in_use() until the new block @self is freed, and returns it. */
GtStorage *gt_storage_count (GtStorage *self, gsize size);

/* Storage over memory that stays valid until @release, which may be NULL, is called with @owner. */
GtStorage *gt_storage_new_foreign (gpointer data, GDestroyNotify release, gpointer owner);
GtStorage *gt_storage_ref (GtStorage *self);
void gt_storage_unref (GtStorage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtStorage, gt_storage_unref)
