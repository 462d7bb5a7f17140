#include "ops/create/range.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-products.h>

/**
 * SECTION:gtensor-products
 * @title: Products
 * @short_description: Matrix, vector and tensor products, and einsum
 *
 * Operands of any type and any strides are promoted to their common type. Integers wrap, bool
 * gives "any of all", and the half types are summed in f32. Results are the same, bit for bit, with
 * any number of threads.
 *
 * Axes that are summed against each other must not have different names; the others keep theirs.
 */

static GtType
common_type (GtCall *call, GTensor *a, GTensor *b)
{
  GTensor *both[] = { a, b };

  return gt_check_all_usable (call, both, 2) ? gt_result_type (both, 2) : GT_BOOL;
}

static GTensor *
tensordot (GtCall *call, GTensor *a, GTensor *b, const gint *of_a, const gint *of_b, gsize n_axes)
{
  g_autoptr (GTensor) left = gt_gather_axes (call, a, of_a, n_axes, FALSE);
  g_autoptr (GTensor) right = gt_gather_axes (call, b, of_b, n_axes, TRUE);

  return gt_contract (call, left, right, 0, (gint) n_axes, common_type (call, a, b));
}

/* Multiplies with a new axis of length 1 in each operand that is a vector, or a batch of them. */
static GTensor *
multiply_vectors (GtCall *call, GTensor *a, gboolean a_is_vector, GTensor *b, gboolean b_is_vector)
{
  GtType type = common_type (call, a, b);
  g_autoptr (GTensor) rows =
      !call->failed ? gt_insert_axes (call, a, a_is_vector ? GT_AXIS (a->array.rank - 1) : 0)
                    : NULL;
  g_autoptr (GTensor) columns = gt_append_axes (call, b, b_is_vector);
  g_autoptr (GTensor) product = gt_matmul (call, rows, columns, type);

  if (product == NULL)
    return NULL;
  return gt_drop_axes (call, product,
                       (GtAxes) (a_is_vector | b_is_vector << 1) << (product->array.rank - 2));
}

