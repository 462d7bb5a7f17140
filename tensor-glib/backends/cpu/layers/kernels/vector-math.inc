/* Arithmetic on whole SIMD vectors, for the passes of layers. */

typedef __typeof__ (EITHER (UINT32_C (0), UINT64_C (0))) NAME (Bits)
    __attribute__ ((vector_size (GT_VECTOR_SIZE)));
#define VECTOR_BITS NAME (Bits)

#define ALL(value) SPLAT ((T) (value))
#define MULADD(a, b, c) NAME (VECTOR_MULADD) (a, b, c)

/* a < b ? yes : no, and a == b ? yes : no. */
#if IS_AVX512
#define COMPARE(a, b, how) GT_PASTE (X86 (cmp), _mask) (a, b, how)
#define IF_LESS(a, b, yes, no) X86 (mask_blend) (COMPARE (a, b, _CMP_LT_OQ), no, yes)
#define IF_EQUAL(a, b, yes, no) X86 (mask_blend) (COMPARE (a, b, _CMP_EQ_OQ), no, yes)
#else
#define IF_LESS(a, b, yes, no) NAME (choose) ((MASK) ((a) < (b)), yes, no)
#define IF_EQUAL(a, b, yes, no) NAME (choose) ((MASK) ((a) == (b)), yes, no)
#endif

/* A vector is this many vectors of f64. */
#define N_PARTS (64 / BITS)

GT_INLINE Wide
NAME (widen) (VECTOR v, int part)
{
#if BITS == 64
  return v;
#elif IS_AVX512
  return _mm512_cvtps_pd (part == 0 ? _mm512_castps512_ps256 (v) : _mm512_extractf32x8_ps (v, 1));
#elif IS_AVX2
  return _mm256_cvtps_pd (part == 0 ? _mm256_castps256_ps128 (v) : _mm256_extractf128_ps (v, 1));
#elif defined(GT_X86)
  return part == 0 ? _mm_cvtps_pd (v) : _mm_cvtps_pd (_mm_movehl_ps (v, v));
#else
  return part == 0 ? (Wide){ v[0], v[1] } : (Wide){ v[2], v[3] };
#endif
}

GT_INLINE VECTOR
NAME (load_narrowed) (const double *from)
{
  const UnalignedWide *parts = (const UnalignedWide *) from;

#if BITS == 64
  return parts[0];
#elif IS_AVX512
  return _mm512_insertf32x8 (_mm512_castps256_ps512 (_mm512_cvtpd_ps (parts[0])),
                             _mm512_cvtpd_ps (parts[1]), 1);
#elif IS_AVX2
  return _mm256_set_m128 (_mm256_cvtpd_ps (parts[1]), _mm256_cvtpd_ps (parts[0]));
#elif defined(GT_X86)
  return _mm_movelh_ps (_mm_cvtpd_ps (parts[0]), _mm_cvtpd_ps (parts[1]));
#else
  return (VECTOR){ (T) parts[0][0], (T) parts[0][1], (T) parts[1][0], (T) parts[1][1] };
#endif
}

/* The coefficients start with the highest power's. In f64 there are many, so the odd and the even
 * terms are summed apart, which halves the latency. */
GT_INLINE VECTOR
NAME (polynomial) (VECTOR x, const double *coefficients, int n)
{
  const int n_chains = EITHER (1, 2);
  const VECTOR power = EITHER (x, x * x);
  VECTOR sums[2] = { ALL (coefficients[0]), ALL (coefficients[1]) };

#pragma GCC unroll 24
  for (int i = n_chains; i < n; i++)
    sums[i % n_chains] = MULADD (sums[i % n_chains], power, ALL (coefficients[i]));
  return EITHER (sums[0], MULADD (sums[n % 2], x, sums[1 - n % 2]));
}

#define POLYNOMIAL(x, coefficients)                                                                \
  NAME (polynomial) (x, coefficients, sizeof (coefficients) / sizeof (double))

/* Gives m such that exp (x) is m 2^k, as core/math/exponential.h does. @rounded gets k plus @rounder,
 * which is GT_ROUNDER plus any small integer. */
GT_INLINE VECTOR
NAME (exp_mantissa) (VECTOR x, T rounder, VECTOR *rounded)
{
  VECTOR k = (*rounded = MULADD (x, ALL (M_LOG2E), ALL (rounder))) - rounder;
  VECTOR high = MULADD (k, ALL (-NAME (GT_LN2_HIGH)), x);
  VECTOR r = MULADD (k, ALL (-NAME (GT_LN2_LOW)), high);

#if BITS == 32
  static const double series[] = {
    0.0013820912, 0.00836867001, 0.0416682623, 0.166665211, 0.49999994, 1, 1
  };

  return POLYNOMIAL (r, series);
#else
  /* A Chebyshev fit of ((exp (r) - 1 - r) / r^2 - 1 / 2) / r. */
  static const double series[] = { 2.0914686968086876e-09, 2.5105217004720745e-08,
                                   2.75572736431103e-07,   2.7557255400206422e-06,
                                   2.4801587325547743e-05, 0.00019841269874820627,
                                   0.0013888888888883748,  0.008333333333326136,
                                   0.04166666666666667,    0.1666666666666667 };
  VECTOR rest = MULADD (POLYNOMIAL (r, series), r, ALL (0.5));

  return 1 + (high + MULADD (r * r, rest, k * -GT_LN2_LOW_F64));
#endif
}

