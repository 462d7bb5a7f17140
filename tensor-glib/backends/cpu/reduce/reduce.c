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
#include "backends/cpu/pack.h"
#include "backends/cpu/reduce/retry.h"
#include "backends/cpu/reduce/wide-product.h"
#include "backends/cpu/storage.h"
#include "core/reduction.h"
#include "runtime/pool.h"

/* The elements that a thread takes on at once, and how many such tasks are plenty. */
#define TASK_LENGTH 32768
#define ENOUGH_TASKS 128

/* Each segment's results must be merged, so it has to reduce far more than it yields. It may be
 * shorter where there would be fewer than FEW_TASKS. */
#define SEGMENT_LENGTH 256
#define MIN_SEGMENT_LENGTH 64

#define BLOCK_SIZE ((gint64) 32768)

/* Columns are cut into narrower tiles, down to this many bytes, until there are FEW_TASKS. */
#define MIN_TILE_SIZE 2048
#define FEW_TASKS 8

/* A search for a position in shorter runs spends most of its time starting them. */
#define SHORT_RUN 64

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

  /* If not 0, only this many runs are reduced (settles_early). */
  gint64 most_runs;
  /* If set, it reduces the one block that holds all of a tile's elements, with no states between. */
  GtFoldBlock fold;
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

typedef struct
{
  GtGrid grid;
  gint64 n_rows;
  gint64 n_columns;
} Block;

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

