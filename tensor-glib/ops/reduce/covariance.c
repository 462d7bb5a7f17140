/* Covariances and correlations. Each variable is scaled and centred as in moments.c, and one matrix
 * product then gives the sums for all pairs of them. */

#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/condition.h"
#include "ops/products/matmul.h"
#include "ops/reduce/moments.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-statistics.h>

/* A product of fewer rows than this spends too much of its time on packing the other operand. */
#define MIN_BAND ((gint64) 96)
#define MAX_BANDS 8

/* x x^T, for a real matrix that requires no gradient. Each band of rows is multiplied only as far as the
 * diagonal and then mirrored, which saves up to half of the arithmetic. */
static GTensor *
multiply_by_transpose (GtCall *call, GTensor *x)
{
  gint64 n = x->array.shape[0];
  gint64 n_bands = MIN (n / MIN_BAND, MAX_BANDS);
  gint64 height = (n - 1) / n_bands + 1;
  g_autoptr (GTensor) mirrored = NULL;
  GTensor *result;
  GtLayout layout;

  gt_layout_init_shape (call, &layout, (gint64[]){ n, n }, 2);
  result = gt_allocate (call, x, x->array.type, &layout);
  mirrored = gt_transpose (call, result);
  for (gint64 first = 0; first < n; first += height)
    {
      gint64 end = MIN (first + height, n);
      g_autoptr (GTensor) band = gt_slice (call, x, 0, first, end - first, 1);
      g_autoptr (GTensor) columns = gt_slice (call, x, 0, 0, end, 1);

      gt_replace (&columns, gt_transpose (call, columns));
      gt_replace (&band, gt_matmul (call, band, columns, x->array.type));
      for (gint side = 0; side < 2; side++)
        {
          g_autoptr (GTensor) place =
              gt_slice (call, side == 0 ? mirrored : result, 0, first, end - first, 1);

          gt_replace (&place, gt_slice (call, place, 1, 0, end, 1));
          if (place != NULL)
            gt_run_copy (call, gt_backend (place), &place->array, &band->array);
        }
    }
  return gt_finish (call, result);
}

/* The sums of products of each two variables' distances from their means, as a matrix. Each variable is
 * first divided by its entry in the column @scales. If there are @shares, they sum to 1 and weight both
 * the means and the products. */
static GTensor *
multiply_centred (GtCall *call, GTensor *self, gint axis, GTensor *shares, GTensor **scales)
{
  static const gchar formula[] = "scaled = x * (1 / scale)\n"
                                 "rough = scaled - along(scaled * p if is_weighted else scaled)\n"
                                 "rough - along(rough * p if is_weighted else rough)";
  GtType wide = gt_type_arithmetic (gt_type_average (self->array.type));
  g_autoptr (GTensor) x = gt_unnamed (call, self);
  g_autoptr (GTensor) other = NULL;

  if (self->array.rank > 2)
    return gt_fail_null (call, SHAPE, "needs a vector or a matrix, not shape %s",
                         GT_SHAPE (&self->array));
  if (self->array.rank == 1)
    gt_replace (&x, gt_insert_axes (call, x, GT_AXIS (0)));
  else if (axis == 0)
    gt_replace (&x, gt_transpose (call, x));
  gt_replace (&x, gt_measure_from_least (call, x, GT_AXIS (1)));
  /* The passes below are several times as fast along packed rows. */
  gt_replace (&x, gt_as_packed (call, x, wide));
  *scales = gt_find_scale (call, x, wide, GT_AXIS (1));
  gt_replace (&x,
              GT_COMPUTE (call, formula, GT_CONVERTED ("x", x, wide), GT_TENSOR ("scale", *scales),
                          GT_TENSOR ("p", shares), GT_FLAG ("is_weighted", shares != NULL),
                          GT_REDUCTION ("along", shares != NULL ? GT_REDUCE_SUM : GT_REDUCE_MEAN,
                                        GT_AXIS (1), TRUE)));
  if (x == NULL)
    return NULL;
  if (shares == NULL && gt_type_is (wide, GT_REAL) && !gt_is_tracked (x)
      && x->array.shape[0] >= 2 * MIN_BAND)
    return multiply_by_transpose (call, x);
  other = gt_type_is (wide, GT_COMPLEX) ? gt_unary (call, GT_OP_conj, x) : g_object_ref (x);
  if (shares != NULL)
    gt_replace (&other, gt_binary (call, GT_OP_multiply, other, shares));
  gt_replace (&other, gt_transpose (call, other));
  return gt_matmul (call, x, other, wide);
}

