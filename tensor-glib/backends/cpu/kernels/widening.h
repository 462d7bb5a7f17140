#pragma once

/* Rows of f32 read as f64, for reductions that would otherwise convert a whole block first. */

#include "backends/cpu/kernels/isa.h"

#include <string.h>

#ifdef __AVX__
#include <immintrin.h>
#endif

#define GT_WIDE_WIDTH (GT_VECTOR_SIZE / 8)

typedef double GtWide __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (8), may_alias));

GT_INLINE GtWide
gt_load_widened (const float *from)
{
#if defined(__AVX__) && GT_VECTOR_SIZE == 32
  /* GCC would convert each half by itself. */
  return _mm256_cvtps_pd (_mm_loadu_ps (from));
#else
  float __attribute__ ((vector_size (GT_VECTOR_SIZE / 2))) narrow;

  memcpy (&narrow, from, sizeof narrow);
  return __builtin_convertvector(narrow, GtWide);
#endif
}

/* The lanes don't depend on the instruction set, so neither does the result. */
#define GT_N_WIDE_LANES 16
#define GT_N_WIDE_VECTORS (GT_N_WIDE_LANES / GT_WIDE_WIDTH)

GT_INLINE double
gt_sum_lanes (GtWide *lanes)
{
  double rest[GT_WIDE_WIDTH];

#pragma GCC unroll 4
  for (int half = GT_N_WIDE_VECTORS / 2; half > 0; half /= 2)
#pragma GCC unroll 4
    for (int i = 0; i < half; i++)
      lanes[i] += lanes[i + half];
  memcpy (rest, lanes, sizeof rest);
#pragma GCC unroll 4
  for (int half = GT_WIDE_WIDTH / 2; half > 0; half /= 2)
#pragma GCC unroll 4
    for (int i = 0; i < half; i++)
      rest[i] += rest[i + half];
  return rest[0];
}
