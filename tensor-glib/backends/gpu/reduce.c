/* Reductions. Some lanes of a workgroup share each result: each folds a few elements, and a tree
 * merges them. A result of more elements than that is split among workgroups, whose states a next
 * stage reduces in the same way. The order depends on shapes and strides alone, and no atomics are
 * used, so the same call always gives the same bits. */

#include "backends/gpu/folds.h"
#include "backends/gpu/sweep.h"
#include "core/reduction.h"

/* How many elements a lane folds, at most and, where a result is split anyway, at least. The first
 * bounds the rounding error of a sum. */
#define MAX_RUN 64
#define MIN_RUN 16

/* Enough invocations to fill a large GPU. */
#define MANY_INVOCATIONS ((gint64) 1 << 18)

typedef struct
{
  GtSweep *sweep;
  GtReduction reduction;
  GtFold fold;
  const GtArray *out;
  GtAxes axes;
  /* Of the first stage, for each result. */
  gint64 n_elements;
  /* The sweep's term for the element, or in a later stage, those for the fields. */
  guint terms[GT_MAX_FIELDS];
  gboolean is_first;
  gdouble correction;

  gint n_copies;
  gint log2_lanes;
  /* Whether neighbours are lanes of one result, or the same lane of neighbouring ones. */
  gboolean runs_along;
  gint64 n_turns;
  gint64 n_splits;
} Stage;

static void
write_turn (const Stage *self, GString *body)
{
  for (gint copy = 1; copy <= self->n_copies; copy++)
    g_string_append_printf (
        body,
        "  let j_%d = start + (turn * %d + %d) * n_lanes\n  @1 %d minimum(j_%d, n_elements - 1)\n",
        copy, self->n_copies, copy - 1, copy, copy);
  gt_sweep_write_terms (self->sweep, body, "  ", 1, self->n_copies + 1, TRUE);
  for (gint copy = 1; copy <= self->n_copies; copy++)
    {
      g_string_append_printf (
          body, "  if j_%d < n_elements:\n    let element = v_%d_%u\n    let position = j_%d\n",
          copy, copy, self->terms[0], copy);
      if (self->is_first)
        gt_fold_write_single (&self->fold, body, "    ");
      for (gint i = 0; i < self->fold.n_fields && !self->is_first; i++)
        g_string_append_printf (body, "    let t_%d = v_%d_%u\n", i, copy, self->terms[i]);
      g_string_append_printf (body, "    %s\n", self->fold.merge);
    }
}

static void
write_sharing (const Stage *self, GString *body, const gchar *indent)
{
  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (body, "%sshared_%d[own] = s_%d\n", indent, i, i);
}

static void
write_tree (const Stage *self, GString *body)
{
  write_sharing (self, body, "");
  g_string_append_printf (body,
                          "for level in range(%d):\n  barrier()\n  let reach = n_lanes >> (level + "
                          "1)\n  if lane < reach:\n",
                          GT_GROUP_LOG2);
  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (body, "    let t_%d = shared_%d[own + (reach << lane_shift)]\n", i, i);
  g_string_append_printf (body, "    %s\n", self->fold.merge);
  write_sharing (self, body, "    ");
}

static guint
count_targets (const Stage *self)
{
  return self->n_splits > 1 ? self->fold.n_fields : 1;
}

static void
write_stage (GString *body, gconstpointer data)
{
  const Stage *self = data;
  guint first_target = self->sweep->arrays->len - count_targets (self);

  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (body, "workgroup shared_%d: %s[%d]\n", i,
                            gt_type_name (self->fold.types[i]), GT_GROUP_SIZE);
  g_string_append (body, "let own = local_id(0)\n"
                         "let lane = (own >> lane_shift) & (n_lanes - 1)\n"
                         "let split = group_id(0) // n_blocks\n"
                         "let result = (group_id(0) - split * n_blocks) * block_size + ((own >> "
                         "result_shift) & (block_size - 1))\n"
                         "let start = split * split_size + lane\n"
                         "@0 0 minimum(result, n_results - 1)\n");
  if (self->is_first && self->fold.needs_origin)
    {
      g_string_append (body, "@1 0 $I(0)\n");
      gt_sweep_write_terms (self->sweep, body, "", 0, 1, TRUE);
      g_string_append_printf (body, "let origin = v_0_%u\n", self->terms[0]);
    }
  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (body, "var s_%d = empty_%d\n", i, i);
  g_string_append (body, "for turn in range(n_turns):\n");
  write_turn (self, body);
  write_tree (self, body);

  g_string_append (body, "if lane == 0 and result < n_results:\n");
  if (self->n_splits == 1)
    {
      gt_fold_write_outcome (&self->fold, body, "  ");
      g_string_append_printf (body, "  target_0[at_0_0_%u] = $T(outcome)\n", first_target);
    }
  for (gint i = 0; i < self->fold.n_fields && self->n_splits > 1; i++)
    g_string_append_printf (body, "  target_%d[at_0_0_%u + split * %d] = s_%d\n", i,
                            first_target + i, (gint) gt_type_size (self->fold.types[i]), i);
}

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
  self->n_copies = run >= 4 ? gt_sweep_count_copies (self->sweep, total) : 1;
  self->n_turns = gt_divide_up (run, self->n_copies);
  self->n_splits = gt_divide_up (count, self->n_turns * self->n_copies << self->log2_lanes);
}

