/* The public products. Those that sum come down to gt_matmul(). */

#include "core/record.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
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

/* The type that two operands promote to. After a failure, either may be NULL. */
static GtType
common_type (GtCall *call, GTensor *a, GTensor *b)
{
  return !call->failed ? gt_result_type ((GTensor *[]){ a, b }, 2) : GT_BOOL;
}

GT_DECLARE (tensordot_axes,
            ((tensor, self), (tensor, other), (axis_list, axes), (axis_list, other_axes)))
{
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;

  if (axes.length != other_axes.length)
    return gt_fail_null (call, AXIS, "can't pair %" G_GSIZE_FORMAT " axes with %" G_GSIZE_FORMAT,
                         axes.length, other_axes.length);
  left = gt_group_axes (call, self, axes.items, axes.length, FALSE);
  right = gt_group_axes (call, other, other_axes.items, axes.length, TRUE);
  return gt_contract (call, left, right, 0, (gint) axes.length, common_type (call, self, other));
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

GT_DECLARE (matmul, ((tensor, self), (tensor, other)))
{
  if (self->array.rank > 1 && other->array.rank > 1)
    return gt_matmul (call, self, other, common_type (call, self, other));
  if (self->array.rank == 0 || other->array.rank == 0)
    return gt_fail_null (call, SHAPE, "shapes %s and %s need at least one dimension each",
                         GT_SHAPE (&self->array), GT_SHAPE (&other->array));
  if (gt_is_small_vector_product (self, other))
    return gt_multiply_small_vector (call, self, other);
  return multiply_vectors (call, self, self->array.rank == 1, other, other->array.rank == 1);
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
  return GT_INVOKE (matmul, self, other);
}

GT_DECLARE (dot, ((tensor, self), (tensor, other)))
{
  gint axes[] = { -1, MAX (other->array.rank - 2, 0) };

  if (self->array.rank == 0 || other->array.rank == 0)
    return gt_binary (call, GT_OP_multiply, self, other);
  if (self->array.rank + other->array.rank < 4 && gt_is_small_vector_product (self, other))
    return gt_multiply_small_vector (call, self, other);
  return invoke_tensordot_axes (call, self, other, (GtAxisList){ &axes[0], 1 },
                                (GtAxisList){ &axes[1], 1 });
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
  return GT_INVOKE (dot, self, other);
}

/* Each operand's gradient is the other's vectors, scaled. As products of matrices, they would be written
 * a vector at a time, however the operands lie in memory. */
static void
backward_vecdot (const GtBackward *step)
{
  GtType type = gt_type_arithmetic (step->gradients[0]->array.type);
  g_autoptr (GTensor) scales = gt_as_type (step->call, step->gradients[0], type);

  gt_replace (&scales, gt_append_axes (step->call, scales, 1));
  for (gint i = 0; i < 2; i++)
    if (step->wanted[i])
      step->results[i] = gt_binary (step->call, GT_OP_multiply, step->saved[1 - i], scales);
}

/* Saved: each operand, if the other requires a gradient. */
static const GtRule vecdot_rule = { backward_vecdot, FALSE };

/* Records that @result was made from two operands, each of which the other's gradient reads. */
static void
record_product (GtCall *call, const GtRule *rule, GTensor *result, GTensor *a, GTensor *b)
{
  GtRecord *record = GT_RECORD (call, rule, result, a, b);

  gt_record_save (record, gt_is_tracked (b) ? a : NULL);
  gt_record_save (record, gt_is_tracked (a) ? b : NULL);
}

GT_DECLARE (vecdot, ((tensor, self), (tensor, other), (loose_axis, axis, -1)))
{
  g_autoptr (GTensor) left = gt_group_axes (call, self, &axis, 1, FALSE);
  g_autoptr (GTensor) right = gt_group_axes (call, other, &axis, 1, FALSE);
  GTensor *result;

  if (gt_type_is (self->array.type, GT_COMPLEX))
    gt_replace (&left, gt_unary (call, GT_OP_conj, left));
  result = GT_UNRECORDED (multiply_vectors (call, left, TRUE, right, TRUE));
  record_product (call, &vecdot_rule, result, left, right);
  return result;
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
  return GT_INVOKE (vecdot, self, other, axis);
}

GT_DECLARE (outer, ((tensor, self), (tensor, other)))
{
  g_autoptr (GTensor) column = gt_check_vector (call, self) && gt_check_vector (call, other)
                                   ? gt_append_axes (call, self, 1)
                                   : NULL;

  return gt_binary (call, GT_OP_multiply, column, other);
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
  return GT_INVOKE (outer, self, other);
}

GT_DECLARE (tensordot, ((tensor, self), (tensor, other), (integer, n_axes, 2)))
{
  if (n_axes < 0 || n_axes > MIN (self->array.rank, other->array.rank))
    return gt_fail_null (call, AXIS, "can't sum %" G_GINT64_FORMAT " axes of shapes %s and %s",
                         n_axes, GT_SHAPE (&self->array), GT_SHAPE (&other->array));
  return gt_contract (call, self, other, 0, (gint) n_axes, common_type (call, self, other));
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
  return GT_INVOKE (tensordot, self, other, n_axes);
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
  return GT_INVOKE_AS (tensordot_axes, "tensordot", self, other, (GtAxisList){ axes, n_axes },
                       (GtAxisList){ other_axes, n_other_axes });
}

GT_DECLARE (trace, ((tensor, self), (integer, offset, 0)))
{
  g_autoptr (GTensor) diagonal =
      gt_check_matrices (call, self) ? gt_diagonal (call, self, offset, -2, -1) : NULL;

  return diagonal != NULL
             ? gt_reduce (call, GT_REDUCE_SUM, diagonal, GT_AXIS (self->array.rank - 2), FALSE)
             : NULL;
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
  return GT_INVOKE (trace, self, offset);
}

/* Element i of the result is a[i + @shift] * b[i - @shift], with indices modulo 3 along @axis. */
static GTensor *
multiply_rotated (GtCall *call, GTensor *a, GTensor *b, gint axis, gint64 shift)
{
  g_autoptr (GTensor) of_a =
      gt_ramp (call, a->device, GT_I64, 3, GT_INT64 (shift - 3), GT_INT64 (1));
  g_autoptr (GTensor) of_b = gt_ramp (call, a->device, GT_I64, 3, GT_INT64 (-shift), GT_INT64 (1));

  gt_replace (&of_a, gt_take (call, a, of_a, axis));
  gt_replace (&of_b, gt_take (call, b, of_b, axis));
  return gt_binary (call, GT_OP_multiply, of_a, of_b);
}

static GTensor *cross_product (GtCall *call, GTensor *a, GTensor *b, gint axis);

/* For a x b, the gradient of a is b x g, and that of b is g x a. */
static void
backward_cross (const GtBackward *step)
{
  if (step->wanted[0])
    step->results[0] = cross_product (step->call, step->saved[1], step->gradients[0], -1);
  if (step->wanted[1])
    step->results[1] = cross_product (step->call, step->gradients[0], step->saved[0], -1);
}

/* Saved: each operand, if the other requires a gradient. */
static const GtRule cross_rule = { backward_cross, FALSE };

/* For vectors along the last axis. Gives NULL with no error if the back end declines. */
static GTensor *
try_cross_kernel (GtCall *call, GTensor *a, GTensor *b, GtType type)
{
  GtDimensions operands[] = { gt_tensor_dimensions (a), gt_tensor_dimensions (b) };
  g_autoptr (GTensor) result = NULL;
  GtLayout layout;

  if (a->device != b->device || !gt_broadcast (call, operands, 2, &layout))
    return NULL;
  result = gt_allocate (call, a, type, &layout);
  if (result == NULL || gt_array_size (&result->array) == 0
      || !gt_backend (a)->run (
          call, &(GtJob){ "cross", &result->array, GT_ARRAYS (a->array, b->array), NULL }))
    return NULL;
  /* The gradient reads copies, so that the caller may still write to the operands. */
  if (gt_any_tracked ((GTensor *[]){ a, b }, 2))
    {
      g_autoptr (GTensor) left = gt_astype (call, a, a->array.type);
      g_autoptr (GTensor) right = gt_astype (call, b, b->array.type);

      if (call->failed)
        return NULL;
      record_product (call, &cross_rule, result, left, right);
    }
  return g_steal_pointer (&result);
}

/* The @axis counts from the end. */
static GTensor *
cross_product (GtCall *call, GTensor *a, GTensor *b, gint axis)
{
  GtType type = common_type (call, a, b);
  GTensor *result = axis == -1 && gt_type_is (type, GT_INTEGER | GT_FLOAT)
                        ? try_cross_kernel (call, a, b, type)
                        : NULL;
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;
  g_autoptr (GTensor) backward = NULL;

  if (result != NULL || call->failed)
    return result;
  left = gt_as_type (call, a, gt_type_arithmetic (type));
  right = gt_as_type (call, b, gt_type_arithmetic (type));
  if (call->failed)
    return NULL;
  result = multiply_rotated (call, left, right, axis, 1);
  backward = multiply_rotated (call, left, right, axis, 2);
  gt_replace (&result, gt_binary (call, GT_OP_subtract, result, backward));
  gt_replace (&result, gt_as_type (call, result, type));
  return result;
}

GT_DECLARE (cross, ((tensor, self), (tensor, other), (loose_axis, axis, -1)))
{
  gint rank = MAX (self->array.rank, other->array.rank);

  if (!gt_check_axis (call, &axis, rank))
    return NULL;
  axis -= rank;
  if (-axis > MIN (self->array.rank, other->array.rank)
      || self->array.shape[self->array.rank + axis] != 3
      || other->array.shape[other->array.rank + axis] != 3)
    return gt_fail_null (call, SHAPE, "shapes %s and %s don't both have length 3 along axis %d",
                         GT_SHAPE (&self->array), GT_SHAPE (&other->array), axis);
  return cross_product (call, self, other, axis);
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
  return GT_INVOKE (cross, self, other, axis);
}

/* A view of @self with two axes for each of the @rank that the result of kron has. Its own axis is the
 * first or the second of each pair, by @place, and the other has length 1. */
static GTensor *
spread_axes (GTensor *self, gint rank, gint place)
{
  GtLayout layout;

  gt_layout_init (&layout, self->array.offset);
  for (gint i = 0; i < 2 * rank; i++)
    {
      gint own = i / 2 - (rank - self->array.rank);
      gboolean is_own = own >= 0 && i % 2 == place;

      gt_layout_append (&layout, is_own ? self->array.shape[own] : 1,
                        is_own ? self->array.strides[own] : 0, NULL);
    }
  return gt_tensor_view (self, &layout);
}

GT_DECLARE (kron, ((tensor, self), (tensor, other)))
{
  gint rank = MAX (self->array.rank, other->array.rank);
  g_autoptr (GTensor) blocks = NULL;
  g_autoptr (GTensor) within = NULL;
  GtDimensions names[2] = { gt_tensor_dimensions (self), gt_tensor_dimensions (other) };
  gint64 ones[GT_MAX_RANK];
  GtLayout layout;

  if (self->array.rank == 0 || other->array.rank == 0)
    return gt_binary (call, GT_OP_multiply, self, other);
  /* The names merge as they would in broadcasting, whatever the lengths are. */
  for (gint axis = 0; axis < rank; axis++)
    ones[axis] = 1;
  names[0].shape = names[1].shape = ones;
  if (!gt_check_rank (call, 2 * (gsize) rank) || !gt_broadcast (call, names, 2, &layout))
    return NULL;
  blocks = spread_axes (self, rank, 0);
  within = spread_axes (other, rank, 1);
  gt_replace (&blocks, gt_binary (call, GT_OP_multiply, blocks, within));
  if (blocks == NULL)
    return NULL;
  for (gsize axis = 0; axis < (gsize) rank; axis++)
    layout.shape[axis] = gt_product (&blocks->array.shape[2 * axis], 2);
  return gt_reshape (call, blocks, &layout);
}

/**
 * gtensor_kron:
 * @self: a #GTensor
 * @other: the block to repeat
 * @error: return location for a #GError, or %NULL
 *
 * Gives the Kronecker product, in which each element of @self becomes a block: that element times @other.
 * The two line up at their last axes, as in broadcasting, and the lengths of each axis multiply.
 *
 * Returns: (transfer full): the product, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_kron (GTensor *self, GTensor *other, GError **error)
{
  return GT_INVOKE (kron, self, other);
}
