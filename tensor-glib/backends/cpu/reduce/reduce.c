/* Reductions over any axes. One loop covers the kept axes, a tile of outputs at a time, and another
 * covers the reduced axes, a run of elements at a time. Where a tile meets a run there is a block,
 * which a GtReducer takes into the states of the tile's outputs.
 *
 * For example, the sum of f32 [1000, 64] over axis 0 has one tile of 64 outputs, and each block is
 * many rows of 64, which are added as vectors. Over axis 1, each row of a block belongs to one
 * output.
 *
 * Where there are too few tiles to share among threads, the runs are split into segments, whose
 * states are merged in order. If a value on the way overflows or underflows, the reduction is run
 * again as retry.h describes. */

#include "backends/cpu/reduce/reduce.h"

#include "backends/cpu/backend.h"
#include "backends/cpu/elementwise/interpreter.h"
#include "backends/cpu/loop/planner.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/reduce/retry.h"
#include "backends/cpu/reduce/wide-product.h"
#include "backends/cpu/storage.h"
#include "core/reduction.h"
#include "runtime/pool.h"

/* The elements that a thread takes on at once, and how many such tasks are plenty. */
#define TASK_LENGTH 32768
#define ENOUGH_TASKS 128

/* Each segment's results must be merged, so it has to reduce far more than it yields. */
#define MIN_SEGMENT_LENGTH 256

#define BLOCK_SIZE ((gint64) 32768)

/* Shorter rows of halves go faster if they are converted first, and then taken several at a time. */
#define MIN_HALF_ROW 256

/* The most elements in a line (count_rows_per_line). */
#define LINE_LENGTH (TASK_LENGTH / GT_REDUCE_HEIGHT)

/* One attempt at a reduction, over all of its elements. */
typedef struct
{
  GtReduceParameters parameters;
  /* These two are as for gt_reduce_arrays(). */
  const GtArray *operands;
  GtExecution *execution;
  const GtReducer *reducer;
  /* What the elements are multiplied by, which is 1 unless a sum is being retried. */
  gdouble scale;
  GtFlagWatch flags;

  /* Replaces the reducer's take_rows, or is NULL. */
  GtTake take_long_rows;
  /* If set, it reads the rows where they lie, though they are of a narrower type. */
  GtTake take_narrow_rows;
  /* If set, it reduces rows where they lie straight into the output, with no states between. */
  GtFoldRows fold_short_rows;
  /* Both loops are over the input and the output. */
  GtLoop kept;
  GtLoop reduced;
  GtStage input;
  GtStage output;
  /* Whether the kernel's vectors lie across outputs, not along one output's elements. */
  gboolean is_across;
  gint64 n_segments;
  /* With more than one segment, each task's states and how many elements each has seen. */
  gchar *partials;
  gint64 n_seen[ENOUGH_TASKS];
} Reduce;

static gint64
tile_width (const Reduce *self)
{
  return gt_loop_columns (&self->kept)->step;
}

static gboolean
is_scaled (const Reduce *self)
{
  return self->scale != 1;
}

/* Whether the kernel can read input rows where they lie, given the stride along them. */
static gboolean
reads_in_place (const Reduce *self, gint64 stride)
{
  return !is_scaled (self) && gt_stage_is_direct (&self->input, stride);
}

static GtStates
states_at (const Reduce *self, gchar *memory, gint64 task)
{
  gint64 size = tile_width (self) * GT_MAX_ITEM_SIZE;

  return (GtStates){ memory + 2 * task * size, memory + (2 * task + 1) * size };
}

/* Where a tile of outputs meets a run, in an operand whose element 0 is at @origin. */
static GtGrid
find_block (const Reduce *self, const gchar *origin, GtGrid outputs, GtGrid run)
{
  gchar *data = outputs.data + (run.data - origin);

  return self->is_across ? (GtGrid){ data, run.column_stride, outputs.column_stride }
                         : (GtGrid){ data, outputs.column_stride, run.column_stride };
}

static void
aim_interpreter (const Reduce *self, GtInterpreter *interpreter, gint64 tile, gint64 run)
{
  for (guint i = 1; i < self->execution->bytecode->n_arrays; i++)
    {
      const GtArray *array = &self->execution->arrays[i];

      interpreter->grids[i] =
          find_block (self, gt_array_data (array), gt_loop_locate (&self->kept, tile, array),
                      gt_loop_locate (&self->reduced, run, array));
    }
}

