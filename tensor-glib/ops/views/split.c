/* Cutting a tensor along an axis into a list of views. */

#include "core/declaration.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

GT_DECLARE_LIST (unstack, ((tensor, self), (axis, axis, 0)))
{
  GTensor **views = gt_list_new (call, self->array.shape[axis]);
  g_autoptr (GTensor) source =
      self->array.rank == 1 ? gt_astype (call, self, self->array.type) : g_object_ref (self);

  for (gint64 i = 0; i < self->array.shape[axis] && gt_check_not_cancelled (call); i++)
    views[i] = gt_index (call, source, axis, i);
  return gt_list_finish (call, views, NULL);
}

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
  return gt_list_count (GT_INVOKE (unstack, self, axis), n_tensors);
}

GT_DECLARE_LIST (split, ((tensor, self), (integers, indices), (axis, axis, 0)))
{
  GTensor **views = gt_list_new (call, (gint64) indices.length + 1);

  for (gsize i = 0; i <= indices.length && gt_check_not_cancelled (call); i++)
    {
      gint64 start = i > 0 ? indices.items[i - 1] : 0;
      gint64 length;

      gt_resolve_slice (call, self->array.shape[axis], &start,
                        i < indices.length ? indices.items[i] : G_MAXINT64, 1, &length);
      views[i] = gt_slice (call, self, axis, start, length, 1);
    }
  return gt_list_finish (call, views, NULL);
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
  return gt_list_count (GT_INVOKE (split, self, (GtIntegers){ indices, n_indices }, axis),
                        n_tensors);
}

GT_DECLARE_LIST (split_evenly, ((tensor, self), (integer, n_parts), (axis, axis, 0)))
{
  GTensor **views;

  if (n_parts < 1)
    return gt_fail_null (call, INVALID_ARGUMENT, "can't make %" G_GINT64_FORMAT " parts", n_parts);
  views = gt_list_new (call, n_parts);
  for (gint64 i = 0, start = 0; i < n_parts && gt_check_not_cancelled (call); i++)
    {
      gint64 length = self->array.shape[axis] / n_parts + (i < self->array.shape[axis] % n_parts);

      views[i] = gt_slice (call, self, axis, start, length, 1);
      start += length;
    }
  return gt_list_finish (call, views, NULL);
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
  return gt_list_count (GT_INVOKE (split_evenly, self, n_parts, axis), n_tensors);
}
