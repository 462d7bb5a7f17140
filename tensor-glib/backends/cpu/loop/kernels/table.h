#pragma once

/* The table of kernels for copies and casts. */

#include "backends/cpu/kernels/kernels.h"

/* Copies elements of one size, at any strides and alignment. */
typedef void (*GtMove) (const GtGrid *to, const GtGrid *from, int64_t n_rows, int64_t n_columns);

/* The same for one row, into packed elements. */
typedef void (*GtPack) (void *to, const void *from, int64_t stride, int64_t n);

typedef struct
{
  GtKernel cast[GT_N_TYPES][GT_N_TYPES];
  /* Writes whole 64-byte lines past the caches, or is NULL. Other threads see them after the fence. */
  void (*stream) (void *to, const void *from, int64_t size);
  void (*stream_fence) (void);
  GtMove move[GT_N_TYPES];
  GtPack pack[GT_N_TYPES];
} GtLoopKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_LOOP_FILE(f) \
  f (moves) f (casts) f (vector_casts) f (two_step_casts)
/* clang-format on */
