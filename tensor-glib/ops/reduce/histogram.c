/* Sorting elements into bins: histograms, bincount and digitize. */

#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/element.h"
#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/condition.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <float.h>
#include <tensor-glib/gtensor-statistics.h>

/* Offers the job "count", for which @edges may be NULL. Gives NULL with no error if it is declined. */
static GTensor *
try_count (GtCall *call, GTensor *elements, GTensor *edges, gint64 n_bins)
{
  g_autoptr (GTensor) counts = gt_allocate_vector (call, elements, GT_I64, n_bins);

  if (counts == NULL
      || !gt_backend (counts)->run (
          call, &(GtJob){ "count", &counts->array,
                          GT_ARRAYS (elements->array, edges != NULL ? edges->array : GT_NO_ARRAY),
                          NULL }))
    return NULL;
  return g_steal_pointer (&counts);
}

/* How often each bin's number occurs in @bins. They are known to be in range, and checking them again
 * would cost as much as counting. */
static GTensor *
count_bins (GtCall *call, GTensor *bins, gint64 n_bins)
{
  g_autoptr (GTensor) indices = gt_flatten (call, bins);
  g_auto (GtSelection) selection = { .base = try_count (call, indices, NULL, n_bins) };
  g_autoptr (GTensor) one = NULL;

  if (selection.base != NULL || call->failed)
    return selection.base;
  one = gt_literal (GT_INT64 (1));
  selection.base = gt_allocate_vector (call, bins, GT_I64, n_bins);
  gt_fill (call, selection.base, &GT_INT64 (0));
  gt_layout_append (&selection.layout, indices->array.shape[0], 0, NULL);
  selection.offsets = gt_with_value (call, GT_OP_multiply, indices, GT_INT64 (sizeof (gint64)));
  gt_selection_write (call, &selection, one, TRUE);
  return selection.base;
}

/* The sum of the weights in each bin, or with no @weights, its count. */
static GTensor *
sum_bins (GtCall *call, GTensor *bins, GTensor *weights, gint64 n_bins)
{
  g_autoptr (GTensor) amounts = NULL;
  g_autoptr (GTensor) indices = NULL;
  g_autoptr (GTensor) sums = NULL;
  GtType type, result_type;

  if (weights == NULL || call->failed)
    return count_bins (call, bins, n_bins);
  /* Weights are added up in the widest type, which is the result's too if the device has it. */
  result_type = type = gt_type_widest (gt_type_average (weights->array.type));
  if (gt_type_is (weights->array.type, GT_FLOAT) && !gt_device_has (weights->device, GT_F64))
    result_type = GT_F32;
  gt_allow_f64_temporaries (call, bins->device, result_type);
  if (!gt_array_has_shape (&weights->array, bins->array.shape, bins->array.rank))
    return gt_fail_null (call, SHAPE, "weights of shape %s don't match shape %s",
                         GT_SHAPE (&weights->array), GT_SHAPE (&bins->array));
  gt_check_broadcasts_to (call, gt_tensor_dimensions (weights), gt_tensor_dimensions (bins));
  amounts = gt_flatten (call, weights);
  indices = gt_flatten (call, bins);
  sums = gt_allocate_vector (call, bins, type, n_bins);
  gt_fill (call, sums, &GT_INT64 (0));
  gt_replace (&sums, gt_scatter (call, sums, indices, amounts, 0, TRUE));
  return gt_as_type (call, sums, result_type);
}

static gboolean
check_edges (GtCall *call, GTensor *edges)
{
  g_autoptr (GTensor) rises = NULL;

  if (!gt_check_vector (call, edges))
    return FALSE;
  rises = gt_with_previous (call, GT_OP_ge, edges, 0);
  gt_replace (&rises, gt_reduce (call, GT_REDUCE_ALL, rises, GT_EVERY_AXIS, FALSE));
  if (rises == NULL)
    return FALSE;
  return (edges->array.shape[0] >= 2
          && (rises->device->is_meta || gt_first_element (call, rises).value.boolean))
         || gt_fail (call, INVALID_ARGUMENT,
                     "the %" G_GINT64_FORMAT " edges are not two or more in rising order",
                     edges->array.shape[0]);
}

/* Whether f64 orders the elements and the edges just as their common type does. */
static gboolean
compare_as_doubles (const GTensor *self, const GTensor *edges)
{
  GtType type = self->array.type;

  if (self->is_literal || gt_type_is (type, GT_COMPLEX))
    return FALSE;
  return edges->array.type == GT_F64
         || (edges->array.type == GT_F32
             && (gt_type_is (type, GT_FLOAT) || gt_type_size (type) <= 2));
}

