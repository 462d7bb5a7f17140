/* Solutions, inverses and determinants. */

#include "core/rules.h"
#include "ops/data/copy.h"
#include "ops/data/data.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/algebra.h"
#include "ops/linalg/linalg.h"
#include "ops/reduce/scan.h"
#include "ops/views/views.h"

static void
backward_solve (const GtBackward *step)
{
  gboolean is_vector = *(const gboolean *) step->record->data;
  g_auto (GtAlgebra) algebra;
  GTensor *of_sides;

  if (!gt_algebra_init (&algebra, step))
    return;
  of_sides = SOLVE (TRANSPOSE (step->saved[0]),
                    WIDE (is_vector ? COLUMN (step->gradients[0]) : step->gradients[0]));
  if (step->wanted[0])
    step->results[0] = gt_multiply_for (
        step->call, gt_record_input (step->record, 0), TRANSPOSE (MINUS (NULL, of_sides)),
        is_vector ? ROW (step->saved[1]) : TRANSPOSE (step->saved[1]), algebra.type);
  if (step->wanted[1] && of_sides != NULL)
    step->results[1] =
        gt_drop_axes (step->call, of_sides, is_vector ? GT_AXIS (of_sides->array.rank - 1) : 0);
}

static void
backward_inv (const GtBackward *step)
{
  g_auto (GtAlgebra) algebra;

  if (gt_algebra_init (&algebra, step))
    step->results[0] =
        GIVE (MINUS (NULL, TIMES (TIMES (TRANSPOSE (step->saved[1]), step->gradients[0]),
                                  TRANSPOSE (step->saved[1]))));
}

/* Golub and Pereyra's derivative, which holds while the rank stays as it is. @a is tall, and every
 * product is ordered so that it is square along the short side, never the long. */
static GTensor *
undo_pinv (GtAlgebra algebra, GTensor *a, GTensor *x, GTensor *gradient)
{
  GTensor *xt = TRANSPOSE (x);
  GTensor *turned = TIMES (x, TRANSPOSE (gradient));
  GTensor *inside =
      TIMES (xt, MINUS (MINUS (turned, TIMES (turned, TIMES (x, a))), TRANSPOSE (turned)));
  /* The square of x could overflow where the result doesn't, so a constant factor is moved. */
  GTensor *scale = GT_UNRECORDED (FORMULA (
      "most = max(abs(x), axis=(-2, -1), keepdims=true); where(most > 0, most, 1)", { "x", x }));
  GTensor *outside = MINUS (TRANSPOSE (gradient), TIMES (a, turned));

  return PLUS (TIMES (FORMULA ("g * scale", { "g", outside }, { "scale", scale }),
                      TIMES (FORMULA ("x / scale", { "x", x }, { "scale", scale }), xt)),
               inside);
}

static void
backward_pinv (const GtBackward *step)
{
  GTensor *a = step->saved[0];
  const gint64 *sides = a->array.shape + a->array.rank - 2;
  g_auto (GtAlgebra) algebra;
  GTensor *x, *gradient;

  if (!gt_algebra_init (&algebra, step))
    return;
  x = WIDE (step->saved[1]);
  gradient = WIDE (step->gradients[0]);
  step->results[0] = GIVE (
      sides[0] >= sides[1]
          ? undo_pinv (algebra, a, x, gradient)
          : TRANSPOSE (undo_pinv (algebra, TRANSPOSE (a), TRANSPOSE (x), TRANSPOSE (gradient))));
}

static void
backward_slogdet (const GtBackward *step)
{
  g_auto (GtAlgebra) algebra;

  if (gt_algebra_init (&algebra, step) && step->gradients[1] != NULL)
    step->results[0] = gt_binary (step->call, GT_OP_multiply, COLUMN (COLUMN (step->gradients[1])),
                                  TRANSPOSE (HOLD (gt_inv (step->call, WIDE (step->saved[0])))));
}

/* @x times 2 to the whole @exponents, which may be too large for that power to fit the type. */
static GTensor *
shift (GtAlgebra algebra, GTensor *x, GTensor *exponents)
{
  GTensor *most = HOLD (gt_literal (GT_DOUBLE (algebra.type == GT_F64 ? 3000 : 360)));

  return FORMULA ("e = clip(e, -most, most); third = trunc(e / 3)\n"
                  "x * exp2(third) * exp2(third) * exp2(e - 2 * third)",
                  { "x", x }, { "e", exponents }, { "most", most });
}

