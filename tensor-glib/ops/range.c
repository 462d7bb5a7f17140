/* Evenly spaced values. */

#include "ops/range.h"

#include "ops/apply.h"
#include "ops/copy.h"
#include "ops/views.h"

#include <tensor-glib/gtensor-create.h>

GTensor *
gt_ramp (GtCall *call,
         GTensorDevice *device,
         GtType type,
         gint64 length,
         GTensorScalar start,
         GTensorScalar step)
{
  GtLayout layout;
  GTensor *result;

  if (!gt_layout_init_shape (call, &layout, &length, 1))
    return NULL;
  result = gt_tensor_allocate (call, device, type, &layout, FALSE);
  if (result != NULL)
    gt_backend (result)->ramp (call, &result->array, &start, &step);
  return gt_finish (call, result);
}

static GTensor *
arange_int64 (
    GtCall *call, GTensorDevice *device, GtType type, gint64 start, gint64 stop, gint64 step)
{
  guint64 length;

  if (step == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the step is 0");
  length = gt_range_length (start, stop, step);
  if (length > G_MAXINT64)
    return gt_fail_null (call, OVERFLOW,
                         "there are too many values from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                         start, stop);
  if (length > 0
      && (!gt_check_scalar_fits (call, &GT_INT64 (start), type)
          || !gt_check_scalar_fits (call, &GT_INT64 (start + (length - 1) * step), type)))
    return NULL;
  return gt_ramp (call, device, type, (gint64) length, GT_INT64 (start), GT_INT64 (step));
}

static gboolean
is_int64 (gdouble value)
{
  return fabs (value) < 0x1p63 && value == trunc (value);
}

/**
 * gtensor_arange:
 * @data_type: the element type
 * @start: the first value
 * @stop: the end, which is not included
 * @step: the distance between values, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Makes the vector @start, @start + @step and so on. With a step that isn't whole, rounding may
 * add a last value next to @stop; gtensor_linspace() has no such trouble.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_arange (
    GTensorDataType *data_type, gdouble start, gdouble stop, gdouble step, GError **error)
{
  return gtensor_device_arange (gtensor_device_get_cpu (), data_type, start, stop, step, error);
}

/**
 * gtensor_device_arange:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @start: the first value
 * @stop: the end, which is not included
 * @step: the distance between values, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_arange(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_arange (GTensorDevice *self,
                       GTensorDataType *data_type,
                       gdouble start,
                       gdouble stop,
                       gdouble step,
                       GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  GtCall *call = GT_CALL ("arange", error);
  GtType type = gt_type_of (data_type);
  gdouble length = ceil ((stop - start) / step);

  if (gt_type_is (type, GT_INTEGER) && is_int64 (start) && is_int64 (step)
      && is_int64 (trunc (stop)))
    return arange_int64 (call, gt_device_of (self), type, (gint64) start,
                         (gint64) (step > 0 ? ceil (stop) : floor (stop)), (gint64) step);
  if (step == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the step is 0");
  if (!isfinite (step) || isnan (length))
    return gt_fail_null (call, INVALID_ARGUMENT, "can't count from %g to %g in steps of %g", start,
                         stop, step);
  if (length >= 0x1p63)
    return gt_fail_null (call, OVERFLOW, "there are too many values from %g to %g in steps of %g",
                         start, stop, step);
  /* The quotient underflows to 0 where the step dwarfs the range, which still holds its start. */
  length = MAX (length, step > 0 ? start < stop : start > stop);
  return gt_ramp (call, gt_device_of (self), type, (gint64) length, GT_DOUBLE (start),
                  GT_DOUBLE (step));
}

/**
 * gtensor_arange_int64:
 * @data_type: the element type
 * @start: the first value
 * @stop: the end, which is not included
 * @step: the distance between values, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_arange(), for integers that a double can't hold exactly.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_arange_int64 (
    GTensorDataType *data_type, gint64 start, gint64 stop, gint64 step, GError **error)
{
  return gtensor_device_arange_int64 (gtensor_device_get_cpu (), data_type, start, stop, step,
                                      error);
}

/**
 * gtensor_device_arange_int64:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @start: the first value
 * @stop: the end, which is not included
 * @step: the distance between values, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_arange_int64(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_arange_int64 (GTensorDevice *self,
                             GTensorDataType *data_type,
                             gint64 start,
                             gint64 stop,
                             gint64 step,
                             GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return arange_int64 (GT_CALL ("arange", error), gt_device_of (self), gt_type_of (data_type),
                       start, stop, step);
}

GTensor *
gt_linspace (GtCall *call,
             GTensorDevice *device,
             GtType type,
             double _Complex start,
             double _Complex stop,
             gint64 n_values,
             gboolean endpoint)
{
  gdouble n_steps = MAX ((gdouble) n_values - (endpoint != FALSE), 1);
  gboolean overflows = isinf (creal (stop - start)) || isinf (cimag (stop - start));
  double _Complex step =
      overflows ? stop / MAX (n_steps, 2) - start / MAX (n_steps, 2) : (stop - start) / n_steps;
  /* The end is reached from @stop, to be exact. So is the whole second half of a range that is
   * too wide for a double. */
  gint64 n_from_stop = overflows ? n_values / 2 : endpoint && n_values > 1;
  GtType wide = gt_type_is (type, GT_COMPLEX) ? GT_C128 : GT_F64;
  GTensorScalar values[] = { { GT_C128, { .complex128 = start } },
                             { GT_C128, { .complex128 = step } },
                             { GT_C128, { .complex128 = endpoint ? stop : stop - step } },
                             { GT_C128, { .complex128 = -step } } };
  GTensor *result = gt_ramp (call, device, type, n_values, gt_scalar_cast (&values[0], wide),
                             gt_scalar_cast (&values[1], wide));
  g_autoptr (GTensor) end =
      gt_ramp (call, device, type, n_from_stop, gt_scalar_cast (&values[2], wide),
               gt_scalar_cast (&values[3], wide));
  g_autoptr (GTensor) place = gt_slice (call, result, 0, n_values - 1, n_from_stop, -1);

  gt_assign (call, place, end);
  return gt_finish (call, result);
}

