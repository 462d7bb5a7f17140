/* Running sums and products. A lane is the elements along the scanned axis, for one index of the
 * other axes, and a step is one place along a lane.
 *
 * Threads share out the lanes. Neighbouring lanes go through the kernel together, so that the
 * cumulative sum of [1000, 64] along axis 0 is 1000 additions of rows. A lane that is summed alone
 * is cut into runs, which threads can share too.
 *
 * If a total overflows or underflows, later ones may be in range again, so the scan is retried
 * (retry.h). */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/reduce/retry.h"
#include "backends/cpu/reduce/wide-product.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define BLOCK_LENGTH ((gint64) GT_RUNNING_SUM_RUN)
#define BLOCK_SIZE (BLOCK_LENGTH * GT_MAX_ITEM_SIZE)

/* Sums restart from zero this often, which is what keeps their error small. */
#define RESTART_STEPS BLOCK_LENGTH

/* Threads split a lane this many runs at a time, which they read twice while those are in cache. */
#define SHARED_RUNS 512
#define MIN_SHARED_RUNS 64

/* What a retry multiplies the elements of a sum by, which keeps any total in range. */
#define SHRINKING 0x1p-64

typedef struct
{
  GtScan kernel;
  gboolean multiplies;
  gboolean is_scaled;
  GtFlagWatch flags;
  /* Over the input and the output, but not along the axis. */
  GtLoop lanes;
  GtStage input;
  GtStage output;
  gint64 n_steps;
  gint64 strides[2];
} Scan;

static void
scan_lanes (Scan *self, const GtTile *lanes)
{
  gchar *block = gt_cpu_scratch ();
  GtStates states = { block + 2 * BLOCK_SIZE, block + 3 * BLOCK_SIZE };
  gint64 width = lanes->n_columns;
  gint64 pitch = width * gt_type_size (self->input.computed);
  gboolean is_direct = !self->is_scaled
                       && gt_stage_is_direct (&self->input, lanes->operands[0].column_stride)
                       && gt_stage_is_direct (&self->output, lanes->operands[1].column_stride);
  /* A power of two, so that restarts fall between blocks. */
  gint64 height = BLOCK_LENGTH >> (width > 1 && !is_direct ? g_bit_storage (width - 1) : 0);
  GtStage input = self->input;
  GtStage output = self->output;
  GtElement identity;
  gint64 n_blocks = 0;

  input.buffer = block;
  input.spare = output.spare = block + BLOCK_SIZE;
  output.buffer = block + 4 * BLOCK_SIZE;
  gt_scalar_store (&GT_INT64 (self->multiplies), input.computed, &identity);
  input.kernels->loop.move[input.computed](&(GtGrid){ states.values, 0, pitch / width },
                                           &(GtGrid){ .data = (gchar *) &identity }, 1, width);
  memset (states.extras, 0, pitch);

  for (gint64 step = 0; step < self->n_steps && !gt_watcher_stops_at (n_blocks++, &self->flags);
       step += height)
    {
      gint64 n = MIN (height, self->n_steps - step);
      gboolean restarts = step % RESTART_STEPS == 0;
      GtGrid grids[2];
      GtGrid loaded = { NULL, pitch, 0 };

      for (gint i = 0; i < 2; i++)
        grids[i] = (GtGrid){ lanes->operands[i].data + step * self->strides[i], self->strides[i],
                             lanes->operands[i].column_stride };
      if (is_direct)
        {
          self->kernel (states, &grids[1], &grids[0], n, width, restarts);
          continue;
        }
      /* The block is changed in place, so what was loaded into it is never there to use again. */
      input.loaded = NULL;
      loaded.data = (gchar *) gt_stage_load (&input, &grids[0], n, width);
      if (self->is_scaled)
        {
          gt_scale_elements (input.computed, block, loaded.data, n * width, SHRINKING);
          loaded.data = block;
        }
      self->kernel (states, &(GtGrid){ block, pitch, 0 }, &loaded, n, width, restarts);
      if (self->is_scaled)
        {
          gt_scale_elements (input.computed, block, block, n * width, 1 / SHRINKING);
          gt_keep_sound_results (&output, block, &grids[1], n, width, SHRINKING);
        }
      gt_stage_store (&output, block, &grids[1], n, width);
    }
}

static void
scan_tiles (gint64 begin, gint64 end, gpointer data)
{
  Scan *self = data;
  GtTile lanes;

  gt_clear_flags (&self->flags);
  for (gint64 index = begin; index < end; index++)
    {
      gt_loop_get_tile (&self->lanes, index, &lanes);
      scan_lanes (self, &lanes);
    }
  gt_collect_flags (&self->flags);
}

/* A lane that is summed on its own, in runs of RESTART_STEPS. */
typedef struct
{
  Scan *scan;
  const GtTile *lane;
  gint64 first_run;
  /* First the sum of each run, and later the sum of all the runs before it. */
  GtElement totals[SHARED_RUNS];
} Runs;

static void
sum_run (const Scan *self, const GtTile *lane, gint64 run, GtElement *total, gboolean writes)
{
  gint64 step = run * RESTART_STEPS;
  gint64 n = MIN (RESTART_STEPS, self->n_steps - step);
  GtGrid in = { lane->operands[0].data + step * self->strides[0], 0, self->strides[0] };
  GtGrid out = { lane->operands[1].data + step * self->strides[1], 0, self->strides[1] };
  GtStage input = self->input;
  GtStage output = self->output;
  void *sums = writes ? out.data : NULL;

  if (gt_stage_is_direct (&input, in.column_stride)
      && gt_stage_is_direct (&output, out.column_stride))
    {
      input.kernels->reduce.running_sum[input.computed](sums, in.data, n, total);
      return;
    }
  input.buffer = output.buffer = gt_cpu_scratch ();
  input.spare = output.spare = input.buffer + BLOCK_SIZE;
  sums = writes ? gt_stage_prepare (&output, &out, 1, n) : NULL;
  input.kernels->reduce.running_sum[input.computed](sums, gt_stage_load (&input, &in, 1, n), n,
                                                    total);
  if (writes)
    gt_stage_store (&output, sums, &out, 1, n);
}

