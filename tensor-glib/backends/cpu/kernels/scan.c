/* Running sums and products, in the widest type of each kind. */

#include "backends/cpu/kernels/isa.h"
#include "core/math/definitions.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define TEMPLATE "backends/cpu/kernels/scan.inc"
#define TEMPLATE_KINDS GT_INTEGER | GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

#define TEMPLATE "backends/cpu/kernels/running-sum.inc"
#define TEMPLATE_KINDS GT_UNSIGNED | GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

void
ISA (gt_add_scans) (GtKernels *kernels)
{
  enter_I64 (kernels);
  enter_U64 (kernels);
  enter_F64 (kernels);
  enter_C128 (kernels);
  kernels->running_sum[GT_I64] = kernels->running_sum[GT_U64] = running_sum_U64;
  kernels->running_sum[GT_F32] = running_sum_F32;
  kernels->running_sum[GT_F64] = running_sum_F64;
  kernels->running_sum[GT_C128] = running_sum_C128;
}
