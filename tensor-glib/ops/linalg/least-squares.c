/* Rank, the pseudoinverse and least squares. All three come from the singular value decomposition,
 * a = U diag (S) V^H, in which values up to a tolerance count as zero. Where those values show a
 * matrix to have full rank, least squares uses QR in place of the vectors. */

#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/workspace.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-linalg.h>

/* With fewer columns, the singular vectors cost too little to be worth avoiding. */
#define MANY_COLUMNS 32

/* The default tolerance grows with the longer side of a matrix, as rounding errors do. In f32 it would
 * soon hide real columns: at 200,000 rows it is 0.024. So it stops growing here, and a longer matrix is
 * factored in f64, where only the rounding of its own elements matters. */
#define MAX_F32_GROWTH 1024

static gboolean
is_long_f32 (const GtBatch *batch)
{
  return gt_type_real (gt_type_arithmetic (batch->result_type)) == GT_F32
         && MAX (batch->n_rows, batch->n_columns)
                > MAX (MIN (batch->n_rows, batch->n_columns), MAX_F32_GROWTH);
}

static void
widen_if_long (GtBatch *batch, GTensor *tolerance)
{
  if (tolerance == NULL && is_long_f32 (batch))
    batch->type = gt_promote (batch->type, GT_F64);
}

static gdouble
default_tolerance (const GtBatch *batch)
{
  GtType type = gt_type_arithmetic (batch->result_type);
  gint64 growth = is_long_f32 (batch) ? MAX (MIN (batch->n_rows, batch->n_columns), MAX_F32_GROWTH)
                                      : MAX (batch->n_rows, batch->n_columns);

  return gtensor_data_type_get_epsilon (gt_type_object (type)) * (gdouble) growth;
}

/* Scales each of @matrices, or each of their columns, away from overflow and underflow. Its norm then
 * can't overflow, nor epsilon times its norm vanish. Sets @factors to the powers of two that this takes,
 * which are 1 for ordinary numbers. The result is unnamed, and of the type to compute in. */
static GTensor *
rescale (const GtBatch *batch, GTensor *matrices, gboolean is_by_column, GTensor **factors)
{
  static const gchar formula[] =
      "most = reduce(abs(x))\n"
      "step = 40.0 if is_f32 else 64.0; end = 88.0 if is_f32 else 960.0\n"
      "where(most > exp2(end), exp2(-step), where(most < exp2(-end), exp2(step), 1))";
  g_autoptr (GTensor) x = gt_unnamed (batch->call, matrices);
  GtType real = gt_type_real (batch->type);
  GtReduction reduction;
  GtAxes axes;

  if (!gt_check_matrices (batch->call, x))
    return NULL;
  reduction = gt_array_size (&x->array) > 0 ? GT_REDUCE_MAX : GT_REDUCE_SUM;
  /* The rows, and unless it is by column, the columns too. */
  axes = GT_FIRST_AXES (x->array.rank - is_by_column) & ~GT_FIRST_AXES (x->array.rank - 2);
  *factors = GT_UNRECORDED (GT_COMPUTE (
      batch->call, formula, GT_CONVERTED ("x", x, batch->type), GT_FLAG ("is_f32", real == GT_F32),
      GT_REDUCTION ("reduce", reduction, axes, TRUE), GT_TYPE (GT_OUTPUT_TYPE, real)));
  return GT_UNRECORDED (gt_binary (batch->call, GT_OP_multiply, x, *factors));
}

static gboolean
has_nan (GtCall *call, GTensor *tensor)
{
  g_autoptr (GTensor) found = GT_COMPUTE (call, "any(isnan(x))", GT_TENSOR ("x", tensor));

  return found != NULL && gt_first_element (call, found).value.boolean;
}

/* A mask of the singular values that are more than @tolerance times the largest. */
static GTensor *
find_significant (const GtBatch *batch, GTensor *values, GTensor *tolerance)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) share = tolerance != NULL
                                  ? gt_append_axes (call, tolerance, 1)
                                  : gt_literal (GT_DOUBLE (default_tolerance (batch)));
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

/* The ranks. No integer could stand for the rank of a matrix whose singular @values are NaN. */
static GTensor *
count_significant (const GtBatch *batch, GTensor *values, GTensor *is_significant)
{
  g_autoptr (GTensor) count =
      gt_reduce (batch->call, GT_REDUCE_SUM, is_significant, GT_AXIS (batch->layout.rank), FALSE);

  if (has_nan (batch->call, values))
    return gt_fail_null (batch->call, LINEAR_ALGEBRA,
                         "a matrix with NaN or an infinity in it has no rank");
  return gt_batch_present (batch, count, NULL, NULL);
}

/* gt_batch_svd() of the matrices times their @factors. A matrix that is broadcast over right-hand sides
 * is factored once, and only its values are broadcast again. */
