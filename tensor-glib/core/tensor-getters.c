/* The public getters of a tensor, apart from two in tensor.c that its properties need. All but its memory
 * stays readable after it is released. */

#include "core/tensor.h"

/**
 * gtensor_get_value_data_type:
 * @self: a #GTensor
 *
 * Gives the type of the elements.
 *
 * Returns: (transfer none): the shared instance of the type
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_get_value_data_type (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_type_object (self->array.type);
}

/**
 * gtensor_get_value_type:
 * @self: a #GTensor
 *
 * Gives the type of the elements as a number.
 *
 * Returns: the type
 *
 * Since: 1.0
 */
GTensorValueType
gtensor_get_value_type (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), 0);

  return (GTensorValueType) self->array.type;
}

/**
 * gtensor_get_device:
 * @self: a #GTensor
 *
 * Gives the device that holds the elements.
 *
 * Returns: (transfer none): the device
 *
 * Since: 1.0
 */
GTensorDevice *
gtensor_get_device (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return self->device;
}

/**
 * gtensor_get_buffer:
 * @self: a #GTensor
 *
 * Shares the tensor's memory, from the lowest byte that it reaches to the highest. The buffer
 * keeps that memory alive and sees later writes to it. With the tensor's shape and strides,
 * gtensor_new() makes an equal tensor of it. For a packed copy, use gtensor_to_bytes().
 *
 * Returns: (transfer full) (nullable): the memory, or %NULL if the tensor is released or on a GPU
 *
 * Since: 1.0
 */
GBytes *
gtensor_get_buffer (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtSpan span;

  if (self->array.storage == NULL || !self->device->is_cpu)
    return NULL;
  gt_array_get_span (&self->array, &span);
  return g_bytes_new_with_free_func (gt_array_data (&self->array) - span.before, span.size,
                                     (GDestroyNotify) gt_storage_unref,
                                     gt_storage_ref (self->array.storage));
}

/**
 * gtensor_get_address:
 * @self: a #GTensor
 *
 * Gives the address of element 0, for sharing memory with another library. It stays valid while
 * the tensor, a view of it or its gtensor_get_buffer() holds the memory. Write through it only if
 * the tensor is mutable.
 *
 * Returns: the address, or 0 if the tensor is released or on a GPU
 *
 * Since: 1.0
 */
guint64
gtensor_get_address (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), 0);

  return self->array.storage != NULL && self->device->is_cpu ? gt_array_address (&self->array) : 0;
}

/**
 * gtensor_get_shape:
 * @self: a #GTensor
 * @n_dimensions: (out) (optional): the number of axes
 *
 * Gives the length of each axis.
 *
 * Returns: (array length=n_dimensions) (transfer none): the shape
 *
 * Since: 1.0
 */
const gint64 *
gtensor_get_shape (GTensor *self, gsize *n_dimensions)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  if (n_dimensions != NULL)
    *n_dimensions = self->array.rank;
  return self->array.shape;
}

/**
 * gtensor_get_strides:
 * @self: a #GTensor
 * @n_strides: (out) (optional): the number of axes
 *
 * Gives the step from one element to the next along each axis, in bytes.
 *
 * Returns: (array length=n_strides) (transfer none): the strides
 *
 * Since: 1.0
 */
const gint64 *
gtensor_get_strides (GTensor *self, gsize *n_strides)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  if (n_strides != NULL)
    *n_strides = self->array.rank;
  return self->array.strides;
}

/**
 * gtensor_get_n_dimensions:
 * @self: a #GTensor
 *
 * Gives the number of axes.
 *
 * Returns: the rank, from 0 to %GTENSOR_MAX_DIMENSIONS
 *
 * Since: 1.0
 */
gint
gtensor_get_n_dimensions (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), 0);

  return self->array.rank;
}

/**
 * gtensor_get_dimension_name:
 * @self: a #GTensor
 * @i: an axis, counted from 0
 *
 * Gives the name of one axis.
 *
 * Returns: (nullable): the name, which is empty if the axis has none, or %NULL if @i is out of
 *   range
 *
 * Since: 1.0
 */
const gchar *
gtensor_get_dimension_name (GTensor *self, gint i)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  if (i < 0 || i >= self->array.rank)
    return NULL;
  return gt_tensor_name (self, i) != NULL ? gt_tensor_name (self, i) : "";
}

/**
 * gtensor_get_size:
 * @self: a #GTensor
 *
 * Gives the number of elements.
 *
 * Returns: the product of the shape, which is 1 for a 0-d tensor
 *
 * Since: 1.0
 */
gint64
gtensor_get_size (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), 0);

  return gt_array_size (&self->array);
}

/**
 * gtensor_is_mutable:
 * @self: a #GTensor
 *
 * Tells whether the elements may be written. They may not in a literal, in a tensor over a
 * #GBytes, or in a view whose elements overlap, such as a broadcast.
 *
 * Returns: whether the tensor is mutable
 *
 * Since: 1.0
 */
gboolean
gtensor_is_mutable (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return self->is_mutable;
}

/**
 * gtensor_is_row_major:
 * @self: a #GTensor
 *
 * Tells whether the elements lie without gaps, the last axis varying fastest. Axes of length 1
 * don't count, and an empty tensor is in every order.
 *
 * Returns: whether the tensor is row-major
 *
 * Since: 1.0
 */
gboolean
gtensor_is_row_major (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return gt_array_is_row_major (&self->array);
}

/**
 * gtensor_is_column_major:
 * @self: a #GTensor
 *
 * Tells whether the elements lie without gaps, the first axis varying fastest. Axes of length 1
 * don't count, and an empty tensor is in every order.
 *
 * Returns: whether the tensor is column-major
 *
 * Since: 1.0
 */
gboolean
gtensor_is_column_major (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return gt_array_is_column_major (&self->array);
}

/**
 * gtensor_is_contiguous:
 * @self: a #GTensor
 *
 * Tells whether the tensor is row-major or column-major.
 *
 * Returns: whether it is either
 *
 * Since: 1.0
 */
gboolean
gtensor_is_contiguous (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return gtensor_is_row_major (self) || gtensor_is_column_major (self);
}

/**
 * gtensor_is_literal:
 * @self: a #GTensor
 *
 * Tells whether the tensor is a plain number, as gtensor_literal_double() makes.
 *
 * Returns: whether it is a literal
 *
 * Since: 1.0
 */
gboolean
gtensor_is_literal (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return self->is_literal;
}

/**
 * gtensor_is_released:
 * @self: a #GTensor
 *
 * Tells whether gtensor_release() or a #GTensorScope has taken the tensor's memory.
 *
 * Returns: whether it is released
 *
 * Since: 1.0
 */
gboolean
gtensor_is_released (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return self->array.storage == NULL;
}
