/* The steps of optimisers, for f32 and f64. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/layers/kernels/table.h"

#include <math.h>

#define TEMPLATE "backends/cpu/layers/kernels/update.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (update, GtLayersKernels)
{
  kernels->updates[0] = update_F32;
  kernels->updates[1] = update_F64;
}
