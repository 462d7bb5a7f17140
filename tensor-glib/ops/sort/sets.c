/* Distinct elements and membership, by way of sorting. */

#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/scan.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-sort.h>

/* For each gap of a sorted vector, those at its two ends included, whether a run of equal elements
 * begins or ends there. */
static GTensor *
find_breaks (GtCall *call, GTensor *sorted, gint64 length)
{
  GTensor *breaks = gt_allocate_vector (call, sorted, GT_BOOL, length + 1);
  g_autoptr (GTensor) differs = gt_with_previous (call, GT_OP_ne, sorted, 0);
  g_autoptr (GTensor) inner = gt_slice (call, breaks, 0, 1, MAX (length - 1, 0), 1);

  gt_fill (call, breaks, &GT_BOOLEAN_VALUE (TRUE));
  gt_assign (call, inner, differs);
  return gt_finish (call, breaks);
}

static GTensor *
number_runs (GtCall *call, GTensor *self, GTensor *breaks, GTensor *order)
{
  g_autoptr (GTensor) numbers = gt_slice (call, breaks, 0, 0, gt_array_size (&self->array), 1);
  g_autoptr (GTensor) unsorted = gt_allocate_like (call, order, GT_I64);
  GtLayout layout;

  gt_replace (&numbers, gt_scan (call, GT_REDUCE_SUM, numbers, 0, FALSE));
  gt_replace (&numbers, gt_with_value (call, GT_OP_subtract, numbers, GT_INT64 (1)));
  gt_put_along_axis (call, unsorted, order, numbers, 0, FALSE);
  gt_layout_init_tensor (&layout, self, 0);
  return gt_reshape (call, unsorted, &layout);
}

static GTensor *
sort_flat (GtCall *call, GTensor *self, GTensor **order)
{
  g_autoptr (GTensor) unnamed = gt_unnamed (call, self);
  g_autoptr (GTensor) flat = gt_flatten (call, unnamed);

  return gt_sort (call, flat, 0, FALSE, 0, -1, order);
}

static GTensor *
unique (GtCall *call, GTensor *self, GTensor **indices, GTensor **inverse_indices, GTensor **counts)
{
  g_autoptr (GTensor) order = NULL;
  g_autoptr (GTensor) sorted =
      sort_flat (call, self, indices != NULL || inverse_indices != NULL ? &order : NULL);
  g_autoptr (GTensor) breaks =
      sorted != NULL ? find_breaks (call, sorted, sorted->array.shape[0]) : NULL;
  g_autoptr (GTensor) bounds = gt_locate (call, breaks, (gint64[]){ 1 });
  g_autoptr (GTensor) starts =
      bounds != NULL ? gt_slice (call, bounds, 0, 0, bounds->array.shape[0] - 1, 1) : NULL;
  g_autoptr (GTensor) firsts = indices != NULL ? gt_take (call, order, starts, 0) : NULL;
  g_autoptr (GTensor) numbers =
      inverse_indices != NULL ? number_runs (call, self, breaks, order) : NULL;
  g_autoptr (GTensor) lengths =
      counts != NULL ? gt_with_previous (call, GT_OP_subtract, bounds, 0) : NULL;
  GTensor *values = gt_take (call, sorted, starts, 0);

  gt_give (call, indices, firsts);
  gt_give (call, inverse_indices, numbers);
  gt_give (call, counts, lengths);
  return values;
}

/**
 * gtensor_unique_values:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Finds the distinct elements. Each NaN is distinct, and -0 is not distinct from 0.
 *
 * Returns: (transfer full): a sorted vector of them, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_unique_values (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return unique (GT_CALL ("unique_values", error), self, NULL, NULL, NULL);
}

/**
 * gtensor_unique_counts:
 * @self: a #GTensor
 * @counts: (out) (optional) (transfer full): how often each value occurs
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_unique_values(), and counts them.
 *
 * Returns: (transfer full): a sorted vector of the distinct elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_unique_counts (GTensor *self, GTensor **counts, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return unique (GT_CALL ("unique_counts", error), self, NULL, NULL, counts);
}

/**
 * gtensor_unique_inverse:
 * @self: a #GTensor
 * @inverse_indices: (out) (optional) (transfer full): for each element of @self, its index in the
 *   result
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_unique_values(), and tells how to make the tensor again from them.
 *
 * Returns: (transfer full): a sorted vector of the distinct elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_unique_inverse (GTensor *self, GTensor **inverse_indices, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return unique (GT_CALL ("unique_inverse", error), self, NULL, inverse_indices, NULL);
}

/**
 * gtensor_unique_all:
 * @self: a #GTensor
 * @indices: (out) (optional) (transfer full): where each value first occurs, in row-major order
 * @inverse_indices: (out) (optional) (transfer full): as for gtensor_unique_inverse()
 * @counts: (out) (optional) (transfer full): as for gtensor_unique_counts()
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_unique_values(), with all that can be told of them.
 *
 * Returns: (transfer full): a sorted vector of the distinct elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_unique_all (
    GTensor *self, GTensor **indices, GTensor **inverse_indices, GTensor **counts, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return unique (GT_CALL ("unique_all", error), self, indices, inverse_indices, counts);
}

/**
 * gtensor_isin:
 * @self: a #GTensor
 * @candidates: the set, in any shape and order
 * @invert: whether to test for not being in it
 * @error: return location for a #GError, or %NULL
 *
 * Tests whether each element equals any of a set of values, as gtensor_eq() compares.
 *
 * Returns: (transfer full): a bool tensor with the shape of @self, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_isin (GTensor *self, GTensor *candidates, gboolean invert, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (candidates), NULL);

  GtCall *call = GT_CALL ("isin", error);
  gint64 n_candidates = gt_array_size (&candidates->array);
  g_autoptr (GTensor) sorted = NULL;
  g_autoptr (GTensor) nearest = NULL;

  if (candidates->array.rank == 0)
    return gt_binary (call, invert ? GT_OP_ne : GT_OP_eq, self, candidates);
  sorted = sort_flat (call, candidates, NULL);
  if (n_candidates == 0)
    {
      GTensor *result = gt_allocate_like (call, self, GT_BOOL);

      gt_fill (call, result, &GT_BOOLEAN_VALUE (invert));
      return gt_finish (call, result);
    }

  nearest = gt_search (call, sorted, self, FALSE);
  gt_replace (&nearest, gt_with_value (call, GT_OP_minimum, nearest, GT_INT64 (n_candidates - 1)));
  gt_replace (&nearest, gt_take (call, sorted, nearest, 0));
  return gt_binary (call, invert ? GT_OP_ne : GT_OP_eq, self, nearest);
}
