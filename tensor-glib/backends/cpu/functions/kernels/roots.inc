/* rsqrt, cbrt and hypot. Each corrects an estimate by the residual of its defining equation. */

GT_INLINE Result
vector_rsqrt (Vector x)
{
#if IS_AVX512
  Vector y = X86 (rsqrt14) (x);
#else
  Vector y = 1 / NAME (square_root) (x);
#endif
#if BITS == 32 && !IS_AVX512
  return everywhere (y);
#else
  /* With e = 1 - x y^2, the result is y / sqrt (1 - e), and this is the series of that. */
  const int n_terms = IS_AVX512 && BITS == 64 ? 4 : 1;
  static const T series[] = { 1.0f / 2, 3.0f / 8, 5.0f / 16, 35.0f / 128 };
  Pair root = exact_product (x, y);
  Vector e = MULADD (-root.low, y, residual (SPLAT (1), root.high, y));
  Vector value = MULADD (y * e, polynomial (e, series, n_terms), y);

  /* For zero and infinity, the estimate is right and the correction is NaN. */
  return everywhere (choose (EQUAL (e, e), value, y));
#endif
}

/* With |x| = w 2^(3 n), and v an estimate of 1 / cbrt (w), the root of w is about w v^2. Newton's
 * method improves either without dividing. */
GT_INLINE Result
vector_cbrt (Vector x)
{
  const T third = (T) (1.0 / 3);
  Vector a = MAGNITUDE (x);
  Split parts = split (a);
  Vector n = MULADD (parts.exponent, third, ROUNDER) - ROUNDER;
  Vector j = MULADD (n, -3, parts.exponent);
  Vector w = parts.mantissa * power_of_two (j);
  Vector v = POLYNOMIAL (parts.mantissa, inverse_cbrt) * POLYNOMIAL (j, inverse_cbrt_of_power);
  Vector root;

#if BITS == 64
  v = MULADD (v * third, MULADD (-w * v, v * v, 1), v);
#endif
  root = w * (v * v);
  root = MULADD (residual (w, root * root, root), v * v * third, root) * power_of_two (n);
  return (Result){ choose (LESS (0, a) & LESS (a, INFINITY), with_sign_of (root, x), x),
                   IS_AVX512 ? NO_LANES : LESS (0, a) & LESS (a, LEAST_TO_SPLIT) };
}

GT_INLINE Result
vector_hypot (Vector a, Vector b)
{
#if BITS == 32
  Vector sum = MULADD (a, a, b * b);
  Vector value = NAME (square_root) (sum);
#else
  Pair first = exact_product (a, a);
  Pair second = exact_product (b, b);
  Vector sum = first.high + second.high;
  Vector root = NAME (square_root) (sum);
  Vector error = error_of_sum (first.high, second.high, sum) + (first.low + second.low);
  Vector value = root + rough_quotient (residual (sum, root, root) + error, MULADD (root, 2, TINY));
#endif
  Flags is_nonzero = NOT_EQUAL ((Vector) ((Bits) a | (Bits) b), 0);

  return (Result){ value, (LESS (sum, TINY) & is_nonzero) | NOT_LESS (sum, VAST) };
}
