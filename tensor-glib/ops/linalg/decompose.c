#include "core/promotion.h"
#include "ops/arrange/triangle.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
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

/* Gives the determinants, or with @logs, their signs and the logarithms of their magnitudes. */
static GTensor *
find_determinants (GtBatch *batch, GtCall *call, GTensor *self, GTensor **logs)
{
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) result = NULL;

  gt_batch_init (batch, call, self, TRUE);
  a = gt_batch_copy (batch, self);
  result = gt_batch_allocate (batch, batch->type, -1, -1);
  if (logs != NULL)
    *logs = gt_batch_allocate (batch, gt_type_real (batch->type), -1, -1);
  /* These are the results for a matrix with no rows. */
  gt_fill (call, result, &GT_INT64 (1));
  if (logs != NULL)
    gt_fill (call, *logs, &GT_INT64 (0));
  gt_batch_factor (batch, GT_FACTOR_LU, (GTensor *[]){ a, result, logs != NULL ? *logs : NULL },
                   logs != NULL ? 3 : 2);
  return gt_batch_present (batch, result, NULL, NULL);
}

GTensor *
gt_det (GtCall *call, GTensor *self)
{
  GtBatch batch;
  GTensor *result;

  if (call->failed)
    return NULL;
  result = find_determinants (&batch, call, self, NULL);
  gt_batch_record (&batch, &gt_det_rule, &result, 1);
  return result;
}

