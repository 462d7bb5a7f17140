/* Whether an array is packed, aligned or overlapping, and which bytes it reaches. */

#include "core/array.h"

gboolean
gt_array_get_span (const GtArray *self, GtSpan *span)
{
  gboolean is_empty = FALSE;

  *span = (GtSpan){ 0, gt_type_size (self->type) };
  for (gint axis = 0; axis < self->rank; axis++)
    {
      gint64 reach;

      /* The other axes of an empty array are still checked, since views compute with them. */
      is_empty |= self->shape[axis] == 0;
      if (self->shape[axis] <= 1)
        continue;
      if (__builtin_mul_overflow (self->strides[axis], self->shape[axis] - 1, &reach)
          || reach == G_MININT64 || __builtin_add_overflow (span->size, ABS (reach), &span->size))
        return FALSE;
      span->before += MAX (-reach, 0);
    }
  if (is_empty)
    *span = (GtSpan){ 0, 0 };
  return TRUE;
}

gboolean
gt_array_has_shape (const GtArray *self, const gint64 *shape, gint rank)
{
  if (self->rank != rank)
    return FALSE;
  for (gint axis = 0; axis < rank; axis++)
    if (self->shape[axis] != shape[axis])
      return FALSE;
  return TRUE;
}

static gboolean
is_packed (const GtArray *self, gint fastest, gint step)
{
  gint64 expected = gt_type_size (self->type);
  gboolean packed = TRUE;

  for (gint i = 0, axis = fastest; i < self->rank; i++, axis += step)
    {
      packed &= self->shape[axis] == 1 || self->strides[axis] == expected;
      expected *= self->shape[axis];
    }
  return packed || expected == 0;
}

gboolean
gt_array_is_row_major (const GtArray *self)
{
  return is_packed (self, self->rank - 1, -1);
}

gboolean
gt_array_is_column_major (const GtArray *self)
{
  return is_packed (self, 0, 1);
}

gboolean
gt_array_is_aligned (const GtArray *self)
{
  guintptr bits = gt_array_address (self);

  for (gint axis = 0; axis < self->rank; axis++)
    bits |= self->shape[axis] > 1 ? (guintptr) self->strides[axis] : 0;
  return (bits & (gt_type_size (gt_type_real (self->type)) - 1)) == 0;
}

static guint64
magnitude (gint64 stride)
{
  return stride < 0 ? -(guint64) stride : (guint64) stride;
}

void
gt_sort_axes (const gint64 *strides, gint rank, gint *order)
{
  for (gint axis = 0; axis < rank; axis++)
    {
      gint i = axis;

      for (; i > 0 && magnitude (strides[order[i - 1]]) < magnitude (strides[axis]); i--)
        order[i] = order[i - 1];
      order[i] = axis;
    }
}

gboolean
gt_array_overlaps_itself (const GtArray *self)
{
  guint64 extent = gt_type_size (self->type);
  gint order[GT_MAX_RANK] = { 0 };

  if (gt_array_size (self) == 0)
    return FALSE;
  gt_sort_axes (self->strides, self->rank, order);
  for (gint i = self->rank - 1; i >= 0; i--)
    {
      gint64 length = self->shape[order[i]];
      guint64 stride = magnitude (self->strides[order[i]]);

      if (length > 1 && stride < extent)
        return TRUE;
      extent += stride * (length - 1);
    }
  return FALSE;
}

gboolean
gt_arrays_overlap (const GtArray *a, const GtArray *b)
{
  GtSpan a_span;
  GtSpan b_span;
  guintptr a_start;
  guintptr b_start;

  if (!gt_arrays_share_addresses (a, b))
    return FALSE;

  gt_array_get_span (a, &a_span);
  gt_array_get_span (b, &b_span);
  /* By address, since two storages can wrap the same foreign memory. */
  a_start = gt_array_address (a) - a_span.before;
  b_start = gt_array_address (b) - b_span.before;
  return a_start < b_start + b_span.size && b_start < a_start + a_span.size;
}
