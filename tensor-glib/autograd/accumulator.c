/* Adding up the terms of one tensor's gradient. */

#include "autograd/accumulator.h"

#include "core/scope.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

/* When a pass is itself recorded, the sum of the regions becomes one record with gt_place_rule. These
 * are its inputs, its saved tensors and its data: for each region the values, any offsets, and the map. */
struct _GtPlacings
{
  GPtrArray *values;
  GPtrArray *offsets;
  GString *maps;
};

static GTensor *
unscoped (GTensor *tensor)
{
  if (tensor != NULL)
    gt_scope_forget (tensor);
  return tensor;
}

/* Sums @gradient over the axes that a tensor of @form was broadcast along. The result has that tensor's
 * type, or for a half type perhaps f32. */
static GTensor *
conform (GtCall *call, GTensor *gradient, const GtForm *form)
{
  g_autoptr (GTensor) result = gt_unnamed (call, gradient);
  GtAxes axes;
  gint n_added;

  if (result == NULL)
    return NULL;
  n_added = result->array.rank - form->rank;
  axes = gt_broadcast_axes (gt_form_dimensions (form), gt_tensor_dimensions (result));
  if (axes != 0)
    gt_replace (&result, gt_reduce (call, GT_REDUCE_SUM, result, axes, TRUE));
  if (n_added > 0)
    gt_replace (&result, gt_drop_axes (call, result, GT_FIRST_AXES (n_added)));
  if (result == NULL || result->array.type == form->type)
    return g_steal_pointer (&result);
  return gt_as_type (call, result, gt_type_arithmetic (form->type));
}

void
gt_accumulator_add (GtCall *call, GtAccumulator *self, const GtForm *form, GTensor *gradient)
{
  g_autoptr (GTensor) conformed = conform (call, gradient, form);

  /* A sum in bf16 would stop growing once it is 256 times its terms. */
  if (self->whole != NULL && gt_type_is (self->whole->array.type, GT_HALF))
    gt_replace (&conformed, gt_as_type (call, conformed, GT_F32));
  gt_replace (&self->whole,
              unscoped (self->whole == NULL ? g_steal_pointer (&conformed)
                                            : gt_binary (call, GT_OP_add, self->whole, conformed)));
}

/* For a view that shows each element of its base once, such as a transpose: puts @values, the view's
 * gradient, in the base's order and shape. That needs no copy where the strides allow. */
static GTensor *
rearrange (GtCall *call, GTensor *values, const GtIndexMap *map, const GtForm *form)
{
  g_autoptr (GTensor) ordered = NULL;
  gint order[GT_MAX_RANK];
  GtLayout layout;

  gt_sort_axes (map->strides, values->array.rank, order);
  gt_layout_init (&layout, values->array.offset);
  for (gint i = 0; i < values->array.rank; i++)
    {
      gt_layout_append_axis (&layout, values, order[i]);
      if (map->strides[order[i]] < 0)
        gt_layout_slice (&layout, i, layout.shape[i] - 1, layout.shape[i], -1);
    }
  ordered = gt_tensor_view (values, &layout);
  gt_layout_init_shape (call, &layout, form->shape, form->rank);
  return gt_reshape (call, ordered, &layout);
}

/* Adds @values to their @region of self->regions. */
static gboolean
add_in_place (
    GtCall *call, GtAccumulator *self, const GtForm *form, const GtRegion *region, GTensor *values)
{
  gboolean is_first = self->regions == NULL;
  g_auto (GtSelection) selection = { 0 };
  g_autoptr (GTensor) place = NULL;
  GtLayout layout;

  if (is_first)
    {
      gt_layout_init_shape (call, &layout, form->shape, form->rank);
      self->regions =
          unscoped (gt_allocate (call, values, gt_type_arithmetic (form->type), &layout));
      /* Zeroed memory comes fresh from the system, and its page faults cost more than this fill. */
      gt_fill (call, self->regions, &GT_INT64 (0));
    }
  if (call->failed || gt_array_size (&values->array) == 0)
    return !call->failed;

  gt_region_select (call, region, self->regions, &selection);
  if (gt_region_repeats (region))
    {
      if (region->offsets == NULL)
        selection.offsets = gt_literal (GT_INT64 (0));
      return gt_selection_write (call, &selection, values, TRUE);
    }
  place = gt_tensor_view (self->regions, &selection.layout);
  if (is_first)
    return gt_assign (call, place, values);
  gt_replace (&place,
              gt_apply (call, GT_OP_add, (GTensor *[GT_MAX_ARITY]){ place, values }, place));
  return !call->failed;
}

