/* Reading and writing by one tensor of indices along one axis. Each operation builds a GtSelection,
 * which selection.c reads or writes. */

#include "core/declaration.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-indexing.h>

/**
 * SECTION:gtensor-indexing
 * @title: Indexing
 * @short_description: Picking elements with tensors of indices
 *
 * Indices may be of any integer type, and a negative one counts from the end. All are checked
 * before anything is written. Where several writes meet, the last in row-major order wins. To
 * index several axes at once, or with a mask, use a #GTensorSubscript.
 */

GT_DECLARE (take, ((tensor, self), (tensor, indices), (axis, axis)))
{
  g_autoptr (GTensor) base = gt_as_selectable (call, self, gt_array_size (&indices->array));
  g_auto (GtSelection) selection = { .base = base };
  gint rank = indices->array.rank;

  if (base == NULL || !gt_check_rank (call, base->array.rank - 1 + rank))
    return NULL;
  gt_layout_init_tensor (&selection.layout, base, ~GT_FIRST_AXES (axis));
  for (gint i = 0; i < rank; i++)
    gt_layout_append (&selection.layout, indices->array.shape[i], 0,
                      rank == 1 && indices->names == NULL ? gt_tensor_name (base, axis)
                                                          : gt_tensor_name (indices, i));
  gt_layout_append_others (&selection.layout, base, GT_FIRST_AXES (axis + 1));

  gt_selection_add_indices (call, &selection, indices, axis);
  gt_replace (&selection.offsets,
              gt_append_axes (call, selection.offsets, base->array.rank - 1 - axis));
  return gt_selection_read (call, &selection);
}

GTensor *
gt_take (GtCall *call, GTensor *self, GTensor *indices, gint axis)
{
  return invoke_take (call, self, indices, axis);
}

/**
 * gtensor_take:
 * @self: a #GTensor
 * @indices: indices along @axis, in any shape
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Picks slices along one axis, which is replaced by the axes of @indices. Those keep their names,
 * and an unnamed vector takes that of @axis.
 *
 * Returns: (transfer full): a copy of the slices, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_take (GTensor *self, GTensor *indices, gint axis, GError **error)
{
  return GT_INVOKE (take, self, indices, axis);
}

/* Selects the elements that @indices name along @axis. The other axes of the two broadcast. */
static void
select_along_axis (GtCall *call, GTensor *self, GTensor *indices, gint axis, GtSelection *selection)
{
  GtLayout others;

  selection->base = self;
  if (!gt_check_usable (call, self) || !gt_check_usable (call, indices)
      || !gt_check_axis (call, &axis, self->array.rank))
    return;
  if (indices->array.rank != self->array.rank)
    {
      gt_report (call, GTENSOR_ERROR_SHAPE,
                 "indices of shape %s need as many dimensions as shape %s",
                 GT_SHAPE (&indices->array), GT_SHAPE (&self->array));
      return;
    }

  gt_layout_init_tensor (&others, self, 0);
  others.shape[axis] = 1;
  if (gt_tensor_name (indices, axis) != NULL)
    others.names[axis] = NULL;
  if (!gt_broadcast (
          call, (GtDimensions[]){ gt_layout_dimensions (&others), gt_tensor_dimensions (indices) },
          2, &selection->layout))
    return;
  selection->layout.offset = others.offset;
  for (gint i = 0; i < others.rank; i++)
    selection->layout.strides[i] = others.shape[i] > 1 ? others.strides[i] : 0;
  gt_selection_add_indices (call, selection, indices, axis);
}

GT_DECLARE (take_along_axis, ((tensor, self), (tensor, indices), (axis, axis, -1)))
{
  g_autoptr (GTensor) base = gt_as_selectable (call, self, gt_array_size (&indices->array));
  g_auto (GtSelection) selection = { 0 };

  select_along_axis (call, base, indices, axis, &selection);
  return gt_selection_read (call, &selection);
}

GTensor *
gt_take_along_axis (GtCall *call, GTensor *self, GTensor *indices, gint axis)
{
  return invoke_take_along_axis (call, self, indices, axis);
}

/**
 * gtensor_take_along_axis:
 * @self: a #GTensor
 * @indices: indices along @axis, with the rank of @self; its other axes broadcast with those of
 *   @self
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Picks different elements from each lane along an axis, such as those that gtensor_argsort()
 * names.
 *
 * Returns: (transfer full): a copy of the elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_take_along_axis (GTensor *self, GTensor *indices, gint axis, GError **error)
{
  return GT_INVOKE (take_along_axis, self, indices, axis);
}

gboolean
gt_put_along_axis (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds)
{
  g_autoptr (GTensor) sums = adds ? gt_begin_adding (call, self, values) : NULL;
  g_auto (GtSelection) selection = { 0 };
  g_auto (GtSelection) of_sums = { 0 };

  select_along_axis (call, self, indices, axis, &selection);
  if (!adds)
    return gt_selection_write (call, &selection, values, FALSE);
  if (sums != self)
    select_along_axis (call, sums, indices, axis, &of_sums);
  return gt_selection_add (call, &selection, sums != self ? &of_sums : &selection, values);
}

GT_DECLARE_WRITE (put_along_axis,
                  ((tensor, self), (tensor, indices), (tensor, values), (axis, axis, -1)))
{
  return gt_put_along_axis (gt_commit (call), self, indices, values, axis, FALSE);
}

/**
 * gtensor_put_along_axis:
 * @self: a #GTensor
 * @indices: as for gtensor_take_along_axis()
 * @values: what to write, which is broadcast and converted as in gtensor_assign()
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Writes to the elements of a mutable tensor that gtensor_take_along_axis() would read.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_put_along_axis (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error)
{
  return GT_INVOKE (put_along_axis, self, indices, values, axis);
}
