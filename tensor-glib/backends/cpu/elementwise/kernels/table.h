#pragma once

/* The table of kernels for elementwise operations. */

#include "backends/cpu/kernels/kernels.h"

/* The operands of a kernel for a half type. A number is one f32 for every element of a binary one. */
typedef enum
{
  GT_ONLY_HALVES,
  GT_NUMBER_FIRST,
  GT_NUMBER_SECOND,
  GT_N_HALF_FORMS
} GtHalfOperands;

/* See elementwise/kernels/fused-run.h. */
typedef struct GtRegister GtRegister;
typedef struct GtVectorInstruction GtVectorInstruction;
typedef void (*GtFusedRun) (const GtVectorInstruction *code,
                            int length,
                            const GtRegister *registers,
                            int64_t n_rows,
                            int64_t n_columns);

/* An entry is NULL where an operation has no meaning for a type, or computes it in f32. */
typedef struct
{
  GtKernel elementwise[GT_N_OPS][GT_N_TYPES];
  /* i64 with ui64, and ui64 with i64. */
  GtKernel mixed_comparisons[GT_N_OPS][2];
  /* These read only the first element of each bound. */
  GtKernel clip_by_numbers[GT_N_TYPES];
  /* For f32 and f64, the jobs of these names, with their numbers read likewise. Rounding is to a multiple
   * of the power, and then to a fraction. */
  GtKernel round_by_power[2][GT_N_TYPES];
  GtKernel replace_specials[GT_N_TYPES];
  /* For f16, then bf16: most exact operations, without a pass through f32 in memory. */
  GtKernel halves[GT_N_OPS][2][GT_N_HALF_FORMS];
  GtFusedRun fused_runs[GT_N_TYPES];
} GtElementwiseKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_ELEMENTWISE_FILE(f) \
  f (elementwise) f (special_cases) f (shortcuts) f (integers) f (clip) \
  f (halves) f (half_bits) f (fused_runs)
/* clang-format on */
