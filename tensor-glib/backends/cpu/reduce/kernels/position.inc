/* The part of fold.inc for argmin and argmax. Finding a block's extremes is as fast as reading it,
 * and only a new best is then searched for. The states' values are positions, and their extras the
 * elements found there. */

/* NaN beats everything but an earlier NaN. This holds for numbers and for vectors. */
#define IS_BETTER(value, best) (((value) BEATS (best)) | (IS_NAN (value) & (IS_NAN (best) == 0)))

/* Where a vector holds @extremes. Any NaN matches, since the extreme is then NaN too. */
GT_INLINE Bits
OF_FOLD (match) (const T *from, VECTOR extremes)
{
  const VECTOR x = OF_FOLD (read) (from);

  return (Bits) ((x == extremes) | IS_NAN (x));
}

#define N_FLAGS FLAGS_PER_LANE (sizeof (PARTIAL))

static __attribute__ ((noinline)) int64_t
OF_FOLD (find_nan) (const T *row)
{
  int64_t i = 0;

  while (!IS_NAN (NAME (gt_load) (row[i])))
    i++;
  return i;
}

/* Finds the first place of a row's @extreme. A whole vector must be readable there. */
GT_INLINE int64_t
OF_FOLD (find) (const T *row, int64_t n, PARTIAL extreme)
{
  const VECTOR wanted = extreme - (VECTOR){ 0 };
  const int64_t last = n - WIDTH;

  if (IS_NAN (extreme))
    return OF_FOLD (find_nan) (row);
  if (last <= 0)
    return __builtin_ctzll (OF_VALUES (equal_flags) (OF_FOLD (read) (row), wanted)) / N_FLAGS;
  /* Branches here are hard to predict, so there is only one for a whole word of flags. */
  for (int64_t next = 0;; next += 64 / N_FLAGS)
    {
      const int64_t first = gt_minimum_I64 (next, last);
      uint64_t flags = 0;

#pragma GCC unroll 8
      for (int64_t offset = 0; offset < 64 / N_FLAGS; offset += WIDTH)
        {
          const int64_t i = gt_minimum_I64 (offset, last - first);

          flags |= OF_VALUES (equal_flags) (OF_FOLD (read) (row + first + i), wanted)
                   << i * N_FLAGS;
        }
      if (flags != 0)
        return first + __builtin_ctzll (flags) / N_FLAGS;
    }
}

#if KIND == GT_REAL
/* Longer rows are searched as fast one at a time. */
#define MAX_SHORT_ROW 112
#define SECTION_LENGTH (SECTION_SIZE / (int) sizeof (T))

/* Reads a section of each of WIDTH rows, and gives a vector for each of its columns. */
GT_INLINE void
OF_FOLD (read_columns) (VECTOR *columns, GtGrid rows)
{
  Vector_F32 x[SECTION_LENGTH];

  FOR_UNROLLED (row, SECTION_LENGTH)
    columns[row] = (VECTOR) load_sections (rows.data + row * rows.row_stride,
                                           SECTION_LENGTH * rows.row_stride);
  FOR_UNROLLED (round, SECTION_LENGTH / 2)
    {
      FOR_UNROLLED (i, SECTION_LENGTH)
        x[i] = (Vector_F32) columns[i];
      FOR_UNROLLED (i, SECTION_LENGTH)
        columns[i] = (VECTOR) alternate (x[2 * i % SECTION_LENGTH], x[2 * i % SECTION_LENGTH + 1],
                                         sizeof (T), 2 * i / SECTION_LENGTH);
    }
}

/* Searches WIDTH short rows in one pass, with a lane for each. Gives false if they may hold a NaN,
 * which their sum tells. */
