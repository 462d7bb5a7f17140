/* Eigenvalues and singular values, with their vectors and their gradients. */

#include "core/promotion.h"
#include "ops/data/list.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/workspace.h"

#include <tensor-glib/gtensor-linalg.h>

/* Diagonal matrices with @vectors, which may be NULL for zeros, on their diagonals. */
static GTensor *
as_diagonal (GtMatrixWorkspace *w, GTensor *vectors)
{
  if (vectors == NULL)
    return NULL;
  return gt_keep (w, GT_COMPUTE (w->call, "where(eye, v, 0)",
                                 GT_TENSOR ("eye", gt_diagonal_mask (w, vectors)),
                                 GT_TENSOR ("v", gt_as_row (w, gt_widened (w, vectors)))));
}

/* Divides element (i, j) of @a by values[j] - values[i], and sets the diagonal to 0. */
static GTensor *
divide_by_gaps (GtMatrixWorkspace *w, GTensor *a, GTensor *values)
{
  if (a == NULL)
    return NULL;
  return gt_keep (w, GT_COMPUTE (w->call, "where(eye, 0, a / where(eye, 1, across - down))",
                                 GT_TENSOR ("eye", gt_diagonal_mask (w, a)), GT_TENSOR ("a", a),
                                 GT_TENSOR ("across", gt_as_row (w, values)),
                                 GT_TENSOR ("down", gt_as_column (w, values))));
}

/* Gives the eigenvalues, and sets @vectors unless that is NULL. */
static GTensor *
find_eigenvalues (GtCall *call, GtFactorization factorization, GTensor *self, GTensor **vectors)
{
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) columns = NULL;
  GtBatch batch;
  GtType type;

  gt_batch_init (&batch, call, self, TRUE);
  type = factorization == GT_FACTOR_EIG ? gt_type_complex (batch.type) : batch.type;
  a = gt_batch_copy (&batch, self);
  values = gt_batch_allocate (&batch, factorization == GT_FACTOR_EIG ? type : gt_type_real (type),
                              batch.n_rows, -1);
  columns = vectors != NULL ? gt_batch_allocate (&batch, type, batch.n_rows, batch.n_rows) : NULL;
  gt_batch_factor (&batch, factorization, (GTensor *[]){ a, values, columns, NULL });
  if (vectors != NULL)
    *vectors = gt_batch_present (&batch, columns, batch.row_name, NULL);
  return gt_batch_present (&batch, values, NULL, NULL);
}

static void backward_eigh (const GtBackward *step);

GT_DECLARE (eigh,
            ((tensor, self), (result, vectors)),
            .gradient.backward = backward_eigh,
            .reads = { "self out" })
{
  return find_eigenvalues (call, GT_FACTOR_EIGH, self, vectors);
}

GT_DECLARE (eigvalsh, ((tensor, self)), .gradient.backward = backward_eigh, .reads = { "self" })
{
  return find_eigenvalues (call, GT_FACTOR_EIGH, self, NULL);
}

/* With the eigenvectors v, and the gradients gw and gv of the values and the vectors, the gradient is
 * v (diag (gw) + v^T gv / gaps) v^T. For eigvalsh, the vectors are first found here. */
static void
backward_eigh (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  gboolean has_vectors = step->record->n_outputs > 1;
  g_autoptr (GTensor) v = has_vectors ? g_object_ref (step->saved[2]) : NULL;
  GTensor *inner;

  if (w == NULL)
    return;
  inner = as_diagonal (w, step->gradients[0]);
  if (has_vectors)
    inner = gt_plus (w, inner,
                     divide_by_gaps (w, gt_times (w, gt_transposed (w, v), step->gradients[1]),
                                     gt_widened (w, step->saved[1])));
  else
    gt_keep (w, invoke_eigh (w->call, gt_widened (w, step->saved[0]), &v));
  gt_set_gradient (
      w, gt_fold_symmetric (w, gt_times (w, gt_times (w, v, inner), gt_transposed (w, v))));
}

/**
 * gtensor_eigh:
 * @self: a #GTensor
 * @vectors: (out) (optional) (transfer full): orthonormal eigenvectors, as columns
 * @error: return location for a #GError, or %NULL
 *
 * Finds the eigenvalues and eigenvectors of each Hermitian matrix, from its lower triangle.
 *
 * Returns: (transfer full): the real eigenvalues, in rising order, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eigh (GTensor *self, GTensor **vectors, GError **error)
{
  /* An operation with a rule computes all its results, and vectors are dear. */
  return vectors != NULL ? GT_INVOKE (eigh, self, vectors) : GT_INVOKE_AS (eigvalsh, "eigh", self);
}

/**
 * gtensor_eigvalsh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_eigh(), and faster for finding no vectors.
 *
 * Returns: (transfer full): the real eigenvalues, in rising order, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eigvalsh (GTensor *self, GError **error)
{
  return GT_INVOKE (eigvalsh, self);
}

GT_DECLARE (eig, ((tensor, self), (result, vectors)))
{
  return find_eigenvalues (call, GT_FACTOR_EIG, self, vectors);
}

/**
 * gtensor_eig:
 * @self: a #GTensor
 * @vectors: (out) (optional) (transfer full): right eigenvectors of length 1, as columns
 * @error: return location for a #GError, or %NULL
 *
 * Finds the eigenvalues and eigenvectors of each square matrix. Both are of a complex type, even
 * if their values are real.
 *
 * Returns: (transfer full): the eigenvalues, in no particular order, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eig (GTensor *self, GTensor **vectors, GError **error)
{
  return GT_INVOKE (eig, self, vectors);
}

GT_DECLARE (eigvals, ((tensor, self)))
{
  return find_eigenvalues (call, GT_FACTOR_EIG, self, NULL);
}

/**
 * gtensor_eigvals:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_eig(), and faster for finding no vectors.
 *
 * Returns: (transfer full): the eigenvalues, in no particular order, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_eigvals (GTensor *self, GError **error)
{
  return GT_INVOKE (eigvals, self);
}

/* The gradient that passes through the left singular vectors @u, whose own gradient is @gu. With every
 * matrix transposed, it serves for the right vectors. */
