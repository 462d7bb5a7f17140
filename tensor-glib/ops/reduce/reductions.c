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
GTensor *
gtensor_sum (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("sum", error), GT_REDUCE_SUM, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_sum_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("sum", error), GT_REDUCE_SUM, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_prod (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("prod", error), GT_REDUCE_PROD, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_prod_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("prod", error), GT_REDUCE_PROD, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_mean (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("mean", error), GT_REDUCE_MEAN, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_mean_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("mean", error), GT_REDUCE_MEAN, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_min (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("min", error), GT_REDUCE_MIN, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_min_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("min", error), GT_REDUCE_MIN, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_max (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("max", error), GT_REDUCE_MAX, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_max_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("max", error), GT_REDUCE_MAX, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_argmin (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("argmin", error), GT_REDUCE_ARGMIN, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_argmin_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("argmin", error), GT_REDUCE_ARGMIN, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_argmax (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("argmax", error), GT_REDUCE_ARGMAX, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_argmax_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("argmax", error), GT_REDUCE_ARGMAX, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_nansum (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("nansum", error), GT_REDUCE_NANSUM, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_nansum_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("nansum", error), GT_REDUCE_NANSUM, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_nanmin (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("nanmin", error), GT_REDUCE_NANMIN, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_nanmin_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("nanmin", error), GT_REDUCE_NANMIN, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_nanmax (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("nanmax", error), GT_REDUCE_NANMAX, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_nanmax_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("nanmax", error), GT_REDUCE_NANMAX, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_all (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("all", error), GT_REDUCE_ALL, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_all_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("all", error), GT_REDUCE_ALL, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_any (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("any", error), GT_REDUCE_ANY, self, GT_EVERY_AXIS, FALSE);
}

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
GTensor *
gtensor_any_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("any", error), GT_REDUCE_ANY, self, axes, n_axes,
                         keep_dimensions);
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
GTensor *
gtensor_count_nonzero (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_reduce (GT_CALL ("count_nonzero", error), GT_REDUCE_COUNT_NONZERO, self, GT_EVERY_AXIS,
                    FALSE);
}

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
GTensor *
gtensor_count_nonzero_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  return gt_reduce_axes (GT_CALL ("count_nonzero", error), GT_REDUCE_COUNT_NONZERO, self, axes,
                         n_axes, keep_dimensions);
}
