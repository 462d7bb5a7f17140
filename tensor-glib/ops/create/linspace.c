/* linspace and logspace: a given number of evenly spaced values. Floats come from a ramp in f64. Integers
 * between whole ends are computed in integer arithmetic, so that they are exact past 2^53 too. */

#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-create.h>
#include <tensor-glib/gtensor-data-types.h>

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
  /* The last value is counted back from @stop, so that it is exact. If the distance between the ends
   * overflows a double, the whole second half is counted back from there. */
  gint64 n_from_stop = overflows ? n_values / 2 : endpoint && n_values > 1;
  GtType wide = gt_type_is (type, GT_COMPLEX) ? GT_C128 : GT_F64;
  GTensorScalar values[] = { { GT_C128, { .complex128 = start } },
                             { GT_C128, { .complex128 = step } },
                             { GT_C128, { .complex128 = endpoint ? stop : stop - step } },
                             { GT_C128, { .complex128 = -step } } };
  g_autoptr (GTensor) end = NULL;
  g_autoptr (GTensor) place = NULL;
  GTensor *result;

  for (gint64 i = 0; i < MIN (n_values, 2); i++)
    if (!gt_check_in_range (call, creal (values[2 * i].value.complex128), type)
        || !gt_check_in_range (call, cimag (values[2 * i].value.complex128), type))
      return NULL;
  result = gt_ramp (call, device, type, n_values, gt_scalar_cast (&values[0], wide),
                    gt_scalar_cast (&values[1], wide));
  end = gt_ramp (call, device, type, n_from_stop, gt_scalar_cast (&values[2], wide),
                 gt_scalar_cast (&values[3], wide));
  place = gt_slice (call, result, 0, n_values - 1, n_from_stop, -1);
  gt_assign (call, place, end);
  return gt_finish (call, result);
}

static gboolean
is_negative (const GTensorScalar *whole)
{
  return whole->type == GT_I64 && whole->value.int64 < 0;
}

/* Whether @number is whole and fits 64 bits. @whole gets it as an i64 if it is negative, and otherwise
 * as a ui64. */
static gboolean
read_whole (const GTensorScalar *number, GTensorScalar *whole)
{
  gdouble real = gtensor_scalar_get_double (number);

  *whole = gt_scalar_cast (number, real < 0 ? GT_I64 : GT_U64);
  return !gt_type_is (number->type, GT_INEXACT)
         || (real == trunc (real) && real >= -0x1p63 && real < 0x1p64);
}

/* Write the distance between the ends as quotient * n_steps + remainder. Then value i is
 * start + i * quotient + floor (i * remainder / n_steps). The first two terms may wrap around in i64,
 * and still add up to the right bits. */
static GTensor *
space_between_integers (GtCall *call,
                        GTensorDevice *device,
                        GtType type,
                        GTensorScalar start,
                        GTensorScalar stop,
                        gint64 n_values,
                        gboolean endpoint)
{
  guint64 n_steps = MAX (n_values - (endpoint != FALSE), 1);
  gboolean has_both_signs = is_negative (&start) != is_negative (&stop);
  gboolean falls = has_both_signs ? is_negative (&stop) : stop.value.uint64 < start.value.uint64;
  guint64 distance =
      falls ? start.value.uint64 - stop.value.uint64 : stop.value.uint64 - start.value.uint64;
  /* From a negative end to one past 2^63, the distance may have lost its 65th bit. */
  gboolean has_wrapped = has_both_signs && distance <= (falls ? start : stop).value.uint64;
  guint64 rest = has_wrapped ? G_MAXUINT64 % n_steps + 1 + distance % n_steps : distance % n_steps;
  guint64 quotient =
      (has_wrapped ? G_MAXUINT64 / n_steps : 0) + distance / n_steps + rest / n_steps;
  guint64 remainder = rest % n_steps;
  GTensorScalar last = stop;
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) extras = NULL;

  if (!endpoint)
    {
      guint64 bits = stop.value.uint64 + (falls ? quotient : -quotient - (remainder != 0));
      gboolean crosses_zero = falls ? bits < stop.value.uint64 : bits > stop.value.uint64;

      last = is_negative (&stop) != crosses_zero ? GT_INT64 ((gint64) bits) : GT_UINT64 (bits);
    }
  if ((n_values > 0 && !gt_check_scalar_fits (call, &start, type))
      || (n_values > 1 && !gt_check_scalar_fits (call, &last, type)))
    return NULL;
  if (remainder > G_MAXINT64 / n_steps)
    return gt_fail_null (call, LIMIT, "%" G_GINT64_FORMAT " integers are too many to space exactly",
                         n_values);

  values =
      gt_ramp (call, device, remainder != 0 ? GT_I64 : type, n_values, GT_INT64 (start.value.int64),
               GT_INT64 ((gint64) (falls ? -quotient : quotient)));
  if (remainder == 0)
    return g_steal_pointer (&values);
  extras = gt_ramp (call, device, GT_I64, n_values, GT_INT64 (0),
                    GT_INT64 ((gint64) (falls ? -remainder : remainder)));
  gt_replace (&extras,
              gt_with_value (call, GT_OP_floor_divide, extras, GT_INT64 ((gint64) n_steps)));
  gt_replace (&values, gt_binary (call, GT_OP_add, values, extras));
  return gt_as_type (call, values, type);
}

