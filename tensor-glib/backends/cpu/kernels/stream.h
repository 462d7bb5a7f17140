#pragma once

/* Non-temporal stores, which write memory without first reading it into the caches. */

#include "backends/cpu/kernels/isa.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef long long GtBits __attribute__ ((vector_size (GT_VECTOR_SIZE), may_alias));

/* Writes an aligned vector past the caches, where the processor can. */
GT_INLINE void
gt_stream_vector (void *to, GtBits value)
{
#if defined(__SSE2__) && GT_VECTOR_SIZE == 64
  _mm512_stream_si512 (to, value);
#elif defined(__SSE2__) && GT_VECTOR_SIZE == 32
  _mm256_stream_si256 (to, value);
#elif defined(__SSE2__)
  _mm_stream_si128 (to, value);
#else
  *(GtBits *) to = value;
#endif
}
