/* Inverses and solutions, exact or in the sense of least squares. */

#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-linalg.h>

/* Factoring a matrix of no more rows again for each right-hand side costs little. */
#define SMALL_SYSTEM 16

/* Widens the batch and its type to take in right-hand sides, and gives those as matrices. */
static GTensor *
add_right_sides (GtBatch *batch, GTensor *sides)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) matrices = gt_append_axes (call, sides, sides->array.rank == 1);
  GtLayout own = batch->layout;
  GtDimensions theirs;

  if (!gt_check_matrices (call, matrices))
    return NULL;
  batch->sides = sides;
  theirs = gt_tensor_dimensions (sides);
  theirs.rank = matrices->array.rank - 2;
  if (theirs.shape[theirs.rank] != batch->n_rows)
    return gt_fail_null (call, SHAPE,
                         "right-hand sides of shape %s don't have the %" G_GINT64_FORMAT
                         " rows of shape %s",
                         GT_SHAPE (&sides->array), batch->n_rows, GT_SHAPE (&batch->input->array));
  if (gt_names_conflict (batch->row_name, gt_tensor_name (sides, theirs.rank)))
    return gt_fail_null (call, NAME, "the rows are named both '%s' and '%s'", batch->row_name,
                         sides->names[theirs.rank]);
  gt_broadcast (call, (GtDimensions[]){ gt_layout_dimensions (&own), theirs }, 2, &batch->layout);
  batch->result_type = gt_type_inexact (gt_promote (batch->input->array.type, sides->array.type));
  batch->type = gt_type_arithmetic (batch->result_type);
  return gt_batch_copy (batch, matrices);
}

static GTensor *
finish_solution (const GtBatch *batch, GTensor *solution, GTensor *sides)
{
  g_autoptr (GTensor) shaped = gt_drop_axes (
      batch->call, solution, sides->array.rank == 1 ? GT_AXIS (batch->layout.rank + 1) : 0);

  return shaped != NULL ? gt_batch_finish (batch, shaped, batch->column_name,
                                           gt_tensor_name (sides, sides->array.rank - 1))
                        : NULL;
}

static void
solve_in_place (const GtBatch *batch, GTensor *sides)
{
  g_autoptr (GTensor) a = gt_batch_copy (batch, batch->input);

  gt_batch_factor (batch, GT_FACTOR_SOLVE, (GTensor *[]){ a, sides }, 2);
}

/* Narrows @batch to the matrices themselves, and gives the axes along which they were broadcast to
 * suit the right-hand sides. */
static GtAxes
drop_repeats (GtBatch *batch)
{
  const GtArray *input = &batch->input->array;
  GtAxes repeated = 0;

  for (gint axis = 0; axis < batch->layout.rank; axis++)
    {
      gint own = axis - (batch->layout.rank - (input->rank - 2));

      if (batch->layout.shape[axis] > 1 && (own < 0 || input->shape[own] == 1))
        {
          repeated |= GT_AXIS (axis);
          batch->layout.shape[axis] = 1;
        }
    }
  return repeated;
}

/* A matrix that serves many right-hand sides is factored once, for all of their columns. */
static void
solve_for_many (const GtBatch *batch, GTensor *sides)
{
  GtCall *call = batch->call;
  GtBatch distinct = *batch;
  GtAxes repeated = drop_repeats (&distinct);
  g_autoptr (GTensor) columns = NULL;
  g_autoptr (GTensor) all = NULL;
  GtLayout layout;

  if (repeated == 0 || batch->n_rows <= SMALL_SYSTEM || call->failed)
    {
      solve_in_place (batch, sides);
      return;
    }
  columns = gt_swap_last_axes (call, sides);
  all = gt_stack_matrices (call, columns, repeated);
  gt_replace (&all, gt_swap_last_axes (call, all));
  gt_replace (&all, gt_batch_copy (&distinct, all));
  solve_in_place (&distinct, all);

  gt_replace (&columns, gt_move_before_rows (call, columns, repeated));
  if (columns == NULL)
    return;
  gt_layout_init_tensor (&layout, columns, 0);
  gt_replace (&all, gt_swap_last_axes (call, all));
  gt_replace (&all, gt_reshape (call, all, &layout));
  gt_assign (call, columns, all);
}

GTensor *
gt_solve (GtCall *call, GTensor *self, GTensor *other)
{
  g_autoptr (GTensor) solution = NULL;
  GtBatch batch;

  if (call->failed)
    return NULL;

  gt_batch_init (&batch, call, self, TRUE);
  solution = add_right_sides (&batch, other);
  solve_for_many (&batch, solution);
  gt_replace (&solution, finish_solution (&batch, solution, other));
  gt_record_copy_data (gt_batch_record (&batch, &gt_solve_rule, &solution, 1),
                       &(gboolean){ other->array.rank == 1 }, sizeof (gboolean));
  return g_steal_pointer (&solution);
}

