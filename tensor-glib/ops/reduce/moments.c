/* Means and second moments in which elements count unequally: weighted averages, and variances that
 * skip NaN.
 *
 * For a variance, the data are divided by a power of two, so that no square leaves the range. Their
 * mean is then subtracted twice: the second time removes the rounding error of the first, which would
 * otherwise swamp a small spread far from zero. */

#include "ops/reduce/moments.h"

#include "ops/data/transfer.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/condition.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

GTensor *
gt_find_scale (GtCall *call, GTensor *self, GtType type, GtAxes axes)
{
  static const gchar formula[] = "size = abs(x); most = greatest(where(size < inf, size, 0))\n"
                                 "exp2(clip(ceil(log2(where(most > 0, most, 1))), -top, top))";
  gboolean is_empty;

  if (!gt_check_usable (call, self))
    return NULL;
  is_empty = gt_count_along (gt_tensor_dimensions (self), axes) == 0;
  return GT_UNRECORDED (
      GT_COMPUTE (call, formula, GT_CONVERTED ("x", self, type),
                  GT_REDUCTION ("greatest", is_empty ? GT_REDUCE_SUM : GT_REDUCE_MAX, axes, TRUE),
                  GT_CONSTANT ("top", GT_INT64 (gt_type_real (type) == GT_F64 ? 1022 : 126))));
}

GTensor *
gt_measure_from_least (GtCall *call, GTensor *self, GtAxes axes)
{
  if (!gt_check_usable (call, self))
    return NULL;
  if ((self->array.type != GT_I64 && self->array.type != GT_U64) || self->is_literal
      || gt_array_size (&self->array) == 0)
    return g_object_ref (self);
  return GT_COMPUTE (call, "ui64(x - least(x))", GT_TENSOR ("x", self),
                     GT_REDUCTION ("least", GT_REDUCE_MIN, axes, TRUE));
}

gboolean
gt_check_weights (GtCall *call, GTensor *weights, const gchar *role)
{
  if (!gt_check_usable (call, weights))
    return FALSE;
  if (gt_type_is (weights->array.type, GT_COMPLEX))
    return gt_fail (call, TYPE, "the %s must be real, not %s", role,
                    gt_type_name (weights->array.type));
  if (GT_HOLDS (call, "any(w < 0 or not isfinite(w))", GT_TENSOR ("w", weights)))
    return gt_fail (call, INVALID_ARGUMENT, "one of the %s is negative, infinite or NaN", role);
  if (gt_array_size (&weights->array) == 0
      || GT_HOLDS (call, "not any(w)", GT_TENSOR ("w", weights)))
    return gt_fail (call, INVALID_ARGUMENT, "the %s sum to 0", role);
  return !call->failed;
}

/* A view of @weights with the rank of @self. They have that already, or else one axis for each of @axes. */
static GTensor *
align_weights (GtCall *call, GTensor *self, GTensor *weights, GtAxes axes)
{
  GtAxes others = GT_FIRST_AXES (self->array.rank) & ~axes;
  GTensor *aligned;

  if (weights->array.rank == self->array.rank)
    others = 0;
  else if (weights->array.rank != __builtin_popcountll (axes))
    return gt_fail_null (call, SHAPE,
                         "weights of shape %s match neither shape %s nor the axes to average along",
                         GT_SHAPE (&weights->array), GT_SHAPE (&self->array));
  aligned = gt_insert_axes (call, weights, others);
  if (weights->is_literal)
    gt_replace (&aligned, gt_on_device (call, aligned, self->device));
  if (aligned != NULL)
    gt_check_broadcasts_to (call, gt_tensor_dimensions (aligned), gt_tensor_dimensions (self));
  return gt_finish (call, aligned);
}

/* Sets @means to the means along @axes of the products, and of the weights. If there is a @scale, it brings
 * the weights to at most 1, so that no product overflows: the greatest scale is a quarter of the range. */
static void
find_means (GtCall *call,
            GTensor *self,
            GTensor *weights,
            GTensor *scale,
            GtType type,
            GtAxes axes,
            GTensor **means)
{
  g_clear_object (&means[0]);
  g_clear_object (&means[1]);
  gt_compute_all (call, "p = w * (1 / scale) * 0.25 if is_scaled else w; along(x * p), along(p)",
                  GT_NAMED (GT_CONVERTED ("x", self, type), GT_CONVERTED ("w", weights, type),
                            GT_TENSOR ("scale", scale), GT_FLAG ("is_scaled", scale != NULL),
                            GT_REDUCTION ("along", GT_REDUCE_MEAN, axes, TRUE)),
                  means);
}

