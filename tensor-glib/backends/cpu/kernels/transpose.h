#pragma once

/* Transposes small squares in registers. Interleaving the first half of some rows with the second
 * half, once for each doubling of their number, transposes them whatever the element size. */

#include "backends/cpu/kernels/intrinsics.h"

#include <string.h>

/* A square's side is this many bytes. Wider registers hold several squares, one above another. */
#define SQUARE_SIDE 16

#if IS_AVX

typedef __m256i Squares;
#define N_SQUARES 2
#define ZIP(half, bits, a, b) _mm256_unpack##half##_epi##bits (a, b)

GT_INLINE Squares
load_squares (const char *from, int64_t next_square)
{
  return _mm256_loadu2_m128i ((const void *) (from + next_square), (const void *) from);
}

#elif defined(__SSE2__)

typedef __m128i Squares;
#define N_SQUARES 1
#define ZIP(half, bits, a, b) _mm_unpack##half##_epi##bits (a, b)

#elif defined(GT_ISA_NEON)

typedef uint8x16_t Squares;
#define N_SQUARES 1
#define ZIP_lo(bits) vzip1q_u##bits
#define ZIP_hi(bits) vzip2q_u##bits
#define LANES_8 uint8x16_t
#define LANES_16 uint16x8_t
#define LANES_32 uint32x4_t
#define LANES_64 uint64x2_t
#define ZIP(half, bits, a, b) ((Squares) ZIP_##half (bits) ((LANES_##bits) (a), (LANES_##bits) (b)))

#endif

#ifdef N_SQUARES

#if N_SQUARES == 1
GT_INLINE Squares
load_squares (const char *from, int64_t next_square)
{
  Squares square;

  memcpy (&square, from, sizeof square);
  return square;
}
#endif

#define ZIP_SIZED(half, size, a, b)                                                                \
  ((size) == 1   ? ZIP (half, 8, a, b)                                                             \
   : (size) == 2 ? ZIP (half, 16, a, b)                                                            \
   : (size) == 4 ? ZIP (half, 32, a, b)                                                            \
                 : ZIP (half, 64, a, b))

/* Reads N_SQUARES * side runs of side elements, and writes side runs of N_SQUARES * side. */
GT_INLINE void
transpose_squares (char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t size)
{
  const int64_t side = SQUARE_SIDE / size;
  Squares rows[SQUARE_SIDE];
  Squares zipped[SQUARE_SIDE];

#pragma GCC unroll 16
  for (int64_t i = 0; i < side; i++)
    rows[i] = load_squares (from + i * from_stride, side * from_stride);
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctzll (side); round++)
    {
#pragma GCC unroll 8
      for (int64_t i = 0; i < side / 2; i++)
        {
          zipped[2 * i] = ZIP_SIZED (lo, size, rows[i], rows[i + side / 2]);
          zipped[2 * i + 1] = ZIP_SIZED (hi, size, rows[i], rows[i + side / 2]);
        }
#pragma GCC unroll 16
      for (int64_t i = 0; i < side; i++)
        rows[i] = zipped[i];
    }
#pragma GCC unroll 16
  for (int64_t i = 0; i < side; i++)
    memcpy (to + i * to_stride, &rows[i], sizeof (Squares));
}

#endif
