/* Reducers that take rows of f32 or f64 in AVX2: sums, extremes and their positions. */

#include "backends/cpu/reduce/kernels/row-vectors.inc"
#include "backends/cpu/reduce/kernels/short-rows.inc"

#define N_ACCUMULATORS 8
#define ROWS_AT_ONCE 128
#define N_STREAMS 4

/* Folds two vectors in. Only a sum needs the second accumulator, since two extremes can be compared
 * with each other first. */
GT_INLINE void
NAME (fold_pair) (GtReduction fold, VECTOR *first, VECTOR *second, const VECTOR *pair, VECTOR *nans)
{
  if (fold == GT_REDUCE_SUM)
    {
      *first += pair[0];
      *second += pair[1];
    }
  else
    *first = NAME (combine) (fold, *first, NAME (combine_new) (fold, pair[0], pair[1], nans));
}

GT_INLINE VECTOR
NAME (fold_long_run) (GtReduction fold, const VECTOR *run, int64_t n_steps, VECTOR *nans)
{
  VECTOR accumulators[N_ACCUMULATORS];

  for (int i = 0; i < N_ACCUMULATORS; i++)
    accumulators[i] = NAME (identity) (fold);
  for (; n_steps > 0; n_steps--, run += N_ACCUMULATORS)
    {
#pragma GCC unroll 4
      for (int i = 0; i < N_ACCUMULATORS; i += 2)
        NAME (fold_pair) (fold, &accumulators[i], &accumulators[i + 1], run + i, nans);
    }
#pragma GCC unroll 3
  for (int level = 2; level >= (fold == GT_REDUCE_SUM ? 0 : 1); level--)
#pragma GCC unroll 4
    for (int i = 0; i < 1 << level; i += fold == GT_REDUCE_SUM ? 1 : 2)
      accumulators[i] = NAME (combine) (fold, accumulators[i], accumulators[i + (1 << level)]);
  return accumulators[0];
}

GT_INLINE VECTOR
NAME (fold_long_row) (GtReduction fold, const T *row, int64_t n_columns, VECTOR *nans)
{
  const int64_t n_steps = n_columns / WIDTH / N_ACCUMULATORS;
  VECTOR x =
      NAME (combine) (fold, NAME (load_tail) (fold, row, NAME (tail) (n_columns, false), nans),
                      NAME (fold_long_run) (fold, (const VECTOR *) row, n_steps, nans));

#pragma GCC unroll 1
  for (int64_t i = n_steps * N_ACCUMULATORS; i < n_columns / WIDTH; i++)
    x = NAME (combine_new) (fold, x, ((const VECTOR *) row)[i], nans);
  return x;
}

/* Gives false if an extreme met a NaN. @results has room for a whole number of vectors. */
GT_INLINE bool
NAME (fold_long_rows) (
    GtReduction fold, T *results, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  VECTOR nans = { 0 };

  for (int64_t first = 0; first < n_rows; first += WIDTH)
    {
      VECTOR folded[WIDTH];

      for (int row = 0; row < WIDTH; row++)
        folded[row] = first + row < n_rows
                          ? NAME (fold_long_row) (fold, ROW (&block, first + row), n_columns, &nans)
                          : NAME (identity) (fold);
      *(VECTOR *) (results + first) = NAME (fold_lanes) (fold, folded);
    }
  return INTRINSIC (movemask) (nans) == 0;
}

GT_INLINE void
NAME (deposit_rows) (GtReduction fold, GtStates states, const T *results, int64_t n_rows)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n_rows; i++)
    (fold == GT_REDUCE_SUM   ? NAME (sum_deposit) (states, i, results[i])
     : fold == GT_REDUCE_MIN ? NAME (min_deposit) (states, i, results[i])
                             : NAME (max_deposit) (states, i, results[i]));
}

GT_INLINE void
NAME (offer_found) (GtReduction fold,
                    GtStates states,
                    const T *results,
                    const int64_t *positions,
                    int64_t n_rows,
                    int64_t n_seen)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n_rows; i++)
    if (fold == GT_REDUCE_MIN)
      NAME (min_offer) (states, i, results[i], n_seen + positions[i]);
    else
      NAME (max_offer) (states, i, results[i], n_seen + positions[i]);
}