/* For an integer @type, and ends that aren't both whole. */
static GTensor *
space_and_round_down (GtCall *call,
                      GTensorDevice *device,
                      GtType type,
                      gdouble start,
                      gdouble stop,
                      gint64 n_values,
                      gboolean endpoint)
{
  g_autoptr (GTensor) values = NULL;
  gdouble count = (gdouble) n_values;

  if (!isfinite (start) || !isfinite (stop))
    return gt_fail_null (call, INVALID_ARGUMENT, "can't space integers from %g to %g", start, stop);
  if ((n_values > 0 && !gt_check_in_range (call, floor (start), type))
      || (n_values > 1
          && !gt_check_in_range (call, floor (endpoint ? stop : stop - (stop - start) / count),
                                 type)))
    return NULL;
  gt_allow_f64_temporaries (call, device, type);
  values = gt_linspace (call, device, GT_F64, start, stop, n_values, endpoint);
  gt_replace (&values, gt_unary (call, GT_OP_floor, values));
  return gt_astype (call, values, type);
}

GT_DECLARE (linspace,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (scalar, start),
             (scalar, stop),
             (integer, n_values),
             (flag, endpoint, TRUE)))
{
  GtType type = gt_type_of (data_type);
  double _Complex first = gt_scalar_cast (start, GT_C128).value.complex128;
  double _Complex last = gt_scalar_cast (stop, GT_C128).value.complex128;
  GTensorScalar wholes[2];

  if (!gt_type_is (type, GT_COMPLEX)
      && (gt_type_is (start->type, GT_COMPLEX) || gt_type_is (stop->type, GT_COMPLEX)))
    return gt_fail_null (call, TYPE, "%s can't hold complex values", gt_type_name (type));
  if (n_values < 0)
    return gt_fail_null (call, SHAPE, "the number of values, %" G_GINT64_FORMAT ", is negative",
                         n_values);
  if (!gt_type_is (type, GT_INTEGER))
    return gt_linspace (call, device, type, first, last, n_values, endpoint);
  if (read_whole (start, &wholes[0]) && read_whole (stop, &wholes[1]))
    return space_between_integers (call, device, type, wholes[0], wholes[1], n_values, endpoint);
  return space_and_round_down (call, device, type, creal (first), creal (last), n_values, endpoint);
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
 * Makes a vector of evenly spaced values. For an integer type they are rounded down, the ends must be
 * finite, and between whole ends every value is exact. A value that the type can't hold is a
 * %GTENSOR_ERROR_OVERFLOW.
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
  return GT_INVOKE (linspace, gtensor_device_get_cpu (), data_type, &GT_DOUBLE (start),
                    &GT_DOUBLE (stop), n_values, endpoint);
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
  return GT_INVOKE (linspace, self, data_type, &GT_DOUBLE (start), &GT_DOUBLE (stop), n_values,
                    endpoint);
}

