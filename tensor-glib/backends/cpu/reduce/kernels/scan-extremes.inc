/* The running minima and maxima of one type, which is also that of their states and results. */

/* The better of the two, or @best if they tie or either is NaN. */
GT_INLINE T
NAME (better) (T best, T x, bool seeks_least)
{
  return (seeks_least ? x < best : x > best) ? x : best;
}

GT_INLINE void
NAME (scan_extreme) (T *bests,
                     const GtGrid *out,
                     const GtGrid *in,
                     int64_t n_steps,
                     int64_t n_lanes,
                     bool seeks_least)
{
  for (int64_t step = 0; step < n_steps; step++)
    {
      const T *row = ROW (in, step);
      T *results = GT_ROW (T, out, step);

      for (int64_t i = 0; i < n_lanes; i++)
        {
          const T x = NAME (gt_load) (row[i]);
          const T best = NAME (better) (bests[i], x, seeks_least);

          results[i] = bests[i] = IS_NAN (x) ? x : best;
        }
    }
}

GT_INLINE void
NAME (scan_extreme_rows) (T *state,
                          const GtGrid *out,
                          const GtGrid *in,
                          int64_t n_rows,
                          int64_t n_steps,
                          bool seeks_least)
{
  const T start = *state;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *elements = ROW (in, row);
      T *results = GT_ROW (T, out, row);
      T best = start;
      int has_nan = 0;

      /* Looking for NaN first leaves the usual loop with one instruction to wait for. */
      for (int64_t i = 0; i < n_steps; i++)
        has_nan |= IS_NAN (elements[i]);
      for (int64_t i = 0; i < n_steps && !has_nan; i++)
        results[i] = best = NAME (better) (best, NAME (gt_load) (elements[i]), seeks_least);
      for (int64_t i = 0; i < n_steps && has_nan; i++)
        results[i] = best =
            IS_NAN (elements[i]) ? elements[i] : NAME (better) (best, elements[i], seeks_least);
      *state = best;
    }
}

static void
NAME (scan_least) (GtStates states,
                   const GtGrid *out,
                   const GtGrid *in,
                   int64_t n_steps,
                   int64_t n_lanes,
                   bool restarts)
{
  NAME (scan_extreme) (states.values, out, in, n_steps, n_lanes, true);
}

static void
NAME (scan_greatest) (GtStates states,
                      const GtGrid *out,
                      const GtGrid *in,
                      int64_t n_steps,
                      int64_t n_lanes,
                      bool restarts)
{
  NAME (scan_extreme) (states.values, out, in, n_steps, n_lanes, false);
}

static void
NAME (scan_least_rows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps)
{
  NAME (scan_extreme_rows) (total.values, out, in, n_rows, n_steps, true);
}

static void
NAME (scan_greatest_rows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps)
{
  NAME (scan_extreme_rows) (total.values, out, in, n_rows, n_steps, false);
}
