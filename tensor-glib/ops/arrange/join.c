/* Joining tensors: concat along an axis that they have, and stack along a new one. Each tensor is
 * assigned to its part of the result, and its gradient is the same part of the result's gradient. */

#include "ops/arrange/join.h"

#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

#include <tensor-glib/gtensor-arrange.h>

/**
 * SECTION:gtensor-arrange
 * @title: Arranging
 * @short_description: Joining, splitting, repeating and padding
 *
 * Tensors that are joined promote to a common type, and their dimension names must agree. In C,
 * free an array of tensors with gtensor_list_free().
 */

/* Where the tensors lie in the result. */
typedef struct
{
  gint axis;
  gboolean stacks;
  /* The index along @axis at which each tensor starts, and then the length of that axis. */
  gint64 starts[];
} Parts;

/* The view of @whole that belongs to tensor number @i. */
static GTensor *
view_part (GtCall *call, GTensor *whole, const Parts *parts, gsize i)
{
  gint64 start = parts->starts[i];

  return parts->stacks
             ? gt_index (call, whole, parts->axis, start)
             : gt_slice (call, whole, parts->axis, start, parts->starts[i + 1] - start, 1);
}

static void
backward_join (const GtBackward *step)
{
  for (guint i = 0; i < step->record->n_inputs && gt_check_not_cancelled (step->call); i++)
    if (step->wanted[i])
      step->results[i] = view_part (step->call, step->gradients[0], step->record->data, i);
}

static const GtRule join_rule = { .backward = backward_join };

/* Starts @layout with the shape and names that the tensors share. They may differ along @axis, which is
 * -1 if they may not differ at all. */
static gboolean
find_common_layout (
    GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis, GtLayout *layout)
{
  gt_layout_init_row_major (layout, tensors[0], 0);
  for (gsize i = 1; i < n_tensors; i++)
    {
      const GtArray *array = &tensors[i]->array;
      gboolean matches = array->rank == layout->rank;

      for (gint other = 0; other < layout->rank && matches; other++)
        {
          const gchar *name = gt_tensor_name (tensors[i], other);

          if (gt_names_conflict (layout->names[other], name))
            return gt_fail (call, NAME,
                            "dimension names %s and %s don't match (tensor %" G_GSIZE_FORMAT ")",
                            GT_NAMES (layout->names, layout->rank),
                            GT_NAMES (tensors[i]->names, array->rank), i);
          layout->names[other] = name != NULL ? name : layout->names[other];
          matches = other == axis || array->shape[other] == layout->shape[other];
        }
      if (!matches)
        return gt_fail (call, SHAPE, "shapes %s and %s don't match (tensor %" G_GSIZE_FORMAT ")",
                        GT_SHAPE (&tensors[0]->array), GT_SHAPE (array), i);
    }
  return gt_check_unique_names (call, layout);
}

/* Makes room for a new axis, which has no name and as yet no length. */
static void
insert_axis (GtLayout *layout, gint axis)
{
  gt_layout_append (layout, 0, 0, NULL);
  for (gint i = layout->rank - 1; i > axis; i--)
    {
      layout->shape[i] = layout->shape[i - 1];
      layout->names[i] = layout->names[i - 1];
    }
  layout->names[axis] = NULL;
}

/* Copies tensor number @i to its part of @whole. Most need no view, which would cost more than copying a
 * few thousand elements does. */
static void
copy_part (GtCall *call, GTensor *whole, const Parts *parts, gsize i, GTensor *tensor)
{
  const GtArray *array = &tensor->array;
  g_autoptr (GTensor) view = NULL;
  gint64 strides[GT_MAX_RANK];

  if (tensor->is_literal || tensor->device != whole->device)
    {
      view = view_part (call, whole, parts, i);
      GT_UNRECORDED (gt_assign (call, view, tensor));
      return;
    }
  if (gt_array_size (array) == 0)
    return;
  for (gint axis = 0; axis < array->rank; axis++)
    strides[axis] = whole->array.strides[axis + (parts->stacks && axis >= parts->axis)];
  gt_run_copy (
      call, gt_backend (whole),
      &(GtArray){ whole->array.storage,
                  whole->array.offset + parts->starts[i] * whole->array.strides[parts->axis],
                  whole->array.type, array->rank, array->shape, strides },
      array);
}

