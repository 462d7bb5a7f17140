#pragma once

/* The parts of factorizations that aren't matrix products. */

#include "backends/cpu/linalg/kernels/table.h"

/* Aligned elements in packed columns, which start @pitch elements apart. */
typedef struct
{
  void *data;
  int64_t n_rows;
  int64_t n_columns;
  int64_t pitch;
} GtColumns;

/* The most columns to eliminate at once, and the side of the largest triangle to substitute. */
#define GT_LEAF_SIDE 8

struct GtFactorizer
{
  /* LU with partial pivoting. Row j was swapped with row pivots[j], and a zero pivot is passed over. */
  void (*eliminate) (const GtColumns *a, int32_t *pivots);
  /* Swaps row j with row pivots[j], for each j from @first up to @last. */
  void (*swap_rows) (const GtColumns *a, const int32_t *pivots, int64_t first, int64_t last);
  /* Divide @x from the left by the unit lower triangle of @lu, or by the upper one. */
  void (*substitute_forwards) (const GtColumns *lu, const GtColumns *x);
  void (*substitute_backwards) (const GtColumns *lu, const GtColumns *x);
  /* Subtracts columns[i] times rows[i] from a for both i, and gives @weights times what is left. */
  void (*update_and_weigh) (const GtColumns *a,
                            const void *const columns[2],
                            const void *const rows[2],
                            const void *weights,
                            void *sums);
};
