/* Indexing by a subscript or a mask. resolve() walks the entries by NumPy's rules, and builds a
 * selection. Indices, slices and new axes change its layout, and each tensor adds to its offsets. */

#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/indexing/subscript.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-indexing.h>

typedef struct
{
  /* Until insert_offset_axes() has run, its layout lacks the axes that tensors of indices give. */
  GtSelection *selection;
  /* The next axis of the base to index, and how many axes the ellipsis stands for. */
  gint axis;
  gint n_skipped;
  /* Where the axes of the offsets go in the result. They go first if a slice or the like has come
   * between two indices, which @has_index and @has_gap keep track of. */
  gint place;
  gboolean has_index;
  gboolean has_gap;
  /* If there is just one tensor and it indexes one axis, the name of that axis. */
  const gchar *name;
} Resolver;

/* Passes the next @n_axes of the base into the selection whole. */
static void
keep_axes (GtCall *call, Resolver *self, gint n_axes)
{
  GtLayout *layout = &self->selection->layout;

  for (gint i = 0; i < n_axes && gt_check_rank (call, layout->rank + 1); i++)
    gt_layout_append_axis (layout, self->selection->base, self->axis++);
}

/* The byte offset of each true element of @mask, which covers the axes of @base from @axis on. */
static GTensor *
mask_offsets (GtCall *call, GTensor *mask, GTensor *base, gint axis)
{
  const gint64 *shape = mask->array.shape;
  GtDimensions covered = { mask->array.rank, shape,
                           base->names != NULL ? (const gchar *const *) base->names + axis : NULL };

  for (gint i = 0; i < covered.rank; i++)
    if (shape[i] != 0 && shape[i] != base->array.shape[axis + i])
      return gt_fail_null (call, INDEX, "a mask of shape %s doesn't match shape %s from axis %d",
                           GT_SHAPE (&mask->array), GT_SHAPE (&base->array), axis);
  /* Only the names can still conflict. */
  gt_check_broadcasts_to (call, gt_tensor_dimensions (mask), covered);
  return gt_locate (call, mask, base->array.strides + axis);
}

static void
add_tensor (GtCall *call, Resolver *self, const GtSubscriptEntry *entry)
{
  GtSelection *selection = self->selection;
  GTensor *base = selection->base;
  gint n_axes = entry->kind == GT_ENTRY_MASK ? entry->tensor->array.rank : 1;
  g_autoptr (GTensor) offsets = NULL;

  self->name = selection->offsets == NULL && n_axes == 1 ? gt_tensor_name (base, self->axis) : NULL;
  if (entry->kind != GT_ENTRY_MASK)
    {
      gt_selection_add_indices (call, selection, entry->tensor, self->axis++);
      return;
    }
  gt_selection_make_offsets (call, selection);
  offsets = mask_offsets (call, entry->tensor, base, self->axis);
  self->axis += n_axes;
  gt_replace (&selection->offsets, selection->offsets == NULL
                                       ? g_steal_pointer (&offsets)
                                       : gt_binary (call, GT_OP_add, selection->offsets, offsets));
}

static void
add_entry (GtCall *call, Resolver *self, const GtSubscriptEntry *entry)
{
  const GtArray *base = &self->selection->base->array;
  GtLayout *layout = &self->selection->layout;
  gboolean is_index = entry->kind == GT_ENTRY_INDEX || entry->kind == GT_ENTRY_INDICES
                      || entry->kind == GT_ENTRY_MASK;
  gint64 start = entry->start;
  gint64 length;

  if (is_index)
    self->place = self->has_gap ? 0 : layout->rank;
  self->has_gap |= self->has_index && !is_index;
  self->has_index |= is_index;

  switch (entry->kind)
    {
    case GT_ENTRY_INDEX:
      if (gt_check_index (call, &start, self->axis, base->shape[self->axis]))
        layout->offset += start * base->strides[self->axis++];
      break;
    case GT_ENTRY_SLICE:
      keep_axes (call, self, 1);
      if (!call->failed
          && gt_resolve_slice (call, base->shape[self->axis - 1], &start, entry->stop, entry->step,
                               &length))
        gt_layout_slice (layout, layout->rank - 1, start, length, entry->step);
      break;
    case GT_ENTRY_NEW_AXIS:
      if (gt_check_rank (call, layout->rank + 1))
        gt_layout_append (layout, 1, 0, NULL);
      break;
    case GT_ENTRY_ELLIPSIS:
      keep_axes (call, self, self->n_skipped);
      break;
    default:
      add_tensor (call, self, entry);
    }
}

