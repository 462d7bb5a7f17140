/* For kernels that need a packed input. Packing it here, rather than before the job is offered, costs
 * nothing on a back end that declines the job. */

#include "backends/cpu/pack.h"

#include "backends/cpu/backend.h"
#include "backends/cpu/storage.h"

GtStorage *
gt_cpu_pack (GtCall *call, GtArray *array, GtType type, gint64 *strides)
{
  GtArray source = *array;
  gint64 size = gt_type_size (type);

  if (array->type == type && gt_array_is_row_major (array) && gt_array_is_aligned (array))
    return NULL;
  for (gint axis = array->rank - 1; axis >= 0; size *= array->shape[axis--])
    strides[axis] = size;
  *array =
      (GtArray){ gt_cpu_allocate (call, size, FALSE), 0, type, source.rank, source.shape, strides };
  if (array->storage != NULL)
    gt_cpu_copy (call, &(GtJob){ "copy", array, &source, NULL });
  return array->storage;
}
