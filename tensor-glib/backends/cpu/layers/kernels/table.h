#pragma once

/* The table of kernels for the layers of neural networks. */

#include "backends/cpu/reduce/kernels/table.h"

/* Layer normalization of rows of @n f32. If it @streams, they are whole, aligned cache lines. */
typedef struct
{
  const float *weight;
  const float *bias;
  int64_t n;
  double epsilon;
  bool streams;
} GtNormalization;

typedef struct
{
  /* Set before this table is filled in, for the kernels that build on reducers. */
  const GtReduceKernels *reduce;
  GtKernel gelu;
  void (*normalize_row) (const GtNormalization *job, float *out, const float *x);
  void (*softmax) (float *out, const float *x, int64_t n_rows, int64_t n);
  void (*mask_row) (
      float *out, const float *x, const float *bias, const uint8_t *allowed, int64_t n);
} GtLayersKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_LAYERS_FILE(f) \
  f (layers) f (softmax)
/* clang-format on */
