/* Cutting a tensor into views. */

#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

/**
 * gtensor_unstack:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @n_tensors: (out) (optional): the length of @axis
 * @error: return location for a #GError, or %NULL
 *
 * Undoes gtensor_stack(). The parts are views, but those of a vector are single elements, and so copies.
 *
 * Returns: (array length=n_tensors) (transfer full): a part for each index of @axis, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor **
gtensor_unstack (GTensor *self, gint axis, gsize *n_tensors, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("unstack", error);
  GTensor **views = gt_check_usable (call, self) && gt_check_axis (call, &axis, self->array.rank)
                        ? gt_list_new (call, self->array.shape[axis])
                        : NULL;
  g_autoptr (GTensor) source =
      self->array.rank == 1 ? gt_astype (call, self, self->array.type) : g_object_ref (self);

  for (gint64 i = 0; views != NULL && i < self->array.shape[axis] && gt_check_not_cancelled (call);
       i++)
    views[i] = gt_index (call, source, axis, i);
  return gt_list_finish (call, views, n_tensors);
}

/**
 * gtensor_split:
 * @self: a #GTensor
 * @indices: (array length=n_indices) (nullable): where each part but the first begins, by the
 *   rules of gtensor_slice_axis()
 * @n_indices: the length of @indices
 * @axis: the axis; a negative one counts from the end
 * @n_tensors: (out) (optional): one more than @n_indices
 * @error: return location for a #GError, or %NULL
 *
 * Cuts an axis at some indices.
 *
 * Returns: (array length=n_tensors) (transfer full): a view of each part, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_split (GTensor *self,
               const gint64 *indices,
               gsize n_indices,
               gint axis,
               gsize *n_tensors,
               GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (indices != NULL || n_indices == 0, NULL);

  GtCall *call = GT_CALL ("split", error);
  GTensor **views = gt_check_axis (call, &axis, self->array.rank)
                        ? gt_list_new (call, (gint64) n_indices + 1)
                        : NULL;

  for (gsize i = 0; views != NULL && i <= n_indices && gt_check_not_cancelled (call); i++)
    {
      gint64 start = i > 0 ? indices[i - 1] : 0;
      gint64 length;

      gt_resolve_slice (call, self->array.shape[axis], &start,
                        i < n_indices ? indices[i] : G_MAXINT64, 1, &length);
      views[i] = gt_slice (call, self, axis, start, length, 1);
    }
  return gt_list_finish (call, views, n_tensors);
}

/**
 * gtensor_split_evenly:
 * @self: a #GTensor
 * @n_parts: how many parts
 * @axis: the axis; a negative one counts from the end
 * @n_tensors: (out) (optional): @n_parts again
 * @error: return location for a #GError, or %NULL
 *
 * Cuts an axis into parts of equal length, except that the first ones each get one of any elements
 * left over.
 *
 * Returns: (array length=n_tensors) (transfer full): a view of each part, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_split_evenly (GTensor *self, gint64 n_parts, gint axis, gsize *n_tensors, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("split_evenly", error);
  GTensor **views = NULL;

  if (n_parts < 1)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "can't make %" G_GINT64_FORMAT " parts",
               n_parts);
  else if (gt_check_axis (call, &axis, self->array.rank))
    views = gt_list_new (call, n_parts);

  for (gint64 i = 0, start = 0; views != NULL && i < n_parts && gt_check_not_cancelled (call); i++)
    {
      gint64 length = self->array.shape[axis] / n_parts + (i < self->array.shape[axis] % n_parts);

      views[i] = gt_slice (call, self, axis, start, length, 1);
      start += length;
    }
  return gt_list_finish (call, views, n_tensors);
}