static GTensor *
find_values (const GtBatch *batch, GTensor **factors, GTensor **u, GTensor **vh)
{
  GtBatch distinct = *batch;
  GtAxes repeated = gt_batch_drop_repeats (&distinct);
  g_autoptr (GTensor) scaled = rescale (batch, batch->input, FALSE, factors);
  g_autoptr (GTensor) values = NULL;
  GtLayout layout;

  if (scaled == NULL)
    return NULL;
  distinct.input = scaled;
  values = gt_batch_svd (&distinct, FALSE, u, vh);
  if (values == NULL || repeated == 0)
    return g_steal_pointer (&values);
  gt_layout_init_shape (batch->call, &layout, batch->layout.shape, batch->layout.rank);
  gt_layout_append (&layout, MIN (batch->n_rows, batch->n_columns), 0, NULL);
  return gt_broadcast_to (batch->call, values, &layout);
}

/* V diag (1 / S) U^H, times @sides unless they are NULL. An insignificant value is replaced with
 * infinity, so that its reciprocal is 0. */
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
      g_autoptr (GTensor) side_factors = NULL;
      g_autoptr (GTensor) scaled = rescale (batch, sides, TRUE, &side_factors);

      gt_replace (&left, gt_matmul (call, left, scaled, batch->type));
      gt_replace (&factors, gt_binary (call, GT_OP_divide, factors, side_factors));
    }
  gt_replace (&left, gt_binary (call, GT_OP_divide, left, divisors));
  gt_replace (&right, gt_adjoint (call, right));
  gt_replace (&right, gt_matmul (call, right, left, batch->type));
  return gt_binary (call, GT_OP_multiply, right, factors);
}

GT_DECLARE (matrix_rank, ((tensor, self), (tensor, tolerance, NULL)))
{
  g_autoptr (GTensor) factors = NULL;
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) is_significant = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  widen_if_long (&batch, tolerance);
  values = find_values (&batch, &factors, NULL, NULL);
  is_significant = find_significant (&batch, values, tolerance);
  return count_significant (&batch, values, is_significant);
}

/**
 * gtensor_matrix_rank:
 * @self: a #GTensor
 * @tolerance: (nullable): the share of the largest singular value up to which one counts as zero,
 *   for all matrices or for each; or %NULL for the type's epsilon times the longer side. In f32,
 *   that side counts as at most 1,024, or the shorter side if that is more.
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
  return GT_INVOKE (matrix_rank, self, tolerance);
}

/* Golub and Pereyra's derivative of x = pinv (a), which holds while the rank stays as it is. @a is
 * tall, and the products are ordered so that none is square along its long side. */
static GTensor *
differentiate_tall_pinv (GtMatrixWorkspace *w, GTensor *a, GTensor *x, GTensor *g)
{
  GTensor *xt = gt_transposed (w, x);
  GTensor *xg = gt_times (w, x, gt_transposed (w, g));
  /* The terms within the span of the columns of a: x^T (xg (1 - x a) - xg^T). */
  GTensor *projected = gt_minus (w, xg, gt_times (w, xg, gt_times (w, x, a)));
  GTensor *inside = gt_times (w, xt, gt_minus (w, projected, gt_transposed (w, xg)));
  /* The term outside that span: (g^T - a xg) x x^T. The square of x could overflow where the term
   * doesn't, so a constant factor is moved from one side of the product to the other. */
  GTensor *outside = gt_minus (w, gt_transposed (w, g), gt_times (w, a, xg));
  GTensor *scale = gt_keep (
      w, GT_UNRECORDED (GT_COMPUTE (
             w->call, "most = max(abs(x), axis=(-2, -1), keepdims=true); where(most > 0, most, 1)",
             GT_TENSOR ("x", x))));

  outside = gt_keep (w, gt_binary (w->call, GT_OP_multiply, outside, scale));
  x = gt_keep (w, gt_binary (w->call, GT_OP_divide, x, scale));
  return gt_plus (w, gt_times (w, outside, gt_times (w, x, xt)), inside);
}

static void
backward_pinv (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *a = step->saved[0];
  GTensor *x, *g;

  if (w == NULL)
    return;
  x = gt_widened (w, step->saved[1]);
  g = gt_widened (w, step->gradients[0]);
  if (a->array.shape[a->array.rank - 2] >= a->array.shape[a->array.rank - 1])
    gt_set_gradient (w, differentiate_tall_pinv (w, a, x, g));
  else
    gt_set_gradient (
        w, gt_transposed (w, differentiate_tall_pinv (w, gt_transposed (w, a), gt_transposed (w, x),
                                                      gt_transposed (w, g))));
}

/* The declaration can't hold this rule, since that would make the tolerance an input of it. */
static const GtRule pinv_rule = { backward_pinv, FALSE };

GT_DECLARE (pinv, ((tensor, self), (tensor, tolerance, NULL)))
{
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) is_significant = NULL;
  g_autoptr (GTensor) inverse = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  widen_if_long (&batch, tolerance);
  inverse = apply_pseudoinverse (&batch, NULL, tolerance, &values, &is_significant);
  gt_replace (&inverse, gt_batch_present (&batch, inverse, batch.column_name, batch.row_name));
  gt_batch_record (&batch, &pinv_rule, &inverse, 1);
  return g_steal_pointer (&inverse);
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
  return GT_INVOKE (pinv, self, tolerance);
}

