/* Casts as plain loops over core/math/cast.h. */

#include "core/math/cast.h"
#include "backends/cpu/kernels/intrinsics.h"
#include "backends/cpu/kernels/loops.h"
#include "backends/cpu/loop/kernels/bytes.h"
#include "backends/cpu/loop/kernels/table.h"

/* clang-format off */
#define EACH_TARGET(f) \
  f (BOOL) f (I8) f (I16) f (I32) f (I64) f (U8) f (U16) f (U32) f (U64) f (F32) f (F64) f (C64) f (C128)
/* clang-format on */

#define TEMPLATE "backends/cpu/loop/kernels/cast.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

#if defined(__x86_64__) && !IS_AVX512
/* No vector instruction converts 64-bit integers. But added to the bits of 1.5 * 2^52, one of less
 * than 51 bits is that float's fraction, and nearly all data is so small. */
#define MAGIC 0x1.8p52

GT_INLINE bool
are_small (const uint64_t *values, int64_t n, bool is_signed)
{
  uint64_t bits = 0;

  for (int64_t i = 0; i < n; i++)
    bits |= values[i] + ((uint64_t) is_signed << 50);
  return bits >> 51 == 0;
}

/* The sign is copied because a difference of zero is negative when rounding is downwards. */
GT_INLINE double
widen_small (uint64_t value)
{
  return copysign (gt_from_bits_F64 (value + gt_bits_F64 (MAGIC)) - MAGIC,
                   gt_from_bits_F64 (value));
}

#define EACH_WIDE_CAST(f)                                                                          \
  f (I64, F32, float) f (I64, F64, double) f (U64, F32, float) f (U64, F64, double)
#define DEFINE_WIDE_CAST(from, to, Float)                                                          \
  GT_INLINE void from##_block_to_##to (Float *out, const uint64_t *a, int64_t n)                   \
  {                                                                                                \
    if (!are_small (a, n, GT_##from == GT_I64))                                                    \
      to_##to##_from_##from (out, (const void *[]){ a }, 0, n);                                    \
    else                                                                                           \
      {                                                                                            \
        GT_EACH_ELEMENT ((Float) widen_small (a[i]));                                              \
      }                                                                                            \
  }                                                                                                \
  GT_LOOP_OVER_BLOCKS (cast_##from##_to_##to, from##_block_to_##to, Float, uint64_t)
EACH_WIDE_CAST (DEFINE_WIDE_CAST)
#endif

GT_KERNEL_FILE (casts, GtLoopKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

#ifdef EACH_WIDE_CAST
#define ENTER_WIDE_CAST(from, to, Float) kernels->cast[GT_##from][GT_##to] = cast_##from##_to_##to;
  EACH_WIDE_CAST (ENTER_WIDE_CAST);
#endif
}
