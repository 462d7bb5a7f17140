/* The kernels of matrix products for one type, but for the main one, which is in panel.inc. */

#if BITS >= 32

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/matmul/kernels/panel.inc"

/* An element's terms are added in one order, however many rows are taken with it. With one column,
 * each has two sums, so that they don't wait on one another. */
GT_INLINE void
NAME (dot_tile) (const GtProduct *product,
                 int64_t first_row,
                 int64_t first_column,
                 const int n_rows,
                 const int n_columns,
                 int64_t prefetch_step)
{
  const int n_ways = n_columns == 1 ? 2 : 1;
  const GtGrid a = gt_grid_at (&product->a, first_row, 0);
  const GtGrid b = gt_grid_transposed (gt_grid_at (&product->b, 0, first_column));
  const GtGrid c = gt_grid_at (&product->c, first_row, first_column);
  const int64_t depth = product->k;
  const int64_t whole = depth - depth % (n_ways * WIDTH);
  const bool accumulates = product->accumulates;
  /* The tiles across these rows each prefetch their share of the next rows. */
  const char *ahead = gt_offset_address (
      a.data,
      n_rows * a.row_stride + n_rows * depth * (int64_t) sizeof (T) * first_column / product->n);
  VECTOR sums[GT_DOT_HEIGHT][3] = { 0 };
  T totals[GT_DOT_HEIGHT][3];

  for (int64_t k = 0; k < whole; k += n_ways * WIDTH)
    {
      VECTOR from_b[3];

      if (n_columns > 1)
        gt_prefetch_far (ahead, 0);
      ahead = gt_offset_address (ahead, prefetch_step);
      FOR_UNROLLED (i, n_ways * n_columns)
        from_b[i] = AT (GT_ROW (T, &b, i / n_ways) + k, i % n_ways);
      FOR_UNROLLED (row, n_rows)
        FOR_UNROLLED (way, n_ways)
          {
            VECTOR from_a = AT (GT_ROW (T, &a, row) + k, way);

            SETTLE_VECTOR (from_a);
            FOR_UNROLLED (i, n_columns)
              sums[row][way + i] =
                  NAME (VECTOR_MULADD) (from_a, from_b[way + i], sums[row][way + i]);
          }
    }

  FOR_UNROLLED (row, n_rows)
    FOR_UNROLLED (i, n_columns)
      totals[row][i] = NAME (sum_lanes) (n_ways == 2 ? sums[row][0] + sums[row][1] : sums[row][i]);
#pragma GCC unroll 1
  for (int64_t k = whole; k < depth; k++)
    {
      SETTLE_SCALAR (k);
      FOR_UNROLLED (row, n_rows)
        FOR_UNROLLED (i, n_columns)
          totals[row][i] =
              NAME (GT_MULADD) (GT_ROW (T, &a, row)[k], GT_ROW (T, &b, i)[k], totals[row][i]);
    }
  FOR_UNROLLED (row, n_rows)
    FOR_UNROLLED (i, n_columns)
      {
        T *out = (T *) gt_grid_at (&c, row, i).data;

        *out = accumulates ? *out + totals[row][i] : totals[row][i];
      }
}

GT_INLINE void
NAME (dot_rows) (const GtProduct *product, int64_t row, const int n_rows)
{
  const int64_t n = product->n;
  const int64_t prefetch_step = (int64_t) n_rows * GT_VECTOR_SIZE / ((n + 2) / 3);
  int64_t column = 0;

  for (; column + 3 <= n && n - column != 4; column += 3)
    NAME (dot_tile) (product, row, column, n_rows, 3, prefetch_step);
  for (; column + 2 <= n; column += 2)
    NAME (dot_tile) (product, row, column, n_rows, 2, prefetch_step);
  if (n == 1)
    NAME (dot_tile) (product, row, 0, n_rows, 1, 0);
}

