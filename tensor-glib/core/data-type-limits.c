/* The range and precision of each element type. */

#include "core/scalar.h"

#include <float.h>

static const struct
{
  gdouble max;
  gdouble epsilon;
  gdouble smallest_normal;
} float_limits[GT_N_TYPES] = {
  [GT_F16] = { 0x1.ffcp15, 0x1p-10, 0x1p-14 },
  [GT_BF16] = { 0x1.fep127, 0x1p-7, 0x1p-126 },
  [GT_F32] = { FLT_MAX, FLT_EPSILON, FLT_MIN },
  [GT_F64] = { DBL_MAX, DBL_EPSILON, DBL_MIN },
};

static GTensorScalar *
finite_end (GtType type, gdouble sign)
{
  GtType real = gt_type_real (type);
  gdouble end = gt_type_is (real, GT_FLOAT) ? sign * float_limits[real].max : sign * INFINITY;
  /* A cast to an integer saturates. */
  GTensorScalar scalar = gt_scalar_cast (&GT_DOUBLE (type == GT_BOOL ? sign > 0 : end), real);

  return gtensor_scalar_copy (&scalar);
}

/**
 * gtensor_data_type_get_min:
 * @self: a #GTensorDataType
 *
 * Gives the lowest finite value; for a complex type, that of one part.
 *
 * Returns: (transfer full): the value
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_data_type_get_min (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), NULL);

  return finite_end (gt_type_of (self), -1);
}

/**
 * gtensor_data_type_get_max:
 * @self: a #GTensorDataType
 *
 * Gives the highest finite value; for a complex type, that of one part.
 *
 * Returns: (transfer full): the value
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_data_type_get_max (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), NULL);

  return finite_end (gt_type_of (self), 1);
}

/**
 * gtensor_data_type_get_epsilon:
 * @self: a #GTensorDataType
 *
 * Gives the step from 1 to the next value.
 *
 * Returns: the step, or 0 for bool and integers
 *
 * Since: 1.0
 */
gdouble
gtensor_data_type_get_epsilon (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  return float_limits[gt_type_real (gt_type_of (self))].epsilon;
}

/**
 * gtensor_data_type_get_smallest_normal:
 * @self: a #GTensorDataType
 *
 * Gives the least positive value that has the type's full precision.
 *
 * Returns: the value, or 0 for bool and integers
 *
 * Since: 1.0
 */
gdouble
gtensor_data_type_get_smallest_normal (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  return float_limits[gt_type_real (gt_type_of (self))].smallest_normal;
}
