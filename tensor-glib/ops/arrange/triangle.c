/* tril, triu and diag: matrices that are zero outside one triangle, or one diagonal. */

#include "ops/arrange/triangle.h"

#include "backends/arranging.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-arrange.h>

static void
backward_triangle (const GtBackward *step)
{
  const GtTriangleParameters *triangle = step->record->data;

  step->results[0] = gt_triangle (step->call, step->gradients[0],
                                  triangle->keeps_lower ? GT_OP_le : GT_OP_ge, triangle->offset);
}

static const GtRule triangle_rule = { .backward = backward_triangle };

/* NULL if the back end declines. */
static GTensor *
offer_triangle (GtCall *call, GTensor *self, GtTriangleParameters triangle)
{
  g_autoptr (GTensor) result =
      self->device->is_cpu ? gt_allocate_like (call, self, self->array.type) : NULL;

  if (result == NULL
      || !gt_backend (self)->run (call,
                                  &(GtJob){ "triangle", &result->array, &self->array, &triangle }))
    return NULL;
  gt_record_copy_data (GT_RECORD (call, &triangle_rule, result, self), &triangle, sizeof triangle);
  return gt_finish (call, g_steal_pointer (&result));
}

GTensor *
gt_triangle (GtCall *call, GTensor *self, GtOp comparison, gint64 offset)
{
  g_autoptr (GTensor) zero = NULL;
  g_autoptr (GTensor) is_kept = NULL;
  const gint64 *shape;
  GTensor *result;
  GtLayout layout;

  if (!gt_check_matrices (call, self))
    return NULL;
  if (gt_array_size (&self->array) == 0)
    return gt_astype (call, self, self->array.type);
  result = offer_triangle (call, self, (GtTriangleParameters){ comparison == GT_OP_le, offset });
  if (result != NULL)
    return result;
  zero = gt_literal (GT_BOOLEAN_VALUE (FALSE));
  shape = self->array.shape + self->array.rank - 2;

  /* The mask has one flag for each diagonal. With the strides [-1, 1], element [i, j] of a view of it
   * is the flag of diagonal j - i. */
  is_kept = gt_ramp (call, self->device, GT_I64, shape[0] - 1 + shape[1], GT_INT64 (1 - shape[0]),
                     GT_INT64 (1));
  gt_replace (&is_kept, gt_with_value (call, comparison, is_kept, GT_INT64 (offset)));
  if (is_kept == NULL)
    return NULL;
  gt_layout_init (&layout, shape[0] - 1);
  gt_layout_append (&layout, shape[0], -1, NULL);
  gt_layout_append (&layout, shape[1], 1, NULL);
  gt_replace (&is_kept, gt_tensor_view (is_kept, &layout));
  return gt_ternary (call, GT_OP_where, is_kept, self, zero);
}

GT_DECLARE (tril, ((tensor, self), (integer, offset, 0)))
{
  return gt_triangle (call, self, GT_OP_le, offset);
}

/**
 * gtensor_tril:
 * @self: a #GTensor
 * @offset: the highest diagonal to keep: 0 for the main one, positive for one above it
 * @error: return location for a #GError, or %NULL
 *
 * Keeps the lower triangle of each matrix in the last two axes.
 *
 * Returns: (transfer full): a copy with zeros above that, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tril (GTensor *self, gint64 offset, GError **error)
{
  return GT_INVOKE (tril, self, offset);
}

GT_DECLARE (triu, ((tensor, self), (integer, offset, 0)))
{
  return gt_triangle (call, self, GT_OP_ge, offset);
}

/**
 * gtensor_triu:
 * @self: a #GTensor
 * @offset: the lowest diagonal to keep: 0 for the main one, positive for one above it
 * @error: return location for a #GError, or %NULL
 *
 * Keeps the upper triangle of each matrix in the last two axes.
 *
 * Returns: (transfer full): a copy with zeros below that, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_triu (GTensor *self, gint64 offset, GError **error)
{
  return GT_INVOKE (triu, self, offset);
}

static void
backward_diag (const GtBackward *step)
{
  step->results[0] =
      gt_diagonal (step->call, step->gradients[0], *(const gint64 *) step->record->data, 0, 1);
}

/* Data: the offset. */
static const GtRule diag_rule = { .backward = backward_diag };

GT_DECLARE (diag, ((tensor, self), (integer, offset, 0)))
{
  guint64 distance = offset < 0 ? -(guint64) offset : (guint64) offset;
  g_autoptr (GTensor) diagonal = NULL;
  GTensor *result;
  GtLayout layout;

  if (self->array.rank == 2)
    {
      diagonal = gt_diagonal (call, self, offset, 0, 1);
      return gt_astype (call, diagonal, self->array.type);
    }
  if (self->array.rank != 1)
    return gt_fail_null (call, SHAPE, "needs a vector or a matrix, not shape %s",
                         GT_SHAPE (&self->array));
  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < 2; axis++)
    gt_layout_append (&layout, (gint64) MIN (distance + self->array.shape[0], G_MAXINT64), 0, NULL);
  result = gt_tensor_allocate (call, self->device, self->array.type, &layout, TRUE);
  diagonal = gt_diagonal (call, result, offset, 0, 1);
  if (diagonal != NULL)
    gt_run_copy (call, gt_backend (self), &diagonal->array, &self->array);
  gt_record_copy_data (GT_RECORD (call, &diag_rule, result, self), &offset, sizeof offset);
  return result;
}

/**
 * gtensor_diag:
 * @self: a vector or a matrix
 * @offset: which diagonal: 0 for the main one, and positive for those above it
 * @error: return location for a #GError, or %NULL
 *
 * Puts a vector on a diagonal of a square matrix of zeros, or copies a diagonal of a matrix.
 * gtensor_diagonal() gives a view instead.
 *
 * Returns: (transfer full): the matrix or the vector, with no names, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_diag (GTensor *self, gint64 offset, GError **error)
{
  return GT_INVOKE (diag, self, offset);
}