/**
 * gtensor_solve:
 * @self: a #GTensor
 * @other: the right-hand sides: one vector, or matrices whose batch broadcasts with that of @self
 * @error: return location for a #GError, or %NULL
 *
 * Solves `self x = other` for each square matrix, whatever the units of its rows and columns. A
 * singular one is a %GTENSOR_ERROR_LINEAR_ALGEBRA, which says where in the batch it is. A matrix
 * counts as singular if, with its rows and columns scaled, the estimate of its reciprocal condition
 * number is below the type's epsilon.
 *
 * Returns: (transfer full): the solutions, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_solve (GTensor *self, GTensor *other, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);

  return gt_solve (GT_CALL ("solve", error), self, other);
}

GTensor *
gt_inv (GtCall *call, GTensor *self)
{
  GTensor *inverse;
  GtBatch batch;

  if (call->failed || !gt_batch_init (&batch, call, self, TRUE))
    return NULL;
  inverse = gt_batch_identity (&batch, batch.n_rows, batch.n_rows);
  solve_in_place (&batch, inverse);
  gt_replace (&inverse, gt_batch_present (&batch, inverse, batch.column_name, batch.row_name));
  gt_batch_record (&batch, &gt_inv_rule, &inverse, 1);
  return inverse;
}

/**
 * gtensor_inv:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Inverts each square matrix, or fails as gtensor_solve() does. The names of rows and columns
 * change places.
 *
 * Returns: (transfer full): the inverses, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_inv (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_inv (GT_CALL ("inv", error), self);
}

/**
 * gtensor_matrix_power:
 * @self: a #GTensor
 * @exponent: the power; a negative one inverts first, and may fail as gtensor_inv() does
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies each square matrix by itself. Integers stay integers, unless the power is negative.
 *
 * Returns: (transfer full): the powers, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matrix_power (GTensor *self, gint64 exponent, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("matrix_power", error);
  g_autoptr (GTensor) square = NULL;
  g_autoptr (GTensor) power = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  if (exponent >= 0)
    batch.type = gt_type_arithmetic (self->array.type);
  square = gt_unnamed (call, self);
  gt_replace (&square, gt_astype (call, square, batch.type));
  if (exponent < 0)
    gt_replace (&square, gt_inv (call, square));
  if (exponent == 0)
    {
      power = gt_batch_identity (&batch, batch.n_rows, batch.n_rows);
      GT_RECORD (call, &gt_constant_rule, power, self);
    }

  for (guint64 bits = exponent < 0 ? -(guint64) exponent : (guint64) exponent;
       bits != 0 && square != NULL; bits >>= 1)
    {
      if (bits & 1)
        gt_replace (&power, power != NULL ? gt_matmul (call, power, square, batch.type)
                                          : g_object_ref (square));
      if (bits > 1)
        gt_replace (&square, gt_matmul (call, square, square, batch.type));
    }
  return gt_batch_present (&batch, power, exponent < 0 ? batch.column_name : batch.row_name,
                           exponent < 0 ? batch.row_name : batch.column_name);
}

/* A power of two for each of @matrices, or for each of their columns, that takes it away from the
 * ends of the range. Its norm then can't overflow, nor epsilon times its norm vanish. Mostly it is 1. */
static GTensor *
choose_factors (const GtBatch *batch, GTensor *matrices, gboolean is_by_column)
{
  gboolean is_single = gt_type_real (batch->type) == GT_F32;
  gchar text[256];

  if (!gt_check_matrices (batch->call, matrices))
    return NULL;
  g_snprintf (text, sizeof text,
              "most = %s(abs(%s(x)), axis=%s, keepdims=true); step = %d.0; end = %d.0\n"
              "%s(where(most > exp2(end), exp2(-step), where(most < exp2(-end), exp2(step), 1)))",
              gt_array_size (&matrices->array) > 0 ? "max" : "sum", gt_type_name (batch->type),
              is_by_column ? "-2" : "(-2, -1)", is_single ? 40 : 64, is_single ? 88 : 960,
              is_single ? "f32" : "f64");
  return GT_COMPUTE (batch->call, text, { "x", matrices });
}

/* Gives @matrices times their @factors, unnamed and in the type to compute in. */
static GTensor *
move_from_ends (const GtBatch *batch, GTensor *matrices, gboolean is_by_column, GTensor **factors)
{
  g_autoptr (GTensor) plain = gt_unnamed (batch->call, matrices);

  *factors = GT_UNRECORDED (choose_factors (batch, plain, is_by_column));
  return GT_UNRECORDED (gt_binary (batch->call, GT_OP_multiply, plain, *factors));
}

