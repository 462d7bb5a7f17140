#pragma once

/* The table of kernels for attention. */

#include "backends/cpu/kernels/kernels.h"

/* The kernels of one type, which attention.h lists. */
typedef struct GtAttentionSteps GtAttentionSteps;

typedef struct
{
  const GtAttentionSteps *f32;
  const GtAttentionSteps *f64;
} GtAttentionKernels;

/* The files that fill it in. */
/* clang-format off */
#define GT_EACH_ATTENTION_FILE(f) \
  f (attention)
/* clang-format on */
