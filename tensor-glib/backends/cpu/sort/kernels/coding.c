/* From elements to the keys that order them, and back. Types of one size share their kernels. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/sort/kernels/table.h"
#include "core/math/bits.h"

#include <string.h>

#define RESTORED_BLOCK 512

#define TEMPLATE "backends/cpu/sort/kernels/coding.inc"
#define TEMPLATE_KINDS GT_SIGNED
#include "core/template/each-type.h"

GT_KERNEL_FILE (coders, GtSortKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_SIGNED
#include "core/template/each-type.h"
}
