/* An optimiser's step on one parameter, where that and all that goes with it are packed f32 or f64. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

/* Threads take whole items, which share no cache lines. */
#define ITEM_LENGTH 1024
#define MAX_OUTPUTS 3

static void
update_items (gint64 begin, gint64 end, gpointer data)
{
  const GtJob *job = data;
  const GtUpdateParameters *parameters = job->parameters;
  const GtArray *gradient = job->inputs;
  const gint64 offset = begin * ITEM_LENGTH * gt_type_size (gradient->type);
  gpointer outputs[MAX_OUTPUTS] = { NULL };

  for (gint i = 0; i <= parameters->n_slots; i++)
    outputs[i] = gt_array_data (&job->outputs[i]) + offset;
  gt_cpu_kernels ()->layers.updates[gradient->type == GT_F64](
      parameters, outputs, gt_array_data (gradient) + offset,
      MIN (end * ITEM_LENGTH, gt_array_size (gradient)) - begin * ITEM_LENGTH);
}

static gboolean
is_packed (const GtArray *array, GtType type)
{
  return array->type == type && gt_array_is_row_major (array) && gt_array_is_aligned (array);
}

gboolean
gt_cpu_update (GtCall *call, const GtJob *job)
{
  const GtUpdateParameters *parameters = job->parameters;
  const GtArray *gradient = job->inputs;
  const gint64 item_cost = ITEM_LENGTH * gt_type_size (gradient->type) * (parameters->n_slots + 2);

  if (!gt_type_is (gradient->type, GT_REAL) || !is_packed (gradient, gradient->type)
      || gt_array_size (gradient) == 0)
    return FALSE;
  for (gint i = 0; i <= parameters->n_slots; i++)
    if (!is_packed (&job->outputs[i], gradient->type)
        || gt_arrays_overlap (&job->outputs[i], gradient))
      return FALSE;
  return gt_parallel_for (call, gt_divide_up (gt_array_size (gradient), ITEM_LENGTH),
                          gt_grain (item_cost / 2), update_items, (gpointer) job);
}
