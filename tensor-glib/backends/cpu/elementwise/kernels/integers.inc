/* The kernels of integers.c for one type. */

/* The kernels that these replace, and fall back on. */
static GtKernel NAME (general_floor_divide);
static GtKernel NAME (general_remainder);
static GtKernel NAME (general_pow);

#define BLOCK_LENGTH ((int64_t) (POWER_BLOCK_SIZE / sizeof (T)))
#define N_LANES ((int64_t) (GT_VECTOR_SIZE / sizeof (T)))
#define VECTOR NAME (Vector)
#define WRAPPING NAME (Wrapping)

typedef T VECTOR __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
typedef PART WRAPPING __attribute__ ((vector_size (GT_VECTOR_SIZE)));

/* The upper half of each lane's product with @b. */
GT_INLINE WRAPPING
NAME (multiply_high) (WRAPPING a, PART b)
{
#if defined(GT_X86) && BITS == 8
  return (WRAPPING) (((Shorts) a & 0xff) * b >> 8 | (((Shorts) a >> 8) * b & 0xff00));
#elif defined(GT_X86) && BITS == 16
  return (WRAPPING) GT_X86 (mulhi_epu16) ((GtX86Integers) a, (GtX86Integers) ((Shorts){ 0 } + b));
#elif defined(GT_X86) && BITS == 32
  return (WRAPPING) (multiply_words ((Longs) a, b) >> 32
                     | (multiply_words ((Longs) a >> 32, b) & ~(uint64_t) UINT32_MAX));
#elif defined(GT_X86)
  Longs middle = multiply_words (a >> 32, b) + (multiply_words (a, b) >> 32);
  Longs other_middle = multiply_words (a, b >> 32) + (middle & UINT32_MAX);

  return multiply_words (a >> 32, b >> 32) + (middle >> 32) + (other_middle >> 32);
#else
  PART lanes[N_LANES];

  memcpy (lanes, &a, sizeof a);
#if BITS == 64
  GT_SET_LANES (a, PART, (unsigned __int128) lanes[lane] * b >> BITS);
#else
  GT_SET_LANES (a, PART, (uint64_t) lanes[lane] * b >> BITS);
#endif
  return a;
#endif
}

/* Division by a constant, after Granlund and Montgomery. With 2^(shift + 1) the least power of two that
 * is no less than the divisor's magnitude, 2^BITS + multiplier is 2^(BITS + shift + 1) / magnitude,
 * rounded up. */
typedef struct
{
  PART multiplier;
  int shift;
  /* All ones if the divisor is negative, and otherwise 0. */
  T flip;
} NAME (Divisor);

/* @divisor is none of 0, 1 and -1. */
GT_INLINE
NAME (Divisor) NAME (prepare_divisor) (T divisor)
{
  PART magnitude = (PART) NAME (gt_abs) (divisor);
  int shift = 63 - __builtin_clzll ((uint64_t) magnitude - 1);
  uint64_t excess = ((uint64_t) 2 << shift) - magnitude;
#if BITS == 64
  unsigned __int128 scaled = (unsigned __int128) excess << BITS;
#else
  uint64_t scaled = excess << BITS;
#endif

  return (NAME (Divisor)){ (PART) (scaled / magnitude + 1), shift & (BITS - 1),
                           (T) (divisor > 0 ? 0 : -1) };
}

/* A negative divisor passes its sign to the dividend. The floor of a negative x over a positive d is
 * ~(~x / d), so only unsigned numbers are divided. */
GT_INLINE WRAPPING
NAME (divide_by) (VECTOR a, NAME (Divisor) divisor)
{
#if KIND == GT_SIGNED
  VECTOR flipped = a ^ divisor.flip;
  WRAPPING sign = (WRAPPING) (flipped < divisor.flip);
  WRAPPING dividend = ((WRAPPING) flipped - (PART) divisor.flip) ^ sign;
#else
  WRAPPING sign = { 0 };
  WRAPPING dividend = a;
#endif
  WRAPPING high = NAME (multiply_high) (dividend, divisor.multiplier);
  WRAPPING mean = high + ((dividend - high) >> 1);

#if BITS == 8 && defined(GT_X86)
  /* No instruction shifts bytes. */
  return ((WRAPPING) ((Shorts) mean >> divisor.shift) & (PART) (0xff >> divisor.shift)) ^ sign;
#else
  return mean >> divisor.shift ^ sign;
#endif
}

