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

/* Copies at least one @Unit, with aligned stores but for the first and the last. */
#define COPY_UNITS(Unit)                                                                           \
  do                                                                                               \
    {                                                                                              \
      const int64_t unit = sizeof (Unit);                                                          \
      *(Unit *) to = *(const Unit *) from;                                                         \
      _Pragma ("GCC unroll 2") for (int64_t i = unit - (int64_t) ((uintptr_t) to % unit);          \
                                    i < size - unit; i += unit)                                    \
          * (Unit *) (to + i) = *(const Unit *) (from + i);                                        \
      *(Unit *) (to + size - unit) = *(const Unit *) (from + size - unit);                         \
    }                                                                                              \
  while (0)

/* The two are the same, or apart. */
GT_INLINE void
copy_bytes (char *to, const char *from, int64_t size)
{
  typedef char Whole __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));

  /* Unsigned, or GCC 14 warns that memmove() might get a negative size. */
  if ((uint64_t) size < CHUNK_SIZE)
    memmove (to, from, size);
  else if (GT_VECTOR_SIZE > CHUNK_SIZE && size >= (int64_t) 4 * GT_VECTOR_SIZE)
    COPY_UNITS (Whole);
  else
    COPY_UNITS (Chunk);
}

/* Copies @size bytes in pieces of a constant size, of which the last may overlap the one before. The two
 * ends are the same, or apart. */
GT_INLINE void
copy_in_pieces (char *to, const char *from, int64_t size, const int64_t piece)
{
  char held[GT_CACHE_LINE];

  memcpy (to, memcpy (held, from, piece), piece);
  for (int64_t i = piece; piece == GT_VECTOR_SIZE && i < size - piece; i += piece)
    {
      memcpy (to + i, memcpy (held, from + i, piece), piece);
      /* This keeps the compiler from making the loop a call to memcpy(). */
      __asm__("" : "+r"(i));
    }
  memcpy (to + size - piece, memcpy (held, from + size - piece, piece), piece);
}

/* Does @action (piece), with the constant that copy_in_pieces() needs for a @size of 2 or more. */
/* clang-format off */
#define WITH_BEST_PIECE(size, action) \
  do \
    { \
      if (GT_VECTOR_SIZE >= 64 && (size) >= 64) { action (64); } \
      else if (GT_VECTOR_SIZE >= 32 && (size) >= 32) { action (32); } \
      else if ((size) >= 16) { action (16); } \
      else if ((size) >= 8) { action (8); } \
      else if ((size) >= 4) { action (4); } \
      else { action (2); } \
    } \
  while (0)
/* clang-format on */