/* Takes into @states the block where the tile of @outputs meets @run. */
static void
take_run (Reduce *self,
          GtStage *input,
          GtInterpreter *interpreter,
          GtStates states,
          const GtTile *outputs,
          const GtTile *run,
          gint64 n_seen)
{
  GtTake take_rows = self->take_long_rows != NULL ? self->take_long_rows : self->reducer->take_rows;
  gint64 size = gt_type_size (input->computed);
  gint64 n_rows = self->is_across ? run->n_columns : outputs->n_columns;
  gint64 n_columns = self->is_across ? outputs->n_columns : run->n_columns;
  GtGrid block = find_block (self, self->reduced.data[0], outputs->operands[0], run->operands[0]);

  if (self->execution != NULL)
    {
      block = interpreter->grids[0] = (GtGrid){ input->buffer, n_columns * size, size };
      /* An overflow in computing the elements is part of their values, and no retry would undo it. */
      gt_collect_flags (&self->flags);
      gt_interpreter_run (interpreter, n_rows, n_columns);
      gt_clear_flags (&self->flags);
    }
  else if (self->take_narrow_rows != NULL)
    take_rows = self->take_narrow_rows;
  else if (!reads_in_place (self, block.column_stride))
    {
      block.data = (gchar *) gt_stage_load (input, &block, n_rows, n_columns);
      block.row_stride = n_columns * size;
    }
  if (is_scaled (self))
    {
      gt_scale_elements (input->computed, input->buffer, block.data, n_rows * n_columns,
                         self->scale);
      block.data = input->buffer;
      input->loaded = NULL;
    }
  (self->is_across ? self->reducer->take_columns : take_rows) (states, &block, n_rows, n_columns,
                                                               n_seen);
}

/* Turns @n sums of squares into their means, or the roots of those. */
static void
finish_squares (const Reduce *self, void *sums, gint64 n)
{
  const GtKernels *kernels = self->input.kernels;
  gdouble divisor = gt_reduction_divisor (self->reduced.size, self->parameters.correction);
  const void *operands[] = { sums, &divisor };

  kernels->elementwise.elementwise[GT_OP_divide][GT_F64](sums, operands, GT_REPEATED (1), n);
  if (gt_reduction_takes_root (self->parameters.reduction))
    kernels->elementwise.elementwise[GT_OP_sqrt][GT_F64](sums, operands, 0, n);
}

static void
unscale (const Reduce *self, void *results, gint64 n)
{
  GtReduction reduction = self->parameters.reduction;
  gboolean are_squares =
      gt_reduction_sums_squares (reduction) && !gt_reduction_takes_root (reduction);

  /* The square of the scale is itself out of range. */
  for (gint i = 0; i < (are_squares ? 2 : 1); i++)
    gt_scale_elements (self->reducer->result, results, results, n, 1 / self->scale);
}

static void
write_results (const Reduce *self, GtStates states, const GtTile *outputs)
{
  GtStage output = self->output;

  if (self->reducer->finish != NULL)
    self->reducer->finish (states, outputs->n_columns, self->reduced.size);
  if (gt_reduction_sums_squares (self->parameters.reduction))
    finish_squares (self, states.values, outputs->n_columns);
  output.spare = gt_cpu_scratch () + BLOCK_SIZE;
  if (is_scaled (self))
    {
      unscale (self, states.values, outputs->n_columns);
      output.buffer = states.extras;
      gt_keep_sound_results (&output, states.values, &outputs->operands[1], 1, outputs->n_columns,
                             self->scale);
    }
  gt_stage_store (&output, states.values, &outputs->operands[1], 1, outputs->n_columns);
}

static gboolean
fold_tile (const Reduce *self, const GtTile *outputs)
{
  const GtLoopAxis *along = gt_loop_columns (&self->reduced);
  GtGrid rows = { outputs->operands[0].data, outputs->operands[0].column_stride,
                  along->strides[0] };

  return self->fold_short_rows ((GtStates){ outputs->operands[1].data, gt_cpu_scratch () }, &rows,
                                outputs->n_columns, along->length);
}