static gboolean
has_nan (GtCall *call, GTensor *tensor)
{
  g_autoptr (GTensor) found = GT_COMPUTE (call, "any(isnan(x))", { "x", tensor });

  return found != NULL && gt_first_element (call, found).value.boolean;
}

/* Which singular values are more than a share of the largest. */
static GTensor *
find_significant (const GtBatch *batch, GTensor *values, GTensor *tolerance)
{
  GtCall *call = batch->call;
  gdouble rounding = gtensor_data_type_get_epsilon (gt_type_object (batch->type))
                     * (gdouble) MAX (batch->n_rows, batch->n_columns);
  g_autoptr (GTensor) share =
      tolerance != NULL ? gt_append_axes (call, tolerance, 1) : gt_literal (GT_DOUBLE (rounding));
  g_autoptr (GTensor) cutoff =
      gt_slice (call, values, batch->layout.rank, 0, MIN (batch->n_rows, batch->n_columns) > 0, 1);

  if (tolerance != NULL
      && gt_check_broadcasts_to (call, gt_tensor_dimensions (tolerance),
                                 gt_layout_dimensions (&batch->layout))
      && has_nan (call, tolerance))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the tolerance is NaN");
  gt_replace (&cutoff, gt_binary (call, GT_OP_multiply, cutoff, share));
  return gt_binary (call, GT_OP_gt, values, cutoff);
}

/* No integer could stand for the rank of a matrix whose singular @values are NaN. */
static GTensor *
count_significant (const GtBatch *batch, GTensor *values, GTensor *is_significant)
{
  g_autoptr (GTensor) count =
      gt_reduce (batch->call, GT_REDUCE_SUM, is_significant, GT_AXIS (batch->layout.rank), FALSE);

  if (has_nan (batch->call, values))
    return gt_fail_null (batch->call, LINEAR_ALGEBRA,
                         "a matrix with NaN or an infinity in it has no rank");
  return gt_batch_finish (batch, count, NULL, NULL);
}

/* gt_batch_svd() of the matrices times their @factors, once for each matrix that is repeated. Only
 * the values are broadcast. */
static GTensor *
find_values (const GtBatch *batch, GTensor **factors, GTensor **u, GTensor **vh)
{
  GtBatch distinct = *batch;
  GtAxes repeated = drop_repeats (&distinct);
  g_autoptr (GTensor) moved = move_from_ends (batch, batch->input, FALSE, factors);
  g_autoptr (GTensor) values = NULL;
  GtLayout layout;

  if (moved == NULL)
    return NULL;
  distinct.input = moved;
  values = gt_batch_svd (&distinct, FALSE, u, vh);
  if (values == NULL || repeated == 0)
    return g_steal_pointer (&values);
  gt_layout_init_shape (batch->call, &layout, batch->layout.shape, batch->layout.rank);
  gt_layout_append (&layout, MIN (batch->n_rows, batch->n_columns), 0, NULL);
  return gt_broadcast_to (batch->call, values, &layout);
}

/* V diag (1 / S) U^H, times @sides unless they are NULL. */
static GTensor *
apply_pseudoinverse (const GtBatch *batch,
                     GTensor *sides,
                     GTensor *tolerance,
                     GTensor **values,
                     GTensor **is_significant)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) infinity = gt_literal (GT_DOUBLE (INFINITY));
  g_autoptr (GTensor) factors = NULL;
  g_autoptr (GTensor) divisors = NULL;
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;

  *values = find_values (batch, &factors, &left, &right);
  *is_significant = find_significant (batch, *values, tolerance);
  divisors = gt_ternary (call, GT_OP_where, *is_significant, *values, infinity);
  gt_replace (&divisors, gt_append_axes (call, divisors, 1));
  if (factors != NULL)
    {
      g_autoptr (GTensor) each = gt_drop_axes (call, factors, GT_AXIS (factors->array.rank - 1));

      gt_replace (values, gt_binary (call, GT_OP_divide, *values, each));
    }

  gt_replace (&left, gt_adjoint (call, left));
  if (sides != NULL)
    {
      g_autoptr (GTensor) of_sides = NULL;
      g_autoptr (GTensor) moved = move_from_ends (batch, sides, TRUE, &of_sides);

      gt_replace (&left, gt_matmul (call, left, moved, batch->type));
      gt_replace (&factors, gt_binary (call, GT_OP_divide, factors, of_sides));
    }
  gt_replace (&left, gt_binary (call, GT_OP_divide, left, divisors));
  gt_replace (&right, gt_adjoint (call, right));
  gt_replace (&right, gt_matmul (call, right, left, batch->type));
  return gt_binary (call, GT_OP_multiply, right, factors);
}

