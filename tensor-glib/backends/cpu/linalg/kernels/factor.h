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

#define GT_N_REFLECTORS 4

/* Reflection k takes x to x - scales[k] v v' x, where v is vectors[k]. A scale of 0 does nothing. */
typedef struct
{
  const void *vectors[GT_N_REFLECTORS];
  double scales[GT_N_REFLECTORS];
} GtReflections;

/* Factors one small matrix in each lane, as the job "factor" would. The elements of its four @operands
 * are SIMD vectors, and an absent one is empty. Gives a bit for each lane whose matrix it gave up on. */
typedef uint32_t (*GtLaneKernel) (const GtColumns *operands);
#define GT_MAX_LANE_SIDE 32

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
  /* Divides @n packed elements by one. */
  void (*divide) (void *elements, const void *divisor, int64_t n);
  /* Applies the reflections, in order, to each column of @x. */
  void (*reflect) (const GtReflections *reflections, const GtColumns *x);
  /* Gives the eigenvalues of a tridiagonal matrix in rising order, from number @first on. Its elements
   * are below 2, and the @squares of those beside the diagonal are normal. It may be NULL. */
  void (*bisect) (
      const float *diagonal, const float *squares, int64_t n, int64_t first, float *values);

  GtLaneKernel cholesky_in_lanes;
  GtLaneKernel qr_in_lanes;
  GtLaneKernel eigh_in_lanes;
  GtLaneKernel svd_in_lanes;
};
