/* Every view is an affine map into the row-major numbering of its base's elements. Reading that map
 * off the addresses serves all kinds of view with one rule. */

#include "core/numbering.h"

const GtRule gt_view_rule = { .backward = NULL };
const GtRule gt_gather_rule = { .backward = NULL };

void
gt_record_view (GTensor *base, GTensor *view)
{
  gboolean is_empty = gt_array_size (&view->array) == 0;
  GtNumbering numbering;
  gboolean is_known = is_empty || gt_numbering_init_array (&numbering, &base->array);
  GtRecord *record =
      GT_RECORD (GT_CALL ("view", NULL), is_known ? &gt_view_rule : NULL, view, base);
  GtPick pick = { 0 };

  if (is_known && !is_empty)
    gt_numbering_find_pick (&numbering, view->array.offset, view->array.strides,
                            gt_tensor_dimensions (view), &pick);
  gt_record_copy_data (record, &pick, GT_PICK_SIZE (view->array.rank));
  if (record != NULL)
    record->parameter = base->record->parameter;
}
