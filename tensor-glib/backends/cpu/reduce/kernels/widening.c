/* Sums of f32 rows that are accumulated in f64, converting as they read. */

#include "backends/cpu/kernels/widening.h"
#include "backends/cpu/reduce/kernels/table.h"

#define ROWS_AT_ONCE 64

static GtTake add_totals;

GT_INLINE double
sum_run (const float *run, int64_t n)
{
  GtWide lanes[GT_N_WIDE_VECTORS];
  int64_t i = 0;
  double sum;

  gt_clear_lanes (lanes);
  for (; i + GT_N_WIDE_LANES <= n; i += GT_N_WIDE_LANES)
#pragma GCC unroll 8
    for (int64_t j = 0; j < GT_N_WIDE_VECTORS; j++)
      lanes[j] += gt_load_widened (run + i + j * GT_WIDE_WIDTH);
  for (sum = gt_sum_lanes (lanes); i < n; i++)
    sum += run[i];
  return sum;
}

static void
take_rows (GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  double totals[ROWS_AT_ONCE];

  for (int64_t first = 0; first < n_rows; first += ROWS_AT_ONCE)
    {
      int64_t n = n_rows - first < ROWS_AT_ONCE ? n_rows - first : ROWS_AT_ONCE;

      for (int64_t row = 0; row < n; row++)
        totals[row] = sum_run (GT_ROW (float, block, first + row), n_columns);
      add_totals ((GtStates){ (double *) states.values + first, (double *) states.extras + first },
                  &(GtGrid){ (char *) totals, 0, sizeof *totals }, 1, n, n_seen);
    }
}

GT_KERNEL_FILE (widening, GtReduceKernels)
{
  add_totals = kernels->reducers[GT_REDUCE_SUM][GT_F64].take_columns;
  kernels->take_narrow_rows[GT_REDUCE_SUM][GT_F32] = take_rows;
  kernels->take_narrow_rows[GT_REDUCE_MEAN][GT_F32] = take_rows;
}
