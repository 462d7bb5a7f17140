/* The kernel of large products, which keeps a tile of c in registers. */

#define PANEL_WIDTH (PANEL_VECTORS * WIDTH)

static void
NAME (spread) (void *panels, int64_t depth, const GtGrid *rows, int64_t n_rows, int64_t n)
{
  const GtGrid from = *rows;
  T *to = panels;
  int64_t left = 0;

  for (; left + PANEL_WIDTH <= n; left += PANEL_WIDTH, to += depth * PANEL_WIDTH)
    for (int64_t row = 0; row < n_rows; row++)
      for (int i = 0; i < PANEL_VECTORS; i++)
        AT (to + row * PANEL_WIDTH, i) = AT (GT_ROW (T, &from, row) + left, i);
  for (int64_t row = 0; row < n_rows && left < n; row++)
    for (int64_t i = 0, rest = n - left; i < PANEL_VECTORS; i++, rest -= WIDTH)
      AT (to + row * PANEL_WIDTH, i) =
          rest > 0
              ? NAME (load_first) (GT_ROW (T, &from, row) + n - rest, rest < WIDTH ? rest : WIDTH)
              : (VECTOR){ 0 };
}

/* The constants of a tile of c, which let its sums stay in registers. */
typedef struct
{
  int n_rows;
  int n_vectors;
  bool has_pairs;
} NAME (Tile);

GT_INLINE void
NAME (store_tile) (const GtProduct *product,
                   GtGrid c,
                   VECTOR sums[][PANEL_VECTORS],
                   const NAME (Tile) tile)
{
  const int64_t n = product->n;
  const bool accumulates = product->accumulates;

  if (KIND == GT_REAL && product->negates)
    FOR_UNROLLED (row, tile.n_rows)
      FOR_UNROLLED (i, tile.n_vectors)
        sums[row][i] = -sums[row][i];

  FOR_UNROLLED (row, tile.n_rows)
    {
      T *out = GT_ROW (T, &c, row);

      FOR_UNROLLED (i, tile.n_vectors)
        if (i < tile.n_vectors - 1 || __builtin_expect (n == tile.n_vectors * WIDTH, 1))
          {
            if (accumulates)
              sums[row][i] += AT (out, i);
            AT (out, i) = sums[row][i];
          }
        else
          {
            if (accumulates)
              sums[row][i] += NAME (load_first) (out + i * WIDTH, n - i * WIDTH);
            NAME (store_first) (out + i * WIDTH, sums[row][i], n - i * WIDTH);
          }
    }
}

/* The rows of a are given by their @ends. One negative index then serves them all, and ends the
 * loop when it reaches 0. */
GT_INLINE void
NAME (sum_tile) (const GtProduct *product,
                 const T *const *ends,
                 const char *b,
                 VECTOR sums[][PANEL_VECTORS],
                 const NAME (Tile) tile)
{
  const int64_t step = product->b.row_stride;
  const int64_t distance = product->prefetch_distance;
  int64_t k = -product->k;

  FOR_UNROLLED (row, tile.n_rows)
    FOR_UNROLLED (i, tile.n_vectors)
      sums[row][i] = (VECTOR){ 0 };
#pragma GCC unroll 4
  do
    {
      VECTOR from_b[PANEL_VECTORS];

      FOR_UNROLLED (i, tile.n_vectors)
        {
          if (i * GT_VECTOR_SIZE % 64 == 0)
            __builtin_prefetch (gt_offset_address (b, distance + (int64_t) i * GT_VECTOR_SIZE));
          from_b[i] = AT (b, i);
        }
      b = gt_offset_address (b, step);
      FOR_UNROLLED (row, tile.n_rows)
        FOR_UNROLLED (i, tile.n_vectors)
          if (tile.has_pairs && KIND == GT_REAL)
            ADD_BF16_PAIRS (sums[row][i], SPLAT (ends[row][k]), from_b[i]);
          else if (tile.has_pairs)
            sums[row][i] += (VECTOR) MULTIPLY_PAIRS (SPLAT (ends[row][k]), from_b[i]);
          else
            sums[row][i] = NAME (VECTOR_MULADD) (SPLAT (ends[row][k]), from_b[i], sums[row][i]);
    }
  while (++k < 0);
}

