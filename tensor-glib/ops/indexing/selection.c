/* Reading a selection with a "gather" job, and writing or adding to one with a "scatter" job. */

#include "backends/indices.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"

/* The selection's layout over the base's memory, before the offsets are added. */
static GtArray
displaced_array (const GtSelection *self)
{
  return gt_layout_array (&self->layout, self->base->array.storage, self->base->array.type);
}

/* Runs a gather or a scatter from @in to @out. If that can't go by the indices, or declines because
 * one is out of range, making the offsets reports it. Only a committed call writes to a user's tensor. */
static gboolean
run_job (GtCall *call, const GtSelection *self, const gchar *name, GtArray out, GtArray in)
{
  const GtArray *base = &self->base->array;
  const GtBackend *backend = gt_backend (self->base);
  g_autoptr (GTensor) offsets = NULL;

  if (self->has_indices && gt_array_size (&out) > 0
      && !gt_arrays_overlap (&self->offsets->array, base)
      && backend->run (call, &(GtJob){ name, &out, GT_ARRAYS (in, self->offsets->array),
                                       &(GtIndexing){ base->shape[self->indexed_axis],
                                                      base->strides[self->indexed_axis],
                                                      call->runs_to_end, FALSE } }))
    return TRUE;
  offsets = self->has_indices
                ? gt_index_offsets (call, self->offsets, self->base, self->indexed_axis)
                : g_object_ref (self->offsets);
  return !call->failed
         && gt_run_primitive (call, backend,
                              &(GtJob){ name, &out, GT_ARRAYS (in, offsets->array), NULL });
}

GTensor *
gt_renumber (GtCall *call, GTensor *positions, const GtNumbering *numbering)
{
  g_autoptr (GTensor) rest =
      gt_with_value (call, GT_OP_subtract, positions, GT_INT64 (numbering->origin));
  GTensor *numbers = gt_literal (GT_INT64 (numbering->first));

  for (gint i = 0; i < numbering->n_digits; i++)
    {
      GTensorScalar place = GT_INT64 (numbering->places[i]);
      g_autoptr (GTensor) term = gt_with_value (call, GT_OP_floor_divide, rest, place);

      gt_replace (&term,
                  gt_with_value (call, GT_OP_multiply, term, GT_INT64 (numbering->weights[i])));
      gt_replace (&numbers, gt_binary (call, GT_OP_add, numbers, term));
      if (i + 1 < numbering->n_digits)
        gt_replace (&rest, gt_with_value (call, GT_OP_remainder, rest, place));
    }
  return gt_finish (call, numbers);
}

GTensor *
gt_as_selectable (GtCall *call, GTensor *self, gint64 n_indices)
{
  GtNumbering numbering;

  if (!gt_check_usable (call, self))
    return NULL;
  if (!gt_is_tracked (self)
      || (gt_is_worth_renumbering (n_indices, gt_array_size (&self->array))
          && gt_numbering_init_array (&numbering, &self->array)))
    return g_object_ref (self);
  return gt_as_packed (call, self, self->array.type);
}

/* A record counts in the flat indices of its base. If the base is row-major those are the byte offsets
 * over the element size. For any other base, each offset has to be renumbered. */
static void
record_gather (GtCall *call, const GtSelection *self, GTensor *result)
{
  const GtArray *base = &self->base->array;
  const GtLayout *layout = &self->layout;
  g_autoptr (GTensor) offsets = g_object_ref (self->offsets);
  GtIndexMap map = { .unit = gt_type_size (base->type) };
  GtNumbering numbering;

  if (gt_array_is_row_major (base))
    {
      map.offset = (layout->offset - base->offset) / map.unit;
      for (gint axis = 0; axis < layout->rank; axis++)
        map.strides[axis] = layout->shape[axis] > 1 ? layout->strides[axis] / map.unit : 0;
    }
  else if (gt_array_size (&result->array) > 0 && gt_numbering_init_array (&numbering, base))
    {
      gt_numbering_find_map (&numbering, layout->offset, layout->strides,
                             gt_layout_dimensions (layout), &map);
      map.unit = 1;
      numbering.origin -= layout->offset;
      numbering.first -= map.offset;
      gt_replace (&offsets, gt_renumber (call, offsets, &numbering));
    }
  gt_record_save (gt_record_gather (call, result, self->base, &map), offsets);
}