/* A task is one segment of the runs, for one tile of outputs. */
static void
run_tasks (gint64 begin, gint64 end, gpointer data)
{
  Reduce *self = data;
  gchar *scratch = gt_cpu_scratch ();
  gint64 n_runs = self->reduced.n_tiles;
  GtStage input = self->input;
  GtInterpreter interpreter = { 0 };

  if (self->execution != NULL && !gt_interpreter_init (&interpreter, self->execution))
    return;
  input.buffer = scratch;
  input.spare = scratch + BLOCK_SIZE;
  gt_clear_flags (&self->flags);
  for (gint64 task = begin; task < end; task++)
    {
      gint64 segment = task % self->n_segments;
      gint64 first = n_runs / self->n_segments * segment + MIN (segment, n_runs % self->n_segments);
      gint64 last = first + n_runs / self->n_segments + (segment < n_runs % self->n_segments);
      GtStates states = self->partials != NULL ? states_at (self, self->partials, task)
                                               : states_at (self, scratch + 2 * BLOCK_SIZE, 0);
      gint64 n_seen = 0;
      GtTile outputs;
      GtTile run;

      gt_loop_get_tile (&self->kept, task / self->n_segments, &outputs);
      if (self->fold_short_rows != NULL && fold_tile (self, &outputs))
        continue;
      self->reducer->start (states, outputs.n_columns);
      for (gint64 index = first; index < last; index++)
        {
          if (gt_watcher_stops_at (index - first, &self->flags))
            break;
          gt_loop_get_tile (&self->reduced, index, &run);
          if (self->execution != NULL)
            aim_interpreter (self, &interpreter, task / self->n_segments, index);
          take_run (self, &input, &interpreter, states, &outputs, &run, n_seen);
          n_seen += run.n_columns;
        }

      if (self->partials != NULL)
        self->n_seen[task] = n_seen;
      else
        write_results (self, states, &outputs);
    }
  gt_collect_flags (&self->flags);
  gt_interpreter_clear (&interpreter);
}

static void
merge_segments (Reduce *self)
{
  gt_clear_flags (&self->flags);
  for (gint64 index = 0; index < self->kept.n_tiles; index++)
    {
      gint64 first = index * self->n_segments;
      GtStates states = states_at (self, self->partials, first);
      gint64 n_seen = self->n_seen[first];
      GtTile outputs;

      gt_loop_get_tile (&self->kept, index, &outputs);
      for (gint64 task = first + 1; task < first + self->n_segments; task++)
        {
          self->reducer->merge (states, states_at (self, self->partials, task), outputs.n_columns,
                                n_seen, self->n_seen[task]);
          n_seen += self->n_seen[task];
        }
      write_results (self, states, &outputs);
    }
  gt_collect_flags (&self->flags);
}

/* Narrow rows with no gaps between them can be read as lines of several rows each, to fill the
 * vectors. Gives how many rows make a line, in a block of @capacity elements, or 1 if they can't be
 * joined. */
static gint64
count_rows_per_line (const Reduce *self, gint64 capacity)
{
  const GtLoopAxis *across = gt_loop_columns (&self->kept);
  const GtLoopAxis *along = gt_loop_columns (&self->reduced);
  gint64 size = gt_type_size (self->input.stored);
  gint64 n_fit = MIN (LINE_LENGTH, capacity / GT_REDUCE_HEIGHT) / across->length;

  if (self->execution != NULL || !self->reducer->takes_tall_blocks || across->length == 1
      || n_fit == 0 || along->length <= GT_REDUCE_HEIGHT || across->strides[0] != size
      || along->strides[0] != across->length * size)
    return 1;
  return (gint64) 1 << (g_bit_storage (n_fit) - 1);
}

/* Drops the reducer's special kernels that the layout rules out. */
static void
keep_usable_kernels (Reduce *self)
{
  const GtLoopAxis *along = gt_loop_columns (&self->reduced);
  gboolean has_packed_rows = !self->is_across && self->input.is_aligned
                             && along->strides[0] == gt_type_size (self->input.stored);
  gboolean is_direct = has_packed_rows && self->input.stored == self->input.computed;
  GtStage output = self->output;

  output.computed = self->reducer->result == GT_I64 ? GT_I64 : self->input.computed;
  if (!has_packed_rows
      || (gt_type_is (self->input.stored, GT_HALF) && along->length < MIN_HALF_ROW))
    self->take_narrow_rows = NULL;
  if (!is_direct || along->length < GT_REDUCE_RUN)
    self->take_long_rows = NULL;
  if (!is_direct || along->length != self->reduced.size || along->length == 0
      || along->length >= GT_SHORT_ROW_SIZE / along->strides[0]
      || !gt_stage_is_direct (&output, gt_loop_columns (&self->kept)->strides[1]))
    self->fold_short_rows = NULL;
}