GT_DECLARE (histogram_with_edges, ((tensor, self), (tensor, edges), (tensor, weights, NULL)))
{
  g_autoptr (GTensor) elements = g_object_ref (self);
  g_autoptr (GTensor) starts = NULL;
  g_autoptr (GTensor) is_inside = NULL;
  g_autoptr (GTensor) bins = NULL;
  GTensor *counts;
  gint64 n_bins;

  if (!check_edges (call, edges))
    return NULL;
  n_bins = edges->array.shape[0] - 1;
  if (weights == NULL && self->device == edges->device && compare_as_doubles (self, edges))
    {
      /* If this takes a copy and the job is declined, the steps below read the copy. */
      gt_replace (&elements, gt_flatten (call, self));
      if ((counts = try_count (call, elements, edges, n_bins)) != NULL)
        return counts;
    }

  /* An element's bin is the number of lower edges up to it. Bin 0 is thus an extra one, for what lies
   * below the first edge, and it also takes NaN and what lies above the last. */
  is_inside = gt_index (call, edges, 0, n_bins);
  gt_replace (&is_inside, gt_binary (call, GT_OP_le, elements, is_inside));
  starts = gt_slice (call, edges, 0, 0, n_bins, 1);
  bins = gt_search (call, starts, elements, TRUE);
  gt_replace (&bins, gt_binary (call, GT_OP_multiply, bins, is_inside));
  counts = sum_bins (call, bins, weights, n_bins + 1);
  gt_replace (&counts, gt_slice (call, counts, 0, 1, n_bins, 1));
  return counts;
}

static gdouble
find_end (GtCall *call, GTensor *self, GtReduction reduction)
{
  g_autoptr (GTensor) end = gt_reduce (call, reduction, self, GT_EVERY_AXIS, FALSE);

  return end != NULL ? gtensor_scalar_get_double ((GTensorScalar[]){ gt_first_element (call, end) })
                     : 0;
}

GT_DECLARE (histogram_range,
            ((tensor, self),
             (integer, n_bins),
             (number, low),
             (number, high),
             (tensor, weights, NULL),
             (result, edges, NULL)))
{
  g_autoptr (GTensor) all_edges = NULL;
  gdouble margin = low == high ? 0.5 : 0;
  gdouble farthest = MAX (fabs (low), fabs (high));

  if (n_bins < 1 || n_bins == G_MAXINT64 || !isfinite (low) || !isfinite (high) || low > high)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "can't make %" G_GINT64_FORMAT " bins from %g to %g", n_bins, low, high);
  if (gt_type_is (self->array.type, GT_INTEGER) && farthest >= 0x1p53
      && (high - low) / (gdouble) n_bins < farthest * DBL_EPSILON)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "edges in f64 can't tell %" G_GINT64_FORMAT
                         " bins from %.17g to %.17g apart; subtract the least element first",
                         n_bins, low, high);
  /* The edges have the elements' own precision, so that an element that equals an edge compares so. */
  all_edges =
      gt_linspace (call, self->is_literal && weights != NULL ? weights->device : self->device,
                   gt_type_arithmetic (gt_type_average (self->array.type)), low - margin,
                   high + margin, n_bins + 1, TRUE);
  gt_give (call, edges, all_edges);
  return invoke_histogram_with_edges (call, self, all_edges, weights);
}

GT_DECLARE (histogram,
            ((tensor, self), (integer, n_bins), (tensor, weights, NULL), (result, edges, NULL)))
{
  gboolean is_empty = gt_array_size (&self->array) == 0;
  gdouble low = is_empty ? 0 : find_end (call, self, GT_REDUCE_NANMIN);
  gdouble high = is_empty ? 1 : find_end (call, self, GT_REDUCE_NANMAX);
  GTensor *counts = invoke_histogram_range (call, self, n_bins, low, high, weights, edges);

  /* The edges move with the ends of the data, and there is no rule for that. */
  if (edges != NULL)
    GT_RECORD (call, NULL, *edges, self);
  return counts;
}

