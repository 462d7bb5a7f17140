/* The part of fold.inc that folds each row of a block. A row is folded into one vector, and the
 * vectors of a group of rows are then folded side by side, which gives one vector of results. */

/* Lanes narrower than a word are folded as words until the end. */
#define UNIT (sizeof (PARTIAL) < 4 ? 4 : (int) sizeof (PARTIAL))
#define GROUP (GT_VECTOR_SIZE / UNIT)

#ifndef READ_FOUR
#define READ_FOUR(from) OF_FOLD (read_four) (from, WIDTH * sizeof (T))
#endif

GT_INLINE VECTOR
OF_FOLD (read_eight) (const T *from)
{
  prefetch_ahead (from, 8 * WIDTH * sizeof (T));
  return COMBINE (READ_FOUR (from), READ_FOUR (from + 4 * WIDTH));
}

/* Folds the elements of a row from @first on, where the row has at least a vector. @mask is its
 * end_lanes(). */
GT_INLINE VECTOR
OF_FOLD (read_rest) (const T *row, int64_t first, int64_t n, Bits mask)
{
  VECTOR x = BLEND (mask, OF_FOLD (read) (row + n - WIDTH), IDENTITIES);

#pragma GCC unroll 1
  for (; first + WIDTH <= n; first += WIDTH)
    {
      prefetch_ahead (row + first, 1);
      x = COMBINE (x, OF_FOLD (read) (row + first));
    }
  return x;
}

GT_INLINE VECTOR
OF_FOLD (read_row) (const T *row, int64_t n, Bits mask)
{
  const int64_t whole = n & -(8 * WIDTH);
  /* Two sums take turns, which halves both the latency and the rounding error. */
  VECTOR latest = IDENTITIES;
  VECTOR other = IDENTITIES;
  VECTOR rest;

#pragma GCC unroll 1
  for (int64_t i = 0; i < whole; i += 8 * WIDTH)
    {
      const VECTOR next = COMBINE (other, OF_FOLD (read_eight) (row + i));

      other = latest;
      latest = next;
    }
  rest = OF_FOLD (read_rest) (row, whole, n, mask);
  return whole > 0 ? COMBINE (latest, COMBINE (other, rest)) : rest;
}

/* Stores the first @n results of a group. */
GT_INLINE void
OF_FOLD (store_group) (PARTIAL *results, VECTOR x, int64_t n)
{
#if BITS <= 16 && KIND != GT_HALF
  if (sizeof (PARTIAL) < 4)
    {
      typedef T Elements __attribute__ ((vector_size (N_WORDS * sizeof (T))));
      Elements narrow;

      x = COMBINE (x, (VECTOR) ((Vector_U32) x >> 16));
      if (sizeof (PARTIAL) == 1)
        x = COMBINE (x, (VECTOR) ((Vector_U32) x >> 8));
      narrow = __builtin_convertvector((Vector_U32) x, Elements);
      store_first (results, &narrow, sizeof narrow, n * sizeof (T));
      return;
    }
#endif
  store_first (results, &x, sizeof x, n * sizeof (PARTIAL));
}

/* Folds a group of rows that fit a section each, several to a vector. */
GT_INLINE VECTOR
OF_FOLD (fold_sections) (GtGrid rows, Bits mask)
{
  VECTOR x[2 * SECTION_SIZE / UNIT];

  UNROLL_LANES
  for (int row = 0; row < SECTION_SIZE / UNIT; row++)
    {
      const VECTOR several =
          (VECTOR) load_sections (rows.data, SECTION_SIZE / UNIT * rows.row_stride);

      prefetch_ahead (rows.data + (int64_t) row * GT_CACHE_LINE, 1);
      x[row] = BLEND (mask, PREPARE (several), IDENTITIES);
      rows.data += rows.row_stride;
      /* GCC would keep an address for every row, most of them on the stack. */
      SETTLE_SCALAR (rows.data);
    }
  return FOLD_LANES (x, SECTION_SIZE / UNIT, UNIT, COMBINE);
}

