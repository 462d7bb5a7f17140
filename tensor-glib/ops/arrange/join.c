#include "ops/arrange/join.h"

#include "core/rules.h"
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

static gboolean
check_joinable (GtCall *call, GTensor *const *tensors, gsize n_tensors)
{
  return n_tensors > 0 ? gt_check_all_usable (call, tensors, n_tensors)
                       : gt_fail (call, INVALID_ARGUMENT, "there are no tensors");
}

/* Starts @layout with the shape and names that the tensors share, but for the length of @axis. */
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

static GTensor *
finish_join (GtCall *call,
             GTensor *result,
             GTensor *const *tensors,
             gsize n_tensors,
             gint axis,
             gboolean stacks)
{
  GtRecord *record;
  GtJoin *join;

  gt_check_room_for (call, n_tensors, sizeof (GtEdge) + sizeof (gint64));
  record = gt_record (call, &gt_join_rule, tensors, n_tensors, &result, 1);
  if (record == NULL)
    return gt_finish (call, result);
  record->data = join = g_malloc0 (sizeof *join + n_tensors * sizeof (gint64));
  record->free_data = g_free;
  join->axis = axis;
  join->stacks = stacks;
  for (gsize i = 1; i < n_tensors && !stacks; i++)
    join->starts[i] = join->starts[i - 1] + tensors[i - 1]->array.shape[axis];
  return result;
}

GTensor *
gt_concat (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis)
{
  GTensor *result;
  GtLayout layout;
  gint64 start = 0;

  if (!check_joinable (call, tensors, n_tensors)
      || !gt_check_axis (call, &axis, tensors[0]->array.rank)
      || !find_common_layout (call, tensors, n_tensors, axis, &layout))
    return NULL;
  for (gsize i = 1; i < n_tensors; i++)
    if (__builtin_add_overflow (layout.shape[axis], tensors[i]->array.shape[axis],
                                &layout.shape[axis]))
      return gt_fail_null (call, OVERFLOW, "the length of axis %d overflows 64 bits", axis);

  result = gt_tensor_allocate (call, gt_common_device (call, tensors, n_tensors),
                               gt_result_type (tensors, n_tensors), &layout, FALSE);
  for (gsize i = 0; i < n_tensors && gt_check_not_cancelled (call);
       start += tensors[i++]->array.shape[axis])
    {
      g_autoptr (GTensor) place =
          gt_slice (call, result, axis, start, tensors[i]->array.shape[axis], 1);

      GT_UNRECORDED (gt_assign (call, place, tensors[i]));
    }
  return finish_join (call, result, tensors, n_tensors, axis, FALSE);
}

GTensor *
gt_stack (GtCall *call, GTensor *const *tensors, gsize n_tensors, gint axis)
{
  GTensor *result;
  GtLayout common;
  GtLayout layout;

  if (!check_joinable (call, tensors, n_tensors)
      || !gt_check_rank (call, tensors[0]->array.rank + 1)
      || !gt_check_axis (call, &axis, tensors[0]->array.rank + 1)
      || !find_common_layout (call, tensors, n_tensors, -1, &common))
    return NULL;
  gt_layout_init (&layout, 0);
  for (gint i = 0; i <= common.rank; i++)
    gt_layout_append (&layout, i == axis ? (gint64) n_tensors : common.shape[i - (i > axis)], 0,
                      i == axis ? NULL : common.names[i - (i > axis)]);

  result = gt_tensor_allocate (call, gt_common_device (call, tensors, n_tensors),
                               gt_result_type (tensors, n_tensors), &layout, FALSE);
  for (gsize i = 0; i < n_tensors && gt_check_not_cancelled (call); i++)
    {
      g_autoptr (GTensor) place = gt_index (call, result, axis, (gint64) i);

      GT_UNRECORDED (gt_assign (call, place, tensors[i]));
    }
  return finish_join (call, result, tensors, n_tensors, axis, TRUE);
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
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  return gt_concat (GT_CALL ("concat", error), tensors, n_tensors, axis);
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
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  return gt_stack (GT_CALL ("stack", error), tensors, n_tensors, axis);
}
