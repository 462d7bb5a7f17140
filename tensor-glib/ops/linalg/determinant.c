/* Determinants, with their gradients.
 *
 * The gradient of det (a) is the matrix of cofactors. That is usually det (a) inv (a)^T. Most of this
 * file finds it for matrices where that product fails: singular ones, which have cofactors but no
 * inverse, and badly scaled ones, where a factor overflows though the product doesn't. */

#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/batch.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/workspace.h"
#include "ops/reduce/scan.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-linalg.h>

/* Gives the determinants, or with @logs, their signs and the logarithms of their magnitudes. */
static GTensor *
find_determinants (GtCall *call, GTensor *self, GTensor **logs)
{
  g_autoptr (GTensor) a = NULL;
  g_autoptr (GTensor) result = NULL;
  GtBatch batch;

  gt_batch_init (&batch, call, self, TRUE);
  a = gt_batch_copy (&batch, self);
  /* The results start as those of a matrix with no rows, which the job leaves alone. */
  result = gt_batch_allocate (&batch, batch.type, -1, -1);
  gt_fill (call, result, &GT_INT64 (1));
  if (logs != NULL)
    {
      *logs = gt_batch_allocate (&batch, gt_type_real (batch.type), -1, -1);
      gt_fill (call, *logs, &GT_INT64 (0));
    }
  gt_batch_factor (&batch, GT_FACTOR_LU,
                   (GTensor *[]){ a, result, logs != NULL ? *logs : NULL, NULL });
  if (logs != NULL)
    gt_replace (logs, gt_batch_present (&batch, *logs, NULL, NULL));
  return gt_batch_present (&batch, result, NULL, NULL);
}

/* Multiplies each of @matrices by its own one of @numbers. */
static GTensor *
scale_each (GtMatrixWorkspace *w, GTensor *numbers, GTensor *matrices)
{
  return gt_keep (w, gt_binary (w->call, GT_OP_multiply,
                                gt_as_column (w, gt_as_column (w, numbers)), matrices));
}

/* The sign has no slope, and the gradient of the logarithm is inv (a)^T. */
static void
backward_slogdet (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *inverse;

  if (w == NULL || step->gradients[1] == NULL)
    return;
  inverse = gt_keep (w, gt_inv (w->call, gt_widened (w, step->saved[0])));
  gt_set_gradient (w, scale_each (w, step->gradients[1], gt_transposed (w, inverse)));
}

GT_DECLARE (slogdet,
            ((tensor, self), (result, log_magnitude)),
            .gradient.backward = backward_slogdet,
            .reads = { "self" })
{
  g_autoptr (GTensor) unwanted = NULL;

  return find_determinants (call, self, log_magnitude != NULL ? log_magnitude : &unwanted);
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
  return GT_INVOKE (slogdet, self, log_magnitude);
}

static void backward_det (const GtBackward *step);

GT_DECLARE (det, ((tensor, self)), .gradient.backward = backward_det, .reads = { "self out" })
{
  return find_determinants (call, self, NULL);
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
  return GT_INVOKE (det, self);
}

/* Binds @name to a number that depends on whether the workspace computes in f32 or in f64. */
static GtNamed
bind_by_type (GtMatrixWorkspace *w, const gchar *name, gdouble for_f32, gdouble for_f64)
{
  return GT_NUMBER (name, w->type == GT_F64 ? for_f64 : for_f32);
}

/* @x times 2 to the whole @exponents. That power may not fit the type, so it is applied in thirds. */
static GTensor *
scale_by_powers (GtMatrixWorkspace *w, GTensor *x, GTensor *exponents)
{
  return gt_keep (w, GT_COMPUTE (w->call,
                                 "e = clip(e, -most, most); third = trunc(e / 3)\n"
                                 "x * exp2(third) * exp2(third) * exp2(e - 2 * third)",
                                 GT_TENSOR ("x", x), GT_TENSOR ("e", exponents),
                                 bind_by_type (w, "most", 360, 3000)));
}

/* For each element of the last axis, the product of the others: of all before it, times all after it.
 * Dividing the whole product by the element would fail where that is 0. */
