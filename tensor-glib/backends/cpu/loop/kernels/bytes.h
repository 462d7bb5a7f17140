#pragma once

/* Copying runs of bytes. For a few kilobytes memcpy() uses string instructions, which on some
 * processors are several times slower than this when the two ends are aligned differently. */

#include "backends/cpu/kernels/isa.h"

#include <string.h>

#if GT_VECTOR_SIZE > 32
#define CHUNK_SIZE 32
#else
#define CHUNK_SIZE GT_VECTOR_SIZE
#endif

typedef char Chunk __attribute__ ((vector_size (CHUNK_SIZE), aligned (1), may_alias));

/* The two are the same, or apart. */
GT_INLINE void
copy_bytes (char *to, const char *from, int64_t size)
{
  /* Unsigned, or GCC 14 warns that memmove() might get a negative size. */
  if ((uint64_t) size < CHUNK_SIZE)
    {
      memmove (to, from, size);
      return;
    }
  *(Chunk *) to = *(const Chunk *) from;
#pragma GCC unroll 2
  for (int64_t i = CHUNK_SIZE - (int64_t) ((uintptr_t) to % CHUNK_SIZE); i < size - CHUNK_SIZE;
       i += CHUNK_SIZE)
    *(Chunk *) (to + i) = *(const Chunk *) (from + i);
  *(Chunk *) (to + size - CHUNK_SIZE) = *(const Chunk *) (from + size - CHUNK_SIZE);
}
