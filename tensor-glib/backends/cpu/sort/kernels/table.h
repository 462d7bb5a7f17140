#pragma once

/* The table of kernels for sorting and searching.
 *
 * Elements of every type are sorted as keys: signed integers that compare as the elements should.
 * Keys have 64 bits for elements of 64 bits, and otherwise 32. Only the coders know the types. */

#include "backends/cpu/kernels/kernels.h"

typedef struct
{
  GtType type;
  bool descending;
  /* Whether to give up. Results are then garbage, but every range stays in bounds. */
  int (*is_stopping) (void);
} GtOrder;

/* Heads a loop over the stretches @first to @last of a range, which ends early if the sort is
 * cancelled. A pass over a billion elements would otherwise keep the user waiting for seconds. */
#define GT_STRETCH ((int64_t) 1 << 18)
/* NOLINTBEGIN(bugprone-macro-parentheses): @first and @last are declared here. */
#define GT_FOR_STRETCHES(order, first, last, begin, end)                                           \
  for (int64_t first = (begin), last;                                                              \
       last = (end) -first > GT_STRETCH ? first + GT_STRETCH : (end),                              \
               first < (end) && (first == (begin) || !(order)->is_stopping ());                    \
       first = last)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both zeros have one key, and every NaN has the last, so decoding doesn't give these back. */
typedef enum
{
  GT_LOST_ZEROS = 1,
  GT_LOST_NANS = 2,
} GtLost;

/* Between packed elements of one type and their keys (coding.c). */
typedef struct
{
  /* Gives the GtLost flags for what it met. */
  unsigned (*encode) (const GtOrder *order, void *keys, const void *elements, int64_t n);
  /* Where they have one size, @elements may be @keys. */
  void (*decode) (const GtOrder *order, void *elements, const void *keys, int64_t n);
  /* @sorted has the decoded ranks from @first up to @last of the @n @elements. This puts in the zeros
   * or NaNs of @elements, in their own order. */
  void (*restore) (const GtOrder *order,
                   void *sorted,
                   int64_t first,
                   int64_t last,
                   const void *elements,
                   int64_t n,
                   GtLost lost);
  void (*pick) (void *out, const void *elements, const int64_t *positions, int64_t n);
} GtCoder;

/* How a key and its position make one tagged key. The position is in the low @position_bits. Above
 * those is the key less @least, without its low @shift bits. */
typedef struct
{
  int64_t least;
  int shift;
  int position_bits;
} GtTagging;

/* Passes over packed keys of one width (keys.c). Arrays of two are by the width of tagged keys. */
typedef struct
{
  /* Widens @ends, the least and the greatest, to take in the keys. */
  void (*measure) (const void *keys, int64_t n, int64_t ends[2]);
  /* How many of the @n keys after the first are below the one before. */
  int64_t (*count_falls) (const void *keys, int64_t n);
  /* Positions count from @first in each row. */
  void (*tag[2]) (
      void *tagged, const void *keys, int64_t n_rows, int64_t n, int64_t first, GtTagging tagging);
  /* Where they have one size, @positions may be @tagged. */
  void (*untag) (int64_t *positions, const void *tagged, int64_t n, int position_bits);
  /* For a counting sort: adds 1 to the count of each key less @least. With @positions, it first puts
   * the key's position there, at that count. Positions count from @first. */
  void (*count) (int64_t *counts,
                 const void *keys,
                 int64_t n,
                 int64_t least,
                 int64_t *positions,
                 int64_t first);
} GtKeyPasses;

/* Keys being sorted, and as much spare room. Only the ranks from @first up to @last need come out
 * right, and those end up in @keys. */
typedef struct GtSorting GtSorting;
struct GtSorting
{
  const GtOrder *order;
  void *keys;
  void *spare;
  int64_t first;
  int64_t last;
  /* If it isn't 0, 64-bit keys that differ only in these low bits are tied. Ties are never split, and are
   * left to one of the two functions. */
  int64_t tie_mask;
  /* For a sorted range of at most GT_NETWORK_LENGTH keys, in which some are tied. */
  void (*mend_ties) (const GtSorting *sorting, int64_t begin, int64_t end);
  /* For a range in no order, all of which is tied. */
  void (*sort_ties) (const GtSorting *sorting, int64_t begin, int64_t end);
};

#define GT_NETWORK_LENGTH 256
#define GT_TINY_ROW 16

/* A range of a GtSorting that a quicksort has yet to order. */
typedef struct
{
  int64_t begin;
  int64_t end;
  bool is_in_spare;
  bool needs_bisecting;
} GtKeyRange;

/* A quicksort for keys of one width (quicksort.c). */
typedef struct
{
  /* Takes one step, and gives how many parts are left to sort. @range may be one of @parts. */
  int (*split) (const GtSorting *sorting, const GtKeyRange *range, GtKeyRange parts[2]);
  void (*sort) (const GtSorting *sorting, const GtKeyRange *range);
  /* For at least GT_TINY_ROW packed rows, of at most as many keys each. */
  void (*sort_tiny_rows) (void *sorted, const void *keys, int64_t n_rows, int n);
  /* Lists the positions of the keys below @bound, which count from @first, and gives their number. */
  int64_t (*find_below) (
      int64_t *positions, const void *keys, int64_t n, int64_t bound, int64_t first);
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
  GtCoder coders[GT_N_TYPES];
  /* For keys of 32 bits, and of 64. */
  GtKeyPasses passes[2];
  GtQuicksort quicksorts[2];
  GtSearch search[GT_N_TYPES];
} GtSortKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_SORT_FILE(f) \
  f (coders) f (key_passes) f (quicksorts) f (searches)
/* clang-format on */
