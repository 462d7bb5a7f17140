/* The inner loops of convolution, pooling and resizing. */

#include "backends/cpu/conv/kernels/window.h"

#include "backends/cpu/conv/kernels/table.h"
#include "backends/cpu/kernels/vectors.h"

#define TEMPLATE "backends/cpu/conv/kernels/window.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (windows, GtConvKernels)
{
  enter_F32 (kernels);
  enter_F64 (kernels);
}
