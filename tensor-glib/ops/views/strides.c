/* Views with an axis whose stride is new: diagonals, sliding windows and bit casts. */

#include "core/declaration.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-views.h>

GT_DECLARE (diagonal, ((tensor, self), (integer, offset, 0), (axis, axis1, -2), (axis, axis2, -1)))
{
  const GtArray *array = &self->array;
  gint64 length =
      MAX (MIN (array->shape[axis1] + MIN (offset, 0), array->shape[axis2] - MAX (offset, 0)), 0);
  GtLayout layout;
  GtAxes both;

  if (!gt_check_axes (call, (gint[]){ axis1, axis2 }, 2, array->rank, &both))
    return NULL;
  gt_layout_init_tensor (&layout, self, both);
  if (length > 0)
    layout.offset += offset > 0 ? offset * array->strides[axis2] : -offset * array->strides[axis1];
  gt_layout_append (&layout, length, length > 1 ? array->strides[axis1] + array->strides[axis2] : 0,
                    NULL);
  return gt_tensor_view (self, &layout);
}

GTensor *
gt_diagonal (GtCall *call, GTensor *self, gint64 offset, gint axis1, gint axis2)
{
  return invoke_diagonal (call, self, offset, axis1, axis2);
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
  return GT_INVOKE (diagonal, self, offset, axis1, axis2);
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

GT_DECLARE (sliding_window, ((tensor, self), (axis, axis), (integer, size), (integer, step, 1)))
{
  GtLayout layout;

  if (!gt_check_rank (call, self->array.rank + 1))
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
  return GT_INVOKE (sliding_window, self, axis, size, step);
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
  /* The record has no rule, so a backward pass that reaches it fails. */
  view = GT_UNRECORDED (gt_tensor_view (self, &layout));
  view->array.type = type;
  GT_RECORD (call, NULL, view, self);
  return view;
}

GT_DECLARE (bitcast, ((tensor, self), (data_type, data_type)))
{
  return gt_bitcast (call, self, gt_type_of (data_type));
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
  return GT_INVOKE (bitcast, self, data_type);
}
