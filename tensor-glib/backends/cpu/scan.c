/* Running sums and products. Threads share out the lanes, and never split one. */

#include "backends/cpu/allocator.h"
#include "backends/cpu/backend.h"
#include "backends/cpu/planner.h"
#include "backends/cpu/pool.h"
#include "backends/cpu/stage.h"

#include <string.h>

#define BLOCK_LENGTH ((gint64) 1024)
#define BLOCK_SIZE (BLOCK_LENGTH * GT_MAX_ITEM_SIZE)

/* Sums restart from zero this often, which is what keeps their error small. */
#define RESTART_STEPS 1024

typedef struct
{
  GtScan kernel;
  gboolean multiplies;
  /* Over the input and the output, but not along the axis. */
  GtLoop lanes;
  GtStage input;
  GtStage output;
  gint64 n_steps;
  gint64 strides[2];
} Scan;

static void
scan_lanes (const Scan *self, const GtTile *lanes)
{
  gchar *block = gt_cpu_scratch ();
  GtStates states = { block + 2 * BLOCK_SIZE, block + 3 * BLOCK_SIZE };
  gint64 width = lanes->n_columns;
  gint64 pitch = width * gt_type_size (self->input.computed);
  /* A power of two, so that restarts fall between blocks. */
  gint64 height = BLOCK_LENGTH >> (width > 1 ? g_bit_storage (width - 1) : 0);
  GtStage input = self->input;
  GtStage output = self->output;
  GtElement identity;

  input.buffer = block;
  input.spare = output.spare = block + BLOCK_SIZE;
  gt_scalar_store (&GT_INT64 (self->multiplies), input.computed, &identity);
  input.kernels->move[input.computed](&(GtGrid){ states.values, 0, pitch / width },
                                      &(GtGrid){ .data = (gchar *) &identity }, 1, width);
  memset (states.extras, 0, pitch);

  for (gint64 step = 0; step < self->n_steps; step += height)
    {
      gint64 n = MIN (height, self->n_steps - step);
      GtGrid grids[2];
      const void *loaded;

      for (gint i = 0; i < 2; i++)
        grids[i] = (GtGrid){ lanes->operands[i].data + step * self->strides[i], self->strides[i],
                             lanes->operands[i].column_stride };
      /* The block is changed in place, so what was loaded into it is never there to use again. */
      input.loaded = NULL;
      loaded = gt_stage_load (&input, &grids[0], n, width);
      if (loaded != block)
        memcpy (block, loaded, n * pitch);
      self->kernel (states, block, n, width, step % RESTART_STEPS == 0);
      gt_stage_store (&output, block, &grids[1], n, width);
    }
}

static void
scan_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Scan *self = data;
  GtTile lanes;

  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_get_tile (&self->lanes, index, &lanes);
      scan_lanes (self, &lanes);
    }
}

gboolean
gt_cpu_scan (GtCall *call, GtReduction reduction, const GtArray *out, const GtArray *in, gint axis)
{
  GtType type = gt_type_widest (out->type);
  const GtLoopAxis *across;
  gint64 width = 1;
  Scan self;

  if (gt_array_size (in) == 0)
    return TRUE;
  self.multiplies = reduction == GT_REDUCE_PROD;
  self.kernel = gt_cpu_kernels ()->scan[self.multiplies][type];
  self.input = gt_stage_for (in, type);
  self.output = gt_stage_for (out, type);
  self.n_steps = in->shape[axis];
  self.strides[0] = gt_array_broadcast_stride (in, in->rank, axis);
  self.strides[1] = out->strides[axis];

  gt_loop_init (&self.lanes, (GtArray[]){ *in, *out }, 2, ~GT_AXIS (axis), GT_WALK_MEMORY);
  across = gt_loop_columns (&self.lanes);
  if (ABS (across->strides[0]) < ABS (self.strides[0]))
    width = BLOCK_LENGTH;
  else if (self.n_steps < 4 * (gint64) GT_SHORT_AXIS)
    width = BLOCK_LENGTH >> g_bit_storage (self.n_steps);
  gt_loop_cut (&self.lanes, 1, width);
  gt_parallel_for (self.lanes.n_tiles,
                   gt_grain (MIN (across->step * self.n_steps, G_MAXINT) * gt_type_size (type)),
                   scan_tiles, &self);
  return TRUE;
}
