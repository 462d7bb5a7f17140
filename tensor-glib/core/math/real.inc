/* Definitions for f32 and f64. */

/* WIDE calls libm at the next precision, for functions whose own error exceeds our bound. */
#if BITS == 32
#define LIBM(name) name##f
#define WIDE(name) name
#else
#define LIBM(name) name
#define WIDE(name) name##l
#endif
#define MULADD NAME (GT_MULADD)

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

BINARY (T, pow, b == 2 ? a * a : LIBM (pow) (a, b))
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
UNARY (T, sin, LIBM (sin) (a))
UNARY (T, cos, LIBM (cos) (a))
UNARY (T, tan, LIBM (tan) (a))
UNARY (T, asin, LIBM (asin) (a))
UNARY (T, acos, LIBM (acos) (a))
UNARY (T, atan, LIBM (atan) (a))
UNARY (T, sinh, WIDE (sinh) (a))
UNARY (T, cosh, WIDE (cosh) (a))
UNARY (T, asinh, WIDE (asinh) (a))
UNARY (T, acosh, WIDE (acosh) (a))
UNARY (T, atanh, WIDE (atanh) (a))

#if BITS == 32

/* exp, log and tanh are in exponential.h. */
UNARY (T, rsqrt, 1 / sqrtf (a))

#else

/* exp and log are in exponential.h. */
UNARY (T, tanh, tanhl (a))

/* 1 / sqrt (a) rounds twice, and can be 1.5 ULP off. So the error of each step is measured with an
 * FMA, and taken back. */
GT_INLINE T
NAME (gt_rsqrt) (T a)
{
  bool tiny = a < 0x1p-900;
  T x = tiny ? a * 0x1p200 : a;
  T root = sqrt (x);
  T estimate = 1 / root;
  T error = fma (-estimate, root, 1) - 0.5 * (fma (-root, root, x) * estimate) * estimate;
  T result = fma (estimate, error, estimate) * (tiny ? 0x1p100 : 1);

  return result == result ? result : estimate;
}

#endif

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

/* With e = exp (-|a|) this is 1 / (1 + e) or e / (1 + e). Rounding each step would exceed the
 * bound, so e, the sum and the quotient each carry their error along. */
GT_INLINE T
NAME (gt_sigmoid) (T a)
{
  const T underflow = BITS == 32 ? 105 : 750;
  T x = LIBM (fabs) (a) > underflow ? -underflow : -LIBM (fabs) (a);
  T rounded = MULADD (x, (T) M_LOG2E, NAME (GT_ROUNDER));
  T k = rounded - NAME (GT_ROUNDER);
  T r_high = MULADD (k, -NAME (GT_LN2_HIGH), x);
  T r_low = k * -NAME (GT_LN2_LOW);
  T r = r_high + r_low;
  T linear = 1 + r_high;
  T rest = MULADD (r * r, NAME (gt_exp_tail) (r), r_low + ((1 - linear) + r_high));
  T mantissa = linear + rest;
  T mantissa_error = (linear - mantissa) + rest;

  /* Past 2^-60, e is lost in the sum. Clamping keeps slow subnormals out of it. */
  T scale = NAME (gt_scale) (1, k < -60 ? NAME (GT_ROUNDER) - 60 : rounded);
  T sum = 1 + mantissa * scale;
  T sum_error = ((1 - sum) + mantissa * scale) + mantissa_error * scale;

  T numerator = a < 0 ? mantissa : 1;
  T inverse = 1 / sum;
  T quotient = numerator * inverse;
  T residual = LIBM (fma) (-quotient, sum, numerator) + (a < 0 ? mantissa_error : 0);

  quotient = MULADD (MULADD (-quotient, sum_error, residual), inverse, quotient);
  return NAME (gt_scale) (quotient, a < 0 ? rounded : NAME (GT_ROUNDER));
}

#undef LIBM
#undef WIDE
#undef MULADD
