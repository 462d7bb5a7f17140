/* Distinct elements and membership, by way of sorting. */

#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/scan.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-sort.h>

/* Marks where runs of equal elements begin and end in a sorted vector, with a flag before each element
 * and one after the last. For [3, 3, 5], that is [true, false, true, true]. */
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

/* For each element of @self, the number of its run. @order is where each sorted element came from. */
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

GT_DECLARE (unique_all,
            ((tensor, self), (result, indices), (result, inverse_indices), (result, counts)),
            .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) order = NULL;
  g_autoptr (GTensor) sorted =
      sort_flat (call, self, indices != NULL || inverse_indices != NULL ? &order : NULL);
  g_autoptr (GTensor) breaks =
      sorted != NULL ? find_breaks (call, sorted, sorted->array.shape[0]) : NULL;
  g_autoptr (GTensor) bounds = gt_locate (call, breaks, (gint64[]){ 1 });
  g_autoptr (GTensor) starts =
      bounds != NULL ? gt_slice (call, bounds, 0, 0, bounds->array.shape[0] - 1, 1) : NULL;

  if (indices != NULL)
    *indices = gt_take (call, order, starts, 0);
  if (inverse_indices != NULL)
    *inverse_indices = number_runs (call, self, breaks, order);
  if (counts != NULL)
    *counts = gt_with_previous (call, GT_OP_subtract, bounds, 0);
  return gt_take (call, sorted, starts, 0);
}

GT_DECLARE (unique_values, ((tensor, self)), .has_dynamic_shape = TRUE)
{
  return invoke_unique_all (call, self, NULL, NULL, NULL);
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
  return GT_INVOKE (unique_values, self);
}

GT_DECLARE (unique_counts, ((tensor, self), (result, counts)), .has_dynamic_shape = TRUE)
{
  return invoke_unique_all (call, self, NULL, NULL, counts);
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
  return GT_INVOKE (unique_counts, self, counts);
}

GT_DECLARE (unique_inverse, ((tensor, self), (result, inverse_indices)), .has_dynamic_shape = TRUE)
{
  return invoke_unique_all (call, self, NULL, inverse_indices, NULL);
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
  return GT_INVOKE (unique_inverse, self, inverse_indices);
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
  return GT_INVOKE (unique_all, self, indices, inverse_indices, counts);
}

/* A table may have this many flags for each element that is looked up in it. */
#define MAX_TABLE_EXCESS 4

/* Fewer elements than this are always searched for. */
#define FEWEST_LOOKED_UP 1024

/* Looks integers up in a table with a flag for each number from just below the least of @sorted to just
 * above its greatest. NULL if they are too far apart for that, or touch the ends of i64. */
static GTensor *
look_up (GtCall *call, GTensor *self, GTensor *sorted, gboolean invert)
{
  g_autoptr (GTensor) last = gt_index (call, sorted, 0, sorted->array.shape[0] - 1);
  g_autoptr (GTensor) flag = gt_literal (GT_BOOLEAN_VALUE (!invert));
  g_autoptr (GTensor) low = NULL;
  g_autoptr (GTensor) high = NULL;
  g_autoptr (GTensor) table = NULL;
  g_autoptr (GTensor) places = NULL;
  gint64 below, above, span;

  if (last == NULL)
    return NULL;
  if (__builtin_sub_overflow (gt_first_element (call, sorted).value.int64, 1, &below)
      || __builtin_add_overflow (gt_first_element (call, last).value.int64, 1, &above)
      || __builtin_sub_overflow (above, below, &span)
      || span / MAX_TABLE_EXCESS > gt_array_size (&self->array))
    return NULL;
  table = gt_allocate_vector (call, self, GT_BOOL, span + 1);
  gt_fill (call, table, &GT_BOOLEAN_VALUE (invert));
  places = gt_as_type (call, sorted, GT_I64);
  gt_replace (&places, gt_with_value (call, GT_OP_subtract, places, GT_INT64 (below)));
  gt_put_along_axis (call, table, places, flag, 0, FALSE);

  low = gt_literal (GT_INT64 (below));
  high = gt_literal (GT_INT64 (above));
  gt_replace (&places, GT_COMPUTE (call, "clip(i64(x), low, high) - low", GT_TENSOR ("x", self),
                                   GT_TENSOR ("low", low), GT_TENSOR ("high", high)));
  return gt_take (call, table, places, 0);
}

/* Comparing with each of this many candidates is quicker than a search. */
#define MAX_COMPARED 12

static GTensor *
compare_with_each (GtCall *call, GTensor *self, GTensor *candidates, gboolean invert)
{
  GTensor *result = NULL;

  for (gint64 i = 0; i < candidates->array.shape[0] && !call->failed; i++)
    {
      g_autoptr (GTensor) candidate = gt_index (call, candidates, 0, i);
      g_autoptr (GTensor) matches = gt_binary (call, invert ? GT_OP_ne : GT_OP_eq, self, candidate);

      gt_replace (&result, i == 0 ? g_steal_pointer (&matches)
                                  : gt_binary (call, invert ? GT_OP_logical_and : GT_OP_logical_or,
                                               result, matches));
    }
  return gt_finish (call, result);
}

static gboolean
fits_i64 (const GTensor *self)
{
  return gt_type_is (self->array.type, GT_INTEGER) && self->array.type != GT_U64;
}

GT_DECLARE (isin, ((tensor, self), (tensor, candidates), (flag, invert, FALSE)))
{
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
      return result;
    }

  if (sorted != NULL && self->device->is_cpu && sorted->device->is_cpu
      && gt_array_size (&self->array) >= FEWEST_LOOKED_UP)
    {
      GTensor *result = NULL;

      if (n_candidates > MAX_COMPARED / 2 && fits_i64 (self) && fits_i64 (sorted))
        result = look_up (call, self, sorted, invert);
      if (result == NULL && n_candidates <= MAX_COMPARED)
        result = compare_with_each (call, self, sorted, invert);
      if (result != NULL)
        return result;
    }
  nearest = gt_search (call, sorted, self, FALSE);
  gt_replace (&nearest, gt_with_value (call, GT_OP_minimum, nearest, GT_INT64 (n_candidates - 1)));
  gt_replace (&nearest, gt_take (call, sorted, nearest, 0));
  return gt_binary (call, invert ? GT_OP_ne : GT_OP_eq, self, nearest);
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
  return GT_INVOKE (isin, self, candidates, invert);
}
