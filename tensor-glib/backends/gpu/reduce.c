/* Reductions. Some lanes of a workgroup share each result: each folds a few elements, and a tree
 * merges them. A result of more elements than that is split among workgroups, whose states a next
 * stage reduces in the same way. The order depends on shapes and strides alone, and no atomics are
 * used, so the same call always gives the same bits. */

#include "backends/gpu/reduce.h"

#include "backends/gpu/folds.h"
#include "core/reduction.h"

/* How many elements a lane folds, at most and, where a result is split anyway, at least. The first
 * bounds the rounding error of a sum. */
#define MAX_RUN 64
#define MIN_RUN 16

/* Enough invocations to fill a large GPU. */
#define MANY_INVOCATIONS ((gint64) 1 << 18)

typedef struct
{
  GtGpuLoop *loop;
  GtFold fold;
  const GtArray *out;
  GtAxes axes;
  /* What a mean divides by. */
  gdouble divisor;
  /* The loop's output is the element in the first stage, and the fields of a state in later ones. */
  gboolean is_first;

  gint n_copies;
  gint log2_lanes;
  /* Whether neighbours are lanes of one result, or the same lane of neighbouring ones. */
  gboolean runs_along;
  gint64 n_turns;
  gint64 n_splits;
} Stage;

static gint64
fastest_weight (const GtSpace *space, const gint64 *weights)
{
  return space->rank > 0 ? weights[space->axes[space->rank - 1]] : G_MAXINT64;
}

/* Neighbours must read neighbouring memory, and a lane enough of it to pay for the tree. */
static void
share_out (Stage *self, const GtSpace *results, const GtSpace *elements, const gint64 *weights)
{
  gint64 count = elements->size;
  gint64 total = count * results->size;
  gint64 run;

  self->runs_along = fastest_weight (elements, weights) <= fastest_weight (results, weights);
  if (self->runs_along)
    self->log2_lanes =
        CLAMP (gt_log2_up (count) - 5, CLAMP (gt_log2_up (count) - 3, 0, 5), GT_GROUP_LOG2);
  else
    self->log2_lanes =
        GT_GROUP_LOG2 - MIN (gt_log2_up (results->size), count > MAX_RUN ? 6 : GT_GROUP_LOG2);

  run = gt_divide_up (count, 1 << self->log2_lanes);
  if (run > MAX_RUN)
    run = CLAMP (total / MANY_INVOCATIONS, MIN_RUN, MAX_RUN);
  self->n_copies = run >= 4 ? gt_gpu_loop_count_copies (self->loop, total) : 1;
  self->n_turns = gt_divide_up (run, self->n_copies);
  self->n_splits = gt_divide_up (count, self->n_turns * self->n_copies << self->log2_lanes);
}

static gboolean
launch_stage (GtCall *call, const Stage *self, const gint64 *weights)
{
  GtOperands operands = gt_gpu_loop_operands (self->loop);
  gint log2_block = GT_GROUP_LOG2 - self->log2_lanes;
  g_auto (GtLaunch) launch;
  GtSpace results;
  GtSpace elements;
  gint64 n_blocks;

  gt_space_init (&results, operands, ~self->axes, weights);
  gt_space_init (&elements, operands, self->axes, self->fold.needs_position ? NULL : weights);
  n_blocks = gt_divide_up (results.size, 1 << log2_block);

  gt_launch_init (&launch, self->loop->gpu, gt_operands_are_wide (operands));
  gt_gpu_loop_add_to_launch (self->loop, &launch);
  gt_fold_add_to_launch (&self->fold, &launch);
  for (gint i = 0; i < self->fold.n_fields; i++)
    {
      gt_launch_add_workgroup (&launch, GT_NUMBERED ("shared", i), self->fold.types[i],
                               GT_GROUP_SIZE);
      gt_launch_add_constant (&launch, GT_NUMBERED ("field_size", i), GT_I64,
                              GT_INT64 (gt_type_size (self->fold.types[i])));
    }
  gt_launch_add_literal (&launch, "is_first", GT_BOOLEAN_VALUE (self->is_first));
  gt_launch_add_literal (&launch, "is_last", GT_BOOLEAN_VALUE (self->n_splits == 1));
  gt_launch_add_literal (&launch, "n_copies", GT_INT64 (self->n_copies));
  gt_launch_add_literal (&launch, "group_size_log2", GT_INT64 (GT_GROUP_LOG2));
  gt_launch_add_number (&launch, GT_NAME ("divisor"), self->fold.types[0],
                        GT_DOUBLE (self->divisor));
  gt_launch_add_space (&launch, &results);
  gt_launch_add_space (&launch, &elements);
  gt_launch_add_index (&launch, "n_results", results.size);
  gt_launch_add_index (&launch, "n_elements", elements.size);
  gt_launch_add_index (&launch, "n_blocks", n_blocks);
  gt_launch_add_index (&launch, "block_size", 1 << log2_block);
  gt_launch_add_index (&launch, "n_lanes", 1 << self->log2_lanes);
  gt_launch_add_index (&launch, "lane_shift", self->runs_along ? 0 : log2_block);
  gt_launch_add_index (&launch, "result_shift", self->runs_along ? self->log2_lanes : 0);
  gt_launch_add_index (&launch, "n_turns", self->n_turns);
  gt_launch_add_index (&launch, "split_size", self->n_turns * self->n_copies << self->log2_lanes);
  return gt_launch_run (call, &launch, n_blocks * self->n_splits, gt_reduce_kernel);
}

