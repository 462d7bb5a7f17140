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

GT_INLINE GtGrid
gt_grid_transposed (GtGrid grid)
{
  return (GtGrid){ grid.data, grid.column_stride, grid.row_stride };
}

/* Computes @n packed, aligned elements from as many of each input. @out may be an input, but
 * overlaps none otherwise. For a binary kernel, @repeated may mark one input as a single value. */
typedef void (*GtKernel) (void *out, const void *const *inputs, unsigned repeated, int64_t n);
#define GT_REPEATED(input) (1U << (input))

/* Where the packed rows of a block are, or the one value that each row has. */
typedef struct
{
  char *data;
  int64_t row_stride;
  bool is_single;
  /* For a result, whether to write it past the caches. */
  bool streams;
  /* For an input, how many bytes ahead to prefetch, or 0. */
  int64_t lead;
} GtRegister;

/* The operations that a chain can do, besides exp in f32. Its truth values are masks. */
/* clang-format off */
#define GT_EACH_UNARY_LINK(f) f (negative) f (abs) f (square) f (reciprocal) f (sqrt) f (isnan)
#define GT_EACH_BINARY_LINK(f) \
  f (add) f (subtract) f (multiply) f (divide) f (minimum) f (maximum) f (fmin) f (fmax) \
  f (eq) f (ne) f (lt) f (le) f (gt) f (ge) f (logical_and) f (logical_or) f (logical_xor)
/* clang-format on */

enum
{
  GT_LINK_AND_NOT = GT_N_OPS,
  GT_LINK_LOAD,
  /* Only in f32, from ui8, so that pixels need no pass of their own. */
  GT_LINK_LOAD_BYTES,

  GT_LINK_STORE,
  GT_N_LINK_OPS
};

/* A step takes up to three links, a load before them and a store after. */
#define GT_MAX_CHAIN_LENGTH 48
#define GT_MAX_LINKS (5 * GT_MAX_CHAIN_LENGTH)

/* The operand for a value that doesn't outlive its chain. Others are the numbers of registers. */
#define GT_LOCAL(index) (~(index))

/* Does an operation on an accumulator and an operand, or if reversed, on the operand and that. */
typedef struct
{
  int op;
  bool is_reversed;
  int operand;
} GtLink;

typedef void (*GtChain) (const GtLink *links,
                         int n_links,
                         const GtRegister *registers,
                         int64_t n_rows,
                         int64_t n_columns);

/* Copies elements of one size, at any strides and alignment. */
typedef void (*GtMove) (const GtGrid *to, const GtGrid *from, int64_t n_rows, int64_t n_columns);

/* The same for one run, into packed elements. */
typedef void (*GtPack) (void *to, const void *from, int64_t stride, int64_t n);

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
#define GT_REDUCE_WIDTH(item_size) ((item_size) <= 4 ? 4096 : 2048)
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
  /* Whether take_columns takes more rows if there are no gaps between them: HEIGHT times any power
   * of two that keeps the width, multiplied likewise, within its limit. */
  bool takes_tall_blocks;
  void (*start) (GtStates states, int64_t n);
  /* With one state for each row, or for each column. */
  GtTake take_rows;
  GtTake take_columns;
  void (*merge) (GtStates states, GtStates later, int64_t n, int64_t n_seen, int64_t n_later);
  /* May be NULL. */
  void (*finish) (GtStates states, int64_t n, int64_t n_seen);
} GtReducer;

/* Reduces whole rows, of fewer than GT_SHORT_ROW_SIZE bytes, to values of their own type or to
 * positions, whose elements become the extras. It gives up, with false, if an extreme meets a NaN. */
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

/* The running sum of @n packed elements, which starts from @total, of their kind's widest type, and
 * leaves its end there. @out is @in, apart from it, or NULL. */
typedef void (*GtRunningSum) (void *out, const void *in, int64_t n, void *total);

/* The most elements that it takes at once. */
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

typedef struct
{
  /* Deals a range into buckets that are in order, and gives their number and where each ends.
   * There are none if that left the range sorted. */
  int (*partition) (const GtSorting *sorting, int64_t begin, int64_t end, int64_t *ends);
  void (*sort) (const GtSorting *sorting, int64_t begin, int64_t end);
} GtSorter;

/* Elements of a GtSorting that are keys for now, and have yet to be ordered among themselves. */
typedef struct
{
  int64_t begin;
  int64_t end;
  bool is_in_spare;
  bool needs_bisecting;
} GtKeyRange;

/* For a sort without positions. Each gives how many ranges it leaves to be split further. */
typedef struct
{
  int (*prepare) (const GtSorting *sorting, int64_t n, GtKeyRange ranges[2]);
  int (*split) (const GtSorting *sorting, GtKeyRange range, GtKeyRange parts[2]);
} GtQuicksort;

typedef void (*GtSearch) (int64_t *out,
                          const void *sorted,
                          int64_t n_sorted,
                          const void *values,
                          int64_t n,
                          bool after_equals);

/* These are in matmul.h, window.h and factor.h. */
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
  /* For f16, then bf16: some operations that have no other kernel, with the bits of the f32 one. */
  GtKernel halves[GT_N_OPS][2];
  /* The same where the first operand, and then the second, is one f32 for every element. */
  GtKernel halves_with_number[GT_N_OPS][2][2];
  GtKernel cast[GT_N_TYPES][GT_N_TYPES];
  GtChain chains[GT_N_TYPES];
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
