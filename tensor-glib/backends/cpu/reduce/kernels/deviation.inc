/* The squared deviations of i32, f32 or f64.
 *
 * One pass sums the distances from an origin, and their squares. Taking the mean out of those cancels
 * more the further the origin is from it. f32 has digits to spare in f64, so its origin is just the
 * first element. The other types' is the mean of a sample. */

#if KIND == GT_REAL || BITS == 32

#define HAS_SPARE_DIGITS (KIND == GT_REAL && BITS == 32)

/* A row's first elements are its sample. If more than this share of its squares would cancel, the row
 * is measured again, about its mean. */
#define SAMPLE_LENGTH 64
#define MOST_CANCELLED (HAS_SPARE_DIGITS ? 15.0 / 16 : 0.25)

/* Gives the squares. The last vector starts at @last, and @mask has its lanes that count. */
GT_INLINE Vector_F64
NAME (measure_row) (
    const T *row, int64_t n, int64_t last, Bits mask, double origin, Vector_F64 *sums)
{
  Vector_F64 squares[4] = { { 0 }, { 0 }, { 0 }, { 0 } };
  Vector_F64 sum = { 0 };
  Vector_F64 end;
  int64_t i = 0;

#pragma GCC unroll 1
  for (; i + 4 * N_DOUBLES <= n; i += 4 * N_DOUBLES)
    {
      Vector_F64 distances[4];

      prefetch_ahead (row + i, 4 * N_DOUBLES * sizeof (T));
      FOR_UNROLLED (j, 4)
        {
          distances[j] = NAME (load_as_f64) (row + i + j * N_DOUBLES) - origin;
          squares[j] = VECTOR_MULADD_F64 (distances[j], distances[j], squares[j]);
        }
      sum += (distances[0] + distances[1]) + (distances[2] + distances[3]);
    }
#pragma GCC unroll 1
  for (; i + N_DOUBLES <= n; i += N_DOUBLES)
    {
      const Vector_F64 distance = NAME (load_as_f64) (row + i) - origin;

      squares[1] = VECTOR_MULADD_F64 (distance, distance, squares[1]);
      sum += distance;
    }
  end = (Vector_F64) ((Bits) (NAME (load_as_f64) (row + last) - origin) & mask);
  squares[0] = VECTOR_MULADD_F64 (end, end, squares[0]);
  *sums = sum + end;
  return (squares[0] + squares[1]) + (squares[2] + squares[3]);
}

/* Measures a group of up to N_DOUBLES rows, of which whole vectors can be read. */
static __attribute__ ((noinline)) void
NAME (measure_group) (Moments moments, GtGrid rows, int64_t n_rows, int64_t n)
{
  const int64_t last = gt_maximum_I64 (n - N_DOUBLES, 0);
  const Bits mask =
      n < N_DOUBLES ? first_bytes (n * 8) : ~first_bytes ((N_DOUBLES - (n & (N_DOUBLES - 1))) * 8);
  Vector_F64 squares[2 * N_DOUBLES];
  Vector_F64 sums[2 * N_DOUBLES];

#pragma GCC unroll 1
  for (int64_t row = 0; row < N_DOUBLES; row++)
    if (row < n_rows)
      squares[row] =
          NAME (measure_row) (ROW (&rows, row), n, last, mask, moments.origins[row], &sums[row]);
    else
      squares[row] = sums[row] = (Vector_F64){ 0 };
  store_bits (moments.sums, (Bits) FOLD_LANES (sums, (int) N_DOUBLES, 8, ADD));
  store_bits (moments.squares, (Bits) FOLD_LANES (squares, (int) N_DOUBLES, 8, ADD));
}

/* The same, with origins that it chooses. A row's result doesn't depend on the others. */
GT_INLINE void
NAME (centre_group) (Moments moments, GtGrid rows, int64_t n_rows, int64_t n)
{
  Vector_F64 sums;
  Vector_F64 means;
  Bits cancels;

  for (int64_t row = 0; row < N_DOUBLES; row++)
    moments.origins[row] = ROW (&rows, row < n_rows ? row : 0)[0];
  if (!HAS_SPARE_DIGITS)
    {
      NAME (measure_group) (moments, rows, n_rows, gt_minimum_I64 (n, SAMPLE_LENGTH));
      move_origins (moments, N_DOUBLES, gt_minimum_I64 (n, SAMPLE_LENGTH));
    }
  NAME (measure_group) (moments, rows, n_rows, n);

  sums = (Vector_F64) load_bits (moments.sums);
  means = sums / (double) n;
  cancels = (Bits) (sums * means > MOST_CANCELLED * (Vector_F64) load_bits (moments.squares));
  if (byte_flags (cancels) == 0)
    return;
  store_bits (moments.origins, (Bits) ((Vector_F64) load_bits (moments.origins)
                                       + (Vector_F64) ((Bits) means & cancels)));
  NAME (measure_group) (moments, rows, n_rows, n);
}