static void
unref_if_any (gpointer tensor)
{
  if (tensor != NULL)
    g_object_unref (tensor);
}

static void
note_placing (GtCall *call, GtAccumulator *self, const GtRegion *region, GTensor *values)
{
  GtPlacings *placings = self->placings;

  if (placings == NULL)
    {
      placings = self->placings = g_new (GtPlacings, 1);
      *placings =
          (GtPlacings){ g_ptr_array_new_with_free_func (g_object_unref),
                        g_ptr_array_new_with_free_func (unref_if_any), g_string_new (NULL) };
    }
  if (!gt_check_growth (call, placings->values->len,
                        32 + 2 * GT_INDEX_MAP_SIZE (region->shape.rank)))
    return;
  g_ptr_array_add (placings->values, unscoped (g_object_ref (values)));
  g_ptr_array_add (placings->offsets,
                   region->offsets != NULL ? unscoped (g_object_ref (region->offsets)) : NULL);
  g_string_append_len (placings->maps, (const gchar *) &region->map,
                       (gssize) GT_INDEX_MAP_SIZE (region->shape.rank));
}

static void
free_placings (GtPlacings *self)
{
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->offsets);
  g_string_free (self->maps, TRUE);
  g_free (self);
}

/* The axes along which a view is broadcast. */
static GtAxes
find_broadcast_axes (const GtRegion *region)
{
  GtAxes axes = 0;

  if (region->offsets != NULL || gt_product (region->shape.shape, region->shape.rank) == 0)
    return 0;
  for (gint axis = 0; axis < region->shape.rank; axis++)
    axes |= region->map.strides[axis] == 0 && region->shape.shape[axis] > 1 ? GT_AXIS (axis) : 0;
  return axes;
}

void
gt_accumulator_add_region (
    GtCall *call, GtAccumulator *self, const GtForm *form, const GtRegion *region, GTensor *values)
{
  GtAxes repeated = find_broadcast_axes (region);
  g_autoptr (GTensor) sums = repeated != 0 ? gt_reduce (call, GT_REDUCE_SUM, values, repeated, TRUE)
                                           : g_object_ref (values);
  g_auto (GtRegion) distinct = { .offsets = NULL };
  gint64 size;

  if (!gt_check_usable (call, sums))
    return;
  size = gt_array_size (&sums->array);
  gt_region_init (&distinct, gt_tensor_dimensions (sums), &region->map, region->offsets);
  if (size > 0 && size == gt_product (form->shape, form->rank) && !gt_region_repeats (&distinct))
    {
      g_autoptr (GTensor) whole = rearrange (call, sums, &region->map, form);

      gt_accumulator_add (call, self, form, whole);
    }
  else if (GT_UNRECORDED (add_in_place (call, self, form, &distinct, sums)) && gt_is_tracked (sums))
    note_placing (call, self, &distinct, sums);
}

static void
record_placings (GtCall *call, const GtPlacings *placings, GTensor *sum)
{
  guint n_regions = placings->values->len;
  GtRecord *record;

  gt_check_room_for (call, n_regions,
                     sizeof (GtEdge) + sizeof (GtSaved) + placings->maps->len / MAX (n_regions, 1));
  record =
      gt_record (call, &gt_place_rule, (GTensor **) placings->values->pdata, n_regions, &sum, 1);
  gt_record_copy_data (record, placings->maps->str, placings->maps->len);
  for (guint i = 0; i < n_regions && gt_check_headroom (call, 0); i++)
    gt_record_save (record, placings->offsets->pdata[i]);
}

void
gt_accumulator_finish (GtCall *call, GtAccumulator *self, const GtForm *form)
{
  g_autoptr (GTensor) sum = g_steal_pointer (&self->regions);

  if (sum != NULL && self->placings != NULL)
    record_placings (call, self->placings, sum);
  g_clear_pointer (&self->placings, free_placings);
  if (sum != NULL)
    gt_accumulator_add (call, self, form, sum);
  if (self->whole != NULL && self->whole->array.type != form->type)
    gt_replace (&self->whole, unscoped (gt_as_type (call, self->whole, form->type)));
}

void
gt_accumulator_clear (GtAccumulator *self)
{
  g_clear_object (&self->whole);
  g_clear_object (&self->regions);
  g_clear_pointer (&self->placings, free_placings);
}
