/* Gathers and scatters through arrays of byte offsets. */

#include "backends/cpu/indexing/kernels/table.h"
#include "backends/cpu/kernels/isa.h"
#include "core/math/definitions.h"

typedef void (*Visit) (char *indirect, char *direct);

/* The hardware can't guess where a row starts, but follows one that is longer than this. */
#define ROWS_AHEAD 2
#define PREFETCHED_SIZE 1024

GT_INLINE void
prefetch_row (const GtGrid *indirect, const GtGrid *offsets, int64_t row, int64_t size)
{
  const char *start =
      gt_grid_at (indirect, row, 0).data + *(const int64_t *) gt_grid_at (offsets, row, 0).data;

  for (int64_t i = 0; i < size && i < PREFETCHED_SIZE; i += 64)
    __builtin_prefetch (start + i);
}

GT_INLINE void
visit_each (Visit visit,
            int64_t size,
            const GtGrid *indirect,
            const GtGrid *offsets,
            const GtGrid *direct,
            int64_t n_rows,
            int64_t n_columns)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const GtGrid there = gt_grid_at (indirect, row, 0);
      const GtGrid by = gt_grid_at (offsets, row, 0);
      const GtGrid here = gt_grid_at (direct, row, 0);

      /* Whole rows, as in an embedding table, move as vectors. */
      if (by.column_stride == 0 && there.column_stride == size && here.column_stride == size)
        {
          char *start = there.data + *(const int64_t *) by.data;

          if (row + ROWS_AHEAD < n_rows)
            prefetch_row (indirect, offsets, row + ROWS_AHEAD, n_columns * size);
          GT_INDEPENDENT
          for (int64_t i = 0; i < n_columns; i++)
            visit (start + i * size, here.data + i * size);
        }
      else if (there.column_stride == 0 && by.column_stride == 8)
#pragma GCC unroll 4
        for (int64_t i = 0; i < n_columns; i++)
          visit (there.data + ((const int64_t *) by.data)[i], here.data + i * here.column_stride);
      else
        for (int64_t i = 0; i < n_columns; i++)
          visit (there.data + i * there.column_stride
                     + *(const int64_t *) (by.data + i * by.column_stride),
                 here.data + i * here.column_stride);
    }
}

#define DEFINE_INDIRECT(name, statement)                                                           \
  GT_INLINE void NAME (name##_one) (char *there, char *here) { statement; }                        \
  static void NAME (name) (const GtGrid *indirect, const GtGrid *offsets, const GtGrid *direct,    \
                           int64_t n_rows, int64_t n_columns)                                      \
  {                                                                                                \
    visit_each (NAME (name##_one), sizeof (T), indirect, offsets, direct, n_rows, n_columns);      \
  }

#define TEMPLATE "backends/cpu/indexing/kernels/indirect.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"

GT_KERNEL_FILE (indirect, GtIndexingKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"
}
