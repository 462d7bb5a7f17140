#pragma once

/* Non-temporal stores, which write memory without first reading it into the caches. */

#include "backends/cpu/kernels/intrinsics.h"

typedef long long GtBits __attribute__ ((vector_size (GT_VECTOR_SIZE), may_alias));

/* Writes an aligned vector past the caches, where the processor can. */
GT_INLINE void
gt_stream_vector (void *to, GtBits value)
{
#if IS_AVX512
  _mm512_stream_si512 (to, value);
#elif IS_AVX2
  _mm256_stream_si256 (to, value);
#elif defined(__SSE2__)
  _mm_stream_si128 (to, value);
#else
  *(GtBits *) to = value;
#endif
}
