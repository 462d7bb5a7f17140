/* The reducers of every type but the half ones, which are reduced as f32. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/kernels/transpose.h"
#include "backends/cpu/reduce/kernels/table.h"
#include "core/math/definitions.h"

/* The name of something of the fold and the type in hand, such as sum_take_rows_F32. */
#define OF_FOLD(name) GT_PASTE (GT_PASTE (FOLD, _##name##_), TYPE_NAME)

#define ROW(block, row) GT_ROW (const T, block, row)

GT_INLINE int
count_doublings (int64_t from, int64_t to)
{
  return to > from ? 64 - __builtin_clzll ((to - 1) / from) : 0;
}

#define TEMPLATE "backends/cpu/reduce/kernels/reduce.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (reducers, GtReduceKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
