#include "ops/views.h"

#include "ops/range.h"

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

void
gt_layout_slice (GtLayout *layout, gint axis, gint64 start, gint64 length, gint64 step)
{
  layout->shape[axis] = length;
  if (length > 0)
    layout->offset += start * layout->strides[axis];
  /* A step is only known to be small enough to multiply by when it is taken. */
  if (length > 1)
    layout->strides[axis] *= step;
}

GTensor *
gt_slice (GtCall *call, GTensor *self, gint axis, gint64 start, gint64 length, gint64 step)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, 0);
  gt_layout_slice (&layout, axis, start, length, step);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_permute (GtCall *call, GTensor *self, const gint *order)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init (&layout, self->array.offset);
  for (gint axis = 0; axis < self->array.rank; axis++)
    gt_layout_append_axis (&layout, self, order[axis] + (order[axis] < 0 ? self->array.rank : 0));
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_unnamed (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  if (self->names == NULL)
    return g_object_ref (self);
  gt_layout_init_tensor (&layout, self, 0);
  gt_layout_set_names (call, &layout, NULL, 0);
  return gt_tensor_view (self, &layout);
}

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
gt_diagonal (GtCall *call, GTensor *self, gint64 offset, gint axis1, gint axis2)
{
  const GtArray *array;
  GtLayout layout;
  GtAxes both;
  gint64 length;

  if (!gt_check_usable (call, self)
      || !gt_check_axes (call, (gint[]){ axis1, axis2 }, 2, self->array.rank, &both))
    return NULL;
  array = &self->array;
  gt_check_axis (call, &axis1, array->rank);
  gt_check_axis (call, &axis2, array->rank);
  length =
      MAX (MIN (array->shape[axis1] + MIN (offset, 0), array->shape[axis2] - MAX (offset, 0)), 0);

  gt_layout_init_tensor (&layout, self, both);
  if (length > 0)
    layout.offset += offset > 0 ? offset * array->strides[axis2] : -offset * array->strides[axis1];
  gt_layout_append (&layout, length, length > 1 ? array->strides[axis1] + array->strides[axis2] : 0,
                    NULL);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_broadcast_to (GtCall *call, GTensor *self, const GtLayout *target)
{
  GtLayout layout;
  GTensor *view;

  if (!gt_check_usable (call, self)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (self), gt_layout_dimensions (target))
      || !gt_check_size (call, target, self->array.type))
    return NULL;

  gt_broadcast (call,
                (GtDimensions[]){ gt_tensor_dimensions (self), gt_layout_dimensions (target) }, 2,
                &layout);
  layout.offset = self->array.offset;
  for (gint axis = 0; axis < layout.rank; axis++)
    layout.strides[axis] = gt_array_broadcast_stride (&self->array, layout.rank, axis);
  view = gt_tensor_view (self, &layout);
  view->is_mutable &= gt_array_size (&view->array) <= gt_array_size (&self->array);
  return view;
}

static gint64
clamp_end (gint64 end, gint64 length, gint64 step)
{
  gint64 counted = end < 0 ? end + length : end;

  return step > 0 ? CLAMP (counted, 0, length) : CLAMP (counted, -1, length - 1);
}

gboolean
gt_resolve_slice (
    GtCall *call, gint64 length, gint64 *start, gint64 stop, gint64 step, gint64 *n_elements)
{
  if (step == 0)
    return gt_fail (call, INVALID_ARGUMENT, "the step of a slice is 0");
  *start = clamp_end (*start, length, step);
  *n_elements = (gint64) gt_range_length (*start, clamp_end (stop, length, step), step);
  return TRUE;
}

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
  GtLayout layout;

  if (!gt_check_usable (call, self) || !gt_check_axis (call, &axis, self->array.rank)
      || !gt_check_index (call, &index, axis, self->array.shape[axis]))
    return NULL;
  gt_layout_init_tensor (&layout, self, GT_AXIS (axis));
  layout.offset += index * self->array.strides[axis];
  return gt_tensor_view (self, &layout);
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

  gint order[GT_MAX_RANK] = { 0 };

  for (gint axis = 0; axis < self->array.rank; axis++)
    order[axis] = self->array.rank - 1 - axis;
  return gt_permute (GT_CALL ("transpose", error), self, order);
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

  GtCall *call = GT_CALL ("bitcast", error);
  GtType type = gt_type_of (data_type);
  gint64 size = gt_type_size (self->array.type);
  gint last = self->array.rank - 1;
  GtLayout layout;
  GTensor *view;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, 0);
  if (gt_type_size (type) != size)
    {
      if (last < 0 || (layout.shape[last] > 1 && layout.strides[last] != size)
          || layout.shape[last] * size % gt_type_size (type) != 0)
        return gt_fail_null (
            call, SHAPE,
            "%s of shape %s with strides %s has no last axis that is a packed run of %s",
            gt_type_name (self->array.type), GT_SHAPE (&layout),
            GT_LIST (layout.strides, layout.rank), gt_type_name (type));
      layout.shape[last] = layout.shape[last] * size / gt_type_size (type);
      layout.strides[last] = gt_type_size (type);
      if (!gt_check_size (call, &layout, type))
        return NULL;
    }

  view = gt_tensor_view (self, &layout);
  view->array.type = type;
  return view;
}
