#pragma once

/* GT_FACTOR_LU and GT_FACTOR_SOLVE, for one square matrix of f32, f64, c64 or c128. */

#include "backends/cpu/linalg/kernels/factor.h"
#include "backends/cpu/linalg/matrix.h"
#include "backends/jobs.h"

/* A matrix of no more rows is eliminated without a GtBlockedLu. */
#define GT_SMALL_SIDE 16

/* The bytes to work in that an elimination needs for each row. */
#define GT_ELIMINATION_ROOM 128

/* The arithmetic for larger matrices, with the meanings of gt_cpu_lu() and gt_cpu_lu_solve(). */
typedef struct
{
  gboolean (*factor) (GtType type, const GtColumns *a, gint32 *pivots);
  gboolean (*solve) (GtType type,
                     const GtColumns *lu,
                     const gint32 *pivots,
                     const GtColumns *sides);
} GtBlockedLu;

/* @room is aligned for any element. FALSE if a system is singular, or the call was cancelled. */
typedef gboolean (*GtEliminate) (const GtMatrix *operands,
                                 gint n_operands,
                                 const GtBlockedLu *blocked,
                                 gpointer room);

GtEliminate gt_cpu_find_elimination (GtType type, GtFactorization factorization);