/* Whether the back end stacked the tensors along the last axis of @result, all at once. */
static gboolean
offer_interleaving (GtCall *call, GTensor *result, GTensor *const *tensors, gsize n_tensors)
{
  GtArray inputs[GT_MAX_STACKED_AT_ONCE];

  if (result == NULL || n_tensors > G_N_ELEMENTS (inputs) || gt_array_size (&result->array) == 0)
    return FALSE;
  for (gsize i = 0; i < n_tensors; i++)
    {
      if (tensors[i]->array.type != result->array.type || tensors[i]->device != result->device
          || tensors[i]->is_literal)
        return FALSE;
      inputs[i] = tensors[i]->array;
    }
  return gt_backend (result)->run (call, &(GtJob){ "interleave", &result->array, inputs, NULL });
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
static GTensor *
join (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis, gboolean stacks)
{
  gsize parts_size = sizeof (Parts) + (n_tensors + 1) * sizeof (gint64);
  g_autofree Parts *parts = NULL;
  gboolean is_done;
  GTensor *result;
  GtLayout layout;

  if (n_tensors == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "there are no tensors");
  if (!gt_check_all_usable (call, tensors, n_tensors)
      || !gt_check_rank (call, tensors[0]->array.rank + stacks)
      || !gt_check_axis (call, &axis, tensors[0]->array.rank + stacks)
      || !find_common_layout (call, tensors, n_tensors, stacks ? -1 : axis, &layout))
    return NULL;
  parts = g_malloc (parts_size);
  *parts = (Parts){ .axis = axis, .stacks = stacks };
  parts->starts[0] = 0;
  for (gsize i = 0; i < n_tensors; i++)
    if (__builtin_add_overflow (parts->starts[i], stacks ? 1 : tensors[i]->array.shape[axis],
                                &parts->starts[i + 1]))
      return gt_fail_null (call, OVERFLOW, "the length of axis %d overflows 64 bits", axis);
  if (stacks)
    insert_axis (&layout, axis);
  layout.shape[axis] = parts->starts[n_tensors];

  result = gt_tensor_allocate (call, gt_common_device (call, tensors, n_tensors),
                               gt_result_type (tensors, n_tensors), &layout, FALSE);
  is_done =
      stacks && axis == layout.rank - 1 && offer_interleaving (call, result, tensors, n_tensors);
  for (gsize i = 0; i < n_tensors && result != NULL && !is_done && gt_check_not_cancelled (call);
       i++)
    copy_part (call, result, parts, i, tensors[i]);
  gt_check_room_for (call, n_tensors, sizeof (GtEdge) + sizeof (gint64));
  gt_record_copy_data (gt_record (call, &join_rule, tensors, n_tensors, &result, 1), parts,
                       parts_size);
  return gt_finish (call, result);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

GTensor *
gt_concat (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis)
{
  return join (call, tensors, n_tensors, axis, FALSE);
}

GTensor *
gt_stack (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis)
{
  return join (call, tensors, n_tensors, axis, TRUE);
}

GT_DECLARE (concat, ((tensors, tensors), (loose_axis, axis, 0)))
{
  return gt_concat (call, tensors.items, tensors.length, axis);
}

/**
 * gtensor_concat:
 * @tensors: (array length=n_tensors): one or more tensors, whose shapes differ only along @axis
 * @n_tensors: the length of @tensors
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Joins tensors end to end.
 *
 * Returns: (transfer full): the joined tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_concat (GTensor *const *tensors, gsize n_tensors, gint axis, GError **error)
{
  return GT_INVOKE (concat, (GtTensors){ tensors, n_tensors }, axis);
}

GT_DECLARE (stack, ((tensors, tensors), (loose_axis, axis, 0)))
{
  return gt_stack (call, tensors.items, tensors.length, axis);
}

/**
 * gtensor_stack:
 * @tensors: (array length=n_tensors): one or more tensors of one shape
 * @n_tensors: the length of @tensors
 * @axis: the place of the new axis in the result
 * @error: return location for a #GError, or %NULL
 *
 * Joins tensors along a new axis.
 *
 * Returns: (transfer full): the joined tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_stack (GTensor *const *tensors, gsize n_tensors, gint axis, GError **error)
{
  return GT_INVOKE (stack, (GtTensors){ tensors, n_tensors }, axis);
}
