#pragma once

/* The SIMD operations that reductions and scans are written in. Every intrinsic that they use is
 * here or in simd.inc, which has the operations that depend on the element type. */

#include "backends/cpu/kernels/vectors.h"
#include "core/math/definitions.h"

#define VECTOR_OF(type) type __attribute__ ((vector_size (GT_VECTOR_SIZE)))

typedef VECTOR_OF (uint8_t) Vector_BOOL;
typedef VECTOR_OF (int8_t) Vector_I8;
typedef VECTOR_OF (int16_t) Vector_I16;
typedef VECTOR_OF (int32_t) Vector_I32;
typedef VECTOR_OF (int64_t) Vector_I64;
typedef VECTOR_OF (uint8_t) Vector_U8;
typedef VECTOR_OF (uint16_t) Vector_U16;
typedef VECTOR_OF (uint32_t) Vector_U32;
typedef VECTOR_OF (uint64_t) Vector_U64;
typedef VECTOR_OF (float) Vector_F32;
typedef VECTOR_OF (double) Vector_F64;

/* A vector whose lanes' type doesn't matter, such as a mask. */
typedef VECTOR_OF (long long) Bits;

#define N_DOUBLES ((int64_t) GT_VECTOR_SIZE / 8)

/* These read half a vector. */
#if IS_AVX512
#define LOAD_HALF(from) _mm256_loadu_si256 ((const void *) (from))
#define LOAD_HALF_F32(from) _mm256_loadu_ps ((const void *) (from))
#elif IS_AVX2
#define LOAD_HALF(from) _mm_loadu_si128 ((const void *) (from))
#define LOAD_HALF_F32(from) _mm_loadu_ps ((const void *) (from))
#endif

/* Whether a template's type has loads. Without an instruction for f16, the driver converts it. */
#if !IS_AVX && !defined(GT_ISA_NEON)
#define LACKS_LOADS_F16 1
#endif
#define HAS_LOADS !GT_PASTE (LACKS_LOADS_, TYPE_NAME)

/* These list f (i, ...) for each lane of 32 or 64 bits, as the indices of a shuffle. */
/* clang-format off */
#define EACH_OF_2(f, i, ...) f ((i), __VA_ARGS__), f (((i) + 1), __VA_ARGS__)
#define EACH_OF_4(f, i, ...) EACH_OF_2 (f, i, __VA_ARGS__), EACH_OF_2 (f, (i) + 2, __VA_ARGS__)
#define EACH_OF_8(f, i, ...) EACH_OF_4 (f, i, __VA_ARGS__), EACH_OF_4 (f, (i) + 4, __VA_ARGS__)
#if GT_VECTOR_SIZE == 64
#define EACH_WORD(f, ...) EACH_OF_8 (f, 0, __VA_ARGS__), EACH_OF_8 (f, 8, __VA_ARGS__)
#define EACH_DOUBLE(f, ...) EACH_OF_8 (f, 0, __VA_ARGS__)
#elif GT_VECTOR_SIZE == 32
#define EACH_WORD(f, ...) EACH_OF_8 (f, 0, __VA_ARGS__)
#define EACH_DOUBLE(f, ...) EACH_OF_4 (f, 0, __VA_ARGS__)
#else
#define EACH_WORD(f, ...) EACH_OF_4 (f, 0, __VA_ARGS__)
#define EACH_DOUBLE(f, ...) EACH_OF_2 (f, 0, __VA_ARGS__)
#endif
/* clang-format on */

GT_INLINE Bits
load_bits (const void *from)
{
  Bits bits;

  memcpy (&bits, from, sizeof bits);
  return bits;
}

GT_INLINE void
store_bits (void *to, Bits bits)
{
  memcpy (to, &bits, sizeof bits);
}

/* Takes each bit from @a where @mask has a one, and otherwise from @b. */
#define BLEND(mask, a, b) ((__typeof__ (a)) blend_bits ((Bits) (mask), (Bits) (a), (Bits) (b)))

GT_INLINE Bits
blend_bits (Bits mask, Bits a, Bits b)
{
  return (a & mask) | (b & ~mask);
}

/* Memory that holds @size bytes of ones, which is at most a vector, and then a vector of zeros. */
GT_INLINE const char *
ones_then_zeros (int64_t size)
{
  static const int64_t words[16] = { -1, -1, -1, -1, -1, -1, -1, -1 };

  return (const char *) words + 64 - size;
}

/* The mask of a vector's first @size bytes. */
GT_INLINE Bits
first_bytes (int64_t size)
{
  return load_bits (ones_then_zeros (size));
}

/* Has one bit for each byte of @mask. */
GT_INLINE uint64_t
byte_flags (Bits mask)
{
#if IS_AVX512
  return _mm512_movepi8_mask (mask);
#elif IS_AVX
  return (uint32_t) _mm256_movemask_epi8 (mask);
#elif defined(__SSE2__)
  return (uint32_t) _mm_movemask_epi8 (mask);
#else
  /* Each byte keeps a different bit, and the product adds them all up in its top byte. */
  Vector_U64 bits = (Vector_U64) mask & 0x8040201008040201;

  return (bits[0] * 0x0101010101010101 >> 56) | (bits[1] * 0x0101010101010101 >> 56 << 8);
#endif
}

#if IS_AVX512
#define FLAGS_PER_LANE(size) 1
#else
#define FLAGS_PER_LANE(size) ((int) (size))
#endif

/* A section is 16 bytes of a vector. Shuffles within sections are the cheapest on x86. */
#define SECTION_SIZE 16
typedef long long Section __attribute__ ((vector_size (SECTION_SIZE)));

