/* Fills the table of kernels for one instruction set. */

#include "backends/cpu/kernels/isa.h"

void
ISA (gt_add_kernels) (GtKernels *kernels)
{
#define ADD(name) ISA (gt_add_##name) (kernels);
  GT_EACH_KERNEL_FILE (ADD);
#ifdef GT_SLEEF_SUFFIX
  ISA (gt_add_sleef) (kernels);
#endif
}