/* Chooses which way the vectors lie, and the sizes of tiles and runs. */
static void
cut_into_blocks (Reduce *self)
{
  const GtLoopAxis *across = gt_loop_columns (&self->kept);
  const GtLoopAxis *along = gt_loop_columns (&self->reduced);
  gboolean across_is_faster =
      across->length > 1 && ABS (across->strides[0]) < ABS (along->strides[0]);
  gint64 capacity =
      BLOCK_SIZE / MAX (gt_type_size (self->input.stored), gt_type_size (self->input.computed));
  gint64 rows_per_line =
      count_rows_per_line (self, reads_in_place (self, across->strides[0]) ? G_MAXINT : capacity);
  gint64 width;
  gint64 run;

  if (rows_per_line > 1)
    self->is_across = TRUE;
  /* Reducers that are tuned for rows read even short ones faster than they could be transposed. */
  else if (self->take_long_rows != NULL && along->length > 1
           && gt_stage_is_direct (&self->input, along->strides[0]))
    self->is_across = FALSE;
  else if (along->length < GT_SHORT_AXIS
           || across->length < (across_is_faster ? GT_SHORT_AXIS / 2 : GT_SHORT_AXIS))
    self->is_across = across->length > along->length;
  else
    self->is_across = across_is_faster;
  keep_usable_kernels (self);
  if (self->take_narrow_rows != NULL
      || (self->execution == NULL
          && reads_in_place (self, (self->is_across ? across : along)->strides[0])))
    capacity = G_MAXINT;

  if (self->is_across)
    {
      run = CLAMP (along->length, 1, GT_REDUCE_HEIGHT * rows_per_line);
      width = capacity / run;
    }
  else
    {
      /* Interleaved outputs, such as an image's channels, are taken together while in cache. */
      width = across_is_faster ? across->length : TASK_LENGTH / MAX (self->reduced.size, 1);
      run = CLAMP (along->length, 1, self->take_long_rows != NULL ? TASK_LENGTH : GT_REDUCE_RUN);
      width = MIN (width, capacity / run);
      run = MIN (run, capacity);
    }
  gt_loop_cut (&self->kept, 1, MIN (width, GT_REDUCE_WIDTH (gt_type_size (self->input.computed))));
  gt_loop_cut (&self->reduced, 1, run);
}

static void
choose_special_kernels (Reduce *self)
{
  const GtKernels *kernels = self->input.kernels;
  GtReduction reduction = self->parameters.reduction;
  GtType stored = self->input.stored;
  GtType type = self->input.computed;
  gboolean are_usable = self->execution == NULL && !is_scaled (self)
                        && self->reducer == &kernels->reduce.reducers[reduction][type];

  self->take_long_rows = are_usable ? kernels->reduce.take_long_rows[reduction][type] : NULL;
  self->fold_short_rows = are_usable ? kernels->reduce.fold_short_rows[reduction][type] : NULL;
  self->take_narrow_rows = are_usable && type == (stored == GT_F32 ? GT_F64 : GT_F32)
                               ? kernels->reduce.take_narrow_rows[reduction][stored]
                               : NULL;
}

