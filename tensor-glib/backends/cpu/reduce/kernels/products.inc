/* The product of one type, which is computed in the widest type of its kind. */

#define FOLD prod
#define IDENTITY 1
#define PARTIAL_TYPE (KIND == GT_BOOLEAN ? GT_I64 : gt_type_widest (TYPE))
#if KIND == GT_COMPLEX
#define PARTIAL double _Complex
#define VECTOR Vector_F64
#define LOAD NAME (load_as_f64)
#define IDENTITIES ((Vector_F64){ EACH_DOUBLE (REAL_ONE, 0) })
#define COMBINE multiply_complex
#define ACCUMULATE gt_multiply_C128
#elif KIND == GT_REAL
#define PARTIAL double
#define VECTOR Vector_F64
#define LOAD NAME (load_as_f64)
#define COMBINE MULTIPLY
#define OWN_STATES
#else
#define PARTIAL uint64_t
#define VECTOR Vector_U64
#define LOAD NAME (load_as_u64)
#define COMBINE MULTIPLY
#endif
#include "backends/cpu/reduce/kernels/fold.inc"

#if KIND == GT_REAL

/* Multiplies a row into a vector of mantissas, and adds their exponents to @exponents. */
GT_INLINE Vector_F64
NAME (multiply_row) (const T *row, int64_t n, Vector_I64 *exponents)
{
  const int64_t step = 8 * N_DOUBLES;
  const int64_t whole = n & -step;
  const Bits mask = NAME (prod_end_lanes) (n);
  Vector_F64 x = (Vector_F64){ 0 } + 1;

  for (int64_t first = 0; first < whole; first += GT_REDUCE_RUN)
    {
      const int64_t end = gt_minimum_I64 (first + GT_REDUCE_RUN, whole);

#pragma GCC unroll 1
      for (int64_t i = first; i < end; i += step)
        x *= take_exponents (NAME (prod_read_eight) (row + i), exponents);
      x = take_exponents (x, exponents);
    }
  return x * take_exponents (NAME (prod_read_rest) (row, whole, n, mask), exponents);
}

static void
NAME (take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  double products[ROWS_AT_ONCE];

  for (int64_t first = 0; n_columns <= MOST_PLAIN_FACTORS && first < n_rows; first += ROWS_AT_ONCE)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, ROWS_AT_ONCE);

      NAME (prod_rows) (products, (GtGrid[]){ gt_grid_at (block, first, 0) }, n, n_columns);
      deposit_factors (states, first, products, n);
    }
  for (int64_t first = 0; n_columns > MOST_PLAIN_FACTORS && first < n_rows; first += N_DOUBLES)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, N_DOUBLES);
      Vector_F64 mantissas[2 * N_DOUBLES];
      Vector_I64 exponents[2 * N_DOUBLES];
      Vector_I64 sums;

#pragma GCC unroll 1
      for (int64_t row = 0; row < N_DOUBLES; row++)
        {
          Vector_I64 own = { 0 };

          mantissas[row] = row < n ? NAME (multiply_row) (ROW (block, first + row), n_columns, &own)
                                   : (Vector_F64){ 0 };
          exponents[row] = own;
        }
      store_bits (products, (Bits) FOLD_LANES (mantissas, (int) N_DOUBLES, 8, MULTIPLY));
      sums = FOLD_LANES (exponents, (int) N_DOUBLES, 8, ADD);
      deposit_factors (states, first, products, n);
      for (int64_t row = 0; row < n; row++)
        ((int64_t *) states.extras)[first + row] += sums[row];
    }
}

/* A tall block is taken as lines of several rows, each column of which has a product of its own. */
static void
NAME (take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  _Alignas(64) double products[GT_REDUCE_WIDTH (sizeof (T)) + GT_COLUMNS_EXCESS / sizeof (double)];

  for (int64_t first = 0; first < n_rows;)
    {
      const int64_t n_left = n_rows - first;
      const int64_t n_joined = gt_maximum_I64 (n_left / GT_REDUCE_HEIGHT, 1);
      const int64_t n_lines = gt_minimum_I64 (n_left, GT_REDUCE_HEIGHT);
      const GtGrid lines = { GT_ROW (char, block, first), block->row_stride * n_joined,
                             sizeof (T) };

      NAME (prod_columns) (products, &lines, n_lines, n_joined * n_columns);
      for (int64_t i = 0; i < n_joined; i++)
        deposit_factors (states, 0, products + i * n_columns, n_columns);
      first += n_lines * n_joined;
    }
}

#endif

SETS_UP void
NAME (enter) (GtReduceKernels *kernels)
{
#if KIND == GT_REAL
  const GtReducer reducer = { .result = GT_F64,
                              .takes_tall_blocks = true,
                              .start = start_F64,
                              .take_rows = NAME (take_rows),
                              .take_columns = NAME (take_columns),
                              .merge = merge_real,
                              .finish = finish_F64,
                              .folded = GT_F64,
                              .most_folded = MOST_PLAIN_FACTORS,
                              .fold_rows = NAME (prod_rows),
                              .fold_columns = NAME (prod_columns) };
#else
  const GtReducer reducer =
      NAME (prod_reducer) (KIND == GT_BOOLEAN ? GT_I64 : gt_type_widest (TYPE));
#endif

  enter_reducer (kernels, GT_REDUCE_PROD, TYPE, TYPE, reducer);
}
