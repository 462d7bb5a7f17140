/* Elementwise kernels that aren't a plain loop over one definition of core/math: comparisons of
 * mixed or complex types, nextafter of halves, and a faster path for exp in f32. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define EACH_COMPARISON(f) f (eq) f (ne) f (lt) f (le) f (gt) f (ge)

/* clang-format off */
#define DEFINE_MIXED(name) \
  GT_INLINE uint8_t name##_signed_first (int64_t a, uint64_t b) { return gt_##name##_I64 (gt_order_mixed (a, b), 0); } \
  GT_INLINE uint8_t name##_signed_last (uint64_t a, int64_t b) { return gt_##name##_I64 (0, gt_order_mixed (b, a)); } \
  GT_LOOP_2 (run_##name##_signed_first, name##_signed_first, GT_AS_IS, int64_t, uint64_t) \
  GT_LOOP_2 (run_##name##_signed_last, name##_signed_last, GT_AS_IS, uint64_t, int64_t)
EACH_COMPARISON (DEFINE_MIXED)

#define NEXTAFTER_F16(a, b) gt_half_nextafter (a, b, GT_INFINITY_F16)
#define NEXTAFTER_BF16(a, b) gt_half_nextafter (a, b, GT_INFINITY_BF16)
GT_LOOP_2 (run_nextafter_F16, NEXTAFTER_F16, GT_AS_IS, uint16_t, uint16_t)
GT_LOOP_2 (run_nextafter_BF16, NEXTAFTER_BF16, GT_AS_IS, uint16_t, uint16_t)
/* clang-format on */

/* Most data has no overflow, underflow or NaN in it. A block that is checked to have none takes a
 * shorter way to the same bits. */
#define BLOCK_LENGTH GT_CHECKED_LENGTH

GT_INLINE bool
all_within (const float *values, int64_t n, float magnitude)
{
  uint32_t largest = 0;

  for (int64_t i = 0; i < n; i++)
    {
      uint32_t bits = gt_bits_F32 (values[i]) & INT32_MAX;

      largest = bits > largest ? bits : largest;
    }
  return largest <= gt_bits_F32 (magnitude);
}

GT_INLINE void
exp_block_F32 (float *out, const float *a, int64_t n)
{
  if (all_within (a, n, GT_EXP_NORMAL_RANGE))
    {
      GT_EACH_ELEMENT (gt_exp_normal (a[i]));
    }
  else
    {
      GT_EACH_ELEMENT (gt_exp_F32 (a[i]));
    }
}

GT_LOOP_OVER_BLOCKS (run_exp_F32, exp_block_F32, float, float)

/* Comparing the parts where they lie, and then pairing the answers, needs no shuffle of floats. */
#define EACH_COMPLEX_COMPARISON(f)                                                                 \
  f (eq, C64, float) f (ne, C64, float) f (eq, C128, double) f (ne, C128, double)
#define DEFINE_COMPLEX_COMPARISON(name, type, Part)                                                \
  static void run_##name##_##type (void *result, const void *const *inputs, unsigned repeated,     \
                                   int64_t length)                                                 \
  {                                                                                                \
    const Part *a = inputs[repeated == GT_REPEATED (0)];                                           \
    const Part *b = inputs[repeated != GT_REPEATED (0)];                                           \
    Part copies[BLOCK_LENGTH];                                                                     \
    union                                                                                          \
    {                                                                                              \
      uint8_t parts[BLOCK_LENGTH];                                                                 \
      uint16_t pairs[BLOCK_LENGTH / 2];                                                            \
    } agree;                                                                                       \
    for (int64_t i = 0; repeated && i < BLOCK_LENGTH && i < 2 * length; i++)                       \
      copies[i] = b[i % 2];                                                                        \
    for (int64_t first = 0; first < length; first += BLOCK_LENGTH / 2)                             \
      {                                                                                            \
        int64_t n = length - first < BLOCK_LENGTH / 2 ? length - first : BLOCK_LENGTH / 2;         \
        const Part *other = repeated ? copies : b + 2 * first;                                     \
        uint8_t *out = (uint8_t *) result + first;                                                 \
        for (int64_t i = 0; i < 2 * n; i++)                                                        \
          agree.parts[i] = a[2 * first + i] == other[i];                                           \
        GT_EACH_ELEMENT ((uint8_t) ((agree.pairs[i] == 0x101) == (GT_OP_##name == GT_OP_eq)));     \
      }                                                                                            \
  }
/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses count of the parts. */
EACH_COMPLEX_COMPARISON (DEFINE_COMPLEX_COMPARISON)

GT_KERNEL_FILE (special_cases, GtElementwiseKernels)
{
#define ENTER_MIXED(name)                                                                          \
  kernels->mixed_comparisons[GT_OP_##name][0] = run_##name##_signed_first;                         \
  kernels->mixed_comparisons[GT_OP_##name][1] = run_##name##_signed_last;
  EACH_COMPARISON (ENTER_MIXED);

  kernels->elementwise[GT_OP_nextafter][GT_F16] = run_nextafter_F16;
  kernels->elementwise[GT_OP_nextafter][GT_BF16] = run_nextafter_BF16;

  kernels->elementwise[GT_OP_exp][GT_F32] = run_exp_F32;

#define ENTER_COMPLEX(name, type, Part)                                                            \
  kernels->elementwise[GT_OP_##name][GT_##type] = run_##name##_##type;
  EACH_COMPLEX_COMPARISON (ENTER_COMPLEX);
}
