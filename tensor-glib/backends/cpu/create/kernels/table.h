#pragma once

/* The table of kernels for random numbers and ramps. */

#include "backends/cpu/kernels/kernels.h"

/* Gives the four words of each of @n counters, from @first on. It may round @n up to a batch. */
#define GT_PHILOX_BATCH 32
typedef void (*GtPhilox) (
    uint32_t *words, uint64_t key, uint64_t stream, uint64_t first, int64_t n);

typedef struct
{
  GtPhilox philox;
  /* Random words to f32 in [0, 1), and pairs of them to f64. */
  GtKernel to_fractions;
  GtKernel to_wide_fractions;
  /* Set @n elements to @start + i * @step, for i from @first on. */
  void (*ramp_integers) (uint64_t *out, uint64_t start, uint64_t step, int64_t first, int n);
  void (*ramp_words) (uint32_t *out, uint32_t start, uint32_t step, int64_t first, int n);
  void (*ramp_reals) (double *out, double start, double step, int64_t first, int n);
  /* The same for complex numbers, as pairs of parts. */
  void (*ramp_pairs) (
      double *out, const double start[2], const double step[2], int64_t first, int n);
} GtCreateKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_CREATE_FILE(f) \
  f (philox) f (ramps)
/* clang-format on */
