/* The trigonometric functions and their inverses. */

/* An angle as n pi / 2 + r. */
typedef struct
{
  /* The low bits are those of n. */
  Vector quadrant;
  Pair r;
  /* Angles so large that three parts of pi are too few. */
  Flags awkward;
} Angle;

GT_INLINE Angle
reduce_angle (Vector x)
{
  Vector rounded = MULADD (x, (T) M_2_PI, ROUNDER);
  Vector n = rounded - ROUNDER;
  Vector first = residual (x, n, SPLAT (half_pi[0]));
  Pair second = exact_product (n, SPLAT (-half_pi[1]));
  Pair r = ordered_sum (first, second.high);

  r.low = MULADD (n, -half_pi[2], r.low + second.low);
  return (Angle){ rounded, r, LESS (EITHER (0x1p20f, 0x1p44), MAGNITUDE (x)) };
}

GT_INLINE Pair
cos_of_reduced (Pair r)
{
  Vector z = r.high * r.high;
  Pair parabola = add_product (SPLAT (1), r.high, r.high * -0.5f);

  return (Pair){ parabola.high,
                 MULADD (z * z, POLYNOMIAL (z, cos_tail), MULADD (-r.high, r.low, parabola.low)) };
}

/* @cos needs only a few right digits. */
GT_INLINE Pair
sin_of_reduced (Pair r, Vector cos)
{
  Vector z = r.high * r.high;

  return (Pair){ r.high, MULADD (z * r.high, POLYNOMIAL (z, sin_tail), r.low * cos) };
}

/* sin (@x + @n_quarters pi / 2) */
GT_INLINE Result
shifted_sin (Vector x, Word n_quarters)
{
  Angle angle = reduce_angle (x);
  Bits quadrant = (Bits) angle.quadrant + n_quarters;
#if BITS == 32 && HAS_FMA
  /* One float is enough for r, if it is rounded only once or twice. */
  Vector n = angle.quadrant - ROUNDER;
  Vector r = FUSED (n, -half_pi[2], FUSED (n, -half_pi[1], FUSED (n, -half_pi[0], x)));
  Vector z = r * r;
  Vector cos = MULADD (MULADD (POLYNOMIAL (z, cos_tail), z, -0.5f), z, 1);
  Vector value = choose (has_bit ((Vector) quadrant, 0), cos, ODD_SERIES (r, sin_tail));
#else
  Pair cos = cos_of_reduced (angle.r);
  Pair sin = sin_of_reduced (angle.r, cos.high);
  Vector value = choose (has_bit ((Vector) quadrant, 0), cos.high + cos.low, sin.high + sin.low);
#endif

  return (Result){ FLIP (value, quadrant << (BITS - 2)), angle.awkward };
}

GT_INLINE Result
vector_sin (Vector x)
{
  Result result = shifted_sin (MAGNITUDE (x), 0);

  return (Result){ FLIP (result.value, (Bits) x), result.awkward };
}

GT_INLINE Result
vector_cos (Vector x)
{
  return shifted_sin (x, 1);
}

GT_INLINE Pair
choose_pair (Flags flags, Pair if_set, Pair otherwise)
{
  return (Pair){ choose (flags, if_set.high, otherwise.high),
                 choose (flags, if_set.low, otherwise.low) };
}

/* sin (r) / cos (r), or -cos (r) / sin (r) in an odd quadrant. */
GT_INLINE Result
vector_tan (Vector x)
{
  Angle angle = reduce_angle (MAGNITUDE (x));
  Flags is_odd = has_bit (angle.quadrant, 0);
  Pair cos = cos_of_reduced (angle.r);
  Pair sin = sin_of_reduced (angle.r, cos.high);
  Vector value;

  cos = ordered_sum (cos.high, cos.low);
  sin = ordered_sum (sin.high, sin.low);
  value = divide_pairs (choose_pair (is_odd, cos, sin), choose_pair (is_odd, sin, cos));
  return (Result){ FLIP (value, (Bits) angle.quadrant << (BITS - 1) ^ (Bits) x), angle.awkward };
}

/* @n_quarters pi / 2 + @factor @angle, where both numbers are 0, 1, -1, 2 or -2. */
GT_INLINE Vector
turn (Vector n_quarters, Vector factor, Pair angle)
{
  Vector base = n_quarters * half_pi[0];
  Vector sum = MULADD (factor, angle.high, base);
  Vector error = MULADD (n_quarters, half_pi[1], MULADD (factor, angle.high, base - sum));

  return sum + MULADD (factor, angle.low, error);
}

