/* The operations on vectors in which the elementary functions are written. The macros take a number
 * in place of any vector. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/real-lanes.inc"

#include <float.h>

#define LEAST_NORMAL EITHER (FLT_MIN, DBL_MIN)
#define LARGEST EITHER (FLT_MAX, DBL_MAX)
/* Between these, a product and its rounding error are both normal numbers. */
#define TINY EITHER (0x1p-100f, 0x1p-960)
#define VAST EITHER (0x1p120f, 0x1p1000)
#define ROUNDER NAME (GT_ROUNDER)
#define LENGTH(array) ((int) (sizeof (array) / sizeof (array)[0]))

typedef VECTOR Vector;
typedef EITHER (uint32_t, uint64_t) Word;
typedef Word Bits __attribute__ ((vector_size (GT_VECTOR_SIZE)));

/* The answers of a comparison, one for each lane. They can be joined by |, & and ~. */
#if IS_AVX512
typedef EITHER (__mmask16, __mmask8) Flags;
#define COMPARE(a, operator, predicate, b)                                                         \
  ((Flags) GT_PASTE (X86 (cmp), _mask) (SPLAT (a), SPLAT (b), predicate))
#define COMPARE_NOT COMPARE
#elif IS_AVX2
typedef MASK Flags;
#define COMPARE(a, operator, predicate, b) ((Flags) X86 (cmp) (SPLAT (a), SPLAT (b), predicate))
#define COMPARE_NOT COMPARE
#else
typedef MASK Flags;
#define COMPARE(a, operator, predicate, b) ((Flags) (SPLAT (a) operator SPLAT (b)))
#define COMPARE_NOT(a, operator, predicate, b) (~COMPARE (a, operator, predicate, b))
#endif

#define NO_LANES ((Flags){ 0 })
#define EQUAL(a, b) COMPARE (a, ==, _CMP_EQ_OQ, b)
#define LESS(a, b) COMPARE (a, <, _CMP_LT_OQ, b)
/* These hold for NaN too. */
#define NOT_EQUAL(a, b) COMPARE_NOT (a, ==, _CMP_NEQ_UQ, b)
#define NOT_LESS(a, b) COMPARE_NOT (a, <, _CMP_NLT_UQ, b)

/* Bit i of the result is the flag of lane i. */
GT_INLINE unsigned
lanes_of (Flags flags)
{
#if IS_AVX512
  return flags;
#else
  return NAME (list_lanes) (flags);
#endif
}

GT_INLINE bool
any (Flags flags)
{
#ifdef X86
  return __builtin_expect (lanes_of (flags) != 0, 0);
#else
  return __builtin_expect (NAME (any_lane) (flags), 0);
#endif
}

GT_INLINE Vector
choose (Flags flags, Vector if_set, Vector otherwise)
{
#if IS_AVX512
  return X86 (mask_blend) (flags, otherwise, if_set);
#else
  return NAME (choose) (flags, if_set, otherwise);
#endif
}
#define CHOOSE(flags, if_set, otherwise) choose (flags, SPLAT (if_set), SPLAT (otherwise))

/* The lanes in which the bit with the @position is set. */
GT_INLINE Flags
has_bit (Vector x, int position)
{
#if IS_AVX512
  return EITHER (_mm512_test_epi32_mask, _mm512_test_epi64_mask) (
      (__m512i) x, (__m512i) ((Bits){ 0 } + ((Word) 1 << position)));
#else
  return (Flags) - ((Bits) x >> position & 1);
#endif
}

GT_INLINE Vector
with_sign_of (Vector x, Vector model)
{
  return (Vector) ((MASK) MAGNITUDE (x) | ((MASK) model & SIGNS));
}

/* Negates the lanes of @x in which the top bit of @signs is set. */
#define FLIP(x, signs) NAME (times_sign) (x, (Vector) (signs))

/* @a / @b to 14 bits or more, for a @b from TINY to VAST. */
GT_INLINE Vector
rough_quotient (Vector a, Vector b)
{
#if IS_AVX512
  return a * X86 (rcp14) (b);
#else
  return a / b;
#endif
}

/* MULADD is a b + c with one rounding or two, whichever is faster. FUSED is for where the product
 * must not be rounded. Without the instruction it takes some twenty. */
#if IS_AVX || defined(GT_ISA_NEON)
#define HAS_FMA 1
#define FUSED(a, b, c) ((Vector) NAME (VECTOR_MULADD) (SPLAT (a), SPLAT (b), SPLAT (c)))
#define MULADD FUSED
#else
#define HAS_FMA 0
#define FUSED(a, b, c) emulate_fused (SPLAT (a), SPLAT (b), SPLAT (c))
#define MULADD(a, b, c) (SPLAT (a) * (b) + (c))
#endif

/* The rounding error of @sum = @a + @b (Knuth). */
GT_INLINE Vector
error_of_sum (Vector a, Vector b, Vector sum)
{
  Vector from_b = sum - a;

  return (a - (sum - from_b)) + (b - from_b);
}