/* Reads @size bytes, up to a section, and fills the rest with zeros. */
GT_INLINE Section
load_section (const void *from, size_t size)
{
  typedef uint32_t Words __attribute__ ((vector_size (SECTION_SIZE)));
  Section whole;
  long long half;
  uint32_t word = 0;

  if (size == sizeof whole)
    return memcpy (&whole, from, sizeof whole), whole;
  if (size == sizeof half)
    return memcpy (&half, from, sizeof half), (Section){ half };
  memcpy (&word, from, size < sizeof word ? size : sizeof word);
  return (Section) (Words){ word };
}

/* Reads a vector whose sections lie @stride bytes apart. */
GT_INLINE Bits
load_sections (const char *from, int64_t stride)
{
#if IS_AVX512
  Bits bits = _mm512_castsi128_si512 (load_section (from, SECTION_SIZE));

  bits = _mm512_inserti32x4 (bits, load_section (from + stride, SECTION_SIZE), 1);
  bits = _mm512_inserti32x4 (bits, load_section (from + 2 * stride, SECTION_SIZE), 2);
  return _mm512_inserti32x4 (bits, load_section (from + 3 * stride, SECTION_SIZE), 3);
#elif IS_AVX
  return _mm256_loadu2_m128i ((const void *) (from + stride), (const void *) from);
#else
  return load_bits (from);
#endif
}

#define N_WORDS (GT_VECTOR_SIZE / 4)
#define ALTERNATE_WORD(i, unit, span, parity)                                                      \
  (i % (span) / ((span) / 2) * N_WORDS + i / (span) * (span)                                       \
   + (i % ((span) / 2) / (unit) *2 + (parity)) * (unit) + i % (unit))
#define ALTERNATE(a, b, unit, span, parity)                                                        \
  ((Bits) ((parity) ? __builtin_shufflevector (a, b, EACH_WORD (ALTERNATE_WORD, unit, span, 1))    \
                    : __builtin_shufflevector (a, b, EACH_WORD (ALTERNATE_WORD, unit, span, 0))))

/* Takes the even or the odd pieces of @size bytes, first from @a and then from @b. Pieces smaller
 * than a section stay within their section. */
GT_INLINE Bits
alternate (Vector_F32 a, Vector_F32 b, int size, int parity)
{
#if GT_VECTOR_SIZE > SECTION_SIZE
  if (size == SECTION_SIZE)
    return ALTERNATE (a, b, 4, N_WORDS, parity);
#endif
  return size == 4 ? ALTERNATE (a, b, 1, 4, parity) : ALTERNATE (a, b, 2, 4, parity);
}

/* Folds the lanes of each of the @n vectors @x, side by side: lane i of the result is @combine over
 * the lanes of x[i]. The lanes have @size bytes, which is 4, 8 or 16. That takes n - 1 steps, whose
 * results go after the vectors, so @x needs room for twice as many.
 *
 * If @n is only as many lanes as a section has, each section is folded by itself. */
#define FOLD_LANES(x, n, size, combine)                                                            \
  __extension__({                                                                                  \
    UNROLL_LANES for (int step = 0; step < (n) -1; step++)                                         \
    {                                                                                              \
      const int piece = step < (n) - (n) * (size) / SECTION_SIZE ? (size) : SECTION_SIZE;          \
      const Vector_F32 left = (Vector_F32) (x)[2 * (int64_t) step];                                \
      const Vector_F32 right = (Vector_F32) (x)[2 * (int64_t) step + 1];                           \
                                                                                                   \
      (x)[(n) + step] = combine ((__typeof__ (*(x))) alternate (left, right, piece, 0),            \
                                 (__typeof__ (*(x))) alternate (left, right, piece, 1));           \
    }                                                                                              \
    (x)[2 * (n) -2];                                                                               \
  })

#define ADD(a, b) ((a) + (b))
#define MULTIPLY(a, b) ((a) * (b))

/* Exchanges the real and the imaginary part of each complex number. */
#define PARTNER(i, unused) (i ^ 1)
#define SWAP_PARTS_32(x) __builtin_shufflevector (x, x, EACH_WORD (PARTNER, 0))
#define SWAP_PARTS_64(x) __builtin_shufflevector (x, x, EACH_DOUBLE (PARTNER, 0))

/* Rounds the lanes to f32, and so writes half a vector. */
GT_INLINE void
store_as_floats (float *to, Vector_F64 x)
{
#if IS_AVX
  __auto_type narrow = GT_X86 (cvtpd_ps) (x);
#else
  typedef float Narrow __attribute__ ((vector_size (GT_VECTOR_SIZE / 2)));
  Narrow narrow = __builtin_convertvector(x, Narrow);
#endif

  memcpy (to, &narrow, sizeof narrow);
}

#if !IS_AVX
#define TWICE(i, unused) (i / 2)

/* Fills each lane of @to_size bytes with copies of one integer of @size bytes. */
GT_INLINE Bits
load_repeated (const void *from, size_t size, size_t to_size)
{
  Bits x = (Bits) load_section (from, SECTION_SIZE * size / to_size);

  if (size == 1)
    x = (Bits) __builtin_shufflevector ((Vector_U8) x, (Vector_U8) x, EACH_OF_8 (TWICE, 0, 0),
                                        EACH_OF_8 (TWICE, 8, 0));
  if (size <= 2)
    x = (Bits) __builtin_shufflevector ((Vector_U16) x, (Vector_U16) x, EACH_OF_8 (TWICE, 0, 0));
  if (to_size == 8)
    x = (Bits) __builtin_shufflevector ((Vector_U32) x, (Vector_U32) x, EACH_OF_4 (TWICE, 0, 0));
  return x;
}
#endif

#define TEMPLATE "backends/cpu/reduce/kernels/simd.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"