/**
 * gtensor_matmul:
 * @self: a #GTensor
 * @other: the right-hand matrices
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies the matrices in the last two axes, broadcasting the axes before them. A vector counts
 * as a row on the left and as a column on the right, and that axis is left out of the result. A
 * transposed view is as fast as any other operand.
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matmul (GTensor *self, GTensor *other, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("matmul", error);

  if (self->array.rank > 1 && other->array.rank > 1)
    return gt_matmul (call, self, other, common_type (call, self, other));
  if (self->array.rank == 0 || other->array.rank == 0)
    return gt_fail_null (call, SHAPE, "shapes %s and %s need at least one dimension each",
                         GT_SHAPE (&self->array), GT_SHAPE (&other->array));
  return multiply_vectors (call, self, self->array.rank == 1, other, other->array.rank == 1);
}

/**
 * gtensor_dot:
 * @self: a #GTensor
 * @other: the second operand
 * @error: return location for a #GError, or %NULL
 *
 * Sums products along the last axis of @self and the last but one of @other, or its only one, as
 * NumPy's `dot` does. With a 0-d operand it just multiplies.
 *
 * Returns: (transfer full): a tensor with the other axes of both, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_dot (GTensor *self, GTensor *other, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("dot", error);

  if (self->array.rank == 0 || other->array.rank == 0)
    return gt_binary (call, GT_OP_multiply, self, other);
  return tensordot (call, self, other, (gint[]){ -1 }, (gint[]){ MAX (other->array.rank - 2, 0) },
                    1);
}

/**
 * gtensor_vecdot:
 * @self: a #GTensor
 * @other: the second operand
 * @axis: the axis of the vectors in each operand
 * @error: return location for a #GError, or %NULL
 *
 * Takes inner products of vectors, conjugating those of @self, and broadcasting the other axes.
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_vecdot (GTensor *self, GTensor *other, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("vecdot", error);
  g_autoptr (GTensor) left = gt_gather_axes (call, self, &axis, 1, FALSE);
  g_autoptr (GTensor) right = gt_gather_axes (call, other, &axis, 1, FALSE);

  if (gt_type_is (self->array.type, GT_COMPLEX))
    gt_replace (&left, gt_unary (call, GT_OP_conj, left));
  return multiply_vectors (call, left, TRUE, right, TRUE);
}

/**
 * gtensor_outer:
 * @self: a vector
 * @other: a vector
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies each element of one vector by each of another.
 *
 * Returns: (transfer full): the matrix of products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_outer (GTensor *self, GTensor *other, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("outer", error);
  g_autoptr (GTensor) column = gt_check_vector (call, self) && gt_check_vector (call, other)
                                   ? gt_append_axes (call, self, 1)
                                   : NULL;

  return gt_binary (call, GT_OP_multiply, column, other);
}

/**
 * gtensor_tensordot:
 * @self: a #GTensor
 * @other: the second operand
 * @n_axes: how many axes
 * @error: return location for a #GError, or %NULL
 *
 * Sums products along the last @n_axes of @self and the first @n_axes of @other.
 *
 * Returns: (transfer full): a tensor with the other axes of both, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tensordot (GTensor *self, GTensor *other, gint n_axes, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("tensordot", error);

  if (n_axes < 0 || n_axes > MIN (self->array.rank, other->array.rank))
    return gt_fail_null (call, AXIS, "can't sum %d axes of shapes %s and %s", n_axes,
                         GT_SHAPE (&self->array), GT_SHAPE (&other->array));
  return gt_contract (call, self, other, 0, n_axes, common_type (call, self, other));
}

/**
 * gtensor_tensordot_axes:
 * @self: a #GTensor
 * @other: the second operand
 * @axes: (array length=n_axes) (nullable): axes of @self
 * @n_axes: the length of @axes
 * @other_axes: (array length=n_other_axes) (nullable): the matching axes of @other
 * @n_other_axes: the length of @other_axes
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_tensordot(), along any pairs of axes.
 *
 * Returns: (transfer full): a tensor with the other axes of both, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_tensordot_axes (GTensor *self,
                        GTensor *other,
                        const gint *axes,
                        gsize n_axes,
                        const gint *other_axes,
                        gsize n_other_axes,
                        GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);
  g_return_val_if_fail (other_axes != NULL || n_other_axes == 0, NULL);

  GtCall *call = GT_CALL ("tensordot", error);

  if (n_axes != n_other_axes)
    return gt_fail_null (call, AXIS, "can't pair %" G_GSIZE_FORMAT " axes with %" G_GSIZE_FORMAT,
                         n_axes, n_other_axes);
  return tensordot (call, self, other, axes, other_axes, n_axes);
}

/**
 * gtensor_trace:
 * @self: a #GTensor
 * @offset: which diagonal: 0 for the main one, positive for one above it
 * @error: return location for a #GError, or %NULL
 *
 * Sums a diagonal of each matrix in the last two axes, in the type that gtensor_sum() uses.
 *
 * Returns: (transfer full): the sums, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_trace (GTensor *self, gint64 offset, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("trace", error);
  g_autoptr (GTensor) diagonal =
      gt_check_matrices (call, self) ? gt_diagonal (call, self, offset, -2, -1) : NULL;

  return diagonal != NULL
             ? gt_reduce (call, GT_REDUCE_SUM, diagonal, GT_AXIS (diagonal->array.rank - 1), FALSE)
             : NULL;
}

/* Element i is @a at i + @shift times @b at i - @shift, counting round an axis of length 3. */
static GTensor *
multiply_turned (GtCall *call, GTensor *a, GTensor *b, gint axis, gint64 shift)
{
  g_autoptr (GTensor) of_a =
      gt_ramp (call, a->device, GT_I64, 3, GT_INT64 (shift - 3), GT_INT64 (1));
  g_autoptr (GTensor) of_b = gt_ramp (call, a->device, GT_I64, 3, GT_INT64 (-shift), GT_INT64 (1));

  gt_replace (&of_a, gt_take (call, a, of_a, axis));
  gt_replace (&of_b, gt_take (call, b, of_b, axis));
  return gt_binary (call, GT_OP_multiply, of_a, of_b);
}

/**
 * gtensor_cross:
 * @self: a #GTensor
 * @other: the second operand
 * @axis: the axis of the vectors, which must have length 3 in both operands
 * @error: return location for a #GError, or %NULL
 *
 * Takes cross products of vectors, broadcasting the other axes.
 *
 * Returns: (transfer full): the products, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cross (GTensor *self, GTensor *other, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  GtCall *call = GT_CALL ("cross", error);
  gint rank = MAX (self->array.rank, other->array.rank);
  g_autoptr (GTensor) forward = NULL;
  g_autoptr (GTensor) backward = NULL;

  if (!gt_check_axis (call, &axis, rank))
    return NULL;
  axis -= rank;
  if (-axis > MIN (self->array.rank, other->array.rank)
      || self->array.shape[self->array.rank + axis] != 3
      || other->array.shape[other->array.rank + axis] != 3)
    return gt_fail_null (call, SHAPE, "shapes %s and %s don't both have length 3 along axis %d",
                         GT_SHAPE (&self->array), GT_SHAPE (&other->array), axis);
  forward = multiply_turned (call, self, other, axis, 1);
  backward = multiply_turned (call, self, other, axis, 2);
  return gt_binary (call, GT_OP_subtract, forward, backward);
}
