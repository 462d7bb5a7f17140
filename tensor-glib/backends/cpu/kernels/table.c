#include "backends/cpu/kernels/isa.h"

void
ISA (gt_add_kernels) (GtKernels *kernels)
{
  ISA (gt_add_moves) (kernels);
  ISA (gt_add_casts) (kernels);
  ISA (gt_add_elementwise) (kernels);
  ISA (gt_add_special_cases) (kernels);
#ifdef GT_SLEEF_SUFFIX
  ISA (gt_add_sleef) (kernels);
#endif
  ISA (gt_add_reducers) (kernels);
}
