/* Numbers with extra digits, as the unevaluated sum of two. Unless a function says otherwise, the
 * low part is merely much smaller than the high part, and may exceed its last place. */

typedef struct
{
  Vector high;
  Vector low;
} Pair;

/* Adding -0 changes nothing, so the compiler leaves it out. */
#define NO_EXTRA (-(Vector){ 0 })

/* For |@larger| >= |@smaller|, or a @larger of zero. The low part is the rounding error. */
GT_INLINE Pair
ordered_sum (Vector larger, Vector smaller)
{
  Vector sum = larger + smaller;

  return (Pair){ sum, (larger - sum) + smaller };
}

/* @c + @a @b in the same way, for a product that is smaller than @c. */
GT_INLINE Pair
add_product (Vector c, Vector a, Vector b)
{
#if HAS_FMA
  Vector sum = FUSED (a, b, c);

  return (Pair){ sum, FUSED (a, b, c - sum) };
#else
  Pair sum = ordered_sum (c, a * b);

  return (Pair){ sum.high, sum.low + error_of_product (a, b, a * b) };
#endif
}

GT_INLINE Pair
exact_product (Vector a, Vector b)
{
  return (Pair){ a * b, error_of_product (a, b, a * b) };
}

/* For low parts within a few last places. */
GT_INLINE Pair
multiply_pairs (Pair a, Pair b)
{
  Pair product = exact_product (a.high, b.high);

  return (Pair){ product.high, MULADD (a.high, b.low, MULADD (a.low, b.high, product.low)) };
}

/* Likewise. The quotient is rounded little worse than correctly. */
GT_INLINE Vector
divide_pairs (Pair a, Pair b)
{
  Vector inverse = 1 / b.high;
  Vector quotient = a.high * inverse;
  Vector rest = residual (a.high, quotient, b.high) + MULADD (-quotient, b.low, a.low);

  return MULADD (rest, inverse, quotient);
}

/* For an @x that is zero or at least TINY. */
GT_INLINE Pair
pair_root (Vector x)
{
  Vector root = NAME (square_root) (x);

  return (Pair){ root, rough_quotient (residual (x, root, root), MULADD (root, 2, TINY)) };
}
