/* Moving a region from a view to its base, and selecting its elements. */

#include "ops/indexing/region.h"

#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"

#include <string.h>

void
gt_region_init (GtRegion *self, GtDimensions shape, const GtIndexMap *map, GTensor *offsets)
{
  self->shape = shape;
  memcpy (&self->map, map, GT_INDEX_MAP_SIZE (shape.rank));
  self->offsets = offsets != NULL ? g_object_ref (offsets) : NULL;
}

void
gt_region_clear (GtRegion *self)
{
  g_clear_object (&self->offsets);
}

static gint64
count_elements (const GtRegion *self)
{
  return gt_product (self->shape.shape, self->shape.rank);
}

gboolean
gt_region_repeats (const GtRegion *self)
{
  return self->offsets != NULL
         || gt_array_overlaps_itself (&(GtArray){ .type = GT_U8,
                                                  .rank = self->shape.rank,
                                                  .shape = self->shape.shape,
                                                  .strides = self->map.strides });
}

gboolean
gt_region_move_by_strides (GtRegion *self, const GtIndexMap *map, const GtForm *view)
{
  GtNumbering numbering;

  if (count_elements (self) == 0)
    return TRUE;
  gt_numbering_init_view (&numbering, map, gt_form_dimensions (view));
  /* A view of one contiguous run only shifts the flat indices, so even offsets pass through it. */
  if (numbering.n_digits == 1 && numbering.weights[0] == 1)
    self->map.offset += numbering.first;
  else if (self->offsets == NULL
           && gt_numbering_has_map (&numbering, self->map.offset, self->map.strides, self->shape))
    gt_numbering_find_map (&numbering, self->map.offset, self->map.strides, self->shape,
                           &self->map);
  else
    return FALSE;
  return TRUE;
}

/* The flat index of each element, in a tensor that broadcasts to the region's shape. */
static GTensor *
list_indices (GtCall *call, const GtRegion *self, GTensorDevice *device)
{
  GTensor *numbers = self->offsets != NULL ? gt_with_value (call, GT_OP_floor_divide, self->offsets,
                                                            GT_INT64 (self->map.unit))
                                           : gt_literal (GT_INT64 (0));

  gt_replace (&numbers, gt_with_value (call, GT_OP_add, numbers, GT_INT64 (self->map.offset)));
  for (gint axis = 0; axis < self->shape.rank; axis++)
    if (self->map.strides[axis] != 0)
      {
        g_autoptr (GTensor) steps = gt_ramp (call, device, GT_I64, self->shape.shape[axis],
                                             GT_INT64 (0), GT_INT64 (self->map.strides[axis]));

        gt_replace (&steps, gt_append_axes (call, steps, self->shape.rank - 1 - axis));
        gt_replace (&numbers, gt_binary (call, GT_OP_add, numbers, steps));
      }
  return numbers;
}

gboolean
gt_region_move_by_offsets (
    GtCall *call, GtRegion *self, const GtIndexMap *map, const GtForm *view, GTensorDevice *device)
{
  g_autoptr (GTensor) numbers = NULL;
  GtNumbering numbering;

  if (!gt_is_worth_renumbering (count_elements (self), gt_product (view->shape, view->rank)))
    return FALSE;
  gt_numbering_init_view (&numbering, map, gt_form_dimensions (view));
  numbers = list_indices (call, self, device);
  gt_replace (&self->offsets, gt_renumber (call, numbers, &numbering));
  self->map = (GtIndexMap){ .unit = 1 };
  return !call->failed;
}

void
gt_region_select (GtCall *call, const GtRegion *self, GTensor *whole, GtSelection *selection)
{
  gint64 size = gt_type_size (whole->array.type);
  gint64 unit = self->map.unit;

  selection->base = whole;
  gt_layout_init (&selection->layout, whole->array.offset + self->map.offset * size);
  for (gint axis = 0; axis < self->shape.rank; axis++)
    gt_layout_append (&selection->layout, self->shape.shape[axis], self->map.strides[axis] * size,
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
  const gchar *maps = step->record->data;
  g_autoptr (GTensor) whole =
      gt_as_packed (step->call, step->gradients[0], step->gradients[0]->array.type);

  for (guint i = 0; i < step->record->n_inputs && gt_check_not_cancelled (step->call); i++)
    {
      const GtForm *form = gt_record_input (step->record, i);
      g_auto (GtSelection) selection = { 0 };
      g_auto (GtRegion) region;

      gt_region_init (&region, gt_form_dimensions (form), (gconstpointer) maps, step->saved[i]);
      maps += GT_INDEX_MAP_SIZE (form->rank);
      if (!step->wanted[i])
        continue;
      gt_region_select (step->call, &region, whole, &selection);
      step->results[i] = region.offsets != NULL
                             ? gt_selection_read (step->call, &selection)
                             : gt_overlapping_view (step->call, whole, &selection.layout);
    }
}

const GtRule gt_place_rule = { .backward = backward_place };
