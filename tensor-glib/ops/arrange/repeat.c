/* Repeating: tile repeats a whole tensor, and repeat each of its slices. */

#include "core/declaration.h"
#include "ops/arrange/join.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

/* Whether only the elements of the last axis are repeated, and so few times that stacking is quicker. */
static gboolean
repeats_by_stacking (const GTensor *self, const gint64 *counts)
{
  gint last = self->array.rank - 1;

  for (gint axis = 0; axis < last; axis++)
    if (counts[axis] != 1)
      return FALSE;
  return self->device->is_cpu && last >= 0 && self->array.rank < GT_MAX_RANK && counts[last] > 1
         && counts[last] <= GT_MAX_STACKED_AT_ONCE && gt_array_size (&self->array) >= 256;
}

/* Repeats each axis as often as @counts says: the whole axis if @as_whole, or else each of its
 * elements. This takes one copy, of a view that has a broadcast axis beside each repeated one. Tiling a
 * vector of 3 twice copies a view of shape [2, 3], and repeating its elements one of shape [3, 2]. */
static GTensor *
repeat_axes (GtCall *call, GTensor *self, const gint64 *counts, gboolean as_whole)
{
  g_autoptr (GTensor) copies = NULL;
  GtLayout result;
  GtLayout spread;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_row_major (&result, self, 0);
  for (gint axis = 0; axis < result.rank; axis++)
    if (counts[axis] < 0)
      return gt_fail_null (call, INVALID_ARGUMENT,
                           "can't repeat axis %d %" G_GINT64_FORMAT " times", axis, counts[axis]);
    else if (__builtin_mul_overflow (result.shape[axis], counts[axis], &result.shape[axis]))
      return gt_fail_null (call, OVERFLOW,
                           "%" G_GINT64_FORMAT " times axis %d of shape %s overflows 64 bits",
                           counts[axis], axis, GT_SHAPE (&self->array));
  if (!gt_check_size (call, &result, self->array.type))
    return NULL;

  if (!as_whole && repeats_by_stacking (self, counts))
    {
      GTensor *same[GT_MAX_STACKED_AT_ONCE];

      for (gsize i = 0; i < G_N_ELEMENTS (same); i++)
        same[i] = self;
      copies = gt_stack (call, same, counts[result.rank - 1], -1);
      return gt_reshape (call, copies, &result);
    }

  /* Axes of length 1 are left out, so any size that fits 64 bits has few enough. */
  gt_layout_init (&spread, self->array.offset);
  if (gt_product (result.shape, result.rank) == 0)
    gt_layout_append (&spread, 0, 0, NULL);
  for (gint i = 0; i < 2 * result.rank && gt_product (result.shape, result.rank) > 0; i++)
    {
      gboolean is_count = i % 2 != as_whole;
      gint64 length = is_count ? counts[i / 2] : self->array.shape[i / 2];

      if (length > 1)
        gt_layout_append (&spread, length, is_count ? 0 : self->array.strides[i / 2], NULL);
    }
  copies = gt_tensor_view (self, &spread);
  gt_replace (&copies, gt_copy (call, copies, self->array.type, GTENSOR_ORDER_ROW_MAJOR));
  return gt_reshape (call, copies, &result);
}

GT_DECLARE (tile, ((tensor, self), (integers, counts)))
{
  gint rank = MAX (self->array.rank, (gint) counts.length);
  gint first = rank - (gint) counts.length;
  g_autoptr (GTensor) padded = NULL;
  gint64 all_counts[GT_MAX_RANK];

  if (!gt_check_rank (call, counts.length))
    return NULL;
  for (gint axis = 0; axis < GT_MAX_RANK; axis++)
    all_counts[axis] = axis >= first && axis < rank ? counts.items[axis - first] : 1;
  padded = gt_insert_axes (call, self, GT_FIRST_AXES (rank - self->array.rank));
  return repeat_axes (call, padded, all_counts, TRUE);
}

