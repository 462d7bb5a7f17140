#pragma once

/* The table of kernels for random numbers. */

#include "backends/cpu/kernels/kernels.h"

/* Gives the four words of each of @n counters, from @first on. It may round @n up to a batch. */
#define GT_PHILOX_BATCH 8
typedef void (*GtPhilox) (
    uint32_t *words, uint64_t key, uint64_t stream, uint64_t first, int64_t n);

typedef struct
{
  GtPhilox philox;
  /* Random words to f32 in [0, 1). */
  GtKernel to_fractions;
} GtCreateKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_CREATE_FILE(f) \
  f (philox)
/* clang-format on */
