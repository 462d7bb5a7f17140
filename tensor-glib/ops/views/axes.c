/* Views for other operations to build on. */

#include "core/record.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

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
gt_gather_axes (GtCall *call, GTensor *self, const gint *axes, gsize n_axes, gboolean to_front)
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
gt_index (GtCall *call, GTensor *self, gint axis, gint64 index)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, GT_AXIS (axis));
  layout.offset += index * self->array.strides[axis];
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

GTensor *
gt_overlapping_view (GtCall *call, GTensor *self, const GtLayout *layout)
{
  g_autoptr (GTensor) view = gt_tensor_view (self, layout);

  if (!gt_array_overlaps_itself (&view->array))
    return g_steal_pointer (&view);
  view->is_mutable = FALSE;
  return view->record != NULL ? gt_astype (call, view, view->array.type) : g_steal_pointer (&view);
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

GTensor *
gt_bitcast (GtCall *call, GTensor *self, GtType type)
{
  GtLayout layout;
  GTensor *view;
  gint64 size;
  gint last;

  if (!gt_check_usable (call, self))
    return NULL;
  size = gt_type_size (self->array.type);
  last = self->array.rank - 1;
  gt_layout_init_tensor (&layout, self, 0);
  if (gt_type_size (type) != size)
    {
      if (last < 0
          || (layout.shape[last] > 1 && gt_array_size (&self->array) > 0
              && layout.strides[last] != size)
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

  if (type == self->array.type)
    return gt_tensor_view (self, &layout);
  view = GT_UNRECORDED (gt_tensor_view (self, &layout));
  view->array.type = type;
  GT_RECORD (call, NULL, view, self);
  return view;
}
