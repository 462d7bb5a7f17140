/* Factorizations. A result that has no gradient has NULL for one, which the algebra takes as zero. */

#include "core/rules.h"
#include "ops/arrange/join.h"
#include "ops/data/allocate.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/algebra.h"
#include "ops/linalg/linalg.h"
#include "ops/views/views.h"

/* The lower triangle, with half of the diagonal. */
static GTensor *
lower_half (GtAlgebra algebra, GTensor *a)
{
  return a != NULL ? FORMULA ("where(below, a, where(on, a / 2, 0))", { "below", WHERE (a, lt) },
                              { "on", WHERE (a, eq) }, { "a", a })
                   : NULL;
}

/* A symmetric matrix was read from its lower triangle, where each element stood for its mirror too. */
static GTensor *
fold (GtAlgebra algebra, GTensor *gradient)
{
  return lower_half (algebra, PLUS (gradient, TRANSPOSE (gradient)));
}

static GTensor *
as_diagonal (GtAlgebra algebra, GTensor *vectors)
{
  return vectors != NULL ? FORMULA ("where(eye, v, 0)", { "eye", WHERE (vectors, eq) },
                                    { "v", ROW (WIDE (vectors)) })
                         : NULL;
}

static void
backward_cholesky (const GtBackward *step)
{
  gboolean is_upper = *(const gboolean *) step->record->data;
  g_auto (GtAlgebra) algebra;
  GTensor *upper, *inner;

  if (!gt_algebra_init (&algebra, step))
    return;
  upper = is_upper ? step->saved[1] : TRANSPOSE (step->saved[1]);
  inner = lower_half (
      algebra, TIMES (upper, is_upper ? TRANSPOSE (step->gradients[0]) : step->gradients[0]));
  inner = fold (algebra, SOLVE (upper, TRANSPOSE (SOLVE (upper, inner))));
  step->results[0] = GIVE (is_upper ? TRANSPOSE (inner) : inner);
}

/* For a square @r. */
static GTensor *
undo_qr (GtAlgebra algebra, GTensor *q, GTensor *r, GTensor *of_q, GTensor *of_r)
{
  GTensor *half =
      lower_half (algebra, MINUS (TIMES (r, TRANSPOSE (of_r)), TIMES (TRANSPOSE (of_q), q)));

  return TRANSPOSE (
      SOLVE (r, TRANSPOSE (PLUS (WIDE (of_q), TIMES (q, PLUS (half, TRANSPOSE (half)))))));
}

static GTensor *
take_columns (GtAlgebra algebra, GTensor *a, gint64 start, gint64 stop)
{
  return a != NULL ? HOLD (gt_slice (algebra.call, a, a->array.rank - 1, start, stop - start, 1))
                   : NULL;
}

/* The first columns of a wide matrix settle Q, and the rest of R is Q^T times the others. */
static void
backward_qr (const GtBackward *step)
{
  GTensor *q = step->saved[1];
  GTensor *r = step->saved[2];
  gint last = r->array.rank - 1;
  gint64 side = r->array.shape[last - 1];
  gint64 width = r->array.shape[last];
  g_auto (GtAlgebra) algebra;
  GTensor *of_r, *of_rest, *parts[2];

  if (!gt_algebra_init (&algebra, step))
    return;
  of_r = step->gradients[1] != NULL ? step->gradients[1]
                                    : HOLD (gt_zeros_like (step->call, r, r->array.type));
  of_rest = take_columns (algebra, of_r, side, width);
  parts[0] =
      undo_qr (algebra, q, take_columns (algebra, r, 0, side),
               PLUS (step->gradients[0], TIMES (take_columns (algebra, step->saved[0], side, width),
                                                TRANSPOSE (of_rest))),
               take_columns (algebra, of_r, 0, side));
  parts[1] = TIMES (q, of_rest);
  step->results[0] = gt_concat (step->call, parts, 2, last);
}

