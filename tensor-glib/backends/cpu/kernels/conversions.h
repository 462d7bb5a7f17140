#pragma once

/* SIMD vectors of f32 from narrower elements in memory, and back. The results are those of
 * core/math/cast.h, but a compiler doesn't choose these instructions by itself. */

#include "backends/cpu/kernels/intrinsics.h"
#include "core/math/half.h"

#define GT_N_FLOATS ((int64_t) GT_VECTOR_SIZE / 4)

/* These may lie anywhere in memory. */
typedef float GtFloats __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
typedef uint32_t GtWords __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
typedef int32_t GtSignedWords __attribute__ ((vector_size (GT_VECTOR_SIZE)));

/* Sets each lane of @vector to @value, an expression of `lane`. The compiler vectorises the loop. */
#define GT_SET_LANES(vector, Element, value)                                                       \
  do                                                                                               \
    {                                                                                              \
      Element new_lanes[GT_VECTOR_SIZE / sizeof (Element)];                                        \
      _Pragma ("GCC unroll 1") for (size_t lane = 0; lane < GT_VECTOR_SIZE / sizeof (Element);     \
                                    lane++) new_lanes[lane] = (Element) (value);                   \
      memcpy (&(vector), new_lanes, GT_VECTOR_SIZE);                                               \
    }                                                                                              \
  while (0)

/* Reads GT_N_FLOATS bytes, each into a lane of 32 bits. */
GT_INLINE GtSignedWords
gt_spread_bytes (const void *from)
{
#if IS_AVX512
  return (GtSignedWords) _mm512_cvtepu8_epi32 (_mm_loadu_si128 (from));
#elif IS_AVX2
  return (GtSignedWords) _mm256_cvtepu8_epi32 (_mm_loadl_epi64 (from));
#elif defined(__SSE2__)
  const __m128i zero = { 0 };
  int32_t bytes;

  memcpy (&bytes, from, sizeof bytes);
  return (GtSignedWords) _mm_unpacklo_epi16 (_mm_unpacklo_epi8 (_mm_cvtsi32_si128 (bytes), zero),
                                             zero);
#elif defined(GT_ISA_NEON)
  uint32_t bytes;

  memcpy (&bytes, from, sizeof bytes);
  return (GtSignedWords) vmovl_u16 (vget_low_u16 (vmovl_u8 (vcreate_u8 (bytes))));
#else
  GtSignedWords words;

  GT_SET_LANES (words, int32_t, ((const uint8_t *) from)[lane]);
  return words;
#endif
}

/* Each of these reads GT_N_FLOATS elements. */

GT_INLINE GtFloats
gt_widen_vector_U8 (const void *from)
{
  return __builtin_convertvector(gt_spread_bytes (from), GtFloats);
}

GT_INLINE GtFloats
gt_widen_vector_BF16 (const void *from)
{
#if IS_AVX512
  return (GtFloats) ((GtWords) _mm512_cvtepu16_epi32 (_mm256_loadu_si256 (from)) << 16);
#elif IS_AVX2
  return (GtFloats) ((GtWords) _mm256_cvtepu16_epi32 (_mm_loadu_si128 (from)) << 16);
#elif defined(__SSE2__)
  return (GtFloats) _mm_unpacklo_epi16 (_mm_setzero_si128 (), _mm_loadl_epi64 (from));
#elif defined(GT_ISA_NEON)
  return (GtFloats) vshll_n_u16 (vld1_u16 (from), 16);
#else
  GtFloats floats;

  GT_SET_LANES (floats, float, gt_widen_BF16 (((const uint16_t *) from)[lane]));
  return floats;
#endif
}

GT_INLINE GtFloats
gt_widen_vector_F16 (const void *from)
{
#if IS_AVX512
  return _mm512_cvtph_ps (_mm256_loadu_si256 (from));
#elif IS_AVX2
  return _mm256_cvtph_ps (_mm_loadu_si128 (from));
#elif defined(GT_ISA_NEON)
  return vcvt_f32_f16 (vreinterpret_f16_u16 (vld1_u16 (from)));
#else
  /* These are the steps of gt_widen_F16(), with each half at the top of its lane. */
  GtWords bits = (GtWords) gt_widen_vector_BF16 (from);
  GtSignedWords magnitude = (GtSignedWords) (bits >> 16 & 0x7fff);
  GtSignedWords subnormal =
      (GtSignedWords) (__builtin_convertvector(magnitude, GtFloats) * 0x1p-24f);
  GtSignedWords normal = (magnitude << 13) + ((127 - 15) << 23);
  GtSignedWords finite = normal ^ ((normal ^ subnormal) & (magnitude < 0x400));
  GtSignedWords special = ((magnitude >= GT_INFINITY_F16) & GT_INFINITY_F32)
                          | ((magnitude > GT_INFINITY_F16) & 0x400000);

  return (GtFloats) ((GtWords) (finite | special) | (bits & 0x80000000));
#endif
}

