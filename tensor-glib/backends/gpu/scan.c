/* Running totals, and the places of a mask's true elements. An invocation takes one chunk of a row. A
 * first kernel totals the chunks, those totals are scanned in turn, and a second starts from them. */

#include "backends/gpu/sweep.h"

#define CHUNK_LENGTH 32

enum
{
  IN,
  OUT,
  TOTALS,
  STARTS,
  N_ARRAYS
};

#define JOIN(a, b) "where(multiplies, " a " * " b ", " a " + " b ")"

static const gchar scan_chunk[] =
    "@0 0 item\n"
    "var before = $T(multiplies)\n"
    "var running = before\n"
    "if not is_totalling and at_0_0_3 > 0: before = totals[at_0_0_2 - totals_step]\n"
    "for i in range(minimum(row_length - at_0_0_3, " G_STRINGIFY (
        CHUNK_LENGTH) ")):\n"
                      "  let value = $T(source[at_0_0_0 + i * source_step])\n"
                      "  running = " JOIN (
                          "running",
                          "value") "\n"
                                   "  if not is_totalling: target[at_0_0_1 + i * target_step] = "
                                   "$U(" JOIN (
                                       "before",
                                       "running") ")\n"
                                                  "if is_totalling: totals[at_0_0_2] = running\n";

static gboolean
run_chunks (GtCall *call,
            GtReduction reduction,
            const GtArray *out,
            const GtArray *in,
            const GtArray *totals,
            gint axis,
            gboolean is_totalling)
{
  GtArray arrays[N_ARRAYS] = { *in, *out, *totals, *totals };
  GtOperands operands = { in->rank, totals->shape, N_ARRAYS, arrays };
  gint64 strides[N_ARRAYS][GT_MAX_RANK];
  g_auto (GtLaunch) launch;
  GtSpace space;

  gt_launch_init (&launch, gt_array_gpu (in),
                  gt_operands_are_wide ((GtOperands){ in->rank, in->shape, STARTS, arrays }));
  for (gint i = 0; i < N_ARRAYS; i++)
    {
      for (gint other = 0; other < in->rank; other++)
        strides[i][other] =
            i == STARTS ? other == axis : gt_array_broadcast_stride (&arrays[i], in->rank, other);
      strides[i][axis] *= i == TOTALS || totals->shape[axis] == 1 ? 1 : CHUNK_LENGTH;
      arrays[i].shape = totals->shape;
      arrays[i].strides = strides[i];
    }
  gt_space_init (&space, operands, GT_EVERY_AXIS, in->strides);

  launch.types[0] = totals->type;
  launch.types[1] = out->type;
  gt_launch_add_input (&launch, GT_NAME ("source"), in);
  gt_launch_add_output (&launch, GT_NAME ("target"), out);
  gt_launch_add_output (&launch, GT_NAME ("totals"), totals);
  gt_launch_add_space (&launch, &space);
  gt_launch_add_index (&launch, "row_length", in->shape[axis]);
  gt_launch_add_index (&launch, "source_step", gt_array_broadcast_stride (in, in->rank, axis));
  gt_launch_add_index (&launch, "target_step", gt_array_broadcast_stride (out, in->rank, axis));
  gt_launch_add_index (&launch, "totals_step", totals->strides[axis]);
  gt_launch_add_number (&launch, "multiplies", GT_BOOL,
                        GT_BOOLEAN_VALUE (reduction == GT_REDUCE_PROD));
  gt_launch_add_number (&launch, "is_totalling", GT_BOOL, GT_BOOLEAN_VALUE (is_totalling));
  return gt_launch_for_each (call, &launch, space.size, scan_chunk);
}

/* NOLINTBEGIN(misc-no-recursion): each level has a small fraction of the elements. */
gboolean
gt_gpu_scan (GtCall *call, GtReduction reduction, const GtArray *out, const GtArray *in, gint axis)
{
  g_auto (GtScratch) totals = GT_NO_SCRATCH;
  gint64 shape[GT_MAX_RANK];

  if (gt_array_size (in) == 0)
    return TRUE;

  for (gint i = 0; i < in->rank; i++)
    shape[i] = i == axis ? gt_divide_up (in->shape[i], CHUNK_LENGTH) : in->shape[i];
  if (!gt_scratch_init (call, &totals, gt_array_gpu (in), gt_type_arithmetic (out->type), shape,
                        in->rank))
    return FALSE;

  /* An invocation reads each element before it writes it, so the totals can be scanned in place. */
  if (in->shape[axis] > CHUNK_LENGTH
      && run_chunks (call, reduction, out, in, &totals.array, axis, TRUE))
    gt_gpu_scan (call, reduction, &totals.array, &totals.array, axis);
  return run_chunks (call, reduction, out, in, &totals.array, axis, FALSE);
}
/* NOLINTEND(misc-no-recursion) */

gboolean
gt_gpu_locate (GtCall *call, const GtArray *out, const GtArray *mask, const gint64 *weights)
{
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
  return gt_gpu_scan (call, GT_REDUCE_SUM, &flat, &flat, 0) && gt_sweep_run (call, &sweep);
}
