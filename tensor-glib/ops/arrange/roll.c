/* Rolling: the end of an axis is cut off, and joined to its start. */

#include "backends/arranging.h"
#include "core/declaration.h"
#include "ops/arrange/join.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

/* The equivalent shift in [0, @length). */
static gint64
wrap_shift (gint64 shift, gint64 length)
{
  return length > 0 ? shift % length + (shift % length < 0 ? length : 0) : 0;
}

static GTensor *
cut_and_join (GtCall *call, GTensor *self, gint axis, gint64 n_wrapped)
{
  gint64 length = self->array.shape[axis];
  g_autoptr (GTensor) front = gt_slice (call, self, axis, length - n_wrapped, n_wrapped, 1);
  g_autoptr (GTensor) back = gt_slice (call, self, axis, 0, length - n_wrapped, 1);

  return gt_concat (call, (GTensor *[]){ front, back }, 2, axis);
}

/* Rolls the @rolled axes, which are one or more. @shifts has a wrapped shift for every axis. */
static GTensor *
roll_by (GtCall *call, GTensor *self, GtAxes rolled, const gint64 *shifts)
{
  GTensor *result = NULL;
  GtLayout layout;

  if (self->device->is_cpu && !gt_is_tracked (self) && gt_array_size (&self->array) > 0)
    {
      gt_layout_init_row_major (&layout, self, 0);
      result = gt_allocate (call, self, self->array.type, &layout);
    }
  if (result != NULL
      && gt_backend (self)->run (
          call, &(GtJob){ "border", &result->array, &self->array,
                          &(GtBorderParameters){ shifts, GTENSOR_PAD_MODE_WRAP, NULL } }))
    return result;
  gt_replace (&result, g_object_ref (self));
  for (gint axis = 0; axis < self->array.rank && !call->failed; axis++)
    if (rolled & GT_AXIS (axis))
      gt_replace (&result, cut_and_join (call, result, axis, shifts[axis]));
  return gt_finish (call, result);
}

GT_DECLARE (roll, ((tensor, self), (integer, shift)))
{
  g_autoptr (GTensor) flat = gt_flatten (call, self);
  gint64 wrapped = wrap_shift (shift, gt_array_size (&self->array));
  g_autoptr (GTensor) rolled = flat != NULL ? roll_by (call, flat, GT_AXIS (0), &wrapped) : NULL;
  GtLayout layout;

  gt_layout_init_tensor (&layout, self, 0);
  return gt_reshape (call, rolled, &layout);
}

/**
 * gtensor_roll:
 * @self: a #GTensor
 * @shift: how many places toward the end; it may be negative
 * @error: return location for a #GError, or %NULL
 *
 * Shifts all elements in row-major order. Those that fall off one end come back at the other.
 *
 * Returns: (transfer full): the shifted copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_roll (GTensor *self, gint64 shift, GError **error)
{
  return GT_INVOKE (roll, self, shift);
}

/* An axis may be listed several times. Its shifts are added up, so that it is rolled once. */
GT_DECLARE (roll_axes, ((tensor, self), (integers, shifts), (axis_list, axes)))
{
  gint64 totals[GT_MAX_RANK] = { 0 };
  GtAxes rolled = 0;

  if (shifts.length != 1 && shifts.length != axes.length)
    return gt_fail_null (call, AXIS, "shifts %s don't match %" G_GSIZE_FORMAT " axes",
                         GT_LIST (shifts.items, shifts.length), axes.length);
  for (gsize i = 0; i < axes.length; i++)
    {
      gint axis = axes.items[i];
      gint64 length, shift;

      if (!gt_check_axis (call, &axis, self->array.rank))
        return NULL;
      length = self->array.shape[axis];
      shift = wrap_shift (shifts.items[shifts.length > 1 ? i : 0], length);
      totals[axis] = wrap_shift (totals[axis] - length + shift, length);
      rolled |= GT_AXIS (axis);
    }
  return rolled != 0 ? roll_by (call, self, rolled, totals)
                     : gt_astype (call, self, self->array.type);
}

/**
 * gtensor_roll_axes:
 * @self: a #GTensor
 * @shifts: (array length=n_shifts) (nullable): how many places along each of @axes, or one number
 *   for all
 * @n_shifts: the length of @shifts
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_roll(), along some axes.
 *
 * Returns: (transfer full): the shifted copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_roll_axes (GTensor *self,
                   const gint64 *shifts,
                   gsize n_shifts,
                   const gint *axes,
                   gsize n_axes,
                   GError **error)
{
  return GT_INVOKE_AS (roll_axes, "roll", self, (GtIntegers){ shifts, n_shifts },
                       (GtAxisList){ axes, n_axes });
}
