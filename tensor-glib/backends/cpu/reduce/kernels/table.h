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

/* The largest blocks that are folded at once: rows of RUN, or HEIGHT rows of WIDTH. Within one, sums
 * accumulate in the elements' own precision, so these bound the error as well as the stack. */
#define GT_REDUCE_RUN 2048
#define GT_REDUCE_WIDTH(item_size) ((item_size) <= 4 ? 4096 : 2048)
#define GT_REDUCE_HEIGHT 32

/* Takes in a block of packed, aligned rows. Each state has seen @n_seen elements before. */
typedef void (*GtTake) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen);

/* Folds each row, or each column, of such a block to one result. The results of columns are computed
 * in place: they need room for as many as the block has in a line, and GT_COLUMNS_EXCESS bytes. */
typedef void (*GtFoldBlock) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns);
#define GT_COLUMNS_EXCESS 128

/* One reduction in one type. The driver starts some states, has them take in block after block, merges
 * those of different threads in order, and finishes them. */
typedef struct
{
  /* The type that the elements count as, and the type of the values once finished. */
  GtType operand;
  GtType result;
  /* Whether elements must arrive in row-major order. */
  bool needs_order;
  /* Whether take_columns takes more rows if there are no gaps between them: HEIGHT times any power
   * of two that keeps the width, multiplied likewise, within its limit. That many rows make a line. */
  bool takes_tall_blocks;
  /* Whether very short rows are better transposed, and taken as columns. */
  bool is_slow_on_short_rows;
  void (*start) (GtStates states, int64_t n);
  /* take_rows has a state for each row, of any length, and take_columns one for each column. */
  GtTake take_rows;
  GtTake take_columns;
  void (*merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later);
  /* Turns the states into results, in their values. It may be NULL. */
  void (*finish) (GtStates states, int64_t n, int64_t n_seen);
  /* Where one block holds all the elements, these give the same results, in the type @folded, with no
   * states between. Either may be NULL. */
  GtType folded;
  /* The most elements for each result, if that is less than a block has. */
  int64_t most_folded;
  GtFoldBlock fold_rows;
  GtFoldBlock fold_columns;
} GtReducer;

/* The scans read elements of one type. Minima and maxima are kept and written in that type. The others
 * write f32 for f32, and otherwise the widest type of the
 * elements' kind, which is also what they compute in. The state of a real product is a value times 2
 * to the power of an i64. */

/* Gives the running totals down @n_steps packed rows of @n_lanes; @out may be @in. A sum is its lane's
 * value plus its extra, which runs over the steps since the last restart. */
typedef void (*GtScan) (GtStates states,
                        const GtGrid *out,
                        const GtGrid *in,
                        int64_t n_steps,
                        int64_t n_lanes,
                        bool restarts);

/* Gives the running totals along each of @n_rows packed rows of up to GT_SCAN_RUN. Each row starts from
 * the one state in @total, where the last row leaves its own. A sum may have NULL for @out. */
typedef void (*GtScanRows) (
    GtStates total, const GtGrid *out, const GtGrid *in, int64_t n_rows, int64_t n_steps);
#define GT_SCAN_RUN 1024

/* Bins between @low and @high. The place of a value x is (x - low) * per_unit, and that
 * of each edge is within @margin of the edge's number. */
typedef struct
{
  double low;
  double high;
  double per_unit;
  double margin;
} GtEvenBins;

/* Gives each value a code: 0 if it is outside, -1 if it is too near an edge for arithmetic to tell its
 * side, and otherwise 1 plus twice its bin. It tells whether there was no -1. */
typedef bool (*GtFindBins) (int64_t *codes, const double *values, int64_t n, GtEvenBins bins);

/* An entry is empty where an operation has no meaning for a type, or the elements must be converted
 * first. */
typedef struct
{
  GtReducer reducers[GT_N_REDUCTIONS][GT_N_TYPES];
  /* By the type that they read, reducers that convert it to another operand type by themselves. One
   * that takes the mean of integers may add them exactly, so it takes fewer than 2^31. */
  GtReducer converting[GT_N_REDUCTIONS][GT_N_TYPES];
  /* For real floats, the sums of the absolute values, and of the squares in their arithmetic type. */
  GtReducer magnitude_sums[GT_N_TYPES];
  GtReducer square_sums[GT_N_TYPES];
  GtScan scan[GT_N_REDUCTIONS][GT_N_TYPES];
  GtScanRows scan_rows[GT_N_REDUCTIONS][GT_N_TYPES];
  GtFindBins find_bins;
} GtReduceKernels;

/* The files that fill it in. */
/* clang-format off */
#define GT_EACH_REDUCE_FILE(f) \
  f (sums) f (product_reducers) f (extremes) f (deviation) f (scans) f (bins)
/* clang-format on */
