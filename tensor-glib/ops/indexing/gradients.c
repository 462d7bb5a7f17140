/* Views, gathers, scatters and joins. They only move elements, and their rules move gradients back. */

#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/indexing/piece.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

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

const GtRule gt_view_rule = { NULL, FALSE };
const GtRule gt_gather_rule = { NULL, FALSE };
const GtRule gt_place_rule = { backward_place, FALSE };

/* Where several values went to one element, only the last is in the result. */
static GTensor *
keep_last_writes (GtCall *call, GTensor *picked, GTensor *whole, GTensor *indices, gint axis)
{
  g_autoptr (GTensor) numbers =
      picked != NULL ? gt_ramp (call, picked->device, GT_I64, gt_array_size (&picked->array),
                                GT_INT64 (0), GT_INT64 (1))
                     : NULL;
  g_autoptr (GTensor) winners = gt_allocate_like (call, whole, GT_I64);
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));
  GtLayout layout;

  if (call->failed || picked == NULL)
    return NULL;
  gt_layout_init_tensor (&layout, picked, 0);
  gt_replace (&numbers, gt_reshape (call, numbers, &layout));
  gt_put_along_axis (call, winners, indices, numbers, axis, FALSE);
  gt_replace (&winners, gt_take_along_axis (call, winners, indices, axis));
  gt_replace (&winners, gt_binary (call, GT_OP_eq, winners, numbers));
  return gt_ternary (call, GT_OP_where, winners, picked, zero);
}

static void
backward_scatter (const GtBackward *step)
{
  const GtScattering *scatter = step->record->data;
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));
  GTensor *gradient = step->gradients[0];
  GTensor *indices = step->saved[0];

  if (step->wanted[0])
    step->results[0] = scatter->adds
                           ? g_object_ref (gradient)
                           : gt_scatter (step->call, gradient, indices, zero, scatter->axis, FALSE);
  if (step->wanted[1])
    step->results[1] = gt_take_along_axis (step->call, gradient, indices, scatter->axis);
  if (step->wanted[1] && !scatter->adds)
    gt_replace (&step->results[1],
                keep_last_writes (step->call, step->results[1], gradient, indices, scatter->axis));
}

const GtRule gt_scatter_rule = { backward_scatter, FALSE };

static void
backward_join (const GtBackward *step)
{
  const GtJoin *join = step->record->data;

  for (guint i = 0; i < step->record->n_inputs && gt_check_not_cancelled (step->call); i++)
    if (step->wanted[i] && join->stacks)
      step->results[i] = gt_index (step->call, step->gradients[0], join->axis, i);
    else if (step->wanted[i])
      step->results[i] = gt_slice (step->call, step->gradients[0], join->axis, join->starts[i],
                                   gt_record_input (step->record, i)->shape[join->axis], 1);
}

const GtRule gt_join_rule = { backward_join, FALSE };
