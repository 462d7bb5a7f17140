#include "ops/indexing/piece.h"

#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"

#include <string.h>

void
gt_piece_init (GtPiece *self, GtDimensions shape, const GtPick *pick, GTensor *offsets)
{
  self->shape = shape;
  memcpy (&self->pick, pick, GT_PICK_SIZE (shape.rank));
  self->offsets = offsets != NULL ? g_object_ref (offsets) : NULL;
}

void
gt_piece_clear (GtPiece *self)
{
  g_clear_object (&self->offsets);
}

static gint64
count_elements (const GtPiece *self)
{
  return gt_product (self->shape.shape, self->shape.rank);
}

gboolean
gt_piece_repeats (const GtPiece *self)
{
  return self->offsets != NULL
         || gt_array_overlaps_itself (&(GtArray){ .type = GT_U8,
                                                  .rank = self->shape.rank,
                                                  .shape = self->shape.shape,
                                                  .strides = self->pick.strides });
}

gboolean
gt_piece_move_by_strides (GtPiece *self, const GtPick *pick, const GtForm *view)
{
  GtNumbering numbering;

  if (count_elements (self) == 0)
    return TRUE;
  gt_numbering_init_view (&numbering, pick, gt_form_dimensions (view));
  if (numbering.n_digits == 1 && numbering.weights[0] == 1)
    self->pick.offset += numbering.first;
  else if (self->offsets == NULL
           && gt_numbering_has_pick (&numbering, self->pick.offset, self->pick.strides,
                                     self->shape))
    gt_numbering_find_pick (&numbering, self->pick.offset, self->pick.strides, self->shape,
                            &self->pick);
  else
    return FALSE;
  return TRUE;
}

/* The number of each element, in a tensor that broadcasts to the piece's shape. */
static GTensor *
list_numbers (GtCall *call, const GtPiece *self, GTensorDevice *device)
{
  GTensor *numbers = self->offsets != NULL ? gt_with_value (call, GT_OP_floor_divide, self->offsets,
                                                            GT_INT64 (self->pick.unit))
                                           : gt_literal (GT_INT64 (0));

  gt_replace (&numbers, gt_with_value (call, GT_OP_add, numbers, GT_INT64 (self->pick.offset)));
  for (gint axis = 0; axis < self->shape.rank; axis++)
    if (self->pick.strides[axis] != 0)
      {
        g_autoptr (GTensor) steps = gt_ramp (call, device, GT_I64, self->shape.shape[axis],
                                             GT_INT64 (0), GT_INT64 (self->pick.strides[axis]));

        gt_replace (&steps, gt_append_axes (call, steps, self->shape.rank - 1 - axis));
        gt_replace (&numbers, gt_binary (call, GT_OP_add, numbers, steps));
      }
  return numbers;
}

gboolean
gt_piece_move_by_offsets (
    GtCall *call, GtPiece *self, const GtPick *pick, const GtForm *view, GTensorDevice *device)
{
  g_autoptr (GTensor) numbers = NULL;
  GtNumbering numbering;

  if (!gt_is_worth_renumbering (count_elements (self), gt_product (view->shape, view->rank)))
    return FALSE;
  gt_numbering_init_view (&numbering, pick, gt_form_dimensions (view));
  numbers = list_numbers (call, self, device);
  gt_replace (&self->offsets, gt_renumber (call, numbers, &numbering));
  self->pick = (GtPick){ .unit = 1 };
  return !call->failed;
}

void
gt_piece_select (GtCall *call, const GtPiece *self, GTensor *whole, GtSelection *selection)
{
  gint64 size = gt_type_size (whole->array.type);
  gint64 unit = self->pick.unit;

  selection->base = whole;
  gt_layout_init (&selection->layout, whole->array.offset + self->pick.offset * size);
  for (gint axis = 0; axis < self->shape.rank; axis++)
    gt_layout_append (&selection->layout, self->shape.shape[axis], self->pick.strides[axis] * size,
                      NULL);
  if (self->offsets != NULL && size == unit)
    selection->offsets = g_object_ref (self->offsets);
  else if (self->offsets != NULL)
    selection->offsets =
        size > unit
            ? gt_with_value (call, GT_OP_multiply, self->offsets, GT_INT64 (size / unit))
            : gt_with_value (call, GT_OP_floor_divide, self->offsets, GT_INT64 (unit / size));
}

static void
backward_place (const GtBackward *step)
{
  const gchar *picks = step->record->data;
  g_autoptr (GTensor) whole =
      gt_as_packed (step->call, step->gradients[0], step->gradients[0]->array.type);

  for (guint i = 0; i < step->record->n_inputs && gt_check_not_cancelled (step->call); i++)
    {
      const GtForm *form = gt_record_input (step->record, i);
      g_auto (GtSelection) selection = { 0 };
      g_auto (GtPiece) piece;

      gt_piece_init (&piece, gt_form_dimensions (form), (gconstpointer) picks, step->saved[i]);
      picks += GT_PICK_SIZE (form->rank);
      if (!step->wanted[i])
        continue;
      gt_piece_select (step->call, &piece, whole, &selection);
      step->results[i] = piece.offsets != NULL
                             ? gt_selection_read (step->call, &selection)
                             : gt_overlapping_view (step->call, whole, &selection.layout);
    }
}

const GtRule gt_place_rule = { .backward = backward_place };
