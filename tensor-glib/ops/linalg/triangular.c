/* The Cholesky and QR factorizations, with their gradients. */

#include "ops/arrange/join.h"
#include "ops/arrange/triangle.h"
#include "ops/data/allocate.h"
#include "ops/data/list.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/workspace.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-linalg.h>

/* For a = l l^T, the gradient is l^-T lower_half (l^T g) l^-1, folded into one triangle. */
static void
backward_cholesky (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  gboolean is_upper = ((const GtArgument *) step->record->data)[1].flag;
  GTensor *lt, *g;

  if (w == NULL)
    return;
  lt = is_upper ? step->saved[1] : gt_transposed (w, step->saved[1]);
  g = is_upper ? gt_transposed (w, step->gradients[0]) : step->gradients[0];
  g = gt_keep (w, gt_solve (w->call, lt, gt_lower_half (w, gt_times (w, lt, g))));
  g = gt_fold_symmetric (w, gt_keep (w, gt_solve (w->call, lt, gt_transposed (w, g))));
  gt_set_gradient (w, is_upper ? gt_transposed (w, g) : g);
}

GT_DECLARE (cholesky,
            ((tensor, self), (flag, upper, FALSE)),
            .gradient.backward = backward_cholesky,
            .reads = { "self out" })
{
  g_autoptr (GTensor) factor = upper ? gt_adjoint (call, self) : g_object_ref (self);
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  gt_replace (&factor, gt_batch_copy (&batch, factor));
  gt_batch_factor (&batch, GT_FACTOR_CHOLESKY, (GTensor *[]){ factor, NULL });
  if (upper)
    gt_replace (&factor, gt_adjoint (call, factor));
  return gt_batch_present (&batch, factor, batch.row_name, batch.column_name);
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
  return GT_INVOKE (cholesky, self, upper);
}

/* For a = q r with a square r, and the gradients gq and gr, the gradient of a is (gq + q m) r^-T. The
 * symmetric m has the lower triangle of r gr^T - gq^T q. */
static GTensor *
differentiate_square_qr (GtMatrixWorkspace *w, GTensor *q, GTensor *r, GTensor *gq, GTensor *gr)
{
  GTensor *half = gt_lower_half (w, gt_minus (w, gt_times (w, r, gt_transposed (w, gr)),
                                              gt_times (w, gt_transposed (w, gq), q)));
  GTensor *m = gt_plus (w, half, gt_transposed (w, half));
  GTensor *sum = gt_plus (w, gt_widened (w, gq), gt_times (w, q, m));

  return gt_transposed (w, gt_keep (w, gt_solve (w->call, r, gt_transposed (w, sum))));
}

static GTensor *
take_columns (GtMatrixWorkspace *w, GTensor *a, gint64 start, gint64 stop)
{
  return a != NULL ? gt_keep (w, gt_slice (w->call, a, a->array.rank - 1, start, stop - start, 1))
                   : NULL;
}

/* The first columns of a wide matrix settle q and the square part of r. The rest of r is q^T times the
 * rest of the matrix. A matrix that isn't wide has no such rest. */
static void
backward_qr (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *q = step->saved[1];
  GTensor *r = step->saved[2];
  GTensor *gr = step->gradients[1];
  gint last = r->array.rank - 1;
  gint64 side = r->array.shape[last - 1];
  gint64 width = r->array.shape[last];
  GTensor *gq, *gr_rest, *parts[2];

  if (w == NULL)
    return;
  gr = gr != NULL ? gr : gt_keep (w, gt_zeros_like (w->call, r, r->array.type));
  gr_rest = take_columns (w, gr, side, width);
  gq = gt_times (w, take_columns (w, step->saved[0], side, width), gt_transposed (w, gr_rest));
  gq = gt_plus (w, step->gradients[0], gq);
  parts[0] = differentiate_square_qr (w, q, take_columns (w, r, 0, side), gq,
                                      take_columns (w, gr, 0, side));
  parts[1] = gt_times (w, q, gr_rest);
  step->results[0] = gt_concat (w->call, parts, 2, last);
}

static const GtRule qr_rule = { backward_qr, FALSE };

GT_DECLARE (qr, ((tensor, self), (flag, complete, FALSE), (result, r, NULL)))
{
  g_autoptr (GTensor) a = NULL;
  GTensor *q;
  GtBatch batch;
  gint64 inner;

  gt_batch_init (&batch, call, self, FALSE);
  inner = complete ? batch.n_rows : MIN (batch.n_rows, batch.n_columns);
  a = gt_batch_copy (&batch, self);
  q = gt_batch_allocate_basis (&batch, batch.n_rows, inner);
  gt_batch_factor (&batch, GT_FACTOR_QR, (GTensor *[]){ a, q, NULL });
  gt_replace (&a, gt_slice (call, a, batch.layout.rank, 0, inner, 1));
  gt_replace (&a, gt_triangle (call, a, GT_OP_ge, 0));
  gt_replace (&q, gt_batch_present (&batch, q, batch.row_name, NULL));
  gt_replace (&a, gt_batch_present (&batch, a, NULL, batch.column_name));
  /* The extra columns of a tall matrix's complete Q are arbitrary, and so have no gradient. */
  if (inner <= batch.n_columns)
    gt_batch_record (&batch, &qr_rule, (GTensor *[]){ q, a }, 2);
  gt_give (call, r, a);
  return q;
}

GTensor *
gt_qr (GtCall *call, GTensor *self, GTensor **r)
{
  return invoke_qr (call, self, FALSE, r);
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
  return GT_INVOKE (qr, self, complete, r);
}
