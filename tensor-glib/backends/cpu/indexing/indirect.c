/* Gathers and scatters. The array that the offsets displace is the indirect one, and the other is the
 * direct one. Where a job has indices, each tile of them becomes offsets in scratch memory.
 *
 * For example, table[ids] on f32 [n, 64] is a gather whose offsets are ids * 256, broadcast along
 * each row of 64. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/storage.h"
#include "backends/indices.h"
#include "runtime/pool.h"

/* A tile has at most this many offsets, so that they stay in the first level of cache. */
#define TILE_OFFSETS 2048

/* About the elements that are worth handing to a thread. Where an offset serves a whole row, an
 * element costs far less, and that is counted in bytes. */
#define SHARED_LENGTH 8192
#define SHARED_SIZE 65536

/* The loop's operands are the output, the input and the offsets. @direct says which of the first
 * two is the direct array. With no kernel, the walk only checks indices. */
typedef struct
{
  GtLoop loop;
  GtIndirectMove kernel;
  gint direct;
  /* NULL if there are offsets already. */
  const GtIndexing *indexing;
  GtStage indices;
  gint *has_bad_index;
} Walk;

static void
walk_init (Walk *self, const GtJob *job, GtIndirectMove kernel, gint direct, gint *has_bad_index)
{
  self->kernel = kernel;
  self->direct = direct;
  self->indexing = job->parameters;
  self->indices = gt_stage_for (&job->inputs[1], GT_I64);
  self->has_bad_index = has_bad_index;
}

/* Gives the length of a tile that is worth handing to a thread. */
static gint64
cut_tiles (Walk *self, gint64 item_size)
{
  const GtLoopAxis *columns = gt_loop_columns (&self->loop);

  if (columns->strides[2] == 0)
    {
      gint64 length = SHARED_SIZE / item_size;

      gt_loop_cut (&self->loop, MIN (length / MAX (columns->length, 1), TILE_OFFSETS), length);
      return gt_loop_tile_length (&self->loop);
    }
  /* Rows that share their offsets go together, so that those are made once. */
  if (gt_loop_rows (&self->loop)->strides[2] == 0)
    gt_loop_cut (&self->loop, SHARED_LENGTH / CLAMP (columns->length, 1, TILE_OFFSETS),
                 TILE_OFFSETS);
  else
    gt_loop_cut_wide (&self->loop, TILE_OFFSETS);
  return SHARED_LENGTH;
}

static void
walk_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Walk *self = data;
  gint64 *offsets = (gint64 *) gt_cpu_scratch ();
  GtTileCursor cursor = { .n_alike = 0 };
  const GtTile *tile = &cursor.tile;
  GtStage stage = self->indices;

  stage.buffer = (gchar *) (offsets + TILE_OFFSETS);
  stage.spare = stage.buffer + TILE_OFFSETS * sizeof *offsets;
  for (gint64 index = begin; index < end && !gt_parallel_stops_at (index - begin); index++)
    {
      GtGrid by;

      gt_loop_advance (&self->loop, index, &cursor);
      by = tile->operands[2];
      if (self->indexing != NULL)
        {
          gint64 n_rows = by.row_stride != 0 ? tile->n_rows : 1;
          gint64 n_columns = by.column_stride != 0 ? tile->n_columns : 1;
          GtGrid row = gt_grid_transposed (by);
          const gint64 *indices = n_columns > 1 ? gt_stage_load (&stage, &by, n_rows, n_columns)
                                                : gt_stage_load (&stage, &row, 1, n_rows);

          if (!stage.kernels->indexing.scale_indices (offsets, indices, n_rows * n_columns,
                                                      self->indexing->length,
                                                      self->indexing->stride))
            {
              g_atomic_int_set (self->has_bad_index, TRUE);
              return;
            }
          by = (GtGrid){ (gchar *) offsets, n_rows > 1 ? n_columns * 8 : 0, n_columns > 1 ? 8 : 0 };
        }
      if (self->kernel != NULL)
        self->kernel (&tile->operands[1 - self->direct], &by, &tile->operands[self->direct],
                      tile->n_rows, tile->n_columns);
    }
}

/* Walks @arrays in any order. FALSE if the call fails, or an index is out of range. */
static gboolean
walk_freely (GtCall *call, const GtJob *job, GtIndirectMove kernel, const GtArray *arrays)
{
  gint has_bad_index = FALSE;
  gint64 length;
  Walk self;

  walk_init (&self, job, kernel, 0, &has_bad_index);
  gt_loop_init (&self.loop, arrays, 3, GT_EVERY_AXIS, GT_WALK_MEMORY);
  length = cut_tiles (&self, gt_type_size (arrays->type));
  return gt_parallel_for (call, self.loop.n_tiles, length / gt_loop_tile_length (&self.loop),
                          walk_tiles, &self)
         && !has_bad_index;
}

gboolean
gt_cpu_gather (GtCall *call, const GtJob *job)
{
  return walk_freely (call, job, gt_cpu_kernels ()->indexing.gather[job->outputs->type],
                      GT_ARRAYS (*job->outputs, job->inputs[0], job->inputs[1]));
}

typedef struct
{
  Walk walk;
  /* Writes to different indices of this axis can't meet, since offsets move along other axes. */
  gint free_axis;
  gint64 item_size;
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
  cut_tiles (&part, self->item_size);
  walk_tiles (0, part.loop.n_tiles, &part);
}

static gboolean
scatter (GtCall *call, GtIndirectMove kernel, const GtJob *job)
{
  const GtArray *target = job->outputs;
  const GtArray *indices = &job->inputs[1];
  Scatter self = { .item_size = gt_type_size (target->type) };
  GtLoop *loop = &self.walk.loop;
  gint64 block_size = (gint64) target->storage->counted_size;
  gint64 length = 0;
  gint64 grain = G_MAXINT64;
  gint has_bad_index = FALSE;

  if (job->parameters != NULL
      && !walk_freely (call, job, NULL, GT_ARRAYS (*indices, *indices, *indices)))
    return FALSE;
  walk_init (&self.walk, job, kernel, 1, &has_bad_index);
  gt_loop_init (loop, (GtArray[]){ *target, job->inputs[0], job->inputs[1] }, 3, GT_EVERY_AXIS,
                GT_WALK_ROW_MAJOR);
  if (loop->size == 0)
    return TRUE;
  /* With a write for every cache line, few of the target's pages would be left untouched. */
  if (loop->size >= block_size / 64)
    gt_populate (call, target->storage->data, block_size);
  for (gint axis = 0; axis < loop->rank; axis++)
    if (loop->axes[axis].strides[0] != 0 && loop->axes[axis].length > length)
      {
        self.free_axis = axis;
        length = loop->axes[axis].length;
        /* Threads that write within a few cache lines of each other only get in the way. */
        grain = MAX (gt_divide_up (SHARED_LENGTH, loop->size / length),
                     gt_divide_up (1024, ABS (loop->axes[axis].strides[0])));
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