/**
 * gtensor_matrix_rank:
 * @self: a #GTensor
 * @tolerance: (nullable): the share of the largest singular value up to which one counts as zero,
 *   for all matrices or for each; or %NULL for the type's epsilon times the longer side
 * @error: return location for a #GError, or %NULL
 *
 * Counts the singular values of each matrix that aren't zero. NaN or an infinity in a matrix is a
 * %GTENSOR_ERROR_LINEAR_ALGEBRA.
 *
 * Returns: (transfer full): the ranks, in i64, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_matrix_rank (GTensor *self, GTensor *tolerance, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (tolerance == NULL || GTENSOR_IS_TENSOR (tolerance), NULL);

  GtCall *call = GT_CALL ("matrix_rank", error);
  g_autoptr (GTensor) factors = NULL;
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) is_significant = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  values = find_values (&batch, &factors, NULL, NULL);
  is_significant = find_significant (&batch, values, tolerance);
  return count_significant (&batch, values, is_significant);
}

/**
 * gtensor_pinv:
 * @self: a #GTensor
 * @tolerance: (nullable): as for gtensor_matrix_rank()
 * @error: return location for a #GError, or %NULL
 *
 * Gives the Moore-Penrose pseudoinverse of each matrix, of any shape and rank.
 *
 * Returns: (transfer full): the pseudoinverses, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_pinv (GTensor *self, GTensor *tolerance, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (tolerance == NULL || GTENSOR_IS_TENSOR (tolerance), NULL);

  GtCall *call = GT_CALL ("pinv", error);
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) is_significant = NULL;
  g_autoptr (GTensor) inverse = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  inverse = apply_pseudoinverse (&batch, NULL, tolerance, &values, &is_significant);
  gt_replace (&inverse, gt_batch_present (&batch, inverse, batch.column_name, batch.row_name));
  gt_batch_record (&batch, &gt_pinv_rule, &inverse, 1);
  return g_steal_pointer (&inverse);
}

static GTensor *
sum_squared_residuals (const GtBatch *batch, GTensor *solution, GTensor *sides, GTensor *other)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) errors = gt_unnamed (call, batch->input);
  gboolean is_vector = other->array.rank == 1;
  gint rows = batch->layout.rank;

  gt_replace (&errors, gt_matmul (call, errors, solution, batch->type));
  gt_replace (&errors, gt_binary (call, GT_OP_abs_diff, errors, sides));
  gt_replace (&errors, gt_unary (call, GT_OP_square, errors));
  gt_replace (&errors,
              gt_reduce (call, GT_REDUCE_SUM, errors, (GtAxes) (is_vector ? 3 : 1) << rows, FALSE));
  return errors != NULL
             ? gt_batch_finish (batch, errors, gt_tensor_name (other, other->array.rank - 1), NULL)
             : NULL;
}

/**
 * gtensor_lstsq:
 * @self: a #GTensor
 * @other: the right-hand sides, as for gtensor_solve()
 * @tolerance: (nullable): as for gtensor_matrix_rank()
 * @residuals: (out) (optional) (transfer full): the sum of squared errors for each right-hand side
 * @rank: (out) (optional) (transfer full): the rank of each matrix, or an error as from
 *   gtensor_matrix_rank()
 * @singular_values: (out) (optional) (transfer full): those of each matrix
 * @error: return location for a #GError, or %NULL
 *
 * Finds the x that brings `self x` closest to @other, for matrices of any shape and rank. Of
 * several such, it is the shortest.
 *
 * Returns: (transfer full): the solutions, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_lstsq (GTensor *self,
               GTensor *other,
               GTensor *tolerance,
               GTensor **residuals,
               GTensor **rank,
               GTensor **singular_values,
               GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (other), NULL);
  g_return_val_if_fail (tolerance == NULL || GTENSOR_IS_TENSOR (tolerance), NULL);

  GtCall *call = GT_CALL ("lstsq", error);
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) count = NULL;
  g_autoptr (GTensor) sides = NULL;
  g_autoptr (GTensor) solution = NULL;
  g_autoptr (GTensor) errors = NULL;
  GTensor *result;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  sides = add_right_sides (&batch, other);
  solution = apply_pseudoinverse (&batch, sides, tolerance, &values, &count);
  errors = residuals != NULL ? sum_squared_residuals (&batch, solution, sides, other) : NULL;
  gt_replace (&count, rank != NULL ? count_significant (&batch, values, count) : NULL);
  gt_replace (&values, gt_batch_finish (&batch, values, NULL, NULL));
  result = finish_solution (&batch, solution, other);

  gt_give (call, residuals, errors);
  gt_give (call, rank, count);
  gt_give (call, singular_values, values);
  return result;
}