/* Divides element (i, j) by values[j] - values[i], and leaves out the diagonal. */
static GTensor *
over_gaps (GtAlgebra algebra, GTensor *a, GTensor *values)
{
  return a != NULL
             ? FORMULA ("where(eye, 0, a / where(eye, 1, across - down))", { "eye", WHERE (a, eq) },
                        { "a", a }, { "across", ROW (values) }, { "down", COLUMN (values) })
             : NULL;
}

static void
backward_eigh (const GtBackward *step)
{
  gboolean has_vectors = step->record->n_outputs > 1;
  g_autoptr (GTensor) vectors = has_vectors ? g_object_ref (step->saved[2]) : NULL;
  g_auto (GtAlgebra) algebra;
  GTensor *inner;

  if (!gt_algebra_init (&algebra, step))
    return;
  inner = as_diagonal (algebra, step->gradients[0]);
  if (has_vectors)
    inner = PLUS (inner, over_gaps (algebra, TIMES (TRANSPOSE (vectors), step->gradients[1]),
                                    WIDE (step->saved[1])));
  else
    HOLD (gt_eigh (step->call, WIDE (step->saved[0]), &vectors));
  step->results[0] = GIVE (fold (algebra, TIMES (TIMES (vectors, inner), TRANSPOSE (vectors))));
}

/* What passes through the left singular vectors, @u. With all transposed, it serves for the right. */
static GTensor *
through_vectors (GtAlgebra algebra, GTensor *u, GTensor *s, GTensor *vh, GTensor *of_u)
{
  GTensor *overlaps = TIMES (TRANSPOSE (u), of_u);
  GTensor *turns = over_gaps (algebra, MINUS (overlaps, TRANSPOSE (overlaps)), s);
  GTensor *result;

  if (turns == NULL)
    return NULL;
  result =
      TIMES (u, FORMULA ("turns * across / where(eye, 1, across + down)", { "turns", turns },
                         { "eye", WHERE (s, eq) }, { "across", ROW (s) }, { "down", COLUMN (s) }));
  /* The vectors of a tall matrix can also leave the space that they span. */
  if (u->array.shape[u->array.rank - 2] > u->array.shape[u->array.rank - 1])
    result = PLUS (result, FORMULA ("outside / s", { "outside", MINUS (of_u, TIMES (u, overlaps)) },
                                    { "s", ROW (s) }));
  return TIMES (result, vh);
}

static void
backward_svd (const GtBackward *step)
{
  GTensor *const *saved = step->saved;
  GTensor *const *gradients = step->gradients;
  g_auto (GtAlgebra) algebra;

  if (!gt_algebra_init (&algebra, step))
    return;
  if (step->record->n_outputs == 1)
    {
      g_autoptr (GTensor) vh = NULL;
      GTensor *u = HOLD (gt_svd (step->call, WIDE (saved[0]), FALSE, NULL, &vh));

      step->results[0] = GIVE (TIMES (TIMES (u, as_diagonal (algebra, gradients[0])), vh));
    }
  else
    {
      GTensor *s = WIDE (saved[2]);
      GTensor *left = through_vectors (algebra, saved[1], s, saved[3], gradients[0]);
      GTensor *right = through_vectors (algebra, TRANSPOSE (saved[3]), s, TRANSPOSE (saved[1]),
                                        TRANSPOSE (gradients[2]));

      step->results[0] =
          GIVE (PLUS (TIMES (TIMES (saved[1], as_diagonal (algebra, gradients[1])), saved[3]),
                      PLUS (left, TRANSPOSE (right))));
    }
}

const GtRule gt_cholesky_rule = { backward_cholesky, FALSE };
const GtRule gt_qr_rule = { backward_qr, FALSE };
const GtRule gt_eigh_rule = { backward_eigh, FALSE };
const GtRule gt_svd_rule = { backward_svd, FALSE };