/* Makes room for a field of every split of every result. The splits lie along the first reduced
 * axis, and are neighbours in memory. */
static gboolean
init_field (
    GtCall *call, const Stage *self, GtScratch *field, GtType type, const gint64 *kept_shape)
{
  gint axis = __builtin_ctzll (self->axes);
  gint rank = self->loop->rank;
  gint64 stride = self->n_splits * gt_type_size (type);

  if (!gt_scratch_init (call, field, self->loop->gpu, type,
                        (gint64[]){ gt_product (kept_shape, rank), self->n_splits }, 2))
    return FALSE;

  field->array.rank = rank;
  for (gint i = rank - 1; i >= 0; i--)
    {
      field->shape[i] = i == axis ? self->n_splits : kept_shape[i];
      field->strides[i] = i == axis ? gt_type_size (type) : stride;
      stride *= kept_shape[i];
    }
  return TRUE;
}

/* NOLINTBEGIN(misc-no-recursion): each stage leaves a small fraction of the elements. */
static gboolean run_stage (GtCall *call, Stage *self);

static gboolean
run_split (GtCall *call, Stage *self, const gint64 *weights)
{
  GtScratch fields[GT_MAX_FIELDS] = { GT_NO_SCRATCH };
  Stage next = *self;
  GtGpuLoop loop;

  for (gint i = 0; i < self->fold.n_fields
                   && init_field (call, self, &fields[i], self->fold.types[i], self->out->shape);
       i++)
    gt_gpu_loop_add_target (self->loop, &fields[i].array);

  if (!call->failed && launch_stage (call, self, weights))
    {
      gt_gpu_loop_init (&loop, self->loop->gpu, fields[0].shape, self->loop->rank);
      for (gint i = 0; i < self->fold.n_fields; i++)
        gt_gpu_loop_add_output (&loop, gt_gpu_loop_load (&loop, &fields[i].array));
      next.loop = &loop;
      next.is_first = FALSE;
      run_stage (call, &next);
      gt_gpu_loop_clear (&loop);
    }
  for (gint i = 0; i < GT_MAX_FIELDS; i++)
    gt_scratch_clear (&fields[i]);
  return !call->failed;
}

static gboolean
run_stage (GtCall *call, Stage *self)
{
  GtOperands operands = gt_gpu_loop_operands (self->loop);
  gint64 weights[GT_MAX_RANK];
  GtSpace results;
  GtSpace elements;

  gt_weigh_axes (operands, 0, operands.n_arrays, weights);
  gt_space_init (&results, operands, ~self->axes, weights);
  gt_space_init (&elements, operands, self->axes, self->fold.needs_position ? NULL : weights);
  share_out (self, &results, &elements, weights);
  if (self->n_splits > 1)
    return run_split (call, self, weights);

  gt_gpu_loop_add_target (self->loop, self->out);
  return launch_stage (call, self, weights);
}
/* NOLINTEND(misc-no-recursion) */

gboolean
gt_gpu_loop_reduce (
    GtCall *call, GtGpuLoop *self, guint term, const GtArray *out, GtReduceParameters how)
{
  gboolean divides = how.reduction == GT_REDUCE_MEAN || how.reduction == GT_REDUCE_NANMEAN
                     || gt_reduction_sums_squares (how.reduction);
  GtFold fold = gt_fold_for (how.reduction, gt_gpu_loop_get_type (self, term),
                             gt_gpu_loop_is_widened (self, term));
  gint64 shape[GT_MAX_RANK] = { 0 };
  GtArray results = { out->storage, out->offset, out->type, self->rank, shape, out->strides };
  gint64 n_elements = 1;

  for (gint axis = 0; axis < self->rank; axis++)
    {
      shape[axis] = how.axes & GT_AXIS (axis) ? 1 : self->shape[axis];
      n_elements *= how.axes & GT_AXIS (axis) ? self->shape[axis] : 1;
    }
  if (n_elements == 0 || gt_array_size (&results) == 0)
    return gt_gpu_fill (call, &results, divides ? GT_DOUBLE (NAN) : fold.empty[0]);

  gt_gpu_loop_add_output (self, term);
  return run_stage (call, &(Stage){ self, fold, &results, how.axes & GT_FIRST_AXES (self->rank),
                                    gt_reduction_divisor (n_elements, how.correction),
                                    .is_first = TRUE });
}

gboolean
gt_gpu_reduce (GtCall *call, const GtJob *job)
{
  const GtReduceParameters *how = job->parameters;
  g_auto (GtGpuLoop) loop;

  gt_gpu_loop_init_for (&loop, job->inputs);
  return gt_gpu_loop_reduce (
      call, &loop, gt_gpu_loop_cast (&loop, gt_gpu_loop_load (&loop, job->inputs), how->type),
      job->outputs, *how);
}
