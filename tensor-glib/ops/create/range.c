/* Vectors whose values are a given step apart: arange, and the "ramp" job that it is made of. */

#include "ops/create/range.h"

#include "backends/jobs.h"
#include "ops/elementwise/apply.h"
#include "ops/views/reshape.h"

#include <tensor-glib/gtensor-create.h>
#include <tensor-glib/gtensor-data-types.h>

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
    gt_run_primitive (call, gt_backend (result),
                      &(GtJob){ "ramp", &result->array, NULL, &(GtRampParameters){ start, step } });
  return gt_finish (call, result);
}

GTensor *
gt_flat_indices (GtCall *call, GTensor *model)
{
  g_autoptr (GTensor) indices = NULL;
  GtLayout layout;

  if (!gt_check_usable (call, model))
    return NULL;
  indices = gt_ramp (call, model->device, GT_I64, gt_array_size (&model->array), GT_INT64 (0),
                     GT_INT64 (1));
  gt_layout_init_tensor (&layout, model, 0);
  return gt_reshape (call, indices, &layout);
}

gboolean
gt_check_in_range (GtCall *call, gdouble value, GtType type)
{
  gdouble whole = trunc (value);
  GTensorScalar cast = gt_scalar_cast (&GT_DOUBLE (value), gt_type_real (type));
  gboolean fits = gt_type_is (type, GT_INEXACT) ? isfinite (cast.value.real) || !isfinite (value)
                  : whole >= 0
                      ? whole < 0x1p64 && gt_scalar_fits (&GT_UINT64 ((guint64) whole), type)
                      : whole >= -0x1p63 && gt_scalar_fits (&GT_INT64 ((gint64) whole), type);

  return fits || type == GT_BOOL
         || gt_fail (call, OVERFLOW, "%.17g is out of range for %s", value, gt_type_name (type));
}

GT_DECLARE (arange_int64,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_I64),
             (integer, start, 0),
             (integer, stop),
             (integer, step, 1)))
{
  GtType type = gt_type_of (data_type);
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
  return GT_INVOKE_AS (arange_int64, "arange", gtensor_device_get_cpu (), data_type, start, stop,
                       step);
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
  return GT_INVOKE_AS (arange_int64, "arange", self, data_type, start, stop, step);
}

static gboolean
is_int64 (gdouble value)
{
  return fabs (value) < 0x1p63 && value == trunc (value);
}

/* A whole number between -2^64 and 2^64, modulo 2^64. Sums of these wrap around to the right value. */
static gint64
wrap_whole (gdouble value)
{
  return (gint64) (value >= 0 ? (guint64) value : -(guint64) -value);
}

/* The caller has checked that @type holds every value. Where the whole range is too wide for a double,
 * the values are computed at half their size and then doubled. */
static GTensor *
arange_doubles (
    GtCall *call, GTensorDevice *device, GtType type, gint64 length, gdouble start, gdouble step)
{
  g_autoptr (GTensor) halves = NULL;

  if (gt_type_is (type, GT_INTEGER) && length > 1 && start == trunc (start) && step == trunc (step)
      && fabs (step) < 0x1p64)
    return gt_ramp (call, device, type, length, GT_INT64 (wrap_whole (start)),
                    GT_INT64 (wrap_whole (step)));
  if (isfinite ((gdouble) MAX (length - 1, 0) * step))
    return gt_ramp (call, device, type, length, GT_DOUBLE (start), GT_DOUBLE (step));
  halves = gt_ramp (call, device, type, length, GT_DOUBLE (start / 2), GT_DOUBLE (step / 2));
  return gt_binary (call, GT_OP_add, halves, halves);
}

GT_DECLARE (arange,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (number, start, 0),
             (number, stop),
             (number, step, 1)))
{
  GtType type = gt_type_of (data_type);
  gdouble length =
      ceil (isinf (stop - start) ? (stop / 2 - start / 2) / step * 2 : (stop - start) / step);

  if (gt_type_is (type, GT_INTEGER) && is_int64 (start) && is_int64 (step)
      && is_int64 (trunc (stop)))
    return invoke_arange_int64 (call, device, data_type, (gint64) start,
                                (gint64) (step > 0 ? ceil (stop) : floor (stop)), (gint64) step);
  if (step == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the step is 0");
  if (!isfinite (step) || isnan (length))
    return gt_fail_null (call, INVALID_ARGUMENT, "can't count from %g to %g in steps of %g", start,
                         stop, step);
  if (length >= 0x1p63)
    return gt_fail_null (call, OVERFLOW, "there are too many values from %g to %g in steps of %g",
                         start, stop, step);
  /* A huge step makes the quotient underflow to 0, but the range still holds its start. */
  length = MAX (length, step > 0 ? start < stop : start > stop);
  if (length > 0
      && (!gt_check_in_range (call, start, type)
          || !gt_check_in_range (call, fma (length - 1, step, start), type)))
    return NULL;
  return arange_doubles (call, device, type, (gint64) length, start, step);
}

/**
 * gtensor_arange:
 * @data_type: the element type
 * @start: the first value
 * @stop: the end, which is not included
 * @step: the distance between values, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Makes the vector @start, @start + @step and so on. Its length is `ceil ((stop - start) / step)` in
 * f64, as the array API standard has it, so a step such as 0.1 may give a last value next to @stop.
 * A value that the type can't hold is a %GTENSOR_ERROR_OVERFLOW.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_arange (
    GTensorDataType *data_type, gdouble start, gdouble stop, gdouble step, GError **error)
{
  return GT_INVOKE (arange, gtensor_device_get_cpu (), data_type, start, stop, step);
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
  return GT_INVOKE (arange, self, data_type, start, stop, step);
}
