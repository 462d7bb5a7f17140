/* Running totals, and the places of a mask's true elements. An invocation takes one chunk of a row. A
 * first kernel totals the chunks, those totals are scanned in turn, and a second starts from them. */

#include "backends/gpu/folds.h"
#include "backends/gpu/sweep.h"

#define CHUNK_LENGTH 32

/* The sources, the targets, the totals, and one that gives where each chunk starts. */
#define MAX_ARRAYS (3 * GT_MAX_FIELDS + 1)

/* The first level reads elements and writes results. Each later one scans the states of the chunks of
 * the level before, and has a source and a target for each of their fields. */
typedef struct
{
  GtReduction reduction;
  GtFold fold;
  gint axis;
  gboolean is_first;
  const GtArray *sources;
  const GtArray *targets;
  GtArray totals[GT_MAX_FIELDS];
} Level;

static gint
count_sources (const Level *self)
{
  return self->is_first ? 1 : self->fold.n_fields;
}

/* The state s runs over one chunk, and is joined with the chunks before for each target. */
static void
write_step (const Level *self, GString *body)
{
  const GtFold *fold = &self->fold;

  /* The block lets the names of the merge be defined again. */
  g_string_append (body, "  if true:\n");
  if (self->is_first)
    {
      g_string_append (body, "    let element = $T(source_0[at_0_0_0 + i * step_0])\n");
      gt_fold_write_single (fold, body, "    ");
    }
  for (gint i = 0; i < fold->n_fields && !self->is_first; i++)
    g_string_append_printf (body, "    let t_%d = source_%d[at_0_0_%d + i * step_%d]\n", i, i, i,
                            i);
  g_string_append_printf (body, "    %s\n  if not is_totalling:\n", fold->merge);

  for (gint i = 0; i < fold->n_fields; i++)
    g_string_append_printf (body, "    let own_%d = s_%d; let t_%d = before_%d\n", i, i, i, i);
  g_string_append_printf (body, "    %s\n", fold->merge);
  if (self->is_first)
    {
      gt_fold_write_outcome (fold, body, "    ");
      g_string_append (body, "    target_0[at_0_0_1 + i * step_1] = $U(outcome)\n");
    }
  for (gint i = 0; i < fold->n_fields && !self->is_first; i++)
    g_string_append_printf (body, "    target_%d[at_0_0_%d + i * step_%d] = s_%d\n", i,
                            fold->n_fields + i, fold->n_fields + i, i);
  for (gint i = 0; i < fold->n_fields; i++)
    g_string_append_printf (body, "    s_%d = own_%d\n", i, i);
}

static void
write_chunk (GString *body, gconstpointer data)
{
  const Level *self = data;
  gint first_total = 2 * count_sources (self);
  gint starts = first_total + self->fold.n_fields;

  g_string_append (body, "let item = global_id(0)\nif item >= n_items: return\n@0 0 $I(item)\n");
  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (
        body,
        "var s_%d = empty_%d; var before_%d = empty_%d\n"
        "if not is_totalling and at_0_0_%d > 0: before_%d = totals_%d[at_0_0_%d - step_%d]\n",
        i, i, i, i, starts, i, i, first_total + i, first_total + i);
  g_string_append_printf (body, "for i in range(minimum(row_length - at_0_0_%d, %d)):\n", starts,
                          CHUNK_LENGTH);
  write_step (self, body);
  for (gint i = 0; i < self->fold.n_fields; i++)
    g_string_append_printf (body, "if is_totalling: totals_%d[at_0_0_%d] = s_%d\n", i,
                            first_total + i, i);
}

static void
add_step (GtLaunch *launch, gint array, gint64 stride)
{
  GtElement element = { .complex128 = 0 };

  gt_scalar_store (&GT_INT64 (stride), launch->index_type, &element);
  gt_launch_add_element (launch, GT_NUMBERED ("step", array), launch->index_type, element);
}