/**
 * gtensor_linspace:
 * @data_type: the element type
 * @start: the first value
 * @stop: the end
 * @n_values: how many values
 * @endpoint: whether the last value is @stop, or one step before it
 * @error: return location for a #GError, or %NULL
 *
 * Makes a vector of evenly spaced values. For an integer type they are rounded down.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_linspace (GTensorDataType *data_type,
                  gdouble start,
                  gdouble stop,
                  gint64 n_values,
                  gboolean endpoint,
                  GError **error)
{
  return gtensor_device_linspace (gtensor_device_get_cpu (), data_type, start, stop, n_values,
                                  endpoint, error);
}

/**
 * gtensor_device_linspace:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @start: the first value
 * @stop: the end
 * @n_values: how many values
 * @endpoint: whether the last value is @stop, or one step before it
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_linspace(), on this device.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_device_linspace (GTensorDevice *self,
                         GTensorDataType *data_type,
                         gdouble start,
                         gdouble stop,
                         gint64 n_values,
                         gboolean endpoint,
                         GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  GtCall *call = GT_CALL ("linspace", error);
  GtType type = gt_type_of (data_type);
  g_autoptr (GTensor) exact = NULL;
  g_autoptr (GTensor) whole = NULL;

  if (n_values < 0)
    return gt_fail_null (call, SHAPE, "the number of values, %" G_GINT64_FORMAT ", is negative",
                         n_values);
  if (!gt_type_is (type, GT_INTEGER))
    return gt_linspace (call, gt_device_of (self), type, start, stop, n_values, endpoint);
  gt_allow_f64_temporaries (call, self, type);
  exact = gt_linspace (call, gt_device_of (self), GT_F64, start, stop, n_values, endpoint);
  whole = gt_unary (call, GT_OP_floor, exact);
  return gt_astype (call, whole, type);
}

/**
 * gtensor_linspace_complex:
 * @data_type: a complex type
 * @start: the first value
 * @stop: the end
 * @n_values: how many values
 * @endpoint: whether the last value is @stop, or one step before it
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_linspace(), along a line in the complex plane.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_linspace_complex (GTensorDataType *data_type,
                          const GTensorScalar *start,
                          const GTensorScalar *stop,
                          gint64 n_values,
                          gboolean endpoint,
                          GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (start != NULL, NULL);
  g_return_val_if_fail (stop != NULL, NULL);

  GtCall *call = GT_CALL ("linspace", error);
  GtType type = gt_type_of (data_type);

  if (!gt_type_is (type, GT_COMPLEX))
    return gt_fail_null (call, TYPE, "%s can't hold complex values", gt_type_name (type));
  if (n_values < 0)
    return gt_fail_null (call, SHAPE, "the number of values, %" G_GINT64_FORMAT ", is negative",
                         n_values);
  return gt_linspace (call, gtensor_device_get_cpu (), type,
                      gt_scalar_cast (start, GT_C128).value.complex128,
                      gt_scalar_cast (stop, GT_C128).value.complex128, n_values, endpoint);
}
