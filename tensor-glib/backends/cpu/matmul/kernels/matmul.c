/* The inner loops of matrix products. Signed integers wrap just as unsigned ones do. */

#include "backends/cpu/matmul/kernels/matmul.h"

#include "backends/cpu/kernels/vectors.h"
#include "backends/cpu/matmul/kernels/bf16-pairs.h"
#include "backends/cpu/matmul/kernels/table.h"

#define TEMPLATE "backends/cpu/matmul/kernels/matmul.inc"
#define TEMPLATE_KINDS GT_UNSIGNED | GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (multipliers, GtMatmulKernels)
{
  enter_U32 (kernels);
  enter_U64 (kernels);
  enter_F32 (kernels);
  enter_F64 (kernels);
}
