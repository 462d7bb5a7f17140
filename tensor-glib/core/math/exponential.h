#pragma once

/* exp and log, written without branches or calls so that loops over them vectorise.
 *
 * exp (x) is 2^k exp (r), where k is the integer nearest to x / ln 2, and r = x - k ln 2 is small
 * enough for a polynomial. Each f32 polynomial is a minimax fit of the relative error over the
 * range that it is used on. */

#include "core/math/bits.h"

#include <math.h>

/* Fused only where the hardware does it: in software it would be far too slow. */
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define GT_MULADD_F32 fmaf
#define GT_MULADD_F64 fma
#else
#define GT_MULADD_F32(a, b, c) ((a) * (b) + (c))
#define GT_MULADD_F64(a, b, c) ((a) * (b) + (c))
#endif

/* ln 2 in two parts; the first is short enough that its product with an exponent is exact. */
#define GT_LN2_HIGH_F32 0x1.62e4p-1f
#define GT_LN2_LOW_F32 0x1.7f7d1cp-20f
#define GT_LN2_HIGH_F64 0x1.62e42feep-1
#define GT_LN2_LOW_F64 0x1.a39ef35793c76p-33

/* Adding this constant rounds a float to an integer, which is then in the low bits of the sum.
 * Variables named `rounded` hold such a sum. */
#define GT_ROUNDER_F32 0x1.8p23f
#define GT_ROUNDER_F64 0x1.8p52

/* (exp (r) - 1 - r) / r^2 for |r| <= ln (2) / 2. */
GT_INLINE float
gt_exp_tail_F32 (float r)
{
  float p = GT_MULADD_F32 (0.0013820912f, r, 0.00836867001f);

  p = GT_MULADD_F32 (p, r, 0.0416682623f);
  p = GT_MULADD_F32 (p, r, 0.166665211f);
  return GT_MULADD_F32 (p, r, 0.49999994f);
}

/* The same in f64, by its Taylor series. Odd and even terms are summed apart, which halves the
 * latency. */
GT_INLINE double
gt_exp_tail_F64 (double r)
{
  static const double factorials[][2] = {
    { 39916800, 479001600 }, { 362880, 3628800 }, { 5040, 40320 }, { 120, 720 }, { 6, 24 }
  };
  double odd = 1 / 6227020800.0;
  double even = 1 / 87178291200.0;

#pragma GCC unroll 5
  for (int i = 0; i < 5; i++)
    {
      odd = GT_MULADD_F64 (odd, r * r, 1 / factorials[i][0]);
      even = GT_MULADD_F64 (even, r * r, 1 / factorials[i][1]);
    }
  return GT_MULADD_F64 (GT_MULADD_F64 (even, r, odd), r, 0.5);
}

/* Multiplies by the power of two held in the low bits of @rounded. It takes two steps, so that
 * results near overflow and subnormal ones are reached, and rounded once. */
GT_INLINE float
gt_scale_F32 (float value, float rounded)
{
  uint32_t biased = gt_bits_F32 (rounded) - gt_bits_F32 (GT_ROUNDER_F32) + 2 * 127;
  uint32_t half = biased >> 1;

  return value * gt_from_bits_F32 (half << 23) * gt_from_bits_F32 ((biased - half) << 23);
}

GT_INLINE double
gt_scale_F64 (double value, double rounded)
{
  uint64_t biased = gt_bits_F64 (rounded) - gt_bits_F64 (GT_ROUNDER_F64) + 2 * UINT64_C (1023);
  uint64_t half = biased >> 1;

  return value * gt_from_bits_F64 (half << 52) * gt_from_bits_F64 ((biased - half) << 52);
}

/* Returns m such that exp (x) is m times the power of two in @rounded. */
GT_INLINE float
gt_exp_mantissa (float x, float *rounded)
{
  float k;
  float r;

  *rounded = GT_MULADD_F32 (x, (float) M_LOG2E, GT_ROUNDER_F32);
  k = *rounded - GT_ROUNDER_F32;
  r = GT_MULADD_F32 (k, -GT_LN2_LOW_F32, GT_MULADD_F32 (k, -GT_LN2_HIGH_F32, x));
  return GT_MULADD_F32 (GT_MULADD_F32 (gt_exp_tail_F32 (r), r, 1.0f), r, 1.0f);
}

#define GT_EXP_NORMAL_RANGE 87.0f

/* exp (x) for |x| <= GT_EXP_NORMAL_RANGE, with the very bits of gt_exp_F32. */
GT_INLINE float
gt_exp_normal (float x)
{
  float rounded;
  float mantissa = gt_exp_mantissa (x, &rounded);

  return gt_from_bits_F32 (gt_bits_F32 (mantissa) + (gt_bits_F32 (rounded) << 23));
}

