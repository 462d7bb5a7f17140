#pragma once

/* The table of kernels for reductions and scans. */

#include "backends/cpu/kernels/kernels.h"

/* The states of a reduction, which are what it remembers for each of several outputs. They are two
 * arrays of up to GT_MAX_ITEM_SIZE bytes an entry, such as sums and their rounding errors. */
typedef struct
{
  void *values;
  void *extras;
} GtStates;

/* The largest blocks that a reducer takes: rows of RUN, or HEIGHT rows of WIDTH. Within one, sums
 * accumulate in the elements' own precision, so these bound the error as well as the stack. */
#define GT_REDUCE_RUN 2048
#define GT_REDUCE_WIDTH(item_size) ((item_size) <= 4 ? 4096 : 2048)
#define GT_REDUCE_HEIGHT 32

/* Takes in a block of packed, aligned rows. Each state has seen @n_seen elements before. */
typedef void (*GtTake) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen);

/* One reduction in one type. The driver starts some states, has them take in block after block, merges
 * those of different threads in order, and finishes them. */
typedef struct
{
  /* The type of the values once finished. */
  GtType result;
  /* Whether elements must arrive in row-major order. */
  bool needs_order;
  /* Whether take_columns takes more rows if there are no gaps between them: HEIGHT times any power
   * of two that keeps the width, multiplied likewise, within its limit. */
  bool takes_tall_blocks;
  void (*start) (GtStates states, int64_t n);
  /* take_rows has a state for each row of the block, and take_columns one for each column. */
  GtTake take_rows;
  GtTake take_columns;
  void (*merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later);
  /* Turns the states into results, in their values. It may be NULL. */
  void (*finish) (GtStates states, int64_t n, int64_t n_seen);
} GtReducer;

/* Reduces whole rows of fewer than GT_SHORT_ROW_SIZE bytes. The results' values are of the rows'
 * type, or are positions, with the elements found there in the extras. It gives up, with false, if
 * a minimum or maximum meets a NaN. */
typedef bool (*GtFoldRows) (GtStates results,
                            const GtGrid *block,
                            int64_t n_rows,
                            int64_t n_columns);
#define GT_SHORT_ROW_SIZE 512

/* Gives the running totals down @n_steps packed rows of @n_lanes; @out may be @in. A total is its
 * lane's value combined with its extra, which runs over the steps since the last restart. */
typedef void (*GtScan) (GtStates states,
                        const GtGrid *out,
                        const GtGrid *in,
                        int64_t n_steps,
                        int64_t n_lanes,
                        bool restarts);

/* The running sum of @n packed elements. It starts from @total, which has the widest type of their
 * kind, and leaves its last sum there. @out is @in, or apart from it, or NULL. */
typedef void (*GtRunningSum) (void *out, const void *in, int64_t n, void *total);

/* The most elements that a GtRunningSum takes at once. */
#define GT_RUNNING_SUM_RUN 1024

/* An entry is NULL where an operation has no meaning for a type, or computes it in f32. */
typedef struct
{
  GtReducer reducers[GT_N_REDUCTIONS][GT_N_TYPES];
  /* For some reducers, a take_rows for rows of any length, which reads memory faster. */
  GtTake take_long_rows[GT_N_REDUCTIONS][GT_N_TYPES];
  /* For some reducers of f64, a take_rows that reads f32; and of f32, ones that read the halves. */
  GtTake take_narrow_rows[GT_N_REDUCTIONS][GT_N_TYPES];
  GtFoldRows fold_short_rows[GT_N_REDUCTIONS][GT_N_TYPES];
  /* Sums, then products, of the widest type of each kind. */
  GtScan scan[2][GT_N_TYPES];
  /* For those types, and f32. */
  GtRunningSum running_sum[GT_N_TYPES];
} GtReduceKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_REDUCE_FILE(f) \
  f (reducers) f (deviation) f (widening) f (half_extremes) f (scans)
/* clang-format on */
