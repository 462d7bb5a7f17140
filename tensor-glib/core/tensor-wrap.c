/* Tensors over memory that the caller supplies. */

#include "core/tensor.h"

#include <string.h>

/* Completes @layout with a user's strides, and places element 0 so that the lowest byte reached
 * is the first of @size. */
static gboolean
place_in_buffer (GtCall *call,
                 GtLayout *layout,
                 GtType type,
                 const gint64 *strides,
                 gsize n_strides,
                 guint64 size)
{
  GtArray array = gt_layout_array (layout, NULL, type);
  GtSpan span;

  if (n_strides != 0 && n_strides != (gsize) layout->rank)
    return gt_fail (call, SHAPE, "%" G_GSIZE_FORMAT " strides %s for the %d dimensions of shape %s",
                    n_strides, GT_LIST (strides, n_strides), layout->rank, GT_SHAPE (layout));
  if (!gt_check_size (call, layout, type))
    return FALSE;

  if (n_strides == 0)
    gt_layout_pack (layout, type);
  else
    memcpy (layout->strides, strides, n_strides * sizeof *strides);

  if (!gt_array_get_span (&array, &span))
    return gt_fail (call, OVERFLOW, "the reach of shape %s with strides %s overflows 64 bits",
                    GT_SHAPE (layout), GT_LIST (layout->strides, layout->rank));
  if ((guint64) span.size > size)
    return gt_fail (call, SHAPE,
                    "shape %s of %s with strides %s needs %" G_GINT64_FORMAT
                    " bytes, but the buffer has %" G_GUINT64_FORMAT,
                    GT_SHAPE (layout), gt_type_name (type), GT_LIST (layout->strides, layout->rank),
                    span.size, size);
  layout->offset = span.before;
  return TRUE;
}

