/* The elementwise comparisons, and the logical and bitwise operations. core/operations.def has the type rules and
 * derivative of each, and apply.c runs them. */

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
GT_DECLARE_ELEMENTWISE (eq, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (ne, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (lt, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (le, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (gt, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (ge, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (isnan, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (isinf, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (isfinite, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (signbit, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (logical_and, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (logical_or, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (logical_xor, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (logical_not, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (where, ((tensor, self), (tensor, if_true), (tensor, if_false)))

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
GT_DECLARE_ELEMENTWISE (bitwise_and, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (bitwise_or, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (bitwise_xor, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (bitwise_invert, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (bitwise_left_shift, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (bitwise_right_shift, ((tensor, self), (tensor, other)))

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
GT_DECLARE_ELEMENTWISE (popcount, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (count_leading_zeros, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (count_trailing_zeros, ((tensor, self)))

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
GT_DECLARE_ELEMENTWISE (bit_reverse, ((tensor, self)))
