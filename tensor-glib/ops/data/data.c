#include "ops/data/data.h"

#include "core/record.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/data/transfer.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-data.h>

/**
 * SECTION:gtensor-data
 * @title: Getting data in and out
 * @short_description: Bytes, C arrays and single elements
 *
 * Everything here copies; gtensor_new(), gtensor_from_memory() and gtensor_get_buffer() share
 * memory instead. Elements are in the machine's byte order.
 *
 * From other languages, pass bulk data as #GBytes: they convert an array of numbers one element
 * at a time, which is about 15 times slower.
 */

GTensorScalar
gt_element_at (GtCall *call, const GTensor *self, gint64 offset)
{
  GtElement element = { .complex128 = 0 };

  if (self->device->gpu == NULL)
    return gt_scalar_load (self->array.type, gt_array_data (&self->array) + offset);

  gt_backend (self)->read (call, self->array.storage, self->array.offset + offset, &element,
                           gt_type_size (self->array.type));
  return gt_scalar_load (self->array.type, &element);
}

/* A packed copy on the CPU. A GPU may lack @type, so it is the host that converts. */
static GTensor *
copy_to_host (GtCall *call, GTensor *self, GtType type, GTensorOrder order)
{
  g_autoptr (GTensor) fetched = gt_on_cpu (call, self);

  if (!gt_check_choice (call, "order", order, GTENSOR_ORDER_COLUMN_MAJOR))
    return NULL;
  return gt_copy (call, fetched, type, order);
}

static GTensor *
copy_in (GtCall *call,
         GtType type,
         gconstpointer data,
         gsize size,
         const gint64 *shape,
         gsize n_dimensions)
{
  GtStorage storage = { .data = (gchar *) data };
  GtLayout layout;
  GtArray source;
  GTensor *result;
  gint64 n_elements;

  if (!gt_layout_init_shape (call, &layout, shape, n_dimensions)
      || !gt_check_size (call, &layout, type))
    return NULL;
  n_elements = gt_product (layout.shape, layout.rank);
  if ((guint64) (n_elements * gt_type_size (type)) != size)
    return gt_fail_null (call, SHAPE,
                         "shape %s of %s takes %" G_GINT64_FORMAT " elements (%" G_GINT64_FORMAT
                         " bytes), but there are %" G_GINT64_FORMAT " (%" G_GSIZE_FORMAT " bytes)",
                         GT_SHAPE (&layout), gt_type_name (type), n_elements,
                         n_elements * gt_type_size (type), (gint64) size / gt_type_size (type),
                         size);

  result = gt_tensor_allocate (call, gtensor_device_get_cpu (), type, &layout, FALSE);
  source = gt_layout_array (&layout, &storage, type);
  if (result != NULL && size > 0)
    gt_run_copy (call, gt_backend (result), &result->array, &source);
  return gt_finish (call, result);
}

static gpointer
copy_out (GtCall *call, GTensor *self, GtType type, gsize *n_values)
{
  g_autoptr (GTensor) converted = copy_to_host (call, self, type, GTENSOR_ORDER_ROW_MAJOR);
  gpointer values;
  gsize size;

  if (n_values != NULL)
    *n_values = 0;
  if (converted == NULL)
    return NULL;
  size = gt_array_size (&self->array) * gt_type_size (type);
  values = g_try_malloc (MAX (size, 1));
  if (values == NULL)
    return gt_fail_null (call, NO_MEMORY, "can't allocate %" G_GSIZE_FORMAT " bytes: out of memory",
                         size);
  if (n_values != NULL)
    *n_values = gt_array_size (&self->array);
  return memcpy (values, gt_array_data (&converted->array), size);
}

