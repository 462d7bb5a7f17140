/* Clipping, rounding and replacing by a few numbers, which stay in registers. A general kernel would read
 * a row of copies of each. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define EACH_TYPE(f) f (I8) f (I16) f (I32) f (I64) f (U8) f (U16) f (U32) f (U64) f (F32) f (F64)

/* A kernel that gives @value for each a[i], with the numbers b and c. */
#define BY_NUMBERS(kernel, Element, value)                                                         \
  static void kernel (void *out, const void *const *inputs, unsigned repeated, int64_t n)          \
  {                                                                                                \
    const Element *a = inputs[0];                                                                  \
    const Element b = *(const Element *) inputs[1];                                                \
    const Element c = *(const Element *) inputs[2];                                                \
    GT_EACH_ELEMENT (value);                                                                       \
  }

#define DEFINE(type)                                                                               \
  BY_NUMBERS (clip_##type, GT_TRAITS_##type (GT_PICK_ELEMENT), gt_clip_##type (a[i], b, c))
EACH_TYPE (DEFINE)

/* ops/elementwise/clean.c has these as formulas, which give the same bits, and explains them. */
#define DEFINE_REAL(type, Real)                                                                    \
  GT_INLINE Real round_##type (Real x, Real power, Real limit, bool has_fraction)                  \
  {                                                                                                \
    const Real p = has_fraction ? x * power : x / power;                                           \
    const Real lost = has_fraction ? gt_fma_##type (x, power, -p) : gt_fma_##type (-p, power, x);  \
    const Real near = gt_round_##type (p);                                                         \
    const Real rest = p - near;                                                                    \
    const bool goes_on = (gt_abs_##type (rest) == (Real) 0.5) & (rest * lost > 0);                 \
    const Real whole = goes_on ? near + 2 * rest : near;                                           \
    const Real rounded = has_fraction ? whole / power : whole * power;                             \
    return gt_abs_##type (p) < limit ? rounded : x;                                                \
  }                                                                                                \
  GT_INLINE Real replace_##type (Real x, Real unknown, Real high, Real low)                        \
  {                                                                                                \
    const Real lowered = x == INFINITY ? high : x;                                                 \
    const Real bounded = x == -INFINITY ? low : lowered;                                           \
    return x != x ? unknown : bounded;                                                             \
  }                                                                                                \
  BY_NUMBERS (round_to_multiple_##type, Real, round_##type (a[i], b, c, false))                    \
  BY_NUMBERS (round_to_fraction_##type, Real, round_##type (a[i], b, c, true))                     \
  BY_NUMBERS (replace_specials_##type, Real, replace_##type (a[i], b, c, -c))
DEFINE_REAL (F32, float)
DEFINE_REAL (F64, double)

GT_KERNEL_FILE (clip, GtElementwiseKernels)
{
#define ENTER(type) kernels->clip_by_numbers[GT_##type] = clip_##type;
  EACH_TYPE (ENTER);
#define ENTER_REAL(type)                                                                           \
  kernels->round_by_power[0][GT_##type] = round_to_multiple_##type;                                \
  kernels->round_by_power[1][GT_##type] = round_to_fraction_##type;                                \
  kernels->replace_specials[GT_##type] = replace_specials_##type
  ENTER_REAL (F32);
  ENTER_REAL (F64);
}