/* Several rows at once keep more reads from memory under way. */
static void
NAME (dots) (const GtProduct *product)
{
  int64_t row = 0;

  for (; row + GT_DOT_HEIGHT <= product->m; row += GT_DOT_HEIGHT)
    NAME (dot_rows) (product, row, GT_DOT_HEIGHT);
  for (; row < product->m; row++)
    NAME (dot_rows) (product, row, 1);
}

static void
NAME (combine_rows) (const GtProduct *product)
{
  const T *a = GT_ROW (T, &product->a, 0);
  T *restrict c = GT_ROW (T, &product->c, 0);
  const GtGrid b = product->b;
  const int64_t n = product->n;
  int64_t k = 0;

  if (!product->accumulates)
    memset (c, 0, n * sizeof *c);
  for (; k + 8 <= product->k; k += 8)
    for (int64_t i = 0; i < n; i++)
      {
        T sum = 0;

        FOR_UNROLLED (row, 8)
          sum = NAME (GT_MULADD) (a[k + row], GT_ROW (T, &b, k + row)[i], sum);
        c[i] += sum;
      }
  for (; k < product->k; k++)
    for (int64_t i = 0; i < n; i++)
      c[i] = NAME (GT_MULADD) (a[k], GT_ROW (T, &b, k)[i], c[i]);
}

__attribute__ ((noinline)) static void
NAME (tiny_any) (const GtProduct *product)
{
  const GtProduct p = *product;

  for (int64_t row = 0; row < p.m; row++)
    for (int64_t column = 0; column < p.n; column++)
      {
        T sum = 0;

        for (int64_t k = 0; k < p.k; k++)
          sum = NAME (GT_MULADD) (*(T *) gt_grid_at (&p.a, row, k).data,
                                  *(T *) gt_grid_at (&p.b, k, column).data, sum);
        GT_ROW (T, &p.c, row)[column] = sum;
      }
}

/* For a square b, which is kept in registers. */
GT_INLINE void
NAME (tiny_square) (const GtProduct *product, const int side)
{
  const GtGrid a = product->a;
  const GtGrid c = product->c;
  const int64_t m = product->m;
  T b[4][4];

  for (int k = 0; k < side; k++)
    for (int column = 0; column < side; column++)
      b[k][column] = *(T *) gt_grid_at (&product->b, k, column).data;
#pragma GCC unroll 1
  for (int64_t row = 0; row < m; row++)
    {
      T sums[4] = { 0 };

      for (int k = 0; k < side; k++)
        for (int column = 0; column < side; column++)
          sums[column] =
              NAME (GT_MULADD) (*(T *) gt_grid_at (&a, row, k).data, b[k][column], sums[column]);
      for (int column = 0; column < side; column++)
        GT_ROW (T, &c, row)[column] = sums[column];
    }
}

static void
NAME (tiny) (const GtProduct *product)
{
  int64_t side = product->n == product->k ? product->n : 0;

  if (side == 2)
    NAME (tiny_square) (product, 2);
  else if (side == 3)
    NAME (tiny_square) (product, 3);
  else if (side == 4)
    NAME (tiny_square) (product, 4);
  else
    NAME (tiny_any) (product);
}

#if KIND == GT_UNSIGNED && BITS == 32 && HAS_PAIRS
#include "backends/cpu/matmul/kernels/pairs.inc"
#endif

static void
NAME (enter) (GtMatmulKernels *kernels)
{
  static const GtMultiplier multiplier = {
    .vector_width = WIDTH,
    .panel_width = PANEL_WIDTH,
    .spread = NAME (spread),
    .panel = NAME (panel),
    .dots = NAME (dots),
    .combine_rows = NAME (combine_rows),
    .tiny = NAME (tiny),
#if KIND == GT_UNSIGNED && BITS == 32 && HAS_PAIRS
    .pair_a = pair_a,
    .pair_b = pair_b,
    .panel_of_pairs = panel_of_pairs,
#endif
  };

  kernels->multipliers[TYPE] = &multiplier;
}

#endif
