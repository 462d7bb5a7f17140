#pragma once

#include "backends/cpu/kernels/table.h"

/* The kernels of the best instruction set that the processor has and GTENSOR_CPU allows. */
const GtKernels *gt_cpu_kernels (void);

/* NULL where @op computes the signature's half type in f32. */
static inline GtKernel
gt_cpu_find_kernel (GtOp op, const GtSignature *signature)
{
  GtType last = signature->operands[gt_operations[op].arity - 1];

  if (gt_operations[op].result == GT_RESULT_COMPARISON && signature->operands[0] != last)
    return gt_cpu_kernels ()->elementwise.mixed_comparisons[op][last == GT_I64];
  return gt_cpu_kernels ()->elementwise.elementwise[op][last];
}
