/* Running totals, and the places of a mask's true elements. An invocation takes one chunk of a row. A
 * first kernel totals the chunks, those totals are scanned in turn, and a second starts from them. */

#include "backends/gpu/folds.h"

#define CHUNK_LENGTH 32

/* The sources, the targets, the totals, and one that gives where each chunk starts. */
#define MAX_ARRAYS (3 * GT_MAX_FIELDS + 1)

/* The first level reads elements and writes results. Each later one scans the states of the chunks of
 * the level before, and has a source and a target for each of their fields. */
typedef struct
{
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
  gt_launch_add_literal (&launch, "is_first", GT_BOOLEAN_VALUE (self->is_first));
  gt_launch_add_literal (&launch, "chunk_length", GT_INT64 (CHUNK_LENGTH));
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
        gt_launch_add_number (&launch, GT_NUMBERED ("step", i), launch.index_type,
                              GT_INT64 (strides[i][self->axis]));
      strides[i][self->axis] *= is_total || shape[self->axis] == 1 ? 1 : CHUNK_LENGTH;
      arrays[i].shape = shape;
      arrays[i].strides = strides[i];
    }
  gt_space_init (&space, (GtOperands){ in->rank, shape, starts + 1, arrays }, GT_EVERY_AXIS,
                 in->strides);
  gt_launch_add_space (&launch, &space);
  gt_fold_add_to_launch (&self->fold, &launch);
  gt_launch_add_index (&launch, "row_length", in->shape[self->axis]);
  gt_launch_add_number (&launch, GT_NAME ("is_totalling"), GT_BOOL,
                        GT_BOOLEAN_VALUE (is_totalling));
  return gt_launch_for_each (call, &launch, space.size, gt_scan_kernel);
}

/* NOLINTBEGIN(misc-no-recursion): each level has a small fraction of the elements. */
static gboolean
run_level (GtCall *call, Level *self)
{
  const GtArray *in = self->sources;
  GtScratch totals[GT_MAX_FIELDS] = { GT_NO_SCRATCH };
  gint64 shape[GT_MAX_RANK];

  g_assert (self->fold.n_fields > 0);
  for (gint i = 0; i < in->rank; i++)
    shape[i] = i == self->axis ? gt_divide_up (in->shape[i], CHUNK_LENGTH) : in->shape[i];
  for (gint i = 0; i < self->fold.n_fields
                   && gt_scratch_init (call, &totals[i], gt_array_gpu (in), self->fold.types[i],
                                       shape, in->rank);
       i++)
    self->totals[i] = totals[i].array;

  /* An invocation reads each element before it writes it, so the totals can be scanned in place. */
  if (!call->failed && in->shape[self->axis] > CHUNK_LENGTH && run_chunks (call, self, shape, TRUE))
    run_level (
        call, &(Level){ self->fold, self->axis, .sources = self->totals, .targets = self->totals });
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
         || run_level (call, &(Level){ gt_fold_for (scan->reduction, out->type, FALSE), scan->axis,
                                       .is_first = TRUE, .sources = in, .targets = out });
}

gboolean
gt_gpu_locate (GtCall *call, const GtJob *job)
{
  const GtArray *mask = job->inputs;
  const GtArray weighted = { NULL, 0, GT_U8, mask->rank, mask->shape, job->parameters };
  const GtOperands operands = { mask->rank, mask->shape, 2, GT_ARRAYS (*mask, weighted) };
  const gint64 size = gt_array_size (mask);
  GtGpu *gpu = gt_array_gpu (job->outputs);
  g_auto (GtScratch) counts = GT_NO_SCRATCH;
  g_auto (GtLaunch) launch;
  GtSpace space;
  GtArray flat;

  gt_launch_init (&launch, gpu, gt_operands_are_wide (operands));
  if (gt_array_size (job->outputs) == 0 || !gt_scratch_init_copy (call, &counts, gpu, GT_I64, mask))
    return !call->failed;

  flat = (GtArray){ counts.array.storage, 0, GT_I64, 1, &size, (gint64[]){ sizeof (gint64) } };
  gt_space_init (&space, operands, GT_EVERY_AXIS, NULL);
  gt_launch_add_space (&launch, &space);
  gt_launch_add_input (&launch, GT_NAME ("mask"), mask);
  gt_launch_add_packed (&launch, "counts", &flat);
  gt_launch_add_packed (&launch, "places", job->outputs);
  return gt_gpu_scan (call,
                      &(GtJob){ "scan", &flat, &flat, &(GtScanParameters){ GT_REDUCE_SUM, 0 } })
         && gt_launch_for_each (call, &launch, size, gt_locate_kernel);
}
