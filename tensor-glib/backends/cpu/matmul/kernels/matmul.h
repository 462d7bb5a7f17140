#pragma once

/* The kernels of matrix products. */

#include "backends/cpu/matmul/kernels/table.h"

/* c = a b, where a is m by k. Each matrix has packed, aligned rows. */
typedef struct
{
  GtGrid a;
  GtGrid b;
  GtGrid c;
  int64_t m;
  int64_t n;
  int64_t k;
  /* Whether the product is added to c. */
  bool accumulates;
  /* For a panel: whether the product is negated, and how many bytes ahead to prefetch b. */
  bool negates;
  int64_t prefetch_distance;
} GtProduct;

/* Several products of one shape, which a kernel does in one call to save setting up for each. */
typedef struct
{
  int64_t length;
  /* The bytes from each operand to the next. */
  int64_t a_step;
  int64_t b_step;
  int64_t c_step;
  /* Before each product, @prefetch_size more bytes of each of GT_PANEL_HEIGHT rows are prefetched. */
  GtGrid next_a;
  int64_t prefetch_size;
} GtSeries;

typedef void (*GtPanelKernel) (const GtProduct *first, const GtSeries *series);
typedef void (*GtProductKernel) (const GtProduct *product);

#define GT_PANEL_HEIGHT 6
#define GT_DOT_HEIGHT 4

/* For prefetching, where the result may lie outside any object. */
GT_INLINE char *
gt_offset_address (const void *address, int64_t offset)
{
  return (char *) ((uintptr_t) address + offset); /* NOLINT(performance-no-int-to-ptr) */
}

GT_INLINE void
gt_prefetch_far (const void *address, int64_t offset)
{
  __builtin_prefetch (gt_offset_address (address, offset), 0, 2);
}

struct GtMultiplier
{
  /* The elements in a vector, and in a row of a panel. */
  int64_t vector_width;
  int64_t panel_width;
  /* Deals packed rows out to successive panels of @depth rows, with zeros to fill the last. */
  void (*spread) (void *panels, int64_t depth, const GtGrid *rows, int64_t n_rows, int64_t n);
  /* n is at most panel_width, and the rows of b can be read up to a multiple of vector_width. */
  GtPanelKernel panel;
  /* Here b has packed columns, and c any strides. */
  GtProductKernel dots;
  /* a and c are packed vectors, and c is a sum of the rows of b. */
  GtProductKernel combine_rows;
  /* For a series of small matrices. a has any strides, n is at most twice vector_width, and the
   * results follow one another with no gaps. */
  GtPanelKernel small;
  /* Copies a series of b with packed columns to c, with rows of twice vector_width. */
  GtPanelKernel transpose;
  /* For a series of inner products, in which m and n are 1. Either the terms of each are packed, or
   * for `inner_across` the series is, in all three operands. */
  GtPanelKernel inner;
  GtPanelKernel inner_across;
  /* `inner` for operands of bf16. Only f32 has it. */
  GtPanelKernel inner_of_bf16;
  /* Cross products of @n packed vectors. */
  void (*cross) (void *out, const void *a, const void *b, int64_t n);

  /* These three may be NULL. Where integers fit 16 bits, or f32 fit bf16, one instruction
   * multiplies and adds two terms. pair_a and pair_b put each two terms in one element, from rows
   * of a or panels of b, and give whether all the values fit. For f32, those rows of a are of bf16. */
  bool (*pair_a) (const GtGrid *pairs, const GtGrid *rows, int64_t n_rows, int64_t depth);
  bool (*pair_b) (void *pairs, const void *panels, int64_t depth, int64_t n);
  GtPanelKernel panel_of_pairs;
};
