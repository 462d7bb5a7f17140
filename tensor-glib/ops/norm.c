#include "ops/apply.h"
#include "ops/batch.h"
#include "ops/copy.h"
#include "ops/formula.h"
#include "ops/linalg.h"
#include "ops/reduce.h"
#include "ops/views.h"

#include <tensor-glib/gtensor-linalg.h>

/* The greatest of no magnitudes is 0, as their sum is. */
static GTensor *
find_extreme (GtCall *call, GTensor *magnitudes, gboolean greatest, GtAxes axes)
{
  if (!gt_check_usable (call, magnitudes))
    return NULL;
  return gt_reduce (call,
                    !greatest                                                      ? GT_REDUCE_MIN
                    : gt_count_along (gt_tensor_dimensions (magnitudes), axes) > 0 ? GT_REDUCE_MAX
                                                                                   : GT_REDUCE_SUM,
                    magnitudes, axes, TRUE);
}

/* The magnitude that counts most. Dividing by it keeps every power from overflowing or vanishing. */
static GTensor *
find_scale (GtCall *call, GTensor *magnitudes, gdouble order, GtAxes axes)
{
  g_autoptr (GTensor) scale = find_extreme (
      call, magnitudes, order > 0 || gt_count_along (gt_tensor_dimensions (magnitudes), axes) == 0,
      axes);

  /* A power of two scales exactly, which keeps the length of (5, 12) at 13. */
  gt_replace (&scale, gt_unary (call, GT_OP_log2, scale));
  if (order == 2)
    gt_replace (&scale, gt_unary (call, GT_OP_ceil, scale));
  gt_replace (&scale, gt_where_else (call, GT_OP_isfinite, scale, GT_INT64 (0)));
  gt_replace (&scale, gt_with_value (call, GT_OP_minimum, scale,
                                     GT_INT64 (magnitudes->array.type == GT_F32 ? 127 : 1023)));
  return gt_unary (call, GT_OP_exp2, scale);
}

/* The same values, but no gradient passes through the zeros, where a root's slope is infinite. */
static GTensor *
stop_at_zeros (GtCall *call, GTensor *values)
{
  if (gt_is_tracked (values))
    gt_replace (&values, GT_COMPUTE (call, "where(x == 0, 0, x)", { "x", values }));
  return values;
}

static GTensor *
power_norm (GtCall *call, GTensor *values, GTensor *magnitudes, gdouble order, GtAxes axes)
{
  g_autoptr (GTensor) scale = GT_UNRECORDED (find_scale (call, magnitudes, order, axes));
  /* The corner of abs would hide the curvature of a square at 0. */
  g_autoptr (GTensor) terms = gt_binary (
      call, GT_OP_divide,
      order == 2 && values->array.type == magnitudes->array.type ? values : magnitudes, scale);

  if (order != 2)
    terms = stop_at_zeros (call, terms);
  gt_replace (&terms, order == 2 ? gt_unary (call, GT_OP_square, terms)
                                 : gt_with_value (call, GT_OP_pow, terms, GT_DOUBLE (order)));
  gt_replace (&terms, gt_reduce_as (call, GT_REDUCE_SUM, terms, magnitudes->array.type, GT_F64,
                                    axes, TRUE));
  terms = stop_at_zeros (call, terms);
  gt_replace (&terms, order == 2 ? gt_unary (call, GT_OP_sqrt, terms)
                                 : gt_with_value (call, GT_OP_pow, terms, GT_DOUBLE (1 / order)));
  return gt_binary (call, GT_OP_multiply, terms, scale);
}

/* Keeps the axes, and a type that may be wider than the result's. */
static GTensor *
reduce_norm (GtCall *call, GTensor *self, gdouble order, GtAxes axes)
{
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) magnitudes = NULL;

  if (isnan (order))
    return gt_fail_null (call, INVALID_ARGUMENT, "the order is NaN");
  if (order == 0 || !gt_check_usable (call, self))
    return gt_reduce (call, GT_REDUCE_COUNT_NONZERO, self, axes, TRUE);
  values = gt_as_type (call, self, gt_type_arithmetic (gt_type_inexact (self->array.type)));
  magnitudes = gt_unary (call, GT_OP_abs, values);
  if (order == 1 || magnitudes == NULL)
    return gt_reduce (call, GT_REDUCE_SUM, magnitudes, axes, TRUE);
  return isinf (order) ? find_extreme (call, magnitudes, order > 0, axes)
                       : power_norm (call, values, magnitudes, order, axes);
}

