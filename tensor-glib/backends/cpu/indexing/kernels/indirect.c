/* Gathers and scatters through arrays of byte offsets. */

#include "backends/cpu/indexing/kernels/table.h"
#include "backends/cpu/loop/kernels/bytes.h"
#include "core/math/definitions.h"

typedef void (*Visit) (char *indirect, char *direct);

typedef enum
{
  GATHERS,
  SCATTERS,
  ADDS
} Action;

/* The hardware can't guess where a row starts, but follows one that is longer than this. Rows are
 * prefetched as many bytes ahead, and at least two rows. */
#define PREFETCHED_SIZE 1024

/* The C library has faster ways than a loop to copy this many bytes. */
#define LONG_ROW 4096

#define GROUP_LENGTH 8

GT_INLINE char *
find_row (const GtGrid *indirect, const GtGrid *offsets, int64_t row)
{
  return gt_grid_at (indirect, row, 0).data + *(const int64_t *) gt_grid_at (offsets, row, 0).data;
}

GT_INLINE int64_t
count_rows_ahead (int64_t row_size)
{
  return 2 + PREFETCHED_SIZE / (row_size + GT_CACHE_LINE);
}

GT_INLINE void
prefetch_row (const char *start, int64_t size)
{
  for (int64_t i = 0; i < size && i < PREFETCHED_SIZE; i += GT_CACHE_LINE)
    __builtin_prefetch (start + i);
}

GT_INLINE void
copy_short_rows (GtGrid indirect,
                 GtGrid offsets,
                 GtGrid direct,
                 int64_t n_rows,
                 int64_t size,
                 Action action,
                 int64_t piece)
{
  const int64_t n_ahead = count_rows_ahead (size);

  for (int64_t row = 0; row < n_rows; row++)
    {
      char *there = find_row (&indirect, &offsets, row);
      char *here = gt_grid_at (&direct, row, 0).data;
      char *to = action == GATHERS ? here : there;
      const char *from = action == GATHERS ? there : here;

      if (piece == GT_VECTOR_SIZE && row + n_ahead < n_rows)
        prefetch_row (find_row (&indirect, &offsets, row + n_ahead), size);
      copy_in_pieces (to, from, size, piece);
    }
}

/* For packed rows of two bytes or more, as in an embedding table. */
static void
copy_rows (
    GtGrid indirect, GtGrid offsets, GtGrid direct, int64_t n_rows, int64_t size, Action action)
{
  for (int64_t row = 0; row < n_rows && size >= LONG_ROW; row++)
    {
      char *there = find_row (&indirect, &offsets, row);
      char *here = gt_grid_at (&direct, row, 0).data;

      memcpy (action == GATHERS ? here : there, action == GATHERS ? there : here, size);
    }
#define COPY_ROWS(piece) copy_short_rows (indirect, offsets, direct, n_rows, size, action, piece)
  if (size < LONG_ROW)
    WITH_BEST_PIECE (size, COPY_ROWS);
}

/* A group's offsets are loaded first, since some systems make every load wait for the addresses of earlier
 * stores. Gives how many elements that has visited. */
GT_INLINE int64_t
visit_groups (
    Visit visit, GtGrid there, const int64_t *offsets, char *here, int64_t size, int64_t n)
{
  int64_t first = 0;

  for (; first + GROUP_LENGTH <= n; first += GROUP_LENGTH)
    {
      int64_t group[GROUP_LENGTH];

#pragma GCC unroll 8
      for (int i = 0; i < GROUP_LENGTH; i++)
        {
          group[i] = offsets[first + i] + (first + i) * there.column_stride;
          __asm__("" : "+r"(group[i]));
        }
#pragma GCC unroll 8
      for (int i = 0; i < GROUP_LENGTH; i++)
        visit (there.data + group[i], here + (first + i) * size);
    }
  return first;
}

GT_INLINE void
visit_each (Visit visit,
            Action action,
            int64_t size,
            GtGrid indirect,
            GtGrid offsets,
            GtGrid direct,
            int64_t n_rows,
            int64_t n_columns)
{
  const bool has_whole_rows = offsets.column_stride == 0 && indirect.column_stride == size
                              && direct.column_stride == size && n_columns > 1;
  const int64_t n_ahead = has_whole_rows ? count_rows_ahead (n_columns * size) : 0;

  if (has_whole_rows && action != ADDS)
    {
      copy_rows (indirect, offsets, direct, n_rows, n_columns * size, action);
      return;
    }
  for (int64_t row = 0; row < n_rows; row++)
    {
      const GtGrid there = gt_grid_at (&indirect, row, 0);
      const GtGrid by = gt_grid_at (&offsets, row, 0);
      const GtGrid here = gt_grid_at (&direct, row, 0);

      if (has_whole_rows)
        {
          char *start = find_row (&indirect, &offsets, row);

          if (row + n_ahead < n_rows)
            prefetch_row (find_row (&indirect, &offsets, row + n_ahead), n_columns * size);
          GT_INDEPENDENT
          for (int64_t i = 0; i < n_columns; i++)
            visit (start + i * size, here.data + i * size);
        }
      else
        {
          int64_t i = 0;

          if (by.column_stride == 8 && here.column_stride == size)
            i = there.column_stride == 0
                    ? visit_groups (visit, (GtGrid){ there.data, 0, 0 }, (const int64_t *) by.data,
                                    here.data, size, n_columns)
                    : visit_groups (visit, there, (const int64_t *) by.data, here.data, size,
                                    n_columns);
#pragma GCC unroll 2
          for (; i < n_columns; i++)
            visit (there.data + i * there.column_stride
                       + *(const int64_t *) (by.data + i * by.column_stride),
                   here.data + i * here.column_stride);
        }
    }
}

#define DEFINE_INDIRECT(name, action, statement)                                                   \
  GT_INLINE void NAME (name##_one) (char *there, char *here) { statement; }                        \
  static void NAME (name) (const GtGrid *indirect, const GtGrid *offsets, const GtGrid *direct,    \
                           int64_t n_rows, int64_t n_columns)                                      \
  {                                                                                                \
    visit_each (NAME (name##_one), action, sizeof (T), *indirect, *offsets, *direct, n_rows,       \
                n_columns);                                                                        \
  }

#define TEMPLATE "backends/cpu/indexing/kernels/indirect.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~(GT_SIGNED | GT_HALF)
#include "core/template/each-type.h"

GT_KERNEL_FILE (indirect, GtIndexingKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~(GT_SIGNED | GT_HALF)
#include "core/template/each-type.h"
}