static gboolean
launch_stage (GtCall *call, const Stage *self, const gint64 *weights)
{
  GtOperands operands = gt_sweep_operands (self->sweep);
  const GtArray *targets = operands.arrays + operands.n_arrays - count_targets (self);
  gint log2_block = GT_GROUP_LOG2 - self->log2_lanes;
  g_auto (GtLaunch) launch;
  GtSpace results;
  GtSpace elements;
  gint64 n_blocks;

  gt_space_init (&results, operands, ~self->axes, weights);
  gt_space_init (&elements, operands, self->axes, self->fold.needs_position ? NULL : weights);
  n_blocks = gt_divide_up (results.size, 1 << log2_block);

  gt_launch_init (&launch, self->sweep->gpu, gt_operands_are_wide (operands));
  launch.types[0] = targets->type;
  gt_key_append (&launch.key,
                 (gint[]){ self->reduction, self->is_first, self->n_copies, self->n_splits > 1,
                           (gint) self->terms[0] },
                 5 * sizeof (gint));
  gt_sweep_add_to_launch (self->sweep, &launch);
  for (guint i = 0; i < count_targets (self); i++)
    gt_launch_add_output (&launch, GT_NUMBERED ("target", (gint) i), &targets[i]);
  gt_fold_add_to_launch (&self->fold, &launch);
  gt_launch_add_number (&launch, "divisor", self->fold.types[0],
                        GT_DOUBLE (gt_reduction_divisor (self->n_elements, self->correction)));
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
  return gt_launch_run (call, &launch, n_blocks * self->n_splits, write_stage, self);
}

/* Makes room for a field of every split of every result. The splits lie along the first reduced
 * axis, and are neighbours in memory. */
static gboolean
init_field (
    GtCall *call, const Stage *self, GtScratch *field, GtType type, const gint64 *kept_shape)
{
  gint axis = __builtin_ctzll (self->axes);
  gint rank = self->sweep->rank;
  gint64 stride = self->n_splits * gt_type_size (type);

  if (!gt_scratch_init (call, field, self->sweep->gpu, type,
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
  GtSweep sweep;

  for (gint i = 0; i < self->fold.n_fields
                   && init_field (call, self, &fields[i], self->fold.types[i], self->out->shape);
       i++)
    g_array_append_val (self->sweep->arrays, fields[i].array);

  if (!call->failed && launch_stage (call, self, weights))
    {
      gt_sweep_init (&sweep, self->sweep->gpu, fields[0].shape, self->sweep->rank);
      for (gint i = 0; i < self->fold.n_fields; i++)
        next.terms[i] = gt_sweep_load (&sweep, &fields[i].array);
      next.sweep = &sweep;
      next.is_first = FALSE;
      run_stage (call, &next);
      gt_sweep_clear (&sweep);
    }
  for (gint i = 0; i < GT_MAX_FIELDS; i++)
    gt_scratch_clear (&fields[i]);
  return !call->failed;
}

static gboolean
run_stage (GtCall *call, Stage *self)
{
  GtOperands operands = gt_sweep_operands (self->sweep);
  gint64 weights[GT_MAX_RANK];
  GtSpace results;
  GtSpace elements;

  gt_weigh_axes (operands, 0, operands.n_arrays, weights);
  gt_space_init (&results, operands, ~self->axes, weights);
  gt_space_init (&elements, operands, self->axes, self->fold.needs_position ? NULL : weights);
  share_out (self, &results, &elements, weights);
  if (self->n_splits > 1)
    return run_split (call, self, weights);

  g_array_append_vals (self->sweep->arrays, self->out, 1);
  return launch_stage (call, self, weights);
}
/* NOLINTEND(misc-no-recursion) */

gboolean
gt_sweep_reduce_with_correction (GtCall *call,
                                 GtSweep *self,
                                 guint term,
                                 GtReduction reduction,
                                 const GtArray *out,
                                 GtAxes axes,
                                 gdouble correction)
{
  gboolean divides = reduction == GT_REDUCE_MEAN || reduction == GT_REDUCE_NANMEAN
                     || gt_reduction_sums_squares (reduction);
  gint64 shape[GT_MAX_RANK] = { 0 };
  GtArray results = { out->storage, out->offset, out->type, self->rank, shape, out->strides };
  Stage stage = { self,
                  reduction,
                  gt_fold_for (reduction, gt_sweep_get_type (self, term),
                               gt_sweep_is_widened (self, term)),
                  &results,
                  axes & GT_FIRST_AXES (self->rank),
                  1,
                  { term },
                  .is_first = TRUE,
                  .correction = correction };

  for (gint axis = 0; axis < self->rank; axis++)
    {
      shape[axis] = axes & GT_AXIS (axis) ? 1 : self->shape[axis];
      stage.n_elements *= axes & GT_AXIS (axis) ? self->shape[axis] : 1;
    }
  if (stage.n_elements == 0 || gt_array_size (&results) == 0)
    return gt_gpu_fill (call, &results, divides ? GT_DOUBLE (NAN) : stage.fold.empty[0]);

  gt_sweep_use (self, term);
  return run_stage (call, &stage);
}
