/* The kernels of matrix products for one type, but for those of the files that it includes. */

#if BITS >= 32

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/ragged.inc"

#include "backends/cpu/matmul/kernels/inner.inc"
#include "backends/cpu/matmul/kernels/panel.inc"
#include "backends/cpu/matmul/kernels/small.inc"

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

  for (int64_t k = whole; k < depth; k += WIDTH)
    {
      const int64_t n = depth - k < WIDTH ? depth - k : WIDTH;

      FOR_UNROLLED (row, n_rows)
        FOR_UNROLLED (i, n_columns)
          sums[row][i] =
              NAME (VECTOR_MULADD) (NAME (load_first) (GT_ROW (T, &a, row) + k, n),
                                    NAME (load_first) (GT_ROW (T, &b, i) + k, n), sums[row][i]);
    }
  FOR_UNROLLED (row, n_rows)
    FOR_UNROLLED (i, n_columns)
      {
        T *out = (T *) gt_grid_at (&c, row, i).data;
        T total = NAME (sum_lanes) (n_ways == 2 ? sums[row][0] + sums[row][1] : sums[row][i]);

        *out = accumulates ? *out + total : total;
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

GT_INLINE void
NAME (combine_vector) (T *c,
                       const VECTOR *factors,
                       GtGrid b,
                       int64_t i,
                       int64_t n,
                       const int n_rows,
                       const bool is_whole)
{
  VECTOR sum = { 0 };

  FOR_UNROLLED (row, n_rows)
    sum = NAME (VECTOR_MULADD) (factors[row],
                                NAME (load_some) (GT_ROW (T, &b, row) + i, n, is_whole), sum);
  NAME (store_some) (c + i, NAME (load_some) (c + i, n, is_whole) + sum, n, is_whole);
}

GT_INLINE void
NAME (combine_some) (const GtProduct *product, int64_t k, const int n_rows)
{
  const GtGrid b = gt_grid_at (&product->b, k, 0);
  const int64_t n = product->n;
  T *c = GT_ROW (T, &product->c, 0);
  VECTOR factors[8];
  int64_t i = 0;

  FOR_UNROLLED (row, n_rows)
    factors[row] = SPLAT (GT_ROW (T, &product->a, 0)[k + row]);
  for (; i + WIDTH <= n; i += WIDTH)
    NAME (combine_vector) (c, factors, b, i, WIDTH, n_rows, true);
  if (i < n)
    NAME (combine_vector) (c, factors, b, i, n - i, n_rows, false);
}

static void
NAME (combine_rows) (const GtProduct *product)
{
  int64_t k = 0;

  if (!product->accumulates)
    memset (product->c.data, 0, product->n * sizeof (T));
  for (; k + 8 <= product->k; k += 8)
    NAME (combine_some) (product, k, 8);
  for (; k < product->k; k++)
    NAME (combine_some) (product, k, 1);
}

static void
NAME (cross) (void *out, const void *left, const void *right, int64_t n)
{
  const T *restrict a = left;
  const T *restrict b = right;
  T *restrict c = out;

  for (int64_t i = 0; i < 3 * n; i += 3)
    {
      c[i] = a[i + 1] * b[i + 2] - a[i + 2] * b[i + 1];
      c[i + 1] = a[i + 2] * b[i] - a[i] * b[i + 2];
      c[i + 2] = a[i] * b[i + 1] - a[i + 1] * b[i];
    }
}

#if KIND == GT_UNSIGNED && BITS == 32 && HAS_PAIRS
#include "backends/cpu/matmul/kernels/pairs.inc"
#elif KIND == GT_REAL && BITS == 32 && HAS_BF16_PAIRS
#include "backends/cpu/matmul/kernels/bf16-pairs.inc"
#endif

static void
NAME (enter) (GtMatmulKernels *kernels)
{
  static GtMultiplier multiplier = {
    .vector_width = WIDTH,
    .panel_width = PANEL_WIDTH,
    .spread = NAME (spread),
    .panel = NAME (panel),
    .dots = NAME (dots),
    .combine_rows = NAME (combine_rows),
    .small = NAME (small),
    .transpose = NAME (transpose_series),
    .inner = NAME (inner),
    .inner_across = NAME (inner_across),
    .cross = NAME (cross),
#if KIND == GT_REAL && BITS == 32
    .inner_of_bf16 = inner_of_bf16,
#endif
#if KIND == GT_UNSIGNED && BITS == 32 && HAS_PAIRS
    .pair_a = pair_a,
    .pair_b = pair_b,
    .panel_of_pairs = panel_of_pairs,
#endif
  };

#if KIND == GT_REAL && BITS == 32 && HAS_BF16_PAIRS
  if (gt_gains_by_bf16_pairs ())
    {
      multiplier.pair_a = pair_bf16_a;
      multiplier.pair_b = pair_bf16_b;
      multiplier.panel_of_pairs = panel_of_bf16_pairs;
    }
#endif
  kernels->multipliers[TYPE] = &multiplier;
}

#endif