static GTensor *
multiply_others (GtMatrixWorkspace *w, GTensor *factors)
{
  GtCall *call = w->call;
  g_autoptr (GTensor) before = NULL;
  g_autoptr (GTensor) after = NULL;
  g_autoptr (GTensor) exponents = NULL;
  gint64 length;
  gint axis;

  if (call->failed)
    return NULL;
  axis = factors->array.rank - 1;
  length = factors->array.shape[axis];
  /* The factors are scaled to near 1 and their exponents added apart, so that no partial product
   * overflows. */
  exponents = GT_COMPUTE (call, "where(x > 0, -round(log2(x)), 0)", GT_TENSOR ("x", factors));
  factors = scale_by_powers (w, factors, exponents);
  before = gt_scan (call, GT_REDUCE_PROD, factors, axis, TRUE);
  gt_replace (&before, gt_slice (call, before, axis, 0, length, 1));
  after = gt_slice (call, factors, axis, length - 1, length, -1);
  gt_replace (&after, gt_scan (call, GT_REDUCE_PROD, after, axis, TRUE));
  gt_replace (&after, gt_slice (call, after, axis, length - 1, length, -1));
  gt_replace (&exponents,
              GT_COMPUTE (call, "e - sum(e, axis=-1, keepdims=true)", GT_TENSOR ("e", exponents)));
  return scale_by_powers (w, gt_keep (w, gt_binary (call, GT_OP_multiply, before, after)),
                          exponents);
}

/* The cofactors of @a, or given @direction, their derivative along that. Both are simple for the
 * diagonal matrix of the singular values of @a, and the singular vectors rotate them into place. */
static GTensor *
find_cofactors_by_svd (GtMatrixWorkspace *w, GTensor *a, GTensor *direction)
{
  GtCall *call = w->call;
  g_autoptr (GTensor) s = NULL;
  g_autoptr (GTensor) vh = NULL;
  g_autoptr (GTensor) u = gt_svd (call, a, &s, &vh);
  g_autoptr (GTensor) signs = invoke_det (call, gt_times (w, u, vh));
  g_autoptr (GTensor) middle = NULL;
  GTensor *eye = gt_diagonal_mask (w, a);

  if (direction == NULL)
    middle = GT_COMPUTE (call, "where(eye, others, 0)", GT_TENSOR ("eye", eye),
                         GT_TENSOR ("others", gt_as_row (w, multiply_others (w, s))));
  else
    {
      GTensor *rotated =
          gt_times (w, gt_times (w, gt_transposed (w, u), direction), gt_transposed (w, vh));
      g_autoptr (GTensor) diagonal = gt_diagonal (call, rotated, 0, -2, -1);
      /* Row i has the singular values without value i. */
      g_autoptr (GTensor) rows = GT_COMPUTE (call, "where(eye, 1, s)", GT_TENSOR ("eye", eye),
                                             GT_TENSOR ("s", gt_as_row (w, s)));

      middle =
          GT_COMPUTE (call,
                      "pairs = where(eye, 0, others)\n"
                      "where(eye, sum(pairs * diagonal, axis=-1, keepdims=true), -pairs * across)",
                      GT_TENSOR ("eye", eye), GT_TENSOR ("others", multiply_others (w, rows)),
                      GT_TENSOR ("diagonal", gt_as_row (w, diagonal)),
                      GT_TENSOR ("across", gt_transposed (w, rotated)));
    }
  return scale_each (w, gt_keep (w, gt_unary (call, GT_OP_sign, signs)),
                     gt_times (w, gt_times (w, u, middle), vh));
}

/* A cofactor has a product of all the singular values but one, which magnifies the rounding of the
 * least of them. So they are found in f64, on any device that has it. */
static GTensor *
find_singular_cofactors (GtMatrixWorkspace *w, GTensor *a)
{
  GtMatrixWorkspace wide = *w;

  if (w->call->failed)
    return NULL;
  if (gt_device_has (a->device, GT_F64))
    wide.type = GT_F64;
  return gt_widened (w, find_cofactors_by_svd (&wide, gt_widened (&wide, a), NULL));
}

/* The second derivative of det, which has no derivative in turn. */
static void
backward_cofactors (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);

  gt_set_gradient (w,
                   GT_UNRECORDED (find_cofactors_by_svd (w, step->saved[0], step->gradients[0])));
  if (!step->call->failed)
    GT_RECORD (GT_CALL ("the second derivative of det near a singular matrix", NULL), NULL,
               step->results[0], step->saved[0], step->gradients[0]);
}

static const GtRule cofactors_rule = { backward_cofactors, FALSE };

