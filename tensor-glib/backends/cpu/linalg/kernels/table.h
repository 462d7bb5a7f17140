#pragma once

/* The table of kernels for matrix factorizations. */

#include "backends/cpu/kernels/kernels.h"

/* See factor.h. */
typedef struct GtFactorizer GtFactorizer;

typedef struct
{
  const GtFactorizer *factorizers[GT_N_TYPES];
} GtLinalgKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_LINALG_FILE(f) \
  f (factorizers)
/* clang-format on */