/* For each element of the last axis, the product of the others. It has no division, as some are 0. */
static GTensor *
multiply_others (GtAlgebra algebra, GTensor *factors)
{
  GtCall *call = algebra.call;
  GTensor *exponents, *before, *after;
  gint64 length;
  gint axis;

  if (call->failed)
    return NULL;
  axis = factors->array.rank - 1;
  length = factors->array.shape[axis];
  /* The exponents are added apart from the rest, so that no partial product overflows. */
  exponents = FORMULA ("where(x > 0, -round(log2(x)), 0)", { "x", factors });
  factors = shift (algebra, factors, exponents);
  before = HOLD (gt_scan (call, GT_REDUCE_PROD, factors, axis, TRUE));
  after =
      HOLD (gt_scan (call, GT_REDUCE_PROD,
                     HOLD (gt_slice (call, factors, axis, length - 1, length, -1)), axis, TRUE));
  return shift (
      algebra,
      HOLD (gt_binary (call, GT_OP_multiply, HOLD (gt_slice (call, before, axis, 0, length, 1)),
                       HOLD (gt_slice (call, after, axis, length - 1, length, -1)))),
      FORMULA ("e - sum(e, axis=-1, keepdims=true)", { "e", exponents }));
}

/* The cofactors of @a, or given @direction, their derivative along that. Both are plain for the
 * diagonal matrix of its singular values, and turn with the singular vectors. */
static GTensor *
find_cofactors (GtAlgebra algebra, GTensor *a, GTensor *direction)
{
  GtCall *call = algebra.call;
  g_autoptr (GTensor) s = NULL;
  g_autoptr (GTensor) vh = NULL;
  GTensor *u = HOLD (gt_svd (call, a, FALSE, &s, &vh));
  GTensor *signs = COLUMN (COLUMN (HOLD (gt_det (call, TIMES (u, vh)))));
  GTensor *eye = WHERE (a, eq);
  GTensor *middle;

  if (direction == NULL)
    middle = FORMULA ("where(eye, others, 0)", { "eye", eye },
                      { "others", ROW (multiply_others (algebra, s)) });
  else
    {
      GTensor *turned = TIMES (TIMES (TRANSPOSE (u), direction), TRANSPOSE (vh));

      middle = FORMULA (
          "pairs = where(eye, 0, others)\n"
          "where(eye, sum(pairs * diagonal, axis=-1, keepdims=true), -pairs * across)",
          { "eye", eye },
          { "others", multiply_others (algebra, FORMULA ("where(eye, 1, s)", { "eye", eye },
                                                         { "s", ROW (s) })) },
          { "diagonal", ROW (HOLD (gt_diagonal (call, turned, 0, -2, -1))) },
          { "across", TRANSPOSE (turned) });
    }
  return GT_COMPUTE (call, "sign(signs) * cofactors", { "signs", signs },
                     { "cofactors", TIMES (TIMES (u, middle), vh) });
}

static void
backward_cofactors (const GtBackward *step)
{
  g_auto (GtAlgebra) algebra;

  gt_algebra_init (&algebra, step);
  step->results[0] = GT_UNRECORDED (find_cofactors (algebra, step->saved[0], step->gradients[0]));
  if (step->results[0] != NULL)
    GT_RECORD (GT_CALL ("the second derivative of det near a singular matrix", NULL), NULL,
               step->results[0], step->saved[0], step->gradients[0]);
}

static const GtRule cofactors_rule = { backward_cofactors, FALSE };

/* NULL with no error if @a is singular. */
static GTensor *
try_inverse (GtCall *call, GTensor *a)
{
  g_autoptr (GError) cause = NULL;
  GTensor *inverse =
      !call->failed ? gt_inv (GT_LONG_CALL (call->name, call->cancellable, &cause), a) : NULL;

  if (cause != NULL && !g_error_matches (cause, GTENSOR_ERROR, GTENSOR_ERROR_LINEAR_ALGEBRA)
      && !call->failed)
    {
      call->failed = TRUE;
      g_propagate_error (call->error, g_steal_pointer (&cause));
    }
  return inverse;
}

