/* Clipping between two numbers, which stay in registers. The general kernel would read a row of copies
 * of each. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define EACH_TYPE(f) f (I8) f (I16) f (I32) f (I64) f (U8) f (U16) f (U32) f (U64) f (F32) f (F64)

#define DEFINE(type)                                                                               \
  static void clip_##type (void *out, const void *const *inputs, unsigned repeated, int64_t n)     \
  {                                                                                                \
    typedef GT_TRAITS_##type (GT_PICK_ELEMENT) Element;                                            \
    const Element *a = inputs[0];                                                                  \
    const Element low = *(const Element *) inputs[1];                                              \
    const Element high = *(const Element *) inputs[2];                                             \
    GT_EACH_ELEMENT (gt_clip_##type (a[i], low, high));                                            \
  }
EACH_TYPE (DEFINE)

GT_KERNEL_FILE (clip, GtElementwiseKernels)
{
#define ENTER(type) kernels->clip_by_numbers[GT_##type] = clip_##type;
  EACH_TYPE (ENTER);
}
