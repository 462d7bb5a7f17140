/* exp, and the functions that are made of it.
 *
 * With k the multiple of 1/N that is nearest to x / ln 2, and n = floor (k),
 *
 *   exp (x) = 2^n 2^(k - n) exp (r), where r = x - k ln 2.
 *
 * A table of N rows has the middle factor, and r is small enough for a short polynomial. */

/* Adding this rounds to a multiple of 1/N, and leaves the table's row in the low bits. */
#define STEP_ROUNDER (ROUNDER / LENGTH (exp_steps))

/* Beyond this on either side, exp (x) is zero or infinite. */
#define EXP_LIMIT EITHER (105, 750)

/* An exponential, as mantissa 2^exponent. The mantissa is about 1 to 2. */
typedef struct
{
  Pair mantissa;
  Vector exponent;
} Exponential;

GT_INLINE Exponential
exp_of_reduced (Vector rounded, Vector r)
{
  Rows rows = ROWS (exp_steps, rounded);
  Vector step = look_up (rows, 0);
  Vector growth = MULADD (r * r, POLYNOMIAL (r, exp_tail), r);

  return (Exponential){ { step, MULADD (step, growth, look_up (rows, 1)) },
                        round_down (rounded - STEP_ROUNDER) };
}

/* For an @x up to EXP_LIMIT in magnitude. */
GT_INLINE Exponential
exponential (Vector x)
{
  Vector rounded = MULADD (x, (T) M_LOG2E, STEP_ROUNDER);
  Vector k = rounded - STEP_ROUNDER;

  return exp_of_reduced (rounded, MULADD (k, -ln2[1], MULADD (k, -ln2[0], x)));
}

GT_INLINE Exponential
exponential_of_pair (Pair x)
{
  Vector rounded = MULADD (x.high, (T) M_LOG2E, STEP_ROUNDER);
  Vector k = rounded - STEP_ROUNDER;

  return exp_of_reduced (rounded, MULADD (k, -ln2[0], x.high) + MULADD (k, -ln2[1], x.low));
}

GT_INLINE Vector
value_of (Exponential e)
{
  return scale (e.mantissa.high + e.mantissa.low, e.exponent);
}

GT_INLINE Vector
clamp (Vector x, T least, T most)
{
  return AT_MOST (AT_LEAST (x, least), most);
}

GT_INLINE Result
vector_exp (Vector x)
{
  return everywhere (value_of (exponential (clamp (x, -EXP_LIMIT, EXP_LIMIT))));
}

#if BITS == 32

/* In f32, a polynomial that spans a whole power of two is as short as the use of a table. It is less
 * exact, and the low part of the mantissa is up to 1/2. Below a mantissa of 3/4, expm1 would cancel
 * too much. */
GT_INLINE Exponential
plain_exponential (Vector x)
{
  Vector n = round_down (MULADD (x, (T) M_LOG2E, 0.415f));
  Vector r = MULADD (n, -ln2[1], MULADD (n, -ln2[0], x));

  return (Exponential){ { SPLAT (1), MULADD (r * r, POLYNOMIAL (r, expm1_tail), r) }, n };
}

#else
#define plain_exponential exponential
#endif

/* 2^@x, for an @x up to 1.5 EXP_LIMIT in magnitude. */
GT_INLINE Exponential
binary_exponential (Vector x)
{
#if BITS == 32
  Vector n = (x + ROUNDER) - ROUNDER;

  return (Exponential){ { MULADD (x - n, POLYNOMIAL (x - n, exp2_slope), 1), NO_EXTRA }, n };
#else
  Vector rounded = x + STEP_ROUNDER;

  return exp_of_reduced (rounded, (x - (rounded - STEP_ROUNDER)) * M_LN2);
#endif
}

GT_INLINE Result
vector_exp2 (Vector x)
{
  return everywhere (
      value_of (binary_exponential (clamp (x, -1.5f * EXP_LIMIT, 1.5f * EXP_LIMIT))));
}

/* Beyond this on either side, the lesser of 1 and exp (x) is lost in their sum. */
#define FLAT_LIMIT EITHER (18, 40)

/* 2^-n, or something negligible in place of a subnormal. */
GT_INLINE Vector
inverse_power (Vector n)
{
  return power_of_two (AT_LEAST (-n, -100));
}

