/* Running totals, and the differences that undo them. */

#include "ops/reduce/scan.h"

#include "backends/jobs.h"
#include "core/rules.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

GTensor *
gt_scan (GtCall *call, GtReduction reduction, GTensor *self, gint axis, gboolean include_initial)
{
  gint64 n_initial = include_initial != FALSE;
  g_autoptr (GTensor) initial = NULL;
  g_autoptr (GTensor) totals = NULL;
  GtRecord *record;
  GTensor *result;
  GtLayout layout;

  if (!gt_check_usable (call, self) || !gt_check_axis (call, &axis, self->array.rank))
    return NULL;
  gt_layout_init_tensor (&layout, self, 0);
  gt_layout_follow (&layout, &self, 1);
  layout.shape[axis] = MIN (layout.shape[axis], G_MAXINT64 - 1) + n_initial;
  result = gt_allocate (call, self, gt_type_total (self->array.type), &layout);

  initial = gt_slice (call, result, axis, 0, n_initial, 1);
  totals = gt_slice (call, result, axis, n_initial, self->array.shape[axis], 1);
  if (gt_fill (call, initial, &GT_INT64 (reduction == GT_REDUCE_PROD)))
    gt_run_primitive (
        call, gt_backend (self),
        &(GtJob){ "scan", &totals->array, &self->array, &(GtScanParameters){ reduction, axis } });

  record = GT_RECORD (
      call, reduction == GT_REDUCE_PROD ? &gt_cumulative_prod_rule : &gt_cumulative_sum_rule,
      result, self);
  gt_record_copy_data (record, &(GtScanning){ axis, include_initial != FALSE },
                       sizeof (GtScanning));
  gt_record_save (record, reduction == GT_REDUCE_PROD ? self : NULL);
  return gt_finish (call, result);
}

GTensor *
gt_with_previous (GtCall *call, GtOp op, GTensor *self, gint axis)
{
  gint64 length = self != NULL ? MAX (self->array.shape[axis] - 1, 0) : 0;
  g_autoptr (GTensor) later = gt_slice (call, self, axis, 1, length, 1);
  g_autoptr (GTensor) earlier = gt_slice (call, self, axis, 0, length, 1);

  return gt_binary (call, op, later, earlier);
}

/**
 * gtensor_cumulative_sum:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @include_initial: whether to start with the sum of nothing, 0, which makes the axis one longer
 * @error: return location for a #GError, or %NULL
 *
 * Gives the running sums along an axis, in the type that gtensor_sum() uses. They are kept in 64
 * bits and in blocks, so their error builds up slowly.
 *
 * Returns: (transfer full): the sums, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cumulative_sum (GTensor *self, gint axis, gboolean include_initial, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_scan (GT_CALL ("cumulative_sum", error), GT_REDUCE_SUM, self, axis, include_initial);
}

/**
 * gtensor_cumulative_prod:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @include_initial: whether to start with the product of nothing, 1, which makes the axis one
 *   longer
 * @error: return location for a #GError, or %NULL
 *
 * Gives the running products along an axis, in the type that gtensor_prod() uses. A float
 * product that is out of range doesn't spoil later ones that are back in it.
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cumulative_prod (GTensor *self, gint axis, gboolean include_initial, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_scan (GT_CALL ("cumulative_prod", error), GT_REDUCE_PROD, self, axis, include_initial);
}

/**
 * gtensor_diff:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @order: how many times to do it; each makes the axis one shorter
 * @error: return location for a #GError, or %NULL
 *
 * Subtracts from each element the one before it along an axis. For bool it tells whether they
 * differ.
 *
 * Returns: (transfer full): the differences, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_diff (GTensor *self, gint axis, gint64 order, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("diff", error);
  GTensor *result;

  if (!gt_check_axis (call, &axis, self->array.rank))
    return NULL;
  if (order < 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "the order, %" G_GINT64_FORMAT ", is negative",
                         order);
  if (order == 0 || order >= self->array.shape[axis] || gt_array_size (&self->array) == 0)
    {
      g_autoptr (GTensor) left =
          gt_slice (call, self, axis, 0, MAX (self->array.shape[axis] - order, 0), 1);

      return gt_astype (call, left, self->array.type);
    }
  result = g_object_ref (self);
  for (gint64 i = 0; i < order && !call->failed; i++)
    gt_replace (&result,
                gt_with_previous (call, self->array.type == GT_BOOL ? GT_OP_ne : GT_OP_subtract,
                                  result, axis));
  return result;
}
