/* Finds the bins of a histogram whose edges are evenly spaced. */

#include "backends/cpu/reduce/kernels/simd.h"
#include "backends/cpu/reduce/kernels/table.h"

/* Adding this rounds a number to a whole one, which is then in the lowest bits of the sum. */
#define ROUNDER 0x1p52

GT_INLINE Vector_I64
find_codes (Vector_F64 x, GtEvenBins bins)
{
  const Vector_F64 place = (x - bins.low) * bins.per_unit;
  const Vector_F64 rounded = place + ROUNDER;
  const Vector_F64 excess = place - (rounded - ROUNDER);
  /* A true comparison is -1. */
  const Vector_I64 bin =
      (Vector_I64) ((Vector_U64) rounded & ((UINT64_C (1) << 52) - 1)) + (Vector_I64) (excess < 0);
  const Vector_I64 is_unsure = (Vector_F64) ((Vector_I64) excess & INT64_MAX) <= bins.margin;

  return ((bin + bin + 1) | is_unsure) & (Vector_I64) ((x >= bins.low) & (x <= bins.high));
}

static bool
find_bins (int64_t *codes, const double *values, int64_t n, GtEvenBins bins)
{
  const int64_t whole = n & -N_DOUBLES;
  Vector_I64 any = { 0 };

  for (int64_t i = 0; i < whole; i += N_DOUBLES)
    {
      const Vector_I64 found = find_codes (load_as_f64_F64 (values + i), bins);

      store_bits (codes + i, (Bits) found);
      any |= found;
    }
  for (int64_t i = whole; i < n; i++)
    {
      codes[i] = find_codes (values[i] - (Vector_F64){ 0 }, bins)[0];
      any |= codes[i];
    }
  return byte_flags ((Bits) (any < 0)) == 0;
}

GT_KERNEL_FILE (bins, GtReduceKernels) { kernels->find_bins = find_bins; }