/**
 * gtensor_new:
 * @data_type: the element type
 * @data: the elements, in the machine's byte order and at any alignment
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @strides: (array length=n_strides) (nullable): the step along each axis in bytes, which may be
 *   zero or negative; none for row-major
 * @n_strides: the length of @strides
 * @dimension_names: (array length=n_dimension_names) (nullable): a name for each axis, unique or
 *   empty; or none
 * @n_dimension_names: the length of @dimension_names
 * @error: return location for a #GError, or %NULL
 *
 * Makes an immutable tensor over @data, without copying it. Every byte that the shape and strides
 * reach must lie inside @data; the lowest of them is its first.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_new (GTensorDataType *data_type,
             GBytes *data,
             const gint64 *shape,
             gsize n_dimensions,
             const gint64 *strides,
             gsize n_strides,
             const gchar *const *dimension_names,
             gsize n_dimension_names,
             GError **error)
{
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  GT_REQUIRE (data != NULL, NULL);
  GT_REQUIRE (shape != NULL || n_dimensions == 0, NULL);
  GT_REQUIRE (strides != NULL || n_strides == 0, NULL);
  GT_REQUIRE (dimension_names != NULL || n_dimension_names == 0, NULL);

  GtCall *call = GT_CALL ("new", error);
  GtType type = gt_type_of (data_type);
  g_autoptr (GtStorage) storage = NULL;
  GtLayout layout;

  if (!gt_layout_init_shape (call, &layout, shape, n_dimensions)
      || !gt_layout_set_names (call, &layout, dimension_names, n_dimension_names)
      || !place_in_buffer (call, &layout, type, strides, n_strides, g_bytes_get_size (data)))
    return NULL;

  storage = gt_storage_new_foreign ((gpointer) g_bytes_get_data (data, NULL),
                                    (GDestroyNotify) g_bytes_unref, g_bytes_ref (data));
  return GT_GIVE (gt_tensor_new (gtensor_device_get_cpu (), storage, type, &layout));
}

static gboolean
check_extent (GtCall *call, guint64 address, guint64 size)
{
  if ((address == 0 && size > 0) || address > UINTPTR_MAX || size > UINTPTR_MAX - address)
    return gt_fail (call, INVALID_ARGUMENT,
                    "there can't be %" G_GUINT64_FORMAT " bytes at address %#" G_GINT64_MODIFIER
                    "x",
                    size, address);
  return TRUE;
}

static GTensor *
wrap_storage (GtCall *call,
              GtStorage *storage,
              guint64 size,
              gboolean writable,
              GtType type,
              const gint64 *shape,
              gsize n_dimensions,
              const gint64 *strides,
              gsize n_strides)
{
  GtLayout layout;
  GTensor *self;

  if (!gt_layout_init_shape (call, &layout, shape, n_dimensions)
      || !place_in_buffer (call, &layout, type, strides, n_strides, size))
    return NULL;

  self = gt_tensor_new (gtensor_device_get_cpu (), storage, type, &layout);
  self->is_mutable = writable && !gt_array_overlaps_itself (&self->array);
  return self;
}

/**
 * gtensor_from_memory:
 * @data_type: the element type
 * @address: the first byte of the memory, as an integer so that bindings can pass it
 * @size: the bytes of memory there
 * @writable: whether the tensor may write to it
 * @owner: (nullable): an object that keeps the memory valid, and is referenced for as long as any
 *   tensor or buffer uses it
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @strides: (array length=n_strides) (nullable): as for gtensor_new()
 * @n_strides: the length of @strides
 * @error: return location for a #GError, or %NULL
 *
 * Makes a tensor over memory that something else allocated, without copying it. The layout is
 * checked against @size, but the library can't check @address and @size themselves. A tensor whose
 * elements may overlap is immutable even if @writable.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_memory (GTensorDataType *data_type,
                     guint64 address,
                     guint64 size,
                     gboolean writable,
                     GObject *owner,
                     const gint64 *shape,
                     gsize n_dimensions,
                     const gint64 *strides,
                     gsize n_strides,
                     GError **error)
{
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  GT_REQUIRE (owner == NULL || G_IS_OBJECT (owner), NULL);
  GT_REQUIRE (shape != NULL || n_dimensions == 0, NULL);
  GT_REQUIRE (strides != NULL || n_strides == 0, NULL);

  GtCall *call = GT_CALL ("from_memory", error);
  g_autoptr (GtStorage) storage =
      gt_storage_new_foreign (GSIZE_TO_POINTER (address), owner != NULL ? g_object_unref : NULL,
                              owner != NULL ? g_object_ref (owner) : NULL);

  return GT_GIVE (check_extent (call, address, size)
                      ? wrap_storage (call, storage, size, writable, gt_type_of (data_type), shape,
                                      n_dimensions, strides, n_strides)
                      : NULL);
}

/**
 * gtensor_wrap: (skip)
 * @data_type: the element type
 * @data: the first byte of the memory, which may have any alignment
 * @size: the bytes of memory there
 * @writable: whether the tensor may write to it
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @strides: (array length=n_strides) (nullable): as for gtensor_new()
 * @n_strides: the length of @strides
 * @user_data: what to pass to @destroy, which is often @data
 * @destroy: (nullable): frees the memory; %NULL for memory that outlives every use
 * @error: return location for a #GError, or %NULL
 *
 * Makes a tensor over memory that something else allocated, without copying it, as
 * gtensor_from_memory() does.
 *
 * @destroy is called exactly once, whether or not the call succeeds. On success, that happens on whichever
 * thread lets go of the last tensor, view or exported buffer over the memory. On failure, even from an
 * error that was set already, it happens before this returns.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_wrap (GTensorDataType *data_type,
              gpointer data,
              gsize size,
              gboolean writable,
              const gint64 *shape,
              gsize n_dimensions,
              const gint64 *strides,
              gsize n_strides,
              gpointer user_data,
              GDestroyNotify destroy,
              GError **error)
{
  /* This comes first, so that every way out calls @destroy. */
  g_autoptr (GtStorage) storage = gt_storage_new_foreign (data, destroy, user_data);

  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  GT_REQUIRE (shape != NULL || n_dimensions == 0, NULL);
  GT_REQUIRE (strides != NULL || n_strides == 0, NULL);

  GtCall *call = GT_CALL ("wrap", error);

  return GT_GIVE (check_extent (call, GPOINTER_TO_SIZE (data), size)
                      ? wrap_storage (call, storage, size, writable, gt_type_of (data_type), shape,
                                      n_dimensions, strides, n_strides)
                      : NULL);
}
