#pragma once

/* The kernels of one instruction set. They see pointers, counts and strides, and no GLib. */

#include "core/operations.h"

/* Elements in rows and columns, with strides in bytes. */
typedef struct
{
  char *data;
  int64_t row_stride;
  int64_t column_stride;
} GtGrid;

GT_INLINE GtGrid
gt_grid_at (const GtGrid *grid, int64_t row, int64_t column)
{
  return (GtGrid){ grid->data + row * grid->row_stride + column * grid->column_stride,
                   grid->row_stride, grid->column_stride };
}

/* Computes @n packed, aligned elements from as many of each input. @out may be an input, but
 * overlaps none otherwise. For a binary kernel, @repeated may mark one input as a single value. */
typedef void (*GtKernel) (void *out, const void *const *inputs, unsigned repeated, int64_t n);
#define GT_REPEATED(input) (1U << (input))

/* Copies elements of one size, at any strides and alignment. */
typedef void (*GtMove) (const GtGrid *to, const GtGrid *from, int64_t n_rows, int64_t n_columns);

/* What a reduction remembers for each of several outputs: two arrays of up to GT_MAX_ITEM_SIZE
 * bytes an entry, such as sums and their rounding errors. */
typedef struct
{
  void *values;
  void *extras;
} GtStates;

/* The largest blocks that a reducer takes: rows of RUN, or HEIGHT rows of WIDTH. Within one, sums
 * accumulate in the elements' own precision, so these bound the error as well as the stack. */
#define GT_REDUCE_RUN 2048
#define GT_REDUCE_WIDTH 2048
#define GT_REDUCE_HEIGHT 32

/* Takes in a block of packed, aligned rows. Each state has seen @n_seen elements before. */
typedef void (*GtTake) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen);

typedef struct
{
  /* The type of the values once finished. */
  GtType result;
  /* Whether elements must arrive in row-major order. */
  bool needs_order;
  void (*start) (GtStates states, int64_t n);
  /* With one state for each row, or for each column. */
  GtTake take_rows;
  GtTake take_columns;
  void (*merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later);
  /* May be NULL. */
  void (*finish) (GtStates states, int64_t n, int64_t n_seen);
} GtReducer;

/* An entry is NULL where an operation has no meaning for a type, or computes it in f32. */
typedef struct
{
  GtKernel elementwise[GT_N_OPS][GT_N_TYPES];
  /* i64 with ui64, and ui64 with i64. */
  GtKernel mixed_comparisons[GT_N_OPS][2];
  GtKernel cast[GT_N_TYPES][GT_N_TYPES];
  GtMove move[GT_N_TYPES];
  GtReducer reducers[GT_N_REDUCTIONS][GT_N_TYPES];
} GtKernels;
