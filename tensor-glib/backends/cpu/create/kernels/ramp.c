/* Evenly spaced numbers. */

#include "backends/cpu/create/kernels/table.h"
#include "backends/cpu/kernels/isa.h"

static void
ramp_integers (uint64_t *out, uint64_t start, uint64_t step, int64_t first, int n)
{
  uint64_t value = start + first * step;

#pragma GCC unroll 4
  for (int i = 0; i < n; i++, value += step)
    out[i] = value;
}

static void
ramp_words (uint32_t *out, uint32_t start, uint32_t step, int64_t first, int n)
{
  uint32_t value = start + (uint32_t) first * step;

#pragma GCC unroll 4
  for (int i = 0; i < n; i++, value += step)
    out[i] = value;
}

static void
ramp_reals (double *out, double start, double step, int64_t first, int n)
{
  for (int i = 0; i < n; i++)
    out[i] = start + ((double) first + i) * step;
}

static void
ramp_pairs (double *restrict out, const double start[2], const double step[2], int64_t first, int n)
{
  for (int i = 0; i < n; i++, out += 2)
    {
      out[0] = start[0] + ((double) first + i) * step[0];
      out[1] = start[1] + ((double) first + i) * step[1];
    }
}

GT_KERNEL_FILE (ramps, GtCreateKernels)
{
  kernels->ramp_integers = ramp_integers;
  kernels->ramp_words = ramp_words;
  kernels->ramp_reals = ramp_reals;
  kernels->ramp_pairs = ramp_pairs;
}
