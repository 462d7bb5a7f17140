/* Copies those of a layer's arrays that the planner can't take as they are. */

#include "backends/cpu/backend.h"
#include "backends/cpu/layers/block.h"
#include "backends/cpu/storage.h"

gboolean
gt_layer_temporary_init (
    GtLayerTemporary *self, GtCall *call, GtType type, const GtArray *model, GtAxes collapsed)
{
  gint64 size = gt_type_size (type);

  g_assert (model->rank >= 0 && model->rank <= GT_MAX_RANK);
  for (gint axis = model->rank - 1; axis >= 0; size *= self->shape[axis--])
    {
      self->shape[axis] = collapsed & GT_AXIS (axis) ? 1 : model->shape[axis];
      self->strides[axis] = size;
    }
  self->array = (GtArray){ call->failed ? NULL : gt_cpu_allocate (call, size, FALSE),
                           0,
                           type,
                           model->rank,
                           self->shape,
                           self->strides };
  return self->array.storage != NULL;
}

/* Arrays for positions are packed in the layer's type, and a full array whose runs aren't whole is
 * replaced with a row-major one. */
gboolean
gt_run_layer (GtCall *call, const GtLayer *layer)
{
  const GtArray *x = layer->arrays[GT_LAYER_X];
  const GtArray *out = layer->arrays[GT_LAYER_OUT];
  GtLayerTemporary copies[GT_N_LAYER_ARRAYS];
  GtLayer prepared = *layer;
  gboolean is_done;

  if (gt_array_size (x) == 0)
    return FALSE;
  for (gint i = 0; i < GT_N_LAYER_ARRAYS && !layer->is_pointwise && !call->failed; i++)
    {
      const GtArray *array = layer->arrays[i];
      gboolean is_full = i < GT_N_FULL_ARRAYS;

      if (!gt_is_present (array)
          || (is_full ? gt_has_whole_runs (array, x, layer->axes)
                      : array->type == layer->type && gt_array_is_row_major (array)
                            && gt_array_is_aligned (array))
          || !gt_layer_temporary_init (&copies[i], call, is_full ? array->type : layer->type,
                                       is_full ? x : array, 0))
        continue;
      prepared.arrays[i] = &copies[i].array;
      if (i != GT_LAYER_OUT)
        gt_cpu_copy (call, &(GtJob){ "copy", &copies[i].array, array, NULL });
    }

  is_done = !call->failed && gt_run_prepared_layer (call, &prepared);
  if (is_done && prepared.arrays[GT_LAYER_OUT] != out)
    is_done = gt_cpu_copy (call, &(GtJob){ "copy", out, prepared.arrays[GT_LAYER_OUT], NULL });
  for (gint i = 0; i < GT_N_LAYER_ARRAYS; i++)
    if (prepared.arrays[i] != layer->arrays[i])
      gt_storage_unref (prepared.arrays[i]->storage);
  return is_done;
}
