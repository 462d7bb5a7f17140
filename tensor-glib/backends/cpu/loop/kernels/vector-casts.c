/* The commonest casts, with instructions that a compiler doesn't choose. */

#include "backends/cpu/kernels/conversions.h"
#include "backends/cpu/loop/kernels/table.h"
#include "core/math/cast.h"

/* Each function below converts this many elements. */
#define STEP (2 * GT_N_FLOATS)

#define DEFINE_WIDENING(type, Element)                                                             \
  GT_INLINE void step_##type##_to_F32 (float *to, const Element *from)                             \
  {                                                                                                \
    *(GtFloats *) to = gt_widen_vector_##type (from);                                              \
    *(GtFloats *) (to + GT_N_FLOATS) = gt_widen_vector_##type (from + GT_N_FLOATS);                \
  }
DEFINE_WIDENING (U8, uint8_t)
DEFINE_WIDENING (F16, uint16_t)
DEFINE_WIDENING (BF16, uint16_t)

#define DEFINE_NARROWING(type)                                                                     \
  GT_INLINE void step_F32_to_##type (uint16_t *to, const float *from)                              \
  {                                                                                                \
    *(GtWords *) to = gt_narrow_vectors_##type (*(const GtFloats *) from,                          \
                                                *(const GtFloats *) (from + GT_N_FLOATS));         \
  }
DEFINE_NARROWING (F16)
DEFINE_NARROWING (BF16)

#if IS_AVX

/* These instructions give the lowest integer for NaN and for whatever is out of range, which is right
 * only below. */

typedef double Doubles __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
typedef int64_t Longs __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));

GT_INLINE void
step_F32_to_I32 (int32_t *to, const float *from)
{
  for (int i = 0; i < STEP; i += GT_N_FLOATS)
    {
      GtFloats values = *(const GtFloats *) (from + i);
      GtSignedWords whole = (GtSignedWords) GT_X86 (cvttps_epi32) (values);

      *(GtWords *) (to + i) = (GtWords) ((whole ^ (values >= 0x1p31f)) & (values == values));
    }
}

GT_INLINE void
step_F64_to_I32 (int32_t *to, const double *from)
{
  for (int i = 0; i < STEP; i += GT_N_FLOATS / 2)
    {
      Doubles values = *(const Doubles *) (from + i);
      Doubles numbers = (Doubles) ((Longs) values & (Longs) (values == values));
      __auto_type whole =
          GT_X86 (cvttpd_epi32) (GT_X86 (min_pd) (numbers, GT_X86 (set1_pd) (INT32_MAX)));

      memcpy (to + i, &whole, sizeof whole);
    }
}

#define EACH_I32_CAST(f) f (F32, float, I32, int32_t) f (F64, double, I32, int32_t)
#else
#define EACH_I32_CAST(f)
#endif

#if IS_AVX512

GT_INLINE __m512i
saturate_to_I64 (__m512d values)
{
  __m512i whole =
      _mm512_maskz_cvttpd_epi64 (_mm512_cmp_pd_mask (values, values, _CMP_ORD_Q), values);

  return _mm512_mask_mov_epi64 (whole,
                                _mm512_cmp_pd_mask (values, _mm512_set1_pd (0x1p63), _CMP_GE_OQ),
                                _mm512_set1_epi64 (INT64_MAX));
}

GT_INLINE void
step_F32_to_I64 (int64_t *to, const float *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm512_storeu_si512 (to + i, saturate_to_I64 (_mm512_cvtps_pd (_mm256_loadu_ps (from + i))));
}

GT_INLINE void
step_F64_to_I64 (int64_t *to, const double *from)
{
  for (int i = 0; i < STEP; i += 8)
    _mm512_storeu_si512 (to + i, saturate_to_I64 (_mm512_loadu_pd (from + i)));
}

#define EACH_I64_CAST(f) f (F32, float, I64, int64_t) f (F64, double, I64, int64_t)
#else
#define EACH_I64_CAST(f)
#endif

/* clang-format off */
#define EACH_CAST(f) \
  f (F16, uint16_t, F32, float) f (F32, float, F16, uint16_t) \
  f (BF16, uint16_t, F32, float) f (F32, float, BF16, uint16_t) \
  f (U8, uint8_t, F32, float) EACH_I32_CAST (f) EACH_I64_CAST (f)
/* clang-format on */

/* A run longer than any stage's is a tensor's own memory. These loops outrun the hardware's
 * prefetcher where part of that has left the caches, unless each load is a whole cache line. */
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
    for (; GT_VECTOR_SIZE < GT_CACHE_LINE && n > LONG_RUN && i + STEP <= n; i += STEP)             \
      {                                                                                            \
        prefetch_step (from + i, sizeof (From));                                                   \
        prefetch_step (to + i, sizeof (To));                                                       \
        step_##source##_to_##target (to + i, from + i);                                            \
      }                                                                                            \
    for (; i + STEP <= n; i += STEP)                                                               \
      step_##source##_to_##target (to + i, from + i);                                              \
    if (i < n)                                                                                     \
      {                                                                                            \
        GtWords rest[(STEP * sizeof (From) - 1) / GT_VECTOR_SIZE + 1] = { { 0 } };                 \
        _Alignas(GT_VECTOR_SIZE) To results[STEP];                                                 \
        gt_copy_tail (rest, from + i, (n - i) * (int64_t) sizeof (From), true);                    \
        step_##source##_to_##target (results, (const void *) rest);                                \
        gt_copy_tail (to + i, results, (n - i) * (int64_t) sizeof (To), false);                    \
      }                                                                                            \
  }
EACH_CAST (DEFINE)

GT_KERNEL_FILE (vector_casts, GtLoopKernels)
{
#define ENTER(source, From, target, To)                                                            \
  kernels->cast[GT_##source][GT_##target] = cast_##source##_to_##target;
  EACH_CAST (ENTER);
}
