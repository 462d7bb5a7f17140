/* The reducers of every type but the half ones, which are reduced as f32. */

#include "backends/cpu/kernels/isa.h"
#include "core/math/definitions.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* The name of something of the fold and the type in hand, such as sum_take_rows_F32. */
#define OF_FOLD(name) GT_PASTE (GT_PASTE (FOLD, _##name##_), TYPE_NAME)

#define ROW(block, row) GT_ROW (const T, block, row)

#define TEMPLATE "backends/cpu/kernels/reduce.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

void
ISA (gt_add_reducers) (GtKernels *kernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
