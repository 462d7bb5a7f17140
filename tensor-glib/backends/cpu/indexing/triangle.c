/* The job "triangle". Each row is a run of copied elements and a run of zeros. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/loop/planner.h"
#include "runtime/pool.h"

#include <string.h>

/* Shorter rows don't repay two calls each, and longer ones would put off a cancellation. */
#define SHORTEST_ROW 32
#define LONGEST_ROW (1 << 20)

typedef struct
{
  /* Each tile is the first element of a matrix. */
  GtLoop matrices;
  const GtJob *job;
} Triangle;

static void
copy_rows (gint64 begin, gint64 end, gpointer data)
{
  const Triangle *self = data;
  const GtTriangleParameters *triangle = self->job->parameters;
  const GtArray *in = self->job->inputs;
  const gint64 *strides = in->strides + in->rank - 2;
  const gint64 pitch = self->job->outputs->strides[in->rank - 2];
  const gint64 n_rows = in->shape[in->rank - 2];
  const gint64 n_columns = in->shape[in->rank - 1];
  const gint64 size = gt_type_size (in->type);
  /* The column of row 0 at which the second run starts. */
  const gint64 corner = CLAMP (triangle->offset, -n_rows, n_columns) + triangle->keeps_lower;
  GtPack pack = gt_cpu_kernels ()->loop.pack[in->type];
  GtTile matrix;

  for (gint64 next = begin; next < end;)
    {
      gt_loop_get_tile (&self->matrices, next / n_rows, &matrix);
      for (gint64 row = next % n_rows; row < n_rows && next < end; row++, next++)
        {
          gchar *to = matrix.operands[0].data + row * pitch;
          const gchar *from = matrix.operands[1].data + row * strides[0];
          gint64 split = CLAMP (corner + row, 0, n_columns);
          gint64 first = triangle->keeps_lower ? 0 : split;
          gint64 last = triangle->keeps_lower ? split : n_columns;

          if (first > 0)
            memset (to, 0, first * size);
          if (last > first && strides[1] == size)
            memcpy (to + first * size, from + first * size, (last - first) * size);
          else if (last > first)
            pack (to + first * size, from + first * strides[1], strides[1], last - first);
          if (last < n_columns)
            memset (to + last * size, 0, (n_columns - last) * size);
        }
    }
}

gboolean
gt_cpu_triangle (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  const gint64 n_columns = out->shape[out->rank - 1];
  const gint64 size = gt_type_size (out->type);
  Triangle self;

  if (n_columns < SHORTEST_ROW || n_columns > LONGEST_ROW || out->strides[out->rank - 1] != size)
    return FALSE;
  self.job = job;
  gt_loop_init (&self.matrices, GT_ARRAYS (*out, *job->inputs), 2, GT_FIRST_AXES (out->rank - 2),
                GT_WALK_MEMORY);
  gt_loop_cut (&self.matrices, 1, 1);
  return gt_parallel_for (call, gt_array_size (out) / n_columns, gt_grain (n_columns * size),
                          copy_rows, &self);
}
