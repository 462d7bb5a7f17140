#include "ops/views/views.h"

#include <tensor-glib/gtensor-views.h>

/**
 * SECTION:gtensor-views
 * @title: Views
 * @short_description: Other ways to see the same memory
 *
 * A view copies nothing, takes constant time, and sees writes to its base. It keeps the memory
 * alive by itself. It is mutable if its base is, unless its elements overlap. An axis keeps its
 * name wherever it goes, and a new axis has none.
 */

static GTensor *
slice_axis (GtCall *call, GTensor *self, gint axis, gint64 start, gint64 stop, gint64 step)
{
  gint64 length;

  if (!gt_check_axis (call, &axis, self->array.rank)
      || !gt_resolve_slice (call, self->array.shape[axis], &start, stop, step, &length))
    return NULL;
  return gt_slice (call, self, axis, start, length, step);
}

/**
 * gtensor_slice:
 * @self: a #GTensor
 * @start: the first index
 * @stop: the index to end before
 * @error: return location for a #GError, or %NULL
 *
 * Takes a range of the first axis, as gtensor_slice_axis() does with a step of 1. In Vala this is
 * `tensor[start:stop]`.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_slice (GTensor *self, gint64 start, gint64 stop, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return slice_axis (GT_CALL ("slice", error), self, 0, start, stop, 1);
}

/**
 * gtensor_slice_axis:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @start: the first index
 * @stop: the index to end before
 * @step: the distance between indices, which may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Takes a range of one axis, by Python's rules: a negative end counts from the back, and one out
 * of range is clamped. So %G_MAXINT64 and %G_MININT64 stand for the open ends.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_slice_axis (
    GTensor *self, gint axis, gint64 start, gint64 stop, gint64 step, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return slice_axis (GT_CALL ("slice_axis", error), self, axis, start, stop, step);
}

/**
 * gtensor_index_axis:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @index: the index along @axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Picks one index of an axis, which then disappears.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_index_axis (GTensor *self, gint axis, gint64 index, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("index_axis", error);

  if (!gt_check_axis (call, &axis, self->array.rank)
      || !gt_check_index (call, &index, axis, self->array.shape[axis]))
    return NULL;
  return gt_index (call, self, axis, index);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("permute_dims", error);
  GtAxes set;

  if (n_axes != (gsize) self->array.rank)
    return gt_fail_null (call, AXIS, "%" G_GSIZE_FORMAT " axes for the %d dimensions of shape %s",
                         n_axes, self->array.rank, GT_SHAPE (&self->array));
  return gt_check_axes (call, axes, n_axes, self->array.rank, &set) ? gt_permute (call, self, axes)
                                                                    : NULL;
}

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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_transpose (GT_CALL ("transpose", error), self);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtAxes axes = 0;

  for (gint axis = 0; axis < self->array.rank; axis++)
    axes |= self->array.shape[axis] == 1 ? GT_AXIS (axis) : 0;
  return gt_drop_axes (GT_CALL ("squeeze", error), self, axes);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("squeeze", error);
  GtAxes set;

  if (!gt_check_axes (call, axes, n_axes, self->array.rank, &set))
    return NULL;
  for (gint axis = 0; axis < self->array.rank; axis++)
    if ((set & GT_AXIS (axis)) && self->array.shape[axis] != 1)
      return gt_fail_null (call, SHAPE,
                           "axis %d of shape %s has length %" G_GINT64_FORMAT ", not 1", axis,
                           GT_SHAPE (&self->array), self->array.shape[axis]);
  return gt_drop_axes (call, self, set);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("expand_dims", error);

  if (!gt_check_rank (call, self->array.rank + 1)
      || !gt_check_axis (call, &axis, self->array.rank + 1))
    return NULL;
  return gt_insert_axes (call, self, GT_AXIS (axis));
}

/**
 * gtensor_broadcast_to:
 * @self: a #GTensor
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Repeats the tensor along axes of length 1, and along new ones in front. The view is immutable if
 * anything is repeated.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_broadcast_to (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL ("broadcast_to", error);
  GtLayout target;

  return gt_layout_init_shape (call, &target, shape, n_dimensions)
             ? gt_broadcast_to (call, self, &target)
             : NULL;
}

static GTensor *
flip (GtCall *call, GTensor *self, GtAxes axes)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, 0);
  for (gint axis = 0; axis < layout.rank; axis++)
    if (axes & GT_AXIS (axis))
      gt_layout_slice (&layout, axis, layout.shape[axis] - 1, layout.shape[axis], -1);
  return gt_tensor_view (self, &layout);
}

/**
 * gtensor_flip:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Reverses the elements along every axis.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_flip (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return flip (GT_CALL ("flip", error), self, GT_EVERY_AXIS);
}

/**
 * gtensor_flip_axes:
 * @self: a #GTensor
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Reverses the elements along some axes.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_flip_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("flip", error);
  GtAxes set;

  return gt_check_axes (call, axes, n_axes, self->array.rank, &set) ? flip (call, self, set) : NULL;
}

/**
 * gtensor_diagonal:
 * @self: a #GTensor
 * @offset: which diagonal: 0 for the main one, positive for one above it
 * @axis1: the axis of the rows
 * @axis2: the axis of the columns
 * @error: return location for a #GError, or %NULL
 *
 * Takes a diagonal of the matrices that two axes form. Those axes disappear, and the diagonal
 * becomes the last one.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_diagonal (GTensor *self, gint64 offset, gint axis1, gint axis2, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_diagonal (GT_CALL ("diagonal", error), self, offset, axis1, axis2);
}

/**
 * gtensor_bitcast:
 * @self: a #GTensor
 * @data_type: the type to read the bytes as
 * @error: return location for a #GError, or %NULL
 *
 * Reads the same bytes as another type. If its size differs, the last axis must have no gaps, and
 * its length changes to match.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_bitcast (GTensor *self, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  return gt_bitcast (GT_CALL ("bitcast", error), self, gt_type_of (data_type));
}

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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_swap_last_axes (GT_CALL ("matrix_transpose", error), self);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (sources != NULL || n_sources == 0, NULL);
  g_return_val_if_fail (destinations != NULL || n_destinations == 0, NULL);

  GtCall *call = GT_CALL ("moveaxis", error);
  gint rank = self->array.rank;
  gint order[GT_MAX_RANK] = { 0 };
  GtAxes moved;
  GtAxes taken;

  if (n_sources != n_destinations)
    return gt_fail_null (call, AXIS,
                         "%" G_GSIZE_FORMAT " destinations for %" G_GSIZE_FORMAT " axes",
                         n_destinations, n_sources);
  if (!gt_check_axes (call, sources, n_sources, rank, &moved)
      || !gt_check_axes (call, destinations, n_destinations, rank, &taken))
    return NULL;

  for (gsize i = 0; i < n_sources; i++)
    order[gt_axis_from_start (destinations[i], rank)] = sources[i];
  for (gint place = 0; place < rank; place++)
    if (!(taken & GT_AXIS (place)))
      {
        order[place] = __builtin_ctzll (~moved);
        moved |= GT_AXIS (order[place]);
      }
  return gt_permute (call, self, order);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("expand_dims", error);
  GtAxes set;

  if (!gt_check_rank (call, self->array.rank + n_axes)
      || !gt_check_axes (call, axes, n_axes, self->array.rank + (gint) n_axes, &set))
    return NULL;
  return gt_insert_axes (call, self, set);
}

/**
 * gtensor_sliding_window:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @size: the elements in a window
 * @step: the distance from one window to the next
 * @error: return location for a #GError, or %NULL
 *
 * Slides a window along an axis. That axis then counts the windows, and a new last axis runs
 * within each. The view is immutable if the windows overlap.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sliding_window (GTensor *self, gint axis, gint64 size, gint64 step, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("sliding_window", error);
  GtLayout layout;

  if (!gt_check_usable (call, self) || !gt_check_axis (call, &axis, self->array.rank)
      || !gt_check_rank (call, self->array.rank + 1))
    return NULL;
  if (step < 1 || size < 1 || size > self->array.shape[axis])
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "windows of %" G_GINT64_FORMAT " in steps of %" G_GINT64_FORMAT
                         " don't fit axis %d of length %" G_GINT64_FORMAT,
                         size, step, axis, self->array.shape[axis]);

  gt_layout_init_tensor (&layout, self, 0);
  gt_layout_append (&layout, size, layout.strides[axis], NULL);
  gt_layout_slice (&layout, axis, 0, (layout.shape[axis] - size) / step + 1, step);
  if (!gt_check_size (call, &layout, self->array.type))
    return NULL;
  return step >= size || layout.shape[axis] == 1 ? gt_tensor_view (self, &layout)
                                                 : gt_overlapping_view (call, self, &layout);
}
