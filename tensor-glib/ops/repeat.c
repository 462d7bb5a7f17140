/* Tiling, repeating and rolling. */

#include "ops/copy.h"
#include "ops/create.h"
#include "ops/data.h"
#include "ops/indexing.h"
#include "ops/join.h"
#include "ops/range.h"
#include "ops/reduce.h"
#include "ops/reshape.h"
#include "ops/scan.h"
#include "ops/views.h"

#include <tensor-glib/gtensor-arrange.h>

/* Repeats the whole of @axis, or else each of its elements. */
static GTensor *
repeat_axis (GtCall *call, GTensor *self, gint axis, gint64 count, gboolean as_whole)
{
  g_autoptr (GTensor) copies = NULL;
  gint place = as_whole ? axis : axis + 1;
  GtLayout layout;
  GtLayout spread;

  if (!gt_check_usable (call, self) || !gt_check_rank (call, self->array.rank + 1))
    return NULL;
  if (count < 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "can't repeat axis %d %" G_GINT64_FORMAT " times",
                         axis, count);
  gt_layout_init_row_major (&layout, self, 0);
  if (__builtin_mul_overflow (layout.shape[axis], count, &layout.shape[axis]))
    return gt_fail_null (call, OVERFLOW,
                         "%" G_GINT64_FORMAT " times axis %d of shape %s overflows 64 bits", count,
                         axis, GT_SHAPE (&self->array));

  copies = gt_insert_axes (call, self, GT_AXIS (place));
  gt_layout_init_tensor (&spread, copies, 0);
  spread.shape[place] = gt_array_size (&self->array) > 0 ? count : 0;
  gt_replace (&copies, gt_broadcast_to (call, copies, &spread));
  gt_replace (&copies, gt_copy (call, copies, self->array.type, GTENSOR_ORDER_ROW_MAJOR));
  return gt_reshape (call, copies, &layout);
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
  gboolean is_copy = FALSE;
  GTensor *result;
  gint rank;

  if (!gt_check_rank (call, n_counts))
    return NULL;
  rank = MAX (self->array.rank, (gint) n_counts);
  result = gt_insert_axes (call, self, GT_FIRST_AXES (rank - self->array.rank));
  /* Zeros go first, so that nothing large is made on the way to an empty result. */
  for (gint pass = 0; pass < 2; pass++)
    for (gint i = (gint) n_counts - 1; i >= 0; i--)
      if (counts[i] != 1 && (counts[i] == 0) == (pass == 0))
        {
          gt_replace (&result,
                      repeat_axis (call, result, rank - (gint) n_counts + i, counts[i], TRUE));
          is_copy = TRUE;
        }
  if (!is_copy)
    gt_replace (&result, gt_astype (call, result, self->array.type));
  return result;
}

/* For each index of the result, the index that it repeats: the number of runs that end by it. */
static GTensor *
expand_counts (GtCall *call, GTensor *counts)
{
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
    return repeat_axis (call, self, axis, ends[0], FALSE);
  indices = expand_counts (call, checked);
  return gt_take (call, self, indices, axis);
}

static GTensor *
roll_axis (GtCall *call, GTensor *self, gint axis, gint64 shift)
{
  gint64 length = self->array.shape[axis];
  gint64 n_wrapped = length > 0 ? shift % length + (shift % length < 0 ? length : 0) : 0;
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
  GTensor *result;

  if (n_shifts != 1 && n_shifts != n_axes)
    return gt_fail_null (call, AXIS, "shifts %s don't match %" G_GSIZE_FORMAT " axes",
                         GT_LIST (shifts, n_shifts), n_axes);
  result = n_axes > 0 ? g_object_ref (self) : gt_astype (call, self, self->array.type);
  for (gsize i = 0; i < n_axes && !call->failed; i++)
    {
      gint axis = axes[i];

      if (gt_check_axis (call, &axis, self->array.rank))
        gt_replace (&result, roll_axis (call, result, axis, shifts[n_shifts > 1 ? i : 0]));
    }
  return gt_finish (call, result);
}
