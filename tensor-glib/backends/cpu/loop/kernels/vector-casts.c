/* The commonest casts, with instructions that a compiler doesn't choose. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/loop/kernels/table.h"
#include "core/math/cast.h"

/* Each function below converts this many elements. */
#define STEP 16

#if defined(__AVX2__) && defined(__F16C__)

#include <immintrin.h>

#define EACH_CAST(f)                                                                               \
  f (F16, uint16_t, F32, float) f (F32, float, F16, uint16_t) f (BF16, uint16_t, F32, float)       \
      f (F32, float, BF16, uint16_t) f (U8, uint8_t, F32, float) f (F64, double, I32, int32_t)

#define LOAD_16(from) _mm_loadu_si128 ((const void *) (from))

GT_INLINE void
step_F16_to_F32 (float *to, const uint16_t *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm256_storeu_ps (to + i, _mm256_cvtph_ps (LOAD_16 (from + i)));
}

GT_INLINE void
step_F32_to_F16 (uint16_t *to, const float *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm_storeu_si128 ((void *) (to + i),
                      _mm256_cvtps_ph (_mm256_loadu_ps (from + i), _MM_FROUND_TO_NEAREST_INT));
}

GT_INLINE void
step_BF16_to_F32 (float *to, const uint16_t *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm256_storeu_si256 ((void *) (to + i),
                         _mm256_slli_epi32 (_mm256_cvtepu16_epi32 (LOAD_16 (from + i)), 16));
}

GT_INLINE __m256i
round_to_bf16 (const float *from)
{
  typedef uint32_t Words __attribute__ ((vector_size (32)));
  __m256 values = _mm256_loadu_ps (from);
  Words bits = (Words) values;
  __m256 rounded = (__m256) GT_ROUND_TO_BF16 (bits);

  return (__m256i) ((Words) _mm256_blendv_ps (rounded, (__m256) (bits | 0x400000),
                                              (__m256) (values != values))
                    >> 16);
}

GT_INLINE void
step_F32_to_BF16 (uint16_t *to, const float *from)
{
  __m256i packed = _mm256_packus_epi32 (round_to_bf16 (from), round_to_bf16 (from + 8));

  _mm256_storeu_si256 ((void *) to, _mm256_permute4x64_epi64 (packed, 0xd8));
}

GT_INLINE void
step_U8_to_F32 (float *to, const uint8_t *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm256_storeu_ps (to + i, _mm256_cvtepi32_ps (_mm256_cvtepu8_epi32 (
                                  _mm_loadl_epi64 ((const void *) (from + i)))));
}

/* The instruction gives the lowest i32 for whatever is out of range, which is right only below. */
GT_INLINE void
step_F64_to_I32 (int32_t *to, const double *from)
{
  for (int i = 0; i < STEP; i += 4)
    {
      __m256d values = _mm256_loadu_pd (from + i);
      __m256d numbers = _mm256_and_pd (values, (__m256d) (values == values));

      _mm_storeu_si128 ((void *) (to + i),
                        _mm256_cvttpd_epi32 (_mm256_min_pd (numbers, _mm256_set1_pd (INT32_MAX))));
    }
}

#elif defined(GT_ISA_NEON)

#include <arm_neon.h>

#define EACH_CAST(f) f (F16, uint16_t, F32, float) f (F32, float, F16, uint16_t)

GT_INLINE void
step_F16_to_F32 (float *to, const uint16_t *from)
{
  for (int i = 0; i < STEP; i += 4)
    vst1q_f32 (to + i, vcvt_f32_f16 (vreinterpret_f16_u16 (vld1_u16 (from + i))));
}

GT_INLINE void
step_F32_to_F16 (uint16_t *to, const float *from)
{
  for (int i = 0; i < STEP; i += 4)
    vst1_u16 (to + i, vreinterpret_u16_f16 (vcvt_f16_f32 (vld1q_f32 (from + i))));
}

#else

#define EACH_CAST(f)

#endif

/* A run longer than any stage's is a tensor's own memory. These loops outrun the hardware's
 * prefetcher where part of that has left the caches. */
#define LONG_RUN 4096
#define PREFETCH_DISTANCE 8192

GT_INLINE void
prefetch_step (const void *data, size_t item_size)
{
  for (size_t i = 0; i < STEP * item_size; i += 64)
    __builtin_prefetch ((const void *) ((uintptr_t) data + PREFETCH_DISTANCE + i), 0, 2);
}

#define DEFINE(source, From, target, To)                                                           \
  static void cast_##source##_to_##target (void *out, const void *const *inputs,                   \
                                           unsigned repeated, int64_t n)                           \
  {                                                                                                \
    const From *from = inputs[0];                                                                  \
    To *to = out;                                                                                  \
    int64_t i = 0;                                                                                 \
    for (; n > LONG_RUN && i + STEP <= n; i += STEP)                                               \
      {                                                                                            \
        prefetch_step (from + i, sizeof (From));                                                   \
        prefetch_step (to + i, sizeof (To));                                                       \
        step_##source##_to_##target (to + i, from + i);                                            \
      }                                                                                            \
    for (; i + STEP <= n; i += STEP)                                                               \
      step_##source##_to_##target (to + i, from + i);                                              \
    for (; i < n; i++)                                                                             \
      to[i] = GT_CAST (target, gt_load_##source (from[i]));                                        \
  }
EACH_CAST (DEFINE)

GT_KERNEL_FILE (vector_casts, GtLoopKernels)
{
#define ENTER(source, From, target, To)                                                            \
  kernels->cast[GT_##source][GT_##target] = cast_##source##_to_##target;
  EACH_CAST (ENTER);
}