/* Gives the block where the tile of @outputs meets @run, as the reducer takes it. */
static Block
load_block (Reduce *self,
            GtStage *input,
            GtInterpreter *interpreter,
            const GtTile *outputs,
            const GtTile *run)
{
  gint64 size = gt_type_size (input->computed);
  gint64 n_rows = self->is_across ? run->n_columns : outputs->n_columns;
  gint64 n_columns = self->is_across ? outputs->n_columns : run->n_columns;
  GtGrid grid = find_block (self, self->reduced.data[0], outputs->operands[0], run->operands[0]);

  if (self->execution != NULL)
    {
      grid = interpreter->grids[0] = gt_packed_grid (input->buffer, size, n_columns);
      /* An overflow in computing the elements is part of their values, and no retry would undo it. */
      gt_collect_flags (&self->flags);
      gt_interpreter_run (interpreter, n_rows, n_columns);
      gt_clear_flags (&self->flags);
    }
  else if (!reads_in_place (self, grid.column_stride))
    grid = gt_packed_grid (gt_stage_load (input, &grid, n_rows, n_columns), size, n_columns);
  if (is_scaled (self))
    {
      gt_scale_elements (input->computed, input->buffer, grid.data, n_rows * n_columns,
                         self->scale);
      grid.data = input->buffer;
      input->loaded = NULL;
    }
  return (Block){ grid, n_rows, n_columns };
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

/* No retry would bring back a product that is itself out of range, or a result beyond the small range of
 * f16. So the flags that their last rounding raises are ignored. */
static gboolean
ignores_last_flags (const Reduce *self)
{
  return self->parameters.reduction == GT_REDUCE_PROD || self->output.stored == GT_F16;
}

static void
write_results (Reduce *self, GtStates states, const GtTile *outputs, gint64 n_seen)
{
  GtStage output = self->output;

  if (ignores_last_flags (self))
    gt_collect_flags (&self->flags);
  if (self->reducer->finish != NULL)
    self->reducer->finish (states, outputs->n_columns, n_seen);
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
  if (ignores_last_flags (self))
    gt_clear_flags (&self->flags);
}

static void
fold_block (Reduce *self, const Block *block, const GtTile *outputs)
{
  GtStage output = self->output;
  void *results;

  output.computed = self->reducer->folded;
  output.spare = gt_cpu_scratch () + BLOCK_SIZE;
  output.buffer = output.spare + BLOCK_SIZE;
  /* The results of columns take more room than the output has. */
  results = self->is_across
                ? output.buffer
                : gt_stage_prepare (&output, &outputs->operands[1], 1, outputs->n_columns);
  self->fold (results, &block->grid, block->n_rows, block->n_columns);
  if (ignores_last_flags (self))
    gt_collect_flags (&self->flags);
  gt_stage_store (&output, results, &outputs->operands[1], 1, outputs->n_columns);
  if (ignores_last_flags (self))
    gt_clear_flags (&self->flags);
}

/* A task is one segment of the runs, for one tile of outputs. */
static void
run_tasks (gint64 begin, gint64 end, gpointer data)
{
  Reduce *self = data;
  gchar *scratch = gt_cpu_scratch ();
  gint64 n_runs = self->reduced.n_tiles;
  GtTake take = self->is_across ? self->reducer->take_columns : self->reducer->take_rows;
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
      Block block;

      gt_loop_get_tile (&self->kept, task / self->n_segments, &outputs);
      if (self->fold == NULL)
        self->reducer->start (states, outputs.n_columns);
      for (gint64 index = first; index < last; index++)
        {
          if (gt_watcher_stops_at (index - first, &self->flags))
            break;
          gt_loop_get_tile (&self->reduced, index, &run);
          if (self->execution != NULL)
            aim_interpreter (self, &interpreter, task / self->n_segments, index);
          block = load_block (self, &input, &interpreter, &outputs, &run);
          if (self->fold != NULL)
            fold_block (self, &block, &outputs);
          else
            take (states, &block.grid, block.n_rows, block.n_columns, n_seen);
          n_seen += run.n_columns;
        }

      if (self->partials != NULL)
        self->n_seen[task] = n_seen;
      else if (self->fold == NULL)
        write_results (self, states, &outputs, n_seen);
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
      write_results (self, states, &outputs, n_seen);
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

/* Narrows tiles of up to @width columns until threads have enough to share, and evens them out. */
static gint64
balance_width (const Reduce *self, gint64 width)
{
  gint64 length = gt_loop_columns (&self->kept)->length;
  gint64 n_tasks = self->kept.size / length * MAX (self->reduced.size / MIN_SEGMENT_LENGTH, 1);
  gint64 n_tiles = (length - 1) / width + 1;
  gint64 n_most = length / (MIN_TILE_SIZE / gt_type_size (self->input.stored));

  n_tiles = MAX (n_tiles, MIN (FEW_TASKS / n_tasks, n_most));
  return MIN (gt_round_up ((length - 1) / n_tiles + 1, GT_CACHE_LINE), width);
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
  gint64 most_width = GT_REDUCE_WIDTH (gt_type_size (self->input.computed));
  gint64 width;
  gint64 run;

  if (rows_per_line > 1)
    self->is_across = TRUE;
  /* Even short rows are read faster than they could be transposed. */
  else if (self->execution == NULL
           && along->length > (self->reducer->is_slow_on_short_rows ? GT_SHORT_AXIS / 2 : 1)
           && along->strides[0] == gt_type_size (self->input.stored))
    self->is_across = FALSE;
  else if (along->length < GT_SHORT_AXIS
           || across->length < (across_is_faster ? GT_SHORT_AXIS / 2 : GT_SHORT_AXIS))
    self->is_across = across->length > along->length;
  else
    self->is_across = across_is_faster;
  if (self->execution == NULL
      && reads_in_place (self, (self->is_across ? across : along)->strides[0]))
    capacity = G_MAXINT;

  if (self->is_across)
    {
      run = CLAMP (along->length, 1, GT_REDUCE_HEIGHT * rows_per_line);
      width = MIN (capacity / run, most_width);
      if (rows_per_line == 1)
        width = balance_width (self, width);
    }
  else
    {
      /* Interleaved outputs, such as an image's channels, are taken together while in cache. */
      width = across_is_faster ? across->length : TASK_LENGTH / MAX (self->reduced.size, 1);
      run = CLAMP (along->length, 1, capacity == G_MAXINT ? TASK_LENGTH : GT_REDUCE_RUN);
      width = MIN (MIN (width, capacity / run), most_width);
      run = MIN (run, capacity);
    }
  gt_loop_cut (&self->kept, 1, width);
  gt_loop_cut (&self->reduced, 1, run);
}

static GtFoldBlock
choose_fold (const Reduce *self)
{
  const GtReducer *reducer = self->reducer;
  /* A mean that was folded in f32 has too few digits for an output of f64. */
  gboolean is_precise = !gt_type_is (reducer->folded, GT_INEXACT)
                        || gt_type_size (reducer->folded) >= gt_type_size (self->output.stored);

  if (self->reduced.n_tiles != 1 || is_scaled (self) || !is_precise
      || (reducer->most_folded > 0 && self->reduced.size > reducer->most_folded))
    return NULL;
  return self->is_across                       ? reducer->fold_columns
         : self->reduced.size <= GT_REDUCE_RUN ? reducer->fold_rows
                                               : NULL;
}

/* It is a power of two, which threads can mostly share evenly. */
static gint64
count_segments (const Reduce *self, gint64 tile_length)
{
  gint64 length = self->reduced.size;
  gint64 n = MIN (FEW_TASKS / self->kept.n_tiles, length / MIN_SEGMENT_LENGTH);

  n = MIN (MAX (n, length / SEGMENT_LENGTH), ENOUGH_TASKS / self->kept.n_tiles);
  n = MIN (n, MIN (tile_length / TASK_LENGTH, self->reduced.n_tiles));
  return (gint64) 1 << (g_bit_storage (n) - 1);
}

static gboolean
run_attempt (GtCall *call, Reduce *self)
{
  GtAxes axes = self->parameters.axes;
  gint n_operands = self->execution != NULL ? 1 + (gint) self->execution->bytecode->n_arrays : 2;
  g_autoptr (GtStorage) partials = NULL;
  gint64 tile_length;

  self->output = gt_stage_for (&self->operands[1], self->reducer->result);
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
  self->fold = choose_fold (self);
  if (self->most_runs > 0)
    self->reduced.n_tiles = MIN (self->reduced.n_tiles, self->most_runs);

  tile_length = MAX (tile_width (self) * self->reduced.size, 1);
  self->n_segments = count_segments (self, tile_length);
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

/* Prefers a reducer that reads the elements as they are stored, or for halves, as f32. */
static void
choose_reducer (Reduce *self, GtType type)
{
  const GtReduceKernels *kernels = &gt_cpu_kernels ()->reduce;
  const GtArray *in = self->operands;
  GtReduction reduction = self->parameters.reduction;
  const GtReducer *converting = kernels->converting[reduction];
  GtType read = converting[in->type].start != NULL ? in->type : gt_type_arithmetic (in->type);
  gboolean converts = self->execution == NULL && converting[read].start != NULL
                      && converting[read].operand == type
                      && (gt_type_is (read, GT_INEXACT) || gt_array_size (in) <= G_MAXINT32);

  self->reducer = converts ? &converting[read] : &kernels->reducers[reduction][type];
  self->input = gt_stage_for (in, converts ? read : type);
}

/* Whether a small part of a long input already decides that all elements are true, or that any is.
 * The answer is then in the output. Each part is 16 times the last, so a vain search costs little. */
static gboolean
settles_early (GtCall *call, Reduce *self)
{
  const GtArray *out = &self->operands[1];
  GtReduction reduction = self->parameters.reduction;
  gint64 n_runs = gt_array_size (self->operands) / TASK_LENGTH;

  if ((reduction != GT_REDUCE_ALL && reduction != GT_REDUCE_ANY) || out->type != GT_BOOL
      || gt_array_size (out) != 1)
    return FALSE;
  for (self->most_runs = 1; self->most_runs <= n_runs / 8; self->most_runs *= 16)
    if (!run_attempt (call, self) || (*gt_array_data (out) != 0) == (reduction == GT_REDUCE_ANY))
      return TRUE;
  self->most_runs = 0;
  return FALSE;
}

/* An initializer would also clear the loops, which takes as long as a small reduction. */
static void
init_reduce (Reduce *self,
             const GtReduceParameters *parameters,
             const GtArray *operands,
             GtExecution *execution)
{
  self->parameters = *parameters;
  self->operands = operands;
  self->execution = execution;
  self->scale = 1;
  self->flags = (GtFlagWatch){ 0, 0 };
  self->most_runs = 0;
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

  init_reduce (&self, parameters, operands, execution);
  self.flags.watched = choose_flags (reduction, type);
  choose_reducer (&self, type);
  if (execution == NULL && settles_early (call, &self))
    return !call->failed;
  if (!run_attempt (call, &self))
    return FALSE;
  if (self.flags.raised == 0)
    return TRUE;

  self.input = gt_stage_for (operands, type);
  self.reducer = &self.input.kernels->reduce.reducers[reduction][type];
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

/* A sum of magnitudes that overflows is itself out of range, so only squares call for a retry. */
gboolean
gt_cpu_norm (GtCall *call, const GtJob *job)
{
  const GtReduceKernels *kernels = &gt_cpu_kernels ()->reduce;
  const GtReduceParameters *parameters = job->parameters;
  const GtArray operands[] = { *job->inputs, *job->outputs };
  gboolean squares = parameters->reduction == GT_REDUCE_ROOT_MEAN_SQUARE;
  const GtReducer *sums = squares ? kernels->square_sums : kernels->magnitude_sums;
  GtType read = sums[operands->type].start != NULL ? operands->type : GT_F32;
  Reduce self;

  init_reduce (&self, parameters, operands, NULL);
  self.flags.watched = squares ? FE_OVERFLOW | FE_UNDERFLOW : 0;
  self.reducer = &sums[read];
  self.input = gt_stage_for (operands, read);
  return run_attempt (call, &self)
         && (self.flags.raised == 0 || gt_reduce_arrays (call, parameters, operands, NULL));
}

/* Whether a search for a position would take a short run at a time, as in all of a table of a few
 * columns. A packed copy is quicker to make and search, unless the input repeats its elements. */
static gboolean
searches_short_runs (const GtArray *in, const GtReduceParameters *parameters)
{
  GtLoop reduced;
  GtSpan span;

  if ((parameters->reduction != GT_REDUCE_ARGMIN && parameters->reduction != GT_REDUCE_ARGMAX)
      || gt_array_size (in) < TASK_LENGTH || !gt_array_get_span (in, &span)
      || gt_array_size (in) > span.size / gt_type_size (in->type))
    return FALSE;
  gt_loop_init (&reduced, in, 1, parameters->axes, GT_WALK_ROW_MAJOR);
  return gt_loop_columns (&reduced)->length < MIN (reduced.size, SHORT_RUN);
}

gboolean
gt_cpu_reduce (GtCall *call, const GtJob *job)
{
  GtArray operands[] = { *job->inputs, *job->outputs };
  gint64 strides[GT_MAX_RANK];
  GtStorage *packed = searches_short_runs (operands, job->parameters)
                          ? gt_cpu_pack (call, operands, operands->type, strides)
                          : NULL;
  gboolean is_done = !call->failed && gt_reduce_arrays (call, job->parameters, operands, NULL);

  g_clear_pointer (&packed, gt_storage_unref);
  return is_done;
}
