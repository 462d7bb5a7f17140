#include "ops/create.h"

#include "ops/copy.h"
#include "ops/views.h"

#include <tensor-glib/gtensor-create.h>

/**
 * SECTION:gtensor-create
 * @title: Creating tensors
 * @short_description: Constants, ranges and literals
 *
 * Every tensor made here is mutable, except the literals.
 *
 * A plain number becomes an operand as a literal: an immutable 0-d tensor that takes the type of
 * the tensor beside it, if it is of the same kind or a lower one. So an f32 tensor times
 * `gtensor_literal_double (0.5)` is f32. An integer literal that the type can't hold is an error,
 * except in a comparison, which is exact.
 */

GTensor *
gt_allocate (GtCall *call, GTensor *model, GtType type, GtLayout *layout)
{
  return gt_check_usable (call, model)
             ? gt_tensor_allocate (call, model->device, type, layout, FALSE)
             : NULL;
}

GTensor *
gt_allocate_zeros (GtCall *call, GTensor *model, GtType type, GtLayout *layout)
{
  return gt_check_usable (call, model)
             ? gt_tensor_allocate (call, model->device, type, layout, TRUE)
             : NULL;
}

GTensor *
gt_allocate_vector (GtCall *call, GTensor *model, GtType type, gint64 length)
{
  GtLayout layout;

  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, length, 0, NULL);
  return gt_allocate (call, model, type, &layout);
}

/* Whether @array, broadcast to @layout, has a stride of its own along every axis that counts. */
static gboolean
has_an_order (const GtArray *array, const GtLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->shape[axis] > 1 && gt_array_broadcast_stride (array, layout->rank, axis) == 0)
      return FALSE;
  return TRUE;
}

static gboolean
follows_order (const GtArray *array, gint rank, const gint *order)
{
  gint64 previous = G_MAXINT64;

  for (gint i = 0; i < rank; i++)
    {
      gint64 stride = ABS (gt_array_broadcast_stride (array, rank, order != NULL ? order[i] : i));

      if (stride > previous)
        return FALSE;
      previous = stride != 0 ? stride : previous;
    }
  return TRUE;
}

void
gt_layout_follow (GtLayout *layout, GTensor *const *inputs, gsize n_inputs)
{
  const GtArray *model = NULL;
  gint order[GT_MAX_RANK];
  gboolean agree;

  for (gsize i = 0; i < n_inputs && model == NULL && layout->rank > 1; i++)
    if (has_an_order (&inputs[i]->array, layout))
      model = &inputs[i]->array;
  agree = model != NULL && !follows_order (model, layout->rank, NULL);

  if (agree)
    {
      for (gint axis = 0; axis < layout->rank; axis++)
        layout->strides[axis] = gt_array_broadcast_stride (model, layout->rank, axis);
      gt_sort_axes (layout->strides, layout->rank, order);
    }
  for (gsize i = 0; i < n_inputs && agree; i++)
    agree = follows_order (&inputs[i]->array, layout->rank, order);
  for (gint axis = 0; axis < layout->rank && !agree; axis++)
    layout->strides[axis] = 0;
}

static GTensor *
allocate_like (GtCall *call, GTensor *model, GtType type, gboolean zeroed)
{
  GtLayout layout;

  if (!gt_check_usable (call, model))
    return NULL;
  gt_layout_init_tensor (&layout, model, 0);
  gt_layout_follow (&layout, &model, 1);
  return gt_tensor_allocate (call, model->device, type, &layout, zeroed);
}

GTensor *
gt_allocate_like (GtCall *call, GTensor *model, GtType type)
{
  return allocate_like (call, model, type, FALSE);
}

GTensor *
gt_zeros_like (GtCall *call, GTensor *model)
{
  return allocate_like (call, model, model->array.type, TRUE);
}

static GTensor *
allocate_shape (GtCall *call,
                GTensorDevice *device,
                GTensorDataType *data_type,
                const gint64 *shape,
                gsize n_dimensions,
                gboolean zeroed)
{
  GtLayout layout;

  if (!gt_layout_init_shape (call, &layout, shape, n_dimensions))
    return NULL;
  return gt_tensor_allocate (call, device, gt_type_of (data_type), &layout, zeroed);
}