static void
insert_offset_axes (GtCall *call, const Resolver *self)
{
  GtSelection *selection = self->selection;
  const GtLayout kept = selection->layout;
  gint rank = selection->offsets->array.rank;
  const GTensor *offsets;

  if (!gt_check_rank (call, kept.rank + rank))
    return;
  gt_replace (&selection->offsets,
              gt_append_axes (call, selection->offsets, kept.rank - self->place));
  offsets = selection->offsets;
  if (offsets == NULL)
    return;

  selection->layout.rank = self->place;
  for (gint i = 0; i < rank; i++)
    gt_layout_append (&selection->layout, offsets->array.shape[i], 0,
                      rank == 1 && offsets->names == NULL ? self->name
                                                          : gt_tensor_name (offsets, i));
  for (gint i = self->place; i < kept.rank; i++)
    gt_layout_append (&selection->layout, kept.shape[i], kept.strides[i], kept.names[i]);
}

static gboolean
check_n_indexed (GtCall *call, GTensor *base, gint64 n_indexed)
{
  return n_indexed <= base->array.rank
         || gt_fail (call, INDEX, "%" G_GINT64_FORMAT " indices are too many for shape %s",
                     n_indexed, GT_SHAPE (&base->array));
}

/* Leaves the offsets NULL if the subscript has no tensors, and so picks a view. */
static gboolean
resolve (GtCall *call, GTensor *base, GTensorSubscript *subscript, GtSelection *selection)
{
  Resolver self = { .selection = selection };

  selection->base = base;
  if (!gt_check_usable (call, base))
    return FALSE;
  if (subscript->n_ellipses > 1)
    return gt_fail (call, INDEX, "a subscript may have one ellipsis, not %d",
                    subscript->n_ellipses);
  if (!check_n_indexed (call, base, subscript->n_indexed))
    return FALSE;
  self.n_skipped = base->array.rank - (gint) subscript->n_indexed;
  gt_layout_init (&selection->layout, base->array.offset);
  for (guint i = 0; i < subscript->entries->len && !call->failed; i++)
    add_entry (call, &self, &g_array_index (subscript->entries, GtSubscriptEntry, i));
  if (!call->failed)
    keep_axes (call, &self, base->array.rank - self.axis);
  if (!call->failed && selection->offsets != NULL)
    insert_offset_axes (call, &self);
  return !call->failed;
}

/* The shape depends on elements if the subscript has a mask. */
GT_DECLARE (read_at, ((tensor, self), (object, subscript)), .has_dynamic_shape = TRUE)
{
  const GTensorSubscript *parts = subscript;
  g_autoptr (GTensor) base = parts->most_indices >= 0
                                 ? gt_as_selectable (call, self, parts->most_indices)
                                 : g_object_ref (self);
  g_auto (GtSelection) selection = { 0 };

  if (!resolve (call, base, subscript, &selection))
    return NULL;
  if (selection.offsets != NULL)
    return gt_selection_read (call, &selection);
  return selection.layout.rank == 0 && parts->n_ellipses == 0
             ? gt_copy_element (call, self, selection.layout.offset)
             : gt_tensor_view (self, &selection.layout);
}

