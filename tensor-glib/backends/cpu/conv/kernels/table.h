#pragma once

/* The table of kernels for convolution, pooling and resizing. */

#include "backends/cpu/kernels/kernels.h"

/* See window.h and blocked.h. */
typedef struct GtWindowKernels GtWindowKernels;
typedef struct GtBlockedKernels GtBlockedKernels;

typedef struct
{
  const GtWindowKernels *windows[GT_N_TYPES];
  const GtBlockedKernels *blocked[GT_N_TYPES];
} GtConvKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_CONV_FILE(f) \
  f (windows) f (blocked)
/* clang-format on */