/**
 * gtensor_from_data: (skip)
 * @data_type: the element type
 * @data: (nullable): exactly the elements of the shape, in row-major order
 * @size: the size of @data in bytes
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable tensor from a copy of a C array of any type.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_data (GTensorDataType *data_type,
                   const void *data,
                   gsize size,
                   const gint64 *shape,
                   gsize n_dimensions,
                   GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  g_return_val_if_fail (data != NULL || size == 0, NULL);

  return copy_in (GT_CALL ("from_data", error), gt_type_of (data_type), data, size, shape,
                  n_dimensions);
}

/**
 * gtensor_from_bytes:
 * @data_type: the element type
 * @data: exactly the elements of the shape, in row-major order
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable tensor from a copy of some bytes.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_bytes (GTensorDataType *data_type,
                    GBytes *data,
                    const gint64 *shape,
                    gsize n_dimensions,
                    GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (data != NULL, NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return copy_in (GT_CALL ("from_bytes", error), gt_type_of (data_type),
                  g_bytes_get_data (data, NULL), g_bytes_get_size (data), shape, n_dimensions);
}

/**
 * gtensor_from_floats:
 * @values: (array length=n_values) (nullable): the elements, in row-major order
 * @n_values: the length of @values
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable f32 tensor from a copy of an array.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_floats (
    const gfloat *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (values != NULL || n_values == 0, NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return copy_in (GT_CALL ("from_floats", error), GT_F32, values, n_values * sizeof *values, shape,
                  n_dimensions);
}

/**
 * gtensor_from_doubles:
 * @values: (array length=n_values) (nullable): the elements, in row-major order
 * @n_values: the length of @values
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable f64 tensor from a copy of an array.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_doubles (
    const gdouble *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (values != NULL || n_values == 0, NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return copy_in (GT_CALL ("from_doubles", error), GT_F64, values, n_values * sizeof *values, shape,
                  n_dimensions);
}

/**
 * gtensor_from_int64s:
 * @values: (array length=n_values) (nullable): the elements, in row-major order
 * @n_values: the length of @values
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a mutable i64 tensor from a copy of an array.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_int64s (
    const gint64 *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (values != NULL || n_values == 0, NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return copy_in (GT_CALL ("from_int64s", error), GT_I64, values, n_values * sizeof *values, shape,
                  n_dimensions);
}

/**
 * gtensor_to_bytes:
 * @self: a #GTensor
 * @order: (attributes default=row_major): the order of the elements
 * @error: return location for a #GError, or %NULL
 *
 * Copies the elements out, with no gaps between them.
 *
 * Returns: (transfer full): the bytes, or %NULL on error
 *
 * Since: 1.0
 */
GBytes *
gtensor_to_bytes (GTensor *self, GTensorOrder order, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  g_autoptr (GTensor) packed =
      copy_to_host (GT_CALL ("to_bytes", error), self, self->array.type, order);

  return packed != NULL ? gtensor_get_buffer (packed) : NULL;
}

/**
 * gtensor_to_floats:
 * @self: a #GTensor
 * @n_values: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Copies the elements out in row-major order, converted as gtensor_astype() does.
 *
 * Returns: (array length=n_values) (transfer full): the elements, or %NULL on error
 *
 * Since: 1.0
 */
gfloat *
gtensor_to_floats (GTensor *self, gsize *n_values, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return copy_out (GT_CALL ("to_floats", error), self, GT_F32, n_values);
}

/**
 * gtensor_to_doubles:
 * @self: a #GTensor
 * @n_values: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_to_floats(), as doubles.
 *
 * Returns: (array length=n_values) (transfer full): the elements, or %NULL on error
 *
 * Since: 1.0
 */
gdouble *
gtensor_to_doubles (GTensor *self, gsize *n_values, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return copy_out (GT_CALL ("to_doubles", error), self, GT_F64, n_values);
}

/**
 * gtensor_to_int64s:
 * @self: a #GTensor
 * @n_values: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_to_floats(), as 64-bit integers.
 *
 * Returns: (array length=n_values) (transfer full): the elements, or %NULL on error
 *
 * Since: 1.0
 */
gint64 *
gtensor_to_int64s (GTensor *self, gsize *n_values, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return copy_out (GT_CALL ("to_int64s", error), self, GT_I64, n_values);
}

/* Adds to @offset the bytes from the first element. */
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (indices != NULL || n_indices == 0, NULL);

  GtCall *call = GT_CALL ("get_element", error);
  gint64 offset = 0;
  GTensorScalar value;

  if (!gt_check_usable (call, self) || !find_element (call, self, indices, n_indices, &offset))
    return NULL;
  value = gt_element_at (call, self, offset);
  return !call->failed ? gtensor_scalar_copy (&value) : NULL;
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
gboolean
gtensor_set_element (GTensor *self,
                     const gint64 *indices,
                     gsize n_indices,
                     const GTensorScalar *value,
                     GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (indices != NULL || n_indices == 0, FALSE);
  g_return_val_if_fail (value != NULL, FALSE);

  GtCall *call = GT_CALL ("set_element", error);
  gint64 offset = self->array.offset;
  GtElement element;

  if (!gt_check_writable (call, self) || !find_element (call, self, indices, n_indices, &offset)
      || !gt_check_storable (call, value, self->array.type))
    return FALSE;
  gt_note_write (self);
  gt_scalar_store (value, self->array.type,
                   self->device->gpu == NULL ? (gpointer) (self->array.storage->data + offset)
                                             : &element);
  return self->device->gpu == NULL
         || gt_backend (self)->write (call, self->array.storage, offset, &element,
                                      gt_type_size (self->array.type));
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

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