GT_INLINE void
NAME (divide_row) (T *out, const void *const *inputs, unsigned repeated, int64_t n, bool gives_rest)
{
  const T *a = inputs[0];
  const T b = *(const T *) inputs[1];
  NAME (Divisor) divisor;
  VECTOR padded = { 0 };

  /* Two lanes don't repay the four products that 64 bits take. */
  if (N_LANES == 2 || repeated != GT_REPEATED (1) || n < MIN_LENGTH
      || (PART) NAME (gt_abs) (b) <= 1)
    {
      (gives_rest ? NAME (general_remainder) : NAME (general_floor_divide)) (out, inputs, repeated,
                                                                             n);
      return;
    }
  divisor = NAME (prepare_divisor) (b);
#define RESULT(x)                                                                                  \
  (VECTOR) (gives_rest ? (WRAPPING) (x) -NAME (divide_by) (x, divisor) * (PART) b                  \
                       : NAME (divide_by) (x, divisor))
  for (; n >= N_LANES; n -= N_LANES, a += N_LANES, out += N_LANES)
    *(VECTOR *) out = RESULT (*(const VECTOR *) a);
  if (n == 0)
    return;
  gt_copy_tail (&padded, a, n * (int64_t) sizeof (T), true);
  padded = RESULT (padded);
  gt_copy_tail (out, &padded, n * (int64_t) sizeof (T), false);
}

static void
NAME (run_floor_divide) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  NAME (divide_row) (out, inputs, repeated, n, false);
}

static void
NAME (run_remainder) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  NAME (divide_row) (out, inputs, repeated, n, true);
}

/* Squares and multiplies, until every lane's exponent is used up. @all_bits has those of them all, and so
 * is the exponent if that @is_shared. */
GT_INLINE VECTOR
NAME (raise) (VECTOR a, VECTOR b, PART all_bits, bool is_shared)
{
  WRAPPING base = (WRAPPING) a;
  WRAPPING exponent = (WRAPPING) b;
  WRAPPING result = ((base - 1) & -(exponent & 1)) + 1;

  for (all_bits >>= 1; all_bits != 0; all_bits >>= 1)
    {
      base *= base;
      exponent >>= 1;
      if (!is_shared)
        result *= ((base - 1) & -(exponent & 1)) + 1;
      else if (all_bits & 1)
        result *= base;
    }
  return (VECTOR) result;
}

static void
NAME (run_pow) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const T *a = inputs[0];
  const T *b = inputs[1];
  const int64_t a_step = repeated != GT_REPEATED (0);
  const int64_t b_step = repeated != GT_REPEATED (1);
  const VECTOR copies = (VECTOR){ 0 } + *(a_step == 0 ? a : b);

  for (int64_t first = 0; first < n; first += BLOCK_LENGTH)
    {
      const int64_t end = n - first < BLOCK_LENGTH ? n : first + BLOCK_LENGTH;
      int64_t done = first;
      PART all_bits = (PART) b[first * b_step];

      for (int64_t i = first; i < end * b_step; i++)
        all_bits |= (PART) b[i];
      /* Negative exponents are rare, and left to the general kernel. */
      if (KIND == GT_UNSIGNED || all_bits >> (BITS - 1) == 0)
        for (; done + N_LANES <= end; done += N_LANES)
          *(VECTOR *) ((T *) out + done) = NAME (raise) (
              a_step == 0 ? copies : *(const VECTOR *) (a + done),
              b_step == 0 ? copies : *(const VECTOR *) (b + done), all_bits, b_step == 0);
      if (done < end)
        NAME (general_pow)
      ((T *) out + done, (const void *[]){ a + done * a_step, b + done * b_step }, repeated,
       end - done);
    }
}

#if BITS == 8 && defined(GT_X86)

