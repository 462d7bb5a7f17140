/* Views that narrow or reverse an axis: slices, single indices and flips.
 *
 * A view is a new layout over its base's memory. For example, an f32 matrix of shape [3, 4] has the
 * byte strides [16, 4]. Its slice [:, 1::2] starts 4 bytes further on, and has the shape [3, 2] and the
 * strides [16, 8]. Every view here and in this folder's other files builds a GtLayout and passes it to
 * gt_tensor_view(). That records where the view lies in its base, so no view needs a gradient rule. */

#include "core/declaration.h"
#include "ops/create/range.h"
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

void
gt_layout_slice (GtLayout *layout, gint axis, gint64 start, gint64 length, gint64 step)
{
  layout->shape[axis] = length;
  if (length > 0)
    layout->offset += start * layout->strides[axis];
  /* In a slice of one element the step may be any number, and the product could overflow. */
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
gt_index (GtCall *call, GTensor *self, gint axis, gint64 index)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init_tensor (&layout, self, GT_AXIS (axis));
  layout.offset += index * self->array.strides[axis];
  return gt_tensor_view (self, &layout);
}

GT_DECLARE (slice_axis,
            ((tensor, self), (axis, axis), (integer, start), (integer, stop), (integer, step, 1)))
{
  gint64 length;

  if (!gt_resolve_slice (call, self->array.shape[axis], &start, stop, step, &length))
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
  return GT_INVOKE_AS (slice_axis, "slice", self, 0, start, stop, 1);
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
  return GT_INVOKE (slice_axis, self, axis, start, stop, step);
}

GT_DECLARE (index_axis, ((tensor, self), (axis, axis), (integer, index)))
{
  if (!gt_check_index (call, &index, axis, self->array.shape[axis]))
    return NULL;
  return gt_index (call, self, axis, index);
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
  return GT_INVOKE (index_axis, self, axis, index);
}

GT_DECLARE (flip, ((tensor, self), (axis_set, axes, GT_ALL_AXES)))
{
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  for (gint axis = 0; axis < layout.rank; axis++)
    if (axes.mask & GT_AXIS (axis))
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
  return GT_INVOKE (flip, self, GT_ALL_AXES);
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
  return GT_INVOKE (flip, self, GT_AXIS_SET (axes, n_axes));
}
