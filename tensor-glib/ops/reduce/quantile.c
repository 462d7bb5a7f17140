/* Quantiles and medians, by a partial sort. */

#include "ops/arrange/join.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

/* A view, if strides allow, with @axes merged into a new last axis. */
static GTensor *
merge_to_back (GtCall *call, GTensor *self, GtAxes axes)
{
  g_autoptr (GTensor) moved = NULL;
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, axes);
  gt_layout_append_others (&layout, self, ~axes);
  moved = gt_tensor_view (self, &layout);
  gt_layout_init_tensor (&layout, self, axes);
  if (!gt_check_rank (call, layout.rank + 1))
    return NULL;
  gt_layout_append (&layout, gt_count_along (gt_tensor_dimensions (self), axes), 0, NULL);
  return gt_reshape (call, moved, &layout);
}

/* The value at @place along the last axis of @sorted, which is f64. @place may lie between two indices. */
static GTensor *
interpolate (GtCall *call, GTensor *sorted, gdouble place)
{
  gint last = sorted->array.rank - 1;
  gdouble share = place - floor (place);
  g_autoptr (GTensor) low = gt_index (call, sorted, last, (gint64) place);
  g_autoptr (GTensor) high = gt_index (call, sorted, last, (gint64) ceil (place));
  g_autoptr (GTensor) mixed = NULL;
  g_autoptr (GTensor) part = NULL;

  if (share == 0)
    return g_steal_pointer (&low);
  /* Unlike low + share * (high - low), this neither overflows nor makes NaN of one infinity. */
  mixed = gt_with_value (call, GT_OP_multiply, low, GT_DOUBLE (1 - share));
  part = gt_with_value (call, GT_OP_multiply, high, GT_DOUBLE (share));
  gt_replace (&mixed, gt_binary (call, GT_OP_add, mixed, part));
  return gt_ternary (call, GT_OP_clip, mixed, low, high);
}

/* The result has a first axis for @qs. Only the ranks that they span are sorted. */
GT_DECLARE (
    quantiles,
    ((tensor, self), (numbers, qs), (axis_set, axes, GT_ALL_AXES), (flag, keep_dimensions, FALSE)))
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (g_object_unref);
  gdouble last = (gdouble) gt_count_along (gt_tensor_dimensions (self), axes.mask) - 1;
  g_autoptr (GTensor) highest = NULL;
  g_autoptr (GTensor) is_nan = NULL;
  g_autoptr (GTensor) sorted = NULL;
  g_autoptr (GTensor) result = NULL;
  gdouble first_rank = last;
  gdouble last_rank = 0;

  if (qs.length == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "there are no quantiles to find");
  for (gsize i = 0; i < qs.length; i++)
    {
      if (!(qs.items[i] >= 0 && qs.items[i] <= 1))
        return gt_fail_null (call, INVALID_ARGUMENT, "the quantile %g is not between 0 and 1",
                             qs.items[i]);
      first_rank = MIN (first_rank, floor (qs.items[i] * last));
      last_rank = MAX (last_rank, ceil (qs.items[i] * last));
    }
  if (!gt_allow_f64_temporaries (call, self->device, gt_type_average (self->array.type)))
    return NULL;

  /* NaN sorts last, and may be beyond the ranks that are sorted. The maximum shows it. */
  highest = gt_reduce (call, GT_REDUCE_MAX, self, axes.mask, FALSE);
  is_nan = gt_unary (call, GT_OP_isnan, highest);
  sorted = merge_to_back (call, self, axes.mask);
  gt_replace (&sorted, gt_sort (call, sorted, -1, FALSE, (gint64) first_rank,
                                (gint64) (last_rank - first_rank) + 1, NULL));
  gt_replace (&sorted, gt_as_type (call, sorted, GT_F64));

  for (gsize i = 0; i < qs.length && !call->failed; i++)
    {
      GTensor *one = interpolate (call, sorted, qs.items[i] * last - first_rank);

      if (one != NULL)
        g_ptr_array_add (results, one);
    }
  result = gt_stack (call, (GTensor **) results->pdata, results->len, 0);
  gt_replace (&result, gt_ternary (call, GT_OP_where, is_nan, highest, result));
  gt_replace (&result, gt_as_type (call, result, gt_type_average (self->array.type)));
  return keep_dimensions ? gt_restore_axes (call, result, self, axes.mask)
                         : g_steal_pointer (&result);
}

