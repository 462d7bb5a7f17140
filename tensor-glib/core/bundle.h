#pragma once

/* The members of GTensorBundle, for the code that loads and saves one. */

#include "core/tensor.h"

#include <tensor-glib/gtensor-bundle.h>

struct _GTensorBundle
{
  GObject parent_instance;
  /* In order. It owns the keys of the table. */
  GPtrArray *names;
  GHashTable *tensors;
};

static inline GTensor *
gt_bundle_at (const GTensorBundle *self, guint i)
{
  return g_hash_table_lookup (self->tensors, self->names->pdata[i]);
}