GT_INLINE bool
OF_FOLD (search_group) (int64_t *positions, GtGrid rows, int64_t n_columns)
{
  typedef GT_PASTE (Vector_I, BITS) Numbers;
  VECTOR best = IDENTITIES;
  Numbers found = { 0 };
  VECTOR sum = { 0 };

#pragma GCC unroll 1
  for (int64_t next = 0; next < n_columns; next += SECTION_LENGTH)
    {
      /* The last section overlaps the one before, whose columns can't win a second time. */
      const int64_t first = gt_maximum_I64 (gt_minimum_I64 (next, n_columns - SECTION_LENGTH), 0);
      const Numbers number = (Numbers){ 0 } + (int32_t) first;
      VECTOR columns[SECTION_LENGTH];

      prefetch_ahead (ROW (&rows, 0) + next * WIDTH, SECTION_LENGTH * sizeof (VECTOR));
      OF_FOLD (read_columns)
      (columns, (GtGrid){ (char *) (ROW (&rows, 0) + first), rows.row_stride, 0 });
      FOR_UNROLLED (i, SECTION_LENGTH)
        if (i < n_columns)
          {
            const Numbers wins = (Numbers) (columns[i] BEATS best);

            found =
                (Numbers) vector_max_I32 ((Vector_I32) (wins & (number + i)), (Vector_I32) found);
            best = GT_PASTE (GT_PASTE (plain_, FOLD), GT_PASTE (_F, BITS)) (columns[i], best);
            sum += columns[i];
          }
    }
  for (int64_t row = 0; row < WIDTH; row += N_DOUBLES)
    store_bits (positions + row, (Bits) GT_PASTE (load_as_u64_I, BITS) (
                                     (const void *) ((const char *) &found + row * sizeof (T))));
  return byte_flags ((Bits) IS_NAN (sum)) == 0;
}

/* Gives how many of the first rows it has searched. */
static __attribute__ ((noinline)) int64_t
OF_FOLD (search_short_rows) (int64_t *positions, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  const NarrowRows narrow =
      narrow_rows (block, n_rows, n_columns * (int64_t) sizeof (T), SECTION_SIZE);
  const int64_t n_readable =
      n_columns < SECTION_LENGTH ? count_readable_rows (narrow, block, n_rows) : n_rows;
  int64_t row = 0;

  while (n_columns <= MAX_SHORT_ROW && row + WIDTH <= n_readable
         && OF_FOLD (search_group) (positions + row, gt_grid_at (&block, row, 0), n_columns))
    row += WIDTH;
  return row;
}
#undef SECTION_LENGTH
#endif

/* Finds the positions of the rows' @extremes. */
static __attribute__ ((noinline)) void
OF_FOLD (find_in_rows) (
    int64_t *positions, const PARTIAL *extremes, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  const NarrowRows narrow =
      narrow_rows (block, n_rows, n_columns * (int64_t) sizeof (T), WIDTH * sizeof (T));
  Bits copy;

  for (int64_t row = 0; row < n_rows; row++, block.data += block.row_stride)
    {
      const char *elements = block.data;

      if (__builtin_expect (narrow.end - elements < narrow.read_size, false))
        elements = make_readable (narrow, block, 1, 1, &copy).data;
      positions[row] = OF_FOLD (find) ((const T *) elements, n_columns, extremes[row]);
    }
}

GT_INLINE void
OF_FOLD (offer) (GtStates states, int64_t i, PARTIAL value, int64_t position)
{
  int64_t *positions = states.values;
  PARTIAL *best = states.extras;
  bool wins = IS_BETTER (value, best[i]);

  positions[i] = wins ? position : positions[i];
  best[i] = wins ? value : best[i];
}

static void
OF_FOLD (position_start) (GtStates states, int64_t n)
{
  memset (states.values, 0, n * sizeof (int64_t));
  OF_FOLD (start) ((GtStates){ states.extras, NULL }, n);
}

static void
OF_FOLD (position_rows) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  /* The rows are searched while they are still in the first level of cache. */
  const int64_t step = n_columns * sizeof (T) <= 128 ? ROWS_AT_ONCE : GROUP;
  PARTIAL extremes[ROWS_AT_ONCE];
  int64_t first = 0;

#if KIND == GT_REAL
  first = OF_FOLD (search_short_rows) (results, *block, n_rows, n_columns);
