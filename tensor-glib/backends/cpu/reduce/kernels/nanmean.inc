/* The mean of the elements that aren't NaN, in f64. The @n states are those of nansum, and their
 * counts follow the rounding errors in the extras. */

#define FOLD numbers
#define PREPARE(x) ((VECTOR) IS_NUMBER ((VALUES) (x)) & 1)
#include "backends/cpu/reduce/kernels/count.inc"

GT_INLINE GtStates
NAME (counts_of) (GtStates states, int64_t n)
{
  return (GtStates){ (double *) states.extras + n, NULL };
}

static void
NAME (nanmean_start) (GtStates states, int64_t n)
{
  OF_F64 (nansum_start) (states, n);
  NAME (numbers_start) (NAME (counts_of) (states, n), n);
}

static void
NAME (nanmean_take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  OF_F64 (nansum_take_rows) (states, block, n_rows, n_columns, n_seen);
  NAME (numbers_take_rows) (NAME (counts_of) (states, n_rows), block, n_rows, n_columns, n_seen);
}

static void
NAME (nanmean_take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  const GtStates counts = NAME (counts_of) (states, n_columns);

  OF_F64 (nansum_take_columns) (states, block, n_rows, n_columns, n_seen);
  NAME (numbers_take_columns) (counts, block, n_rows, n_columns, n_seen);
}

static void
NAME (nanmean_merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  const GtStates counts = NAME (counts_of) (states, n);

  OF_F64 (nansum_merge) (states, later, n, n_seen, n_later);
  NAME (numbers_merge) (counts, NAME (counts_of) (later, n), n, n_seen, n_later);
}

static void
NAME (nanmean_finish) (GtStates states, int64_t n, int64_t n_seen)
{
  const int64_t *counts = NAME (counts_of) (states, n).values;

  OF_F64 (nansum_finish) (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    ((double *) states.values)[i] /= (double) counts[i];
}

static const GtReducer NAME (nanmean_reducer) = { .result = GT_F64,
                                                  .takes_tall_blocks = true,
                                                  .start = NAME (nanmean_start),
                                                  .take_rows = NAME (nanmean_take_rows),
                                                  .take_columns = NAME (nanmean_take_columns),
                                                  .merge = NAME (nanmean_merge),
                                                  .finish = NAME (nanmean_finish) };
