#pragma once

/* Products of f32 values that came from bf16, two terms at a time.
 *
 * An instruction of AVX-512 takes two bf16 in each lane of its operands, and gives the same bits as
 * two fused multiply-adds, that of the high halves first. But it treats subnormals as 0. So it is
 * used only on factors that are 0 or at least 2^-56. Their products, and any sums of those, are
 * multiples of 2^-126, and so never subnormal. */

#include "backends/cpu/kernels/vectors.h"

typedef uint32_t GtPairs __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (4), may_alias));

#if IS_AVX512

#define HAS_BF16_PAIRS 1
/* The bits of 2^-56. */
#define LEAST_PAIRED_BF16 ((127U - 56) << 7)

/* The instruction set's flags leave this extension out, since not all its processors have it. No
 * compiler uses it unasked. Given assembly in place of the intrinsic, GCC would spill the sums. */
#ifndef __clang__
#pragma GCC target("avx512bf16")
#endif

GT_INLINE __m512
gt_add_bf16_pairs (__m512 sums, __m512 a, __m512 b)
{
#ifdef __clang__
  __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  return sums;
#else
  return _mm512_dpbf16_ps (sums, (__m512bh) a, (__m512bh) b);
#endif
}

#define ADD_BF16_PAIRS(sums, a, b)                                                                 \
  ((sums) = (VECTOR) gt_add_bf16_pairs ((__m512) (sums), (__m512) (a), (__m512) (b)))

/* Intel's processors take longer over the instruction than over the two that it replaces. */
GT_INLINE bool
gt_gains_by_bf16_pairs (void)
{
  return __builtin_cpu_supports ("avx512bf16") && __builtin_cpu_is ("amd");
}

/* Not 0 in the lanes of @bits that are no bf16, or are too small, or aren't finite. */
GT_INLINE GtPairs
gt_find_bf16_misfits (GtPairs bits)
{
  const uint32_t least = LEAST_PAIRED_BF16 << 16;
  GtPairs magnitude = bits & 0x7fffffff;

  return (bits & 0xffff) | ((GtPairs) (magnitude - least >= 0x7f800000 - least) & magnitude);
}

GT_INLINE bool
gt_has_misfits (GtPairs misfits)
{
  return _mm512_test_epi32_mask ((__m512i) misfits, (__m512i) misfits) != 0;
}

#else
#define HAS_BF16_PAIRS 0
#define ADD_BF16_PAIRS(sums, a, b) (void) (sums)
#endif