/* Reads the last vector of the first of @rows, and moves on to the next row. */
GT_INLINE VECTOR
OF_FOLD (read_end) (GtGrid *rows, int64_t n_columns, Bits mask)
{
  const T *last = ROW (rows, 0) + gt_maximum_I64 (n_columns - WIDTH, 0);

  rows->data += rows->row_stride;
  SETTLE_SCALAR (rows->data);
  return BLEND (mask, OF_FOLD (read) (last), IDENTITIES);
}

/* Folds a whole group of short rows in registers, in the same order as read_rest() would. That takes
 * so much code that only f32 and f64 get it. */
GT_INLINE VECTOR
OF_FOLD (fold_short) (GtGrid rows, int64_t n_columns, Bits mask)
{
  GtGrid ends = rows;
  VECTOR x[2 * GROUP];

  UNROLL_LANES
  for (int row = 0; row < GROUP; row++)
    x[row] = OF_FOLD (read_end) (&ends, n_columns, mask);
#pragma GCC unroll 1
  for (int64_t i = 0; i + WIDTH <= n_columns; i += WIDTH)
    {
      const char *next = (const char *) (ROW (&rows, 0) + i);

      prefetch_ahead (ROW (&rows, 0) + i * GROUP, GROUP * WIDTH * sizeof (T));
      UNROLL_LANES
      for (int row = 0; row < GROUP; row++)
        {
          x[row] = COMBINE (x[row], OF_FOLD (read) ((const T *) next));
          next += rows.row_stride;
          SETTLE_SCALAR (next);
        }
    }
  return FOLD_LANES (x, GROUP, UNIT, COMBINE);
}

static __attribute__ ((noinline)) void
OF_FOLD (rows) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  const GtGrid all = *block;
  const int64_t size = n_columns * (int64_t) sizeof (T);
  const NarrowRows narrow = narrow_rows (all, n_rows, size, WIDTH * sizeof (T));
  const bool is_narrow = n_columns < WIDTH;
  const bool converts =
      sizeof (T) != sizeof (PARTIAL) || (KIND & GT_INTEGER && PARTIAL_TYPE == GT_F64);
  const bool fits_section = GT_VECTOR_SIZE > SECTION_SIZE && !converts && size <= SECTION_SIZE;
  const Bits mask =
      fits_section ? load_sections (ones_then_zeros (size), 0) : OF_FOLD (end_lanes) (n_columns);
  Bits copies[GROUP];
  int64_t first = 0;

  /* Whole groups of short rows take so few steps that each test in their loop would count. */
  if (KIND == GT_REAL && n_columns < 8 * WIDTH)
    {
      const int64_t n_readable = is_narrow ? count_readable_rows (narrow, all, n_rows) : n_rows;

      for (; is_narrow && fits_section && first + GROUP <= n_readable; first += GROUP)
        store_bits ((PARTIAL *) results + first,
                    (Bits) COMBINE (OF_FOLD (fold_sections) (gt_grid_at (&all, first, 0), mask),
                                    IDENTITIES));
      for (; first + GROUP <= n_readable; first += GROUP)
        store_bits (
            (PARTIAL *) results + first,
            (Bits) COMBINE (OF_FOLD (fold_short) (gt_grid_at (&all, first, 0), n_columns, mask),
                            IDENTITIES));
    }
  for (; first < n_rows; first += GROUP)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, GROUP);
      GtGrid rows = gt_grid_at (&all, first, 0);
      VECTOR x[2 * GROUP];
      VECTOR folded;

      if (is_narrow)
        rows = make_readable (narrow, rows, n, GROUP, copies);
      if (is_narrow && fits_section)
        folded = OF_FOLD (fold_sections) (rows, mask);
      else
        {
          if (is_narrow)
#pragma GCC unroll 2
            for (int64_t row = 0; row < GROUP; row++)
              x[row] = OF_FOLD (read_end) (&rows, n_columns, mask);
          else
#pragma GCC unroll 1
            for (int64_t row = 0; row < GROUP; row++)
              x[row] =
                  row < n ? OF_FOLD (read_row) (ROW (&rows, row), n_columns, mask) : IDENTITIES;
          folded = FOLD_LANES (x, GROUP, UNIT, COMBINE);
        }
      /* A sum starts from 0, and so is never -0, however many lanes the row filled. */
      OF_FOLD (store_group) ((PARTIAL *) results + first, COMBINE (folded, IDENTITIES), n);
    }
}