static gboolean
run_attempt (GtCall *call, Reduce *self)
{
  GtAxes axes = self->parameters.axes;
  gint n_operands = self->execution != NULL ? 1 + (gint) self->execution->bytecode->n_arrays : 2;
  g_autoptr (GtStorage) partials = NULL;
  gint64 tile_length;

  self->output = gt_stage_for (&self->operands[1], self->reducer->result);
  choose_special_kernels (self);
  gt_loop_init (&self->kept, self->operands, n_operands, ~axes, GT_WALK_MEMORY);
  gt_loop_init (&self->reduced, self->operands, self->execution != NULL ? n_operands : 1, axes,
                self->reducer->needs_order ? GT_WALK_ROW_MAJOR : GT_WALK_MEMORY);
  if (self->kept.size == 0)
    return TRUE;
  /* One long axis is enough, and an innermost one costs the least to walk. */
  if (gt_loop_columns (&self->reduced)->length < GT_SHORT_AXIS
      && gt_loop_columns (&self->kept)->length < GT_SHORT_AXIS)
    {
      gt_loop_prefer_long_columns (&self->kept);
      if (!self->reducer->needs_order)
        gt_loop_prefer_long_columns (&self->reduced);
    }
  cut_into_blocks (self);

  tile_length = MAX (tile_width (self) * self->reduced.size, 1);
  self->n_segments = MIN (ENOUGH_TASKS / self->kept.n_tiles, tile_length / TASK_LENGTH);
  self->n_segments =
      MIN (self->n_segments, MIN (self->reduced.n_tiles, self->reduced.size / MIN_SEGMENT_LENGTH));
  self->n_segments = MAX (self->n_segments, 1);
  self->partials = NULL;
  if (self->n_segments > 1)
    {
      partials = gt_cpu_allocate (
          call, self->kept.n_tiles * self->n_segments * tile_width (self) * 2 * GT_MAX_ITEM_SIZE,
          FALSE);
      if (partials == NULL)
        return FALSE;
      self->partials = partials->data;
    }

  gt_parallel_for (call, self->kept.n_tiles * self->n_segments, MAX (TASK_LENGTH / tile_length, 1),
                   run_tasks, self);
  if (!gt_finish_execution (call, self->execution != NULL && self->execution->lacks_memory))
    return FALSE;
  if (partials != NULL)
    merge_segments (self);
  return TRUE;
}

/* The floating-point flags that tell of a spoilt result. Underflow can't spoil a sum, since sums of
 * subnormal numbers are exact. Where squares underflow their mean does too, but its root may not. */
static gint
choose_flags (GtReduction reduction, GtType type)
{
  if (!gt_type_is (type, GT_INEXACT))
    return 0;
  if (reduction == GT_REDUCE_PROD || gt_reduction_takes_root (reduction))
    return FE_OVERFLOW | FE_UNDERFLOW;
  return reduction == GT_REDUCE_SUM || reduction == GT_REDUCE_MEAN || reduction == GT_REDUCE_NANSUM
                 || reduction == GT_REDUCE_NANMEAN || gt_reduction_sums_squares (reduction)
             ? FE_OVERFLOW
             : 0;
}

/* The scale that keeps any sum in range. In f32 that is only the sum of one block, since blocks are
 * added in f64. */
static gdouble
choose_shrinking (GtReduction reduction, GtType type)
{
  if (gt_type_real (type) == GT_F32)
    return gt_reduction_sums_squares (reduction) ? 0x1p-80 : 0x1p-20;
  return gt_reduction_sums_squares (reduction) ? 0x1p-600 : 0x1p-64;
}

gboolean
gt_reduce_arrays (GtCall *call,
                  const GtReduceParameters *parameters,
                  const GtArray *operands,
                  GtExecution *execution)
{
  GtReduction reduction = parameters->reduction;
  GtType type = gt_type_arithmetic (parameters->type);
  Reduce self;

  self.parameters = *parameters;
  self.operands = operands;
  self.execution = execution;
  self.input = gt_stage_for (operands, type);
  self.reducer = &self.input.kernels->reduce.reducers[reduction][type];
  self.scale = 1;
  self.flags = (GtFlagWatch){ choose_flags (reduction, type), 0 };
  if (!run_attempt (call, &self))
    return FALSE;
  if (self.flags.raised == 0)
    return TRUE;

  self.flags.watched = 0;
  if (reduction == GT_REDUCE_PROD)
    {
      self.reducer = gt_wide_product_reducer (type);
      return run_attempt (call, &self);
    }
  self.scale = choose_shrinking (reduction, type);
  if ((self.flags.raised & FE_OVERFLOW) && !run_attempt (call, &self))
    return FALSE;
  self.scale = 1 / self.scale;
  return !(self.flags.raised & FE_UNDERFLOW) || run_attempt (call, &self);
}

gboolean
gt_cpu_reduce (GtCall *call, const GtJob *job)
{
  return gt_reduce_arrays (call, job->parameters, GT_ARRAYS (*job->inputs, *job->outputs), NULL);
}
