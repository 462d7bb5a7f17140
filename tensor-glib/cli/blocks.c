/* Walks a tensor in blocks of widened elements. See blocks.h. */

#include "blocks.h"

#define BLOCK_SIZE (1 << 15)

static GTensorDataType *
get_widest_type (GTensorCategory category)
{
  switch (category)
    {
    case GTENSOR_CATEGORY_FLOATING_POINT:
      return GTENSOR_F64;
    case GTENSOR_CATEGORY_COMPLEX:
      return GTENSOR_C128;
    case GTENSOR_CATEGORY_SIGNED_INTEGER:
      return GTENSOR_I64;
    default:
      return GTENSOR_UI64;
    }
}

gboolean
blocks_next (Blocks *self, GTensor *tensor, GError **error)
{
  g_autoptr (GTensor) slice = NULL;

  self->first += self->size;
  self->size = MIN (BLOCK_SIZE, gtensor_get_size (tensor) - self->first);
  if (self->size == 0 || g_cancellable_set_error_if_cancelled (g_cancellable_get_current (), error))
    return FALSE;
  if (self->flat == NULL)
    self->flat = gtensor_flatten (tensor, error);
  if (self->flat != NULL)
    slice = gtensor_slice (self->flat, self->first, self->first + self->size, error);
  if (slice == NULL)
    return FALSE;

  self->category = gtensor_data_type_get_category (gtensor_get_value_data_type (tensor));
  g_clear_object (&self->block);
  self->block = gtensor_astype (slice, get_widest_type (self->category), error);
  if (self->block != NULL)
    self->data = GSIZE_TO_POINTER (gtensor_get_address (self->block));
  return self->block != NULL;
}

void
blocks_clear (Blocks *self)
{
  g_clear_object (&self->flat);
  g_clear_object (&self->block);
}

gint64 *
find_indices (GTensor *tensor, gint64 place)
{
  gsize rank;
  const gint64 *shape = gtensor_get_shape (tensor, &rank);
  gint64 *indices = g_new0 (gint64, rank + 1);

  for (gsize axis = rank; axis-- > 0; place /= shape[axis])
    indices[axis] = place % shape[axis];
  return indices;
}
