/* The inner loops of factorizations. */

#include "backends/cpu/linalg/kernels/factor.h"

#include "backends/cpu/kernels/vectors.h"
#include "backends/cpu/linalg/kernels/table.h"

#define TEMPLATE "backends/cpu/linalg/kernels/factor.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (factorizers, GtLinalgKernels)
{
  enter_F32 (kernels);
  enter_F64 (kernels);
}
