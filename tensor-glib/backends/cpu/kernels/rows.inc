/* Sums, extremes and their positions along rows of f32 or f64, in AVX2. Each row is folded into one
 * vector, and several rows' vectors are then folded side by side, so short rows cost little. */

typedef T NAME (Vector) __attribute__ ((vector_size (32), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define WIDTH ((int64_t) (32 / sizeof (T)))
#define N_CHAINS 8
#define ROWS_AT_ONCE 128
#define N_STREAMS 4
#define SHORT_ROW (2 * WIDTH * N_CHAINS)

#undef INTRINSIC
#if BITS == 32
#define INTRINSIC(name) _mm256_##name##_ps
#else
#define INTRINSIC(name) _mm256_##name##_pd
#endif

GT_INLINE VECTOR
NAME (identity) (GtReduction fold)
{
  return (VECTOR){ 0 }
         + (fold == GT_REDUCE_SUM   ? 0
            : fold == GT_REDUCE_MIN ? (T) INFINITY
                                    : (T) -INFINITY);
}

GT_INLINE VECTOR
NAME (combine) (GtReduction fold, VECTOR a, VECTOR b)
{
  if (fold == GT_REDUCE_SUM)
    return a + b;
  return fold == GT_REDUCE_MIN ? INTRINSIC (min) (a, b) : INTRINSIC (max) (a, b);
}

/* The instructions for extremes may drop a NaN, so those are noted apart. */
GT_INLINE VECTOR
NAME (combine_new) (GtReduction fold, VECTOR a, VECTOR b, VECTOR *nans)
{
  if (fold != GT_REDUCE_SUM)
    *nans = INTRINSIC (or) (*nans, INTRINSIC (cmp) (a, b, _CMP_UNORD_Q));
  return NAME (combine) (fold, a, b);
}

/* The mask of the first @n lanes. */
GT_INLINE __m256i
NAME (first_lanes) (int64_t n)
{
  return _mm256_cmpgt_epi32 (_mm256_set1_epi32 ((int) n * (BITS / 32)),
                             _mm256_setr_epi32 (0, 1, 2, 3, 4, 5, 6, 7));
}

/* How to read what is left of a row after its whole vectors. Masked loads are slow, so unless that
 * would leave the block, a whole vector is read: the row's last, or one that starts a short row. */
typedef struct
{
  __m256i mask;
  int64_t start;
  bool is_masked;
} NAME (Tail);

GT_INLINE
NAME (Tail) NAME (tail) (int64_t n_columns, bool may_overrun)
{
  if (n_columns >= WIDTH)
    return (NAME (Tail)){ ~NAME (first_lanes) (WIDTH - n_columns % WIDTH), n_columns - WIDTH,
                          false };
  return (NAME (Tail)){ NAME (first_lanes) (n_columns), 0, !may_overrun };
}

GT_INLINE VECTOR
NAME (load_tail) (GtReduction fold, const T *row, NAME (Tail) tail, VECTOR *nans)
{
  VECTOR x;

  if (tail.is_masked)
    x = INTRINSIC (maskload) (row, tail.mask);
  else
    x = *(const VECTOR *) (row + tail.start);
  if (fold == GT_REDUCE_SUM)
    return INTRINSIC (and) (x, (VECTOR) tail.mask);
  x = INTRINSIC (blendv) (NAME (identity) (fold), x, (VECTOR) tail.mask);
  *nans = INTRINSIC (or) (*nans, (VECTOR) (x != x));
  return x;
}

/* Only a sum needs a second chain: two extremes are compared with each other first. */
GT_INLINE void
NAME (fold_pair) (GtReduction fold, VECTOR *chain, VECTOR *second, const VECTOR *pair, VECTOR *nans)
{
  if (fold == GT_REDUCE_SUM)
    {
      *chain += pair[0];
      *second += pair[1];
    }
  else
    *chain = NAME (combine) (fold, *chain, NAME (combine_new) (fold, pair[0], pair[1], nans));
}

GT_INLINE VECTOR
NAME (fold_long_run) (GtReduction fold, const VECTOR *run, int64_t n_steps, VECTOR *nans)
{
  VECTOR chains[N_CHAINS];

  for (int i = 0; i < N_CHAINS; i++)
    chains[i] = NAME (identity) (fold);
  for (; n_steps > 0; n_steps--, run += N_CHAINS)
    {
#pragma GCC unroll 4
      for (int i = 0; i < N_CHAINS; i += 2)
        NAME (fold_pair) (fold, &chains[i], &chains[i + 1], run + i, nans);
    }
#pragma GCC unroll 3
  for (int level = 2; level >= (fold == GT_REDUCE_SUM ? 0 : 1); level--)
#pragma GCC unroll 4
    for (int i = 0; i < 1 << level; i += fold == GT_REDUCE_SUM ? 1 : 2)
      chains[i] = NAME (combine) (fold, chains[i], chains[i + (1 << level)]);
  return chains[0];
}

/* Lane i of the result is the fold of the lanes of x[i]. */
GT_INLINE VECTOR
NAME (fold_lanes) (GtReduction fold, const VECTOR *x)
{
  VECTOR halves[2];

#pragma GCC unroll 2
  for (int half = 0; half < 2; half++, x += WIDTH / 2)
    {
      VECTOR pair = NAME (combine) (fold, INTRINSIC (unpacklo) (x[0], x[1]),
                                    INTRINSIC (unpackhi) (x[0], x[1]));
#if BITS == 32
      VECTOR next = NAME (combine) (fold, INTRINSIC (unpacklo) (x[2], x[3]),
                                    INTRINSIC (unpackhi) (x[2], x[3]));

      pair = NAME (combine) (fold, _mm256_shuffle_ps (pair, next, 0x44),
                             _mm256_shuffle_ps (pair, next, 0xee));
#endif
      halves[half] = pair;
    }
  return NAME (combine) (fold, INTRINSIC (blend) (halves[0], halves[1], BITS == 32 ? 0xf0 : 0xc),
                         INTRINSIC (permute2f128) (halves[0], halves[1], 0x21));
}

/* Folds up to a vector's worth of short rows, in step. If @positions isn't NULL, it gets where in each
 * row the result first is. */
GT_INLINE VECTOR
NAME (fold_short_rows) (GtReduction fold,
                        GtGrid block,
                        int64_t n_rows,
                        int64_t n_vectors,
                        NAME (Tail) tail,
                        VECTOR *positions,
                        VECTOR *nans)
{
  const VECTOR nowhere = NAME (identity) (GT_REDUCE_MIN);
  const T *rows[WIDTH];
  VECTOR x[WIDTH];
  VECTOR lanes;
  VECTOR results;

#pragma GCC unroll 8
  for (int row = 0; row < WIDTH; row++)
    rows[row] = ROW (&block, row < n_rows ? row : 0);

#pragma GCC unroll 8
  for (int row = 0; row < WIDTH; row++)
    x[row] = NAME (load_tail) (fold, rows[row], tail, nans);
#pragma GCC unroll 1
  for (int64_t i = 0; i < n_vectors; i++)
#pragma GCC unroll 8
    for (int row = 0; row < WIDTH; row++)
      x[row] = NAME (combine_new) (fold, x[row], ((const VECTOR *) rows[row])[i], nans);
  results = NAME (fold_lanes) (fold, x);
  if (positions == NULL)
    return results;

  *positions = results;
  for (int lane = 0; lane < WIDTH; lane++)
    lanes[lane] = (T) lane;
#define PLACE(vector, first, otherwise)                                                            \
  INTRINSIC (blendv) (otherwise, lanes + (T) (first), (VECTOR) ((vector) == ((T *) positions)[row]))
#pragma GCC unroll 8
  for (int row = 0; row < WIDTH; row++)
    x[row] = PLACE (NAME (load_tail) (fold, rows[row], tail, &(VECTOR){ 0 }), tail.start, nowhere);
#pragma GCC unroll 1
  for (int64_t i = n_vectors - 1; i >= 0; i--)
#pragma GCC unroll 8
    for (int row = 0; row < WIDTH; row++)
      x[row] = PLACE (((const VECTOR *) rows[row])[i], i * WIDTH, x[row]);
  *positions = NAME (fold_lanes) (GT_REDUCE_MIN, x);
  return results;
}

GT_INLINE VECTOR
NAME (fold_long_row) (GtReduction fold, const T *row, int64_t n_columns, VECTOR *nans)
{
  const int64_t n_steps = n_columns / WIDTH / N_CHAINS;
  VECTOR x =
      NAME (combine) (fold, NAME (load_tail) (fold, row, NAME (tail) (n_columns, false), nans),
                      NAME (fold_long_run) (fold, (const VECTOR *) row, n_steps, nans));

#pragma GCC unroll 1
  for (int64_t i = n_steps * N_CHAINS; i < n_columns / WIDTH; i++)
    x = NAME (combine_new) (fold, x, ((const VECTOR *) row)[i], nans);
  return x;
}

/* Gives false if an extreme met a NaN. The outputs have room for a whole number of vectors, and
 * @positions is filled in only for short rows. */
GT_INLINE bool
NAME (fold_rows) (
    GtReduction fold, T *results, T *positions, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  VECTOR nans = { 0 };
  int64_t first = 0;

  /* Whole groups of short rows, with enough after them to read past their ends. */
  for (; n_columns < SHORT_ROW && first + WIDTH < n_rows
         && (n_rows - first - WIDTH) * block.row_stride >= (int64_t) sizeof (VECTOR);
       first += WIDTH)
    *(VECTOR *) (results + first) =
        NAME (fold_short_rows) (fold, gt_grid_at (&block, first, 0), WIDTH, n_columns / WIDTH,
                                NAME (tail) (n_columns, true),
                                positions != NULL ? (VECTOR *) (positions + first) : NULL, &nans);

  for (; first < n_rows; first += WIDTH)
    {
      int64_t n = n_rows - first < WIDTH ? n_rows - first : WIDTH;
      VECTOR folded[WIDTH];

      if (n_columns < SHORT_ROW)
        {
          *(VECTOR *) (results + first) = NAME (fold_short_rows) (
              fold, gt_grid_at (&block, first, 0), n, n_columns / WIDTH,
              NAME (tail) (n_columns, false),
              positions != NULL ? (VECTOR *) (positions + first) : NULL, &nans);
          continue;
        }
      for (int row = 0; row < WIDTH; row++)
        folded[row] = row < n
                          ? NAME (fold_long_row) (fold, ROW (&block, first + row), n_columns, &nans)
                          : NAME (identity) (fold);
      *(VECTOR *) (results + first) = NAME (fold_lanes) (fold, folded);
    }
  return INTRINSIC (movemask) (nans) == 0;
}

/* Finds a number that is known to be in the run, with one branch for every 64 elements. */
GT_INLINE int64_t
NAME (find_number) (const T *run, int64_t n, T value)
{
  const VECTOR wanted = value - (VECTOR){ 0 };
  const int64_t whole = n - n % WIDTH;

  for (int64_t first = 0;; first += 64)
    {
      int64_t end = first + 64 < whole ? first + 64 : whole;
      uint64_t matches = 0;

#pragma GCC unroll 1
      for (int64_t i = first; i < end; i += WIDTH)
        matches |=
            (uint64_t) INTRINSIC (movemask) ((VECTOR) (*(const VECTOR *) (run + i) == wanted))
            << (i - first);
      if (end < first + 64)
        matches |= (uint64_t) INTRINSIC (movemask) (
                       (VECTOR) (INTRINSIC (maskload) (run + whole, NAME (first_lanes) (n - whole))
                                 == wanted))
                   << (whole - first);
      if (matches != 0)
        return first + __builtin_ctzll (matches);
    }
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
                    const T *positions,
                    int64_t n_rows,
                    int64_t n_seen)
{
  GT_INDEPENDENT
  for (int64_t i = 0; i < n_rows; i++)
    if (fold == GT_REDUCE_MIN)
      NAME (min_offer) (states, i, results[i], n_seen + (int32_t) positions[i]);
    else
      NAME (max_offer) (states, i, results[i], n_seen + (int32_t) positions[i]);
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
                        GtTake plain,
                        GtStates states,
                        const GtGrid *block,
                        int64_t n_rows,
                        int64_t n_columns,
                        int64_t n_seen)
{
  T results[ROWS_AT_ONCE];
  T positions[ROWS_AT_ONCE];

  for (int64_t first = 0; first < n_rows; first += ROWS_AT_ONCE)
    {
      int64_t n = n_rows - first < ROWS_AT_ONCE ? n_rows - first : ROWS_AT_ONCE;
      GtStates own = NAME (states_at) (fold, finds_position, states, first);
      GtGrid rows = gt_grid_at (block, first, 0);

      if (!NAME (fold_rows) (fold, results, finds_position ? positions : NULL, rows, n, n_columns))
        plain (own, &rows, n, n_columns, n_seen);
      else if (finds_position && n_columns < SHORT_ROW)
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
  /* With two chains a row, this many make each as long as in a whole run. */
  const int64_t step = (int64_t) GT_REDUCE_RUN * 2 / N_CHAINS;
  int64_t first = 0;

  for (; first + step <= n_columns; first += step)
    {
      GtGrid rows = { block.data + first * sizeof (T), block.row_stride, sizeof (T) };
      VECTOR chains[2][WIDTH];
      VECTOR nans = { 0 };
      T results[WIDTH];

      for (int row = 0; row < WIDTH; row++)
        chains[0][row] = chains[1][row] = NAME (identity) (fold);
#pragma GCC unroll 1
      for (int64_t i = 0; i < step / WIDTH; i += 2)
#pragma GCC unroll 4
        for (int row = 0; row < N_STREAMS; row++)
          NAME (fold_pair)
      (fold, &chains[0][row], &chains[1][row], GT_ROW (const VECTOR, &rows, row) + i, &nans);
      for (int row = 0; row < N_STREAMS; row++)
        chains[0][row] = NAME (combine) (fold, chains[0][row], chains[1][row]);
      *(VECTOR *) results = NAME (fold_lanes) (fold, chains[0]);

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
    NAME (take_in_vectors) (fold, finds_position, NAME (name##_take_rows), states, block, n_rows, n_columns, n_seen); \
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
  kernels->take_long_rows[reduction][TYPE] = NAME (name##_in_long_rows)
/* clang-format on */

DEFINE_TAKES (sum, GT_REDUCE_SUM, false, NAME (sum_reducer) (GT_F64))
DEFINE_TAKES (min, GT_REDUCE_MIN, false, NAME (min_reducer) (TYPE))
DEFINE_TAKES (max, GT_REDUCE_MAX, false, NAME (max_reducer) (TYPE))
DEFINE_TAKES (min_position, GT_REDUCE_MIN, true, NAME (min_position_reducer) ())
DEFINE_TAKES (max_position, GT_REDUCE_MAX, true, NAME (max_position_reducer) ())

static void
NAME (enter_rows) (GtKernels *kernels)
{
  ENTER_TAKES (GT_REDUCE_SUM, sum);
  ENTER_TAKES (GT_REDUCE_MEAN, sum);
  ENTER_TAKES (GT_REDUCE_MIN, min);
  ENTER_TAKES (GT_REDUCE_MAX, max);
  ENTER_TAKES (GT_REDUCE_ARGMIN, min_position);
  ENTER_TAKES (GT_REDUCE_ARGMAX, max_position);
}
