/* New tensors of one value, or of none yet, and the identity matrix.
 *
 * Like every operation that makes a tensor from nothing, each has a parameter for the device. So
 * gtensor_zeros() and gtensor_device_zeros() invoke one declaration, and the first passes the CPU. */

#include "core/declaration.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-create.h>
#include <tensor-glib/gtensor-data-types.h>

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

static GTensor *
allocate_shape (GtCall *call,
                GTensorDevice *device,
                GTensorDataType *data_type,
                GtIntegers shape,
                gboolean zeroed)
{
  GtLayout layout;

  if (!gt_layout_init_shape (call, &layout, shape.items, shape.length))
    return NULL;
  return gt_tensor_allocate (call, device, gt_type_of (data_type), &layout, zeroed);
}

static GTensor *
filled (GtCall *call, GTensor *tensor, const GTensorScalar *value)
{
  gt_fill (call, tensor, value);
  return tensor;
}

/* Whether to write zeros, which threads share. Fewer aren't worth it, and for more the allocator gives
 * fresh pages, which cost nothing until they are touched. */
static gboolean
writes_zeros (GtType type, const gint64 *shape, gsize rank)
{
  gdouble size = (gdouble) gt_type_size (type);

  for (gsize axis = 0; axis < rank; axis++)
    size *= (gdouble) shape[axis];
  return size >= 256 << 10 && size < 4 << 20;
}

static GTensor *
allocate_zeros (GtCall *call, GTensorDevice *device, GTensorDataType *data_type, GtIntegers shape)
{
  gboolean fills = writes_zeros (gt_type_of (data_type), shape.items, shape.length);
  GTensor *result = allocate_shape (call, device, data_type, shape, !fills);

  return fills ? filled (call, result, &GT_INT64 (0)) : result;
}

static GtType
type_or_own (GTensor *self, GTensorDataType *data_type)
{
  return data_type != NULL ? gt_type_of (data_type) : self->array.type;
}

GT_DECLARE (empty,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape)))
{
  return allocate_shape (call, device, data_type, shape, FALSE);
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
  return GT_INVOKE (empty, gtensor_device_get_cpu (), data_type,
                    (GtIntegers){ shape, n_dimensions });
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
  return GT_INVOKE (empty, self, data_type, (GtIntegers){ shape, n_dimensions });
}

GT_DECLARE (zeros,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape)))
{
  return allocate_zeros (call, device, data_type, shape);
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
  return GT_INVOKE (zeros, gtensor_device_get_cpu (), data_type,
                    (GtIntegers){ shape, n_dimensions });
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
  return GT_INVOKE (zeros, self, data_type, (GtIntegers){ shape, n_dimensions });
}

GT_DECLARE (ones,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape)))
{
  return filled (call, allocate_shape (call, device, data_type, shape, FALSE), &GT_INT64 (1));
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
  return GT_INVOKE (ones, gtensor_device_get_cpu (), data_type,
                    (GtIntegers){ shape, n_dimensions });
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
  return GT_INVOKE (ones, self, data_type, (GtIntegers){ shape, n_dimensions });
}

GT_DECLARE (full,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (scalar, value)))
{
  return filled (call, allocate_shape (call, device, data_type, shape, FALSE), value);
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
  return GT_INVOKE (full, gtensor_device_get_cpu (), data_type, (GtIntegers){ shape, n_dimensions },
                    value);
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
  return GT_INVOKE (full, self, data_type, (GtIntegers){ shape, n_dimensions }, value);
}

GT_DECLARE (empty_like, ((tensor, self), (data_type, data_type, NULL)))
{
  return gt_allocate_like (call, self, type_or_own (self, data_type));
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
  return GT_INVOKE (empty_like, self, data_type);
}

GT_DECLARE (zeros_like, ((tensor, self), (data_type, data_type, NULL)))
{
  GtType type = type_or_own (self, data_type);

  return writes_zeros (type, self->array.shape, self->array.rank)
             ? filled (call, gt_allocate_like (call, self, type), &GT_INT64 (0))
             : gt_zeros_like (call, self, type);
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
  return GT_INVOKE (zeros_like, self, data_type);
}

GT_DECLARE (ones_like, ((tensor, self), (data_type, data_type, NULL)))
{
  return filled (call, gt_allocate_like (call, self, type_or_own (self, data_type)), &GT_INT64 (1));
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
  return GT_INVOKE (ones_like, self, data_type);
}

GT_DECLARE (full_like, ((tensor, self), (data_type, data_type, NULL), (scalar, value)))
{
  return filled (call, gt_allocate_like (call, self, type_or_own (self, data_type)), value);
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
  return GT_INVOKE (full_like, self, data_type, value);
}

GT_DECLARE (eye,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (integer, n_rows),
             (integer, n_columns),
             (integer, offset, 0)))
{
  gint64 shape[] = { n_rows, n_columns };
  GTensor *result = allocate_zeros (call, device, data_type, (GtIntegers){ shape, 2 });
  g_autoptr (GTensor) diagonal = gt_diagonal (call, result, offset, 0, 1);

  gt_fill (call, diagonal, &GT_INT64 (1));
  return result;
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
  return GT_INVOKE (eye, gtensor_device_get_cpu (), data_type, n_rows, n_columns, offset);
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
  return GT_INVOKE (eye, self, data_type, n_rows, n_columns, offset);
}
