/* Tiling, repeating and rolling. */

#include "ops/arrange/join.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/data/data.h"
#include "ops/data/literal.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

/* Repeats each axis as often as @counts says: the whole of it, or else each of its elements. That is
 * one copy of a view that has a broadcast axis beside each repeated one. */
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

static GTensor *
repeat_elements (GtCall *call, GTensor *self, gint axis, gint64 count)
{
  gint64 counts[GT_MAX_RANK];

  for (gint i = 0; i < GT_MAX_RANK; i++)
    counts[i] = i == axis ? count : 1;
  return repeat_axes (call, self, counts, FALSE);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (counts != NULL || n_counts == 0, NULL);

  GtCall *call = GT_CALL ("tile", error);
  g_autoptr (GTensor) padded = NULL;
  gint64 all_counts[GT_MAX_RANK];
  gint n_skipped;

  if (!gt_check_rank (call, n_counts))
    return NULL;
  n_skipped = MAX (self->array.rank - (gint) n_counts, 0);
  for (gint axis = 0; axis < GT_MAX_RANK; axis++)
    all_counts[axis] =
        axis >= n_skipped && axis < n_skipped + (gint) n_counts ? counts[axis - n_skipped] : 1;
  padded =
      gt_insert_axes (call, self, GT_FIRST_AXES (n_skipped + (gint) n_counts - self->array.rank));
  return repeat_axes (call, padded, all_counts, TRUE);
}

/* For each index of the result, the index that it repeats: the number of runs that end by it. */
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (counts), NULL);

  GtCall *call = GT_CALL ("repeat", error);
  g_autoptr (GTensor) checked = NULL;
  g_autoptr (GTensor) indices = NULL;
  gint64 ends[2];

  if (!gt_check_axis (call, &axis, self->array.rank))
    return NULL;
  if (counts->array.rank > 1
      || (gt_array_size (&counts->array) != 1 && counts->array.shape[0] != self->array.shape[axis]))
    return gt_fail_null (call, SHAPE, "counts of shape %s don't match axis %d of shape %s",
                         GT_SHAPE (&counts->array), axis, GT_SHAPE (&self->array));
  checked = gt_check_indices (call, counts, G_MININT64, G_MAXINT64, "a count", ends);
  if (ends[0] == ends[1] || ends[0] < 0)
    return repeat_elements (call, self, axis, ends[0]);
  indices = expand_counts (call, checked);
  return gt_take (call, self, indices, axis);
}

/* The same shift, from 0 up to below @length. */
static gint64
wrap_shift (gint64 shift, gint64 length)
{
  return length > 0 ? shift % length + (shift % length < 0 ? length : 0) : 0;
}

static GTensor *
roll_axis (GtCall *call, GTensor *self, gint axis, gint64 shift)
{
  gint64 length = self->array.shape[axis];
  gint64 n_wrapped = wrap_shift (shift, length);
  g_autoptr (GTensor) front = gt_slice (call, self, axis, length - n_wrapped, n_wrapped, 1);
  g_autoptr (GTensor) back = gt_slice (call, self, axis, 0, length - n_wrapped, 1);

  return gt_concat (call, (GTensor *[]){ front, back }, 2, axis);
}

/**
 * gtensor_roll:
 * @self: a #GTensor
 * @shift: how many places toward the end; it may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Shifts all elements in row-major order. Those that fall off one end come back at the other.
 *
 * Returns: (transfer full): the shifted copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_roll (GTensor *self, gint64 shift, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("roll", error);
  g_autoptr (GTensor) flat = gt_flatten (call, self);
  g_autoptr (GTensor) rolled = flat != NULL ? roll_axis (call, flat, 0, shift) : NULL;
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  return gt_reshape (call, rolled, &layout);
}

/**
 * gtensor_roll_axes:
 * @self: a #GTensor
 * @shifts: (array length=n_shifts) (nullable): how many places along each of @axes, or one number
 *   for all
 * @n_shifts: the length of @shifts
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_roll(), along some axes.
 *
 * Returns: (transfer full): the shifted copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_roll_axes (GTensor *self,
                   const gint64 *shifts,
                   gsize n_shifts,
                   const gint *axes,
                   gsize n_axes,
                   GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (shifts != NULL || n_shifts == 0, NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("roll", error);
  gint64 totals[GT_MAX_RANK] = { 0 };
  GtAxes rolled = 0;
  GTensor *result;

  if (n_shifts != 1 && n_shifts != n_axes)
    return gt_fail_null (call, AXIS, "shifts %s don't match %" G_GSIZE_FORMAT " axes",
                         GT_LIST (shifts, n_shifts), n_axes);
  for (gsize i = 0; i < n_axes; i++)
    {
      gint axis = axes[i];
      gint64 length, shift;

      if (!gt_check_axis (call, &axis, self->array.rank))
        return NULL;
      length = self->array.shape[axis];
      shift = wrap_shift (shifts[n_shifts > 1 ? i : 0], length);
      totals[axis] = wrap_shift (totals[axis] - length + shift, length);
      rolled |= GT_AXIS (axis);
    }
  result = rolled != 0 ? g_object_ref (self) : gt_astype (call, self, self->array.type);
  for (gint axis = 0; axis < self->array.rank && !call->failed; axis++)
    if (rolled & GT_AXIS (axis))
      gt_replace (&result, roll_axis (call, result, axis, totals[axis]));
  return gt_finish (call, result);
}
