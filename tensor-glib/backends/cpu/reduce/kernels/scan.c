/* Running sums and products, in the widest type of each kind. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/kernels/transpose.h"
#include "backends/cpu/kernels/widening.h"
#include "backends/cpu/reduce/kernels/table.h"
#include "core/math/definitions.h"

#define N_SEGMENTS 8

#define TEMPLATE "backends/cpu/reduce/kernels/scan.inc"
#define TEMPLATE_KINDS GT_INTEGER | GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

#define TEMPLATE "backends/cpu/reduce/kernels/running-sum.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

/* Integers add in one cycle, and to the same sum in any order. */
static void
running_sum_U64 (void *out, const void *in, int64_t n, void *total)
{
  uint64_t sum = *(uint64_t *) total;

  if (out == NULL)
    for (int64_t i = 0; i < n; i++)
      sum += ((const uint64_t *) in)[i];
  else
#pragma GCC unroll 8
    for (int64_t i = 0; i < n; i++)
      ((uint64_t *) out)[i] = sum += ((const uint64_t *) in)[i];
  *(uint64_t *) total = sum;
}

GT_KERNEL_FILE (scans, GtReduceKernels)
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
