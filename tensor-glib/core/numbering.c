#include "core/numbering.h"

static void
append_digit (GtNumbering *self, gint64 place, gint64 length, gint64 weight)
{
  self->places[self->n_digits] = place;
  self->lengths[self->n_digits] = length;
  self->weights[self->n_digits++] = weight;
}

gboolean
gt_numbering_init_array (GtNumbering *self, const GtArray *array)
{
  gint64 shape[GT_MAX_RANK];
  gint order[GT_MAX_RANK];
  GtArray distinct = *array;
  GtSpan span;

  for (gint axis = 0; axis < array->rank; axis++)
    shape[axis] = array->strides[axis] == 0 ? 1 : array->shape[axis];
  distinct.shape = shape;
  if (gt_array_overlaps_itself (&distinct) || !gt_array_get_span (array, &span))
    return FALSE;

  self->origin = array->offset - span.before;
  self->first = 0;
  self->n_digits = 0;
  gt_sort_axes (array->strides, array->rank, order);
  for (gint i = 0; i < array->rank; i++)
    {
      gint axis = order[i];
      gint64 stride = array->strides[axis];
      gint64 weight = gt_product (array->shape + axis + 1, array->rank - axis - 1);

      if (shape[axis] <= 1)
        continue;
      append_digit (self, ABS (stride), shape[axis], stride > 0 ? weight : -weight);
      self->first += stride > 0 ? 0 : (shape[axis] - 1) * weight;
    }
  return TRUE;
}

/* Axes that continue each other become one digit, so that a reshape has no more than one. */
void
gt_numbering_init_view (GtNumbering *self, const GtPick *pick, GtDimensions view)
{
  gint64 place = gt_product (view.shape, view.rank);

  self->origin = 0;
  self->first = pick->offset;
  self->n_digits = 0;
  for (gint axis = 0; axis < view.rank; axis++)
    {
      gint64 length = view.shape[axis];

      if (length == 1)
        continue;
      place /= length;
      if (self->n_digits > 0 && self->weights[self->n_digits - 1] == pick->strides[axis] * length)
        length *= self->lengths[--self->n_digits];
      append_digit (self, place, length, pick->strides[axis]);
    }
}

static void
find_digits (const GtNumbering *self, gint64 position, gint64 *digits)
{
  gint64 rest = position - self->origin;

  for (gint i = 0; i < self->n_digits; i++)
    {
      digits[i] = rest / self->places[i];
      rest %= self->places[i];
    }
}

gint64
gt_numbering_find (const GtNumbering *self, gint64 position)
{
  gint64 digits[GT_MAX_RANK];
  gint64 number = self->first;

  find_digits (self, position, digits);
  for (gint i = 0; i < self->n_digits; i++)
    number += digits[i] * self->weights[i];
  return number;
}

/* The spacing is even unless a digit runs past either of its ends, and carries into another. */
gboolean
gt_numbering_has_pick (const GtNumbering *self,
                       gint64 start,
                       const gint64 *strides,
                       GtDimensions shape)
{
  gint64 first[GT_MAX_RANK], lowest[GT_MAX_RANK], highest[GT_MAX_RANK], next[GT_MAX_RANK];

  find_digits (self, start, first);
  find_digits (self, start, lowest);
  find_digits (self, start, highest);
  for (gint axis = 0; axis < shape.rank; axis++)
    {
      if (shape.shape[axis] == 1)
        continue;
      find_digits (self, start + strides[axis], next);
      for (gint i = 0; i < self->n_digits; i++)
        {
          gint64 reach;

          if (__builtin_mul_overflow (next[i] - first[i], shape.shape[axis] - 1, &reach)
              || reach < -lowest[i] || reach >= self->lengths[i] - highest[i])
            return FALSE;
          lowest[i] += MIN (reach, 0);
          highest[i] += MAX (reach, 0);
        }
    }
  return TRUE;
}

void
gt_numbering_find_pick (
    const GtNumbering *self, gint64 start, const gint64 *strides, GtDimensions shape, GtPick *pick)
{
  pick->offset = gt_numbering_find (self, start);
  for (gint axis = 0; axis < shape.rank; axis++)
    pick->strides[axis] =
        shape.shape[axis] > 1 ? gt_numbering_find (self, start + strides[axis]) - pick->offset : 0;
}