GT_DECLARE (average,
            ((tensor, self),
             (tensor, weights),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  GtAxes mask = axes.mask & GT_FIRST_AXES (self->array.rank);
  GtType type = gt_type_average (gt_result_type ((GTensor *[]){ self, weights }, 2));
  GtType wide = gt_type_arithmetic (type);
  g_autoptr (GTensor) aligned = align_weights (call, self, weights, mask);
  g_autoptr (GTensor) result = NULL;
  GTensor *means[2] = { NULL };

  if (gt_count_along (gt_tensor_dimensions (self), mask) == 0)
    return gt_fail_null (call, SHAPE, "shape %s has nothing to average", GT_SHAPE (&self->array));
  find_means (call, self, aligned, NULL, wide, mask, means);
  /* Scaling takes another pass, so it waits for a sign that some product may have left the range. */
  if (GT_HOLDS (call, "not all(isfinite(a) and minimum(abs(a), abs(b)) > 2.0 ** -100)",
                GT_TENSOR ("a", means[0]), GT_TENSOR ("b", means[1])))
    {
      g_autoptr (GTensor) scale = gt_find_scale (call, aligned, wide, mask);

      find_means (call, self, aligned, scale, wide, mask, means);
      if (GT_HOLDS (call, "any(b == 0)", GT_TENSOR ("b", means[1])))
        gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the weights sum to 0");
    }
  result = GT_COMPUTE (call, "a / b", GT_TENSOR ("a", means[0]), GT_TENSOR ("b", means[1]),
                       GT_TYPE (GT_OUTPUT_TYPE, type));
  g_clear_object (&means[0]);
  g_clear_object (&means[1]);
  return gt_drop_axes (call, result, keep_dimensions ? 0 : mask);
}

/**
 * gtensor_average:
 * @self: a #GTensor
 * @weights: how much each element counts, in a tensor of the same rank that broadcasts to @self
 * @error: return location for a #GError, or %NULL
 *
 * Gives the weighted mean of all elements, which is f64 if they and their weights are integers. Weights
 * may be negative, but it is an error if they sum to 0.
 *
 * Returns: (transfer full): the mean, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_average (GTensor *self, GTensor *weights, GError **error)
{
  return GT_INVOKE (average, self, weights, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_average_axes:
 * @self: a #GTensor
 * @weights: as for gtensor_average(), or with only the axes to average along, in the order that @self
 *   has them
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_average(), along some axes.
 *
 * Returns: (transfer full): the means, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_average_axes (GTensor *self,
                      GTensor *weights,
                      const gint *axes,
                      gsize n_axes,
                      gboolean keep_dimensions,
                      GError **error)
{
  return GT_INVOKE (average, self, weights, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

static GTensor *
spread_without_nan (GtCall *call,
                    GTensor *self,
                    gdouble correction,
                    GtAxes axes,
                    gboolean keep_dimensions,
                    gboolean takes_root)
{
  static const gchar formula[] =
      "is_known = x == x; n = part(count(is_known)); share = maximum(n, 1)\n"
      "scaled = where(is_known, x, 0) * (1 / scale)\n"
      "rough = where(is_known, scaled - total(scaled) / share, 0)\n"
      "centred = where(is_known, rough - total(rough) / share, 0)\n"
      "is_defined = n > 0 and n > correction\n"
      "v = total(real(centred * conj(centred))) / where(is_defined, n - correction, 1)\n"
      "root = where(v == 0, 0, sqrt(where(v == 0, 1, v)))\n"
      "where(is_defined, root * scale if takes_root else v * scale * scale, nan)";
  GtAxes mask = axes & GT_FIRST_AXES (self->array.rank);
  GtType type = gt_type_average (self->array.type);
  GtType wide = gt_type_arithmetic (type);
  g_autoptr (GTensor) x = gt_measure_from_least (call, self, mask);
  g_autoptr (GTensor) scale = gt_find_scale (call, x, wide, mask);
  g_autoptr (GTensor) result = GT_COMPUTE (
      call, formula, GT_CONVERTED ("x", x, wide), GT_TENSOR ("scale", scale),
      GT_NUMBER ("correction", correction), GT_FLAG ("takes_root", takes_root),
      GT_REDUCTION ("count", GT_REDUCE_COUNT_NONZERO, mask, TRUE),
      GT_REDUCTION ("total", GT_REDUCE_SUM, mask, TRUE), GT_TYPE ("part", gt_type_real (wide)),
      GT_TYPE (GT_OUTPUT_TYPE, gt_type_real (type)));

  return gt_drop_axes (call, result, keep_dimensions ? 0 : mask);
}

GT_DECLARE (nanvar,
            ((tensor, self),
             (number, correction, 0),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  return spread_without_nan (call, self, correction, axes.mask, keep_dimensions, FALSE);
}

/**
 * gtensor_nanvar:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_var(), of the elements that aren't NaN.
 *
 * Returns: (transfer full): the variance, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_nanvar (GTensor *self, gdouble correction, GError **error)
{
  return GT_INVOKE (nanvar, self, correction, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_nanvar_axes:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanvar(), along some axes.
 *
 * Returns: (transfer full): the variances, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_nanvar_axes (GTensor *self,
                     gdouble correction,
                     const gint *axes,
                     gsize n_axes,
                     gboolean keep_dimensions,
                     GError **error)
{
  return GT_INVOKE (nanvar, self, correction, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

GT_DECLARE (nanstd,
            ((tensor, self),
             (number, correction, 0),
             (axis_set, axes, GT_ALL_AXES),
             (flag, keep_dimensions, FALSE)))
{
  return spread_without_nan (call, self, correction, axes.mask, keep_dimensions, TRUE);
}

/**
 * gtensor_nanstd:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_std(), of the elements that aren't NaN.
 *
 * Returns: (transfer full): the standard deviation, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_nanstd (GTensor *self, gdouble correction, GError **error)
{
  return GT_INVOKE (nanstd, self, correction, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_nanstd_axes:
 * @self: a #GTensor
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanstd(), along some axes.
 *
 * Returns: (transfer full): the standard deviations, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_nanstd_axes (GTensor *self,
                     gdouble correction,
                     const gint *axes,
                     gsize n_axes,
                     gboolean keep_dimensions,
                     GError **error)
{
  return GT_INVOKE (nanstd, self, correction, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}
