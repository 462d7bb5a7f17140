/* The passes over keys that come before and after a sort. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/sort/kernels/table.h"

#define COUNTED_GROUP 8

#define TEMPLATE "backends/cpu/sort/kernels/keys.inc"
#define TEMPLATE_KINDS GT_SIGNED
#include "core/template/each-type.h"

GT_KERNEL_FILE (key_passes, GtSortKernels)
{
  enter_I32 (kernels);
  enter_I64 (kernels);
}
