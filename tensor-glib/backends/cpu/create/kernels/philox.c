/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw: "Parallel random numbers: as easy as 1, 2, 3". */

#include "backends/cpu/create/kernels/table.h"
#include "backends/cpu/kernels/intrinsics.h"

/* A word sits in the low half of a 64-bit lane, where its product needs no shuffle. The high half
 * holds anything. */
#if IS_AVX512
#define LANES 8
typedef uint64_t Words __attribute__ ((vector_size (8 * LANES)));
#define MULTIPLY(words, factor)                                                                    \
  ((Words) _mm512_mul_epu32 ((__m512i) (words), _mm512_set1_epi64 (factor)))
#elif IS_AVX2
#define LANES 4
typedef uint64_t Words __attribute__ ((vector_size (8 * LANES)));
#define MULTIPLY(words, factor)                                                                    \
  ((Words) _mm256_mul_epu32 ((__m256i) (words), _mm256_set1_epi64x (factor)))
#else
#define LANES 1
typedef uint64_t Words __attribute__ ((vector_size (8 * LANES)));
#define MULTIPLY(words, factor) (((words) &UINT32_MAX) * (factor))
#endif

/* Independent counters in flight hide the latency of a round. */
#define N_GROUPS (LANES == 8 ? 4 : 2)

typedef struct
{
  Words a;
  Words b;
  Words c;
  Words d;
} Counters;

GT_INLINE void
store (uint32_t *words, Counters x)
{
#if IS_AVX512
  Words ab = (x.a & UINT32_MAX) | x.b << 32;
  Words cd = (x.c & UINT32_MAX) | x.d << 32;

  _mm512_storeu_si512 (words, (__m512i) __builtin_shufflevector (ab, cd, 0, 8, 1, 9, 2, 10, 3, 11));
  _mm512_storeu_si512 (words + 16,
                       (__m512i) __builtin_shufflevector (ab, cd, 4, 12, 5, 13, 6, 14, 7, 15));
#elif IS_AVX2
  __m256i ab = _mm256_blend_epi32 ((__m256i) x.a, (__m256i) (x.b << 32), 0xaa);
  __m256i cd = _mm256_blend_epi32 ((__m256i) x.c, (__m256i) (x.d << 32), 0xaa);

  _mm256_storeu2_m128i ((void *) (words + 8), (void *) words, _mm256_unpacklo_epi64 (ab, cd));
  _mm256_storeu2_m128i ((void *) (words + 12), (void *) (words + 4),
                        _mm256_unpackhi_epi64 (ab, cd));
#else
  words[0] = (uint32_t) x.a[0];
  words[1] = (uint32_t) x.b[0];
  words[2] = (uint32_t) x.c[0];
  words[3] = (uint32_t) x.d[0];
#endif
}

static void
philox (uint32_t *words, uint64_t key, uint64_t stream, uint64_t first, int64_t n)
{
  const Words zero = { 0 };
  Words next = zero;

  for (int lane = 0; lane < LANES; lane++)
    next[lane] = first + lane;
  for (int64_t i = 0; i < n; i += (int64_t) N_GROUPS * LANES)
    {
      Counters groups[N_GROUPS];

      for (int group = 0; group < N_GROUPS; group++, next += LANES)
        groups[group] = (Counters){ next, next >> 32, zero + stream, zero + (stream >> 32) };
#pragma GCC unroll 10
      for (uint64_t round = 0; round < 10; round++)
#pragma GCC unroll 4
        for (int group = 0; group < N_GROUPS; group++)
          {
            Counters x = groups[group];
            Words from_a = MULTIPLY (x.a, 0xd2511f53);
            Words from_c = MULTIPLY (x.c, 0xcd9e8d57);

            groups[group] =
                (Counters){ (from_c >> 32) ^ (x.b ^ (key + round * 0x9e3779b9)), from_c,
                            (from_a >> 32) ^ (x.d ^ ((key >> 32) + round * 0xbb67ae85)), from_a };
          }
      for (int64_t group = 0; group < N_GROUPS; group++)
        store (words + 4 * (i + group * LANES), groups[group]);
    }
}

static void
to_fractions (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const uint32_t *words = inputs[0];

  for (int64_t i = 0; i < n; i++)
    ((float *) out)[i] = (float) (int32_t) (words[i] >> 8) * 0x1p-24f;
}

/* The 53 bits are converted in two parts, since few processors convert vectors of 64-bit integers. */
static void
to_wide_fractions (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const uint32_t *words = inputs[0];

  for (int64_t i = 0; i < n; i++)
    ((double *) out)[i] = ((double) (int32_t) (words[2 * i + 1] ^ 0x80000000) * 0x1p-32 + 0.5)
                          + (double) (int32_t) (words[2 * i] >> 11) * 0x1p-53;
}

GT_KERNEL_FILE (philox, GtCreateKernels)
{
  kernels->philox = philox;
  kernels->to_fractions = to_fractions;
  kernels->to_wide_fractions = to_wide_fractions;
}
