/* Square systems of equations, inverses and matrix powers, with their gradients. */

#include "ops/data/copy.h"
#include "ops/evaluate/eager-gradients.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/workspace.h"
#include "ops/products/matmul.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-linalg.h>

/**
 * SECTION:gtensor-linalg
 * @title: Linear algebra
 * @short_description: Factorizations, solving and norms
 *
 * Each function works on the matrices in the last two axes, real or complex, and treats any axes
 * before them as a batch. Integers become floats, and the half types are computed in f32. NaN or an
 * infinity in a matrix gives NaN in its results, and leaves the rest of the batch alone, except
 * that its rank is an error.
 *
 * Factorizations come from LAPACK, and fail with %GTENSOR_ERROR_NOT_SUPPORTED in a build without
 * it. Their last bits may vary with the number of threads that LAPACK uses.
 *
 * All have gradients for real matrices, except gtensor_eig(), gtensor_eigvals(), gtensor_lstsq(),
 * and the extra vectors of a complete QR or a full SVD. Those that read one triangle of a symmetric
 * matrix put the whole gradient in that triangle. The gradients of eigenvectors and singular
 * vectors are infinite or NaN where two values are equal.
 */

/* With up to this many rows, factoring a matrix again for each right-hand side costs little. */
#define SMALL_SYSTEM 16

static void
solve_in_place (const GtBatch *batch, GTensor *sides)
{
  g_autoptr (GTensor) a = gt_batch_copy (batch, batch->input);

  gt_batch_factor (batch, GT_FACTOR_SOLVE, (GTensor *[]){ a, sides, NULL });
}

/* A matrix that is broadcast over many right-hand sides is factored once. Those sides are copied
 * side by side into one wide matrix, which is solved for and copied back. */
static void
solve_for_many (const GtBatch *batch, GTensor *sides)
{
  GtCall *call = batch->call;
  GtBatch distinct = *batch;
  GtAxes repeated = gt_batch_drop_repeats (&distinct);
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

/* For x = solve (a, b), the gradient of b is solve (a^T, g), and that of a is minus that times x^T. */
static void
backward_solve (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *a = step->saved[0];
  GTensor *x = step->saved[2];
  GTensor *g = step->gradients[0];
  gboolean is_vector = g->array.rank < a->array.rank;
  GTensor *b_gradient;

  if (w == NULL)
    return;
  g = gt_widened (w, is_vector ? gt_as_column (w, g) : g);
  b_gradient = gt_keep (w, gt_solve (w->call, gt_transposed (w, a), g));
  if (step->wanted[0])
    step->results[0] =
        gt_matmul_gradient (w->call, gt_record_input (step->record, 0),
                            gt_transposed (w, gt_minus (w, NULL, b_gradient)),
                            is_vector ? gt_as_row (w, x) : gt_transposed (w, x), w->type);
  if (step->wanted[1])
    step->results[1] =
        gt_drop_axes (w->call, b_gradient, is_vector ? GT_AXIS (a->array.rank - 1) : 0);
}

GT_DECLARE (solve,
            ((tensor, self), (tensor, other)),
            .gradient.backward = backward_solve,
            .reads = { "self out", "self" })
{
  g_autoptr (GTensor) solution = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  solution = gt_batch_add_sides (&batch, other);
  solve_for_many (&batch, solution);
  return gt_batch_present_solution (&batch, solution);
}

GTensor *
gt_solve (GtCall *call, GTensor *self, GTensor *other)
{
  return invoke_solve (call, self, other);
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
  return GT_INVOKE (solve, self, other);
}

/* For x = inv (a), the gradient is -x^T g x^T. */
static void
backward_inv (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *x = step->saved[1];
  GTensor *left = w != NULL ? gt_times (w, gt_transposed (w, x), step->gradients[0]) : NULL;

  if (left != NULL)
    gt_set_gradient (w, gt_minus (w, NULL, gt_times (w, left, gt_transposed (w, x))));
}

GT_DECLARE (inv, ((tensor, self)), .gradient.backward = backward_inv, .reads = { "self out" })
{
  g_autoptr (GTensor) inverse = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  inverse = gt_batch_identity (&batch, batch.n_rows, batch.n_rows);
  solve_in_place (&batch, inverse);
  return gt_batch_present (&batch, inverse, batch.column_name, batch.row_name);
}

GTensor *
gt_inv (GtCall *call, GTensor *self)
{
  return invoke_inv (call, self);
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
  return GT_INVOKE (inv, self);
}

/* By repeated squaring. */
GT_DECLARE (matrix_power, ((tensor, self), (integer, exponent)))
{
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
  return GT_INVOKE (matrix_power, self, exponent);
}
