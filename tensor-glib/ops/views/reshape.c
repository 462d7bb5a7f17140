/* Giving the same elements another shape: as a view where the strides allow one, or else as a copy. */

#include "ops/views/reshape.h"

#include "core/declaration.h"
#include "ops/data/copy.h"

#include <tensor-glib/gtensor-views.h>

/* Sets the strides with which @layout shows the elements of @array, or gives FALSE if there are none.
 * Both shapes are walked from the back. Old axes that follow each other in memory form a run, and a new
 * axis has a stride only if it lies within one run. */
static gboolean
find_strides (const GtArray *array, GtLayout *layout)
{
  gint source = array->rank;
  gint64 stride = gt_type_size (array->type);
  gint64 left_in_run = 1;

  if (gt_array_size (array) == 0)
    {
      memset (layout->strides, 0, layout->rank * sizeof *layout->strides);
      gt_layout_pack (layout, array->type);
      return TRUE;
    }

  for (gint axis = layout->rank - 1; axis >= 0; axis--)
    {
      while (left_in_run % layout->shape[axis] != 0)
        {
          source--;
          if (array->shape[source] == 1)
            continue;
          if (left_in_run == 1)
            stride = array->strides[source];
          else if ((guint64) array->strides[source] != (guint64) stride * left_in_run)
            return FALSE;
          left_in_run *= array->shape[source];
        }
      layout->strides[axis] = stride;
      left_in_run /= layout->shape[axis];
      stride = (gint64) ((guint64) stride * layout->shape[axis]);
    }
  return TRUE;
}

GTensor *
gt_reshape (GtCall *call, GTensor *self, GtLayout *layout)
{
  g_autoptr (GTensor) copy = NULL;

  if (!gt_check_usable (call, self) || !gt_check_size (call, layout, self->array.type))
    return NULL;
  layout->offset = self->array.offset;
  if (find_strides (&self->array, layout))
    return gt_tensor_view (self, layout);
  /* A row-major copy has strides for any shape. */
  copy = gt_copy (call, self, self->array.type, GTENSOR_ORDER_ROW_MAJOR);
  return gt_reshape (call, copy, layout);
}

GTensor *
gt_stack_rows (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, gt_product (self->array.shape, self->array.rank - 1), 0, NULL);
  gt_layout_append (&layout, self->array.shape[self->array.rank - 1], 0, NULL);
  return gt_reshape (call, self, &layout);
}

GTensor *
gt_move_before_rows (GtCall *call, GTensor *matrices, GtAxes axes)
{
  GtAxes last_two;
  GtLayout layout;

  if (!gt_check_usable (call, matrices))
    return NULL;
  last_two = ~GT_FIRST_AXES (matrices->array.rank - 2);
  gt_layout_init_tensor (&layout, matrices, axes | last_two);
  gt_layout_append_others (&layout, matrices, ~axes);
  gt_layout_append_others (&layout, matrices, ~last_two);
  gt_layout_set_names (call, &layout, NULL, 0);
  return gt_tensor_view (matrices, &layout);
}

GTensor *
gt_stack_matrices (GtCall *call, GTensor *matrices, GtAxes axes)
{
  g_autoptr (GTensor) moved = gt_move_before_rows (call, matrices, axes);
  GtLayout layout;

  if (moved == NULL)
    return NULL;
  gt_layout_init_shape (call, &layout, matrices->array.shape, matrices->array.rank);
  for (gint axis = 0; axis < layout.rank - 2; axis++)
    if (axes & GT_AXIS (axis))
      {
        layout.shape[layout.rank - 2] *= layout.shape[axis];
        layout.shape[axis] = 1;
      }
  return gt_reshape (call, moved, &layout);
}

GTensor *
gt_flatten (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (!gt_check_usable (call, self))
    return NULL;
  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, gt_array_size (&self->array), 0,
                    self->array.rank == 1 ? gt_tensor_name (self, 0) : NULL);
  return gt_reshape (call, self, &layout);
}