GTensor *
gt_selection_read (GtCall *call, const GtSelection *self)
{
  GtLayout layout;
  GTensor *result;

  if (call->failed || !gt_check_device (call, self->base->device, self->offsets)
      || !gt_check_unique_names (call, &self->layout))
    return NULL;
  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < self->layout.rank; axis++)
    gt_layout_append (&layout, self->layout.shape[axis], 0, self->layout.names[axis]);
  result = gt_allocate (call, self->base, self->base->array.type, &layout);
  if (result != NULL)
    run_job (call, self, "gather", result->array, displaced_array (self));
  if (result != NULL && gt_is_tracked (self->base))
    record_gather (call, self, result);
  return gt_finish (call, result);
}

gboolean
gt_selection_write (GtCall *call, const GtSelection *self, GTensor *values, gboolean adds)
{
  g_autoptr (GTensor) converted = NULL;
  g_autoptr (GTensor) safe = NULL;
  GtType type;

  if (!gt_check_writable (call, self->base) || !gt_check_usable (call, values))
    return FALSE;
  type = self->base->array.type;
  if (!gt_check_device (call, self->base->device, values)
      || !gt_check_device (call, self->base->device, self->offsets)
      || !gt_check_untracked_source (call, values) || !gt_check_assignable (call, values, type)
      || !gt_check_size (call, &self->layout, type)
      || !gt_check_broadcasts_to (call, gt_tensor_dimensions (values),
                                  gt_layout_dimensions (&self->layout)))
    return FALSE;

  converted = gt_as_type (call, values, type);
  if (converted != NULL && !gt_array_is_aligned (&converted->array))
    gt_replace (&converted, gt_astype (call, converted, type));
  safe = gt_unalias (call, converted, self->base, FALSE);
  if (safe == NULL)
    return FALSE;
  if (!run_job (call, self, adds ? "scatter_add" : "scatter", displaced_array (self), safe->array))
    return FALSE;
  gt_note_write (self->base);
  return TRUE;
}

GTensor *
gt_begin_adding (GtCall *call, GTensor *target, GTensor *values)
{
  GtType type;

  if (!gt_check_writable (call, target) || !gt_check_usable (call, values))
    return NULL;
  type = target->array.type;
  if (!gt_kind_fits (values->array.type, type))
    return gt_fail_null (call, TYPE, "can't add %s to a tensor of %s",
                         gt_type_name (values->array.type), gt_type_name (type));
  if (gt_type_is (type, GT_HALF) || !gt_array_is_aligned (&target->array))
    return gt_allocate_like (call, target, gt_type_arithmetic (type));
  return g_object_ref (target);
}

/* Copies the selected elements between two tensors of one shape, converting their type. */
static gboolean
copy_selected (GtCall *call, const GtSelection *to, const GtSelection *from)
{
  GtSelection unnamed = *from;
  g_autoptr (GTensor) values = NULL;

  /* Where a large part is selected, one pass over the whole tensor is quicker. */
  if (gt_product (from->layout.shape, from->layout.rank) >= gt_array_size (&from->base->array) / 16)
    return gt_assign (call, to->base, from->base);
  gt_layout_set_names (call, &unnamed.layout, NULL, 0);
  values = gt_selection_read (call, &unnamed);
  return gt_selection_write (call, to, values, FALSE);
}

gboolean
gt_selection_add (GtCall *call, const GtSelection *target, const GtSelection *sums, GTensor *values)
{
  if (call->failed || sums->base == target->base)
    return gt_selection_write (call, target, values, TRUE);
  return gt_check_size (call, &sums->layout, sums->base->array.type)
         && copy_selected (call, sums, target) && gt_selection_write (call, sums, values, TRUE)
         && copy_selected (call, target, sums);
}
