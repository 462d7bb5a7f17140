/* Every view is an affine map into the row-major numbering of its base's elements. Reading that map
 * off the addresses serves all kinds of view with one rule. */

#include "core/rules.h"

typedef struct
{
  const GtArray *array;
  /* Its shape, with length 1 where it is broadcast: every copy has the same gradient in the end. */
  gint64 shape[GT_MAX_RANK];
  gint order[GT_MAX_RANK];
  gint64 lowest;
} Base;

static gint64
number_at (const Base *self, gint64 offset)
{
  const GtArray *array = self->array;
  gint64 indices[GT_MAX_RANK] = { 0 };
  gint64 rest = offset - self->lowest;
  gint64 number = 0;

  for (gint i = 0; i < array->rank; i++)
    {
      gint axis = self->order[i];
      gint64 stride = array->strides[axis];

      if (self->shape[axis] == 1)
        continue;
      indices[axis] = stride > 0 ? rest / stride : self->shape[axis] - 1 - rest / -stride;
      rest %= stride;
    }
  for (gint axis = 0; axis < array->rank; axis++)
    number = number * array->shape[axis] + indices[axis];
  return number;
}

/* FALSE if an address doesn't tell which element it is. */
static gboolean
find_pick (const GtArray *base, const GtArray *view, GtPick *pick)
{
  GtArray distinct = *base;
  GtSpan span;
  Base self;

  self.array = base;
  for (gint axis = 0; axis < base->rank; axis++)
    self.shape[axis] = base->strides[axis] == 0 ? 1 : base->shape[axis];
  distinct.shape = self.shape;
  if (gt_array_overlaps_itself (&distinct) || !gt_array_get_span (base, &span))
    return FALSE;
  gt_sort_axes (base->strides, base->rank, self.order);
  self.lowest = base->offset - span.before;

  pick->offset = number_at (&self, view->offset);
  for (gint axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] > 1)
      pick->strides[axis] = number_at (&self, view->offset + view->strides[axis]) - pick->offset;
  return TRUE;
}

void
gt_record_view (GTensor *base, GTensor *view)
{
  GtPick pick = { 0 };
  gboolean is_known =
      gt_array_size (&view->array) == 0 || find_pick (&base->array, &view->array, &pick);
  GtRecord *record =
      GT_RECORD (GT_CALL ("view", NULL), is_known ? &gt_view_rule : NULL, view, base);

  gt_record_copy_data (record, &pick, GT_PICK_SIZE (view->array.rank));
  if (record != NULL)
    record->parameter = base->record->parameter;
}
