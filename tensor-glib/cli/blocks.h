#pragma once

/* Reads the elements of a tensor of any type in row-major order, a block at a time, so that they
 * are widened without taking more memory. A long double holds every 64-bit integer on x86 and ARM,
 * and the sum of any doubles. */

#include <complex.h>
#include <tensor-glib/tensor-glib.h>

typedef struct
{
  /* The place in the tensor of the current block, and its number of elements. */
  gint64 first;
  gint64 size;

  GTensor *flat;
  GTensor *block;
  GTensorCategory category;
  gconstpointer data;
} Blocks;

/* Moves @self, which starts as zeros, to the next block. FALSE at the end, or with an error. */
gboolean blocks_next (Blocks *self, GTensor *tensor, GError **error);
void blocks_clear (Blocks *self);

static inline long double complex
blocks_get (const Blocks *self, gint64 index)
{
  switch (self->category)
    {
    case GTENSOR_CATEGORY_FLOATING_POINT:
      return ((const gdouble *) self->data)[index];
    case GTENSOR_CATEGORY_COMPLEX:
      return ((const double complex *) self->data)[index];
    case GTENSOR_CATEGORY_SIGNED_INTEGER:
      return ((const gint64 *) self->data)[index];
    default:
      return ((const guint64 *) self->data)[index];
    }
}

/* A complex number counts as its magnitude. */
static inline long double
blocks_get_real (const Blocks *self, gint64 index)
{
  long double complex value = blocks_get (self, index);

  return self->category == GTENSOR_CATEGORY_COMPLEX ? cabsl (value) : creall (value);
}

/* The indices of the element at @place. */
gint64 *find_indices (GTensor *tensor, gint64 place);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Blocks, blocks_clear)
