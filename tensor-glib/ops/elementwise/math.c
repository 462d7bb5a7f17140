#include "ops/elementwise/apply.h"

#include <tensor-glib/gtensor-math.h>

/**
 * SECTION:gtensor-math
 * @title: Mathematical functions
 * @short_description: Elementwise powers, logarithms and trigonometry
 *
 * Integers become floats first, except in gtensor_pow(): f32 for up to 16 bits, f64 above. An
 * element outside a function's domain gives NaN. gtensor_operation_get_error_bound() tells how
 * accurate each is. Complex functions have the branch cuts of C's.
 */

/**
 * gtensor_pow:
 * @self: a #GTensor
 * @other: the exponent
 * @error: return location for a #GError, or %NULL
 *
 * Raises to a power. Integers to a negative literal power give floats. Where the power is a tensor of
 * integers the result's type can't depend on its sign, and a fraction is truncated toward 0.
 *
 * Returns: (transfer full): the powers, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_pow (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (pow, self, other);
}

/**
 * gtensor_sqrt:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the square root, correctly rounded.
 *
 * Returns: (transfer full): the roots, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sqrt (GTensor *self, GError **error)
{
  return GT_APPLY (sqrt, self);
}

/**
 * gtensor_rsqrt:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the reciprocal of the square root.
 *
 * Returns: (transfer full): `1 / sqrt (x)`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_rsqrt (GTensor *self, GError **error)
{
  return GT_APPLY (rsqrt, self);
}

/**
 * gtensor_cbrt:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the real cube root, of negative numbers too.
 *
 * Returns: (transfer full): the roots, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cbrt (GTensor *self, GError **error)
{
  return GT_APPLY (cbrt, self);
}

/**
 * gtensor_hypot:
 * @self: a #GTensor
 * @other: the other leg
 * @error: return location for a #GError, or %NULL
 *
 * Gives the length of a hypotenuse, with no overflow on the way.
 *
 * Returns: (transfer full): `sqrt (self * self + other * other)`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_hypot (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (hypot, self, other);
}

/**
 * gtensor_exp:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Raises e to each element.
 *
 * Returns: (transfer full): the powers, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_exp (GTensor *self, GError **error)
{
  return GT_APPLY (exp, self);
}

/**
 * gtensor_exp2:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Raises 2 to each element.
 *
 * Returns: (transfer full): the powers, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_exp2 (GTensor *self, GError **error)
{
  return GT_APPLY (exp2, self);
}

/**
 * gtensor_expm1:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_exp() less 1, but accurate near 0.
 *
 * Returns: (transfer full): `exp (x) - 1`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_expm1 (GTensor *self, GError **error)
{
  return GT_APPLY (expm1, self);
}

/**
 * gtensor_log:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the natural logarithm.
 *
 * Returns: (transfer full): the logarithms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_log (GTensor *self, GError **error)
{
  return GT_APPLY (log, self);
}

/**
 * gtensor_log2:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the logarithm to base 2.
 *
 * Returns: (transfer full): the logarithms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_log2 (GTensor *self, GError **error)
{
  return GT_APPLY (log2, self);
}

/**
 * gtensor_log10:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the logarithm to base 10.
 *
 * Returns: (transfer full): the logarithms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_log10 (GTensor *self, GError **error)
{
  return GT_APPLY (log10, self);
}

/**
 * gtensor_log1p:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_log() of 1 more, but accurate near 0.
 *
 * Returns: (transfer full): `log (1 + x)`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_log1p (GTensor *self, GError **error)
{
  return GT_APPLY (log1p, self);
}

/**
 * gtensor_logaddexp:
 * @self: a #GTensor
 * @other: the other logarithm
 * @error: return location for a #GError, or %NULL
 *
 * Adds two numbers that are given as logarithms, with no overflow on the way.
 *
 * Returns: (transfer full): `log (exp (self) + exp (other))`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logaddexp (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (logaddexp, self, other);
}

/**
 * gtensor_sigmoid:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Applies the logistic function, accurately in both tails.
 *
 * Returns: (transfer full): `1 / (1 + exp (-x))`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sigmoid (GTensor *self, GError **error)
{
  return GT_APPLY (sigmoid, self);
}

/**
 * gtensor_erf:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Applies the error function.
 *
 * Returns: (transfer full): values from -1 to 1, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_erf (GTensor *self, GError **error)
{
  return GT_APPLY (erf, self);
}

/**
 * gtensor_erfc:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Applies the complementary error function, which stays accurate for large elements.
 *
 * Returns: (transfer full): `1 - erf (x)`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_erfc (GTensor *self, GError **error)
{
  return GT_APPLY (erfc, self);
}

/**
 * gtensor_sin:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the sine of angles in radians.
 *
 * Returns: (transfer full): the sines, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sin (GTensor *self, GError **error)
{
  return GT_APPLY (sin, self);
}

/**
 * gtensor_cos:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the cosine of angles in radians.
 *
 * Returns: (transfer full): the cosines, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cos (GTensor *self, GError **error)
{
  return GT_APPLY (cos, self);
}

/**
 * gtensor_tan:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the tangent of angles in radians.
 *
 * Returns: (transfer full): the tangents, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tan (GTensor *self, GError **error)
{
  return GT_APPLY (tan, self);
}

/**
 * gtensor_asin:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_sin().
 *
 * Returns: (transfer full): angles from -π/2 to π/2, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_asin (GTensor *self, GError **error)
{
  return GT_APPLY (asin, self);
}

/**
 * gtensor_acos:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_cos().
 *
 * Returns: (transfer full): angles from 0 to π, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_acos (GTensor *self, GError **error)
{
  return GT_APPLY (acos, self);
}

/**
 * gtensor_atan:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_tan().
 *
 * Returns: (transfer full): angles from -π/2 to π/2, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_atan (GTensor *self, GError **error)
{
  return GT_APPLY (atan, self);
}

/**
 * gtensor_atan2:
 * @self: a #GTensor
 * @other: the x coordinate
 * @error: return location for a #GError, or %NULL
 *
 * Gives the angle of the point whose y coordinate is @self.
 *
 * Returns: (transfer full): angles from -π to π, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_atan2 (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (atan2, self, other);
}

/**
 * gtensor_sinh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the hyperbolic sine.
 *
 * Returns: (transfer full): `(exp (x) - exp (-x)) / 2`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sinh (GTensor *self, GError **error)
{
  return GT_APPLY (sinh, self);
}

/**
 * gtensor_cosh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the hyperbolic cosine.
 *
 * Returns: (transfer full): `(exp (x) + exp (-x)) / 2`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cosh (GTensor *self, GError **error)
{
  return GT_APPLY (cosh, self);
}

/**
 * gtensor_tanh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Takes the hyperbolic tangent.
 *
 * Returns: (transfer full): values from -1 to 1, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tanh (GTensor *self, GError **error)
{
  return GT_APPLY (tanh, self);
}

/**
 * gtensor_asinh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_sinh().
 *
 * Returns: (transfer full): the hyperbolic angles, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_asinh (GTensor *self, GError **error)
{
  return GT_APPLY (asinh, self);
}

/**
 * gtensor_acosh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_cosh(), for elements of 1 and more.
 *
 * Returns: (transfer full): the hyperbolic angles, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_acosh (GTensor *self, GError **error)
{
  return GT_APPLY (acosh, self);
}

/**
 * gtensor_atanh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts gtensor_tanh(), for elements from -1 to 1.
 *
 * Returns: (transfer full): the hyperbolic angles, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_atanh (GTensor *self, GError **error)
{
  return GT_APPLY (atanh, self);
}