/**
 * gtensor_det:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Gives the determinant of each square matrix, with no overflow or underflow on the way. For one
 * that is itself outside the type's range, use gtensor_slogdet(). A singular matrix gives exactly 0
 * if it has up to 16 rows, and otherwise 0 to within rounding. The first and second derivatives are
 * right there too.
 *
 * Returns: (transfer full): the determinants, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_det (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_det (GT_CALL ("det", error), self);
}

/**
 * gtensor_slogdet:
 * @self: a #GTensor
 * @log_magnitude: (out) (optional) (transfer full): the logarithms of their magnitudes
 * @error: return location for a #GError, or %NULL
 *
 * Gives the determinant of each square matrix as a sign and a logarithm: 0 and minus infinity where
 * gtensor_det() finds it to be exactly 0.
 *
 * Returns: (transfer full): the signs, which for complex matrices have magnitude 1, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_slogdet (GTensor *self, GTensor **log_magnitude, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("slogdet", error);
  g_autoptr (GTensor) logs = NULL;
  GtBatch batch;
  GTensor *result = find_determinants (&batch, call, self, &logs);

  gt_replace (&logs, gt_batch_present (&batch, logs, NULL, NULL));
  gt_batch_record (&batch, &gt_slogdet_rule, (GTensor *[]){ result, logs }, 2);
  gt_give (call, log_magnitude, logs);
  return gt_finish (call, result);
}

/**
 * gtensor_cholesky:
 * @self: a #GTensor
 * @upper: whether to give U with `A = U^H U`, reading the upper triangle; or else L with `A = L
 *   L^H`, reading the lower one
 * @error: return location for a #GError, or %NULL
 *
 * Factors each Hermitian matrix. One that is not positive definite is a
 * %GTENSOR_ERROR_LINEAR_ALGEBRA, which says where in the batch it is.
 *
 * Returns: (transfer full): the triangular factors, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cholesky (GTensor *self, gboolean upper, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("cholesky", error);
  g_autoptr (GTensor) factor = upper ? gt_adjoint (call, self) : g_object_ref (self);
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  gt_replace (&factor, gt_batch_copy (&batch, factor));
  gt_batch_factor (&batch, GT_FACTOR_CHOLESKY, &factor, 1);
  gt_replace (&factor, gt_triangle (call, factor, GT_OP_le, 0));
  if (upper)
    gt_replace (&factor, gt_adjoint (call, factor));
  gt_replace (&factor, gt_batch_present (&batch, factor, batch.row_name, batch.column_name));
  gt_record_copy_data (gt_batch_record (&batch, &gt_cholesky_rule, &factor, 1), &upper,
                       sizeof upper);
  return g_steal_pointer (&factor);
}

/**
 * gtensor_qr:
 * @self: a #GTensor
 * @complete: whether Q is square, or has only as many columns as the shorter side of a matrix
 * @r: (out) (optional) (transfer full): the upper triangular factors
 * @error: return location for a #GError, or %NULL
 *
 * Factors each matrix as `Q R`.
 *
 * Returns: (transfer full): the factors with orthonormal columns, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_qr (GTensor *self, gboolean complete, GTensor **r, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("qr", error);
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) q = NULL;
  GTensor *result;
  GtBatch batch;
  gint64 inner;

  gt_batch_init (&batch, call, self, FALSE);
  inner = complete ? batch.n_rows : MIN (batch.n_rows, batch.n_columns);
  a = gt_batch_copy (&batch, self);
  q = gt_batch_identity (&batch, batch.n_rows, inner);
  gt_batch_factor (&batch, GT_FACTOR_QR, (GTensor *[]){ a, q }, 2);
  gt_replace (&a, gt_slice (call, a, batch.layout.rank, 0, inner, 1));
  gt_replace (&a, gt_triangle (call, a, GT_OP_ge, 0));
  result = gt_batch_finish (&batch, q, batch.row_name, NULL);
  gt_replace (&a, gt_batch_finish (&batch, a, NULL, batch.column_name));
  if (inner <= batch.n_columns)
    gt_batch_record (&batch, &gt_qr_rule, (GTensor *[]){ result, a }, 2);
  gt_give (call, r, a);
  return gt_finish (call, result);
}

static GTensor *
eigen (GtCall *call, GtFactorization factorization, GTensor *self, GTensor **vectors)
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
  gt_batch_factor (&batch, factorization, (GTensor *[]){ a, values, columns },
                   vectors != NULL ? 3 : 2);
  gt_replace (&values, gt_batch_finish (&batch, values, NULL, NULL));
  if (vectors != NULL)
    gt_replace (&columns, gt_batch_finish (&batch, columns, batch.row_name, NULL));
  if (factorization == GT_FACTOR_EIGH)
    gt_batch_record (&batch, &gt_eigh_rule, (GTensor *[]){ values, columns },
                     vectors != NULL ? 2 : 1);
  gt_give (call, vectors, columns);
  return gt_finish (call, g_steal_pointer (&values));
}

GTensor *
gt_eigh (GtCall *call, GTensor *self, GTensor **vectors)
{
  return !call->failed ? eigen (call, GT_FACTOR_EIGH, self, vectors) : NULL;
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_eigh (GT_CALL ("eigh", error), self, vectors);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_eigh (GT_CALL ("eigvalsh", error), self, NULL);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return eigen (GT_CALL ("eig", error), GT_FACTOR_EIG, self, vectors);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return eigen (GT_CALL ("eigvals", error), GT_FACTOR_EIG, self, NULL);
}

GTensor *
gt_svd (GtCall *call, GTensor *self, gboolean full_matrices, GTensor **s, GTensor **vh)
{
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) values = NULL;
  g_autoptr (GTensor) right = NULL;
  GtBatch batch;

  if (call->failed)
    return NULL;
  gt_batch_init (&batch, call, self, FALSE);
  values = gt_batch_svd (&batch, full_matrices, &left, &right);
  gt_replace (&left, gt_batch_finish (&batch, left, batch.row_name, NULL));
  gt_replace (&values, gt_batch_finish (&batch, values, NULL, NULL));
  gt_replace (&right, gt_batch_finish (&batch, right, NULL, batch.column_name));
  if (!full_matrices || batch.n_rows == batch.n_columns)
    gt_batch_record (&batch, &gt_svd_rule, (GTensor *[]){ left, values, right }, 3);
  else
    gt_batch_record (&batch, &gt_svd_rule, &values, 1);
  gt_give (call, vh, right);
  gt_give (call, s, values);
  return gt_finish (call, g_steal_pointer (&left));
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_svd (GT_CALL ("svd", error), self, full_matrices, s, vh);
}

GTensor *
gt_svdvals (GtCall *call, GTensor *self)
{
  g_autoptr (GTensor) values = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, FALSE);
  values = gt_batch_svd (&batch, FALSE, NULL, NULL);
  gt_replace (&values, gt_batch_present (&batch, values, NULL, NULL));
  gt_batch_record (&batch, &gt_svd_rule, &values, 1);
  return g_steal_pointer (&values);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_svdvals (GT_CALL ("svdvals", error), self);
}