static GTensor *
differentiate_vectors (GtMatrixWorkspace *w, GTensor *u, GTensor *s, GTensor *vh, GTensor *gu)
{
  GTensor *overlaps = gt_times (w, gt_transposed (w, u), gu);
  /* The vectors can rotate into one another. */
  GTensor *rotation = divide_by_gaps (w, gt_minus (w, overlaps, gt_transposed (w, overlaps)), s);
  GTensor *result;

  if (rotation == NULL)
    return NULL;
  rotation = gt_keep (w, GT_COMPUTE (w->call, "rotation * across / where(eye, 1, across + down)",
                                     GT_TENSOR ("rotation", rotation),
                                     GT_TENSOR ("eye", gt_diagonal_mask (w, s)),
                                     GT_TENSOR ("across", gt_as_row (w, s)),
                                     GT_TENSOR ("down", gt_as_column (w, s))));
  result = gt_times (w, u, rotation);
  /* The vectors of a tall matrix can also leave the space that they span. */
  if (u->array.shape[u->array.rank - 2] > u->array.shape[u->array.rank - 1])
    {
      GTensor *outside = gt_minus (w, gu, gt_times (w, u, overlaps));

      result = gt_plus (w, result,
                        gt_keep (w, gt_binary (w->call, GT_OP_divide, outside, gt_as_row (w, s))));
    }
  return gt_times (w, result, vh);
}

/* u diag (gs) vh for the gradient gs of the values, plus a term for each set of vectors. */
static void
backward_svd (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *u = step->saved[1];
  GTensor *vh = step->saved[3];
  GTensor *s, *left, *middle, *right;

  if (w == NULL)
    return;
  s = gt_widened (w, step->saved[2]);
  left = differentiate_vectors (w, u, s, vh, step->gradients[0]);
  middle = gt_times (w, gt_times (w, u, as_diagonal (w, step->gradients[1])), vh);
  right = differentiate_vectors (w, gt_transposed (w, vh), s, gt_transposed (w, u),
                                 gt_transposed (w, step->gradients[2]));
  gt_set_gradient (w, gt_plus (w, middle, gt_plus (w, left, gt_transposed (w, right))));
}

/* The first term alone, with vectors that are found here. */
static void
backward_svdvals (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  g_autoptr (GTensor) vh = NULL;
  g_autoptr (GTensor) u =
      w != NULL ? gt_svd (w->call, gt_widened (w, step->saved[0]), NULL, &vh) : NULL;

  if (u != NULL)
    gt_set_gradient (w, gt_times (w, gt_times (w, u, as_diagonal (w, step->gradients[0])), vh));
}

GT_DECLARE (svdvals, ((tensor, self)), .gradient.backward = backward_svdvals, .reads = { "self" })
{
  g_autoptr (GTensor) values = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  values = gt_batch_svd (&batch, FALSE, NULL, NULL);
  return gt_batch_present (&batch, values, NULL, NULL);
}

GTensor *
gt_svdvals (GtCall *call, GTensor *self)
{
  return invoke_svdvals (call, self);
}

/**
 * gtensor_svdvals:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_svd(), and faster for finding no vectors.
 *
 * Returns: (transfer full): the singular values, in falling order, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_svdvals (GTensor *self, GError **error)
{
  return GT_INVOKE (svdvals, self);
}

static const GtRule svd_rule = { backward_svd, FALSE };

GT_DECLARE (svd,
            ((tensor, self), (flag, full_matrices, TRUE), (result, s, NULL), (result, vh, NULL)))
{
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) right = NULL;
  GTensor *left;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  values = gt_batch_svd (&batch, full_matrices, &left, &right);
  gt_replace (&left, gt_batch_present (&batch, left, batch.row_name, NULL));
  gt_replace (&values, gt_batch_present (&batch, values, NULL, NULL));
  gt_replace (&right, gt_batch_present (&batch, right, NULL, batch.column_name));
  /* The extra vectors of full matrices are arbitrary, so only the values then have a gradient. */
  if (full_matrices && batch.n_rows != batch.n_columns)
    gt_batch_record (&batch, &gt_svdvals_declaration.gradient, &values, 1);
  else
    gt_batch_record (&batch, &svd_rule, (GTensor *[]){ left, values, right }, 3);
  gt_give (call, s, values);
  gt_give (call, vh, right);
  return left;
}

GTensor *
gt_svd (GtCall *call, GTensor *self, GTensor **s, GTensor **vh)
{
  return invoke_svd (call, self, FALSE, s, vh);
}

/**
 * gtensor_svd:
 * @self: a #GTensor
 * @full_matrices: whether U and V^H are square, or have only a vector for each singular value
 * @s: (out) (optional) (transfer full): the singular values, in falling order
 * @vh: (out) (optional) (transfer full): the right singular vectors, as conjugated rows
 * @error: return location for a #GError, or %NULL
 *
 * Factors each matrix as `U diag (S) V^H`.
 *
 * Returns: (transfer full): the left singular vectors, as columns, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_svd (GTensor *self, gboolean full_matrices, GTensor **s, GTensor **vh, GError **error)
{
  return GT_INVOKE (svd, self, full_matrices, s, vh);
}
