/* pow (x, y), which in general is exp (y log (x)).
 *
 * A simple exponent, which is a small multiple of 1/2, takes only products and a square root. Each
 * element with such an exponent gets that result, whether or not its neighbours share the exponent. */

#define LARGEST_SIMPLE 16

/* For a base of 1, libm would tell a signalling NaN from a quiet one. */
static T
scalar_pow (T x, T y)
{
  return x == 1 ? 1 : NAME (gt_pow) (x, y);
}

/* Unlike a square root, a power of 1/2 treats -0 and -inf as positive. */
GT_INLINE Vector
base_of_root (Vector x)
{
  return CHOOSE (EQUAL (x, -INFINITY), INFINITY, x + 0);
}

/* x^y by squaring and multiplying in pairs, for a simple exponent of at least 1 in magnitude. */
GT_INLINE Result
multiply_out (Vector x, T y)
{
  const int n_halves = (int) (2 * (y < 0 ? -y : y));
  const Vector base = n_halves & 1 ? base_of_root (x) : x;
  Pair power = { base, NO_EXTRA };
  Vector size;
  Vector value;

  for (int bit = 30 - __builtin_clz (n_halves); bit >= 1; bit--)
    {
      Pair square = exact_product (power.high, power.high);

      if (n_halves >> (bit + 1) > 1)
        square.low = MULADD (power.high + power.high, power.low, square.low);
      power = square;
      if (n_halves >> bit & 1)
        {
          power = exact_product (square.high, base);
          power.low = MULADD (square.low, base, power.low);
        }
    }
  if (n_halves & 1)
    power = multiply_pairs (power, pair_root (base));

  size = MAGNITUDE (power.high);
  value = y < 0 ? divide_pairs ((Pair){ SPLAT (1), NO_EXTRA }, power) : power.high + power.low;
  return (Result){ CHOOSE (EQUAL (base, 0),
                           y < 0 ? with_sign_of (SPLAT (INFINITY), power.high) : power.high, value),
                   (LESS (size, TINY) & NOT_EQUAL (base, 0))
                       | LESS (EITHER (0x1p100f, 0x1p960), size) };
}

/* With FMA, a cube needs no scalar help at either end of the range. Past the limit it is surely
 * infinite, whereas the error of the square may be too, with the other sign. */
GT_INLINE Result
cube_of (Vector x)
{
#if HAS_FMA
  Pair square = exact_product (x, x);

  return everywhere (choose (LESS (MAGNITUDE (x), EITHER (0x1p43f, 0x1p342)),
                             FUSED (square.high, x, square.low * x), square.high * x));
#else
  return multiply_out (x, 3);
#endif
}

