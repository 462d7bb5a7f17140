#include "ops/indexing/indexing.h"

#include "core/rules.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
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

/* A failed call may have left @indices NULL. */
static GTensor *
as_selectable (GtCall *call, GTensor *self, const GTensor *indices)
{
  return gt_as_selectable (call, self, indices != NULL ? gt_array_size (&indices->array) : 0);
}

GTensor *
gt_take (GtCall *call, GTensor *source, GTensor *indices, gint axis)
{
  g_autoptr (GTensor) self = as_selectable (call, source, indices);
  g_auto (GtSelection) selection = { .base = self };
  g_autoptr (GTensor) offsets = NULL;
  gint n_after;
  gint rank;

  if (!gt_check_usable (call, self) || !gt_check_usable (call, indices)
      || !gt_check_axis (call, &axis, self->array.rank)
      || !gt_check_rank (call, self->array.rank - 1 + indices->array.rank))
    return NULL;
  rank = indices->array.rank;
  n_after = self->array.rank - 1 - axis;

  gt_layout_init_tensor (&selection.layout, self, ~GT_FIRST_AXES (axis));
  for (gint i = 0; i < rank; i++)
    gt_layout_append (&selection.layout, indices->array.shape[i], 0,
                      rank == 1 && indices->names == NULL ? gt_tensor_name (self, axis)
                                                          : gt_tensor_name (indices, i));
  gt_layout_append_others (&selection.layout, self, GT_FIRST_AXES (axis + 1));

  offsets = gt_index_offsets (call, indices, self, axis);
  selection.offsets = gt_append_axes (call, offsets, n_after);
  return gt_selection_read (call, &selection);
}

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
  selection->offsets = gt_index_offsets (call, indices, self, axis);
}

GTensor *
gt_take_along_axis (GtCall *call, GTensor *self, GTensor *indices, gint axis)
{
  g_autoptr (GTensor) base = as_selectable (call, self, indices);
  g_auto (GtSelection) selection = { 0 };

  select_along_axis (call, base, indices, axis, &selection);
  return gt_selection_read (call, &selection);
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

GTensor *
gt_scatter (
    GtCall *call, GTensor *self, GTensor *indices, GTensor *values, gint axis, gboolean adds)
{
  GTensor *result = self != NULL ? GT_UNRECORDED (gt_astype (call, self, self->array.type)) : NULL;
  GtRecord *record;

  GT_UNRECORDED (gt_put_along_axis (call, result, indices, values, axis, adds));
  record = GT_RECORD (call, &gt_scatter_rule, result, self, values);
  gt_record_copy_data (record, &(GtScattering){ axis, adds }, sizeof (GtScattering));
  gt_record_save (record, indices);
  return gt_finish (call, result);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (indices), NULL);

  return gt_take (GT_CALL ("take", error), self, indices, axis);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (indices), NULL);

  return gt_take_along_axis (GT_CALL ("take_along_axis", error), self, indices, axis);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (indices), FALSE);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (values), FALSE);

  return gt_put_along_axis (gt_commit (GT_CALL ("put_along_axis", error)), self, indices, values,
                            axis, FALSE);
}

/**
 * gtensor_scatter:
 * @self: a #GTensor
 * @indices: as for gtensor_take_along_axis()
 * @values: what to write
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_put_along_axis(), but leaves @self as it is.
 *
 * Returns: (transfer full): a copy of @self with the values in it, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_scatter (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (indices), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (values), NULL);

  return gt_scatter (GT_CALL ("scatter", error), self, indices, values, axis, FALSE);
}

/**
 * gtensor_scatter_add:
 * @self: a #GTensor
 * @indices: as for gtensor_take_along_axis()
 * @values: what to add, which must not be of a higher kind than @self
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_scatter(), but adds, as often as an index appears. The half types are added up in
 * f32.
 *
 * Returns: (transfer full): a copy of @self with the values added, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_scatter_add (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (indices), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (values), NULL);

  return gt_scatter (GT_CALL ("scatter_add", error), self, indices, values, axis, TRUE);
}

/**
 * gtensor_nonzero:
 * @self: a #GTensor
 * @n_tensors: (out) (optional): the rank of @self
 * @error: return location for a #GError, or %NULL
 *
 * Finds the elements that aren't zero, in row-major order. @self must have at least one axis.
 *
 * Returns: (array length=n_tensors) (transfer full): for each axis, an i64 vector of their indices
 *   along it, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_nonzero (GTensor *self, gsize *n_tensors, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("nonzero", error);
  g_autoptr (GTensor) mask = gt_as_type (call, self, GT_BOOL);
  GTensor **indices = gt_list_new (call, self->array.rank);
  gint64 weights[GT_MAX_RANK] = { 0 };

  if (self->array.rank == 0)
    gt_report (call, GTENSOR_ERROR_SHAPE, "a 0-d tensor has no indices");
  for (gint axis = 0; axis < self->array.rank && !call->failed; axis++)
    {
      weights[axis] = 1;
      indices[axis] = gt_locate (call, mask, weights);
      weights[axis] = 0;
    }
  return gt_list_finish (call, indices, n_tensors);
}

/**
 * gtensor_one_hot:
 * @self: a #GTensor
 * @n_classes: how many classes there are; each element of @self must be from 0 up to below it
 * @data_type: the element type
 * @error: return location for a #GError, or %NULL
 *
 * Turns class numbers into rows with a one in that place and zeros elsewhere.
 *
 * Returns: (transfer full): a tensor with a new last axis of length @n_classes, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_one_hot (GTensor *self, gint64 n_classes, GTensorDataType *data_type, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);

  GtCall *call = GT_CALL ("one_hot", error);
  g_autofree gchar *what = g_strdup_printf ("%" G_GINT64_FORMAT " classes", n_classes);
  g_autoptr (GTensor) one = gt_literal (GT_BOOLEAN_VALUE (TRUE));
  g_autoptr (GTensor) classes = NULL;
  GTensor *result;
  GtLayout layout;
  gint64 ends[2];

  if (n_classes < 0)
    return gt_fail_null (call, SHAPE, "the number of classes, %" G_GINT64_FORMAT ", is negative",
                         n_classes);
  if (!gt_check_rank (call, self->array.rank + 1))
    return NULL;
  classes = gt_check_indices (call, self, 0, n_classes, what, ends);
  gt_replace (&classes, gt_append_axes (call, classes, 1));

  gt_layout_init_row_major (&layout, self, 0);
  gt_layout_append (&layout, n_classes, 0, NULL);
  result = gt_allocate_zeros (call, self, gt_type_of (data_type), &layout);
  gt_put_along_axis (call, result, classes, one, -1, FALSE);
  return gt_finish (call, result);
}
