/* The elementary functions in f64. */

#include "backends/cpu/functions/kernels/table.h"
#include "backends/cpu/kernels/vectors.h"
#include "core/math/definitions.h"

#define TYPE_NAME F64
#include "backends/cpu/functions/kernels/functions.inc"

GT_KERNEL_FILE (functions_f64, GtElementwiseKernels) { enter (kernels); }