/**
 * gtensor_read_at:
 * @self: a #GTensor
 * @subscript: what to pick
 * @error: return location for a #GError, or %NULL
 *
 * Reads `self[subscript]`. An index for every axis gives a copy of that element, which later writes to
 * @self don't change; add an ellipsis to get a view of it. A subscript with tensors in it gives a
 * copy too, and any other a view.
 *
 * Returns: (transfer full): what was picked, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_read_at (GTensor *self, GTensorSubscript *subscript, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_SUBSCRIPT (subscript), NULL);

  return GT_INVOKE (read_at, self, subscript);
}

static GTensor *
read_integers (GtCall *call, GTensor *base, const gint64 *indices, gsize n_indices)
{
  g_auto (GtSelection) selection = { .base = base };
  Resolver resolver = { .selection = &selection };

  if (!gt_check_usable (call, base) || !check_n_indexed (call, base, (gint64) n_indices))
    return NULL;
  gt_layout_init (&selection.layout, base->array.offset);
  for (gsize i = 0; i < n_indices && !call->failed; i++)
    add_entry (call, &resolver, &(GtSubscriptEntry){ .kind = GT_ENTRY_INDEX, .start = indices[i] });
  if (call->failed)
    return NULL;
  keep_axes (call, &resolver, base->array.rank - resolver.axis);
  return selection.layout.rank == 0 ? gt_copy_element (call, base, selection.layout.offset)
                                    : gt_tensor_view (base, &selection.layout);
}

/**
 * gtensor_read_at_integers:
 * @self: a #GTensor
 * @indices: (array length=n_indices) (nullable): an index for each of the first axes; negative ones
 *   count from the end
 * @n_indices: the length of @indices
 * @error: return location for a #GError, or %NULL
 *
 * Reads `self[i, j, ...]` as gtensor_read_at() does, with no #GTensorSubscript to make.
 *
 * Returns: (transfer full): what was picked, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_read_at_integers (GTensor *self, const gint64 *indices, gsize n_indices, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);
  GT_REQUIRE (indices != NULL || n_indices == 0, NULL);

  return GT_GIVE (read_integers (GT_CALL ("read_at", error), self, indices, n_indices));
}

/* Up to this size, one pass over all the elements is quicker than listing those that a mask picks. */
#define SMALL_SIZE 1024

/* Whether this is `self[mask] = number`, for a small @self and a mask of its shape. */
static gboolean
is_small_fill (GTensor *self, const GTensorSubscript *subscript, GTensor *values)
{
  const GtSubscriptEntry *entry = (const GtSubscriptEntry *) subscript->entries->data;

  return subscript->entries->len == 1 && entry->kind == GT_ENTRY_MASK && values->array.rank == 0
         && self->device->is_cpu && gt_array_size (&self->array) <= SMALL_SIZE
         && gt_array_has_shape (&entry->tensor->array, self->array.shape, self->array.rank);
}

static gboolean
fill_masked (GtCall *call, GTensor *self, GTensor *mask, GTensor *value)
{
  g_autoptr (GTensor) converted = NULL;
  g_autoptr (GTensor) same = NULL;

  if (!gt_check_writable (call, self) || !gt_check_untracked_source (call, value)
      || !gt_check_assignable (call, value, self->array.type))
    return FALSE;
  converted = gt_as_type (call, value, self->array.type);
  if (converted != NULL)
    same = gt_apply (call, GT_OP_where, (GTensor *[]){ mask, converted, self }, self);
  return same != NULL;
}

GT_DECLARE_WRITE (write_at,
                  ((tensor, self), (object, subscript), (tensor, values)),
                  .has_dynamic_shape = TRUE)
{
  g_auto (GtSelection) selection = { 0 };
  const GTensorSubscript *parts = subscript;

  if (is_small_fill (self, parts, values))
    return fill_masked (gt_commit (call), self,
                        g_array_index (parts->entries, GtSubscriptEntry, 0).tensor, values);
  if (!resolve (gt_commit (call), self, subscript, &selection))
    return FALSE;
  if (selection.offsets != NULL)
    return gt_selection_write (call, &selection, values, FALSE);
  return gt_assign_part (call, self, &selection.layout, values);
}

