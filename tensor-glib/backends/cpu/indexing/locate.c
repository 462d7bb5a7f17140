/* The job "locate", which finds the offsets of a mask's true elements. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/loop/planner.h"
#include "runtime/pool.h"

#include <string.h>

#define TILE_LENGTH 4096

/* The mask is cut into parts. Once each has been counted, each knows where its output starts. */
#define MAX_PARTS 256

typedef struct
{
  /* Over the mask, and over addresses that stand for the weighted sums. */
  GtLoop loop;
  gint64 tiles_per_part;
  gint64 *out;
  gint64 starts[MAX_PARTS + 1];
} Locate;

/* Counts the tile's true elements, and unless @out is NULL, puts their offsets there. */
static gint64
visit_tile (const Locate *self, const GtTile *tile, gint64 *out)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  const GtGrid *sums = &tile->operands[1];
  gint64 *found = (gint64 *) gt_cpu_scratch ();
  GtGrid flags = tile->operands[0];
  gint64 count;

  if (flags.column_stride != 1 || (tile->n_rows > 1 && flags.row_stride != tile->n_columns))
    {
      flags = gt_packed_grid (found + TILE_LENGTH, 1, tile->n_columns);
      kernels->loop.move[GT_BOOL](&flags, &tile->operands[0], tile->n_rows, tile->n_columns);
    }
  if (out == NULL)
    return kernels->indexing.count_flags ((guint8 *) flags.data, tile->n_rows * tile->n_columns);
  count = kernels->indexing.locate (found, (guint8 *) flags.data, tile->n_rows, tile->n_columns,
                                    sums->data - self->loop.data[1],
                                    (gint64[]){ sums->row_stride, sums->column_stride });
  memcpy (out, found, count * sizeof *found);
  return count;
}

static void
visit_parts (gint64 begin, gint64 end, gpointer data)
{
  Locate *self = data;

  for (gint64 part = begin; part < end; part++)
    {
      gint64 last = MIN ((part + 1) * self->tiles_per_part, self->loop.n_tiles);
      gint64 count = 0;
      GtTile tile;

      for (gint64 index = part * self->tiles_per_part;
           index < last && !gt_parallel_stops_at (index); index++)
        {
          gt_loop_get_tile (&self->loop, index, &tile);
          count += visit_tile (self, &tile,
                               self->out != NULL ? self->out + self->starts[part] + count : NULL);
        }
      if (self->out == NULL)
        self->starts[part + 1] = count;
    }
}

gboolean
gt_cpu_locate (GtCall *call, const GtJob *job)
{
  const gint64 *weights = job->parameters;
  const GtArray *mask = job->inputs;
  const GtArray *out = job->outputs;
  GtArray sums = *mask;
  gint64 n_parts;
  Locate self;

  sums.strides = weights;
  gt_loop_init (&self.loop, (GtArray[]){ *mask, sums }, 2, GT_EVERY_AXIS, GT_WALK_ROW_MAJOR);
  gt_loop_cut_wide (&self.loop, TILE_LENGTH);
  self.tiles_per_part = self.loop.n_tiles / MAX_PARTS + 8;
  n_parts = (self.loop.n_tiles + self.tiles_per_part - 1) / self.tiles_per_part;

  self.out = NULL;
  self.starts[0] = 0;
  if (!gt_parallel_for (call, MAX (n_parts - 1, 0), 1, visit_parts, &self))
    return FALSE;
  for (gint64 part = 1; part < n_parts; part++)
    self.starts[part] += self.starts[part - 1];
  self.out = (gint64 *) gt_array_data (out);
  return gt_parallel_for (call, n_parts, 1, visit_parts, &self);
}
