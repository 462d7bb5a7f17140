/* The reductions that back ends have as primitives. Each has a public function over everything, and
 * one along a list of axes, which share a declaration. */

#include "core/declaration.h"
#include "ops/reduce/reduce.h"

#include <tensor-glib/gtensor-reductions.h>

/**
 * SECTION:gtensor-reductions
 * @title: Reductions
 * @short_description: Sums, means and extremes
 *
 * Each comes in two forms: over everything, and along a list of axes. An empty list reduces
 * nothing. The axes that remain keep their names.
 *
 * Sums are taken in blocks along every axis, so their error doesn't grow with their length, and
 * results are the same, bit for bit, with any number of threads. A sum, mean or product of floats
 * overflows or underflows only if its result does.
 */

GT_DECLARE_REDUCTION (sum)
{
  return gt_reduce (call, GT_REDUCE_SUM, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_sum:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Adds up all elements. bool and signed integers give i64, and unsigned ones ui64. No elements
 * give 0.
 *
 * Returns: (transfer full): the sum, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_sum_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_sum(), along some axes.
 *
 * Returns: (transfer full): the sum for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (prod)
{
  return gt_reduce (call, GT_REDUCE_PROD, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_prod:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies all elements, in the type that gtensor_sum() uses. No elements give 1.
 *
 * Returns: (transfer full): the product, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_prod_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_prod(), along some axes.
 *
 * Returns: (transfer full): the product for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (mean)
{
  return gt_reduce (call, GT_REDUCE_MEAN, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_mean:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Averages all elements. Integers give f64, and no elements give NaN.
 *
 * Returns: (transfer full): the mean, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_mean_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_mean(), along some axes.
 *
 * Returns: (transfer full): the mean for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (min)
{
  return gt_reduce (call, GT_REDUCE_MIN, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_min:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the least element, or NaN if there is one. No elements are an error.
 *
 * Returns: (transfer full): the least element, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_min_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_min(), along some axes.
 *
 * Returns: (transfer full): the least element for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (max)
{
  return gt_reduce (call, GT_REDUCE_MAX, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_max:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the greatest element, or NaN if there is one. No elements are an error.
 *
 * Returns: (transfer full): the greatest element, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_max_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_max(), along some axes.
 *
 * Returns: (transfer full): the greatest element for each index of the other axes, or %NULL on
 *   error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (argmin)
{
  return gt_reduce (call, GT_REDUCE_ARGMIN, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_argmin:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the first NaN, or else the first least element, counting in row-major order.
 *
 * Returns: (transfer full): the position in i64, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_argmin_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_argmin(), along some axes. Over several axes, a position counts through them in
 * row-major order.
 *
 * Returns: (transfer full): the position in i64 for each index of the other axes, or %NULL on
 *   error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (argmax)
{
  return gt_reduce (call, GT_REDUCE_ARGMAX, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_argmax:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the first NaN, or else the first greatest element, counting in row-major order.
 *
 * Returns: (transfer full): the position in i64, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_argmax_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_argmax(), along some axes. Over several axes, a position counts through them in
 * row-major order.
 *
 * Returns: (transfer full): the position in i64 for each index of the other axes, or %NULL on
 *   error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (nansum)
{
  return gt_reduce (call, GT_REDUCE_NANSUM, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_nansum:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_sum(), of the elements that aren't NaN.
 *
 * Returns: (transfer full): the sum, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_nansum_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nansum(), along some axes.
 *
 * Returns: (transfer full): the sum for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (nanmin)
{
  return gt_reduce (call, GT_REDUCE_NANMIN, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_nanmin:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_min(), but NaN only if every element is.
 *
 * Returns: (transfer full): the least element, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_nanmin_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanmin(), along some axes.
 *
 * Returns: (transfer full): the least element for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (nanmax)
{
  return gt_reduce (call, GT_REDUCE_NANMAX, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_nanmax:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_max(), but NaN only if every element is.
 *
 * Returns: (transfer full): the greatest element, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_nanmax_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanmax(), along some axes.
 *
 * Returns: (transfer full): the greatest element for each index of the other axes, or %NULL on
 *   error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (all)
{
  return gt_reduce (call, GT_REDUCE_ALL, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_all:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests that no element is zero, which holds if there are none.
 *
 * Returns: (transfer full): the answer in bool, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_all_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_all(), along some axes.
 *
 * Returns: (transfer full): the answer in bool for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (any)
{
  return gt_reduce (call, GT_REDUCE_ANY, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_any:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Tests that some element isn't zero.
 *
 * Returns: (transfer full): the answer in bool, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_any_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_any(), along some axes.
 *
 * Returns: (transfer full): the answer in bool for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */

GT_DECLARE_REDUCTION (count_nonzero)
{
  return gt_reduce (call, GT_REDUCE_COUNT_NONZERO, self, axes.mask, keep_dimensions);
}

/**
 * gtensor_count_nonzero:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Counts the elements that aren't zero. NaN is one of them.
 *
 * Returns: (transfer full): the count in i64, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_count_nonzero_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_count_nonzero(), along some axes.
 *
 * Returns: (transfer full): the count in i64 for each index of the other axes, or %NULL on error
 *
 * Since: 1.0
 */
