/* Running sums, products, minima and maxima. A lane is the elements along the scanned axis, for one
 * index of the other axes, and a step is one place along a lane.
 *
 * Threads share out the lanes. Neighbouring lanes go through the kernel together, so that the
 * cumulative sum of [1000, 64] along axis 0 is 1000 additions of rows. Along axis 1, a kernel scans
 * each lane within its vectors. A long lane is cut into runs, and threads can share those of a sum.
 *
 * If a total overflows or underflows, later ones may be in range again. The kernels of real products
 * allow for that, and other scans are retried (retry.h). */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/reduce/retry.h"
#include "backends/cpu/reduce/wide-product.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define BLOCK_LENGTH ((gint64) GT_SCAN_RUN)
#define BLOCK_SIZE (BLOCK_LENGTH * GT_MAX_ITEM_SIZE)

/* Sums restart from zero this often, which is what keeps their error small. */
#define RESTART_STEPS BLOCK_LENGTH

/* Threads split a lane this many runs at a time, which they read twice while those are in cache. */
#define SHARED_RUNS 512
#define MIN_SHARED_RUNS 64

/* What a retry multiplies the elements of a sum by, which keeps any total in range. */
#define SHRINKING 0x1p-64

/* Threads get tiles of no fewer neighbouring lanes than this, and no fewer elements than that. */
#define MIN_TILE_WIDTH 128
#define MIN_TILE_LENGTH 16384

typedef struct
{
  GtScan kernel;
  GtScanRows row_kernel;
  /* The type of the kernels' states. */
  GtType type;
  GtReduction reduction;
  gboolean is_scaled;
  GtFlagWatch flags;
  /* Over the input and the output, but not along the axis. */
  GtLoop lanes;
  GtStage input;
  GtStage output;
  gint64 n_steps;
  gint64 strides[2];
} Scan;

static gboolean
seeks_extreme (const Scan *self)
{
  return self->reduction == GT_REDUCE_MIN || self->reduction == GT_REDUCE_MAX;
}

/* The total of no elements. */
static GtElement
identity_of (const Scan *self)
{
  GtReduction reduction = self->reduction;
  GTensorScalar value = GT_INT64 (reduction == GT_REDUCE_PROD || reduction == GT_REDUCE_MIN);
  GtElement identity;

  /* A cast saturates, so an infinity gives the end of any numeric type's range. */
  if (seeks_extreme (self) && self->type != GT_BOOL)
    value = GT_DOUBLE (reduction == GT_REDUCE_MIN ? INFINITY : -INFINITY);
  gt_scalar_store (&value, self->type, &identity);
  return identity;
}