/* A vector with a weight for each observation, unnamed, or a literal 1 if @weights is NULL. */
static GTensor *
check_observation_weights (
    GtCall *call, GTensor *self, gint axis, GTensor *weights, const gchar *role)
{
  if (weights == NULL)
    return gt_literal (GT_INT64 (1));
  if (!gt_array_has_shape (&weights->array, &self->array.shape[axis], 1))
    return gt_fail_null (call, SHAPE, "%s of shape %s don't match axis %d of shape %s", role,
                         GT_SHAPE (&weights->array), axis, GT_SHAPE (&self->array));
  if (gt_names_conflict (gt_tensor_name (weights, 0), gt_tensor_name (self, axis)))
    return gt_fail_null (call, NAME, "the observations are named both '%s' and '%s'",
                         self->names[axis], weights->names[0]);
  return gt_check_weights (call, weights, role) ? gt_unnamed (call, weights) : NULL;
}

/* Sets @outputs to each observation's share of the whole weight, and to what the weighted mean of the
 * products is then divided by. Both have the real @type. */
static void
share_weights (GtCall *call,
               GTensor *frequencies,
               GTensor *weights,
               gdouble correction,
               GtType type,
               GTensor **outputs)
{
  /* The divisor is the mean of (total - correction * a) / total. Where one observation has nearly all the
   * weight that cancels, so the lesser weights are added after the subtraction. */
  static const gchar formula[] =
      "a = weights / max(where(frequencies > 0, weights, 0)); most = max(frequencies)\n"
      "w = frequencies / most * a; own = correction / most * a\n"
      "top = sum(where(a == 1, w, 0)); lesser = sum(where(a == 1, 0, w)); total = top + lesser\n"
      "p = w / total; rest = sum(p * (top - own + lesser)) / total\n"
      "p, where(rest > 0, rest, nan)";

  if (GT_HOLDS (call, "not any(f != 0 and w != 0)", GT_TENSOR ("f", frequencies),
                GT_TENSOR ("w", weights)))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the frequencies times the weights sum to 0");
  gt_compute_all (call, formula,
                  GT_NAMED (GT_CONVERTED ("frequencies", frequencies, GT_F64),
                            GT_CONVERTED ("weights", weights, GT_F64),
                            GT_NUMBER ("correction", correction), GT_TYPE (GT_OUTPUT_TYPE, type)),
                  outputs);
}

GT_DECLARE (cov,
            ((tensor, self),
             (axis, axis, -1),
             (number, correction, 1),
             (tensor, frequencies, NULL),
             (tensor, weights, NULL)))
{
  /* The order of the factors keeps the result symmetric, and a 0 from meeting an infinity. */
  static const gchar formula[] =
      "even = (products + conj(mirrored)) * 0.5 if may_be_uneven else products\n"
      "even / divisor * maximum(rows, columns) * minimum(rows, columns)";
  GtType type = gt_type_average (self->array.type);
  g_autoptr (GTensor) divisor = NULL;
  g_autoptr (GTensor) shares = NULL;
  g_autoptr (GTensor) rows = NULL;
  g_autoptr (GTensor) columns = NULL;
  g_autoptr (GTensor) products = NULL;
  g_autoptr (GTensor) mirrored = NULL;

  if (frequencies == NULL && weights == NULL)
    divisor = gt_literal (GT_DOUBLE (gt_reduction_divisor (self->array.shape[axis], correction)));
  else
    {
      g_autoptr (GTensor) f =
          check_observation_weights (call, self, axis, frequencies, "frequencies");
      g_autoptr (GTensor) w = check_observation_weights (call, self, axis, weights, "weights");
      GTensor *outputs[2] = { NULL };

      gt_allow_f64_temporaries (call, self->device, type);
      share_weights (call, f, w, correction, gt_type_real (gt_type_arithmetic (type)), outputs);
      shares = outputs[0];
      divisor = outputs[1];
    }
  products = multiply_centred (call, self, axis, shares, &rows);
  mirrored = gt_transpose (call, products);
  columns = gt_transpose (call, rows);
  gt_replace (
      &products,
      GT_COMPUTE (call, formula, GT_TENSOR ("products", products), GT_TENSOR ("mirrored", mirrored),
                  GT_FLAG ("may_be_uneven", shares != NULL || gt_type_is (type, GT_COMPLEX)),
                  GT_TENSOR ("divisor", divisor), GT_TENSOR ("rows", rows),
                  GT_TENSOR ("columns", columns), GT_TYPE (GT_OUTPUT_TYPE, type)));
  return gt_drop_axes (call, products, self->array.rank == 1 ? GT_FIRST_AXES (2) : 0);
}

