/* The elementwise powers, logarithms and trigonometric functions. core/operations.def has the type rules and
 * derivative of each, and apply.c runs them. */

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
GT_DECLARE_ELEMENTWISE (pow, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (sqrt, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (rsqrt, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (cbrt, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (hypot, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (exp, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (exp2, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (expm1, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (log, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (log2, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (log10, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (log1p, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (logaddexp, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (sigmoid, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (erf, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (erfc, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (sin, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (cos, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (tan, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (asin, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (acos, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (atan, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (atan2, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (sinh, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (cosh, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (tanh, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (asinh, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (acosh, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (atanh, ((tensor, self)))
