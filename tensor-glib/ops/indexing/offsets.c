/* From a user's indices and masks to the byte offsets that gathers and scatters take. Kernels trust
 * those offsets, so every index is checked here first. */

#include "backends/indices.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-indexing.h>

GTensor *
gt_check_indices (
    GtCall *call, GTensor *indices, gint64 lowest, gint64 length, const gchar *what, gint64 ends[2])
{
  ends[0] = 0;
  ends[1] = -1;
  if (!gt_check_usable (call, indices))
    return NULL;
  /* A binding makes an empty list a float tensor, so empty indices may have any type. */
  if (gt_array_size (&indices->array) > 0 && !gt_type_is (indices->array.type, GT_INTEGER))
    return gt_fail_null (call, TYPE, "indices must be integers, not %s",
                         gt_type_name (indices->array.type));
  for (gint i = 0; i < 2 && gt_array_size (&indices->array) > 0; i++)
    {
      g_autoptr (GTensor) end =
          gt_reduce (call, i == 0 ? GT_REDUCE_MIN : GT_REDUCE_MAX, indices, GT_EVERY_AXIS, FALSE);
      g_autofree gchar *text = NULL;
      GTensorScalar value;

      if (end == NULL)
        return NULL;
      value = gt_first_element (call, end);
      ends[i] = value.value.int64;
      if (gt_scalar_fits (&value, GT_I64) && ends[i] >= lowest && ends[i] < length)
        continue;
      text = gtensor_scalar_to_string (&value);
      return gt_fail_null (call, INDEX, "index %s is out of range for %s", text, what);
    }
  return gt_as_type (call, indices, GT_I64);
}

/* Whether the CPU's jobs can check @indices and scale them as they go. */
static gboolean
suit_jobs (GtCall *call, GTensor *indices, GTensor *base)
{
  return gt_check_usable (call, indices) && base->device->is_cpu && indices->device->is_cpu
         && gt_type_is (indices->array.type, GT_INTEGER) && indices->array.type != GT_U64
         && !indices->is_literal && gt_array_size (&base->array) > 0;
}

/* Unlike the job "offsets", this can tell which index is out of range. */
static GTensor *
check_and_scale (GtCall *call, GTensor *indices, GTensor *base, gint axis)
{
  gint64 length = base->array.shape[axis];
  g_autofree gchar *what = g_strdup_printf ("axis %d of length %" G_GINT64_FORMAT, axis, length);
  gint64 ends[2];
  GTensor *offsets;

  if (gt_check_usable (call, indices))
    gt_check_device (call, base->device, indices);
  offsets = gt_check_indices (call, indices, -length, length, what, ends);

  if (ends[0] < 0)
    {
      g_autoptr (GTensor) is_negative = gt_with_value (call, GT_OP_lt, offsets, GT_INT64 (0));
      g_autoptr (GTensor) from_end = gt_with_value (call, GT_OP_add, offsets, GT_INT64 (length));

      gt_replace (&offsets, gt_ternary (call, GT_OP_where, is_negative, from_end, offsets));
    }
  gt_replace (&offsets,
              gt_with_value (call, GT_OP_multiply, offsets, GT_INT64 (base->array.strides[axis])));
  return offsets;
}

static gboolean
offer_offsets (
    GtCall *call, GTensor *offsets, GTensor *indices, GTensor *base, gint axis, gboolean adds)
{
  GtIndexing indexing = { base->array.shape[axis], base->array.strides[axis], FALSE, adds };

  return gt_backend (offsets)->run (
      call, &(GtJob){ "offsets", &offsets->array, &indices->array, &indexing });
}

GTensor *
gt_index_offsets (GtCall *call, GTensor *indices, GTensor *base, gint axis)
{
  g_autoptr (GTensor) offsets =
      suit_jobs (call, indices, base) ? gt_allocate_like (call, indices, GT_I64) : NULL;

  return offsets != NULL && offer_offsets (call, offsets, indices, base, axis, FALSE)
             ? g_steal_pointer (&offsets)
             : check_and_scale (call, indices, base, axis);
}

void
gt_selection_add_indices (GtCall *call, GtSelection *self, GTensor *indices, gint axis)
{
  g_autoptr (GTensor) more = NULL;

  if (self->offsets == NULL)
    {
      self->indexed_axis = axis;
      self->has_indices = suit_jobs (call, indices, self->base) && !gt_is_tracked (self->base);
      self->offsets = self->has_indices ? g_object_ref (indices)
                                        : gt_index_offsets (call, indices, self->base, axis);
      return;
    }
  gt_selection_make_offsets (call, self);
  if (suit_jobs (call, indices, self->base) && indices->names == NULL && !self->offsets->is_literal
      && gt_array_has_shape (&indices->array, self->offsets->array.shape, self->offsets->array.rank)
      && offer_offsets (call, self->offsets, indices, self->base, axis, TRUE))
    return;
  more = gt_index_offsets (call, indices, self->base, axis);
  gt_replace (&self->offsets, gt_binary (call, GT_OP_add, self->offsets, more));
}

void
gt_selection_make_offsets (GtCall *call, GtSelection *self)
{
  if (self->has_indices)
    gt_replace (&self->offsets,
                gt_index_offsets (call, self->offsets, self->base, self->indexed_axis));
  self->has_indices = FALSE;
}

