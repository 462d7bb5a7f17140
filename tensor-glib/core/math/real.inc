/* Definitions for f32 and f64. */

/* WIDE calls libm at the next precision, for functions whose own error exceeds our bound. */
#if BITS == 32
#define LIBM(name) name##f
#define WIDE(name) name
#else
#define LIBM(name) name
#define WIDE(name) name##l
#endif

#include "core/math/arithmetic.inc"

BINARY (T, abs_diff, LIBM (fabs) (a - b))
TERNARY (T, fma, LIBM (fma) (a, b, c))
UNARY (T, abs, LIBM (fabs) (a))
UNARY (T, sign, a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a)

UNARY (T, floor, LIBM (floor) (a))
UNARY (T, ceil, LIBM (ceil) (a))
UNARY (T, trunc, LIBM (trunc) (a))
UNARY (T, round, LIBM (nearbyint) (a))
BINARY (T, copysign, LIBM (copysign) (a, b))
UNARY (uint8_t, isinf, LIBM (fabs) (a) == INFINITY)
UNARY (uint8_t, isfinite, LIBM (fabs) (a) < INFINITY)
UNARY (uint8_t, signbit, NAME (gt_bits) (a) >> (BITS - 1))

/* The CPU's kernels (backends/cpu/functions/) leave only rare operands to these inexact functions. */
BINARY (T, pow, LIBM (pow) (a, b))
BINARY (T, hypot, isinf (a) || isinf (b) ? INFINITY : LIBM (hypot) (a, b))
BINARY (T, logaddexp, gt_logaddexp (a, b))
BINARY (T, atan2, LIBM (atan2) (a, b))
UNARY (T, sqrt, LIBM (sqrt) (a))
UNARY (T, cbrt, WIDE (cbrt) (a))
UNARY (T, exp2, LIBM (exp2) (a))
UNARY (T, expm1, LIBM (expm1) (a))
UNARY (T, log2, LIBM (log2) (a))
UNARY (T, log10, WIDE (log10) (a))
UNARY (T, log1p, LIBM (log1p) (a))
UNARY (T, erf, WIDE (erf) (a))
UNARY (T, erfc, WIDE (erfc) (a))
UNARY (T, sin, WIDE (sin) (a))
UNARY (T, cos, WIDE (cos) (a))
UNARY (T, tan, WIDE (tan) (a))
UNARY (T, asin, LIBM (asin) (a))
UNARY (T, acos, LIBM (acos) (a))
UNARY (T, atan, LIBM (atan) (a))
UNARY (T, sinh, WIDE (sinh) (a))
UNARY (T, cosh, WIDE (cosh) (a))
UNARY (T, asinh, WIDE (asinh) (a))
UNARY (T, acosh, WIDE (acosh) (a))
UNARY (T, atanh, WIDE (atanh) (a))
UNARY (T, rsqrt, 1 / WIDE (sqrt) (a))
UNARY (T, sigmoid, 1 / (1 + WIDE (exp) (-a)))
UNARY (T, tanh, WIDE (tanh) (a))
/* exp and log are in exponential.h. */

/* Floats of one sign are in the order of their bits, so the neighbours are one up and one down. */
GT_INLINE T
NAME (gt_nextafter) (T a, T b)
{
  __typeof__ (NAME (gt_bits) (a)) upward = a < b ? 1 : -1;
  T neighbour = NAME (gt_from_bits) (NAME (gt_bits) (a) + (a > 0 ? upward : -upward));
  T tiniest = NAME (gt_from_bits) (NAME (gt_bits) (LIBM (copysign) (0, b)) | 1);
  T moved = a == 0 ? tiniest : neighbour;
  T result = a == b ? b : moved;

  return __builtin_isunordered (a, b) ? NAN : result;
}

/* A quotient that came out whole may have been rounded up to that; the exact residual tells. Where
 * FMA is a call, the other quotients are spared it. */
GT_INLINE T
NAME (gt_floor_divide) (T a, T b)
{
  T quotient = a / b;
  T whole = LIBM (floor) (quotient);

  if (!GT_HAS_FMA && whole != quotient)
    return whole;
  return LIBM (fma) (-whole, b, a) * LIBM (copysign) (1, b) < 0 ? whole - 1 : whole;
}

/* Whether the quotient may be too large to be exact, or the divisor is 0 or infinite. */
GT_INLINE bool
NAME (gt_is_hard_remainder) (T a, T b)
{
  const T limit = BITS == 32 ? 0x1p23 : 0x1p52;

  return (LIBM (fabs) (a) >= LIBM (fabs) (b) * limit) | (LIBM (fabs) (b) == INFINITY);
}

/* With an exact quotient, one FMA gives the remainder, rounded once. */
GT_INLINE T
NAME (gt_quick_remainder) (T a, T b)
{
  return LIBM (copysign) (LIBM (fma) (-NAME (gt_floor_divide) (a, b), b, a), b);
}

GT_INLINE T
NAME (gt_remainder) (T a, T b)
{
  T rest;

  if (GT_HAS_FMA && !NAME (gt_is_hard_remainder) (a, b))
    return NAME (gt_quick_remainder) (a, b);
  rest = LIBM (fmod) (a, b);
  if (rest == 0)
    return LIBM (copysign) (0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

#undef LIBM
#undef WIDE
