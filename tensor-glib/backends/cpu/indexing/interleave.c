/* The job "interleave": stacking a few arrays along a new last axis, as planes become pixels. Copying
 * them one after another would pass over the whole output for each, an element at a time. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "runtime/pool.h"

/* A tile has this many bytes of each input. */
#define TILE_SIZE 8192

typedef struct
{
  /* Over the output's first element of each group. */
  GtLoop loop;
  const GtArray *inputs;
  gint n_inputs;
} Interleave;

static void
interleave_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Interleave *self = data;
  GtInterleave kernel =
      gt_cpu_kernels ()->indexing.interleave[self->inputs->type][self->n_inputs - 2];
  const void *inputs[GT_MAX_INTERLEAVED];
  GtTile tile;

  for (gint64 index = begin; index < end; index++)
    {
      const gchar *previous = NULL;

      gt_loop_get_tile (&self->loop, index, &tile);
      for (gint i = 0; i < self->n_inputs; i++)
        {
          const GtArray *input = &self->inputs[i];
          GtGrid grid = gt_loop_locate (&self->loop, index, input);
          GtStage stage = gt_stage_for (input, input->type);

          stage.buffer = gt_cpu_scratch () + (gint64) i * TILE_SIZE;
          /* To repeat elements, one array is given several times. */
          inputs[i] = i > 0 && grid.data == previous && input->strides == input[-1].strides
                          ? inputs[i - 1]
                          : gt_stage_load (&stage, &grid, tile.n_rows, tile.n_columns);
          previous = grid.data;
        }
      kernel (tile.operands[0].data, inputs, tile.n_rows * tile.n_columns);
    }
}

gboolean
gt_cpu_interleave (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  const gint64 size = gt_type_size (out->type);
  const gint64 n_inputs = out->shape[out->rank - 1];
  GtArray arrays[1 + GT_MAX_INTERLEAVED] = { *out };
  Interleave self;

  if (n_inputs < 2 || n_inputs > GT_MAX_INTERLEAVED || size > 8)
    return FALSE;
  arrays[0].rank--;
  for (gint i = 0; i < n_inputs; i++)
    arrays[i + 1] = job->inputs[i];
  self.inputs = job->inputs;
  self.n_inputs = (gint) n_inputs;
  gt_loop_init (&self.loop, arrays, self.n_inputs + 1, GT_EVERY_AXIS, GT_WALK_ROW_MAJOR);
  gt_loop_cut_wide (&self.loop, TILE_SIZE / size);
  /* Copies are better at transposing, and at choosing a long axis. */
  for (gint i = 1; i < self.loop.n_operands; i++)
    if (ABS (gt_loop_columns (&self.loop)->strides[i]) > GT_CACHE_LINE)
      return FALSE;
  return gt_loop_tile_length (&self.loop) >= GT_SHORT_AXIS
         && gt_parallel_for (call, self.loop.n_tiles,
                             gt_grain (gt_loop_tile_length (&self.loop) * size * n_inputs),
                             interleave_tiles, &self);
}