/* Only into L2. Rows of c often share a set of L1, where they would push out the rows of a. */
GT_INLINE void
NAME (prefetch_tile) (GtGrid c, int64_t n, const NAME (Tile) tile)
{
  FOR_UNROLLED (row, tile.n_rows)
    FOR_UNROLLED (line, (tile.n_vectors * GT_VECTOR_SIZE + GT_CACHE_LINE - 1) / GT_CACHE_LINE)
      gt_prefetch_far (GT_ROW (T, &c, row) + n - 1, (int64_t) -line * GT_CACHE_LINE);
}

GT_INLINE void
NAME (tile) (const GtProduct *product,
             const GtSeries *series,
             int64_t first_row,
             const NAME (Tile) tile)
{
  GtGrid c = gt_grid_at (&product->c, first_row, 0);
  const char *b = product->b.data;
  const T *ends[GT_PANEL_HEIGHT];
  int64_t fetched = 0;

  FOR_UNROLLED (row, tile.n_rows)
    ends[row] = GT_ROW (T, &product->a, first_row + row) + product->k;
  NAME (prefetch_tile) (c, product->n, tile);
  for (int64_t done = 1;; done++)
    {
      VECTOR sums[GT_PANEL_HEIGHT][PANEL_VECTORS];
      GtGrid next = c;

      if (done < series->length)
        {
          next.data += series->c_step;
          NAME (prefetch_tile) (next, product->n, tile);
        }
      for (; fetched < done * series->prefetch_size; fetched += 64)
        for (int row = 0; row < GT_PANEL_HEIGHT; row++)
          gt_prefetch_far (series->next_a.data, row * series->next_a.row_stride + fetched);
      FOR_UNROLLED (row, tile.n_rows)
        SETTLE_SCALAR (ends[row]);
      NAME (sum_tile) (product, ends, b, sums, tile);
      NAME (store_tile) (product, c, sums, tile);
      if (done == series->length)
        return;
      c = next;
      b += series->b_step;
      FOR_UNROLLED (row, tile.n_rows)
        ends[row] = (const T *) ((const char *) ends[row] + series->a_step);
    }
}

GT_INLINE void
NAME (tiles) (const GtProduct *product,
              const GtSeries *series,
              const int n_vectors,
              const bool has_pairs)
{
  int64_t row = 0;

  /* A tile of two rows has too few sums to hide their latency, so the last eight rows go as two
   * fours. */
  for (; row + GT_PANEL_HEIGHT <= product->m && product->m - row != 8; row += GT_PANEL_HEIGHT)
    NAME (tile) (product, series, row, (NAME (Tile)){ GT_PANEL_HEIGHT, n_vectors, has_pairs });
  for (; row + 4 <= product->m; row += 4)
    NAME (tile) (product, series, row, (NAME (Tile)){ 4, n_vectors, has_pairs });
  if ((product->m - row) & 2)
    NAME (tile) (product, series, row, (NAME (Tile)){ 2, n_vectors, has_pairs });
  if ((product->m - row) & 1)
    NAME (tile) (product, series, product->m - 1, (NAME (Tile)){ 1, n_vectors, has_pairs });
}

GT_INLINE void
NAME (any_panel) (const GtProduct *product, const GtSeries *series, const bool has_pairs)
{
  if (product->n <= WIDTH)
    NAME (tiles) (product, series, 1, has_pairs);
#if PANEL_VECTORS == 4
  else if (product->n <= 2 * WIDTH)
    NAME (tiles) (product, series, 2, has_pairs);
  else if (product->n <= 3 * WIDTH)
    NAME (tiles) (product, series, 3, has_pairs);
#endif
  else
    NAME (tiles) (product, series, PANEL_VECTORS, has_pairs);
}

static void
NAME (panel) (const GtProduct *product, const GtSeries *series)
{
  NAME (any_panel) (product, series, false);
}
