/* The elementwise operations of arithmetic and rounding. core/operations.def has the type rules and
 * derivative of each, and apply.c runs them. */

#include "ops/elementwise/apply.h"

#include <tensor-glib/gtensor-arithmetic.h>

/**
 * SECTION:gtensor-arithmetic
 * @title: Arithmetic
 * @short_description: Elementwise arithmetic, extremes and rounding
 *
 * Like every elementwise operation, these broadcast their operands, convert them to a common type
 * (gtensor_result_type()), and return a new tensor with the operands' dimension names. To write
 * into an existing tensor, use gtensor_call().
 *
 * Integers wrap. The half types are computed in f32 and rounded once.
 */

/**
 * gtensor_add:
 * @self: a #GTensor
 * @other: the addend
 * @error: return location for a #GError, or %NULL
 *
 * Adds. For bool this is "or".
 *
 * Returns: (transfer full): the sums, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (add, ((tensor, self), (tensor, other)))

/**
 * gtensor_subtract:
 * @self: a #GTensor
 * @other: the subtrahend
 * @error: return location for a #GError, or %NULL
 *
 * Subtracts @other from @self.
 *
 * Returns: (transfer full): the differences, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (subtract, ((tensor, self), (tensor, other)))

/**
 * gtensor_multiply:
 * @self: a #GTensor
 * @other: the factor
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies. For bool this is "and".
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (multiply, ((tensor, self), (tensor, other)))

/**
 * gtensor_divide:
 * @self: a #GTensor
 * @other: the divisor
 * @error: return location for a #GError, or %NULL
 *
 * Divides, correctly rounded. Integers become floats first: f32 for up to 16 bits, f64 above.
 *
 * Returns: (transfer full): the quotients, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (divide, ((tensor, self), (tensor, other)))

/**
 * gtensor_floor_divide:
 * @self: a #GTensor
 * @other: the divisor
 * @error: return location for a #GError, or %NULL
 *
 * Divides and rounds down, as Python's `//` does. An integer divided by zero gives 0.
 *
 * Returns: (transfer full): the quotients, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (floor_divide, ((tensor, self), (tensor, other)))

/**
 * gtensor_remainder:
 * @self: a #GTensor
 * @other: the divisor
 * @error: return location for a #GError, or %NULL
 *
 * Gives what gtensor_floor_divide() leaves, which has the sign of the divisor. For an integer
 * divisor of zero it is 0.
 *
 * Returns: (transfer full): the remainders, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (remainder, ((tensor, self), (tensor, other)))

/**
 * gtensor_fma:
 * @self: a #GTensor
 * @factor: what to multiply by
 * @addend: what to add
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies and adds, with one rounding for real floats.
 *
 * Returns: (transfer full): `self * factor + addend`, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (fma, ((tensor, self), (tensor, factor), (tensor, addend)))

/**
 * gtensor_negative:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Changes the sign. Unsigned integers wrap.
 *
 * Returns: (transfer full): the negated elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (negative, ((tensor, self)))

/**
 * gtensor_positive:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Leaves each element as it is.
 *
 * Returns: (transfer full): a copy, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (positive, ((tensor, self)))

/**
 * gtensor_abs:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Gives the magnitude, which is real for a complex number. The lowest signed integer wraps to
 * itself.
 *
 * Returns: (transfer full): the magnitudes, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (abs, ((tensor, self)))

/**
 * gtensor_abs_diff:
 * @self: a #GTensor
 * @other: the other number
 * @error: return location for a #GError, or %NULL
 *
 * Gives the distance between two numbers. Unlike a subtraction, it doesn't wrap for unsigned
 * integers.
 *
 * Returns: (transfer full): the distances, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (abs_diff, ((tensor, self), (tensor, other)))

/**
 * gtensor_sign:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Gives -1, 0 or 1; NaN for NaN; and for a complex number, its direction.
 *
 * Returns: (transfer full): the signs, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (sign, ((tensor, self)))

/**
 * gtensor_reciprocal:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Divides 1 by each element, as gtensor_divide() would.
 *
 * Returns: (transfer full): the reciprocals, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (reciprocal, ((tensor, self)))

/**
 * gtensor_square:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies each element by itself.
 *
 * Returns: (transfer full): the squares, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (square, ((tensor, self)))

/**
 * gtensor_real:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Copies the real part, which is all of a real number.
 *
 * Returns: (transfer full): the real parts, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (real, ((tensor, self)))

/**
 * gtensor_imag:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Copies the imaginary part, which is zero for a real number.
 *
 * Returns: (transfer full): the imaginary parts, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (imag, ((tensor, self)))

/**
 * gtensor_conj:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Negates the imaginary part.
 *
 * Returns: (transfer full): the conjugates, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (conj, ((tensor, self)))

/**
 * gtensor_minimum:
 * @self: a #GTensor
 * @other: the other candidate
 * @error: return location for a #GError, or %NULL
 *
 * Picks the lesser of two elements, or NaN if either is.
 *
 * Returns: (transfer full): the lesser elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (minimum, ((tensor, self), (tensor, other)))

/**
 * gtensor_maximum:
 * @self: a #GTensor
 * @other: the other candidate
 * @error: return location for a #GError, or %NULL
 *
 * Picks the greater of two elements, or NaN if either is.
 *
 * Returns: (transfer full): the greater elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (maximum, ((tensor, self), (tensor, other)))

/**
 * gtensor_fmin:
 * @self: a #GTensor
 * @other: the other candidate
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_minimum(), but NaN only if both elements are.
 *
 * Returns: (transfer full): the lesser elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (fmin, ((tensor, self), (tensor, other)))

/**
 * gtensor_fmax:
 * @self: a #GTensor
 * @other: the other candidate
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_maximum(), but NaN only if both elements are.
 *
 * Returns: (transfer full): the greater elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (fmax, ((tensor, self), (tensor, other)))

/**
 * gtensor_floor:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Rounds down. The type stays the same.
 *
 * Returns: (transfer full): the whole numbers, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (floor, ((tensor, self)))

/**
 * gtensor_ceil:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Rounds up. The type stays the same.
 *
 * Returns: (transfer full): the whole numbers, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (ceil, ((tensor, self)))

/**
 * gtensor_trunc:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Rounds toward zero. The type stays the same.
 *
 * Returns: (transfer full): the whole numbers, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (trunc, ((tensor, self)))

/**
 * gtensor_round:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Rounds to the nearest whole number, and a tie to the even one. The type stays the same.
 *
 * Returns: (transfer full): the whole numbers, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (round, ((tensor, self)))

/**
 * gtensor_copysign:
 * @self: a #GTensor
 * @other: where the sign comes from
 * @error: return location for a #GError, or %NULL
 *
 * Joins the magnitude of @self to the sign bit of @other.
 *
 * Returns: (transfer full): the signed elements, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (copysign, ((tensor, self), (tensor, other)))

/**
 * gtensor_nextafter:
 * @self: a #GTensor
 * @other: the direction
 * @error: return location for a #GError, or %NULL
 *
 * Steps to the next number that the type can hold, toward @other. The half types take their own
 * steps.
 *
 * Returns: (transfer full): the neighbours, or %NULL on error
 *
 * Since: 1.0
 */
GT_DECLARE_ELEMENTWISE (nextafter, ((tensor, self), (tensor, other)))

GT_DECLARE (clip, ((tensor, self), (tensor, low, NULL), (tensor, high, NULL)))
{
  if (low != NULL && high != NULL)
    return gt_ternary (call, GT_OP_clip, self, low, high);
  if (low != NULL)
    return gt_binary (call, GT_OP_maximum, self, low);
  return gt_binary (call, GT_OP_minimum, self, high != NULL ? high : self);
}

/**
 * gtensor_clip:
 * @self: a #GTensor
 * @low: (nullable): the least value, or %NULL for none
 * @high: (nullable): the greatest value, or %NULL for none
 * @error: return location for a #GError, or %NULL
 *
 * Brings each element within bounds. NaN in any operand gives NaN, and @high wins over a greater
 * @low.
 *
 * Returns: (transfer full): the clipped elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_clip (GTensor *self, GTensor *low, GTensor *high, GError **error)
{
  return GT_INVOKE (clip, self, low, high);
}
