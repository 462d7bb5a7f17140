#pragma once

/* The table of kernels for one instruction set, and the types that it needs.
 *
 * A kernel is an inner loop that sees only pointers, counts and strides: no tensors, no threads and
 * no GLib. Every file in a folder named kernels is compiled once for each instruction set, and
 * fills in its part of a GtKernels. dispatch.c picks one table when the library is first used.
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

/* The operands of a binary kernel for a half type. A number is one f32 for every element. */
typedef enum
{
  GT_TWO_HALVES,
  GT_NUMBER_FIRST,
  GT_NUMBER_SECOND,
  GT_N_HALF_FORMS
} GtHalfOperands;

/* See elementwise/kernels/fused-run.h. */
typedef struct GtRegister GtRegister;
typedef struct GtVectorInstruction GtVectorInstruction;
typedef void (*GtFusedRun) (const GtVectorInstruction *code,
                            int length,
                            const GtRegister *registers,
                            int64_t n_rows,
                            int64_t n_columns);

/* Copies elements of one size, at any strides and alignment. */
typedef void (*GtMove) (const GtGrid *to, const GtGrid *from, int64_t n_rows, int64_t n_columns);

/* The same for one row, into packed elements. */
typedef void (*GtPack) (void *to, const void *from, int64_t stride, int64_t n);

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

/* Copies or adds between @direct and the elements of @indirect, each displaced by an i64. */
typedef void (*GtIndirectMove) (const GtGrid *indirect,
                                const GtGrid *offsets,
                                const GtGrid *direct,
                                int64_t n_rows,
                                int64_t n_columns);

#define GT_MAX_BUCKETS 2048

/* Packed elements being sorted, and as much spare room. The positions may be NULL. Only the ranks
 * from @first up to @last need come out right. */
typedef struct
{
  void *elements;
  void *spare_elements;
  int64_t *positions;
  int64_t *spare_positions;
  int64_t first;
  int64_t last;
  bool descending;
  GtType type;
  /* Whether to give up. The elements are then left in disorder, but every range stays in bounds. */
  int (*is_stopping) (void);
} GtSorting;

/* Heads a loop over the stretches @first to @last of a range, which ends early if the sort is
 * cancelled. A pass over a billion elements would otherwise keep the user waiting for seconds. */
#define GT_STRETCH ((int64_t) 1 << 18)
/* NOLINTBEGIN(bugprone-macro-parentheses): @first and @last are declared here. */
#define GT_FOR_STRETCHES(sorting, first, last, begin, end)                                         \
  for (int64_t first = (begin), last;                                                              \
       last = (end) -first > GT_STRETCH ? first + GT_STRETCH : (end),                              \
               first < (end) && (first == (begin) || !(sorting)->is_stopping ());                  \
       first = last)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A radix sort (sort/kernels/sort.c). */
typedef struct
{
  /* Deals a range into buckets that are in order, and gives their number and where each ends.
   * There are none if that left the range sorted. */
  int (*partition) (const GtSorting *sorting, int64_t begin, int64_t end, int64_t *ends);
  void (*sort) (const GtSorting *sorting, int64_t begin, int64_t end);
} GtSorter;

/* A range of a GtSorting that a quicksort has yet to order. Its elements are encoded as keys. */
typedef struct
{
  int64_t begin;
  int64_t end;
  bool is_in_spare;
  bool needs_bisecting;
} GtKeyRange;

/* A quicksort (sort/kernels/quicksort.c), for a sort without positions. Each function gives how
 * many ranges it leaves to be split further. */
typedef struct
{
  int (*prepare) (const GtSorting *sorting, int64_t n, GtKeyRange ranges[2]);
  int (*split) (const GtSorting *sorting, GtKeyRange range, GtKeyRange parts[2]);
} GtQuicksort;

/* For each of @n values, counts the elements of @sorted that come before it. */
typedef void (*GtSearch) (int64_t *out,
                          const void *sorted,
                          int64_t n_sorted,
                          const void *values,
                          int64_t n,
                          bool after_equals);

/* These are in the kernels folders of matmul, conv and linalg. */
typedef struct GtMultiplier GtMultiplier;
typedef struct GtWindowKernels GtWindowKernels;
typedef struct GtFactorizer GtFactorizer;

/* Gives the four words of each of @n counters, from @first on. It may round @n up to a batch. */
#define GT_PHILOX_BATCH 8
typedef void (*GtPhilox) (
    uint32_t *words, uint64_t key, uint64_t stream, uint64_t first, int64_t n);

/* Layer normalization of rows of @n f32. If it @streams, they are whole, aligned cache lines. */
typedef struct
{
  const float *weight;
  const float *bias;
  int64_t n;
  double epsilon;
  bool streams;
} GtNormalization;

/* An entry is NULL where an operation has no meaning for a type, or computes it in f32. */
typedef struct
{
  GtKernel elementwise[GT_N_OPS][GT_N_TYPES];
  /* i64 with ui64, and ui64 with i64. */
  GtKernel mixed_comparisons[GT_N_OPS][2];
  /* For f16, then bf16: a few operations without a pass through f32 in memory, but with its bits. */
  GtKernel halves[GT_N_OPS][2][GT_N_HALF_FORMS];
  GtKernel cast[GT_N_TYPES][GT_N_TYPES];
  GtFusedRun fused_runs[GT_N_TYPES];
  /* Writes whole 64-byte lines past the caches, or is NULL. Other threads see them after the fence. */
  void (*stream) (void *to, const void *from, int64_t size);
  void (*stream_fence) (void);
  GtMove move[GT_N_TYPES];
  GtPack pack[GT_N_TYPES];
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
  GtIndirectMove gather[GT_N_TYPES];
  GtIndirectMove scatter[GT_N_TYPES];
  GtIndirectMove scatter_add[GT_N_TYPES];
  GtSorter sorters[GT_N_TYPES];
  GtQuicksort quicksorts[GT_N_TYPES];
  GtSearch search[GT_N_TYPES];
  const GtMultiplier *multipliers[GT_N_TYPES];
  const GtWindowKernels *windows[GT_N_TYPES];
  const GtFactorizer *factorizers[GT_N_TYPES];
  GtKernel gelu;
  void (*normalize_row) (const GtNormalization *job, float *out, const float *x);
  void (*softmax) (float *out, const float *x, int64_t n_rows, int64_t n);
  void (*mask_row) (
      float *out, const float *x, const float *bias, const uint8_t *allowed, int64_t n);
  GtPhilox philox;
  /* Random words to f32 in [0, 1). */
  GtKernel to_fractions;
} GtKernels;