#endif
  for (; first < n_rows; first += step)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, step);
      const GtGrid rows = gt_grid_at (block, first, 0);

      OF_FOLD (rows) (extremes, &rows, n, n_columns);
      OF_FOLD (find_in_rows) ((int64_t *) results + first, extremes, rows, n, n_columns);
    }
}

static void
OF_FOLD (position_take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  PARTIAL extremes[ROWS_AT_ONCE];

  for (int64_t row = 0; row < n_rows; row++)
    for (int64_t first = 0; first < n_columns;)
      {
        const Runs runs = cut_runs (ROW (block, row) + first, n_columns - first, sizeof (T));
        PARTIAL *best = (PARTIAL *) states.extras + row;
        int64_t *position = (int64_t *) states.values + row;
        int64_t winner = -1;

        OF_FOLD (rows) (extremes, &runs.grid, runs.n, runs.length);
        for (int64_t i = 0; i < runs.n; i++)
          if (IS_BETTER (extremes[i], *best))
            *best = extremes[winner = i];
        if (winner >= 0)
          {
            OF_FOLD (find_in_rows)
            (position, best, gt_grid_at (&runs.grid, winner, 0), 1, runs.length);
            *position += n_seen + first + winner * runs.length;
          }
        first += runs.n * runs.length;
      }
}

static void
OF_FOLD (position_take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  /* The numbers of rows, in lanes as wide as the extremes. */
  typedef __typeof__ (((VECTOR){ 0 } < (VECTOR){ 0 })[0]) Number;
  typedef VECTOR_OF (Number) Numbers;
  _Alignas(64) Number found[COLUMNS_ROOM];
  _Alignas(64) PARTIAL extremes[COLUMNS_ROOM];
  Bits copies[GT_REDUCE_HEIGHT];
  const GtGrid rows = make_readable (
      narrow_rows (*block, n_rows, n_columns * (int64_t) sizeof (T), WIDTH * sizeof (T)), *block,
      n_rows, n_rows, copies);

  OF_FOLD (columns) (extremes, block, n_rows, n_columns);
  for (int64_t next = 0; next < n_columns; next += WIDTH)
    {
      const int64_t i = gt_maximum_I64 (gt_minimum_I64 (next, n_columns - WIDTH), 0);
      const VECTOR wanted = (VECTOR) load_bits (extremes + i);
      const VECTOR best =
          n_columns >= WIDTH ? (VECTOR) load_bits ((PARTIAL *) states.extras + i) : IDENTITIES;
      Numbers number = (Numbers){ 0 } + (Number) n_rows;
      Numbers first = { 0 };

      if (byte_flags ((Bits) IS_BETTER (wanted, best)) != 0)
#pragma GCC unroll 2
        for (int64_t row = n_rows - 1; row >= 0; row--)
          {
            number -= 1;
            first = BLEND (OF_FOLD (match) (ROW (&rows, row) + i, wanted), number, first);
          }
      store_bits (found + i, (Bits) first);
    }
  GT_INDEPENDENT
  for (int64_t i = 0; i < n_columns; i++)
    OF_FOLD (offer) (states, i, extremes[i], n_seen + found[i]);
}

static void
OF_FOLD (position_merge) (
    GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later)
{
  const PARTIAL *extremes = later.extras;
  const int64_t *positions = later.values;

  for (int64_t i = 0; i < n; i++)
    {
      /* Merges are too rare to be worth a vectorised loop. */
      SETTLE_SCALAR (i);
      OF_FOLD (offer) (states, i, extremes[i], n_seen + positions[i]);
    }
}

SETS_UP GtReducer
OF_FOLD (position_reducer) (void)
{
  return (GtReducer){ .result = GT_I64,
                      .needs_order = true,
                      .start = OF_FOLD (position_start),
                      .take_rows = OF_FOLD (position_take_rows),
                      .take_columns = OF_FOLD (position_take_columns),
                      .merge = OF_FOLD (position_merge),
                      .folded = GT_I64,
                      .fold_rows = OF_FOLD (position_rows) };
}