/* An axis passes through a reshape if it keeps its length and the number of elements before it. */
static void
carry_names (GTensor *self, GtLayout *layout)
{
  gint next = 0;

  for (gint source = 0; source < self->array.rank && self->names != NULL; source++)
    for (gint axis = next; axis < layout->rank; axis++)
      if (layout->shape[axis] == self->array.shape[source]
          && gt_product (layout->shape, axis) == gt_product (self->array.shape, source))
        {
          layout->names[axis] = self->names[source];
          next = axis + 1;
          break;
        }
}

/* Starts @layout with the shape that a user asked for, in which one length may be -1. */
static gboolean
resolve_shape (
    GtCall *call, GTensor *self, const gint64 *shape, gsize n_dimensions, GtLayout *layout)
{
  gint64 size = gt_array_size (&self->array);
  gint64 known;
  gint open = -1;

  gt_layout_init (layout, 0);
  if (!gt_check_rank (call, n_dimensions))
    return FALSE;
  for (gint axis = 0; axis < (gint) n_dimensions; axis++)
    {
      if (shape[axis] < -1 || (shape[axis] == -1 && open >= 0))
        return gt_fail (call, SHAPE,
                        "shape %s has a negative dimension other than one -1 (axis %d)",
                        GT_LIST (shape, n_dimensions), axis);
      open = shape[axis] == -1 ? axis : open;
      gt_layout_append (layout, ABS (shape[axis]), 0, NULL);
    }
  if (!gt_check_size (call, layout, self->array.type))
    return FALSE;

  known = gt_product (layout->shape, layout->rank);
  if (open < 0 ? known != size : known == 0 || size % known != 0)
    return gt_fail (call, SHAPE,
                    "the %" G_GINT64_FORMAT " elements of shape %s don't make shape %s", size,
                    GT_SHAPE (&self->array), GT_LIST (shape, n_dimensions));
  if (open >= 0)
    layout->shape[open] = size / known;
  carry_names (self, layout);
  return TRUE;
}

GT_DECLARE (reshape, ((tensor, self), (integers, shape)))
{
  GtLayout layout;

  resolve_shape (call, self, shape.items, shape.length, &layout);
  return gt_reshape (call, self, &layout);
}

/**
 * gtensor_reshape:
 * @self: a #GTensor
 * @shape: (array length=n_dimensions) (nullable): the new shape, in which one length may be -1 for
 *   whatever is left
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Gives the elements another shape, taking them in row-major order whatever their order in memory.
 * An axis that passes through whole keeps its name.
 *
 * Returns: (transfer full): a view if the strides allow one, and otherwise a copy, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reshape (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return GT_INVOKE (reshape, self, (GtIntegers){ shape, n_dimensions });
}

GT_DECLARE (reshape_view, ((tensor, self), (integers, shape)))
{
  GtLayout layout;

  if (resolve_shape (call, self, shape.items, shape.length, &layout)
      && !find_strides (&self->array, &layout))
    return gt_fail_null (call, SHAPE, "shape %s with strides %s can't be seen as %s without a copy",
                         GT_SHAPE (&self->array), GT_LIST (self->array.strides, self->array.rank),
                         GT_SHAPE (&layout));
  return gt_reshape (call, self, &layout);
}

/**
 * gtensor_reshape_view:
 * @self: a #GTensor
 * @shape: (array length=n_dimensions) (nullable): as for gtensor_reshape()
 * @n_dimensions: the length of @shape
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_reshape(), but fails rather than copy. Use it for a view to write through.
 *
 * Returns: (transfer full): the view, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reshape_view (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error)
{
  return GT_INVOKE (reshape_view, self, (GtIntegers){ shape, n_dimensions });
}

GT_DECLARE (flatten, ((tensor, self))) { return gt_flatten (call, self); }

/**
 * gtensor_flatten:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Reshapes to one axis.
 *
 * Returns: (transfer full): a view if the strides allow one, and otherwise a copy, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_flatten (GTensor *self, GError **error)
{
  return GT_INVOKE (flatten, self);
}
