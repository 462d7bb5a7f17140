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

/* @byte in each byte of an element. */
#define EACH_BYTE(byte) ((PART) ((PART) -1 / 255 * (byte)))

#if BITS == 64 && (defined(__POPCNT__) || defined(__aarch64__))

UNARY (T, popcount, __builtin_popcountll ((PART) a))

#else

/* Adds neighbouring fields of 1, 2, 4 and more bits. Unlike the processor's own count, this vectorises. */
GT_INLINE T
NAME (gt_popcount) (T a)
{
  PART sums = (PART) ((PART) a - ((PART) a >> 1 & EACH_BYTE (0x55)));

  sums = (PART) ((sums & EACH_BYTE (0x33)) + (sums >> 2 & EACH_BYTE (0x33)));
  sums = (PART) (sums + (sums >> 4)) & EACH_BYTE (0x0f);
#pragma GCC unroll 3
  for (int width = 8; width < BITS; width *= 2)
    sums = (PART) (sums + (WRAPPING (sums) << width));
  return (T) (sums >> (BITS - 8));
}

#endif

UNARY (T, count_trailing_zeros, NAME (gt_popcount) ((T) (~WRAPPING (a) & (WRAPPING (a) - 1))))

GT_INLINE T
NAME (gt_count_leading_zeros) (T a)
{
#if BITS == 64 || (BITS == 32 && defined(__AVX512CD__))
  return a != 0 ? __builtin_clzll ((PART) a) - (64 - BITS) : BITS;
#else
  /* A float's exponent tells. Clearing the bit after the first keeps the float from rounding up. */
  uint32_t bits = (PART) a;
  float leading = (float) (int32_t) (BITS == 32 ? bits & ~(bits >> 1) : bits) + 0.5f;
  int32_t count = 126 + BITS - (int32_t) (gt_bits_F32 (leading) >> 23);

  return (T) (BITS == 32 && count < 0 ? 0 : count);
#endif
}

/* Swaps each field of @width bits that @mask has with the one above it. */
GT_INLINE PART
NAME (gt_swap_fields) (PART bits, int width, PART mask)
{
  return (PART) ((bits >> width & mask) | WRAPPING (bits & mask) << width);
}

GT_INLINE T
NAME (gt_bit_reverse) (T a)
{
#if BITS == 8
  PART bits = (PART) a;
#else
  PART bits = GT_PASTE (__builtin_bswap, BITS) ((PART) a);
#endif

  bits = NAME (gt_swap_fields) (bits, 4, EACH_BYTE (0x0f));
  bits = NAME (gt_swap_fields) (bits, 2, EACH_BYTE (0x33));
  return (T) NAME (gt_swap_fields) (bits, 1, EACH_BYTE (0x55));
}

/* A float with bits to spare divides exactly enough, and unlike an integer it vectorises. */
GT_INLINE T
NAME (gt_floor_divide) (T a, T b)
{
#if BITS <= 16
  T quotient = (T) gt_floor_bits_F32 ((float) a / (float) b);
#elif BITS == 32
  T quotient = (T) gt_floor_bits_F64 ((double) a / (double) b);
#else
  T quotient;

  if (b == 0 || (IS_NEGATIVE (b) && b == (T) -1))
    return NAME (gt_multiply) (a, b);
  quotient = a / b - (a % b != 0 && IS_NEGATIVE (a ^ b));
#endif
  return (T) (quotient & -(b != 0));
}

BINARY (T,
        remainder,
        (WRAPPING (a) - WRAPPING (NAME (gt_floor_divide) (a, b)) * WRAPPING (b)) & -(T) (b != 0))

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

#undef EACH_BYTE
#undef WRAPPING
#undef IS_NEGATIVE

#endif