/**
 * gtensor_quantiles:
 * @self: a #GTensor
 * @qs: (array length=n_qs): one or more numbers from 0 to 1
 * @n_qs: the length of @qs
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_quantile(), for several quantiles with one sort.
 *
 * Returns: (transfer full): a vector of the quantiles, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_quantiles (GTensor *self, const gdouble *qs, gsize n_qs, GError **error)
{
  return GT_INVOKE (quantiles, self, (GtDoubles){ qs, n_qs }, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_quantiles_axes:
 * @self: a #GTensor
 * @qs: (array length=n_qs): one or more numbers from 0 to 1
 * @n_qs: the length of @qs
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_quantiles(), along some axes.
 *
 * Returns: (transfer full): the quantiles, along a new first axis, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_quantiles_axes (GTensor *self,
                        const gdouble *qs,
                        gsize n_qs,
                        const gint *axes,
                        gsize n_axes,
                        gboolean keep_dimensions,
                        GError **error)
{
  return GT_INVOKE (quantiles, self, (GtDoubles){ qs, n_qs }, GT_AXIS_SET (axes, n_axes),
                    keep_dimensions);
}

GT_DECLARE (
    quantile,
    ((tensor, self), (number, q), (axis_set, axes, GT_ALL_AXES), (flag, keep_dimensions, FALSE)))
{
  g_autoptr (GTensor) result = invoke_quantiles (call, self, (GtDoubles){ &q, 1 }, axes, FALSE);

  gt_replace (&result, gt_drop_axes (call, result, GT_AXIS (0)));
  return keep_dimensions ? gt_restore_axes (call, result, self, axes.mask)
                         : g_steal_pointer (&result);
}

/**
 * gtensor_quantile:
 * @self: a #GTensor
 * @q: from 0 for the least element to 1 for the greatest
 * @error: return location for a #GError, or %NULL
 *
 * Finds a quantile of all elements, without a full sort, interpolating linearly between two of them.
 * Integers give f64, any NaN gives NaN, and no elements are an error.
 *
 * Returns: (transfer full): the quantile, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_quantile (GTensor *self, gdouble q, GError **error)
{
  return GT_INVOKE (quantile, self, q, GT_ALL_AXES, FALSE);
}

/**
 * gtensor_quantile_axes:
 * @self: a #GTensor
 * @q: from 0 for the least element to 1 for the greatest
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_quantile(), along some axes.
 *
 * Returns: (transfer full): the quantiles, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_quantile_axes (GTensor *self,
                       gdouble q,
                       const gint *axes,
                       gsize n_axes,
                       gboolean keep_dimensions,
                       GError **error)
{
  return GT_INVOKE (quantile, self, q, GT_AXIS_SET (axes, n_axes), keep_dimensions);
}

GT_DECLARE_REDUCTION (median) { return invoke_quantile (call, self, 0.5, axes, keep_dimensions); }

/**
 * gtensor_median:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the quantile 0.5, as gtensor_quantile() does.
 *
 * Returns: (transfer full): the median, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */

/**
 * gtensor_median_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_median(), along some axes.
 *
 * Returns: (transfer full): the medians, or %NULL on error
 *
 * Since: 1.0
 */

/* NaN sorts last, so each lane's middle moves down by half its number of them. Only the ranks that those
 * middles span are sorted. */
GT_DECLARE_REDUCTION (nanmedian)
{
  static const gchar middles[] =
      "n = length - missing; maximum(n - 1, 0) // 2 - first, n // 2 - first";
  static const gchar halfway[] =
      "both = low + high; where(isinf(both), low / 2 + high / 2, both / 2)";
  GtType type = self->array.type;
  gint64 length = gt_count_along (gt_tensor_dimensions (self), axes.mask);
  GTensor *ends[2] = { NULL };
  g_autoptr (GTensor) sorted = NULL;
  g_autoptr (GTensor) missing = NULL;
  g_autoptr (GTensor) first = NULL;
  g_autoptr (GTensor) count = NULL;
  g_autoptr (GTensor) result = NULL;
  gint64 n_missing[2];
  gint64 first_rank;

  if (!gt_type_is (type, GT_FLOAT) || gt_array_size (&self->array) == 0)
    return invoke_median (call, self, axes, keep_dimensions);
  sorted = merge_to_back (call, self, axes.mask);
  missing =
      GT_COMPUTE (call, "count_nonzero(x != x, axis=-1, keepdims=true)", GT_TENSOR ("x", sorted));
  gt_replace (&missing, gt_check_indices (call, missing, 0, length + 1, "a lane", n_missing));
  first_rank = MAX (length - n_missing[1] - 1, 0) / 2;
  gt_replace (&sorted, gt_sort (call, sorted, -1, FALSE, first_rank,
                                (length - n_missing[0]) / 2 - first_rank + 1, NULL));

  count = gt_literal (GT_INT64 (length));
  first = gt_literal (GT_INT64 (first_rank));
  gt_compute_all (call, middles,
                  GT_NAMED (GT_TENSOR ("length", count), GT_TENSOR ("missing", missing),
                            GT_TENSOR ("first", first)),
                  ends);
  for (gint i = 0; i < 2; i++)
    gt_replace (&ends[i], gt_take_along_axis (call, sorted, ends[i], -1));
  result = GT_COMPUTE (call, halfway, GT_CONVERTED ("low", ends[0], gt_type_arithmetic (type)),
                       GT_CONVERTED ("high", ends[1], gt_type_arithmetic (type)),
                       GT_TYPE (GT_OUTPUT_TYPE, type));
  g_clear_object (&ends[0]);
  g_clear_object (&ends[1]);
  if (result != NULL)
    gt_replace (&result, gt_drop_axes (call, result, GT_AXIS (result->array.rank - 1)));
  return keep_dimensions ? gt_restore_axes (call, result, self, axes.mask)
                         : g_steal_pointer (&result);
}

/**
 * gtensor_nanmedian:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_median(), of the elements that aren't NaN. If all are, it gives NaN.
 *
 * Returns: (transfer full): the median, as a 0-d tensor, or %NULL on error
 *
 * Since: 1.1
 */

/**
 * gtensor_nanmedian_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nanmedian(), along some axes.
 *
 * Returns: (transfer full): the medians, or %NULL on error
 *
 * Since: 1.1
 */
