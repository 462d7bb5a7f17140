/* Rolling: the end of an axis is cut off, and joined to its start. */

#include "core/declaration.h"
#include "ops/arrange/join.h"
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
roll_axis (GtCall *call, GTensor *self, gint axis, gint64 shift)
{
  gint64 length = self->array.shape[axis];
  gint64 n_wrapped = wrap_shift (shift, length);
  g_autoptr (GTensor) front = gt_slice (call, self, axis, length - n_wrapped, n_wrapped, 1);
  g_autoptr (GTensor) back = gt_slice (call, self, axis, 0, length - n_wrapped, 1);

  return gt_concat (call, (GTensor *[]){ front, back }, 2, axis);
}

GT_DECLARE (roll, ((tensor, self), (integer, shift)))
{
  g_autoptr (GTensor) flat = gt_flatten (call, self);
  g_autoptr (GTensor) rolled = flat != NULL ? roll_axis (call, flat, 0, shift) : NULL;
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
  GTensor *result;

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
  result = rolled != 0 ? g_object_ref (self) : gt_astype (call, self, self->array.type);
  for (gint axis = 0; axis < self->array.rank && !call->failed; axis++)
    if (rolled & GT_AXIS (axis))
      gt_replace (&result, roll_axis (call, result, axis, totals[axis]));
  return result;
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
  return invoke_roll_axes (GT_CALL ("roll", error), self, (GtIntegers){ shifts, n_shifts },
                           (GtAxisList){ axes, n_axes });
}
