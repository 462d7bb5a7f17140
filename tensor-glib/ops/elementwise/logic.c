#include "ops/elementwise/apply.h"

#include <tensor-glib/gtensor-logic.h>

/**
 * SECTION:gtensor-logic
 * @title: Comparisons and logic
 * @short_description: Elementwise tests, selection and bit operations
 *
 * Integers compare exactly, whatever their types. NaN is unequal to everything and in no order.
 * The logical operations take any type, in which all but zero is true. The bit operations take
 * integers, and see a negative one in two's complement.
 */

/**
 * gtensor_eq:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests `self == other` for each element.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eq (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (eq, self, other);
}

/**
 * gtensor_ne:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests `self != other` for each element.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_ne (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (ne, self, other);
}

/**
 * gtensor_lt:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests whether each element is less than its counterpart.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_lt (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (lt, self, other);
}

/**
 * gtensor_le:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests whether each element is at most its counterpart.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_le (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (le, self, other);
}

/**
 * gtensor_gt:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests whether each element is greater than its counterpart.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_gt (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (gt, self, other);
}

/**
 * gtensor_ge:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests whether each element is at least its counterpart.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_ge (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (ge, self, other);
}

/**
 * gtensor_isnan:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests for NaN, in either part of a complex number.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_isnan (GTensor *self, GError **error)
{
  return GT_APPLY (isnan, self);
}

/**
 * gtensor_isinf:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests for an infinity, in either part of a complex number.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_isinf (GTensor *self, GError **error)
{
  return GT_APPLY (isinf, self);
}

/**
 * gtensor_isfinite:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests that an element is neither infinite nor NaN.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_isfinite (GTensor *self, GError **error)
{
  return GT_APPLY (isfinite, self);
}

/**
 * gtensor_signbit:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests the sign bit, which is set in -0 too.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_signbit (GTensor *self, GError **error)
{
  return GT_APPLY (signbit, self);
}

/**
 * gtensor_logical_and:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests that both elements are true.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logical_and (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (logical_and, self, other);
}

/**
 * gtensor_logical_or:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests that at least one element is true.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logical_or (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (logical_or, self, other);
}

/**
 * gtensor_logical_xor:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Tests that exactly one element is true.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logical_xor (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (logical_xor, self, other);
}

/**
 * gtensor_logical_not:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests that an element is false.
 *
 * Returns: (transfer full): a bool tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logical_not (GTensor *self, GError **error)
{
  return GT_APPLY (logical_not, self);
}

/**
 * gtensor_where:
 * @self: a #GTensor
 * @if_true: the elements for where @self is true
 * @if_false: the elements for where it is false
 * @error: return location for a #GError, or %NULL
 *
 * Chooses between two tensors by a condition, which may be of any type.
 *
 * Returns: (transfer full): the chosen elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_where (GTensor *self, GTensor *if_true, GTensor *if_false, GError **error)
{
  return GT_APPLY (where, self, if_true, if_false);
}

/**
 * gtensor_bitwise_and:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Keeps the bits that are set in both elements. It takes bool too.
 *
 * Returns: (transfer full): the bits, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_and (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (bitwise_and, self, other);
}

/**
 * gtensor_bitwise_or:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Keeps the bits that are set in either element. It takes bool too.
 *
 * Returns: (transfer full): the bits, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_or (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (bitwise_or, self, other);
}

/**
 * gtensor_bitwise_xor:
 * @self: a #GTensor
 * @other: the right-hand side
 * @error: return location for a #GError, or %NULL
 *
 * Keeps the bits that are set in just one element. It takes bool too.
 *
 * Returns: (transfer full): the bits, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_xor (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (bitwise_xor, self, other);
}

/**
 * gtensor_bitwise_invert:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Flips every bit. For bool this is "not".
 *
 * Returns: (transfer full): the bits, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_invert (GTensor *self, GError **error)
{
  return GT_APPLY (bitwise_invert, self);
}

/**
 * gtensor_bitwise_left_shift:
 * @self: a #GTensor
 * @other: how many places
 * @error: return location for a #GError, or %NULL
 *
 * Shifts toward the high bits. A negative count, or one of the type's width or more, gives 0.
 *
 * Returns: (transfer full): the shifted elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_left_shift (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (bitwise_left_shift, self, other);
}

/**
 * gtensor_bitwise_right_shift:
 * @self: a #GTensor
 * @other: how many places
 * @error: return location for a #GError, or %NULL
 *
 * Shifts toward the low bits, keeping the sign. A negative count, or one of the type's width or
 * more, gives 0 or -1.
 *
 * Returns: (transfer full): the shifted elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitwise_right_shift (GTensor *self, GTensor *other, GError **error)
{
  return GT_APPLY (bitwise_right_shift, self, other);
}

/**
 * gtensor_popcount:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Counts the bits that are set.
 *
 * Returns: (transfer full): the counts, in the same type, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_popcount (GTensor *self, GError **error)
{
  return GT_APPLY (popcount, self);
}

/**
 * gtensor_count_leading_zeros:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Counts the zeros above the highest set bit. For 0 that is the type's width.
 *
 * Returns: (transfer full): the counts, in the same type, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_count_leading_zeros (GTensor *self, GError **error)
{
  return GT_APPLY (count_leading_zeros, self);
}

/**
 * gtensor_count_trailing_zeros:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Counts the zeros below the lowest set bit. For 0 that is the type's width.
 *
 * Returns: (transfer full): the counts, in the same type, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_count_trailing_zeros (GTensor *self, GError **error)
{
  return GT_APPLY (count_trailing_zeros, self);
}

/**
 * gtensor_bit_reverse:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Mirrors the bits within the type's width.
 *
 * Returns: (transfer full): the bits, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bit_reverse (GTensor *self, GError **error)
{
  return GT_APPLY (bit_reverse, self);
}