static void
sum_runs (Runs *self, gint64 begin, gint64 end, gboolean writes)
{
  gt_clear_flags (&self->scan->flags);
  for (gint64 i = begin; i < end; i++)
    sum_run (self->scan, self->lane, self->first_run + i, &self->totals[i], writes);
  gt_collect_flags (&self->scan->flags);
}

static void
measure_runs (gint64 begin, gint64 end, gpointer data)
{
  Runs *self = data;

  memset (self->totals + begin, 0, (end - begin) * sizeof *self->totals);
  sum_runs (self, begin, end, FALSE);
}

static void
write_runs (gint64 begin, gint64 end, gpointer data)
{
  sum_runs (data, begin, end, TRUE);
}

/* Each run starts from the very sum that one thread would have brought to it. */
static void
share_runs (Runs *self, gint64 n, GtElement *total)
{
  const GtStage *input = &self->scan->input;
  GtRunningSum add = input->kernels->reduce.running_sum[gt_type_widest (input->computed)];

  if (!gt_parallel_for (NULL, n, MIN_SHARED_RUNS / 4, measure_runs, self))
    return;
  for (gint64 i = 0; i < n; i++)
    {
      GtElement before = *total;

      add (NULL, &self->totals[i], 1, total);
      self->totals[i] = before;
    }
  gt_collect_flags (&self->scan->flags);
  gt_parallel_for (NULL, n, MIN_SHARED_RUNS / 4, write_runs, self);
}

static void
sum_lanes (gint64 begin, gint64 end, gpointer data)
{
  Scan *self = data;
  gint64 n_runs = (self->n_steps - 1) / RESTART_STEPS + 1;
  gboolean shares =
      self->lanes.n_tiles == 1 && n_runs >= MIN_SHARED_RUNS && gtensor_get_n_threads () > 1;
  GtTile lane;
  Runs runs;

  runs.scan = self;
  runs.lane = &lane;
  gt_clear_flags (&self->flags);
  for (gint64 index = begin; index < end; index++)
    {
      GtElement total;

      memset (&total, 0, sizeof total);
      gt_loop_get_tile (&self->lanes, index, &lane);
      for (runs.first_run = 0; runs.first_run < n_runs; runs.first_run += shares ? SHARED_RUNS : 1)
        if (shares ? gt_parallel_is_stopping ()
                   : gt_watcher_stops_at (runs.first_run, &self->flags))
          return;
        else if (shares)
          share_runs (&runs, MIN (SHARED_RUNS, n_runs - runs.first_run), &total);
        else
          sum_run (self, &lane, runs.first_run, &total, TRUE);
    }
  gt_collect_flags (&self->flags);
}

gboolean
gt_cpu_scan (GtCall *call, const GtJob *job)
{
  const GtScanParameters *scan = job->parameters;
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;
  GtReduction reduction = scan->reduction;
  gint axis = scan->axis;
  GtType type = gt_type_widest (out->type);
  const GtLoopAxis *across;
  gboolean sums_alone;
  gint64 width = 1;
  gint64 grain;
  Scan self;

  if (gt_array_size (in) == 0)
    return TRUE;
  self.multiplies = reduction == GT_REDUCE_PROD;
  self.kernel = gt_cpu_kernels ()->reduce.scan[self.multiplies][type];
  self.is_scaled = FALSE;
  self.flags.watched = !gt_type_is (type, GT_INEXACT) ? 0
                       : self.multiplies              ? FE_OVERFLOW | FE_UNDERFLOW
                                                      : FE_OVERFLOW;
  self.flags.raised = 0;
  self.input = gt_stage_for (in, type);
  self.output = gt_stage_for (out, type);
  self.n_steps = in->shape[axis];
  self.strides[0] = gt_array_broadcast_stride (in, in->rank, axis);
  self.strides[1] = out->strides[axis];

  gt_loop_init (&self.lanes, (GtArray[]){ *in, *out }, 2, ~GT_AXIS (axis), GT_WALK_MEMORY);
  across = gt_loop_columns (&self.lanes);
  if (ABS (across->strides[0]) < ABS (self.strides[0]))
    width = BLOCK_LENGTH;
  else if (self.n_steps < (self.multiplies ? 4 : 1) * (gint64) GT_SHORT_AXIS)
    width = BLOCK_LENGTH >> g_bit_storage (self.n_steps);
  gt_loop_cut (&self.lanes, 1, width);
  sums_alone = across->step == 1 && !self.multiplies;
  /* The kernel for a lone lane of f32 converts to f64 by itself. */
  if (sums_alone && in->type == GT_F32 && out->type == GT_F32)
    self.input.computed = self.output.computed = GT_F32;
  grain = gt_grain (MIN (across->step * self.n_steps, G_MAXINT) * gt_type_size (type));
  if (!gt_parallel_for (call, self.lanes.n_tiles, grain, sums_alone ? sum_lanes : scan_tiles,
                        &self))
    return FALSE;
  if (self.flags.raised == 0)
    return TRUE;

  self.flags.watched = 0;
  self.input.computed = self.output.computed = type;
  self.is_scaled = !self.multiplies;
  if (self.multiplies)
    self.kernel = gt_wide_product_scan (type);
  return gt_parallel_for (call, self.lanes.n_tiles, grain, scan_tiles, &self);
}
