/* The small matrix products of attention. Unlike those in matmul/, they read their left operand at
 * any strides, so that keys and values need no packing. */

/* It takes this many sums to hide the latency of each. */
#define MIN_SUMS 8

/* Computes @height rows and @n_vectors vectors of c, whose sums stay in registers. */
GT_INLINE void
NAME (multiply_part) (const GtTileProduct *product,
                      const VECTOR *factors,
                      GtUpcoming *upcoming,
                      int64_t first_row,
                      int64_t first_column,
                      const int height,
                      const int n_vectors)
{
  const GtGrid a = gt_grid_at (&product->a, first_row, 0);
  const GtGrid b = gt_grid_at (&product->b, 0, first_column);
  const GtGrid c = gt_grid_at (&product->c, first_row, first_column);
  const int64_t depth = product->k;
  GtUpcoming ahead = *upcoming;
  VECTOR sums[MIN_SUMS][MIN_SUMS];

  FOR_UNROLLED (row, height)
    FOR_UNROLLED (i, n_vectors)
      sums[row][i] = (VECTOR){ 0 };
  for (int64_t k = 0; k < depth; k++)
    {
      const GtGrid column = gt_grid_at (&a, 0, k);
      VECTOR from_b[MIN_SUMS];

      /* These may be all the rows of c, and then b comes from memory as fast as that can give it. */
      if (height <= 4)
        prefetch_rows (&ahead, 1, true);

      FOR_UNROLLED (i, n_vectors)
        from_b[i] = AT (GT_ROW (T, &b, k), i);
      FOR_UNROLLED (row, height)
        FOR_UNROLLED (i, n_vectors)
          sums[row][i] = MULADD (SPLAT (*GT_ROW (T, &column, row)), from_b[i], sums[row][i]);
    }

  *upcoming = ahead;
  if (product->accumulates)
    FOR_UNROLLED (row, height)
      FOR_UNROLLED (i, n_vectors)
        sums[row][i] = MULADD (AT (GT_ROW (T, &c, row), i), factors[i], sums[row][i]);
  FOR_UNROLLED (row, height)
    FOR_UNROLLED (i, n_vectors)
      AT (GT_ROW (T, &c, row), i) = sums[row][i];
}

GT_INLINE void
NAME (multiply_columns) (const GtTileProduct *product,
                         GtUpcoming *upcoming,
                         int64_t first_column,
                         const int n_vectors)
{
  const int height = n_vectors == 1 ? MIN_SUMS : 6;
  const int64_t m = product->m;
  const int64_t share =
      m > MIN_SUMS ? gt_divide_up ((int64_t) GT_BLOCK_KEYS * height, m) : GT_BLOCK_KEYS;
  VECTOR factors[PANEL_VECTORS];
  int64_t row = 0;

  FOR_UNROLLED (i, n_vectors)
    factors[i] = product->factors != NULL
                     ? NAME (load_doubles) (product->factors + first_column + i * WIDTH)
                     : SPLAT ((T) 1);
  /* Two rows have too few sums, so the last eight go as two fours. */
  for (; row + height <= m && (height == MIN_SUMS || m - row != 8); row += height)
    {
      prefetch_rows (&upcoming[0], share, false);
      prefetch_rows (&upcoming[1], share, false);
      NAME (multiply_part) (product, factors, upcoming, row, first_column, height, n_vectors);
    }
  for (; row + 4 <= m; row += 4)
    NAME (multiply_part) (product, factors, upcoming, row, first_column, 4, n_vectors);
  if ((m - row) & 2)
    NAME (multiply_part) (product, factors, upcoming, row, first_column, 2, n_vectors);
  if ((m - row) & 1)
    NAME (multiply_part) (product, factors, upcoming, m - 1, first_column, 1, n_vectors);
}

/* If c has only @height rows, this takes @n_vectors at a time, for as long as that many are left from
 * @column on. It gives the column after those. */
GT_INLINE int64_t
NAME (multiply_wide) (const GtTileProduct *product,
                      GtUpcoming *upcoming,
                      int64_t column,
                      const int height,
                      const int n_vectors)
{
  VECTOR ones[MIN_SUMS];

  if (product->m != height || product->factors != NULL || n_vectors <= PANEL_VECTORS)
    return column;
  FOR_UNROLLED (i, n_vectors)
    ones[i] = SPLAT ((T) 1);
  for (; product->n - column > (n_vectors - 1) * WIDTH; column += n_vectors * WIDTH)
    NAME (multiply_part) (product, ones, upcoming, 0, column, height, n_vectors);
  return column;
}

