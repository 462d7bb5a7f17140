/* New tensors with values written at some indices: scatter, scatter_add and one_hot. */

#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-data-types.h>
#include <tensor-glib/gtensor-indexing.h>

static GTensor *
put_in_copy (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds)
{
  GTensor *result = gt_astype (call, self, self->array.type);

  gt_put_along_axis (call, result, indices, values, axis, adds);
  return result;
}

/* Both rules have the inputs self, indices and values, and the axis as their fourth argument. */
static gint
get_axis (const GtBackward *step)
{
  return ((const GtArgument *) step->record->data)[3].axis;
}

/* The gradient of the values. Where several went to one element, only the last is in the result, and
 * the others get zero. Scattering the values' own flat indices shows which ones were last. */
static GTensor *
take_last_writes (GtCall *call, GTensor *gradient, GTensor *indices, gint axis)
{
  g_autoptr (GTensor) taken = gt_take_along_axis (call, gradient, indices, axis);
  g_autoptr (GTensor) numbers = gt_flat_indices (call, taken);
  g_autoptr (GTensor) winners = gt_allocate_like (call, gradient, GT_I64);
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));

  gt_put_along_axis (call, winners, indices, numbers, axis, FALSE);
  gt_replace (&winners, gt_take_along_axis (call, winners, indices, axis));
  gt_replace (&winners, gt_binary (call, GT_OP_eq, winners, numbers));
  return gt_ternary (call, GT_OP_where, winners, taken, zero);
}

static void
backward_scatter (const GtBackward *step)
{
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));
  GTensor *gradient = step->gradients[0];

  if (step->wanted[0])
    step->results[0] =
        gt_scatter (step->call, gradient, step->saved[1], zero, get_axis (step), FALSE);
  if (step->wanted[2])
    step->results[2] = take_last_writes (step->call, gradient, step->saved[1], get_axis (step));
}

GT_DECLARE (scatter,
            ((tensor, self), (tensor, indices), (tensor, values), (axis, axis, -1)),
            .gradient.backward = backward_scatter,
            .reads = { "indices", NULL, "indices" })
{
  return put_in_copy (call, self, indices, values, axis, FALSE);
}

/**
 * gtensor_scatter:
 * @self: a #GTensor
 * @indices: as for gtensor_take_along_axis()
 * @values: what to write
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_put_along_axis(), but leaves @self as it is.
 *
 * Returns: (transfer full): a copy of @self with the values in it, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_scatter (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error)
{
  return GT_INVOKE (scatter, self, indices, values, axis);
}

static void
backward_scatter_add (const GtBackward *step)
{
  if (step->wanted[0])
    step->results[0] = g_object_ref (step->gradients[0]);
  if (step->wanted[2])
    step->results[2] =
        gt_take_along_axis (step->call, step->gradients[0], step->saved[1], get_axis (step));
}

GT_DECLARE (scatter_add,
            ((tensor, self), (tensor, indices), (tensor, values), (axis, axis, -1)),
            .gradient.backward = backward_scatter_add,
            .reads = { "indices", NULL, "indices" })
{
  return put_in_copy (call, self, indices, values, axis, TRUE);
}

/**
 * gtensor_scatter_add:
 * @self: a #GTensor
 * @indices: as for gtensor_take_along_axis()
 * @values: what to add, which must not be of a higher kind than @self
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_scatter(), but adds, as often as an index appears. The half types are added up in
 * f32.
 *
 * Returns: (transfer full): a copy of @self with the values added, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_scatter_add (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error)
{
  return GT_INVOKE (scatter_add, self, indices, values, axis);
}

GTensor *
gt_scatter (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds)
{
  return (adds ? invoke_scatter_add : invoke_scatter) (call, self, indices, values, axis);
}

/* Fresh pages of zeros cost nothing until they are touched, but rows up to this long touch them all. */
#define LONGEST_FILLED_ROW 8192

GT_DECLARE (one_hot, ((tensor, self), (integer, n_classes), (data_type, data_type, GTENSOR_F64)))
{
  g_autofree gchar *what = g_strdup_printf ("%" G_GINT64_FORMAT " classes", n_classes);
  g_autoptr (GTensor) one = gt_literal (GT_BOOLEAN_VALUE (TRUE));
  g_autoptr (GTensor) classes = NULL;
  GTensor *result;
  GtLayout layout;
  gint64 ends[2];

  if (n_classes < 0)
    return gt_fail_null (call, SHAPE, "the number of classes, %" G_GINT64_FORMAT ", is negative",
                         n_classes);
  if (!gt_check_rank (call, self->array.rank + 1))
    return NULL;
  classes = gt_check_indices (call, self, 0, n_classes, what, ends);
  gt_replace (&classes, gt_append_axes (call, classes, 1));

  gt_layout_init_row_major (&layout, self, 0);
  gt_layout_append (&layout, n_classes, 0, NULL);
  result = gt_tensor_allocate (call, self->device, gt_type_of (data_type), &layout,
                               n_classes > LONGEST_FILLED_ROW);
  if (n_classes <= LONGEST_FILLED_ROW)
    gt_fill (call, result, &GT_BOOLEAN_VALUE (FALSE));
  gt_put_along_axis (call, result, classes, one, -1, FALSE);
  return result;
}

/**
 * gtensor_one_hot:
 * @self: a #GTensor
 * @n_classes: how many classes there are; each element of @self must be from 0 up to below it
 * @data_type: the element type
 * @error: return location for a #GError, or %NULL
 *
 * Turns class numbers into rows with a one in that place and zeros elsewhere.
 *
 * Returns: (transfer full): a tensor with a new last axis of length @n_classes, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_one_hot (GTensor *self, gint64 n_classes, GTensorDataType *data_type, GError **error)
{
  return GT_INVOKE (one_hot, self, n_classes, data_type);
}
