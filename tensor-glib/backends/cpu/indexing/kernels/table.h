#pragma once

/* The table of kernels for gathering and scattering. */

#include "backends/cpu/kernels/kernels.h"

/* Copies or adds between @direct and the elements of @indirect, each displaced by an i64. */
typedef void (*GtIndirectMove) (const GtGrid *indirect,
                                const GtGrid *offsets,
                                const GtGrid *direct,
                                int64_t n_rows,
                                int64_t n_columns);

typedef struct
{
  GtIndirectMove gather[GT_N_TYPES];
  GtIndirectMove scatter[GT_N_TYPES];
  GtIndirectMove scatter_add[GT_N_TYPES];
} GtIndexingKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_INDEXING_FILE(f) \
  f (indirect)
/* clang-format on */
