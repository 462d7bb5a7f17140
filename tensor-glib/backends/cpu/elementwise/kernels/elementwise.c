/* A kernel for every row of the operation table and every type in its domain. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define WHEN_0(...)
#define WHEN_1(...) __VA_ARGS__
#define WHEN(condition) GT_PASTE (WHEN_, condition)

#define FIRST_SAME T
#define FIRST_PART T
#define FIRST_PREDICATE T
#define FIRST_COMPARISON T
#define FIRST_SELECTION uint8_t

#define TEMPLATE "backends/cpu/elementwise/kernels/elementwise.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (elementwise, GtElementwiseKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
