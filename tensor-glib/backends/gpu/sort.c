/* Sorting, by Batcher's bitonic network, and searching what is sorted. */

#include "backends/gpu/loop.h"

static gboolean
number_rows (GtCall *call, const GtArray *order, gint64 length)
{
  const gint64 shape[] = { gt_array_size (order) / length, length };
  const gint64 strides[] = { length * (gint64) sizeof (gint64), sizeof (gint64) };
  const gint64 weights[] = { 0, 1 };
  g_auto (GtGpuLoop) loop;

  gt_gpu_loop_init (&loop, gt_array_gpu (order), shape, 2);
  gt_gpu_loop_store (&loop, &(GtArray){ order->storage, order->offset, GT_I64, 2, shape, strides },
                     gt_gpu_loop_position (&loop, weights));
  return gt_gpu_loop_run (call, &loop);
}

static void
exchange_all (GtCall *call,
              const GtArray *keys,
              const GtArray *order,
              gint64 length,
              gint64 mask,
              gboolean descending)
{
  g_auto (GtLaunch) launch;

  gt_launch_init (&launch, gt_array_gpu (keys),
                  gt_operands_are_wide ((GtOperands){ order->rank, order->shape, 1, order }));
  gt_launch_add_packed (&launch, "keys", keys);
  gt_launch_add_packed (&launch, "order", order);
  gt_launch_add_index (&launch, "row_length", length);
  gt_launch_add_index (&launch, "mask", mask);
  gt_launch_add_number (&launch, GT_NAME ("descends"), GT_BOOL, GT_BOOLEAN_VALUE (descending));
  gt_launch_for_each (call, &launch, gt_array_size (keys), gt_sort_kernel);
}

gboolean
gt_gpu_sort_rows (
    GtCall *call, const GtArray *keys, const GtArray *order, gint64 length, gboolean descending)
{
  number_rows (call, order, length);
  for (gint64 half = 1; half < length && !call->failed; half *= 2)
    for (gint64 reach = half; reach > 0; reach /= 2)
      exchange_all (call, keys, order, length, reach == half ? 2 * half - 1 : reach, descending);
  return !call->failed;
}

/* @array with @axis moved to the end. The result points to @shape and @strides. */
static GtArray
with_axis_last (const GtArray *array, gint axis, gint64 *shape, gint64 *strides)
{
  for (gint i = 0; i < array->rank; i++)
    {
      gint from = i == array->rank - 1 ? axis : i + (i >= axis);

      shape[i] = array->shape[from];
      strides[i] = array->strides[from];
    }
  return (GtArray){ array->storage, array->offset, array->type, array->rank, shape, strides };
}

static gboolean
copy_ranks (GtCall *call, const GtArray *out, const GtArray *rows, gint axis, gint64 first)
{
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];
  GtArray target = with_axis_last (out, axis, shape, strides);

  return gt_gpu_copy (call, &target,
                      &(GtArray){ rows->storage, first * gt_type_size (rows->type), rows->type,
                                  rows->rank, shape, rows->strides });
}

gboolean
gt_gpu_sort (GtCall *call, const GtJob *job)
{
  const GtSortParameters *sorting = job->parameters;
  const GtArray *values = &job->outputs[0];
  const GtArray *positions = job->outputs[1].storage != NULL ? &job->outputs[1] : NULL;
  const GtArray *in = job->inputs;
  gint axis = sorting->axis;
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];
  GtArray rows = with_axis_last (in, axis, shape, strides);
  g_auto (GtScratch) keys = GT_NO_SCRATCH;
  g_auto (GtScratch) order = GT_NO_SCRATCH;

  return gt_array_size (values) == 0
         || (gt_scratch_init_copy (call, &keys, gt_array_gpu (in), in->type, &rows)
             && gt_scratch_init (call, &order, gt_array_gpu (in), GT_I64, shape, in->rank)
             && gt_gpu_sort_rows (call, &keys.array, &order.array, in->shape[axis],
                                  sorting->descending)
             && copy_ranks (call, values, &keys.array, axis, sorting->first)
             && (positions == NULL
                 || copy_ranks (call, positions, &order.array, axis, sorting->first)));
}

gboolean
gt_gpu_search (GtCall *call, const GtJob *job)
{
  const gboolean *after_equals = job->parameters;
  const GtArray *sorted = &job->inputs[0];
  const GtArray *values = &job->inputs[1];
  const GtArray *out = job->outputs;
  GtOperands operands = { out->rank, out->shape, 2, (const GtArray[]){ *out, *values } };
  g_auto (GtLaunch) launch;
  GtSpace space;

  gt_launch_init (&launch, gt_array_gpu (out), gt_operands_are_wide (operands));
  gt_space_init (&space, operands, GT_EVERY_AXIS, out->strides);
  if (space.size == 0)
    return TRUE;

  gt_launch_add_output (&launch, GT_NAME ("places"), out);
  gt_launch_add_packed (&launch, "sorted", sorted);
  gt_launch_add_input (&launch, GT_NAME ("values"), values);
  gt_launch_add_space (&launch, &space);
  gt_launch_add_number (&launch, GT_NAME ("n_sorted"), GT_I64, GT_INT64 (sorted->shape[0]));
  gt_launch_add_number (&launch, GT_NAME ("after_equals"), GT_BOOL,
                        GT_BOOLEAN_VALUE (*after_equals));
  return gt_launch_for_each (call, &launch, space.size, gt_search_kernel);
}