GT_INLINE void
NAME (offer_rows) (GtReduction fold,
                   GtStates states,
                   const T *results,
                   GtGrid block,
                   int64_t n_rows,
                   int64_t n_columns,
                   int64_t n_seen)
{
  T *best = states.extras;

  for (int64_t i = 0; i < n_rows; i++)
    if (fold == GT_REDUCE_MIN ? results[i] < best[i] : results[i] > best[i])
      {
        best[i] = results[i];
        ((int64_t *) states.values)[i] =
            n_seen + NAME (find_number) (ROW (&block, i), n_columns, results[i]);
      }
}

GT_INLINE GtStates
NAME (states_at) (GtReduction fold, bool finds_position, GtStates states, int64_t i)
{
  int64_t value_size = finds_position || fold == GT_REDUCE_SUM ? 8 : sizeof (T);

  return (GtStates){ (char *) states.values + i * value_size, (T *) states.extras + i };
}

/* Rows with a NaN among them are left to @plain. */
GT_INLINE void
NAME (take_in_vectors) (GtReduction fold,
                        bool finds_position,
                        GtFoldRows fold_short_rows,
                        GtTake plain,
                        GtStates states,
                        const GtGrid *block,
                        int64_t n_rows,
                        int64_t n_columns,
                        int64_t n_seen)
{
  const bool are_short = n_columns * sizeof (T) < GT_SHORT_ROW_SIZE;
  T results[ROWS_AT_ONCE];
  int64_t positions[ROWS_AT_ONCE];
  const GtStates found = { finds_position ? (void *) positions : results, results };

  for (int64_t first = 0; first < n_rows; first += ROWS_AT_ONCE)
    {
      int64_t n = n_rows - first < ROWS_AT_ONCE ? n_rows - first : ROWS_AT_ONCE;
      GtStates own = NAME (states_at) (fold, finds_position, states, first);
      GtGrid rows = gt_grid_at (block, first, 0);

      if (are_short ? !fold_short_rows (found, &rows, n, n_columns)
                    : !NAME (fold_long_rows) (fold, results, rows, n, n_columns))
        plain (own, &rows, n, n_columns, n_seen);
      else if (finds_position && are_short)
        NAME (offer_found) (fold, own, results, positions, n, n_seen);
      else if (finds_position)
        NAME (offer_rows) (fold, own, results, rows, n, n_columns, n_seen);
      else
        NAME (deposit_rows) (fold, own, results, n);
    }
}

/* Takes N_STREAMS rows side by side. Memory serves several distant streams far faster than one. */
GT_INLINE void
NAME (take_streams) (GtReduction fold,
                     bool finds_position,
                     GtTake take,
                     GtStates states,
                     GtGrid block,
                     int64_t n_columns,
                     int64_t n_seen)
{
  /* With two accumulators a row, this many make each as long as in a whole run. */
  const int64_t step = (int64_t) GT_REDUCE_RUN * 2 / N_ACCUMULATORS;
  int64_t first = 0;

  for (; first + step <= n_columns; first += step)
    {
      GtGrid rows = { block.data + first * sizeof (T), block.row_stride, sizeof (T) };
      VECTOR accumulators[2][WIDTH];
      VECTOR nans = { 0 };
      T results[WIDTH];

      for (int row = 0; row < WIDTH; row++)
        accumulators[0][row] = accumulators[1][row] = NAME (identity) (fold);
#pragma GCC unroll 1
      for (int64_t i = 0; i < step / WIDTH; i += 2)
#pragma GCC unroll 4
        for (int row = 0; row < N_STREAMS; row++)
          NAME (fold_pair)
      (fold, &accumulators[0][row], &accumulators[1][row], GT_ROW (const VECTOR, &rows, row) + i,
       &nans);
      for (int row = 0; row < N_STREAMS; row++)
        accumulators[0][row] = NAME (combine) (fold, accumulators[0][row], accumulators[1][row]);
      *(VECTOR *) results = NAME (fold_lanes) (fold, accumulators[0]);

      if (INTRINSIC (movemask) (nans) != 0)
        take (states, &rows, N_STREAMS, step, n_seen + first);
      else if (finds_position)
        NAME (offer_rows) (fold, states, results, rows, N_STREAMS, step, n_seen + first);
      else
        NAME (deposit_rows) (fold, states, results, N_STREAMS);
    }
  block.data += first * sizeof (T);
  if (first < n_columns)
    take (states, &block, N_STREAMS, n_columns - first, n_seen + first);
}

