/* Reductions that are composed of others: spread, logsumexp, nanmean and extreme magnitudes. */

#include "core/declaration.h"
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

/* ir/statistics.c composes these of simpler reductions. */
static GTensor *
compute_statistic (GtCall *call,
                   GtStatistic statistic,
                   GTensor *self,
                   GtAxisSet axes,
                   gboolean keep_dimensions,
                   gdouble correction)
{
  GtNamed reduce = GT_REDUCTION ("reduce", statistic, axes.mask & GT_FIRST_AXES (self->array.rank),
                                 keep_dimensions);

  reduce.value = GT_DOUBLE (correction);
  return GT_COMPUTE (call, "reduce(x)", GT_TENSOR ("x", self), reduce);
}

static GTensor *
extreme_magnitude (
    GtCall *call, GtReduction reduction, GTensor *self, GtAxes axes, gboolean keep_dimensions)
{
  GtType type = self->array.type;
  gboolean is_signed = gt_type_is (type, GT_SIGNED);

  /* The lowest signed integer has a magnitude only when read as unsigned. */
  return GT_COMPUTE (
      call, "reduce(unsigned(abs(x)) if is_signed else abs(x))", GT_TENSOR ("x", self),
      GT_FLAG ("is_signed", is_signed),
      GT_TYPE ("unsigned", is_signed ? type + GT_U8 - GT_I8 : type),
      GT_REDUCTION ("reduce", reduction, axes & GT_FIRST_AXES (self->array.rank), keep_dimensions));
}

GT_DECLARE (var,
            ((tensor, self),
             (number, correction, 0),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  return compute_statistic (call, GT_STATISTIC_VAR, self, axes, keep_dimensions, correction);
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
  return GT_INVOKE (var, self, correction, GT_ALL_AXES, FALSE);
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
  return GT_INVOKE (var, self, correction, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

GT_DECLARE (std,
            ((tensor, self),
             (number, correction, 0),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  return compute_statistic (call, GT_STATISTIC_STD, self, axes, keep_dimensions, correction);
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
  return GT_INVOKE (std, self, correction, GT_ALL_AXES, FALSE);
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
  return GT_INVOKE (std, self, correction, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

/* The slopes are the softmax. Differentiating the value's own steps would also go through the maximum
 * that shifts them, at the cost of more passes whose terms cancel. A gradient of 0 stays 0. */
static void
backward_logsumexp (const GtBackward *step)
{
  const GtAlong *along = step->record->data;
  GTensor *x = step->saved[0];
  GtType wide = gt_type_arithmetic (x->array.type);
  g_autoptr (GTensor) g = gt_insert_axes (step->call, step->gradients[0], along->dropped);

  step->results[0] = GT_COMPUTE (
      step->call,
      "top = greatest(x); e = exp(x - where(isfinite(top), top, 0))\n"
      "quotient = g / total(e); share = where(g == 0 and isnan(quotient), 0, quotient)\n"
      "product = e * share; narrow(where(share == 0 and isnan(product), 0, product))",
      GT_CONVERTED ("x", x, wide), GT_CONVERTED ("g", g, wide), GT_TYPE ("narrow", x->array.type),
      GT_REDUCTION ("greatest", GT_REDUCE_MAX, along->axes, TRUE),
      GT_REDUCTION ("total", GT_REDUCE_SUM, along->axes, TRUE));
}

/* Data: a GtAlong. Saved: the input. */
static const GtRule logsumexp_rule = { backward_logsumexp, FALSE };

GT_DECLARE_REDUCTION (logsumexp)
{
  GtAxes mask = axes.mask & GT_FIRST_AXES (self->array.rank);
  GtRecord *record;
  GTensor *result;

  if (!gt_is_tracked (self) || gt_array_size (&self->array) == 0)
    return compute_statistic (call, GT_STATISTIC_LOGSUMEXP, self, axes, keep_dimensions, 0);
  result = GT_UNRECORDED (
      compute_statistic (call, GT_STATISTIC_LOGSUMEXP, self, axes, keep_dimensions, 0));
  record = GT_RECORD (call, &logsumexp_rule, result, self);
  gt_record_copy_data (record, &(GtAlong){ mask, keep_dimensions ? 0 : mask }, sizeof (GtAlong));
  gt_record_save (record, self);
  return result;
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

GT_DECLARE_REDUCTION (nanmean)
{
  return compute_statistic (call, GT_STATISTIC_NANMEAN, self, axes, keep_dimensions, 0);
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

GT_DECLARE_REDUCTION (min_magnitude)
{
  return extreme_magnitude (call, GT_REDUCE_MIN, self, axes.mask, keep_dimensions);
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

GT_DECLARE_REDUCTION (max_magnitude)
{
  return extreme_magnitude (call, GT_REDUCE_MAX, self, axes.mask, keep_dimensions);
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