static gboolean
is_true (GtAlgebra algebra, GTensor *flag)
{
  return flag != NULL && gt_first_element (algebra.call, flag).value.boolean;
}

/* The determinant times the transposed inverse, or NULL if either is missing or out of range. Sets
 * @is_smooth to whether the derivative of that product is accurate too. */
static GTensor *
try_scaled_inverse (GtAlgebra algebra, GTensor *a, GTensor *det, gboolean *is_smooth)
{
  GTensor *inverse = HOLD (try_inverse (algebra.call, a));
  GTensor *range = HOLD (gt_literal (GT_DOUBLE (algebra.type == GT_F64 ? 1000 : 120)));
  GTensor *limit = HOLD (gt_literal (GT_DOUBLE (algebra.type == GT_F64 ? 1e6 : 1e3)));

  *is_smooth = FALSE;
  if (inverse == NULL
      || !is_true (algebra, FORMULA ("all(isfinite(x)) & all(abs(log2(abs(det))) < range)",
                                     { "x", inverse }, { "det", det }, { "range", range })))
    return NULL;
  *is_smooth = is_true (
      algebra, FORMULA ("all(max(abs(a), axis=(-2, -1)) * max(abs(x), axis=(-2, -1)) < limit)",
                        { "a", a }, { "x", inverse }, { "limit", limit }));
  return HOLD (
      gt_binary (algebra.call, GT_OP_multiply, COLUMN (COLUMN (det)), TRANSPOSE (inverse)));
}

/* The exponent of the greatest magnitude in each row, and then of what that leaves in each column.
 * One near 0 is taken as 0, since the determinant of a large matrix would magnify even that. */
#define EXPONENTS                                                                                  \
  "e = log2(abs(a))\n"                                                                             \
  "r = round(max(e, axis=-1, keepdims=true)); r = where(isfinite(r) & (abs(r) > 12), r, 0)\n"      \
  "c = round(max(e - r, axis=-2, keepdims=true)); c = where(isfinite(c) & (abs(c) > 12), c, 0)\n"

/* For matrices that are singular, nearly so, or badly scaled. Scaling a row or a column scales the
 * cofactors of all the others, so they are found for a matrix whose elements are near 1. */
static GTensor *
find_difficult_cofactors (GtAlgebra algebra, GTensor *a)
{
  GtCall *call = algebra.call;
  GTensor *down = GT_UNRECORDED (FORMULA (EXPONENTS "-r - c", { "a", a }));
  GTensor *up = GT_UNRECORDED (FORMULA (EXPONENTS "sum(r, axis=-2, keepdims=true) - r"
                                                  " + sum(c, axis=-1, keepdims=true) - c",
                                        { "a", a }));
  GTensor *scaled = shift (algebra, a, down);
  gboolean is_smooth;
  GTensor *cofactors =
      try_scaled_inverse (algebra, scaled, HOLD (gt_det (call, scaled)), &is_smooth);

  if (!is_smooth)
    {
      cofactors = HOLD (GT_UNRECORDED (cofactors != NULL ? gt_astype (call, cofactors, algebra.type)
                                                         : find_cofactors (algebra, scaled, NULL)));
      gt_record_save (GT_RECORD (call, &cofactors_rule, cofactors, scaled), scaled);
    }
  return shift (algebra, cofactors, up);
}

static void
backward_det (const GtBackward *step)
{
  g_auto (GtAlgebra) algebra;
  GTensor *a, *cofactors;
  gboolean is_smooth;

  if (!gt_algebra_init (&algebra, step) || (a = WIDE (step->saved[0])) == NULL)
    return;
  cofactors = try_scaled_inverse (
      algebra, a, a == step->saved[0] ? step->saved[1] : HOLD (gt_det (step->call, a)), &is_smooth);
  if (!is_smooth)
    cofactors = find_difficult_cofactors (algebra, a);
  step->results[0] =
      gt_binary (step->call, GT_OP_multiply, COLUMN (COLUMN (step->gradients[0])), cofactors);
}

const GtRule gt_solve_rule = { backward_solve, FALSE };
const GtRule gt_inv_rule = { backward_inv, FALSE };
const GtRule gt_pinv_rule = { backward_pinv, FALSE };
const GtRule gt_det_rule = { backward_det, FALSE };
const GtRule gt_slogdet_rule = { backward_slogdet, FALSE };