/**
 * gtensor_tile:
 * @self: a #GTensor
 * @counts: (array length=n_counts) (nullable): how many copies along each axis, aligned with the
 *   last axes
 * @n_counts: the length of @counts
 * @error: return location for a #GError, or %NULL
 *
 * Lays copies of the whole tensor side by side. More counts than axes add axes in front.
 *
 * Returns: (transfer full): the copies, as one tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tile (GTensor *self, const gint64 *counts, gsize n_counts, GError **error)
{
  return GT_INVOKE (tile, self, (GtIntegers){ counts, n_counts });
}

/* The source index of each slice of the result, so that the counts [2, 0, 1] give [0, 0, 2]. This adds 1
 * where each run of copies ends, and takes the running sum. A sum in f64 first rules out overflow. */
static GTensor *
expand_counts (GtCall *call, GTensor *counts)
{
  if (counts == NULL || !gt_allow_f64_temporaries (call, counts->device, GT_I64))
    return NULL;

  g_autoptr (GTensor) estimate =
      gt_reduce_as (call, GT_REDUCE_SUM, counts, GT_F64, GT_F64, GT_EVERY_AXIS, FALSE);
  g_autoptr (GTensor) ends = gt_scan (call, GT_REDUCE_SUM, counts, 0, FALSE);
  g_autoptr (GTensor) total = gt_reduce (call, GT_REDUCE_SUM, counts, GT_EVERY_AXIS, FALSE);
  g_autoptr (GTensor) one = gt_literal (GT_INT64 (1));
  g_autoptr (GTensor) marks = NULL;
  gint64 length;

  if (call->failed)
    return NULL;
  if (gt_first_element (call, estimate).value.real >= 0x1p62)
    return gt_fail_null (call, OVERFLOW, "the counts add up to %g, which is too many",
                         gt_first_element (call, estimate).value.real);
  length = gt_first_element (call, total).value.int64;
  marks = gt_ramp (call, counts->device, GT_I64, length + 1, GT_INT64 (0), GT_INT64 (0));
  gt_put_along_axis (call, marks, ends, one, 0, TRUE);
  gt_replace (&marks, gt_slice (call, marks, 0, 0, length, 1));
  return gt_scan (call, GT_REDUCE_SUM, marks, 0, FALSE);
}

GT_DECLARE (repeat, ((tensor, self), (tensor, counts), (axis, axis)), .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) checked = NULL;
  g_autoptr (GTensor) indices = NULL;
  gint64 all_counts[GT_MAX_RANK];
  gint64 ends[2];

  if (counts->array.rank > 1
      || (gt_array_size (&counts->array) != 1 && counts->array.shape[0] != self->array.shape[axis]))
    return gt_fail_null (call, SHAPE, "counts of shape %s don't match axis %d of shape %s",
                         GT_SHAPE (&counts->array), axis, GT_SHAPE (&self->array));
  checked = gt_check_indices (call, counts, G_MININT64, G_MAXINT64, "a count", ends);
  /* Equal counts need no indices, and repeat_axes() reports a negative one. */
  if (ends[0] == ends[1] || ends[0] < 0)
    {
      for (gint i = 0; i < GT_MAX_RANK; i++)
        all_counts[i] = i == axis ? ends[0] : 1;
      return repeat_axes (call, self, all_counts, FALSE);
    }
  indices = expand_counts (call, checked);
  return gt_take (call, self, indices, axis);
}

/**
 * gtensor_repeat:
 * @self: a #GTensor
 * @counts: how often: one integer for all, such as a literal, or a vector with one for each index
 *   of @axis
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Repeats each slice along an axis, next to itself.
 *
 * Returns: (transfer full): the longer tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_repeat (GTensor *self, GTensor *counts, gint axis, GError **error)
{
  return GT_INVOKE (repeat, self, counts, axis);
}