GT_INLINE float
gt_exp_F32 (float x)
{
  float rounded;
  float above = x < -105.0f ? -105.0f : x;
  float mantissa = gt_exp_mantissa (above > 89.0f ? 89.0f : above, &rounded);

  return gt_scale_F32 (mantissa, rounded);
}

/* The same in f64. The exact part of r is added just before the 1, which keeps the result within 1
 * ULP. */
GT_INLINE double
gt_exp_mantissa_F64 (double x, double *rounded)
{
  double k;
  double r_high;
  double r_low;
  double r;

  *rounded = GT_MULADD_F64 (x, M_LOG2E, GT_ROUNDER_F64);
  k = *rounded - GT_ROUNDER_F64;
  r_high = GT_MULADD_F64 (k, -GT_LN2_HIGH_F64, x);
  r_low = k * -GT_LN2_LOW_F64;
  r = r_high + r_low;
  return 1 + (r_high + GT_MULADD_F64 (r * r, gt_exp_tail_F64 (r), r_low));
}

GT_INLINE double
gt_exp_F64 (double x)
{
  double rounded;
  double above = x < -750 ? -750 : x;
  double mantissa = gt_exp_mantissa_F64 (above > 710 ? 710 : above, &rounded);

  return gt_scale_F64 (mantissa, rounded);
}

/* Gives f, such that a positive normal x is 2^k (1 + f) with 1 + f between sqrt (1/2) and sqrt (2). */
GT_INLINE double
gt_log_reduce (double x, double *k)
{
  const uint64_t sqrt_half = 0x3fe6a09e667f3bcd;
  uint64_t shifted = gt_bits_F64 (x) + (gt_bits_F64 (1) - sqrt_half);

  *k = gt_from_bits_F64 (shifted >> 52 | gt_bits_F64 (0x1p52)) - (0x1p52 + 1023);
  return gt_from_bits_F64 ((shifted & ((UINT64_C (1) << 52) - 1)) + sqrt_half) - 1;
}

/* With s = f / (2 + f), log (1 + f) is 2 atanh (s). Its series is rearranged to start with
 * f - f^2 / 2, so that the rounding of s reaches only small terms. */
GT_INLINE double
gt_log_reduced (double k, double f, double s)
{
  double z = s * s;
  double half_square = 0.5 * f * f;
  double odd = 2.0 / 19;
  double even = 2.0 / 21;
  double rest;

#pragma GCC unroll 4
  for (int i = 15; i >= 3; i -= 4)
    {
      odd = GT_MULADD_F64 (odd, z * z, 2.0 / i);
      even = GT_MULADD_F64 (even, z * z, 2.0 / (i + 2));
    }
  rest = GT_MULADD_F64 (s, GT_MULADD_F64 (GT_MULADD_F64 (even, z, odd), z, half_square),
                        k * GT_LN2_LOW_F64);
  return GT_MULADD_F64 (k, GT_LN2_HIGH_F64, f - (half_square - rest));
}

GT_INLINE double
gt_log_F64 (double x)
{
  bool subnormal = x < 0x1p-1022;
  double k;
  double f = gt_log_reduce (subnormal ? x * 0x1p52 : x, &k);
  double result = gt_log_reduced (subnormal ? k - 52 : k, f, f / (2 + f));

  return ((x > 0) & (x < INFINITY)) ? result : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

/* log (x) - @shift ln 2 for a positive normal x. */
GT_INLINE float
gt_log_normal (float x, int32_t shift)
{
  const uint32_t sqrt_half = 0x3f3504f3;
  int32_t exponent = (int32_t) (gt_bits_F32 (x) - sqrt_half) >> 23;
  float f = gt_from_bits_F32 (gt_bits_F32 (x) - ((uint32_t) exponent << 23)) - 1.0f;
  float p = GT_MULADD_F32 (0.0873745456f, f, -0.143086985f);

  p = GT_MULADD_F32 (p, f, 0.149172321f);
  p = GT_MULADD_F32 (p, f, -0.165702015f);
  p = GT_MULADD_F32 (p, f, 0.199621394f);
  p = GT_MULADD_F32 (p, f, -0.250017792f);
  p = GT_MULADD_F32 (p, f, 0.333339483f);
  p = GT_MULADD_F32 (p, f, -0.499999911f);
  return GT_MULADD_F32 ((float) (exponent - shift), (float) M_LN2, GT_MULADD_F32 (p, f * f, f));
}

GT_INLINE float
gt_log_F32 (float x)
{
  bool subnormal = x < 0x1p-126f;
  float result = gt_log_normal (subnormal ? x * 0x1p23f : x, subnormal ? 23 : 0);
  float special = x == 0 ? -INFINITY : x < 0 ? NAN : x;

  return ((x > 0) & (x < INFINITY)) ? result : special;
}