/**
 * gtensor_cov:
 * @self: a matrix of variables and their observations, or a vector for one variable
 * @axis: the axis that runs over the observations; 0 if each column is a variable
 * @correction: what to subtract from the number of observations: 0 for a population, 1 for a sample
 * @frequencies: (nullable): how many times each observation was made, or %NULL for once
 * @weights: (nullable): how much each observation counts beside the others, or %NULL for equally
 * @error: return location for a #GError, or %NULL
 *
 * Gives the covariance of each two variables, which is f64 for integers. It doesn't cancel, however far
 * from zero the data lie. No more observations than @correction give NaN. Frequencies and weights must
 * be finite, not negative, and not all 0.
 *
 * Returns: (transfer full): a square matrix with no names, or a 0-d tensor for a vector, or %NULL on
 *   error
 *
 * Since: 1.1
 */
GTensor *
gtensor_cov (GTensor *self,
             gint axis,
             gdouble correction,
             GTensor *frequencies,
             GTensor *weights,
             GError **error)
{
  return GT_INVOKE (cov, self, axis, correction, frequencies, weights);
}

GT_DECLARE (corrcoef, ((tensor, self), (axis, axis, -1)))
{
  /* The root of a square is exact, so the diagonal is exactly 1. */
  static const gchar formula[] = "r = products / sqrt(f64(real(rows)) * f64(real(columns)))\n"
                                 "r / maximum(abs(r), 1) if is_complex else clip(r, -1, 1)";
  GtType type = gt_type_average (self->array.type);
  g_autoptr (GTensor) scales = NULL;
  g_autoptr (GTensor) products = multiply_centred (call, self, axis, NULL, &scales);
  g_autoptr (GTensor) columns = gt_diagonal (call, products, 0, 0, 1);
  g_autoptr (GTensor) rows = NULL;

  gt_replace (&columns, gt_as_packed (call, columns, gt_type_arithmetic (type)));
  rows = gt_append_axes (call, columns, 1);
  gt_allow_f64_temporaries (call, self->device, type);
  gt_replace (&products, GT_COMPUTE (call, formula, GT_TENSOR ("products", products),
                                     GT_TENSOR ("rows", rows), GT_TENSOR ("columns", columns),
                                     GT_FLAG ("is_complex", gt_type_is (type, GT_COMPLEX)),
                                     GT_TYPE (GT_OUTPUT_TYPE, type)));
  return gt_drop_axes (call, products, self->array.rank == 1 ? GT_FIRST_AXES (2) : 0);
}

/**
 * gtensor_corrcoef:
 * @self: a matrix of variables and their observations, or a vector for one variable
 * @axis: the axis that runs over the observations; 0 if each column is a variable
 * @error: return location for a #GError, or %NULL
 *
 * Gives Pearson's correlation of each two variables, from -1 to 1, even where their covariance is out
 * of range. That of a constant variable is NaN.
 *
 * Returns: (transfer full): a square matrix with no names, or a 0-d tensor for a vector, or %NULL on
 *   error
 *
 * Since: 1.1
 */
GTensor *
gtensor_corrcoef (GTensor *self, gint axis, GError **error)
{
  return GT_INVOKE (corrcoef, self, axis);
}