/* Whether all the matrices are so well conditioned that solving can't find one singular. */
static gboolean
have_full_rank (const GtBatch *batch, GTensor *values, GTensor *is_significant)
{
  gdouble margin =
      4 * gtensor_data_type_get_epsilon (gt_type_object (batch->type)) * (gdouble) batch->n_columns;
  g_autoptr (GTensor) found = GT_COMPUTE (
      batch->call, "all(significant and values > margin * max(values, axis=-1, keepdims=true))",
      GT_TENSOR ("values", values), GT_TENSOR ("significant", is_significant),
      GT_NUMBER ("margin", margin));

  return found != NULL && gt_first_element (batch->call, found).value.boolean;
}

/* As apply_pseudoinverse(), for matrices of full rank, whose solution R^-1 Q^H b needs no singular
 * vectors. Gives NULL with no error, and sets nothing, for any others. */
static GTensor *
try_qr (const GtBatch *batch,
        GTensor *sides,
        GTensor *tolerance,
        GTensor **values,
        GTensor **is_significant)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) factors = NULL;
  g_autoptr (GTensor) side_factors = NULL;
  g_autoptr (GTensor) found = NULL;
  g_autoptr (GTensor) mask = NULL;
  g_autoptr (GTensor) q = NULL;
  g_autoptr (GTensor) r = NULL;
  g_autoptr (GTensor) x = NULL;
  g_autoptr (GTensor) r_factors = NULL;
  GtBatch square = *batch;

  if (call->failed || batch->n_columns < MANY_COLUMNS || batch->n_rows < batch->n_columns)
    return NULL;
  q = rescale (batch, batch->input, FALSE, &factors);
  x = rescale (batch, sides, TRUE, &side_factors);
  if (call->failed)
    return NULL;
  gt_replace (&q, gt_qr (call, q, &r));
  if (call->failed)
    return NULL;
  /* R has the same singular values. */
  square.input = r;
  square.n_rows = square.n_columns;
  found = find_values (&square, &r_factors, NULL, NULL);
  mask = find_significant (batch, found, tolerance);
  if (!have_full_rank (batch, found, mask))
    return NULL;
  gt_replace (&q, gt_adjoint (call, q));
  gt_replace (&x, gt_matmul (call, q, x, batch->type));
  gt_replace (&x, gt_solve (call, r, x));
  gt_replace (&side_factors, gt_binary (call, GT_OP_divide, factors, side_factors));
  gt_replace (&factors, gt_binary (call, GT_OP_multiply, factors, r_factors));
  gt_replace (&factors, gt_drop_axes (call, factors, GT_AXIS (batch->input->array.rank - 1)));
  *values = gt_binary (call, GT_OP_divide, found, factors);
  *is_significant = g_steal_pointer (&mask);
  return gt_binary (call, GT_OP_multiply, x, side_factors);
}

/* @solution and @sides are matrices, even where the user gave a vector. */
static GTensor *
sum_squared_residuals (const GtBatch *batch, GTensor *solution, GTensor *sides)
{
  GtCall *call = batch->call;
  g_autoptr (GTensor) errors = gt_unnamed (call, batch->input);
  gint last = batch->sides->array.rank - 1;
  GtAxes summed = GT_AXIS (batch->layout.rank) | (last == 0 ? GT_AXIS (batch->layout.rank + 1) : 0);

  /* The solution has no rule, so a gradient through this product alone would be wrong. */
  gt_replace (&errors, GT_UNRECORDED (gt_matmul (call, errors, solution, batch->type)));
  gt_replace (&errors, gt_binary (call, GT_OP_abs_diff, errors, sides));
  gt_replace (&errors, gt_unary (call, GT_OP_square, errors));
  gt_replace (&errors, gt_reduce (call, GT_REDUCE_SUM, errors, summed, FALSE));
  return gt_batch_present (batch, errors, gt_tensor_name (batch->sides, last), NULL);
}

GT_DECLARE (lstsq,
            ((tensor, self),
             (tensor, other),
             (tensor, tolerance, NULL),
             (result, residuals, NULL),
             (result, rank, NULL),
             (result, singular_values, NULL)))
{
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) is_significant = NULL;
  g_autoptr (GTensor) sides = NULL;
  g_autoptr (GTensor) solution = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  sides = gt_batch_add_sides (&batch, other);
  widen_if_long (&batch, tolerance);
  solution = try_qr (&batch, sides, tolerance, &values, &is_significant);
  if (solution == NULL && !call->failed)
    solution = apply_pseudoinverse (&batch, sides, tolerance, &values, &is_significant);
  if (residuals != NULL && solution != NULL)
    *residuals = sum_squared_residuals (&batch, solution, sides);
  if (rank != NULL)
    *rank = count_significant (&batch, values, is_significant);
  if (singular_values != NULL)
    *singular_values = gt_batch_present (&batch, values, NULL, NULL);
  return gt_batch_present_solution (&batch, solution);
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
  return GT_INVOKE (lstsq, self, other, tolerance, residuals, rank, singular_values);
}
