/* The sum of squared deviations from the mean, of f64, with nothing that cancels. Each block is
 * measured about its own mean, and blocks are joined by the formula of Chan, Golub and LeVeque.
 * The driver, backends/cpu/reduce/reduce.c, divides the sum and takes any root. */

#include "backends/cpu/kernels/widening.h"
#include "backends/cpu/reduce/kernels/table.h"

/* A state's value is the sum, and this its extra. The mean is kept relative to the first element,
 * or a large offset would leave it too few digits. */
typedef struct
{
  double origin;
  double mean;
} Centre;

GT_INLINE void
join (GtStates states, int64_t i, double n_seen, Centre centre, double squares, double n)
{
  Centre *own = (Centre *) states.extras + i;
  double origin = n_seen > 0 ? own->origin : centre.origin;
  double distance = (centre.origin - origin) + (centre.mean - own->mean);
  double share = n / (n_seen + n);

  ((double *) states.values)[i] += squares + (n_seen * share * distance) * distance;
  *own = (Centre){ origin, own->mean + distance * share };
}

/* Sums the deviations from the origin, or the squares of those from the mean. */
#define POWER(x)                                                                                   \
  (squared ? ((x) -centre.origin - centre.mean) * ((x) -centre.origin - centre.mean)               \
           : (x) -centre.origin)

GT_INLINE double
sum_powers (const double *run, int64_t n, Centre centre, bool squared)
{
  GtWide lanes[GT_N_WIDE_VECTORS];
  double sum;
  int64_t i = 0;

  gt_clear_lanes (lanes);
  for (; i + GT_N_WIDE_LANES <= n; i += GT_N_WIDE_LANES)
    {
#pragma GCC unroll 8
      for (int j = 0; j < GT_N_WIDE_VECTORS; j++)
        lanes[j] += POWER (((const GtWide *) (run + i))[j]);
    }
  for (sum = gt_sum_lanes (lanes); i < n; i++)
    sum += POWER (run[i]);
  return sum;
}

static void
start (GtStates states, int64_t n)
{
  memset (states.values, 0, n * sizeof (double));
  memset (states.extras, 0, n * sizeof (Centre));
}

static void
take_rows (GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const double *run = GT_ROW (double, block, row);
      Centre centre = { run[0], 0 };

      centre.mean = sum_powers (run, n_columns, centre, false) / (double) n_columns;
      join (states, row, (double) n_seen, centre, sum_powers (run, n_columns, centre, true),
            (double) n_columns);
    }
}

static void
take_narrow_rows (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      GtMoments moments = gt_measure_run (GT_ROW (float, block, row), n_columns);

      join (states, row, (double) n_seen, (Centre){ moments.origin, moments.mean }, moments.squares,
            (double) n_columns);
    }
}

static void
take_columns (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  const double *origins = GT_ROW (double, block, 0);
  double means[GT_REDUCE_WIDTH (sizeof (double))];
  double squares[GT_REDUCE_WIDTH (sizeof (double))];

  memset (means, 0, n_columns * sizeof *means);
  memset (squares, 0, n_columns * sizeof *squares);
  for (int64_t row = 1; row < n_rows; row++)
    for (int64_t i = 0; i < n_columns; i++)
      means[i] += GT_ROW (double, block, row)[i] - origins[i];
  for (int64_t i = 0; i < n_columns; i++)
    means[i] /= (double) n_rows;
  for (int64_t row = 0; row < n_rows; row++)
    for (int64_t i = 0; i < n_columns; i++)
      {
        double deviation = GT_ROW (double, block, row)[i] - origins[i] - means[i];

        squares[i] += deviation * deviation;
      }
  for (int64_t i = 0; i < n_columns; i++)
    join (states, i, (double) n_seen, (Centre){ origins[i], means[i] }, squares[i],
          (double) n_rows);
}

static void
merge (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  for (int64_t i = 0; i < n; i++)
    join (states, i, (double) n_seen, ((Centre *) later.extras)[i], ((double *) later.values)[i],
          (double) n_later);
}

GT_KERNEL_FILE (deviation, GtReduceKernels)
{
  kernels->reducers[GT_REDUCE_VARIANCE][GT_F64] = (GtReducer){ .result = GT_F64,
                                                               .start = start,
                                                               .take_rows = take_rows,
                                                               .take_columns = take_columns,
                                                               .merge = merge };
  kernels->reducers[GT_REDUCE_DEVIATION][GT_F64] = kernels->reducers[GT_REDUCE_VARIANCE][GT_F64];
  kernels->take_narrow_rows[GT_REDUCE_VARIANCE][GT_F32] = take_narrow_rows;
  kernels->take_narrow_rows[GT_REDUCE_DEVIATION][GT_F32] = take_narrow_rows;
}
