#pragma once

/* What each row of core/operations.def means for one element, as the function gt_NAME_TYPE. The
 * CPU's kernels are loops over these.
 *
 * For example, the line BINARY (T, add, a + b) defines gt_add_F32 and gt_add_F64. The half types
 * have no definitions, since they are computed in f32. */

#include "core/math/cast.h"
#include "core/math/exponential.h"
#include "core/math/logaddexp.h"

/* Most definitions are one expression of the operands a, b and c. */
#define UNARY(R, name, value)                                                                      \
  GT_INLINE R NAME (gt_##name) (T a __attribute__ ((unused))) { return (R) (value); }
#define BINARY(R, name, value)                                                                     \
  GT_INLINE R NAME (gt_##name) (T a, T b) { return (R) (value); }
#define TERNARY(R, name, value)                                                                    \
  GT_INLINE R NAME (gt_##name) (T a, T b, T c) { return (R) (value); }

#define SELECT(condition, a, b) ((condition) ? (a) : (b))
#define LESSER(a, b) SELECT ((a) < (b), a, b)
#define GREATER(a, b) SELECT ((a) > (b), a, b)

#define TEMPLATE "core/math/common.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

#define TEMPLATE "core/math/integer.inc"
#define TEMPLATE_KINDS GT_BOOLEAN | GT_INTEGER
#include "core/template/each-type.h"

#define TEMPLATE "core/math/real.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

#define TEMPLATE "core/math/complex.inc"
#define TEMPLATE_KINDS GT_COMPLEX
#include "core/template/each-type.h"

#undef UNARY
#undef BINARY
#undef TERNARY
#undef SELECT
#undef LESSER
#undef GREATER

/* Negative, zero or positive as @a is less than, equal to or greater than @b. No type holds both
 * an i64 and a ui64, so a comparison of the two compares this with zero. */
GT_INLINE int64_t
gt_order_mixed (int64_t a, uint64_t b)
{
  return a < 0 || (uint64_t) a < b ? -1 : (uint64_t) a > b;
}