/* Multiplying by UNLIFT undoes the lift. The exponential of LEAST_EXPONENT is then 0, even if it has
 * been multiplied by 2^30 meanwhile. */
#define UNLIFT ((T) gt_power_of_two (-NAME (GT_LIFT)))
#define LEAST_EXPONENT EITHER (-130, -780)

/* The lifted exponential of a number from LEAST_EXPONENT to 0, or of NaN. */
GT_INLINE VECTOR
NAME (lifted_exp_in_range) (VECTOR x)
{
  VECTOR rounded;
  VECTOR mantissa =
      NAME (exp_mantissa) (x, NAME (GT_ROUNDER) + EXPONENT_BIAS + NAME (GT_LIFT), &rounded);

  return mantissa * (VECTOR) ((VECTOR_BITS) rounded << FRACTION_BITS);
}

/* The same for any number that isn't positive. */
#define LIFTED_EXP(x) NAME (lifted_exp_in_range) (AT_LEAST (x, LEAST_EXPONENT))

GT_INLINE VECTOR
NAME (exp) (VECTOR x)
{
  const T rounder = NAME (GT_ROUNDER) + 2 * EXPONENT_BIAS;
  VECTOR clamped = AT_MOST (AT_LEAST (x, EITHER (-105, -750)), EITHER (89, 710));
  VECTOR rounded;
  VECTOR mantissa = NAME (exp_mantissa) (clamped, rounder, &rounded);

#if IS_AVX512
  return X86 (scalef) (mantissa, rounded - rounder);
#else
  /* The power of two is applied in halves, since the whole may be out of range. */
  VECTOR_BITS half = (VECTOR_BITS) rounded >> 1;

  return mantissa * (VECTOR) (half << FRACTION_BITS)
         * (VECTOR) (((VECTOR_BITS) rounded - half) << FRACTION_BITS);
#endif
}

/* log ((1 + s) / (1 - s)) for |s| <= 1 / 3. @s may be scaled, as the result then is, but @square is
 * that of s itself. The polynomials are Chebyshev fits. */
GT_INLINE VECTOR
NAME (log_of_ratio) (VECTOR s, VECTOR square)
{
#if BITS == 32
  static const double series[] = { 0.268514980, 0.282366198, 0.400075606, 0.666666403 };
#else
  static const double series[] = { 0.1616404561194353,  0.08800738486144674, 0.12001072809590713,
                                   0.13314144209654935, 0.15385570064958623, 0.18181789436132859,
                                   0.22222222717427864, 0.2857142856710876,  0.40000000000014585,
                                   0.6666666666666666 };
#endif

  return MULADD (s * square, POLYNOMIAL (square, series), s + s);
}

/* log (1 + exp (-|x|)), lifted. */
GT_INLINE VECTOR
NAME (lifted_log_tail) (VECTOR x)
{
  VECTOR e = LIFTED_EXP (-MAGNITUDE (x));
  VECTOR lifted = e / MULADD (e, ALL (UNLIFT), ALL (2));
  /* A subnormal square would be slow, and would count for nothing. */
  VECTOR s = AT_LEAST (lifted * UNLIFT, 0x1p-30);

  return NAME (log_of_ratio) (lifted, s * s);
}

/* log (x + rest) for x from 0 to 1, where @rest is what rounding x has lost. For 0 it gives less than
 * -100, and for NaN anything. */
GT_INLINE VECTOR
NAME (log_of_fraction) (VECTOR x, VECTOR rest)
{
  /* The power of two is the one that leaves a mantissa between sqrt (1 / 2) and sqrt (2). Raising x
   * first makes it a normal number. */
  const int raise = EITHER (32, 64);
  const VECTOR_BITS one = (VECTOR_BITS) ALL (1);
  VECTOR_BITS bits = (VECTOR_BITS) (MAGNITUDE (x) * (T) gt_power_of_two (raise));
  VECTOR_BITS exponent = (bits + (one - (VECTOR_BITS) ALL (M_SQRT1_2))) >> FRACTION_BITS;
  VECTOR k = (VECTOR) (exponent | (VECTOR_BITS) ALL (NAME (GT_ROUNDER)))
             - (NAME (GT_ROUNDER) + EXPONENT_BIAS + (T) raise);
  VECTOR f = (VECTOR) (bits + one - (exponent << FRACTION_BITS)) - 1;
  VECTOR s;

  /* Only an x above 1 / 2 has a rest, so k is then 0 or -1. */
  f = MULADD (rest, 1 - k, f);
  s = f / (f + 2);
  return MULADD (k, ALL (M_LN2), NAME (log_of_ratio) (s, s * s));
}

/* Gives the sigmoid of @x, and sets @opposite to that of -x. */
GT_INLINE VECTOR
NAME (sigmoids) (VECTOR x, VECTOR *opposite)
{
  VECTOR e = LIFTED_EXP (-MAGNITUDE (x)) * UNLIFT;
  VECTOR larger = 1 / (1 + e);
  VECTOR smaller = e * larger;

  *opposite = IF_LESS (x, ALL (0), larger, smaller);
  return IF_LESS (x, ALL (0), smaller, larger);
}
