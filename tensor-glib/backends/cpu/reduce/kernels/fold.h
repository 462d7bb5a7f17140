#pragma once

/* What the reducers' templates share. */

#include "backends/cpu/reduce/kernels/simd.h"
#include "backends/cpu/reduce/kernels/table.h"

/* The name of something of the fold and the type in hand, such as sum_take_rows_F32. */
#define OF_FOLD(name) GT_PASTE (GT_PASTE (FOLD, _##name##_), TYPE_NAME)

#define ROW(block, row) GT_ROW (const T, block, row)

/* Heads a function that only fills in the table, and so had best be small. */
#define SETS_UP static __attribute__ ((cold, noinline, unused))

/* How many rows' results are kept on the stack at a time. */
#define ROWS_AT_ONCE 128

/* The processor's own prefetcher stops at the end of each page, so long rows ask for the next. */
#define PREFETCH_DISTANCE 4096

GT_INLINE void
prefetch_ahead (const void *data, size_t size)
{
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i += GT_CACHE_LINE)
    __builtin_prefetch ((const void *) ((uintptr_t) data + PREFETCH_DISTANCE + i));
}

/* Where the one of @n_rows rows that lies last in memory starts. */
GT_INLINE const char *
highest_row (GtGrid rows, int64_t n_rows)
{
  return rows.data + (rows.row_stride > 0 ? (n_rows - 1) * rows.row_stride : 0);
}

/* Rows that are narrower than a vector are read a whole vector at a time, and the excess is masked.
 * That must not go past the end of their block. */
typedef struct
{
  int64_t row_size;
  int64_t read_size;
  const char *end;
} NarrowRows;

GT_INLINE NarrowRows
narrow_rows (GtGrid block, int64_t n_rows, int64_t row_size, int64_t read_size)
{
  return (NarrowRows){ row_size, read_size, highest_row (block, n_rows) + row_size };
}

/* How many of the first rows can surely be read so where they lie. */
GT_INLINE int64_t
count_readable_rows (NarrowRows self, GtGrid rows, int64_t n_rows)
{
  return rows.row_stride > 0
             ? n_rows - gt_divide_up (self.read_size - self.row_size, rows.row_stride)
             : 0;
}

static __attribute__ ((noinline, unused)) void
pad_rows (Bits *copies, int64_t n_copies, GtGrid rows, int64_t n_rows, int64_t row_size)
{
  SETTLE_SCALAR (row_size);
  for (int64_t row = 0; row < (n_rows > 1 ? n_copies : 1); row++)
    {
      copies[row] = (Bits){ 0 };
      if (row < n_rows)
        memcpy (&copies[row], GT_ROW (char, &rows, row), row_size);
    }
}

/* Gives @n_read rows that can be read so, of which the first @n_rows are @rows. If need be they are
 * @copies, which has room for that many. */
GT_INLINE GtGrid
make_readable (NarrowRows self, GtGrid rows, int64_t n_rows, int64_t n_read, Bits *copies)
{
  if (n_rows == n_read && self.end - highest_row (rows, n_rows) >= self.read_size)
    return rows;
  pad_rows (copies, n_read, rows, n_rows, self.row_size);
  return (GtGrid){ (char *) copies, n_rows > 1 ? GT_VECTOR_SIZE : 0, 0 };
}

/* Stores the first @size bytes of a vector, which is mostly all @whole_size of them. */
GT_INLINE void
store_first (void *to, const void *vector, size_t whole_size, size_t size)
{
  if (size == whole_size)
    memcpy (to, vector, whole_size);
  else
    {
      /* A compiler that knew the size to be small would copy with a slow string instruction. */
      SETTLE_SCALAR (size);
      memcpy (to, vector, size);
    }
}

/* Cuts what is left of a long row, @length elements of @size bytes, into up to ROWS_AT_ONCE runs of
 * equal length that can be folded as rows. */
typedef struct
{
  GtGrid grid;
  int64_t n;
  int64_t length;
} Runs;

GT_INLINE Runs
cut_runs (const void *data, int64_t length, int64_t size)
{
  const GtGrid grid = gt_packed_grid (data, size, GT_REDUCE_RUN);

  return length < GT_REDUCE_RUN
             ? (Runs){ grid, 1, length }
             : (Runs){ grid, gt_minimum_I64 (length / GT_REDUCE_RUN, ROWS_AT_ONCE), GT_REDUCE_RUN };
}

/* How a reducer folds rows, and deposits @n partial results in the states from @first on. */
typedef struct
{
  GtFoldBlock fold_rows;
  void (*deposit_each) (GtStates states, int64_t first, const void *partials, int64_t n);
  int64_t element_size;
  int64_t partial_size;
} Steps;

static __attribute__ ((noinline, unused)) void
take_rows_in_steps (
    const Steps *steps, GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  _Alignas(64) char partials[ROWS_AT_ONCE * GT_MAX_ITEM_SIZE];
  const int64_t size = steps->element_size;

  for (int64_t first = 0; n_columns <= GT_REDUCE_RUN && first < n_rows; first += ROWS_AT_ONCE)
    {
      const int64_t n = gt_minimum_I64 (n_rows - first, ROWS_AT_ONCE);

      steps->fold_rows (partials, (GtGrid[]){ gt_grid_at (block, first, 0) }, n, n_columns);
      steps->deposit_each (states, first, partials, n);
    }
  for (int64_t row = 0; n_columns > GT_REDUCE_RUN && row < n_rows; row++)
    for (int64_t first = 0; first < n_columns;)
      {
        const Runs runs =
            cut_runs (GT_ROW (char, block, row) + first * size, n_columns - first, size);

        steps->fold_rows (partials, &runs.grid, runs.n, runs.length);
        for (int64_t i = 0; i < runs.n; i++)
          steps->deposit_each (states, row, partials + i * steps->partial_size, 1);
        first += runs.n * runs.length;
      }
}

/* Enters a reducer that reads elements of the type @stored, and treats them as of @operand. */
SETS_UP void
enter_reducer (GtReduceKernels *kernels,
               GtReduction reduction,
               GtType stored,
               GtType operand,
               GtReducer reducer)
{
  reducer.operand = operand;
  (stored == operand ? kernels->reducers : kernels->converting)[reduction][stored] = reducer;
}
