/* Scatters. Elements that meet must be written in row-major order, which atomics wouldn't give. So one
 * invocation does all the writes that can reach an element: it tries each of a few candidates, or
 * takes its run of them from a stable sort by address. */

#include "backends/gpu/loop.h"

/* Beyond so many candidates, sorting pays, unless there are enough invocations without it. */
#define MAX_UNSORTED 256
#define MANY_INVOCATIONS ((gint64) 1 << 16)

enum
{
  TARGET,
  OFFSETS,
  VALUES,
  N_ARRAYS
};

static GtAxes
find_constant_axes (const GtArray *array, gint rank)
{
  GtAxes axes = 0;

  for (gint axis = 0; axis < rank; axis++)
    axes |= gt_array_broadcast_stride (array, rank, axis) == 0 ? GT_AXIS (axis) : 0;
  return axes;
}

/* Sorts the entries along @axes by the address that they write to. */
static gboolean
sort_entries (GtCall *call, const GtArray *arrays, GtAxes axes, GtScratch *keys, GtScratch *order)
{
  const GtArray *target = &arrays[TARGET];
  gint64 shape[GT_MAX_RANK];
  g_auto (GtGpuLoop) loop;

  for (gint axis = 0; axis < target->rank; axis++)
    shape[axis] = axes & GT_AXIS (axis) ? target->shape[axis] : 1;
  gt_gpu_loop_init (&loop, gt_array_gpu (target), shape, target->rank);
  if (!gt_scratch_init (call, keys, loop.gpu, GT_I64, shape, target->rank)
      || !gt_scratch_init (call, order, loop.gpu, GT_I64, shape, target->rank))
    return FALSE;

  gt_gpu_loop_store (&loop, &keys->array,
                     gt_gpu_loop_apply (&loop, GT_OP_add, GT_I64,
                                        (guint[]){ gt_gpu_loop_position (&loop, target->strides),
                                                   gt_gpu_loop_load (&loop, &arrays[OFFSETS]) }));
  return gt_gpu_loop_run (call, &loop)
         && gt_gpu_sort_rows (call, &keys->array, &order->array, gt_array_size (&keys->array),
                              FALSE);
}

static gboolean
write_entries (GtCall *call, GtGpu *gpu, const GtArray *arrays, gboolean adds)
{
  GtOperands operands = { arrays[TARGET].rank, arrays[TARGET].shape, N_ARRAYS, arrays };
  GtAxes meeting = find_constant_axes (&arrays[TARGET], operands.rank);
  g_auto (GtScratch) keys = GT_NO_SCRATCH;
  g_auto (GtScratch) order = GT_NO_SCRATCH;
  g_auto (GtLaunch) launch;
  GtSpace entries;
  GtSpace apart;

  gt_launch_init (&launch, gpu, gt_operands_are_wide (operands));
  gt_space_init (&entries, operands, meeting, NULL);
  if (entries.size > MAX_UNSORTED
      && gt_array_size (&arrays[TARGET]) / entries.size < MANY_INVOCATIONS)
    {
      meeting |= ~find_constant_axes (&arrays[OFFSETS], operands.rank);
      gt_space_init (&entries, operands, meeting, NULL);
      if (!sort_entries (call, arrays, meeting, &keys, &order))
        return FALSE;
      gt_launch_add_packed (&launch, "addresses", &keys.array);
      gt_launch_add_packed (&launch, "order", &order.array);
    }
  gt_space_init (&apart, operands, ~meeting, arrays[TARGET].strides);

  gt_launch_add_output (&launch, GT_NAME ("target"), &arrays[TARGET]);
  gt_launch_add_input (&launch, GT_NAME ("offsets"), &arrays[OFFSETS]);
  gt_launch_add_input (&launch, GT_NAME ("values"), &arrays[VALUES]);
  gt_launch_add_space (&launch, &apart);
  gt_launch_add_space (&launch, &entries);
  gt_launch_add_index (&launch, "n_entries", entries.size);
  gt_launch_add_index (&launch, "n_apart", apart.size);
  gt_launch_add_number (&launch, GT_NAME ("adds"), GT_BOOL, GT_BOOLEAN_VALUE (adds));
  gt_launch_add_literal (&launch, "is_sorted", GT_BOOLEAN_VALUE (keys.array.storage != NULL));
  return gt_launch_for_each (call, &launch,
                             apart.size * (keys.array.storage != NULL ? entries.size : 1),
                             gt_scatter_kernel);
}

static gboolean
scatter (GtCall *call, const GtJob *job, gboolean adds)
{
  GtArray arrays[N_ARRAYS] = { *job->outputs, job->inputs[1], job->inputs[0] };
  GtScratch moved[N_ARRAYS] = { GT_NO_SCRATCH };
  GtGpu *gpu = gt_array_gpu (job->outputs);

  if (gt_array_size (job->outputs) == 0)
    return TRUE;

  for (gint i = 0; i < N_ARRAYS; i++)
    {
      if (arrays[i].storage->device == NULL
          && gt_scratch_init_copy (call, &moved[i], gpu, arrays[i].type, &arrays[i]))
        arrays[i] = moved[i].array;
      if (!adds && i != OFFSETS)
        arrays[i] = gt_array_as_bits (&arrays[i]);
    }
  if (!call->failed)
    write_entries (call, gpu, arrays, adds);
  for (gint i = 0; i < N_ARRAYS; i++)
    gt_scratch_clear (&moved[i]);
  return !call->failed;
}

gboolean
gt_gpu_scatter (GtCall *call, const GtJob *job)
{
  return scatter (call, job, FALSE);
}

gboolean
gt_gpu_scatter_add (GtCall *call, const GtJob *job)
{
  return scatter (call, job, TRUE);
}
