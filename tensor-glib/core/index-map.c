/* Finding the index map of a view from its strides, and recording views and gathers. */

#include "core/index-map.h"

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

/* Neighbouring axes that are contiguous in the base merge into one digit. So a reshape has one digit at
 * most, and any slice of it has a map in the base. */
void
gt_numbering_init_view (GtNumbering *self, const GtIndexMap *map, GtDimensions view)
{
  gint64 place = gt_product (view.shape, view.rank);

  self->origin = 0;
  self->first = map->offset;
  self->n_digits = 0;
  for (gint axis = 0; axis < view.rank; axis++)
    {
      gint64 length = view.shape[axis];

      if (length == 1)
        continue;
      place /= length;
      if (self->n_digits > 0 && self->weights[self->n_digits - 1] == map->strides[axis] * length)
        length *= self->lengths[--self->n_digits];
      append_digit (self, place, length, map->strides[axis]);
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

static gint64
find_index (const GtNumbering *self, gint64 position)
{
  gint64 digits[GT_MAX_RANK];
  gint64 number = self->first;

  find_digits (self, position, digits);
  for (gint i = 0; i < self->n_digits; i++)
    number += digits[i] * self->weights[i];
  return number;
}

/* The flat indices are evenly spaced along each axis unless some digit leaves its range, and so carries
 * into another. This follows the lowest and the highest value of each digit. */
gboolean
gt_numbering_has_map (const GtNumbering *self,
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
gt_numbering_find_map (const GtNumbering *self,
                       gint64 start,
                       const gint64 *strides,
                       GtDimensions shape,
                       GtIndexMap *map)
{
  map->offset = find_index (self, start);
  for (gint axis = 0; axis < shape.rank; axis++)
    map->strides[axis] =
        shape.shape[axis] > 1 ? find_index (self, start + strides[axis]) - map->offset : 0;
}

/* A record whose rule is NULL can't be differentiated, so these records point to a rule with no function,
 * whose address tells the two kinds apart. */
static const GtRule view_marker = { .backward = NULL };
static const GtRule gather_marker = { .backward = NULL };

void
gt_record_view (GTensor *base, GTensor *view)
{
  gboolean is_empty = gt_array_size (&view->array) == 0;
  GtNumbering numbering;
  gboolean is_known = is_empty || gt_numbering_init_array (&numbering, &base->array);
  GtRecord *record = GT_RECORD (GT_CALL ("view", NULL), is_known ? &view_marker : NULL, view, base);
  GtIndexMap map = { 0 };

  if (is_known && !is_empty)
    gt_numbering_find_map (&numbering, view->array.offset, view->array.strides,
                           gt_tensor_dimensions (view), &map);
  gt_record_copy_data (record, &map, GT_INDEX_MAP_SIZE (view->array.rank));
  if (record != NULL)
    record->parameter = base->record->parameter;
}

GtRecord *
gt_record_gather (GtCall *call, GTensor *result, GTensor *base, const GtIndexMap *map)
{
  GtRecord *record = GT_RECORD (call, &gather_marker, result, base);

  if (record != NULL)
    gt_record_copy_data (record, map, GT_INDEX_MAP_SIZE (result->array.rank));
  return record;
}

gboolean
gt_record_is_view (const GtRecord *record)
{
  return record->rule == &view_marker;
}

gboolean
gt_record_is_gather (const GtRecord *record)
{
  return record->rule == &gather_marker;
}
