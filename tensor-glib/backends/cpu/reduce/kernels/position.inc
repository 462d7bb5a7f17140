/* argmin or argmax. The includer defines FOLD and IDENTITY as for the matching fold, and BEATS as
 * the operator that a better value satisfies. The values are positions, and the extras the
 * elements found there. */

/* NaN beats everything but an earlier NaN. */
GT_INLINE bool
OF_FOLD (beats) (T value, T best)
{
  return (value BEATS best) | (NAME (gt_isnan) (value) & !NAME (gt_isnan) (best));
}

GT_INLINE void
OF_FOLD (offer) (GtStates states, int64_t i, T value, int64_t position)
{
  int64_t *positions = states.values;
  T *best = states.extras;
  bool wins = OF_FOLD (beats) (value, best[i]);

  positions[i] = wins ? position : positions[i];
  best[i] = wins ? value : best[i];
}

static void
OF_FOLD (position_start) (GtStates states, int64_t n)
{
  memset (states.values, 0, n * sizeof (int64_t));
  for (int64_t i = 0; i < n; i++)
    ((T *) states.extras)[i] = IDENTITY;
}

/* Finds a value that is known to be in the run. */
GT_INLINE int64_t
OF_FOLD (find) (const T *run, int n, T value)
{
  int first = n;

  for (int i = 0; i < n; i++)
    {
      int position = (NAME (gt_load) (run[i]) == value) | NAME (gt_isnan) (run[i]) ? i : n;

      first = position < first ? position : first;
    }
  return first;
}

/* Finding a run's extreme is as fast as reading it; only a new best is then searched for. */
static void
OF_FOLD (position_take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      T extreme = OF_FOLD (run) (ROW (block, row), n_columns);

      if (OF_FOLD (beats) (extreme, ((T *) states.extras)[row]))
        OF_FOLD (offer)
      (states, row, extreme, n_seen + OF_FOLD (find) (ROW (block, row), (int) n_columns, extreme));
    }
}

static void
OF_FOLD (position_take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *values = ROW (block, row);

      GT_INDEPENDENT
      for (int64_t i = 0; i < n_columns; i++)
        OF_FOLD (offer) (states, i, NAME (gt_load) (values[i]), n_seen + row);
    }
}

static void
OF_FOLD (position_merge) (
    GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  for (int64_t i = 0; i < n; i++)
    OF_FOLD (offer) (states, i, ((T *) later.extras)[i], n_seen + ((int64_t *) later.values)[i]);
}

static GtReducer
OF_FOLD (position_reducer) (void)
{
  return (GtReducer){ .result = GT_I64,
                      .needs_order = true,
                      .start = OF_FOLD (position_start),
                      .take_rows = OF_FOLD (position_take_rows),
                      .take_columns = OF_FOLD (position_take_columns),
                      .merge = OF_FOLD (position_merge) };
}

#undef FOLD
#undef IDENTITY
#undef BEATS
