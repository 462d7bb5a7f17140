#pragma once

/* The table of kernels for sorting and searching. */

#include "backends/cpu/kernels/kernels.h"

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

typedef struct
{
  GtSorter sorters[GT_N_TYPES];
  GtQuicksort quicksorts[GT_N_TYPES];
  GtSearch search[GT_N_TYPES];
} GtSortKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_SORT_FILE(f) \
  f (sorters) f (quicksorts) f (searches)
/* clang-format on */