/* exp (x) - 1 is 2^n (m - 2^-n), where m is the mantissa. */
GT_INLINE Result
vector_expm1 (Vector x)
{
  Vector clamped = clamp (x, -FLAT_LIMIT, EXP_LIMIT);
#if BITS == 32
  Exponential e = plain_exponential (clamped);
  Vector n = e.exponent;
  Vector difference = (1 - inverse_power (n)) + e.mantissa.low;
#else
  /* The terms that may cancel are summed exactly: the table's step, 2^-n, and the step times r. */
  Vector rounded = MULADD (clamped, M_LOG2E, STEP_ROUNDER);
  Vector k = rounded - STEP_ROUNDER;
  Vector n = round_down (k);
  Vector r_high = MULADD (k, -ln2[0], clamped);
  Vector r_low = k * -ln2[1];
  Vector r = r_high + r_low;
  Rows rows = ROWS (exp_steps, rounded);
  Vector step = look_up (rows, 0);
  Vector step_low = look_up (rows, 1);
  Vector one = inverse_power (n);
  Pair linear = add_product (step - one, step, r_high);
  Vector small = MULADD (step_low, r, step_low) + error_of_sum (step, -one, step - one);
  Vector curve = MULADD (r * r, POLYNOMIAL (r, exp_tail), r_low);
  Vector difference = linear.high + MULADD (step, curve, linear.low + small);
#endif

  return everywhere (with_sign_of (scale (difference, n), x));
}

/* With exp (-x) = m 2^n, this is 2^-n / (2^-n + m). */
GT_INLINE Result
vector_sigmoid (Vector x)
{
  Exponential e = plain_exponential (-clamp (x, -EXP_LIMIT, FLAT_LIMIT));
  Vector one = inverse_power (e.exponent);
#if BITS == 32
  Pair sum = ordered_sum (SPLAT (1), one);
  Vector inverse = 1 / (sum.high + (sum.low + e.mantissa.low));
#else
  Pair sum = ordered_sum (AT_LEAST (one, e.mantissa.high), AT_MOST (one, e.mantissa.high));
  Vector inverse = 1 / (sum.high + e.mantissa.low);
  Vector rest =
      MULADD (-inverse, sum.low + e.mantissa.low, residual (SPLAT (1), inverse, sum.high));

  inverse = MULADD (rest, inverse, inverse);
#endif
  return everywhere (scale (inverse, -e.exponent));
}

/* (exp (a) + @sign exp (-a)) / 2 for an @a from 1 up. It is found at half its size, since exp (a) / 2
 * overflows a little before the result does. */
GT_INLINE Vector
mean_of_exponentials (Vector a, T sign)
{
  Exponential e = exponential (AT_MOST (a, EITHER (89.9f, 711)));
  Vector factor = power_of_two (e.exponent - 2);
  Vector high = e.mantissa.high * factor;
  Vector low = e.mantissa.low * factor;
  Vector half = high + (low + sign / 16 / (high + low));

  return half + half;
}

GT_INLINE Result
vector_sinh (Vector x)
{
  Vector a = MAGNITUDE (x);

  return everywhere (with_sign_of (
      choose (LESS (a, 1), ODD_SERIES (a, sinh_tail), mean_of_exponentials (a, -1)), x));
}

GT_INLINE Result
vector_cosh (Vector x)
{
  Vector a = MAGNITUDE (x);
  Vector near = FUSED (x * x, POLYNOMIAL (x * x, cosh_tail), 1);

  return everywhere (choose (LESS (a, 1), near, mean_of_exponentials (a, 1)));
}

/* An odd function that rises to 1 with a slope of about 1 at first, from a table of polynomials for
 * pieces that are a @width apart. */
#define SIGMOID_BY_PIECES(x, table, width, n_terms)                                                \
  sigmoid_by_pieces (x, ROWS (table, (Bits){ 0 }), width, n_terms)

GT_INLINE Vector
sigmoid_by_pieces (Vector x, Rows rows, T width, int n_terms)
{
  Vector a = AT_MOST (MAGNITUDE (x), ((T) rows.n_rows - 0.5625f) * width);
  Vector rounded = MULADD (a, 1 / width, ROUNDER);
  Vector r = MULADD (rounded - ROUNDER, -width, a);

  rows.indices = (Bits) rounded;
#if BITS == 32
  return with_sign_of (
      look_up (rows, 0) + MULADD (r, piecewise_polynomial (r, rows, 1, n_terms), r), x);
#else
  Pair linear = ordered_sum (look_up (rows, 0), r);
  Vector slope = piecewise_polynomial (r, rows, 2, n_terms);

  return with_sign_of (linear.high + MULADD (r, slope, linear.low + look_up (rows, 1)), x);
#endif
}

GT_INLINE Result
vector_tanh (Vector x)
{
#if BITS == 32 && IS_AVX512
  return everywhere (SIGMOID_BY_PIECES (x, tanh_pieces, TANH_STEP, TANH_TERMS));
#else
  Vector a = MAGNITUDE (x);
  Exponential e = binary_exponential (AT_MOST (a, FLAT_LIMIT) * (T) (2 * M_LOG2E));
  Vector far = 1 - 2 / MULADD (e.mantissa.high + e.mantissa.low, power_of_two (e.exponent), 1);

  return everywhere (with_sign_of (choose (LESS (a, 0.625f), ODD_SERIES (a, tanh_tail), far), x));
#endif
}
