/* Views that remove or insert axes of length 1. */

#include "core/declaration.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-views.h>

GTensor *
gt_drop_axes (GtCall *call, GTensor *self, GtAxes axes)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, axes);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_insert_axes (GtCall *call, GTensor *self, GtAxes axes)
{
  GtLayout layout;
  gint rank;

  if (!gt_check_usable (call, self))
    return NULL;
  rank = self->array.rank + __builtin_popcountll (axes);
  if (!gt_check_rank (call, rank))
    return NULL;

  gt_layout_init (&layout, self->array.offset);
  for (gint source = 0; layout.rank < rank;)
    if (axes & GT_AXIS (layout.rank))
      gt_layout_append (&layout, 1, 0, NULL);
    else
      gt_layout_append_axis (&layout, self, source++);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_append_axes (GtCall *call, GTensor *self, gint n_axes)
{
  if (!gt_check_usable (call, self) || !gt_check_rank (call, self->array.rank + n_axes))
    return NULL;
  return gt_insert_axes (
      call, self, GT_FIRST_AXES (self->array.rank + n_axes) & ~GT_FIRST_AXES (self->array.rank));
}

GTensor *
gt_restore_axes (GtCall *call, GTensor *self, GTensor *model, GtAxes axes)
{
  GtLayout layout;
  gint next;

  if (!gt_check_usable (call, self))
    return NULL;
  next = self->array.rank - __builtin_popcountll (~axes & GT_FIRST_AXES (model->array.rank));
  if (!gt_check_rank (call, next + model->array.rank))
    return NULL;
  gt_layout_init_tensor (&layout, self, ~GT_FIRST_AXES (next));
  for (gint axis = 0; axis < model->array.rank; axis++)
    if (axes & GT_AXIS (axis))
      gt_layout_append (&layout, 1, 0, gt_tensor_name (model, axis));
    else
      gt_layout_append_axis (&layout, self, next++);
  return gt_tensor_view (self, &layout);
}

/* An axis that the caller lists must have length 1. GT_ALL_AXES lists none, and passes over longer ones. */
GT_DECLARE (squeeze, ((tensor, self), (axis_set, axes, GT_ALL_AXES)))
{
  for (gint axis = 0; axis < self->array.rank; axis++)
    if ((axes.mask & GT_AXIS (axis)) && self->array.shape[axis] != 1)
      {
        if (axes.length > 0)
          return gt_fail_null (call, SHAPE,
                               "axis %d of shape %s has length %" G_GINT64_FORMAT ", not 1", axis,
                               GT_SHAPE (&self->array), self->array.shape[axis]);
        axes.mask &= ~GT_AXIS (axis);
      }
  return gt_drop_axes (call, self, axes.mask);
}

/**
 * gtensor_squeeze:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Removes every axis of length 1.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_squeeze (GTensor *self, GError **error)
{
  return GT_INVOKE (squeeze, self, GT_ALL_AXES);
}

/**
 * gtensor_squeeze_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Removes some axes, which must have length 1.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_squeeze_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error)
{
  return GT_INVOKE (squeeze, self, GT_AXIS_SET (axes, n_axes));
}

GT_DECLARE (expand_dims_axes, ((tensor, self), (axis_list, axes)))
{
  GtAxes set;

  if (!gt_check_rank (call, self->array.rank + axes.length)
      || !gt_check_axes (call, axes.items, axes.length, self->array.rank + (gint) axes.length,
                         &set))
    return NULL;
  return gt_insert_axes (call, self, set);
}

/**
 * gtensor_expand_dims_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the places of the new axes in the view
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_expand_dims(), for several axes.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_expand_dims_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error)
{
  return GT_INVOKE_AS (expand_dims_axes, "expand_dims", self, (GtAxisList){ axes, n_axes });
}

GT_DECLARE (expand_dims, ((tensor, self), (loose_axis, axis, 0)))
{
  return invoke_expand_dims_axes (call, self, (GtAxisList){ &axis, 1 });
}

/**
 * gtensor_expand_dims:
 * @self: a #GTensor
 * @axis: the place of the new axis in the view; -1 is the last
 * @error: return location for a #GError, or %NULL
 *
 * Adds an axis of length 1.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_expand_dims (GTensor *self, gint axis, GError **error)
{
  return GT_INVOKE (expand_dims, self, axis);
}
