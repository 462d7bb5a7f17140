/* Searching a sorted vector for many values. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "runtime/pool.h"

/* Searching for an element costs about as much as copying this many bytes. */
#define ELEMENT_COST 64

#define SEARCH_LENGTH (GT_STAGE_SIZE / GT_MAX_ITEM_SIZE)

typedef struct
{
  /* Over the output and the values. */
  GtLoop loop;
  GtStage stages[2];
  const GtArray *sorted;
  gboolean after_equals;
} Search;

static void
search_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Search *self = data;
  GtStage output = self->stages[0];
  GtStage input = self->stages[1];
  GtTile tile;

  output.buffer = gt_cpu_scratch ();
  input.buffer = output.buffer + GT_STAGE_SIZE;
  for (gint64 index = begin; index < end; index++)
    {
      gint64 *counts;

      gt_loop_get_tile (&self->loop, index, &tile);
      counts = gt_stage_prepare (&output, &tile.operands[0], tile.n_rows, tile.n_columns);
      input.kernels->sort.search[input.computed](
          counts, gt_array_data (self->sorted), self->sorted->shape[0],
          gt_stage_load (&input, &tile.operands[1], tile.n_rows, tile.n_columns),
          tile.n_rows * tile.n_columns, self->after_equals);
      gt_stage_store (&output, counts, &tile.operands[0], tile.n_rows, tile.n_columns);
    }
}

gboolean
gt_cpu_search (GtCall *call, const GtJob *job)
{
  const gboolean *after_equals = job->parameters;
  const GtArray *sorted = &job->inputs[0];
  const GtArray *values = &job->inputs[1];
  const GtArray *out = job->outputs;
  Search self = { .stages = { gt_stage_for (out, GT_I64), gt_stage_for (values, values->type) },
                  .sorted = sorted,
                  .after_equals = *after_equals };

  gt_loop_init (&self.loop, (GtArray[]){ *out, *values }, 2, GT_EVERY_AXIS, GT_WALK_MEMORY);
  gt_loop_cut_wide (&self.loop, SEARCH_LENGTH);
  return gt_parallel_for (call, self.loop.n_tiles,
                          gt_grain (gt_loop_tile_length (&self.loop) * ELEMENT_COST), search_tiles,
                          &self);
}
