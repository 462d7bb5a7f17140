/* Copies and casts: new tensors with the elements of another. */

#include "ops/data/copy.h"

#include "core/declaration.h"
#include "ops/data/allocate.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-copy.h>

/**
 * SECTION:gtensor-copy
 * @title: Copying and writing
 * @short_description: Copies, casts, fills and assignment
 *
 * To write to part of a tensor, write to a view of that part.
 */

/* The gradient passes straight through. The backward pass casts it to the type of the source. */
static void
backward_copy (const GtBackward *step)
{
  step->results[0] = g_object_ref (step->gradients[0]);
}

static const GtRule copy_rule = { .backward = backward_copy };

/* Copies @source into the new tensor @result, and gives that. */
static GTensor *
copy_into (GtCall *call, GTensor *result, GTensor *source)
{
  if (result != NULL)
    gt_run_copy (call, gt_backend (result), &result->array, &source->array);
  if (gt_is_tracked (source))
    GT_RECORD (call, &copy_rule, result, source);
  return gt_finish (call, result);
}

GTensor *
gt_copy (GtCall *call, GTensor *self, GtType type, GTensorOrder order)
{
  GtLayout layout;

  if (!gt_check_usable (call, self)
      || !gt_check_choice (call, "order", order, GTENSOR_ORDER_COLUMN_MAJOR))
    return NULL;
  gt_layout_init_row_major (&layout, self, 0);
  /* Only the order of these strides counts, since allocating packs them. */
  for (gint axis = 0; axis < layout.rank && order == GTENSOR_ORDER_COLUMN_MAJOR; axis++)
    layout.strides[axis] = axis;
  return copy_into (call, gt_allocate (call, self, type, &layout), self);
}

GTensor *
gt_astype (GtCall *call, GTensor *self, GtType type)
{
  return copy_into (call, gt_allocate_like (call, self, type), self);
}

GTensor *
gt_copy_element (GtCall *call, GTensor *self, gint64 offset)
{
  GtArray element = { .storage = self->array.storage, .offset = offset, .type = self->array.type };
  GtLayout layout;
  GTensor *result;

  gt_layout_init (&layout, offset);
  /* Only a gradient needs a view, which takes as long to make as the copy does. */
  if (gt_is_tracked (self))
    {
      g_autoptr (GTensor) view = gt_tensor_view (self, &layout);

      return gt_astype (call, view, element.type);
    }
  result = gt_allocate (call, self, element.type, &layout);
  if (result != NULL)
    gt_run_copy (call, gt_backend (result), &result->array, &element);
  return gt_finish (call, result);
}

GTensor *
gt_as_type (GtCall *call, GTensor *self, GtType type)
{
  if (!gt_check_usable (call, self))
    return NULL;
  return self->array.type == type ? g_object_ref (self) : gt_astype (call, self, type);
}

GTensor *
gt_as_packed (GtCall *call, GTensor *self, GtType type)
{
  if (!gt_check_usable (call, self))
    return NULL;
  if (self->array.type == type && gt_array_is_row_major (&self->array)
      && gt_array_is_aligned (&self->array))
    return g_object_ref (self);
  return gt_copy (call, self, type, GTENSOR_ORDER_ROW_MAJOR);
}

GT_DECLARE (copy, ((tensor, self), (choice, order, GTENSOR_ORDER_ROW_MAJOR)))
{
  return gt_copy (call, self, self->array.type, order);
}

/**
 * gtensor_copy:
 * @self: a #GTensor
 * @order: the order of the copy's elements in memory
 * @error: return location for a #GError, or %NULL
 *
 * Copies the elements and names into a mutable tensor with no gaps.
 *
 * Returns: (transfer full): the copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_copy (GTensor *self, GTensorOrder order, GError **error)
{
  return GT_INVOKE (copy, self, order);
}

GT_DECLARE (astype, ((tensor, self), (data_type, data_type)))
{
  return gt_astype (call, self, gt_type_of (data_type));
}

/**
 * gtensor_astype:
 * @self: a #GTensor
 * @data_type: the type to convert to
 * @error: return location for a #GError, or %NULL
 *
 * Copies the tensor as another type, keeping its names and the order of its axes in memory.
 *
 * - To a float, a value is rounded once, to nearest with ties to even.
 * - From a float to an integer, it is truncated and saturated, and NaN gives 0.
 * - From one integer to another, it wraps.
 * - From complex to real, the imaginary part is dropped.
 * - To bool, it is true unless it is zero.
 *
 * Returns: (transfer full): the copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_astype (GTensor *self, GTensorDataType *data_type, GError **error)
{
  return GT_INVOKE (astype, self, data_type);
}