/* A row that has no others to go with is cut into parts that go together. */
GT_INLINE void
NAME (take_long_rows) (GtReduction fold,
                       bool finds_position,
                       GtReducer reducer,
                       GtTake take_streams,
                       GtStates states,
                       const GtGrid *block,
                       int64_t n_rows,
                       int64_t n_columns,
                       int64_t n_seen)
{
  const int64_t length = n_columns / N_STREAMS;
  int64_t row = 0;

  for (; row + N_STREAMS <= n_rows; row += N_STREAMS)
    take_streams (NAME (states_at) (fold, finds_position, states, row),
                  (GtGrid[]){ gt_grid_at (block, row, 0) }, N_STREAMS, n_columns, n_seen);
  for (; row < n_rows; row++)
    {
      GtStates own = NAME (states_at) (fold, finds_position, states, row);
      GtGrid parts = { gt_grid_at (block, row, 0).data, length * (int64_t) sizeof (T), sizeof (T) };
      _Alignas(8) char memory[2][N_STREAMS * 8];
      GtStates partial = { memory[0], memory[1] };

      if (length > 0)
        {
          reducer.start (partial, N_STREAMS);
          /* No part need look for the position of what an earlier run has beaten. */
          for (int i = 0; finds_position && i < N_STREAMS; i++)
            ((T *) partial.extras)[i] = *(T *) own.extras;
          take_streams (partial, &parts, N_STREAMS, length, 0);
          for (int i = 0; i < N_STREAMS; i++)
            reducer.merge (own, NAME (states_at) (fold, finds_position, partial, i), 1,
                           n_seen + i * length, length);
        }
      parts = gt_grid_at (&parts, N_STREAMS, 0);
      if (n_columns % N_STREAMS != 0)
        reducer.take_rows (own, &parts, 1, n_columns % N_STREAMS, n_seen + N_STREAMS * length);
    }
}

/* clang-format off */
#define TAKE_PARAMETERS GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen
#define DEFINE_TAKES(name, fold, finds_position, reducer) \
  static void NAME (name##_in_vectors) (TAKE_PARAMETERS) \
  { \
    NAME (take_in_vectors) (fold, finds_position, NAME (name##_of_short_rows), NAME (name##_take_rows), \
                            states, block, n_rows, n_columns, n_seen); \
  } \
  static void NAME (name##_in_streams) (TAKE_PARAMETERS) \
  { \
    NAME (take_streams) (fold, finds_position, NAME (name##_in_vectors), states, *block, n_columns, n_seen); \
  } \
  static void NAME (name##_in_long_rows) (TAKE_PARAMETERS) \
  { \
    NAME (take_long_rows) (fold, finds_position, reducer, NAME (name##_in_streams), states, block, n_rows, n_columns, n_seen); \
  }
#define ENTER_TAKES(reduction, name) \
  kernels->reducers[reduction][TYPE].take_rows = NAME (name##_in_vectors); \
  kernels->fold_short_rows[reduction][TYPE] = NAME (name##_of_short_rows); \
  kernels->take_long_rows[reduction][TYPE] = NAME (name##_in_long_rows)
/* clang-format on */

DEFINE_TAKES (sum, GT_REDUCE_SUM, false, NAME (sum_reducer) (GT_F64))
DEFINE_TAKES (min, GT_REDUCE_MIN, false, NAME (min_reducer) (TYPE))
DEFINE_TAKES (max, GT_REDUCE_MAX, false, NAME (max_reducer) (TYPE))
DEFINE_TAKES (min_position, GT_REDUCE_MIN, true, NAME (min_position_reducer) ())
DEFINE_TAKES (max_position, GT_REDUCE_MAX, true, NAME (max_position_reducer) ())

static void
NAME (enter_rows) (GtReduceKernels *kernels)
{
  ENTER_TAKES (GT_REDUCE_SUM, sum);
  ENTER_TAKES (GT_REDUCE_MEAN, sum);
  kernels->fold_short_rows[GT_REDUCE_MEAN][TYPE] = NAME (mean_of_short_rows);
  ENTER_TAKES (GT_REDUCE_MIN, min);
  ENTER_TAKES (GT_REDUCE_MAX, max);
  ENTER_TAKES (GT_REDUCE_ARGMIN, min_position);
  ENTER_TAKES (GT_REDUCE_ARGMAX, max_position);
}