/* @shape is that of the totals. */
static gboolean
run_chunks (GtCall *call, const Level *self, const gint64 *shape, gboolean is_totalling)
{
  const GtArray *in = self->sources;
  gint n_sources = count_sources (self);
  gint starts = 2 * n_sources + self->fold.n_fields;
  gint64 strides[MAX_ARRAYS][GT_MAX_RANK];
  GtArray arrays[MAX_ARRAYS];
  g_auto (GtLaunch) launch;
  GtSpace space;

  for (gint i = 0; i <= starts; i++)
    arrays[i] = i < n_sources       ? self->sources[i]
                : i < 2 * n_sources ? self->targets[i - n_sources]
                                    : self->totals[i < starts ? i - 2 * n_sources : 0];
  gt_launch_init (&launch, gt_array_gpu (in),
                  gt_operands_are_wide ((GtOperands){ in->rank, in->shape, starts, arrays }));
  launch.types[0] = self->fold.types[0];
  launch.types[1] = self->targets->type;
  gt_key_append (&launch.key, (gint[]){ self->reduction, self->is_first }, 2 * sizeof (gint));
  for (gint i = 0; i < n_sources; i++)
    {
      gt_launch_add_input (&launch, GT_NUMBERED ("source", i), &self->sources[i]);
      gt_launch_add_output (&launch, GT_NUMBERED ("target", i), &self->targets[i]);
    }
  for (gint i = 0; i < self->fold.n_fields; i++)
    gt_launch_add_output (&launch, GT_NUMBERED ("totals", i), &self->totals[i]);

  for (gint i = 0; i <= starts; i++)
    {
      gboolean is_total = i >= 2 * n_sources && i < starts;

      for (gint axis = 0; axis < in->rank; axis++)
        strides[i][axis] = i == starts ? axis == self->axis
                                       : gt_array_broadcast_stride (&arrays[i], in->rank, axis);
      if (i < starts)
        add_step (&launch, i, strides[i][self->axis]);
      strides[i][self->axis] *= is_total || shape[self->axis] == 1 ? 1 : CHUNK_LENGTH;
      arrays[i].shape = shape;
      arrays[i].strides = strides[i];
    }
  gt_space_init (&space, (GtOperands){ in->rank, shape, starts + 1, arrays }, GT_EVERY_AXIS,
                 in->strides);
  gt_launch_add_space (&launch, &space);
  gt_fold_add_to_launch (&self->fold, &launch);
  gt_launch_add_index (&launch, "row_length", in->shape[self->axis]);
  gt_launch_add_index (&launch, "n_items", space.size);
  gt_launch_add_number (&launch, "is_totalling", GT_BOOL, GT_BOOLEAN_VALUE (is_totalling));
  return gt_launch_run (call, &launch, gt_divide_up (space.size, GT_GROUP_SIZE), write_chunk, self);
}

/* NOLINTBEGIN(misc-no-recursion): each level has a small fraction of the elements. */
static gboolean
run_level (GtCall *call, Level *self)
{
  const GtArray *in = self->sources;
  GtScratch totals[GT_MAX_FIELDS] = { GT_NO_SCRATCH };
  gint64 shape[GT_MAX_RANK];

  for (gint i = 0; i < in->rank; i++)
    shape[i] = i == self->axis ? gt_divide_up (in->shape[i], CHUNK_LENGTH) : in->shape[i];
  for (gint i = 0; i < self->fold.n_fields
                   && gt_scratch_init (call, &totals[i], gt_array_gpu (in), self->fold.types[i],
                                       shape, in->rank);
       i++)
    self->totals[i] = totals[i].array;

  /* An invocation reads each element before it writes it, so the totals can be scanned in place. */
  if (!call->failed && in->shape[self->axis] > CHUNK_LENGTH && run_chunks (call, self, shape, TRUE))
    run_level (call, &(Level){ self->reduction, self->fold, self->axis, .sources = self->totals,
                               .targets = self->totals });
  if (!call->failed)
    run_chunks (call, self, shape, FALSE);
  for (gint i = 0; i < GT_MAX_FIELDS; i++)
    gt_scratch_clear (&totals[i]);
  return !call->failed;
}
/* NOLINTEND(misc-no-recursion) */

gboolean
gt_gpu_scan (GtCall *call, const GtJob *job)
{
  const GtScanParameters *scan = job->parameters;
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;

  return gt_array_size (in) == 0
         || run_level (call,
                       &(Level){ scan->reduction, gt_fold_for (scan->reduction, out->type, FALSE),
                                 scan->axis, .is_first = TRUE, .sources = in, .targets = out });
}

gboolean
gt_gpu_locate (GtCall *call, const GtJob *job)
{
  const gint64 *weights = job->parameters;
  const GtArray *mask = job->inputs;
  const GtArray *out = job->outputs;
  const gint64 size = gt_array_size (mask);
  const gint64 step = sizeof (gint64);
  /* The counts start at 1. */
  const GtArray before_first = { .storage = out->storage,
                                 .offset = out->offset - step,
                                 .type = GT_I64 };
  g_auto (GtScratch) counts = GT_NO_SCRATCH;
  g_auto (GtSweep) sweep;
  GtArray flat;
  guint terms[3];

  gt_sweep_init_for (&sweep, mask);
  if (gt_array_size (out) == 0 || !gt_scratch_init_copy (call, &counts, sweep.gpu, GT_I64, mask))
    return !call->failed;

  flat = (GtArray){ counts.array.storage, 0, GT_I64, 1, &size, &step };
  terms[0] = gt_sweep_position (&sweep, weights);
  terms[1] = gt_sweep_load (&sweep, &counts.array);
  terms[1] = gt_sweep_apply (&sweep, GT_OP_multiply, GT_I64,
                             (guint[]){ terms[1], gt_sweep_number (&sweep, GT_I64, &step) });
  terms[2] = gt_sweep_load (&sweep, mask);
  gt_sweep_store_displaced_if (&sweep, &before_first, terms[0], terms[1], terms[2]);
  return gt_gpu_scan (call,
                      &(GtJob){ "scan", &flat, &flat, &(GtScanParameters){ GT_REDUCE_SUM, 0 } })
         && gt_sweep_run (call, &sweep);
}
