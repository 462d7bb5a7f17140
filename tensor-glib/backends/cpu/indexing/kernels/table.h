#pragma once

/* The table of kernels for gathering, scattering and interleaving. */

#include "backends/cpu/kernels/kernels.h"

/* Copies or adds between @direct and the elements of @indirect, each displaced by an i64. */
typedef void (*GtIndirectMove) (const GtGrid *indirect,
                                const GtGrid *offsets,
                                const GtGrid *direct,
                                int64_t n_rows,
                                int64_t n_columns);

/* Takes an element from each of its packed @inputs in turn, @n times. */
#define GT_MAX_INTERLEAVED 4
typedef void (*GtInterleave) (void *out, const void *const *inputs, int64_t n);

typedef struct
{
  GtIndirectMove gather[GT_N_TYPES];
  GtIndirectMove scatter[GT_N_TYPES];
  GtIndirectMove scatter_add[GT_N_TYPES];
  /* Gives false, and offsets that mustn't be used, if an index is beyond an axis of @length. */
  bool (*scale_indices) (
      int64_t *offsets, const int64_t *indices, int64_t n, int64_t length, int64_t stride);
  int64_t (*count_flags) (const uint8_t *flags, int64_t n);
  /* For each true one of packed rows of @flags, lists @first plus its row and column times @steps.
   * Gives their number. It may write to as many @offsets as there are flags. */
  int64_t (*locate) (int64_t *offsets,
                     const uint8_t *flags,
                     int64_t n_rows,
                     int64_t n_columns,
                     int64_t first,
                     const int64_t steps[2]);
  /* For two inputs and more, of up to 8 bytes an element. */
  GtInterleave interleave[GT_N_TYPES][GT_MAX_INTERLEAVED - 1];
} GtIndexingKernels;

/* The files that fill it in. Later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_INDEXING_FILE(f) \
  f (indirect) f (offsets) f (interleave)
/* clang-format on */