static void
NAME (multiply) (const GtTileProduct *product)
{
  GtUpcoming upcoming[2] = { product->upcoming[0], product->upcoming[1] };
  int64_t column = NAME (multiply_wide) (product, upcoming, 0, 1, MIN_SUMS);

  column = NAME (multiply_wide) (product, upcoming, column, 1, MIN_SUMS / 2);
  column = NAME (multiply_wide) (product, upcoming, column, 2, MIN_SUMS / 2);
  for (; column < product->n; column += PANEL_VECTORS * WIDTH)
    if (product->n - column <= WIDTH)
      NAME (multiply_columns) (product, upcoming, column, 1);
#if PANEL_VECTORS == 4
    else if (product->n - column <= 2 * WIDTH)
      NAME (multiply_columns) (product, upcoming, column, 2);
    else if (product->n - column <= 3 * WIDTH)
      NAME (multiply_columns) (product, upcoming, column, 3);
#endif
    else
      NAME (multiply_columns) (product, upcoming, column, PANEL_VECTORS);
}

/* The keys whose products with a query are summed side by side. */
#define DOT_KEYS (WIDTH < 4 ? WIDTH : 4)

/* Leaves a vector for each of @n_queries and DOT_KEYS keys, whose lanes add up to their product. */
GT_INLINE void
NAME (dot_part) (VECTOR lanes[][WIDTH],
                 int64_t first_lane,
                 GtGrid queries,
                 const T *const *keys,
                 int64_t n_features,
                 const int n_queries)
{
  const int64_t n_vectors = n_features / WIDTH;
  VECTOR sums[4][DOT_KEYS];

  FOR_UNROLLED (query, n_queries)
    FOR_UNROLLED (key, DOT_KEYS)
      sums[query][key] = (VECTOR){ 0 };
  for (int64_t i = 0; i < n_vectors; i++)
    FOR_UNROLLED (query, n_queries)
      FOR_UNROLLED (key, DOT_KEYS)
        sums[query][key] =
            MULADD (AT (GT_ROW (T, &queries, query), i), AT (keys[key], i), sums[query][key]);
  if (n_features % WIDTH != 0)
    FOR_UNROLLED (key, DOT_KEYS)
      {
        VECTOR last =
            (VECTOR) ((MASK) AT (keys[key], n_vectors) & NAME (first_lanes) (n_features % WIDTH));

        FOR_UNROLLED (query, n_queries)
          sums[query][key] =
              MULADD (AT (GT_ROW (T, &queries, query), n_vectors), last, sums[query][key]);
      }
  FOR_UNROLLED (query, n_queries)
    FOR_UNROLLED (key, DOT_KEYS)
      lanes[query][first_lane + key] = sums[query][key];
}

/* The tile has at most as many queries as a vector has lanes. Its padding repeats the last key. */
static void
NAME (dot_rows) (const GtScoreTile *tile,
                 const GtGrid *queries,
                 const GtGrid *keys,
                 int64_t n_features,
                 const GtUpcoming *upcoming_rows)
{
  const GtScoreTile out = *tile;
  GtUpcoming upcoming = *upcoming_rows;
  VECTOR lanes[WIDTH][WIDTH];

  for (int64_t first = 0; first < out.n_keys; first += WIDTH)
    {
      for (int64_t lane = 0; lane < WIDTH; lane += DOT_KEYS)
        {
          const T *rows[DOT_KEYS];
          int64_t query = 0;

          prefetch_rows (&upcoming, DOT_KEYS, true);
          FOR_UNROLLED (key, DOT_KEYS)
            rows[key] = GT_ROW (
                T, keys, first + lane + key < out.n_keys ? first + lane + key : out.n_keys - 1);
          for (; query + PANEL_VECTORS <= out.n_queries; query += PANEL_VECTORS)
            NAME (dot_part)
          (lanes + query, lane, gt_grid_at (queries, query, 0), rows, n_features, PANEL_VECTORS);
          for (; query < out.n_queries; query++)
            NAME (dot_part)
          (lanes + query, lane, gt_grid_at (queries, query, 0), rows, n_features, 1);
        }
      for (int64_t query = 0; query < out.n_queries; query++)
        AT (GT_ROW (T, &out.grid, query) + first, 0) = NAME (sum_rows) (lanes[query]);
    }
}

static void
NAME (dot_columns) (double *dots, const GtGrid *a, const GtGrid *b, int64_t n_rows, int64_t n)
{
  for (int64_t i = 0; i * WIDTH < n; i++)
    {
      VECTOR sum = { 0 };

      for (int64_t row = 0; row < n_rows; row++)
        sum = MULADD (AT (GT_ROW (T, a, row), i), AT (GT_ROW (T, b, row), i), sum);
      NAME (store_doubles) (dots + i * WIDTH, sum);
    }
}
