/* Definitions for bool, whose operands arrive as 0 or 1, and for integers. */

UNARY (T, floor, a)
UNARY (T, ceil, a)
UNARY (T, trunc, a)
UNARY (T, round, a)
UNARY (uint8_t, isinf, false)
UNARY (uint8_t, isfinite, true)
BINARY (T, bitwise_and, (a & b))
BINARY (T, bitwise_or, a | b)
BINARY (T, bitwise_xor, a ^ b)

#if KIND == GT_BOOLEAN

UNARY (T, abs, a)
UNARY (T, bitwise_invert, !a)
UNARY (T, logical_not, !a)
BINARY (T, add, a | b)
BINARY (T, multiply, (a & b))
BINARY (T, logical_and, (a & b))
BINARY (T, logical_or, a | b)
BINARY (T, logical_xor, a ^ b)

#else

/* Arithmetic wraps only in an unsigned type that C doesn't promote to int. */
#define WRAPPING(value) ((PART) (value) + 0U)
#if KIND == GT_SIGNED
#define IS_NEGATIVE(value) ((value) < 0)
#else
#define IS_NEGATIVE(value) false
#endif

UNARY (T, bitwise_invert, ~a)
UNARY (T, negative, -WRAPPING (a))
UNARY (T, abs, IS_NEGATIVE (a) ? NAME (gt_negative) (a) : a)
UNARY (T, sign, (a > 0) - IS_NEGATIVE (a))
UNARY (T, square, WRAPPING (a) * WRAPPING (a))
BINARY (T, add, WRAPPING (a) + WRAPPING (b))
BINARY (T, subtract, WRAPPING (a) - WRAPPING (b))
BINARY (T, multiply, WRAPPING (a) * WRAPPING (b))
BINARY (T, abs_diff, NAME (gt_subtract) (NAME (gt_maximum) (a, b), NAME (gt_minimum) (a, b)))
TERNARY (T, fma, WRAPPING (a) * WRAPPING (b) + WRAPPING (c))
BINARY (T, bitwise_left_shift, (PART) b < BITS ? WRAPPING (a) << b : 0)
BINARY (T, bitwise_right_shift, (PART) b < BITS ? a >> b : -(T) IS_NEGATIVE (a))
UNARY (T, popcount, __builtin_popcountll ((PART) a))
UNARY (T, count_leading_zeros, a != 0 ? __builtin_clzll ((PART) a) - (64 - BITS) : BITS)
UNARY (T, count_trailing_zeros, a != 0 ? __builtin_ctzll ((PART) a) : BITS)

GT_INLINE T
NAME (gt_bit_reverse) (T a)
{
  PART bits = (PART) a;
  PART mask = (PART) -1;

#pragma GCC unroll 6
  for (int width = BITS / 2; width > 0; width /= 2)
    {
      mask ^= (PART) (WRAPPING (mask) << width);
      bits = (PART) ((bits >> width & mask) | WRAPPING (bits & mask) << width);
    }
  return (T) bits;
}

GT_INLINE T
NAME (gt_floor_divide) (T a, T b)
{
  bool negates = IS_NEGATIVE (b) && b == (T) -1;
  T divisor = b == 0 || negates ? 1 : b;
  /* A float with bits to spare divides exactly enough, and unlike an integer it vectorises. */
#if BITS <= 16
  T quotient = (T) ((float) a / (float) divisor);
#elif BITS == 32
  T quotient = (T) ((double) a / (double) divisor);
#else
  T quotient = a / divisor;
#endif
  bool rounded_up =
      IS_NEGATIVE (a) != IS_NEGATIVE (divisor) && NAME (gt_multiply) (quotient, divisor) != a;

  return (T) (b == 0 ? 0 : negates ? NAME (gt_negative) (a) : quotient - rounded_up);
}

BINARY (T,
        remainder,
        b == 0 ? 0 : WRAPPING (a) - WRAPPING (NAME (gt_floor_divide) (a, b)) * WRAPPING (b))

GT_INLINE T
NAME (gt_pow) (T a, T b)
{
  T result = 1;

  /* 1 and -1 are their own reciprocals; every other one truncates to 0. */
  if (IS_NEGATIVE (b) && NAME (gt_abs) (a) != 1)
    return 0;
  for (PART exponent = (PART) b; exponent != 0; exponent >>= 1)
    {
      if (exponent & 1)
        result = NAME (gt_multiply) (result, a);
      a = NAME (gt_square) (a);
    }
  return result;
}

#undef WRAPPING
#undef IS_NEGATIVE

#endif