/* No instruction shifts each byte by a count of its own. So each bit of the count is a step, which
 * shifts pairs of bytes and drops the bits that crossed over. */
GT_INLINE VECTOR
NAME (shift) (VECTOR a, VECTOR b, bool is_left)
{
  /* Shifting a negative number right is shifting its complement. */
  const PART top = KIND == GT_SIGNED && !is_left ? 0x80 : 0;
  const WRAPPING sign = (WRAPPING) (((WRAPPING) a & top) != 0);
  WRAPPING bits = ((WRAPPING) a ^ sign) & (WRAPPING) (((WRAPPING) b & 0xf8) == 0);

#pragma GCC unroll 3
  for (int count = 1; count < BITS; count *= 2)
    {
      WRAPPING shifted = is_left ? (WRAPPING) ((Shorts) bits << count) & (PART) (0xff << count)
                                 : (WRAPPING) ((Shorts) bits >> count) & (PART) (0xff >> count);

      bits = shifted ^ ((bits ^ shifted) & (WRAPPING) (((WRAPPING) b & (PART) count) == 0));
    }
  return (VECTOR) (bits ^ sign);
}

#define DEFINE_SHIFT(name, is_left)                                                                \
  static GtKernel NAME (general_##name);                                                           \
  static void NAME (run_##name) (void *out, const void *const *inputs, unsigned repeated,          \
                                 int64_t n)                                                        \
  {                                                                                                \
    const T *a = inputs[0];                                                                        \
    const T *b = inputs[1];                                                                        \
    const VECTOR one_count = (VECTOR){ 0 } + *b;                                                   \
    int64_t i = 0;                                                                                 \
    for (; repeated != GT_REPEATED (0) && i + N_LANES <= n; i += N_LANES)                          \
      *(VECTOR *) ((T *) out + i) = NAME (shift) (                                                 \
          *(const VECTOR *) (a + i), repeated ? one_count : *(const VECTOR *) (b + i), is_left);   \
    if (i < n)                                                                                     \
      NAME (general_##name)                                                                        \
    ((T *) out + i, (const void *[]){ a + i, repeated ? b : b + i }, repeated, n - i);             \
  }
DEFINE_SHIFT (bitwise_left_shift, true)
DEFINE_SHIFT (bitwise_right_shift, false)

#endif

#if BITS == 8 && IS_AVX

static GtKernel NAME (general_count_leading_zeros);

/* Looks each half of a byte up in a table, which has 8 for a half that is 0. */
static void
NAME (run_count_leading_zeros) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const WRAPPING by_upper = { IN_EACH_16_BYTES (8, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0) };
  const WRAPPING by_lower = { IN_EACH_16_BYTES (8, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4) };
  const T *a = inputs[0];
  int64_t i = 0;

  for (; i + N_LANES <= n; i += N_LANES)
    {
      WRAPPING bytes = (WRAPPING) * (const VECTOR *) (a + i);

      *(VECTOR *) ((T *) out + i) = (VECTOR) GT_X86 (min_epu8) (
          GT_X86 (shuffle_epi8) ((GtX86Integers) by_upper, (GtX86Integers) (bytes >> 4)),
          GT_X86 (shuffle_epi8) ((GtX86Integers) by_lower, (GtX86Integers) (bytes & 15)));
    }
  NAME (general_count_leading_zeros) ((T *) out + i, (const void *[]){ a + i }, 0, n - i);
}

#endif

static void
NAME (enter) (GtElementwiseKernels *kernels)
{
#define REPLACE(name)                                                                              \
  NAME (general_##name) = kernels->elementwise[GT_OP_##name][TYPE];                                \
  kernels->elementwise[GT_OP_##name][TYPE] = NAME (run_##name)
  REPLACE (floor_divide);
  REPLACE (remainder);
  REPLACE (pow);
#if BITS == 8 && defined(GT_X86)
  REPLACE (bitwise_left_shift);
  REPLACE (bitwise_right_shift);
#endif
#if BITS == 8 && IS_AVX
  REPLACE (count_leading_zeros);
#endif
}