#ifdef GT_X86
/* An instruction that packs two vectors into one works on each 16 bytes by themselves. This puts all
 * that came from the first vector before what came from the second. */
GT_INLINE GtWords
gt_order_packed (GtX86Integers packed)
{
#if GT_VECTOR_SIZE == 64
  packed = _mm512_permutexvar_epi64 ((__m512i){ 0, 2, 4, 6, 1, 3, 5, 7 }, packed);
#elif GT_VECTOR_SIZE == 32
  packed = _mm256_permute4x64_epi64 (packed, 0xd8);
#endif
  return (GtWords) packed;
}
#endif

/* The upper 16 bits of each lane of @first, and then of @second. */
GT_INLINE GtWords
gt_pack_upper_halves (GtWords first, GtWords second)
{
#if defined(__SSE2__)
  return gt_order_packed (GT_X86 (packs_epi32) ((GtX86Integers) ((GtSignedWords) first >> 16),
                                                (GtX86Integers) ((GtSignedWords) second >> 16)));
#elif defined(GT_ISA_NEON)
  return (GtWords) vuzp2q_u16 ((uint16x8_t) first, (uint16x8_t) second);
#else
  uint32_t words[2 * GT_N_FLOATS];
  GtWords packed;

  *(GtWords *) words = first;
  *(GtWords *) (words + GT_N_FLOATS) = second;
  GT_SET_LANES (packed, uint16_t, words[lane] >> 16);
  return packed;
#endif
}

/* Each of these rounds two vectors of f32 to one vector of halves. */

GT_INLINE GtWords
gt_narrow_vectors_F16 (GtFloats first, GtFloats second)
{
#if IS_AVX512
  return (GtWords) _mm512_inserti64x4 (
      _mm512_castsi256_si512 (_mm512_maskz_cvtps_ph (0xffff, first, _MM_FROUND_TO_NEAREST_INT)),
      _mm512_maskz_cvtps_ph (0xffff, second, _MM_FROUND_TO_NEAREST_INT), 1);
#elif IS_AVX2
  return (GtWords) _mm256_set_m128i (_mm256_cvtps_ph (second, _MM_FROUND_TO_NEAREST_INT),
                                     _mm256_cvtps_ph (first, _MM_FROUND_TO_NEAREST_INT));
#elif defined(GT_ISA_NEON)
  return (GtWords) vcvt_high_f16_f32 (vcvt_f16_f32 (first), second);
#else
  float floats[2 * GT_N_FLOATS];
  GtWords halves;

  *(GtFloats *) floats = first;
  *(GtFloats *) (floats + GT_N_FLOATS) = second;
  GT_SET_LANES (halves, uint16_t, gt_narrow_F16 (floats[lane]));
  return halves;
#endif
}

/* Rounding could carry a NaN's payload into its sign, so a NaN is only made quiet. */
GT_INLINE GtWords
gt_round_vector_to_BF16 (GtFloats values)
{
  GtWords bits = (GtWords) values;

#if IS_AVX512
  return (GtWords) _mm512_mask_or_epi32 ((__m512i) GT_ROUND_TO_BF16 (bits),
                                         _mm512_cmp_ps_mask (values, values, _CMP_UNORD_Q),
                                         (__m512i) bits, _mm512_set1_epi32 (0x400000));
#else
  GtWords is_nan = (GtWords) (values != values);

  return (GT_ROUND_TO_BF16 (bits) & ~is_nan) | ((bits | 0x400000) & is_nan);
#endif
}

GT_INLINE GtWords
gt_narrow_vectors_BF16 (GtFloats first, GtFloats second)
{
#if IS_AVX2
  /* One comparison finds a NaN in either vector. Most have none, and are spared the care for it. */
  if (__builtin_expect (_mm256_movemask_ps (_mm256_cmp_ps (first, second, _CMP_UNORD_Q)) == 0, 1))
    return gt_pack_upper_halves (GT_ROUND_TO_BF16 ((GtWords) first),
                                 GT_ROUND_TO_BF16 ((GtWords) second));
#endif
  return gt_pack_upper_halves (gt_round_vector_to_BF16 (first), gt_round_vector_to_BF16 (second));
}

/* Copies a few vectors of bytes or less. If @to `is_padded` to whole vectors, the rest of the last one may
 * be zeroed. With AVX-512 this needs no call, which would spill the caller's registers. */
GT_INLINE void *
gt_copy_tail (void *to, const void *from, int64_t size, bool is_padded)
{
#if IS_AVX512
#pragma GCC unroll 1
  for (int64_t i = 0; i < size; i += 64)
    {
      __mmask64 mask = _bzhi_u64 (UINT64_MAX, size - i < 64 ? (unsigned) (size - i) : 64);
      __m512i bytes = _mm512_maskz_loadu_epi8 (mask, (const char *) from + i);

      if (is_padded)
        _mm512_storeu_si512 ((char *) to + i, bytes);
      else
        _mm512_mask_storeu_epi8 ((char *) to + i, mask, bytes);
    }
  return to;
#else
  return memcpy (to, from, size);
#endif
}
