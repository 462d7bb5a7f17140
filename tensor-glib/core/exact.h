#pragma once

/* Arithmetic among plain integers. A tensor's integers have a fixed width and wrap, but literals
 * alone give what Python gives: `2**64 - 1` is exact, and `10**-3` is 0.001. Eager calls and
 * expressions both come here before they look at types. */

#include "core/promotion.h"

typedef struct
{
  /* A bool, an i64, a ui64 or an f64. */
  GTensorScalar scalar;
  /* Whether the result is an integer past 64 bits, to which the scalar is only the nearest f64. */
  gboolean is_big;
  GtBig big;
} GtExact;

/* Whether @op on these operands, which are all literals, is for gt_compute_exactly(). */
gboolean gt_is_exact (GtOp op, const GtOperand *operands);

gboolean gt_compute_exactly (GtCall *call, GtOp op, const GtOperand *operands, GtExact *result);