/* Gives NULL with no error if @a is singular. */
static GTensor *
try_inverse (GtCall *call, GTensor *a)
{
  g_autoptr (GError) cause = NULL;
  GTensor *inverse =
      !call->failed ? gt_inv (GT_LONG_CALL (call->name, call->cancellable, &cause), a) : NULL;

  if (cause != NULL && !g_error_matches (cause, GTENSOR_ERROR, GTENSOR_ERROR_LINEAR_ALGEBRA))
    {
      call->failed = TRUE;
      g_propagate_error (call->error, g_steal_pointer (&cause));
    }
  return inverse;
}

static gboolean
is_true (GtMatrixWorkspace *w, GTensor *flag)
{
  return gt_keep (w, flag) != NULL && gt_first_element (w->call, flag).value.boolean;
}

/* det (a) inv (a)^T, or NULL if either factor is missing or out of range. Sets @is_well_conditioned to
 * whether the derivative of that product is accurate too. */
static GTensor *
try_cofactors_by_inverse (GtMatrixWorkspace *w,
                          GTensor *a,
                          GTensor *det,
                          gboolean *is_well_conditioned)
{
  GTensor *inverse = gt_keep (w, try_inverse (w->call, a));

  *is_well_conditioned = FALSE;
  if (inverse == NULL
      || !is_true (w, GT_COMPUTE (w->call, "all(isfinite(x)) & all(abs(log2(abs(det))) < range)",
                                  GT_TENSOR ("x", inverse), GT_TENSOR ("det", det),
                                  bind_by_type (w, "range", 120, 1000))))
    return NULL;
  *is_well_conditioned = is_true (
      w, GT_COMPUTE (
             w->call, "all(max(abs(a), axis=(-2, -1)) * max(abs(x), axis=(-2, -1)) < limit)",
             GT_TENSOR ("a", a), GT_TENSOR ("x", inverse), bind_by_type (w, "limit", 1e3, 1e6)));
  return scale_each (w, det, gt_transposed (w, inverse));
}

/* For matrices that are singular, nearly so, or badly scaled. Scaling a row or a column scales the
 * cofactors of all the others, so they are found for a matrix whose elements are near 1. */
static GTensor *
find_difficult_cofactors (GtMatrixWorkspace *w, GTensor *a)
{
  /* r is the exponent of the greatest magnitude in each row, and c of what that leaves in each column.
   * One near 0 is taken as 0, since the determinant of a large matrix would magnify even that. The
   * results are the exponents that scale the matrix, and that scale its cofactors back. */
  static const gchar formula[] =
      "e = log2(abs(a))\n"
      "r = round(max(e, axis=-1, keepdims=true)); r = where(isfinite(r) & (abs(r) > 12), r, 0)\n"
      "c = round(max(e - r, axis=-2, keepdims=true)); c = where(isfinite(c) & (abs(c) > 12), c, "
      "0)\n"
      "-r - c, sum(r, axis=-2, keepdims=true) - r + sum(c, axis=-1, keepdims=true) - c";
  GtCall *call = w->call;
  GTensor *exponents[2] = { NULL };
  GTensor *scaled, *cofactors;
  gboolean is_well_conditioned;

  GT_UNRECORDED (gt_compute_all (call, formula, GT_NAMED (GT_TENSOR ("a", a)), exponents));
  scaled = scale_by_powers (w, a, gt_keep (w, exponents[0]));
  cofactors = try_cofactors_by_inverse (w, scaled, gt_keep (w, invoke_det (call, scaled)),
                                        &is_well_conditioned);
  if (!is_well_conditioned)
    {
      cofactors =
          GT_UNRECORDED (cofactors != NULL ? gt_keep (w, gt_astype (call, cofactors, w->type))
                                           : find_singular_cofactors (w, scaled));
      gt_record_save (GT_RECORD (call, &cofactors_rule, cofactors, scaled), scaled);
    }
  return scale_by_powers (w, cofactors, gt_keep (w, exponents[1]));
}

static void
backward_det (const GtBackward *step)
{
  g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
  GTensor *a = w != NULL ? gt_widened (w, step->saved[0]) : NULL;
  GTensor *det, *cofactors;
  gboolean is_well_conditioned;

  if (a == NULL)
    return;
  /* A determinant that was rounded to a half type is found again. */
  det = a == step->saved[0] ? step->saved[1] : gt_keep (w, invoke_det (w->call, a));
  cofactors = try_cofactors_by_inverse (w, a, det, &is_well_conditioned);
  if (!is_well_conditioned)
    cofactors = find_difficult_cofactors (w, a);
  gt_set_gradient (w, scale_each (w, step->gradients[0], cofactors));
}
