/* Casts that are done as two others, a block at a time, because each of those has vector instructions
 * and the pair has none. The half types come and go by way of f32, and floats become narrow integers by
 * way of i32. The result is always that of core/math/cast.h. */

#include "backends/cpu/kernels/loops.h"
#include "backends/cpu/loop/kernels/table.h"
#include "core/math/cast.h"

#define BLOCK_LENGTH 512

/* The table that this file fills in, for the casts that it builds on. */
static const GtLoopKernels *table;

/* The elements between the steps have 32 bits. */
static void
run_steps (GtKernel first,
           GtKernel second,
           char *to,
           int64_t to_size,
           const char *from,
           int64_t from_size,
           int64_t n)
{
  _Alignas(GT_VECTOR_SIZE) char between[BLOCK_LENGTH * 4];

  for (int64_t done = 0; done < n; done += BLOCK_LENGTH)
    {
      int64_t length = n - done < BLOCK_LENGTH ? n - done : BLOCK_LENGTH;

      first (between, (const void *[]){ from + done * from_size }, 0, length);
      second (to + done * to_size, (const void *[]){ between }, 0, length);
    }
}

/* A large integer gets a sticky bit in place of its low byte, and then fits an f32. That is rounding to
 * odd, as in core/math/half.h. */
#define STICKY(value) (((value) | (((value) &0xff) + 0xff)) & ~0xff)
#define ODD_I32(value)                                                                             \
  ((float) ((uint32_t) (value) + 0x1000000 < 0x2000000 ? (value) : STICKY (value)))
#define ODD_U32(value) ((float) ((value) < 0x1000000 ? (value) : STICKY (value)))

/* clang-format off */
GT_LOOP_1 (odd_I32, ODD_I32, GT_AS_IS, int32_t, int32_t)
GT_LOOP_1 (odd_U32, ODD_U32, GT_AS_IS, uint32_t, uint32_t)
GT_LOOP_1 (odd_I64, gt_round_to_odd_I64, GT_AS_IS, int64_t, int64_t)
GT_LOOP_1 (odd_U64, gt_round_to_odd_U64, GT_AS_IS, uint64_t, uint64_t)
GT_LOOP_1 (odd_F64, gt_round_to_odd_F64, GT_AS_IS, double, double)
GT_LOOP_1 (odd_C128, gt_round_to_odd_F64, __real__, double _Complex, double _Complex)

#define DEFINE_CLAMP(type, Element, lowest, highest) \
  GT_INLINE Element \
  clamp_one_##type (int32_t value) \
  { \
    int32_t raised = value > (lowest) ? value : (lowest); \
    return (Element) (raised < (highest) ? raised : (highest)); \
  } \
  GT_LOOP_1 (clamp_##type, clamp_one_##type, GT_AS_IS, int32_t, int32_t)
DEFINE_CLAMP (I8, int8_t, INT8_MIN, INT8_MAX)
DEFINE_CLAMP (U8, uint8_t, 0, UINT8_MAX)
DEFINE_CLAMP (I16, int16_t, INT16_MIN, INT16_MAX)
DEFINE_CLAMP (U16, uint16_t, 0, UINT16_MAX)

/* Each row has the source, the target and the two steps. An integer that f32 would round is infinite in
 * f16, so only bf16 needs it rounded to odd. */
#define CAST(from, to) table->cast[GT_##from][GT_##to]
#define BY_F32(f, from, to) f (from, to, CAST (from, F32), CAST (F32, to))
#define BY_ODD(f, from, to) f (from, to, odd_##from, CAST (F32, to))
#define BY_I32(f, from, to) f (from, to, CAST (from, I32), clamp_##to)

#define WITH_HALF(f, half, other, by_wide_integer) \
  BY_F32 (f, half, BOOL) BY_F32 (f, half, I8) BY_F32 (f, half, I16) BY_F32 (f, half, I32) BY_F32 (f, half, I64) \
  BY_F32 (f, half, U8) BY_F32 (f, half, U16) BY_F32 (f, half, U32) BY_F32 (f, half, U64) \
  BY_F32 (f, half, other) BY_F32 (f, half, F64) BY_F32 (f, half, C64) BY_F32 (f, half, C128) \
  BY_F32 (f, BOOL, half) BY_F32 (f, I8, half) BY_F32 (f, I16, half) BY_F32 (f, U8, half) BY_F32 (f, U16, half) \
  by_wide_integer (f, I32, half) by_wide_integer (f, I64, half) \
  by_wide_integer (f, U32, half) by_wide_integer (f, U64, half) \
  BY_ODD (f, F64, half) BY_F32 (f, C64, half) BY_ODD (f, C128, half)
#define TO_NARROW(f, from) BY_I32 (f, from, I8) BY_I32 (f, from, U8) BY_I32 (f, from, I16) BY_I32 (f, from, U16)
#define EACH_CAST(f) \
  WITH_HALF (f, F16, BF16, BY_F32) WITH_HALF (f, BF16, F16, BY_ODD) TO_NARROW (f, F32) TO_NARROW (f, F64)

#define DEFINE(from, to, first, second) \
  static void \
  cast_##from##_to_##to (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    run_steps (first, second, out, gt_type_size (GT_##to), inputs[0], gt_type_size (GT_##from), n); \
  }
EACH_CAST (DEFINE)
/* clang-format on */

GT_KERNEL_FILE (two_step_casts, GtLoopKernels)
{
  table = kernels;
#define ENTER(from, to, ...) kernels->cast[GT_##from][GT_##to] = cast_##from##_to_##to;
  EACH_CAST (ENTER);
  kernels->cast[GT_F16][GT_F16] = kernels->cast[GT_BF16][GT_BF16] = CAST (U16, U16);
}