/**
 * gtensor_histogram:
 * @self: a #GTensor
 * @n_bins: how many bins
 * @weights: (nullable): what each element counts for, in the shape of @self; or %NULL for 1
 * @edges: (out) (optional) (transfer full): the @n_bins + 1 edges
 * @error: return location for a #GError, or %NULL
 *
 * Counts elements in bins of equal width, from the least element to the greatest. NaN is left out.
 *
 * Returns: (transfer full): the counts, as gtensor_histogram_with_edges() gives them, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_histogram (GTensor *self, gint64 n_bins, GTensor *weights, GTensor **edges, GError **error)
{
  return GT_INVOKE (histogram, self, n_bins, weights, edges);
}

/**
 * gtensor_histogram_range:
 * @self: a #GTensor
 * @n_bins: how many bins
 * @low: the first edge
 * @high: the last edge
 * @weights: (nullable): as for gtensor_histogram()
 * @edges: (out) (optional) (transfer full): the @n_bins + 1 edges
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_histogram(), over a given range.
 *
 * Returns: (transfer full): the counts, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_histogram_range (GTensor *self,
                         gint64 n_bins,
                         gdouble low,
                         gdouble high,
                         GTensor *weights,
                         GTensor **edges,
                         GError **error)
{
  return GT_INVOKE_AS (histogram_range, "histogram", self, n_bins, low, high, weights, edges);
}

/**
 * gtensor_histogram_with_edges:
 * @self: a #GTensor
 * @edges: a vector of two or more edges, in rising order
 * @weights: (nullable): as for gtensor_histogram()
 * @error: return location for a #GError, or %NULL
 *
 * Counts the elements between each edge and the next. A bin includes its lower edge, and the last
 * bin both. NaN and elements outside the edges are left out. On a device that lacks f64, the sums
 * of float weights are rounded to f32.
 *
 * Returns: (transfer full): the counts in i64, or the sums of weights in f64 or c128, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_histogram_with_edges (GTensor *self, GTensor *edges, GTensor *weights, GError **error)
{
  return GT_INVOKE_AS (histogram_with_edges, "histogram", self, edges, weights);
}

GT_DECLARE (bincount,
            ((tensor, self), (tensor, weights, NULL), (integer, min_length, 0)),
            .has_dynamic_shape = TRUE)
{
  gint64 ends[2];
  g_autoptr (GTensor) bins =
      gt_check_indices (call, self, 0, G_MAXINT64, "bins that start at 0", ends);

  if (min_length < 0)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "the least length, %" G_GINT64_FORMAT ", is negative", min_length);
  return bins != NULL ? sum_bins (call, bins, weights, MAX (ends[1] + 1, min_length)) : NULL;
}

/**
 * gtensor_bincount:
 * @self: a #GTensor
 * @weights: (nullable): what each element counts for, in the shape of @self; or %NULL for 1
 * @min_length: the least length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Counts how often each integer from 0 to the greatest occurs. None may be negative. On a device
 * that lacks f64, the sums of float weights are rounded to f32.
 *
 * Returns: (transfer full): the counts in i64, or the sums of weights in f64 or c128, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bincount (GTensor *self, GTensor *weights, gint64 min_length, GError **error)
{
  return GT_INVOKE (bincount, self, weights, min_length);
}

GT_DECLARE (digitize, ((tensor, self), (tensor, edges), (flag, right, FALSE)))
{
  g_autoptr (GTensor) before = NULL;
  g_autoptr (GTensor) after = NULL;
  g_autoptr (GTensor) rising = NULL;
  g_autoptr (GTensor) places = NULL;
  g_autoptr (GTensor) count = NULL;
  gboolean falls;
  gint64 n;

  if (!gt_check_vector (call, edges))
    return NULL;
  n = edges->array.shape[0];
  if (gt_type_is (gt_promote (self->array.type, edges->array.type), GT_COMPLEX))
    return gt_fail_null (call, TYPE, "complex numbers have no order");
  before = gt_slice (call, edges, 0, 0, MAX (n - 1, 0), 1);
  after = gt_slice (call, edges, 0, n > 0, MAX (n - 1, 0), 1);
  falls = GT_HOLDS (call, "any(b < a)", GT_TENSOR ("a", before), GT_TENSOR ("b", after));
  if (GT_HOLDS (call, "any(e != e) or (any(b > a) if falls else false)", GT_TENSOR ("e", edges),
                GT_TENSOR ("a", before), GT_TENSOR ("b", after), GT_FLAG ("falls", falls)))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "the edges must be in rising or falling order, with no NaN");

  rising = gt_slice (call, edges, 0, falls ? n - 1 : 0, n, falls ? -1 : 1);
  /* Promotion would round integers to the narrower float type beside them. */
  if (gt_type_is (self->array.type, GT_FLOAT) != gt_type_is (edges->array.type, GT_FLOAT)
      && !self->is_literal)
    {
      gt_allow_f64_temporaries (call, edges->device, GT_I64);
      gt_replace (&rising, gt_as_type (call, rising, GT_F64));
    }
  places = gt_search (call, rising, self, !right);
  count = gt_literal (GT_INT64 (n));
  return falls ? gt_binary (call, GT_OP_subtract, count, places) : g_steal_pointer (&places);
}

/**
 * gtensor_digitize:
 * @self: a #GTensor
 * @edges: a vector in rising or falling order
 * @right: whether a bin includes its greater edge, rather than its lesser one
 * @error: return location for a #GError, or %NULL
 *
 * Finds the bin of each element: 0 before the first edge, 1 between that and the second, and so on. NaN
 * counts as greater than every edge. Edges that are out of order are an error.
 *
 * Returns: (transfer full): the bins, in i64, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_digitize (GTensor *self, GTensor *edges, gboolean right, GError **error)
{
  return GT_INVOKE (digitize, self, edges, right);
}
