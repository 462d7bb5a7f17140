/* Reading and writing single elements, on any device. */

#include "core/declaration.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"

#include <tensor-glib/gtensor-data.h>

GTensorScalar
gt_element_at (GtCall *call, const GTensor *self, gint64 offset)
{
  GtElement element = { .complex128 = 0 };

  if (self->device->is_cpu)
    return gt_scalar_load (self->array.type, gt_array_data (&self->array) + offset);

  gt_backend (self)->read (call, self->array.storage, self->array.offset + offset, &element,
                           gt_type_size (self->array.type));
  return gt_scalar_load (self->array.type, &element);
}

/* Checks @indices, and adds to @offset the bytes from the first element to the one that they name. */
static gboolean
find_element (GtCall *call, GTensor *self, const gint64 *indices, gsize n_indices, gint64 *offset)
{
  const GtArray *array = &self->array;

  if (n_indices != (gsize) array->rank)
    return gt_fail (call, INDEX, "%" G_GSIZE_FORMAT " indices %s for the %d dimensions of shape %s",
                    n_indices, GT_LIST (indices, n_indices), array->rank, GT_SHAPE (array));
  for (gint axis = 0; axis < array->rank; axis++)
    {
      gint64 index = indices[axis];

      if (!gt_check_index (call, &index, axis, array->shape[axis]))
        return FALSE;
      *offset += index * array->strides[axis];
    }
  return TRUE;
}

/**
 * gtensor_get_element:
 * @self: a #GTensor
 * @indices: (array length=n_indices) (nullable): an index for each axis; negative ones count from
 *   the end
 * @n_indices: the length of @indices
 * @error: return location for a #GError, or %NULL
 *
 * Reads one element.
 *
 * Returns: (transfer full): its value, or %NULL on error
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_get_element (GTensor *self, const gint64 *indices, gsize n_indices, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);
  GT_REQUIRE (indices != NULL || n_indices == 0, NULL);

  GtCall *call = GT_CALL ("get_element", error);
  gint64 offset = 0;
  GTensorScalar value;

  if (!gt_check_usable (call, self) || !find_element (call, self, indices, n_indices, &offset))
    return NULL;
  value = gt_element_at (call, self, offset);
  return !call->failed ? gtensor_scalar_copy (&value) : NULL;
}

/* Programs call this in loops, so its public function has the whole definition inlined (`flatten`). */
GT_DECLARE_WRITE (set_element, ((tensor, self), (integers, indices), (scalar, value)))
{
  gint64 offset = self->array.offset;
  GtElement element;

  if (!gt_check_writable (call, self)
      || !find_element (call, self, indices.items, indices.length, &offset)
      || !gt_check_storable (call, value, self->array.type))
    return FALSE;
  gt_note_write (self);
  gt_scalar_store (value, self->array.type,
                   self->device->is_cpu ? (gpointer) (self->array.storage->data + offset)
                                        : &element);
  return self->device->is_cpu
         || gt_backend (self)->write (call, self->array.storage, offset, &element,
                                      gt_type_size (self->array.type));
}

/**
 * gtensor_set_element:
 * @self: a #GTensor
 * @indices: (array length=n_indices) (nullable): an index for each axis; negative ones count from
 *   the end
 * @n_indices: the length of @indices
 * @value: the new value, converted as gtensor_fill() does
 * @error: return location for a #GError, or %NULL
 *
 * Writes one element of a mutable tensor.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
__attribute__ ((flatten)) gboolean
gtensor_set_element (GTensor *self,
                     const gint64 *indices,
                     gsize n_indices,
                     const GTensorScalar *value,
                     GError **error)
{
  return GT_INVOKE (set_element, self, (GtIntegers){ indices, n_indices }, value);
}

/**
 * gtensor_to_scalar:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Reads the element of a tensor that has just one, such as a sum.
 *
 * Returns: (transfer full): its value, or %NULL on error
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_to_scalar (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("to_scalar", error);
  GTensorScalar value;

  if (!gt_check_usable (call, self))
    return NULL;
  if (gt_array_size (&self->array) != 1)
    return gt_fail_null (call, SHAPE, "shape %s has %" G_GINT64_FORMAT " elements, not one",
                         GT_SHAPE (&self->array), gt_array_size (&self->array));
  if (self->is_literal)
    gt_check_literal_fits (call, (GtOperand[]){ gt_describe (self) }, self->array.type);
  value = gt_first_element (call, self);
  return !call->failed ? gtensor_scalar_copy (&value) : NULL;
}
