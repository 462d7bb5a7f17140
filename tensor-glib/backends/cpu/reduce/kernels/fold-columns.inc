/* The part of fold.inc that folds each column of a block. Rows are combined four at a time into an
 * array of partial results, which stays in the first level of cache. */

#define COLUMNS_ROOM (GT_REDUCE_WIDTH (sizeof (T)) + GT_COLUMNS_EXCESS / sizeof (PARTIAL))

GT_INLINE void
OF_FOLD (combine_into) (PARTIAL *partials, VECTOR x)
{
  store_bits (partials, (Bits) COMBINE ((VECTOR) load_bits (partials), x));
}

/* Combines @n_lines lines of @width elements into @partials. */
static __attribute__ ((noinline)) void
OF_FOLD (lines) (PARTIAL *partials, GtGrid lines, int64_t n_lines, int64_t width)
{
  const int64_t whole = width & -WIDTH;
  /* Memory serves four distant streams faster than four that keep starting anew. */
  const int64_t n_fours = whole > 0 ? n_lines / 4 : 0;
  const int64_t gap = n_fours * lines.row_stride;
  const int64_t last = whole > 0 ? width - WIDTH : 0;
  const Bits mask = OF_FOLD (end_lanes) (width);
  const NarrowRows narrow =
      narrow_rows (lines, n_lines, width * (int64_t) sizeof (T), WIDTH * sizeof (T));
  VECTOR rest = IDENTITIES;
  Bits copy;

  for (int64_t line = 0; line < n_fours; line++)
    {
      const T *elements = ROW (&lines, line);

#pragma GCC unroll 1
      for (int64_t i = 0; i < whole; i += WIDTH)
        OF_FOLD (combine_into) (partials + i, OF_FOLD (read_four) (elements + i, gap));
      rest = COMBINE (rest, BLEND (mask, OF_FOLD (read_four) (elements + last, gap), IDENTITIES));
    }
  for (int64_t line = 4 * n_fours; line < n_lines; line++)
    {
      const T *elements =
          (const T *) make_readable (narrow, gt_grid_at (&lines, line, 0), 1, 1, &copy).data;

#pragma GCC unroll 1
      for (int64_t i = 0; i < whole; i += WIDTH)
        OF_FOLD (combine_into) (partials + i, OF_FOLD (read) (elements + i));
      rest = COMBINE (rest, BLEND (mask, OF_FOLD (read) (elements + last), IDENTITIES));
    }
  OF_FOLD (combine_into) (partials + last, rest);
}

static __attribute__ ((noinline)) void
OF_FOLD (columns) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  /* A tall block is read as lines of several rows each. */
  const int shift =
      n_rows > GT_REDUCE_HEIGHT ? 64 - __builtin_clzll ((n_rows - 1) / GT_REDUCE_HEIGHT) : 0;
  const int64_t n_whole = n_rows >> shift << shift;
  int64_t width = n_columns << shift;
  PARTIAL *partials = results;

#pragma GCC unroll 1
  for (int64_t i = 0; i < width + WIDTH; i += WIDTH)
    store_bits (partials + i, (Bits) IDENTITIES);
  OF_FOLD (lines)
  (partials, (GtGrid){ block->data, block->row_stride * (1 << shift), 0 }, n_rows >> shift, width);
  if (n_whole < n_rows)
    OF_FOLD (lines) (partials, gt_grid_at (block, n_whole, 0), 1, (n_rows - n_whole) * n_columns);

  while (width > n_columns)
    {
      width /= 2;
#pragma GCC unroll 1
      for (int64_t i = 0; i < width; i += WIDTH)
        OF_FOLD (combine_into)
      (partials + i, BLEND (OF_FOLD (first_lanes) (gt_minimum_I64 (width - i, WIDTH)),
                            (VECTOR) load_bits (partials + width + i), IDENTITIES));
    }
}