static GTensor *
finish_norm (GtCall *call, GTensor *self, GTensor *norm, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) shaped = gt_drop_axes (call, norm, keep_dimensions ? 0 : axes);

  return gt_as_type (call, shaped, gt_type_real (gt_type_inexact (self->array.type)));
}

static GTensor *
vector_norm (GtCall *call, GTensor *self, gdouble order, GtAxes axes, gboolean keep_dimensions)
{
  g_autoptr (GTensor) norm = reduce_norm (call, self, order, axes);

  return finish_norm (call, self, norm, axes, keep_dimensions);
}

/**
 * gtensor_vector_norm:
 * @self: a #GTensor
 * @order: 2 for the Euclidean length, or any other power; an infinity picks the greatest or least
 *   magnitude, and 0 counts what isn't zero
 * @error: return location for a #GError, or %NULL
 *
 * Takes a norm of all elements, with no overflow or underflow on the way. Its gradient is 0 where
 * it is 0.
 *
 * Returns: (transfer full): the norm, as a real 0-d tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_vector_norm (GTensor *self, gdouble order, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return vector_norm (GT_CALL ("vector_norm", error), self, order, GT_EVERY_AXIS, FALSE);
}

/**
 * gtensor_vector_norm_axes:
 * @self: a #GTensor
 * @order: as for gtensor_vector_norm()
 * @axes: (array length=n_axes) (nullable): the axes; negative ones count from the end
 * @n_axes: the length of @axes
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_vector_norm(), along some axes.
 *
 * Returns: (transfer full): the norms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_vector_norm_axes (GTensor *self,
                          gdouble order,
                          const gint *axes,
                          gsize n_axes,
                          gboolean keep_dimensions,
                          GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (axes != NULL || n_axes == 0, NULL);

  GtCall *call = GT_CALL ("vector_norm", error);

  return vector_norm (call, self, order, gt_axes_of (call, self, axes, n_axes), keep_dimensions);
}

/**
 * gtensor_matrix_norm:
 * @self: a #GTensor
 * @norm: which norm
 * @keep_dimensions: whether reduced axes stay, with length 1
 * @error: return location for a #GError, or %NULL
 *
 * Takes a norm of each matrix.
 *
 * Returns: (transfer full): the real norms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matrix_norm (GTensor *self,
                     GTensorMatrixNorm norm,
                     gboolean keep_dimensions,
                     GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  /* Each is a vector norm: of the elements, the singular values, or sums along one axis. */
  static const gdouble orders[] = { 2,        1,         INFINITY, -INFINITY,
                                    INFINITY, -INFINITY, INFINITY, -INFINITY };
  GtCall *call = GT_CALL ("matrix_norm", error);
  g_autoptr (GTensor) values = NULL;
  GtBatch batch;
  GtAxes both;

  g_return_val_if_fail ((guint) norm < G_N_ELEMENTS (orders), NULL);

  if (!gt_batch_init (&batch, call, self, FALSE))
    return NULL;
  both = (GtAxes) 3 << batch.layout.rank;
  if (norm == GTENSOR_MATRIX_NORM_FROBENIUS)
    values = g_object_ref (self);
  else if (norm >= GTENSOR_MATRIX_NORM_MAX_COLUMN_SUM)
    values = reduce_norm (call, self, 1,
                          GT_AXIS (batch.layout.rank + (norm >= GTENSOR_MATRIX_NORM_MAX_ROW_SUM)));
  else
    {
      values = gt_svdvals (call, self);
      gt_replace (&values, gt_append_axes (call, values, 1));
      gt_replace (&values, gt_batch_present (&batch, values, batch.row_name, batch.column_name));
    }
  gt_replace (&values, reduce_norm (call, values, orders[norm], both));
  return finish_norm (call, self, values, both, keep_dimensions);
}
