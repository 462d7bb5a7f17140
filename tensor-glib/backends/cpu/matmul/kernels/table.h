#pragma once

/* The table of kernels for matrix products. */

#include "backends/cpu/kernels/kernels.h"

/* See matmul.h. */
typedef struct GtMultiplier GtMultiplier;

typedef struct
{
  const GtMultiplier *multipliers[GT_N_TYPES];
} GtMatmulKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_MATMUL_FILE(f) \
  f (multipliers)
/* clang-format on */
