/* The kernels for a series of small products, for one type. Each element's terms are added in order, as
 * in panel.inc. */

/* Stores @n lanes of a result. Without masks it is quicker to store them all, unless that would pass
 * @end: what follows is written later. */
GT_INLINE void
NAME (store_ragged) (T *out, VECTOR sums, int64_t n, const T *end)
{
  if (GT_VECTOR_SIZE < 64 && end - out >= WIDTH)
    AT (out, 0) = sums;
  else
    NAME (store_first) (out, sums, n);
}

GT_INLINE void
NAME (small_tiles) (const GtProduct *product,
                    const GtSeries *given,
                    const int height,
                    const int n_vectors)
{
  const GtProduct p = *product;
  const GtSeries series = *given;
  const int64_t n_last = p.n - (n_vectors - 1) * WIDTH;
  const T *end = (T *) p.c.data + series.length * p.m * p.n;

  for (int64_t index = 0; index < series.length; index++)
    for (int64_t next = 0; next < p.m; next += height)
      {
        /* The last tile overlaps the one before. */
        const int64_t top = next + height <= p.m ? next : p.m - height;
        const char *a = p.a.data + index * series.a_step + top * p.a.row_stride;
        const char *b = p.b.data + index * series.b_step;
        T *c = (T *) p.c.data + (index * p.m + top) * p.n;
        VECTOR sums[GT_PANEL_HEIGHT][2];

        FOR_UNROLLED (row, height)
          sums[row][0] = sums[row][1] = (VECTOR){ 0 };
#pragma GCC unroll 1
        for (int64_t k = p.k; k > 0; k--)
          {
            VECTOR from_b[2];

            if (n_vectors == 2)
              from_b[0] = AT (b, 0);
            from_b[n_vectors - 1] =
                NAME (load_first) ((const T *) b + (n_vectors - 1) * WIDTH, n_last);
            FOR_UNROLLED (row, height)
              FOR_UNROLLED (i, n_vectors)
                sums[row][i] = NAME (VECTOR_MULADD) (
                    SPLAT (*(const T *) (a + row * p.a.row_stride)), from_b[i], sums[row][i]);
            a = gt_offset_address (a, p.a.column_stride);
            b = gt_offset_address (b, p.b.row_stride);
            SETTLE_SCALAR (a);
          }
        FOR_UNROLLED (row, height)
          {
            if (n_vectors == 2)
              AT (c, 0) = sums[row][0];
            NAME (store_ragged)
            (c + (n_vectors - 1) * WIDTH, sums[row][n_vectors - 1], n_last, end);
            c += p.n;
          }
      }
}

GT_INLINE void
NAME (small_heights) (const GtProduct *product, const GtSeries *series, const int n_vectors)
{
  const int64_t height = gt_divide_up (product->m, gt_divide_up (product->m, GT_PANEL_HEIGHT));

  if (height == 1)
    NAME (small_tiles) (product, series, 1, n_vectors);
  else if (height == 2)
    NAME (small_tiles) (product, series, 2, n_vectors);
  else if (height == 3)
    NAME (small_tiles) (product, series, 3, n_vectors);
  else if (height == 4)
    NAME (small_tiles) (product, series, 4, n_vectors);
  else if (height == 5)
    NAME (small_tiles) (product, series, 5, n_vectors);
  else
    NAME (small_tiles) (product, series, GT_PANEL_HEIGHT, n_vectors);
}

static void
NAME (small) (const GtProduct *product, const GtSeries *series)
{
  if (product->n <= WIDTH)
    NAME (small_heights) (product, series, 1);
  else
    NAME (small_heights) (product, series, 2);
}

static void
NAME (transpose_series) (const GtProduct *product, const GtSeries *series)
{
  const GtProduct p = *product;

  for (int64_t index = 0; index < series->length; index++)
    for (int64_t left = 0; left < p.n; left += WIDTH)
      for (int64_t top = 0; top < p.k; top += WIDTH)
        {
          const int64_t height = p.k - top < WIDTH ? p.k - top : WIDTH;
          const char *from = gt_grid_at (&p.b, top, left).data + index * series->b_step;
          char *to = gt_grid_at (&p.c, top, left).data + index * series->c_step;
          VECTOR square[WIDTH];

          FOR_LANES (i, WIDTH)
            {
              square[i] = NAME (load_first) ((const T *) from, height);
              from += left + i + 1 < p.n ? p.b.column_stride : 0;
            }
          NAME (transpose) (square);
          FOR_LANES (i, WIDTH)
            if (i < height)
              AT (to, (int64_t) 2 * i) = square[i];
        }
}