/**
 * gtensor_write_at:
 * @self: a #GTensor
 * @subscript: what to pick
 * @values: what to write, which is broadcast and converted as in gtensor_assign()
 * @error: return location for a #GError, or %NULL
 *
 * Does `self[subscript] = values`. Where an element is picked several times, the last value wins.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_write_at (GTensor *self, GTensorSubscript *subscript, GTensor *values, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_SUBSCRIPT (subscript), FALSE);

  return GT_INVOKE (write_at, self, subscript, values);
}

/* For a "scatter_add" job, which needs offsets even where the subscript picks a view. */
static void
resolve_with_offsets (GtCall *call,
                      GTensor *base,
                      GTensorSubscript *subscript,
                      GtSelection *selection)
{
  if (resolve (call, base, subscript, selection) && selection->offsets == NULL)
    selection->offsets = gt_literal (GT_INT64 (0));
}

GT_DECLARE_WRITE (add_at,
                  ((tensor, self), (object, subscript), (tensor, values)),
                  .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) sums = gt_begin_adding (gt_commit (call), self, values);
  g_auto (GtSelection) selection = { 0 };
  g_auto (GtSelection) of_sums = { 0 };

  resolve_with_offsets (call, self, subscript, &selection);
  if (sums != self)
    resolve_with_offsets (call, sums, subscript, &of_sums);
  return gt_selection_add (call, &selection, sums != self ? &of_sums : &selection, values);
}

/**
 * gtensor_add_at:
 * @self: a #GTensor
 * @subscript: what to pick
 * @values: what to add, which must not be of a higher kind than @self
 * @error: return location for a #GError, or %NULL
 *
 * Adds to the picked elements, as often as each is picked. The half types are added up in f32.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_add_at (GTensor *self, GTensorSubscript *subscript, GTensor *values, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_SUBSCRIPT (subscript), FALSE);

  return GT_INVOKE (add_at, self, subscript, values);
}

static void
select_masked (GtCall *call, GTensor *self, GTensor *mask, GtSelection *selection)
{
  g_autoptr (GTensorSubscript) subscript = gtensor_subscript_new ();

  if (mask->array.type != GT_BOOL)
    gt_report (call, GTENSOR_ERROR_TYPE, "a mask must be bool, not %s",
               gt_type_name (mask->array.type));
  gtensor_subscript_add_tensor (subscript, mask);
  resolve (call, self, subscript, selection);
}

GT_DECLARE (take_masked, ((tensor, self), (tensor, mask)), .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) base = gt_as_selectable (call, self, gt_array_size (&mask->array));
  g_auto (GtSelection) selection = { 0 };

  select_masked (call, base, mask, &selection);
  return gt_selection_read (call, &selection);
}

/**
 * gtensor_take_masked:
 * @self: a #GTensor
 * @mask: a bool tensor with the shape of the first axes of @self
 * @error: return location for a #GError, or %NULL
 *
 * Reads `self[mask]`: the axes that the mask covers become one, with an index for each true
 * element.
 *
 * Returns: (transfer full): a copy of the picked elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_take_masked (GTensor *self, GTensor *mask, GError **error)
{
  return GT_INVOKE (take_masked, self, mask);
}

GT_DECLARE_WRITE (put_masked,
                  ((tensor, self), (tensor, mask), (tensor, values)),
                  .has_dynamic_shape = TRUE)
{
  g_auto (GtSelection) selection = { 0 };

  select_masked (gt_commit (call), self, mask, &selection);
  return gt_selection_write (call, &selection, values, FALSE);
}

/**
 * gtensor_put_masked:
 * @self: a #GTensor
 * @mask: a bool tensor with the shape of the first axes of @self
 * @values: what to write, which must broadcast to what gtensor_take_masked() would give
 * @error: return location for a #GError, or %NULL
 *
 * Does `self[mask] = values`.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_put_masked (GTensor *self, GTensor *mask, GTensor *values, GError **error)
{
  return GT_INVOKE (put_masked, self, mask, values);
}