/* The number of true elements, or -1 if the call has failed. */
static gint64
count_true (GtCall *call, GTensor *mask)
{
  g_autoptr (GTensor) count = gt_reduce (call, GT_REDUCE_COUNT_NONZERO, mask, GT_EVERY_AXIS, FALSE);

  return count != NULL ? gt_first_element (call, count).value.int64 : -1;
}

static GTensor *
locate_counted (GtCall *call, GTensor *mask, const gint64 *weights, gint64 count)
{
  GTensor *result = count >= 0 ? gt_allocate_vector (call, mask, GT_I64, count) : NULL;

  if (result != NULL)
    gt_run_primitive (call, gt_backend (mask),
                      &(GtJob){ "locate", &result->array, &mask->array, weights });
  return gt_finish (call, result);
}

GTensor *
gt_locate (GtCall *call, GTensor *mask, const gint64 *weights)
{
  return locate_counted (call, mask, weights, count_true (call, mask));
}

GT_DECLARE_LIST (nonzero, ((tensor, self)), .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) mask = gt_as_type (call, self, GT_BOOL);
  gint64 weights[GT_MAX_RANK] = { 0 };
  GTensor **indices;
  gint64 count;

  if (self->array.rank == 0)
    return gt_fail_null (call, SHAPE, "a 0-d tensor has no indices");
  count = count_true (call, mask);
  indices = gt_list_new (call, self->array.rank);
  for (gint axis = 0; axis < self->array.rank && !call->failed; axis++)
    {
      weights[axis] = 1;
      indices[axis] = locate_counted (call, mask, weights, count);
      weights[axis] = 0;
    }
  return gt_list_finish (call, indices, NULL);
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
  return gt_list_count (GT_INVOKE (nonzero, self), n_tensors);
}

GT_DECLARE (argwhere, ((tensor, self)), .has_dynamic_shape = TRUE)
{
  g_autoptr (GTensor) mask = gt_as_type (call, self, GT_BOOL);
  gint64 weights[GT_MAX_RANK] = { 0 };
  gint64 count = count_true (call, mask);
  GTensor *result;
  GtLayout layout;

  if (count < 0)
    return NULL;
  /* It is column-major, since the job fills a packed vector. */
  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, count, 1, NULL);
  gt_layout_append (&layout, self->array.rank, 2, NULL);
  result = gt_allocate (call, mask, GT_I64, &layout);
  for (gint axis = 0; axis < self->array.rank; axis++)
    {
      g_autoptr (GTensor) column = gt_index (call, result, 1, axis);

      weights[axis] = 1;
      if (column != NULL)
        gt_run_primitive (call, gt_backend (mask),
                          &(GtJob){ "locate", &column->array, &mask->array, weights });
      weights[axis] = 0;
    }
  return result;
}

/**
 * gtensor_argwhere:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_nonzero(), with the indices of each element side by side.
 *
 * Returns: (transfer full): an i64 matrix with a row for each element that isn't zero and a column
 *   for each axis, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_argwhere (GTensor *self, GError **error)
{
  return GT_INVOKE (argwhere, self);
}

GT_DECLARE_LIST (unravel_index, ((tensor, self), (integers, shape)))
{
  g_autoptr (GTensor) rest = NULL;
  g_autofree gchar *what = NULL;
  GTensor **indices;
  GtLayout layout;
  gint64 ends[2];

  if (!gt_layout_init_shape (call, &layout, shape.items, shape.length)
      || !gt_check_size (call, &layout, GT_BOOL))
    return NULL;
  what = g_strconcat ("shape ", GT_SHAPE (&layout), NULL);
  rest = gt_check_indices (call, self, 0, gt_product (layout.shape, layout.rank), what, ends);
  indices = gt_list_new (call, layout.rank);
  for (gint axis = layout.rank - 1; axis > 0 && !call->failed; axis--)
    {
      g_autoptr (GTensor) length = gt_literal (GT_INT64 (layout.shape[axis]));
      GTensor *outputs[2] = { NULL };

      gt_compute_all (call, "q = x // n; q, x - q * n",
                      GT_NAMED (GT_TENSOR ("x", rest), GT_TENSOR ("n", length)), outputs);
      gt_replace (&rest, outputs[0]);
      indices[axis] = outputs[1];
    }
  if (layout.rank > 0 && !call->failed)
    indices[0] = layout.rank > 1 ? g_steal_pointer (&rest) : gt_astype (call, rest, GT_I64);
  return gt_list_finish (call, indices, NULL);
}

/**
 * gtensor_unravel_index:
 * @self: integers that count elements in row-major order, as gtensor_argmax() gives them
 * @shape: (array length=n_dimensions) (nullable): the shape that they count through
 * @n_dimensions: the length of @shape
 * @n_tensors: (out) (optional): the length of @shape again
 * @error: return location for a #GError, or %NULL
 *
 * Turns flat indices into an index along each axis. One that is negative, or past the last element, is a
 * %GTENSOR_ERROR_INDEX.
 *
 * Returns: (array length=n_tensors) (transfer full): for each axis, an i64 tensor with the shape of
 *   @self, or %NULL on error
 *
 * Since: 1.1
 */
GTensor **
gtensor_unravel_index (
    GTensor *self, const gint64 *shape, gsize n_dimensions, gsize *n_tensors, GError **error)
{
  return gt_list_count (GT_INVOKE (unravel_index, self, (GtIntegers){ shape, n_dimensions }),
                        n_tensors);
}