/* clang-format off */
#define DEFINE_SIMPLE(name, result) \
  GT_INLINE Result compute_##name (Vector x, Vector y) { return result; } \
  DEFINE_LOOP (loop_##name, FIRST_VARIES, compute_##name, mend_by_lane, scalar_pow)
DEFINE_SIMPLE (zeroth_power, everywhere (SPLAT (1)))
DEFINE_SIMPLE (first_power, everywhere (x))
DEFINE_SIMPLE (square, everywhere (x * x))
DEFINE_SIMPLE (cube, cube_of (x))
DEFINE_SIMPLE (fourth_power, multiply_out (x, 4))
DEFINE_SIMPLE (inverse, everywhere (1 / x))
DEFINE_SIMPLE (inverse_square, multiply_out (x, -2))
DEFINE_SIMPLE (root, everywhere (NAME (square_root) (base_of_root (x))))
DEFINE_SIMPLE (inverse_root, vector_rsqrt (base_of_root (x)))
DEFINE_SIMPLE (root_cubed, multiply_out (x, 1.5f))
DEFINE_SIMPLE (simple_power, multiply_out (x, y[0]))
/* clang-format on */

GT_INLINE Flags
is_simple (Vector y)
{
  return EQUAL ((clamp (y, -LARGEST_SIMPLE, LARGEST_SIMPLE) + ROUNDER / 2) - ROUNDER / 2, y);
}

static Loop
loop_for_simple (T y)
{
  switch ((int) (2 * y))
    {
    case -4:
      return loop_inverse_square;
    case -2:
      return loop_inverse;
    case -1:
      return loop_inverse_root;
    case 0:
      return loop_zeroth_power;
    case 1:
      return loop_root;
    case 2:
      return loop_first_power;
    case 3:
      return loop_root_cubed;
    case 4:
      return loop_square;
    case 6:
      return loop_cube;
    case 8:
      return loop_fourth_power;
    default:
      return loop_simple_power;
    }
}

/* Computes |x|^y, and marks the lanes where that isn't the result. Those where it isn't even known
 * are NaN.
 *
 * The exponent magnifies the error of the logarithm, so the first two terms of log1p (r) are summed
 * exactly. The rounding of the third still shows for a huge exponent and a base near 1. */
GT_INLINE Result
general_power (Vector x, Vector y)
{
  Vector a = MAGNITUDE (x);
  ReducedLog reduced = reduce_log_by_table (a);
  Vector r = reduced.r;
  Vector cube = r * r * r;
  Pair linear = ordered_sum (reduced.base.high, r);
  Pair parabola = add_product (linear.high, r, r * -0.5f);
  Vector small = (reduced.base.low + linear.low) + parabola.low;
  Pair log = ordered_sum (parabola.high, MULADD (cube, POLYNOMIAL (r, long_log_tail), small));

  Pair product = exact_product (y, log.high);
  Vector clamped = clamp (product.high, -EXP_LIMIT, EXP_LIMIT);
  Vector low = CHOOSE (EQUAL (clamped, product.high), MULADD (y, log.low, product.low), 0);
  Vector value = value_of (exponential_of_pair ((Pair){ clamped, low }));
  Flags is_unknown = NOT_LESS (MAGNITUDE (y * cube), 0.125f) | NOT_LESS (a, INFINITY);

  return (Result){ CHOOSE (is_unknown, NAN, value), is_unknown | LESS (x, LEAST_TO_SPLIT) };
}

/* Finishes what general_power() marked, and then the lanes with a simple exponent. Zero, negative and
 * NaN bases are common, so the scalar definition isn't asked about them. */
static __attribute__ ((noinline)) void
mend_power (T *out, const Awkward *awkward, Scalar scalar)
{
  const Vector x = AT (awkward->a, 0);
  const Vector y = AT (awkward->b, 0);
  Vector size = CHOOSE (EQUAL (x, 0), CHOOSE (LESS (y, 0), INFINITY, 0), (Vector) AT (out, 0));
  Flags is_whole = EQUAL (round_down (y), y);
  Flags is_odd = is_whole & NOT_EQUAL (round_down (y * 0.5f), y * 0.5f);
  Flags is_rare = (NOT_EQUAL (size, size) & EQUAL (x, x)) | NOT_LESS (MAGNITUDE (y), ROUNDER / 3)
                  | (NOT_EQUAL (x, 0) & LESS (MAGNITUDE (x), LEAST_TO_SPLIT));
  unsigned simple = lanes_of (is_simple (y));
  unsigned rare = lanes_of (is_rare) & awkward->lanes & ~simple;

  AT (out, 0) = CHOOSE (LESS (x, 0) & ~is_whole, NAN, choose (is_odd, FLIP (size, (Bits) x), size));
  if (rare != 0)
    {
      Awkward rest = *awkward;

      rest.lanes = rare;
      mend_by_lane (out, &rest, scalar);
    }
  while (simple != 0)
    {
      const T *exponent = &awkward->b[__builtin_ctz (simple)];
      Flags matches = EQUAL (y, *exponent);
      T results[WIDTH];

      loop_for_simple (*exponent) (results, awkward->a, exponent, GT_REPEATED (1), 1);
      AT (out, 0) = choose (matches, AT (results, 0), AT (out, 0));
      simple &= ~lanes_of (matches);
    }
}

GT_INLINE Result
any_power (Vector x, Vector y)
{
  Result result = general_power (x, y);

  return (Result){ result.value, result.awkward | is_simple (y) };
}

DEFINE_LOOP (loop_pow, BOTH_VARY, any_power, mend_power, scalar_pow)
DEFINE_LOOP (loop_with_one_base, SECOND_VARIES, any_power, mend_power, scalar_pow)
DEFINE_LOOP (loop_with_one_exponent, FIRST_VARIES, general_power, mend_power, scalar_pow)

static void
run_pow (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const T *y = inputs[1];
  Loop loop = repeated == GT_REPEATED (0) ? loop_with_one_base : loop_pow;

  if (repeated == GT_REPEATED (1))
    loop = any (is_simple (SPLAT (*y))) ? loop_for_simple (*y) : loop_with_one_exponent;
  run_loop (loop, out, inputs[0], y, repeated, n);
}
