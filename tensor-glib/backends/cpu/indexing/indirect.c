/* Gathers, scatters, and finding the offsets of a mask's true elements. Indices have already become
 * byte offsets. The array that those displace is the indirect one, and the other is the direct one.
 *
 * For example, table[ids] on f32 [n, 64] is a gather whose offsets are ids * 256, broadcast along
 * each row of 64. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>

#define TILE_LENGTH 8192

/* The loop's operands are the output, the input and the offsets. @direct says which of the first
 * two is the direct array. */
typedef struct
{
  GtLoop loop;
  GtIndirectMove kernel;
  gint direct;
} Walk;

static void
walk_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Walk *self = data;
  GtTile tile;

  for (gint64 index = begin; index < end && !gt_parallel_stops_at (index - begin); index++)
    {
      gt_loop_get_tile (&self->loop, index, &tile);
      self->kernel (&tile.operands[1 - self->direct], &tile.operands[2],
                    &tile.operands[self->direct], tile.n_rows, tile.n_columns);
    }
}

gboolean
gt_cpu_gather (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  Walk self = { .kernel = gt_cpu_kernels ()->indexing.gather[out->type], .direct = 0 };
  gint64 length;

  gt_loop_init (&self.loop, (GtArray[]){ *out, job->inputs[0], job->inputs[1] }, 3, GT_EVERY_AXIS,
                GT_WALK_MEMORY);
  /* Where an offset serves a whole row, an element costs far less. */
  length = gt_loop_columns (&self.loop)->strides[2] == 0 ? 4 * TILE_LENGTH : TILE_LENGTH;
  gt_loop_cut_wide (&self.loop, length);
  return gt_parallel_for (call, self.loop.n_tiles, length / gt_loop_tile_length (&self.loop),
                          walk_tiles, &self);
}

typedef struct
{
  Walk walk;
  /* Writes to different indices of this axis can't meet, since the offsets don't vary along it. */
  gint free_axis;
} Scatter;

static void
scatter_range (gint64 begin, gint64 end, gpointer data)
{
  const Scatter *self = data;
  Walk part = self->walk;
  GtLoopAxis *axis = &part.loop.axes[self->free_axis];

  for (gint i = 0; i < part.loop.n_operands; i++)
    part.loop.data[i] += begin * axis->strides[i];
  axis->length = end - begin;
  gt_loop_cut_wide (&part.loop, 8 * (gint64) TILE_LENGTH);
  walk_tiles (0, part.loop.n_tiles, &part);
}

static gboolean
scatter (GtCall *call, GtIndirectMove kernel, const GtJob *job)
{
  const GtArray *target = job->outputs;
  Scatter self = { { .kernel = kernel, .direct = 1 }, 0 };
  GtLoop *loop = &self.walk.loop;
  gint64 block_size = (gint64) target->storage->counted_size;
  gint64 length = 0;
  gint64 grain = G_MAXINT64;

  gt_loop_init (loop, (GtArray[]){ *target, job->inputs[0], job->inputs[1] }, 3, GT_EVERY_AXIS,
                GT_WALK_ROW_MAJOR);
  if (loop->size == 0)
    return TRUE;
  /* With a write for every cache line, few of the target's pages would be left untouched. */
  if (loop->size >= block_size / 64)
    gt_populate (call, target->storage->data, block_size);
  for (gint axis = 0; axis < loop->rank; axis++)
    if (loop->axes[axis].strides[2] == 0 && loop->axes[axis].strides[0] != 0
        && loop->axes[axis].length > length)
      {
        self.free_axis = axis;
        length = loop->axes[axis].length;
        /* Threads that write within a few cache lines of each other only get in the way. */
        grain =
            MAX (TILE_LENGTH / (loop->size / length), 1024 / ABS (loop->axes[axis].strides[0])) + 1;
      }
  return gt_parallel_for (call, loop->axes[self.free_axis].length, grain, scatter_range, &self);
}

gboolean
gt_cpu_scatter (GtCall *call, const GtJob *job)
{
  return scatter (call, gt_cpu_kernels ()->indexing.scatter[job->inputs->type], job);
}

gboolean
gt_cpu_scatter_add (GtCall *call, const GtJob *job)
{
  return scatter (call, gt_cpu_kernels ()->indexing.scatter_add[job->inputs->type], job);
}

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

static gint64
count_tile (const GtTile *tile)
{
  gint count = 0;

  for (gint64 row = 0; row < tile->n_rows; row++)
    {
      GtGrid flags = gt_grid_at (&tile->operands[0], row, 0);

      for (gint64 i = 0; i < tile->n_columns; i++)
        count += flags.data[i * flags.column_stride] != 0;
    }
  return count;
}

static gint64
locate_tile (const Locate *self, const GtTile *tile, gint64 *out)
{
  gint64 *found = (gint64 *) gt_cpu_scratch ();
  gint64 step = tile->operands[1].column_stride;
  gint64 n_columns = tile->n_columns;
  gint64 count = 0;

  for (gint64 row = 0; row < tile->n_rows; row++)
    {
      GtGrid flags = gt_grid_at (&tile->operands[0], row, 0);
      gint64 first = gt_grid_at (&tile->operands[1], row, 0).data - self->loop.data[1];

      /* Writing each candidate, and keeping some, costs less than a branch that is a coin toss. */
#pragma GCC unroll 4
      for (gint64 i = 0; i < n_columns; i++)
        {
          found[count] = first + i * step;
          count += flags.data[i * flags.column_stride] != 0;
        }
    }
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
          count += self->out == NULL
                       ? count_tile (&tile)
                       : locate_tile (self, &tile, self->out + self->starts[part] + count);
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
  self.tiles_per_part = self.loop.n_tiles / MAX_PARTS + 4;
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
