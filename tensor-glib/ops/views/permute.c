/* Views that put the axes in another order. */

#include "core/declaration.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-views.h>

GTensor *
gt_permute (GtCall *call, GTensor *self, const gint *order)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init (&layout, self->array.offset);
  for (gint axis = 0; axis < self->array.rank; axis++)
    gt_layout_append_axis (&layout, self, gt_axis_from_start (order[axis], self->array.rank));
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_transpose (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init (&layout, self->array.offset);
  for (gint axis = self->array.rank - 1; axis >= 0; axis--)
    gt_layout_append_axis (&layout, self, axis);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_swap_last_axes (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (!gt_check_matrices (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, GT_AXIS (self->array.rank - 2));
  gt_layout_append_axis (&layout, self, self->array.rank - 2);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_group_axes (GtCall *call, GTensor *self, const gint *axes, gsize n_axes, gboolean to_front)
{
  gint rank = self->array.rank;
  GtLayout layout;
  GtAxes set;

  if (!gt_check_usable (call, self) || !gt_check_axes (call, axes, n_axes, rank, &set))
    return NULL;
  gt_layout_init_tensor (&layout, self, to_front ? GT_EVERY_AXIS : set);
  for (gsize i = 0; i < n_axes; i++)
    gt_layout_append_axis (&layout, self, gt_axis_from_start (axes[i], rank));
  gt_layout_append_others (&layout, self, to_front ? set : GT_EVERY_AXIS);
  return gt_tensor_view (self, &layout);
}

GT_DECLARE (permute_dims, ((tensor, self), (axis_list, axes)))
{
  GtAxes set;

  if (axes.length != (gsize) self->array.rank)
    return gt_fail_null (call, AXIS, "%" G_GSIZE_FORMAT " axes for the %d dimensions of shape %s",
                         axes.length, self->array.rank, GT_SHAPE (&self->array));
  if (!gt_check_axes (call, axes.items, axes.length, self->array.rank, &set))
    return NULL;
  return gt_permute (call, self, axes.items);
}

/**
 * gtensor_permute_dims:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): for each axis of the view, the axis of @self that it is
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Reorders the axes.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_permute_dims (GTensor *self, const gint *axes, gsize n_axes, GError **error)
{
  return GT_INVOKE (permute_dims, self, (GtAxisList){ axes, n_axes });
}

GT_DECLARE (transpose, ((tensor, self))) { return gt_transpose (call, self); }

/**
 * gtensor_transpose:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Reverses the order of all axes.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_transpose (GTensor *self, GError **error)
{
  return GT_INVOKE (transpose, self);
}

GT_DECLARE (matrix_transpose, ((tensor, self))) { return gt_swap_last_axes (call, self); }

/**
 * gtensor_matrix_transpose:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Swaps the last two axes, which transposes each matrix of a batch.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matrix_transpose (GTensor *self, GError **error)
{
  return GT_INVOKE (matrix_transpose, self);
}

GT_DECLARE (moveaxis, ((tensor, self), (axis_list, sources), (axis_list, destinations)))
{
  gint rank = self->array.rank;
  gint order[GT_MAX_RANK] = { 0 };
  GtAxes moved;
  GtAxes taken;

  if (sources.length != destinations.length)
    return gt_fail_null (call, AXIS,
                         "%" G_GSIZE_FORMAT " destinations for %" G_GSIZE_FORMAT " axes",
                         destinations.length, sources.length);
  if (!gt_check_axes (call, sources.items, sources.length, rank, &moved)
      || !gt_check_axes (call, destinations.items, destinations.length, rank, &taken))
    return NULL;

  for (gsize i = 0; i < sources.length; i++)
    order[gt_axis_from_start (destinations.items[i], rank)] = sources.items[i];
  /* Each place that is still free takes the lowest axis that has no place yet. */
  for (gint place = 0; place < rank; place++)
    if (!(taken & GT_AXIS (place)))
      {
        order[place] = __builtin_ctzll (~moved);
        moved |= GT_AXIS (order[place]);
      }
  return gt_permute (call, self, order);
}

/**
 * gtensor_moveaxis:
 * @self: a #GTensor
 * @sources: (array length=n_sources) (nullable): the axes to move
 * @n_sources: the length of @sources
 * @destinations: (array length=n_destinations) (nullable): the place of each in the view
 * @n_destinations: the length of @destinations
 * @error: return location for a #GError, or %NULL
 *
 * Moves some axes, leaving the others in their order.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_moveaxis (GTensor *self,
                  const gint *sources,
                  gsize n_sources,
                  const gint *destinations,
                  gsize n_destinations,
                  GError **error)
{
  return GT_INVOKE (moveaxis, self, (GtAxisList){ sources, n_sources },
                    (GtAxisList){ destinations, n_destinations });
}
