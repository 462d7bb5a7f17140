/* From indices and masks to offsets. */

#include "backends/cpu/indexing/kernels/table.h"
#include "backends/cpu/kernels/intrinsics.h"

#include <string.h>

/* With more true flags than this in 64, AVX-512 finds them faster all at once. */
#define SPARSE_FLAGS 4

GT_INLINE bool
scale_by (
    int64_t *offsets, const int64_t *indices, int64_t n, int64_t length, uint64_t factor, int shift)
{
  int64_t are_inside = -1;

  GT_INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    {
      int64_t index = indices[i] + (indices[i] >> 63 & length);

      /* Its top bit says whether the index is below the length, and not negative. */
      are_inside &= (int64_t) ((uint64_t) index - (uint64_t) length) & ~index;
      offsets[i] = (int64_t) ((uint64_t) index * factor << shift);
    }
  return are_inside < 0;
}

/* Few processors multiply vectors of 64-bit integers. */
static bool
scale_indices (int64_t *offsets, const int64_t *indices, int64_t n, int64_t length, int64_t stride)
{
  return stride > 0 && (stride & (stride - 1)) == 0
             ? scale_by (offsets, indices, n, length, 1, __builtin_ctzll (stride))
             : scale_by (offsets, indices, n, length, stride, 0);
}

/* A bit for each of 64 flags. */
GT_INLINE uint64_t
read_flags (const uint8_t *flags)
{
  uint64_t bits = 0;

#if IS_AVX512
  __m512i bytes = _mm512_loadu_si512 (flags);

  bits = _mm512_test_epi8_mask (bytes, bytes);
#elif defined(__SSE2__)
  for (int i = 0; i < 64; i += 16)
    bits |= (uint64_t) (0xffff
                        ^ _mm_movemask_epi8 (_mm_cmpeq_epi8 (
                            _mm_loadu_si128 ((const void *) (flags + i)), _mm_setzero_si128 ())))
            << i;
#else
  uint8_t ones[64];

  for (int i = 0; i < 64; i++)
    ones[i] = flags[i] != 0;
  for (int i = 0; i < 64; i += 8)
    {
      uint64_t word;

      memcpy (&word, ones + i, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
      word = __builtin_bswap64 (word);
#endif
      /* The product gathers the low bits of the eight bytes in its top byte. */
      bits |= word * 0x0102040810204080 >> 56 << i;
    }
#endif
  return bits;
}

static int64_t
count_flags (const uint8_t *flags, int64_t n)
{
  int64_t count = 0;
  int64_t i = 0;

  for (; i + 64 <= n; i += 64)
    count += __builtin_popcountll (read_flags (flags + i));
  for (; i < n; i++)
    count += flags[i] != 0;
  return count;
}

GT_INLINE int64_t *
locate_bits (int64_t *found, uint64_t bits, int64_t first, int64_t step)
{
#if IS_AVX512
  if (__builtin_popcountll (bits) > SPARSE_FLAGS)
    {
      __m512i offsets = first + (__m512i){ 0, 1, 2, 3, 4, 5, 6, 7 } * step;

#pragma GCC unroll 8
      for (int i = 0; i < 8; i++, bits >>= 8)
        {
          _mm512_storeu_si512 (found, _mm512_mask_compress_epi64 (offsets, bits & 0xff, offsets));
          found += __builtin_popcountll (bits & 0xff);
          offsets += 8 * step;
        }
      return found;
    }
#endif
  for (; bits != 0; bits &= bits - 1)
    *found++ = first + __builtin_ctzll (bits) * step;
  return found;
}

static int64_t
locate (int64_t *offsets,
        const uint8_t *flags,
        int64_t n_rows,
        int64_t n_columns,
        int64_t first,
        const int64_t steps[2])
{
  const int64_t step = steps[1];
  int64_t *found = offsets;

  for (int64_t row = 0; row < n_rows; row++, flags += n_columns)
    {
      int64_t start = first + row * steps[0];
      int64_t i = 0;

      for (; i + 64 <= n_columns; i += 64)
        found = locate_bits (found, read_flags (flags + i), start + i * step, step);
      /* Writing each candidate, and keeping some, costs less than a branch that is a coin toss. */
      for (; i < n_columns; i++)
        {
          *found = start + i * step;
          found += flags[i] != 0;
        }
    }
  return found - offsets;
}

GT_KERNEL_FILE (offsets, GtIndexingKernels)
{
  kernels->scale_indices = scale_indices;
  kernels->count_flags = count_flags;
  kernels->locate = locate;
}