/* asin (a) where @is_near, which means up to 1/2. Elsewhere asin (sqrt ((1 - a) / 2)), which is half
 * of acos (a). */
GT_INLINE Pair
reduced_asin (Vector a, Flags is_near)
{
  Vector z = choose (is_near, a * a, MULADD (a, -0.5f, 0.5f));
  Pair root = pair_root (z);
  Vector s = choose (is_near, a, root.high);
  Vector tail = POLYNOMIAL (z, asin_tail);

#if BITS == 32
  return (Pair){ s, s * z * tail };
#else
  /* The slope of asin at s is about 1 + z / 2. */
  return (Pair){ s,
                 MULADD (s * z, tail, CHOOSE (is_near, 0, MULADD (root.low, z * 0.5f, root.low))) };
#endif
}

GT_INLINE Result
vector_asin (Vector x)
{
  Vector a = MAGNITUDE (x);
  Flags is_near = LESS (a, 0.5f);

  return everywhere (with_sign_of (
      turn (CHOOSE (is_near, 0, 1), CHOOSE (is_near, 1, -2), reduced_asin (a, is_near)), x));
}

GT_INLINE Result
vector_acos (Vector x)
{
  Vector a = MAGNITUDE (x);
  Flags is_near = LESS (a, 0.5f);

  return everywhere (turn (CHOOSE (is_near, 1, CHOOSE (LESS (x, 0), 2, 0)),
                           FLIP (CHOOSE (is_near, -1, 2), (Bits) x), reduced_asin (a, is_near)));
}

/* atan (@rise / @run), where 0 <= @rise <= @run. */
GT_INLINE Pair
reduced_atan (Vector rise, Vector run)
{
#if BITS == 32
  Vector t = rise / run;

  return (Pair){ t, t * t * t * POLYNOMIAL (t * t, atan_tail) };
#else
  /* With c the nearest of a table's slopes, this is atan (c) + atan (t), where
   * t = (rise - c run) / (run + c rise). That numerator is exact. */
  Vector rounded = AT_MOST (rough_quotient (rise, run), 15.0 / 16) + ROUNDER / 16;
  Vector c = rounded - ROUNDER / 16;
  Rows rows = ROWS (atan_steps, rounded);
  Vector above = residual (rise, c, run);
  Pair below = add_product (run, c, rise);
  Vector t = above / below.high;
  Vector t_low =
      rough_quotient (MULADD (-t, below.low, residual (above, t, below.high)), below.high);
  Pair sum = ordered_sum (look_up (rows, 0), t);

  return (Pair){ sum.high, MULADD (t * t * t, POLYNOMIAL (t * t, atan_tail),
                                   sum.low + (t_low + look_up (rows, 1))) };
#endif
}

GT_INLINE Result
vector_atan (Vector x)
{
  Vector a = AT_MOST (MAGNITUDE (x), 0x1p100f);
  Flags is_steep = LESS (1, a);
  Pair angle = reduced_atan (AT_MOST (a, 1), AT_LEAST (a, 1));

  return everywhere (
      with_sign_of (turn (CHOOSE (is_steep, 1, 0), CHOOSE (is_steep, -1, 1), angle), x));
}

GT_INLINE Result
vector_atan2 (Vector y, Vector x)
{
  Flags is_steep = LESS (MAGNITUDE (x), MAGNITUDE (y));
  Vector rise = MAGNITUDE (choose (is_steep, x, y));
  Vector run = MAGNITUDE (choose (is_steep, y, x));
#if BITS == 32
  Pair angle = reduced_atan (rise, CHOOSE (EQUAL (run, 0), 1, run));
  Flags awkward = EQUAL (rise, INFINITY);
#else
  Pair angle = reduced_atan (rise, AT_LEAST (run, TINY));
  Flags awkward = (LESS (0, rise) & LESS (rise, TINY)) | LESS (VAST, run);
#endif
  Vector n_quarters = CHOOSE (is_steep, 1, 1 - with_sign_of (SPLAT (1), x));
  Vector factor = FLIP (CHOOSE (is_steep, -1, 1), (Bits) x);

  return (Result){ with_sign_of (turn (n_quarters, factor, angle), y), awkward };
}
