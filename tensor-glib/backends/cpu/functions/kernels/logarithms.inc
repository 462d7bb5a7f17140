/* log, and the functions that are made of it.
 *
 * With x = m 2^k, and v a short number near 1 / m that a table gives,
 *
 *   log (x) = k ln 2 - log (v) + log1p (r), where r = m v - 1 is small and exact.
 *
 * pow always needs the table. The other functions use it only in f64 with AVX-512, and otherwise are
 * faster with v = 1 and a longer series. */

/* A logarithm as base + log1p (r). The high part of the base is zero or larger than r. */
typedef struct
{
  Pair base;
  Vector r;
} ReducedLog;

GT_INLINE ReducedLog
reduce_log (Vector x)
{
  Split parts = split (x);

  return (ReducedLog){ { parts.exponent * log_of_two[0], parts.exponent * log_of_two[1] },
                       parts.mantissa - 1 };
}

GT_INLINE ReducedLog
reduce_log_by_table (Vector x)
{
  Split parts = split (x);
  Rows rows = ROWS (log_steps, MULADD (parts.mantissa, 20, ROUNDER));
  Vector v = look_up (rows, 2);
#if HAS_FMA
  Vector r = FUSED (parts.mantissa, v, -1);
#else
  Vector r =
      (upper_half (parts.mantissa) * v - 1) + (parts.mantissa - upper_half (parts.mantissa)) * v;
#endif

  return (ReducedLog){ { MULADD (parts.exponent, log_of_two[0], look_up (rows, 0)),
                         MULADD (parts.exponent, log_of_two[1], look_up (rows, 1)) },
                       r };
}

/* log (@x) + @extra, for an @x that split() takes and a small @extra. */
GT_INLINE Pair
log_plus (Vector x, Vector extra)
{
#if BITS == 64 && IS_AVX512
  ReducedLog reduced = reduce_log_by_table (x);
#else
  ReducedLog reduced = reduce_log (x);
#endif
  Vector r = reduced.r;
  Pair linear = ordered_sum (reduced.base.high, r);
  Vector small = linear.low + (reduced.base.low + extra);

#if BITS == 32 || IS_AVX512
  return (Pair){ linear.high, MULADD (r * r, POLYNOMIAL (r, log_tail), small) };
#else
  /* With s = r / (2 + r), log1p (r) is 2 atanh (s). That series is rearranged to start with
   * r - r^2 / 2, so that the rounding of s reaches only small terms. */
  Vector s = r / (2 + r);
  Pair parabola = add_product (linear.high, r, r * -0.5);
  Vector rest = MULADD (s * s, POLYNOMIAL (s * s, atanh_tail), r * (r * 0.25));

  return (Pair){ parabola.high, MULADD (s + s, rest, small + parabola.low) };
#endif
}

GT_INLINE Vector
rounded_log_plus (Vector x, Vector extra)
{
  Pair log = log_plus (x, extra);

  return log.high + log.low;
}

/* Puts the logarithm in place of @value where @x is zero, negative, infinite or NaN. */
GT_INLINE Result
with_limits_of_log (Vector x, Vector value)
{
#if IS_AVX512
  /* From the lowest digit up, the answers for NaN, signalling NaN, 0, 1, -inf, inf, a negative
   * number and a positive one: 0 keeps the value, 2 passes x on, 3 is NaN, 4 -inf and 5 inf. */
  return everywhere (X86 (fixupimm) (value, x, (__m512i) ((Bits){ 0 } + 0x03530422), 0));
#else
  Flags is_unusual = LESS (x, LEAST_NORMAL) | NOT_LESS (x, INFINITY);
  Vector limit;

  if (!any (is_unusual))
    return everywhere (value);
  limit = CHOOSE (EQUAL (x, 0), -INFINITY, CHOOSE (LESS (x, 0), NAN, x));
  return (Result){ choose (is_unusual, limit, value), LESS (0, x) & LESS (x, LEAST_NORMAL) };
#endif
}

