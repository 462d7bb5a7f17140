/* Padding. Unless the back end does it in one job, the tensor is assigned to the middle of the
 * result, and the borders are then filled one axis at a time: with a constant, or with copies of what
 * is there already. For example, reflecting [a, b, c] by 5 at the end first mirrors b, which completes
 * the period [a, b, c, b], and then copies that period to give [a, b, c, b, a, b, c, b]. */

#include "ops/arrange/pad.h"

#include "backends/arranging.h"
#include "core/declaration.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/indexing/region.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

/* Copies @n slices along @axis. The targets start at index @to. The sources start at @from and are
 * @step apart; a step of 0 repeats one slice. */
static void
copy_places (GtCall *call, GTensor *line, gint axis, gint64 to, gint64 from, gint64 step, gint64 n)
{
  g_autoptr (GTensor) target = gt_slice (call, line, axis, to, n, 1);
  g_autoptr (GTensor) source =
      gt_slice (call, line, axis, from, step != 0 ? n : 1, step != 0 ? step : 1);

  gt_assign (call, target, source);
}

/* Fills the rest of @line along @axis from its first @length slices. */
static void
extend (GtCall *call, GTensor *line, gint axis, gint64 length, GTensorPadMode mode)
{
  gint64 end = line->array.shape[axis];
  gint64 n_skipped = mode == GTENSOR_PAD_MODE_REFLECT;
  gint64 n_mirrored =
      mode == GTENSOR_PAD_MODE_WRAP ? 0 : MIN (length - 2 * n_skipped, end - length);

  if (mode == GTENSOR_PAD_MODE_EDGE)
    {
      copy_places (call, line, axis, length, length - 1, 0, end - length);
      return;
    }
  if (n_mirrored > 0)
    {
      copy_places (call, line, axis, length, length - 1 - n_skipped, -1, n_mirrored);
      length += n_mirrored;
    }
  /* The filled part is now one whole period, and each copy doubles it. */
  for (; length < end; length += MIN (length, end - length))
    copy_places (call, line, axis, length, 0, 1, MIN (length, end - length));
}

/* @whole is padded along @axis, and the places between its borders are already filled in. */
static void
fill_borders (GtCall *call,
              GTensor *whole,
              gint axis,
              const gint64 widths[2],
              GTensorPadMode mode,
              const GTensorScalar *value)
{
  gint64 length = whole->array.shape[axis] - widths[0] - widths[1];

  for (gint side = 0; side < 2 && gt_array_size (&whole->array) > 0; side++)
    {
      g_autoptr (GTensor) part = NULL;

      if (widths[side] == 0)
        continue;
      if (mode == GTENSOR_PAD_MODE_CONSTANT)
        {
          part = gt_slice (call, whole, axis, side * (widths[0] + length), widths[side], 1);
          gt_fill (call, part, value);
          continue;
        }
      /* extend() fills a border at the end, so the border at the start is given to it reversed. */
      part = gt_slice (call, whole, axis, widths[0] + (side == 0 ? length - 1 : 0),
                       length + widths[side], side == 0 ? -1 : 1);
      if (part != NULL)
        extend (call, part, axis, length, mode);
    }
}

/* Whether the back end padded @self into @result. */
static gboolean
offer_border (GtCall *call,
              GTensor *result,
              GTensor *self,
              const gint64 *widths,
              GTensorPadMode mode,
              const GTensorScalar *value)
{
  gint64 before[GT_MAX_RANK];
  GtElement element = { 0 };

  /* A value that has no border to fill isn't checked. */
  if (gt_array_size (&self->array) == 0
      || gt_array_size (&self->array) == gt_array_size (&result->array))
    return FALSE;
  if (mode == GTENSOR_PAD_MODE_CONSTANT)
    {
      if (!gt_check_storable (call, value, self->array.type))
        return FALSE;
      gt_scalar_store (value, self->array.type, &element);
    }
  for (gsize axis = 0; axis < (gsize) self->array.rank; axis++)
    before[axis] = widths[2 * axis];
  return gt_backend (self)->run (call, &(GtJob){ "border", &result->array, &self->array,
                                                 &(GtBorderParameters){ before, mode, &element } });
}