/* The leading half of the digits. */
GT_INLINE Vector
upper_half (Vector x)
{
  return (Vector) ((Bits) x & -((Word) 1 << EITHER (12, 27)));
}

/* The rounding error of @product = @a @b. Without FMA, each factor is cut into halves, whose
 * products are exact (Dekker). */
GT_INLINE Vector
error_of_product (Vector a, Vector b, Vector product)
{
#if HAS_FMA
  return FUSED (a, b, -product);
#else
  Vector a_high = upper_half (a);
  Vector b_high = upper_half (b);

  return (((a_high * b_high - product) + a_high * (b - b_high)) + (a - a_high) * b_high)
         + (a - a_high) * (b - b_high);
#endif
}

GT_INLINE Vector
emulate_fused (Vector a, Vector b, Vector c)
{
  Vector product = a * b;
  Vector sum = product + c;

  return sum + (error_of_sum (product, c, sum) + error_of_product (a, b, product));
}

/* @c - @a @b, for a product within a factor of two of @c. */
GT_INLINE Vector
residual (Vector c, Vector a, Vector b)
{
#if HAS_FMA
  return FUSED (-a, b, c);
#else
  return (c - a * b) - error_of_product (a, b, a * b);
#endif
}

/* For |@x| up to 2^(FRACTION_BITS - 1). */
GT_INLINE Vector
round_down (Vector x)
{
#if IS_AVX
  return X86 (floor) (x);
#elif defined(GT_ISA_NEON)
  return EITHER (vrndmq_f32, vrndmq_f64) (x);
#else
  Vector nearest = (x + ROUNDER) - ROUNDER;

  return nearest - CHOOSE (LESS (x, nearest), 1, 0);
#endif
}

/* 2^@n, for a whole @n that a normal number can have as its exponent. */
GT_INLINE Vector
power_of_two (Vector n)
{
#if IS_AVX512
  return X86 (scalef) (SPLAT (1), n);
#else
  return (Vector) ((Bits) (n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
#endif
}

/* @x 2^@n, rounded once, for a whole @n up to twice as far out. */
GT_INLINE Vector
scale (Vector x, Vector n)
{
#if IS_AVX512
  return X86 (scalef) (x, n);
#else
  Bits biased = (Bits) (n + (ROUNDER + 2 * EXPONENT_BIAS));
  Bits half = biased >> 1;

  return x * (Vector) (half << FRACTION_BITS) * (Vector) ((biased - half) << FRACTION_BITS);
#endif
}

/* A positive number as mantissa 2^exponent, with a mantissa from 3/4 up to 3/2. */
typedef struct
{
  Vector mantissa;
  Vector exponent;
} Split;

/* For an @x from LEAST_TO_SPLIT to LARGEST. */
#define LEAST_TO_SPLIT (IS_AVX512 ? EITHER (0x1p-149f, 0x1p-1074) : LEAST_NORMAL)

GT_INLINE Split
split (Vector x)
{
#if IS_AVX512
  Vector mantissa = X86 (getmant) (x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_zero);

  return (Split){ mantissa, X86 (getexp) (x) - X86 (getexp) (mantissa) };
#else
  const Word half = (Word) 1 << (FRACTION_BITS - 1);
  Bits shifted = (Bits) x + half;

  return (Split){ (Vector) ((shifted & (2 * half - 1)) + NAME (gt_bits) (0.75f)),
                  (Vector) (shifted >> FRACTION_BITS | NAME (gt_bits) (ROUNDER))
                      - (ROUNDER + EXPONENT_BIAS) };
#endif
}

/* The polynomial with @n coefficients, of which the first is constant. In f64, a long one sums its odd
 * and even terms apart, which halves the latency. The first term still comes last, for accuracy. The
 * long ones of f32 have wide ranges, where those two sums would cancel too much. */
GT_INLINE Vector
polynomial (Vector x, const T *coefficients, int n)
{
  Vector sum = SPLAT (coefficients[n - 1]);

  if (BITS == 64 && n >= 7)
    {
      Vector sums[2];

      sums[(n - 1) % 2] = sum;
      sums[n % 2] = SPLAT (coefficients[n - 2]);
      UNROLL_LANES
      for (int i = n - 3; i >= 1; i--)
        sums[i % 2] = MULADD (sums[i % 2], x * x, coefficients[i]);
      return MULADD (MULADD (sums[0], x, sums[1]), x, coefficients[0]);
    }
  UNROLL_LANES
  for (int i = n - 2; i >= 0; i--)
    sum = MULADD (sum, x, coefficients[i]);
  return sum;
}
#define POLYNOMIAL(x, coefficients) polynomial (x, coefficients, LENGTH (coefficients))

/* An odd function that starts with x, from the polynomial of its @tail. */
#define ODD_SERIES(x, tail) MULADD ((x) * (x) * (x), POLYNOMIAL ((x) * (x), tail), x)
