/* The mean of the f64 that aren't NaN. The @n states are those of nansum, and their counts follow
 * the rounding errors in the extras. */

GT_INLINE double *
nanmean_counts (GtStates states, int64_t n)
{
  return (double *) states.extras + n;
}

static void
nanmean_start (GtStates states, int64_t n)
{
  nansum_start_F64 (states, n);
  memset (nanmean_counts (states, n), 0, n * sizeof (double));
}

static void
nanmean_take_rows (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const double *run = ROW (block, row);
      int64_t count = 0;

      nansum_deposit_F64 (states, row, nansum_run_F64 (run, n_columns));
      for (int64_t i = 0; i < n_columns; i++)
        count += run[i] == run[i];
      nanmean_counts (states, n_rows)[row] += (double) count;
    }
}

static void
nanmean_take_columns (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  double *counts = nanmean_counts (states, n_columns);

  nansum_take_columns_F64 (states, block, n_rows, n_columns, n_seen);
  for (int64_t row = 0; row < n_rows; row++)
    {
      const double *run = ROW (block, row);

      GT_INDEPENDENT
      for (int64_t i = 0; i < n_columns; i++)
        counts[i] += run[i] == run[i] ? 1.0 : 0.0;
    }
}

static void
nanmean_merge (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  nansum_merge_F64 (states, later, n, n_seen, n_later);
  for (int64_t i = 0; i < n; i++)
    nanmean_counts (states, n)[i] += nanmean_counts (later, n)[i];
}

static void
nanmean_finish (GtStates states, int64_t n, int64_t n_seen)
{
  nansum_finish_F64 (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    ((double *) states.values)[i] /= nanmean_counts (states, n)[i];
}

static const GtReducer nanmean_reducer = { .result = GT_F64,
                                           .start = nanmean_start,
                                           .take_rows = nanmean_take_rows,
                                           .take_columns = nanmean_take_columns,
                                           .merge = nanmean_merge,
                                           .finish = nanmean_finish };
