#include "core/decimal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

/**
 * SECTION:gtensor-statistics
 * @title: Statistics
 * @short_description: Spread, quantiles, running totals, counts and closeness
 *
 * The reductions here come in two forms, as gtensor_sum() and gtensor_sum_axes() do.
 */

static GTensor *
statistic (GtCall *call,
           const gchar *name,
           GTensor *self,
           GtAxes axes,
           gboolean keep_dimensions,
           const gchar *options)
{
  gchar text[2 * sizeof (GtText)];

  g_snprintf (text, sizeof text, "%s(x, %s%s)", name, GT_REDUCED (self, axes, keep_dimensions),
              options);
  return GT_COMPUTE (call, text, { "x", self });
}

static GTensor *
variance (GtCall *call,
          GTensor *self,
          GtAxes axes,
          gdouble correction,
          gboolean keep_dimensions,
          gboolean takes_root)
{
  g_autoptr (GString) options = g_string_new (", correction=");

  gt_append_value (options, &GT_DOUBLE (correction));
  return statistic (call, takes_root ? "std" : "var", self, axes, keep_dimensions, options->str);
}

static GTensor *
logsumexp (GtCall *call, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  return statistic (call, "logsumexp", self, axes, keep_dimensions, "");
}

static GTensor *
nanmean (GtCall *call, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  return statistic (call, "nanmean", self, axes, keep_dimensions, "");
}

static GTensor *
extreme_magnitude (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) magnitudes = gt_unary (call, GT_OP_abs, self);

  /* The lowest signed integer has a magnitude only when read as unsigned. */
  if (gt_type_is (self->array.type, GT_SIGNED))
    gt_replace (&magnitudes, gt_bitcast (call, magnitudes, self->array.type + GT_U8 - GT_I8));
  return gt_reduce (call, reduction, magnitudes, axes, keep_dimensions);
}

/**
 * gtensor_var:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @error: return location for a #GError, or %NULL
 *
 * Gives the variance of all elements, which is real, and f64 for integers. It is computed in f64
 * by a method that doesn't cancel, however far from zero the data lie. No more elements than
 * @correction give NaN.
 *
 * Returns: (transfer full): the variance, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_var (GTensor *self, gdouble correction, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return variance (GT_CALL ("var", error), self, GT_EVERY_AXIS, correction, FALSE, FALSE);
}

/**
 * gtensor_var_axes:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_var(), along some axes.
 *
 * Returns: (transfer full): the variances, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_var_axes (GTensor *self,
                  gdouble correction,
                  const gint *axes,
                  gsize n_axes,
                  gboolean keep_dimensions,
                  GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("var", error);

  return variance (call, self, gt_axes_of (call, self, axes, n_axes), correction, keep_dimensions,
                   FALSE);
}

/**
 * gtensor_std:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @error: return location for a #GError, or %NULL
 *
 * Gives the square root of gtensor_var(), even where that variance is too large or too small for its
 * type. Its gradient is 0 where it is 0.
 *
 * Returns: (transfer full): the standard deviation, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_std (GTensor *self, gdouble correction, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return variance (GT_CALL ("std", error), self, GT_EVERY_AXIS, correction, FALSE, TRUE);
}

/**
 * gtensor_std_axes:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_std(), along some axes.
 *
 * Returns: (transfer full): the standard deviations, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_std_axes (GTensor *self,
                  gdouble correction,
                  const gint *axes,
                  gsize n_axes,
                  gboolean keep_dimensions,
                  GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("std", error);

  return variance (call, self, gt_axes_of (call, self, axes, n_axes), correction, keep_dimensions,
                   TRUE);
}

/**
 * gtensor_logsumexp:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Gives `log (sum (exp (x)))`, with no overflow on the way. No elements give minus infinity.
 *
 * Returns: (transfer full): the logarithm, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logsumexp (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return logsumexp (GT_CALL ("logsumexp", error), self, GT_EVERY_AXIS, FALSE);
}

/**
 * gtensor_logsumexp_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_logsumexp(), along some axes.
 *
 * Returns: (transfer full): the logarithms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_logsumexp_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("logsumexp", error);

  return logsumexp (call, self, gt_axes_of (call, self, axes, n_axes), keep_dimensions);
}

/**
 * gtensor_nanmean:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_mean(), of the elements that aren't NaN.
 *
 * Returns: (transfer full): the mean, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_nanmean (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return nanmean (GT_CALL ("nanmean", error), self, GT_EVERY_AXIS, FALSE);
}

/**
 * gtensor_nanmean_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanmean(), along some axes.
 *
 * Returns: (transfer full): the means, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_nanmean_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("nanmean", error);

  return nanmean (call, self, gt_axes_of (call, self, axes, n_axes), keep_dimensions);
}

/**
 * gtensor_min_magnitude:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the smallest absolute value. It is real for complex elements, and unsigned for signed
 * integers.
 *
 * Returns: (transfer full): the magnitude, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_min_magnitude (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return extreme_magnitude (GT_CALL ("min_magnitude", error), GT_REDUCE_MIN, self, GT_EVERY_AXIS,
                            FALSE);
}

/**
 * gtensor_min_magnitude_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_min_magnitude(), along some axes.
 *
 * Returns: (transfer full): the magnitudes, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_min_magnitude_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("min_magnitude", error);

  return extreme_magnitude (call, GT_REDUCE_MIN, self, gt_axes_of (call, self, axes, n_axes),
                            keep_dimensions);
}

/**
 * gtensor_max_magnitude:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the largest absolute value, in the type that gtensor_min_magnitude() uses.
 *
 * Returns: (transfer full): the magnitude, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_max_magnitude (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return extreme_magnitude (GT_CALL ("max_magnitude", error), GT_REDUCE_MAX, self, GT_EVERY_AXIS,
                            FALSE);
}

/**
 * gtensor_max_magnitude_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_max_magnitude(), along some axes.
 *
 * Returns: (transfer full): the magnitudes, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_max_magnitude_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("max_magnitude", error);

  return extreme_magnitude (call, GT_REDUCE_MAX, self, gt_axes_of (call, self, axes, n_axes),
                            keep_dimensions);
}
