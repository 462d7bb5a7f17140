#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/**
 * GTensorMatrixNorm:
 * @GTENSOR_MATRIX_NORM_FROBENIUS: the root of the sum of squared magnitudes
 * @GTENSOR_MATRIX_NORM_NUCLEAR: the sum of the singular values
 * @GTENSOR_MATRIX_NORM_MAX_SINGULAR_VALUE: NumPy's order 2, the spectral norm
 * @GTENSOR_MATRIX_NORM_MIN_SINGULAR_VALUE: order -2
 * @GTENSOR_MATRIX_NORM_MAX_COLUMN_SUM: order 1
 * @GTENSOR_MATRIX_NORM_MIN_COLUMN_SUM: order -1
 * @GTENSOR_MATRIX_NORM_MAX_ROW_SUM: order infinity
 * @GTENSOR_MATRIX_NORM_MIN_ROW_SUM: order minus infinity
 *
 * Which norm gtensor_matrix_norm() takes.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_MATRIX_NORM_FROBENIUS,
  GTENSOR_MATRIX_NORM_NUCLEAR,
  GTENSOR_MATRIX_NORM_MAX_SINGULAR_VALUE,
  GTENSOR_MATRIX_NORM_MIN_SINGULAR_VALUE,
  GTENSOR_MATRIX_NORM_MAX_COLUMN_SUM,
  GTENSOR_MATRIX_NORM_MIN_COLUMN_SUM,
  GTENSOR_MATRIX_NORM_MAX_ROW_SUM,
  GTENSOR_MATRIX_NORM_MIN_ROW_SUM,
} GTensorMatrixNorm;

GTENSOR_API
GTensor *gtensor_det (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_slogdet (GTensor *self, GTensor **log_magnitude, GError **error);

GTENSOR_API
GTensor *gtensor_cholesky (GTensor *self, gboolean upper, GError **error);

GTENSOR_API
GTensor *gtensor_qr (GTensor *self, gboolean complete, GTensor **r, GError **error);

GTENSOR_API
GTensor *gtensor_eigh (GTensor *self, GTensor **vectors, GError **error);

GTENSOR_API
GTensor *gtensor_eigvalsh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_eig (GTensor *self, GTensor **vectors, GError **error);

GTENSOR_API
GTensor *gtensor_eigvals (GTensor *self, GError **error);

GTENSOR_API
GTensor *
gtensor_svd (GTensor *self, gboolean full_matrices, GTensor **s, GTensor **vh, GError **error);

GTENSOR_API
GTensor *gtensor_svdvals (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_solve (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_inv (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_matrix_power (GTensor *self, gint64 exponent, GError **error);

GTENSOR_API
GTensor *gtensor_matrix_rank (GTensor *self, GTensor *tolerance, GError **error);

GTENSOR_API
GTensor *gtensor_pinv (GTensor *self, GTensor *tolerance, GError **error);

GTENSOR_API
GTensor *gtensor_lstsq (GTensor *self,
                        GTensor *other,
                        GTensor *tolerance,
                        GTensor **residuals,
                        GTensor **rank,
                        GTensor **singular_values,
                        GError **error);

GTENSOR_API
GTensor *gtensor_vector_norm (GTensor *self, gdouble order, GError **error);

GTENSOR_API
GTensor *gtensor_vector_norm_axes (GTensor *self,
                                   gdouble order,
                                   const gint *axes,
                                   gsize n_axes,
                                   gboolean keep_dimensions,
                                   GError **error);

GTENSOR_API
GTensor *gtensor_matrix_norm (GTensor *self,
                              GTensorMatrixNorm norm,
                              gboolean keep_dimensions,
                              GError **error);

GTENSOR_API
GTensor *gtensor_cond (GTensor *self, GTensorMatrixNorm norm, GError **error);

G_END_DECLS
