#include "autograd/total.h"

#include "autograd/backward.h"
#include "core/scope.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

/* What gt_place_rule needs: for each piece its values, its offsets or NULL, and its pick. */
struct _GtPlacings
{
  GPtrArray *values;
  GPtrArray *offsets;
  GString *picks;
};

static GTensor *
unscoped (GTensor *tensor)
{
  if (tensor != NULL)
    gt_scope_forget (tensor);
  return tensor;
}

/* Sums @gradient over the axes that a tensor of @form was broadcast along. It then has that tensor's
 * type, or the wider one that the type is computed in. */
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
gt_total_add (GtCall *call, GtTotal *self, const GtForm *form, GTensor *gradient)
{
  g_autoptr (GTensor) conformed = conform (call, gradient, form);

  /* A sum in bf16 would stop at 256 times its terms. */
  if (self->whole != NULL && gt_type_is (self->whole->array.type, GT_HALF))
    gt_replace (&conformed, gt_as_type (call, conformed, GT_F32));
  gt_replace (&self->whole,
              unscoped (self->whole == NULL ? g_steal_pointer (&conformed)
                                            : gt_binary (call, GT_OP_add, self->whole, conformed)));
}

/* Undoes a view that shows each element once, without a copy where strides allow. */
static GTensor *
rearrange (GtCall *call, GTensor *values, const GtPick *pick, const GtForm *form)
{
  g_autoptr (GTensor) ordered = NULL;
  gint order[GT_MAX_RANK];
  GtLayout layout;

  gt_sort_axes (pick->strides, values->array.rank, order);
  gt_layout_init (&layout, values->array.offset);
  for (gint i = 0; i < values->array.rank; i++)
    {
      gt_layout_append_axis (&layout, values, order[i]);
      if (pick->strides[order[i]] < 0)
        gt_layout_slice (&layout, i, layout.shape[i] - 1, layout.shape[i], -1);
    }
  ordered = gt_tensor_view (values, &layout);
  return gt_reshape (call, ordered, gt_layout_init_form (&layout, form));
}

static gboolean
add_in_place (
    GtCall *call, GtTotal *self, const GtForm *form, const GtPiece *piece, GTensor *values)
{
  gboolean is_first = self->pieces == NULL;
  g_auto (GtSelection) selection = { 0 };
  g_autoptr (GTensor) place = NULL;
  GtLayout layout;

  if (is_first)
    {
      self->pieces = unscoped (gt_allocate (call, values, gt_type_arithmetic (form->type),
                                            gt_layout_init_form (&layout, form)));
      /* Memory that comes zeroed is new from the system, and costs more in page faults than this. */
      gt_fill (call, self->pieces, &GT_INT64 (0));
    }
  if (call->failed || gt_array_size (&values->array) == 0)
    return !call->failed;

  gt_piece_select (call, piece, self->pieces, &selection);
  if (gt_piece_repeats (piece))
    {
      if (piece->offsets == NULL)
        selection.offsets = gt_literal (GT_INT64 (0));
      return gt_selection_write (call, &selection, values, TRUE);
    }
  place = gt_tensor_view (self->pieces, &selection.layout);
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
note_placing (GtCall *call, GtTotal *self, const GtPiece *piece, GTensor *values)
{
  GtPlacings *placings = self->placings;

  if (placings == NULL)
    {
      placings = self->placings = g_new (GtPlacings, 1);
      *placings =
          (GtPlacings){ g_ptr_array_new_with_free_func (g_object_unref),
                        g_ptr_array_new_with_free_func (unref_if_any), g_string_new (NULL) };
    }
  if (!gt_check_growth (call, placings->values->len, 32 + 2 * GT_PICK_SIZE (piece->shape.rank)))
    return;
  g_ptr_array_add (placings->values, unscoped (g_object_ref (values)));
  g_ptr_array_add (placings->offsets,
                   piece->offsets != NULL ? unscoped (g_object_ref (piece->offsets)) : NULL);
  g_string_append_len (placings->picks, (const gchar *) &piece->pick,
                       (gssize) GT_PICK_SIZE (piece->shape.rank));
}

static void
free_placings (GtPlacings *self)
{
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->offsets);
  g_string_free (self->picks, TRUE);
  g_free (self);
}

/* The axes along which a view is broadcast. */
static GtAxes
find_repeated_axes (const GtPiece *piece)
{
  GtAxes axes = 0;

  if (piece->offsets != NULL || gt_product (piece->shape.shape, piece->shape.rank) == 0)
    return 0;
  for (gint axis = 0; axis < piece->shape.rank; axis++)
    axes |= piece->pick.strides[axis] == 0 && piece->shape.shape[axis] > 1 ? GT_AXIS (axis) : 0;
  return axes;
}

void
gt_total_add_piece (
    GtCall *call, GtTotal *self, const GtForm *form, const GtPiece *piece, GTensor *values)
{
  GtAxes repeated = find_repeated_axes (piece);
  g_autoptr (GTensor) sums = repeated != 0 ? gt_reduce (call, GT_REDUCE_SUM, values, repeated, TRUE)
                                           : g_object_ref (values);
  g_auto (GtPiece) distinct = { .offsets = NULL };
  gint64 size;

  if (!gt_check_usable (call, sums))
    return;
  size = gt_array_size (&sums->array);
  gt_piece_init (&distinct, gt_tensor_dimensions (sums), &piece->pick, piece->offsets);
  if (size > 0 && size == gt_product (form->shape, form->rank) && !gt_piece_repeats (&distinct))
    {
      g_autoptr (GTensor) whole = rearrange (call, sums, &piece->pick, form);

      gt_total_add (call, self, form, whole);
    }
  else if (GT_UNRECORDED (add_in_place (call, self, form, &distinct, sums)) && gt_is_tracked (sums))
    note_placing (call, self, &distinct, sums);
}

static void
record_placings (GtCall *call, const GtPlacings *placings, GTensor *sum)
{
  guint n_pieces = placings->values->len;
  GtRecord *record;

  gt_check_room_for (call, n_pieces,
                     sizeof (GtEdge) + sizeof (GtSaved) + placings->picks->len / MAX (n_pieces, 1));
  record =
      gt_record (call, &gt_place_rule, (GTensor **) placings->values->pdata, n_pieces, &sum, 1);
  gt_record_copy_data (record, placings->picks->str, placings->picks->len);
  for (guint i = 0; i < n_pieces && gt_check_headroom (call, 0); i++)
    gt_record_save (record, placings->offsets->pdata[i]);
}

void
gt_total_finish (GtCall *call, GtTotal *self, const GtForm *form)
{
  g_autoptr (GTensor) sum = g_steal_pointer (&self->pieces);

  if (sum != NULL && self->placings != NULL)
    record_placings (call, self->placings, sum);
  g_clear_pointer (&self->placings, free_placings);
  if (sum != NULL)
    gt_total_add (call, self, form, sum);
  if (self->whole != NULL && self->whole->array.type != form->type)
    gt_replace (&self->whole, unscoped (gt_as_type (call, self->whole, form->type)));
}

void
gt_total_clear (GtTotal *self)
{
  g_clear_object (&self->whole);
  g_clear_object (&self->pieces);
  g_clear_pointer (&self->placings, free_placings);
}
