#pragma once

/* What all kernels have in common.
 *
 * A kernel is an inner loop that sees only pointers, counts and strides: no tensors, no threads and
 * no GLib. Every file in a folder named kernels is compiled once for each instruction set, and
 * fills in its part of the struct in that folder's table.h. The table.h beside this file joins
 * those structs, and dispatch.c fills it for one instruction set when the library is first used.
 *
 * The code around a kernel is its driver, which lies in the folder above. For example,
 * reduce/reduce.c cuts a sum into blocks and shares those among threads, and
 * reduce/kernels/fold.inc adds up one block. */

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

GT_INLINE GtGrid
gt_grid_transposed (GtGrid grid)
{
  return (GtGrid){ grid.data, grid.column_stride, grid.row_stride };
}

/* Rows of @n_columns elements of @size bytes, with no gaps. */
GT_INLINE GtGrid
gt_packed_grid (const void *data, int64_t size, int64_t n_columns)
{
  return (GtGrid){ (char *) data, n_columns * size, size };
}

GT_INLINE int64_t
gt_divide_up (int64_t a, int64_t b)
{
  return (a + b - 1) / b;
}

GT_INLINE int64_t
gt_round_up (int64_t a, int64_t unit)
{
  return gt_divide_up (a, unit) * unit;
}

#define GT_CACHE_LINE 64

/* Rounds a row's @size up to an odd number of cache lines. Rows that far apart don't compete for the
 * same sets of the cache. */
GT_INLINE int64_t
gt_odd_lines (int64_t size)
{
  return (gt_divide_up (size, GT_CACHE_LINE) | 1) * GT_CACHE_LINE;
}

/* Computes @n packed, aligned elements from as many of each input. @out may be an input, but
 * overlaps none otherwise. For a binary kernel, @repeated may mark one input as a single value. */
typedef void (*GtKernel) (void *out, const void *const *inputs, unsigned repeated, int64_t n);
#define GT_REPEATED(input) (1U << (input))