/* @widths has two numbers for each axis. */
static GTensor *
pad (GtCall *call,
     GTensor *self,
     const gint64 *widths,
     GTensorPadMode mode,
     const GTensorScalar *value)
{
  gsize n_widths = 2 * (gsize) self->array.rank;
  const GTensorScalar zero = GT_BOOLEAN_VALUE (FALSE);
  g_autoptr (GTensor) filled = NULL;
  GTensor *result;
  GtLayout layout;

  gt_layout_init_row_major (&layout, self, 0);
  for (gsize i = 0; i < n_widths; i++)
    {
      if (widths[i] < 0
          || (widths[i] > 0 && self->array.shape[i / 2] == 0 && mode != GTENSOR_PAD_MODE_CONSTANT))
        return gt_fail_null (call, INVALID_ARGUMENT,
                             "can't pad axis %d of shape %s by %" G_GINT64_FORMAT " in this mode",
                             (gint) i / 2, GT_SHAPE (&self->array), widths[i]);
      if (__builtin_add_overflow (layout.shape[i / 2], widths[i], &layout.shape[i / 2]))
        return gt_fail_null (call, OVERFLOW, "widths %s overflow 64 bits",
                             GT_LIST (widths, n_widths));
    }
  result = gt_allocate (call, self, self->array.type, &layout);
  value = value != NULL ? value : &zero;
  if (result == NULL || offer_border (call, result, self, widths, mode, value) || call->failed)
    return gt_finish (call, result);

  for (gsize i = 0; i < n_widths; i += 2)
    gt_layout_slice (&layout, (gint) i / 2, widths[i], self->array.shape[i / 2], 1);
  filled = gt_tensor_view (result, &layout);
  gt_assign (call, filled, self);

  /* The filled part grows by one axis at a time, so corners come from borders. */
  for (gsize i = 0; i < n_widths; i += 2)
    {
      gint axis = (gint) i / 2;
      g_autoptr (GTensor) grown = NULL;

      layout.offset -= layout.shape[axis] > 0 ? widths[i] * layout.strides[axis] : 0;
      layout.shape[axis] = result->array.shape[axis];
      grown = gt_tensor_view (result, &layout);
      fill_borders (call, grown, axis, widths + i, mode, value);
    }
  return gt_finish (call, result);
}

/* For a tensor that requires a gradient, in a mode that repeats elements. This pads the elements' flat
 * indices and gathers by those, since the gradient of a gather sums over the copies of each element. */
static GTensor *
pad_by_gathering (GtCall *call, GTensor *self, const gint64 *widths, GTensorPadMode mode)
{
  g_autoptr (GTensor) numbers = gt_flat_indices (call, self);
  g_autoptr (GTensor) flat = gt_flatten (call, self);

  gt_replace (&numbers, numbers != NULL ? pad (call, numbers, widths, mode, NULL) : NULL);
  return gt_take (call, flat, numbers, 0);
}

/* Constant padding places @self in the middle of a tensor of constants. */
static void
record_placing (GtCall *call, GTensor *self, const gint64 *widths, GTensor *result)
{
  GtRecord *record = GT_RECORD (call, &gt_place_rule, result, self);
  GtIndexMap map = { 0 };

  for (gint axis = 0; record != NULL && axis < self->array.rank; axis++)
    {
      map.strides[axis] = result->array.strides[axis] / gt_type_size (result->array.type);
      map.offset += widths[2 * (gsize) axis] * map.strides[axis];
    }
  gt_record_copy_data (record, &map, GT_INDEX_MAP_SIZE (self->array.rank));
  gt_record_save (record, NULL);
}

GTensor *
gt_pad (GtCall *call,
        GTensor *self,
        const gint64 *widths,
        gsize n_widths,
        GTensorPadMode mode,
        const GTensorScalar *value)
{
  GTensor *result;

  if (!gt_check_usable (call, self))
    return NULL;
  if (n_widths != 2 * (gsize) self->array.rank)
    return gt_fail_null (call, SHAPE, "widths %s are not two for each axis of shape %s",
                         GT_LIST (widths, n_widths), GT_SHAPE (&self->array));
  if (gt_is_tracked (self) && mode != GTENSOR_PAD_MODE_CONSTANT)
    return pad_by_gathering (call, self, widths, mode);
  result = GT_UNRECORDED (pad (call, self, widths, mode, value));
  record_placing (call, self, widths, result);
  return result;
}

GT_DECLARE (pad,
            ((tensor, self),
             (integers, widths),
             (choice, mode, GTENSOR_PAD_MODE_CONSTANT),
             (scalar, value, NULL)))
{
  gt_check_choice (call, "mode", mode, GTENSOR_PAD_MODE_WRAP);
  return gt_pad (call, self, widths.items, widths.length, mode, value);
}

/**
 * gtensor_pad:
 * @self: a #GTensor
 * @widths: (array length=n_widths) (nullable): for each axis in turn, the elements to add before
 *   it and after it
 * @n_widths: the length of @widths
 * @mode: what to fill the border with
 * @value: (nullable): the value for %GTENSOR_PAD_MODE_CONSTANT, or %NULL for zero
 * @error: return location for a #GError, or %NULL
 *
 * Puts a border around the tensor.
 *
 * Returns: (transfer full): the padded copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_pad (GTensor *self,
             const gint64 *widths,
             gsize n_widths,
             GTensorPadMode mode,
             const GTensorScalar *value,
             GError **error)
{
  return GT_INVOKE (pad, self, (GtIntegers){ widths, n_widths }, mode, value);
}