static void
scan_lanes (Scan *self, const GtTile *lanes)
{
  gchar *block = gt_cpu_scratch ();
  GtStates states = { block + 2 * BLOCK_SIZE, block + 3 * BLOCK_SIZE };
  gint64 width = lanes->n_columns;
  gint64 size = gt_type_size (self->type);
  gboolean is_direct = !self->is_scaled
                       && gt_stage_is_direct (&self->input, lanes->operands[0].column_stride)
                       && gt_stage_is_direct (&self->output, lanes->operands[1].column_stride);
  /* A power of two, so that restarts fall between blocks. */
  gint64 height = BLOCK_LENGTH >> (width > 1 && !is_direct ? g_bit_storage (width - 1) : 0);
  GtStage input = self->input;
  GtStage output = self->output;
  GtElement identity = identity_of (self);
  gint64 n_blocks = 0;

  input.buffer = block;
  input.spare = output.spare = block + BLOCK_SIZE;
  output.buffer = block + 4 * BLOCK_SIZE;
  input.kernels->loop.move[self->type](&(GtGrid){ states.values, 0, size },
                                       &(GtGrid){ .data = (gchar *) &identity }, 1, width);
  memset (states.extras, 0, width * size);

  for (gint64 step = 0; step < self->n_steps && !gt_watcher_stops_at (n_blocks++, &self->flags);
       step += height)
    {
      gint64 n = MIN (height, self->n_steps - step);
      gboolean restarts = step % RESTART_STEPS == 0;
      GtGrid grids[2];
      GtGrid loaded = gt_packed_grid (NULL, gt_type_size (input.computed), width);
      GtGrid totals =
          gt_packed_grid (block + 5 * BLOCK_SIZE, gt_type_size (output.computed), width);

      for (gint i = 0; i < 2; i++)
        grids[i] = (GtGrid){ lanes->operands[i].data + step * self->strides[i], self->strides[i],
                             lanes->operands[i].column_stride };
      if (is_direct)
        {
          self->kernel (states, &grids[1], &grids[0], n, width, restarts);
          continue;
        }
      /* A retry scales the block in place, so what was loaded into it may not be there again. */
      input.loaded = NULL;
      loaded.data = (gchar *) gt_stage_load (&input, &grids[0], n, width);
      if (self->is_scaled)
        {
          gt_scale_elements (input.computed, block, loaded.data, n * width, SHRINKING);
          loaded.data = block;
        }
      self->kernel (states, &totals, &loaded, n, width, restarts);
      if (self->is_scaled)
        {
          gt_scale_elements (input.computed, totals.data, totals.data, n * width, 1 / SHRINKING);
          gt_keep_sound_results (&output, totals.data, &grids[1], n, width, SHRINKING);
        }
      gt_stage_store (&output, totals.data, &grids[1], n, width);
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

/* A long lane, which is scanned in runs of RESTART_STEPS. */
typedef struct
{
  Scan *scan;
  const GtTile *lane;
  gint64 first_run;
  /* First the sum of each run, and later the sum of all the runs before it. */
  GtElement totals[SHARED_RUNS];
} Runs;

/* Scans one run of each lane of a tile, from the state @total. */
static void
scan_run (const Scan *self, const GtTile *lanes, gint64 run, GtStates total, gboolean writes)
{
  gint64 step = run * RESTART_STEPS;
  gint64 n = MIN (RESTART_STEPS, self->n_steps - step);
  gint64 n_lanes = lanes->n_columns;
  GtStage input = self->input;
  GtStage output = self->output;
  gboolean writes_directly = gt_stage_is_direct (&output, self->strides[1]);
  GtGrid grids[2];
  GtGrid totals;

  for (gint i = 0; i < 2; i++)
    grids[i] = (GtGrid){ lanes->operands[i].data + step * self->strides[i],
                         lanes->operands[i].column_stride, self->strides[i] };
  input.buffer = gt_cpu_scratch ();
  input.spare = output.spare = input.buffer + BLOCK_SIZE;
  if (!gt_stage_is_direct (&input, self->strides[0]))
    grids[0] = gt_packed_grid (gt_stage_load (&input, &grids[0], n_lanes, n),
                               gt_type_size (input.computed), n);
  totals = writes_directly
               ? grids[1]
               : gt_packed_grid (input.spare + BLOCK_SIZE, gt_type_size (output.computed), n);
  self->row_kernel (total, writes ? &totals : NULL, &grids[0], n_lanes, n);
  if (writes && !writes_directly)
    gt_stage_store (&output, totals.data, &grids[1], n_lanes, n);
}

static void
sum_runs (Runs *self, gint64 begin, gint64 end, gboolean writes)
{
  gt_clear_flags (&self->scan->flags);
  for (gint64 i = begin; i < end; i++)
    scan_run (self->scan, self->lane, self->first_run + i, (GtStates){ &self->totals[i], NULL },
              writes);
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
  GtScanRows add = self->scan->input.kernels->reduce.scan_rows[GT_REDUCE_SUM][self->scan->type];

  if (!gt_parallel_for (NULL, n, MIN_SHARED_RUNS / 4, measure_runs, self))
    return;
  for (gint64 i = 0; i < n; i++)
    {
      GtElement before = *total;

      add ((GtStates){ total, NULL }, NULL, &(GtGrid){ .data = (gchar *) &self->totals[i] }, 1, 1);
      self->totals[i] = before;
    }
  gt_collect_flags (&self->scan->flags);
  gt_parallel_for (NULL, n, MIN_SHARED_RUNS / 4, write_runs, self);
}

/* A tile has one lane, or several that fit one run together. */
static void
scan_rows (gint64 begin, gint64 end, gpointer data)
{
  Scan *self = data;
  const GtElement identity = identity_of (self);
  gint64 n_runs = (self->n_steps - 1) / RESTART_STEPS + 1;
  gboolean shares = self->reduction == GT_REDUCE_SUM && self->lanes.n_tiles == 1
                    && n_runs >= MIN_SHARED_RUNS && gtensor_get_n_threads () > 1;
  GtTileCursor cursor = { 0 };
  Runs runs;

  runs.scan = self;
  runs.lane = &cursor.tile;
  gt_clear_flags (&self->flags);
  for (gint64 index = begin; index < end; index++)
    {
      GtElement total = identity;
      gint64 exponent = 0;

      gt_loop_advance (&self->lanes, index, &cursor);
      for (runs.first_run = 0; runs.first_run < n_runs; runs.first_run += shares ? SHARED_RUNS : 1)
        if (shares ? gt_parallel_is_stopping ()
                   : gt_watcher_stops_at (runs.first_run, &self->flags))
          return;
        else if (shares)
          share_runs (&runs, MIN (SHARED_RUNS, n_runs - runs.first_run), &total);
        else
          scan_run (self, runs.lane, runs.first_run, (GtStates){ &total, &exponent }, TRUE);
    }
  gt_collect_flags (&self->flags);
}

/* How many neighbouring lanes go down together. No result depends on that, so it suits the threads. */
static gint64
choose_width (const Scan *self)
{
  gint64 length = gt_loop_columns (&self->lanes)->length;
  gint64 n_outer = self->lanes.size / length;
  gint64 least = MAX (MIN_TILE_WIDTH, MIN_TILE_LENGTH / self->n_steps);
  gint64 n_tiles = (length - 1) / BLOCK_LENGTH + 1;
  gint64 n_wanted = gt_divide_up (gtensor_get_n_threads (), n_outer);

  n_tiles = MAX (n_tiles, MIN (gt_round_up (n_tiles, n_wanted), length / least));
  return gt_round_up ((length - 1) / n_tiles + 1, 16);
}

/* Cuts the lanes into tiles, and tells whether vectors lie across lanes, not along them. */
static gboolean
cut_lanes (Scan *self)
{
  const GtLoopAxis *across = gt_loop_columns (&self->lanes);
  gboolean is_across = across->length > 1 && ABS (across->strides[0]) < ABS (self->strides[0]);
  /* A real product is slow outside vectors, and any scan in tiny tiles. Those are transposed. */
  gboolean is_tiny = across->length < GT_SHORT_AXIS && across->length < self->lanes.size
                     && self->n_steps < MIN_TILE_WIDTH / across->length;
  gboolean transposes = is_tiny
                        || (!is_across && self->reduction == GT_REDUCE_PROD && self->type == GT_F64
                            && self->n_steps < GT_SHORT_AXIS);

  if (is_tiny)
    gt_loop_prefer_long_columns (&self->lanes);
  gt_loop_cut (&self->lanes, 1,
               transposes  ? BLOCK_LENGTH >> g_bit_storage (self->n_steps)
               : is_across ? choose_width (self)
                           : BLOCK_LENGTH / self->n_steps);
  return is_across || transposes;
}

/* The floating-point flags that call for a retry. A sum of f32 is kept in f64, and can't overflow. */
static gint
choose_flags (const Scan *self, GtType stored)
{
  if (self->reduction != GT_REDUCE_SUM)
    return self->type == GT_C128 ? FE_OVERFLOW | FE_UNDERFLOW : 0;
  return gt_type_real (stored) == GT_F64 ? FE_OVERFLOW : 0;
}

gboolean
gt_cpu_scan (GtCall *call, const GtJob *job)
{
  const GtReduceKernels *kernels = &gt_cpu_kernels ()->reduce;
  const GtScanParameters *scan = job->parameters;
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;
  GtType read = gt_type_arithmetic (in->type);
  gint axis = scan->axis;
  gboolean is_across;
  gint64 grain;
  Scan self;

  if (gt_array_size (in) == 0)
    return TRUE;
  self.reduction = scan->reduction;
  self.kernel = kernels->scan[self.reduction][read];
  self.row_kernel = kernels->scan_rows[self.reduction][read];
  self.type = seeks_extreme (&self) ? read : gt_type_widest (out->type);
  self.is_scaled = FALSE;
  self.flags = (GtFlagWatch){ choose_flags (&self, in->type), 0 };
  self.input = gt_stage_for (in, read);
  self.output = gt_stage_for (out, read == GT_F32 ? GT_F32 : self.type);
  self.n_steps = in->shape[axis];
  self.strides[0] = gt_array_broadcast_stride (in, in->rank, axis);
  self.strides[1] = out->strides[axis];

  gt_loop_init (&self.lanes, (GtArray[]){ *in, *out }, 2, ~GT_AXIS (axis), GT_WALK_MEMORY);
  is_across = cut_lanes (&self);
  grain = gt_grain (MIN (gt_loop_columns (&self.lanes)->step * self.n_steps, G_MAXINT)
                    * gt_type_size (self.type));
  if (!gt_parallel_for (call, self.lanes.n_tiles, grain, is_across ? scan_tiles : scan_rows, &self))
    return FALSE;
  if (self.flags.raised == 0)
    return TRUE;

  self.flags.watched = 0;
  self.input.computed = self.output.computed = self.type;
  self.is_scaled = self.reduction == GT_REDUCE_SUM;
  if (!self.is_scaled)
    self.kernel = gt_scan_wide_product;
  return gt_parallel_for (call, self.lanes.n_tiles, grain, scan_tiles, &self);
}