GT_INLINE Result
vector_log (Vector x)
{
#if BITS == 32
  Split parts = split (x);
  Vector r = parts.mantissa - 1;

  return with_limits_of_log (
      x, MULADD (parts.exponent, (T) M_LN2, MULADD (r * r, POLYNOMIAL (r, log_tail), r)));
#else
  return with_limits_of_log (x, rounded_log_plus (x, NO_EXTRA));
#endif
}

/* log (@x) times a @factor in two parts. */
GT_INLINE Result
scaled_log (Vector x, const T *factor)
{
  Pair log = log_plus (x, NO_EXTRA);

  return with_limits_of_log (
      x, FUSED (log.high, factor[0], MULADD (log.low, factor[0], log.high * factor[1])));
}

GT_INLINE Result
vector_log2 (Vector x)
{
  return scaled_log (x, log2_of_e);
}

GT_INLINE Result
vector_log10 (Vector x)
{
  return scaled_log (x, log10_of_e);
}

/* Below this, x^3 is negligible beside x. Near 1 + x, the rounding error that the functions below
 * take back would be as large as their result, so they use the first terms of the series there. */
#define SERIES_LIMIT EITHER (0x1p-12f, 0x1p-28)

GT_INLINE Result
vector_log1p (Vector x)
{
  Vector sum = 1 + x;
  Vector far = rounded_log_plus (sum, (x - (sum - 1)) / sum);

  return with_limits_of_log (
      sum, choose (LESS (MAGNITUDE (x), SERIES_LIMIT), MULADD (x, x * -0.5f, x), far));
}

/* Up to here, a square is at most VAST. */
#define SQUARE_LIMIT EITHER (0x1p60f, 0x1p500)

/* log (@sum + sqrt (@root^2 + @rest) - @root), for a small @rest. */
GT_INLINE Vector
log_with_root (Pair sum, Vector root, Vector rest)
{
  Vector slope = MULADD (root, 2, TINY);

  return rounded_log_plus (sum.high, MULADD (sum.low, slope, rest) / (sum.high * slope));
}

/* log (a + sqrt (a^2 + 1)) */
GT_INLINE Result
vector_asinh (Vector x)
{
  Vector a = MAGNITUDE (x);
  Vector root = NAME (square_root) (MULADD (a, a, 1));
  Pair square = exact_product (root, root);
  Vector rest = -residual (square.high - 1, a, a) - square.low;
  Vector far = log_with_root (ordered_sum (root, a), root, rest);

  return (Result){ choose (LESS (a, SERIES_LIMIT), x, with_sign_of (far, x)),
                   LESS (SQUARE_LIMIT, a) };
}

/* log (x + sqrt (x^2 - 1)) */
GT_INLINE Result
vector_acosh (Vector x)
{
  Pair square = exact_product (x, x);
  Vector root = NAME (square_root) ((x - 1) * (x + 1));
  Vector rest = residual (square.high - 1, root, root) + square.low;
  Vector value = log_with_root (ordered_sum (x, root), root, rest);

  return (Result){ CHOOSE (LESS (x, 1), NAN, value), LESS (SQUARE_LIMIT, x) };
}

/* log ((1 + a) / (1 - a)) / 2 */
GT_INLINE Result
vector_atanh (Vector x)
{
  Vector a = MAGNITUDE (x);
  Pair above = ordered_sum (SPLAT (1), a);
  Pair below = ordered_sum (SPLAT (1), -a);
  Vector ratio = above.high / below.high;
  Vector rest = residual (above.high, ratio, below.high) + MULADD (-ratio, below.low, above.low);
  Vector far = 0.5f * rounded_log_plus (ratio, rest / above.high);
  Result result = with_limits_of_log (below.high, choose (LESS (a, SERIES_LIMIT), a, far));

  return everywhere (with_sign_of (result.value, x));
}
