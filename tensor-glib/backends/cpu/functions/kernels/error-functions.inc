/* erf and erfc, mostly from tables of polynomials. */

GT_INLINE Result
vector_erf (Vector x)
{
#if BITS == 32 && !IS_AVX512
  /* Here a table would be read lane by lane, which takes longer than two whole polynomials. */
  Vector a = MAGNITUDE (x);
  Vector root = POLYNOMIAL (AT_MOST (a, 4) - 1, erfc_root);
  Vector far = MULADD (root * root, -(root * root), 1);
  Vector near = MULADD (a, POLYNOMIAL (x * x, erf_slope), a);

  return everywhere (with_sign_of (choose (LESS (a, 1), near, far), x));
#else
  return everywhere (SIGMOID_BY_PIECES (x, erf_pieces, ERF_STEP, ERF_TERMS));
#endif
}

/* For a positive a, erfc (a) is exp (-a^2) g (a), where g is smooth and falls like 1 / a. So its
 * pieces widen with a: the centre of each is found by rounding a + 2 to a few bits. */
GT_INLINE Result
vector_erfc (Vector x)
{
  const int n_dropped = FRACTION_BITS - EITHER (3, 2);
  Vector a = AT_MOST (MAGNITUDE (x), EITHER (10.25f, 27.375));
  Bits piece = ((Bits) (a + 2) + ((Word) 1 << (n_dropped - 1))) >> n_dropped;
  Vector r = a - ((Vector) (piece << n_dropped) - 2);
  Rows rows = ROWS (erfc_pieces, piece);
  Pair g = { look_up (rows, 0),
             MULADD (r, piecewise_polynomial (r, rows, 2, ERFC_TERMS), look_up (rows, 1)) };
  Exponential e = exponential_of_pair (exact_product (a, -a));
  Vector rest = MULADD (e.mantissa.high, g.low, e.mantissa.low * (g.high + g.low));
  Vector value = scale (FUSED (e.mantissa.high, g.high, rest), e.exponent);

  return everywhere (choose (LESS (x, 0), 2 - value, value));
}