/**
 * gtensor_device_linspace_scalars:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @start: the first value
 * @stop: the end
 * @n_values: how many values
 * @endpoint: whether the last value is @stop, or one step before it
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_device_linspace(), for ends that a double can't hold: complex ones, and integers
 * beyond 2^53.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_device_linspace_scalars (GTensorDevice *self,
                                 GTensorDataType *data_type,
                                 const GTensorScalar *start,
                                 const GTensorScalar *stop,
                                 gint64 n_values,
                                 gboolean endpoint,
                                 GError **error)
{
  return GT_INVOKE (linspace, self, data_type, start, stop, n_values, endpoint);
}

/* The ends count as complex whatever their types are, so a real @data_type is refused. */
GT_DECLARE (linspace_complex,
            ((data_type, data_type),
             (scalar, start),
             (scalar, stop),
             (integer, n_values),
             (flag, endpoint, TRUE)))
{
  GTensorScalar first = gt_scalar_cast (start, GT_C128);

  return invoke_linspace (call, gtensor_device_get_cpu (), data_type, &first, stop, n_values,
                          endpoint);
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
 * Like gtensor_linspace(), along a line in the complex plane. gtensor_device_linspace_scalars() does
 * the same for every type.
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
  return GT_INVOKE_AS (linspace_complex, "linspace", data_type, start, stop, n_values, endpoint);
}

GT_DECLARE (logspace,
            ((device, device, gtensor_device_get_cpu ()),
             (data_type, data_type, GTENSOR_F64),
             (number, start),
             (number, stop),
             (integer, n_values),
             (flag, endpoint, TRUE),
             (number, base, 10)))
{
  /* Dividing last makes an exponent exact wherever it is whole, and with it the power. */
  static const gchar formula[] = "between = (start * (n - i) + stop * i) / n\n"
                                 "base ** where(i == 0, start, where(i == n, stop, between))";
  GtType type = gt_type_of (data_type);
  gdouble n_steps = MAX ((gdouble) n_values - endpoint, 1);
  gdouble ends[] = { start, endpoint ? stop : stop - (stop - start) / n_steps };
  g_autoptr (GTensor) steps = NULL;

  if (n_values < 0)
    return gt_fail_null (call, SHAPE, "the number of values, %" G_GINT64_FORMAT ", is negative",
                         n_values);
  if (!gt_type_is (type, GT_FLOAT) && base < 0)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "the negative base %g needs a real float type, not %s", base,
                         gt_type_name (type));
  for (gint64 i = 0; i < MIN (n_values, 2); i++)
    if (isinf (pow (base, ends[i])) && isfinite (base) && base != 0 && isfinite (ends[i]))
      gt_report (call, GTENSOR_ERROR_OVERFLOW, "%g to the power %g is out of range for %s", base,
                 ends[i], gt_type_name (type));
    else
      gt_check_in_range (call, pow (base, ends[i]), type);
  gt_allow_f64_temporaries (call, device, type);
  steps = gt_ramp (call, device, GT_F64, n_values, GT_DOUBLE (0), GT_DOUBLE (1));
  return GT_COMPUTE (call, formula, GT_TENSOR ("i", steps), GT_NUMBER ("n", n_steps),
                     GT_NUMBER ("start", start), GT_NUMBER ("stop", stop), GT_NUMBER ("base", base),
                     GT_TYPE (GT_OUTPUT_TYPE, type));
}

/**
 * gtensor_logspace:
 * @data_type: the element type
 * @start: the first exponent
 * @stop: the end of the exponents
 * @n_values: how many values
 * @endpoint: whether the last exponent is @stop, or one step before it
 * @base: the number to raise
 * @error: return location for a #GError, or %NULL
 *
 * Makes a vector of the powers of @base whose exponents are evenly spaced. They are computed in f64, and for
 * an integer type then truncated. A value that the type can't hold is a %GTENSOR_ERROR_OVERFLOW.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_logspace (GTensorDataType *data_type,
                  gdouble start,
                  gdouble stop,
                  gint64 n_values,
                  gboolean endpoint,
                  gdouble base,
                  GError **error)
{
  return GT_INVOKE (logspace, gtensor_device_get_cpu (), data_type, start, stop, n_values, endpoint,
                    base);
}

/**
 * gtensor_device_logspace:
 * @self: a #GTensorDevice
 * @data_type: the element type
 * @start: the first exponent
 * @stop: the end of the exponents
 * @n_values: how many values
 * @endpoint: whether the last exponent is @stop, or one step before it
 * @base: the number to raise
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_logspace(), on this device.
 *
 * Returns: (transfer full): the vector, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_device_logspace (GTensorDevice *self,
                         GTensorDataType *data_type,
                         gdouble start,
                         gdouble stop,
                         gint64 n_values,
                         gboolean endpoint,
                         gdouble base,
                         GError **error)
{
  return GT_INVOKE (logspace, self, data_type, start, stop, n_values, endpoint, base);
}