static GTensor *
filled (GtCall *call, GTensor *tensor, const GTensorScalar *value)
{
  gt_fill (call, tensor, value);
  return gt_finish (call, tensor);
}

static GtType
type_or_own (GTensor *self, GTensorDataType *data_type)
{
  return data_type != NULL ? gt_type_of (data_type) : self->array.type;
}

/**
 * gtensor_empty:
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a row-major tensor whose elements are left as the memory happened to be.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_empty (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return gtensor_device_empty (gtensor_device_get_cpu (), data_type, shape, n_dimensions, error);
}

/**
 * gtensor_device_empty:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_empty(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_empty (GTensorDevice *self,
                      GTensorDataType *data_type,
                      const gint64 *shape,
                      gsize n_dimensions,
                      GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return allocate_shape (GT_CALL ("empty", error), gt_device_of (self), data_type, shape,
                         n_dimensions, FALSE);
}

/**
 * gtensor_zeros:
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a row-major tensor of zeros.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_zeros (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return gtensor_device_zeros (gtensor_device_get_cpu (), data_type, shape, n_dimensions, error);
}

/**
 * gtensor_device_zeros:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_zeros(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_zeros (GTensorDevice *self,
                      GTensorDataType *data_type,
                      const gint64 *shape,
                      gsize n_dimensions,
                      GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  return allocate_shape (GT_CALL ("zeros", error), gt_device_of (self), data_type, shape,
                         n_dimensions, TRUE);
}

/**
 * gtensor_ones:
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Makes a row-major tensor of ones.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_ones (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return gtensor_device_ones (gtensor_device_get_cpu (), data_type, shape, n_dimensions, error);
}

/**
 * gtensor_device_ones:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_ones(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_ones (GTensorDevice *self,
                     GTensorDataType *data_type,
                     const gint64 *shape,
                     gsize n_dimensions,
                     GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL ("ones", error);

  return filled (call,
                 allocate_shape (call, gt_device_of (self), data_type, shape, n_dimensions, FALSE),
                 &GT_INT64 (1));
}

/**
 * gtensor_full:
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @value: the value of every element, converted as gtensor_fill() does
 * @error: return location for a #GError, or %NULL
 *
 * Makes a row-major tensor of one value.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_full (GTensorDataType *data_type,
              const gint64 *shape,
              gsize n_dimensions,
              const GTensorScalar *value,
              GError **error)
{
  return gtensor_device_full (gtensor_device_get_cpu (), data_type, shape, n_dimensions, value,
                              error);
}

/**
 * gtensor_device_full:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @value: the value of every element, converted as gtensor_fill() does
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_full(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_full (GTensorDevice *self,
                     GTensorDataType *data_type,
                     const gint64 *shape,
                     gsize n_dimensions,
                     const GTensorScalar *value,
                     GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);
  g_return_val_if_fail (value != NULL, NULL);

  GtCall *call = GT_CALL ("full", error);

  return filled (call,
                 allocate_shape (call, gt_device_of (self), data_type, shape, n_dimensions, FALSE),
                 value);
}

/**
 * gtensor_empty_like:
 * @self: a #GTensor
 * @data_type: (nullable): the element type, or %NULL for that of @self
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_empty(), with the shape, names, memory order and device of @self.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_empty_like (GTensor *self, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return gt_allocate_like (GT_CALL ("empty_like", error), self, type_or_own (self, data_type));
}

/**
 * gtensor_zeros_like:
 * @self: a #GTensor
 * @data_type: (nullable): the element type, or %NULL for that of @self
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_zeros(), with the shape, names, memory order and device of @self.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_zeros_like (GTensor *self, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return allocate_like (GT_CALL ("zeros_like", error), self, type_or_own (self, data_type), TRUE);
}

/**
 * gtensor_ones_like:
 * @self: a #GTensor
 * @data_type: (nullable): the element type, or %NULL for that of @self
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_ones(), with the shape, names, memory order and device of @self.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_ones_like (GTensor *self, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), NULL);

  GtCall *call = GT_CALL ("ones_like", error);

  return filled (call, gt_allocate_like (call, self, type_or_own (self, data_type)), &GT_INT64 (1));
}

/**
 * gtensor_full_like:
 * @self: a #GTensor
 * @data_type: (nullable): the element type, or %NULL for that of @self
 * @value: the value of every element, converted as gtensor_fill() does
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_full(), with the shape, names, memory order and device of @self.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_full_like (GTensor *self,
                   GTensorDataType *data_type,
                   const GTensorScalar *value,
                   GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (value != NULL, NULL);

  GtCall *call = GT_CALL ("full_like", error);

  return filled (call, gt_allocate_like (call, self, type_or_own (self, data_type)), value);
}

/**
 * gtensor_eye:
 * @data_type: the element type
 * @n_rows: the number of rows
 * @n_columns: the number of columns
 * @offset: which diagonal: 0 for the main one, positive for one above it
 * @error: return location for a #GError, or %NULL
 *
 * Makes a matrix with ones on one diagonal and zeros elsewhere.
 *
 * Returns: (transfer full): the matrix, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eye (
    GTensorDataType *data_type, gint64 n_rows, gint64 n_columns, gint64 offset, GError **error)
{
  return gtensor_device_eye (gtensor_device_get_cpu (), data_type, n_rows, n_columns, offset,
                             error);
}

/**
 * gtensor_device_eye:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @n_rows: the number of rows
 * @n_columns: the number of columns
 * @offset: which diagonal: 0 for the main one, positive for one above it
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_eye(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_eye (GTensorDevice *self,
                    GTensorDataType *data_type,
                    gint64 n_rows,
                    gint64 n_columns,
                    gint64 offset,
                    GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  GtCall *call = GT_CALL ("eye", error);
  GTensor *result = allocate_shape (call, gt_device_of (self), data_type,
                                    (gint64[]){ n_rows, n_columns }, 2, TRUE);
  g_autoptr (GTensor) diagonal = gt_diagonal (call, result, offset, 0, 1);

  gt_fill (call, diagonal, &GT_INT64 (1));
  return gt_finish (call, result);
}

typedef struct
{
  GtStorage storage;
  GtElement element;
} LiteralStorage;

static void
free_literal (GtStorage *storage)
{
  g_free (storage);
}

GTensor *
gt_literal (GTensorScalar value)
{
  LiteralStorage *memory = g_new (LiteralStorage, 1);
  g_autoptr (GtStorage) storage = &memory->storage;
  GtLayout layout;
  GTensor *self;

  *memory =
      (LiteralStorage){ { .data = (gchar *) &memory->element, .free = free_literal }, value.value };
  gt_storage_init (storage);
  gt_layout_init (&layout, 0);
  self = gt_tensor_new (gtensor_device_get_cpu (), storage, gt_type_widest (value.type), &layout);
  gt_tensor_make_literal (self);
  return self;
}

/**
 * gtensor_literal_boolean:
 * @value: a truth value
 *
 * Makes a literal that takes the type of any tensor, and is bool on its own.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_boolean (gboolean value)
{
  return gt_literal (GT_BOOLEAN_VALUE (value));
}

/**
 * gtensor_literal_int64:
 * @value: an integer
 *
 * Makes a literal that takes the type of any numeric tensor, and is i64 otherwise.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_int64 (gint64 value)
{
  return gt_literal (GT_INT64 (value));
}

/**
 * gtensor_literal_uint64:
 * @value: an integer
 *
 * Like gtensor_literal_int64(), for integers that may be too large for it.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_uint64 (guint64 value)
{
  return gt_literal (GT_UINT64 (value));
}

/**
 * gtensor_literal_double:
 * @value: a number
 *
 * Makes a literal that takes the type of a float or complex tensor. Beside integers of up to 16
 * bits it makes the operation f32, and otherwise f64.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_double (gdouble value)
{
  return gt_literal (GT_DOUBLE (value));
}

/**
 * gtensor_literal_complex:
 * @real: the real part
 * @imag: the imaginary part
 *
 * Makes a complex literal, which takes its precision from the tensor beside it as
 * gtensor_literal_double() does.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_complex (gdouble real, gdouble imag)
{
  return gt_literal (GT_COMPLEX128 (real, imag));
}