static void
NAME (measure_rows) (Moments moments, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  const NarrowRows narrow =
      narrow_rows (block, n_rows, n_columns * (int64_t) sizeof (T), N_DOUBLES * sizeof (T));
  Bits copies[N_DOUBLES];

  for (int64_t first = 0; first < n_rows; first += N_DOUBLES)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, N_DOUBLES);

      NAME (centre_group)
      ((Moments){ moments.origins + first, moments.sums + first, moments.squares + first },
       make_readable (narrow, gt_grid_at (&block, first, 0), n, n, copies), n, n_columns);
    }
}

static void
NAME (take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  _Alignas(64) double memory[3][ROWS_AT_ONCE];
  const Moments moments = { memory[0], memory[1], memory[2] };

  for (int64_t first = 0; n_columns <= GT_REDUCE_RUN && first < n_rows; first += ROWS_AT_ONCE)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, ROWS_AT_ONCE);

      NAME (measure_rows) (moments, gt_grid_at (block, first, 0), n, n_columns);
      join_moments (states, first, moments, n, n_seen, n_columns);
    }
  for (int64_t row = 0; n_columns > GT_REDUCE_RUN && row < n_rows; row++)
    for (int64_t first = 0; first < n_columns;)
      {
        const Runs runs = cut_runs (ROW (block, row) + first, n_columns - first, sizeof (T));

        NAME (measure_rows) (moments, runs.grid, runs.n, runs.length);
        for (int64_t i = 0; i < runs.n; i++, first += runs.length)
          join_moments (states, row, (Moments){ memory[0] + i, memory[1] + i, memory[2] + i }, 1,
                        n_seen + first, runs.length);
      }
}

/* Adds @n_rows rows, @gap apart, to the moments of the columns. */
GT_INLINE void
NAME (add_rows) (Moments moments, const T *first, int64_t gap, int n_rows, int64_t n_columns)
{
  const GtGrid rows = { (char *) first, gap, sizeof (T) };

  GT_INDEPENDENT
  for (int64_t i = 0; i < n_columns; i++)
    {
      double sum = ROW (&rows, 0)[i] - moments.origins[i];
      double square = sum * sum;

#pragma GCC unroll 8
      for (int row = 1; row < n_rows; row++)
        {
          const double distance = ROW (&rows, row)[i] - moments.origins[i];

          sum += distance;
          square = GT_MULADD_F64 (distance, distance, square);
        }
      moments.sums[i] += sum;
      moments.squares[i] += square;
    }
}

static __attribute__ ((noinline)) void
NAME (measure_columns) (Moments moments, GtGrid block, int64_t n_rows, int64_t n_columns)
{
  const int64_t n_fours = n_rows / 4;

  memset (moments.sums, 0, n_columns * sizeof (double));
  memset (moments.squares, 0, n_columns * sizeof (double));
  for (int64_t row = 0; row < n_fours; row++)
    NAME (add_rows) (moments, ROW (&block, row), n_fours * block.row_stride, 4, n_columns);
  for (int64_t row = 4 * n_fours; row < n_rows; row++)
    NAME (add_rows) (moments, ROW (&block, row), 0, 1, n_columns);
}

/* A block is so low that all of it is the sample, and that f32 can't lose more than five bits. */
static void
NAME (take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  /* The moments of this many columns fit the first level of cache. */
  enum
  {
    STRIP = 512
  };
  _Alignas(64) double memory[3][STRIP];
  const Moments moments = { memory[0], memory[1], memory[2] };

  for (int64_t first = 0; first < n_columns; first += STRIP)
    {
      const int64_t n = gt_minimum_I64 (n_columns - first, STRIP);
      const GtGrid strip = { (char *) (ROW (block, 0) + first), block->row_stride, sizeof (T) };

      for (int64_t i = 0; i < n; i++)
        moments.origins[i] = ROW (&strip, 0)[i];
      if (!HAS_SPARE_DIGITS)
        {
          NAME (measure_columns) (moments, strip, n_rows, n);
          move_origins (moments, n, n_rows);
        }
      NAME (measure_columns) (moments, strip, n_rows, n);
      join_moments (states, first, moments, n, n_seen, n_rows);
    }
}

SETS_UP void
NAME (enter) (GtReduceKernels *kernels)
{
  const GtReducer reducer = { .result = GT_F64,
                              .is_slow_on_short_rows = true,
                              .start = start,
                              .take_rows = NAME (take_rows),
                              .take_columns = NAME (take_columns),
                              .merge = merge };

  enter_reducer (kernels, GT_REDUCE_VARIANCE, TYPE, GT_F64, reducer);
  enter_reducer (kernels, GT_REDUCE_DEVIATION, TYPE, GT_F64, reducer);
}

#endif
