/* Copying whole tensors from C arrays and bytes, and to them. */

#include "ops/data/copy.h"
#include "ops/data/transfer.h"

#include <string.h>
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

/* A packed copy on the CPU. A GPU may lack @type, so it is the host that converts. */
static GTensor *
copy_to_host (GtCall *call, GTensor *self, GtType type, GTensorOrder order)
{
  g_autoptr (GTensor) fetched = gt_on_cpu (call, self);

  return gt_copy (call, fetched, type, order);
}

static GTensor *
copy_in (const gchar *name,
         GtType type,
         gconstpointer data,
         gsize size,
         const gint64 *shape,
         gsize n_dimensions,
         GError **error)
{
  GT_REQUIRE (data != NULL || size == 0, NULL);
  GT_REQUIRE (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL (name, error);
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
copy_out (const gchar *name, GTensor *self, GtType type, gsize *n_values, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), gt_no_items (n_values));

  GtCall *call = GT_CALL (name, error);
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
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return GT_GIVE (
      copy_in ("from_data", gt_type_of (data_type), data, size, shape, n_dimensions, error));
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
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  GT_REQUIRE (data != NULL, NULL);

  return GT_GIVE (copy_in ("from_bytes", gt_type_of (data_type), g_bytes_get_data (data, NULL),
                           g_bytes_get_size (data), shape, n_dimensions, error));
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
  return GT_GIVE (copy_in ("from_floats", GT_F32, values, n_values * sizeof *values, shape,
                           n_dimensions, error));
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
  return GT_GIVE (copy_in ("from_doubles", GT_F64, values, n_values * sizeof *values, shape,
                           n_dimensions, error));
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
  return GT_GIVE (copy_in ("from_int64s", GT_I64, values, n_values * sizeof *values, shape,
                           n_dimensions, error));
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
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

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
  return copy_out ("to_floats", self, GT_F32, n_values, error);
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
  return copy_out ("to_doubles", self, GT_F64, n_values, error);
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
  return copy_out ("to_int64s", self, GT_I64, n_values, error);
}
