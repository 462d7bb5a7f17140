/* Arrays that one operation needs along the way. */

#include "backends/gpu/backend.h"
#include "backends/gpu/memory.h"

gboolean
gt_scratch_init (
    GtCall *call, GtScratch *self, GtGpu *gpu, GtType type, const gint64 *shape, gint rank)
{
  GtShape own = { rank, gt_product (shape, rank), self->shape };
  gint64 size;

  for (gint axis = 0; axis < rank; axis++)
    self->shape[axis] = shape[axis];
  if (__builtin_mul_overflow (own.size, gt_type_size (type), &size))
    size = G_MAXINT64;
  self->array.storage = gt_gpu_storage_new (call, gpu, size);
  if (self->array.storage == NULL)
    return FALSE;

  self->array = gt_packed_array (self->array.storage, type, &own, self->strides);
  return TRUE;
}

gboolean
gt_scratch_init_copy (GtCall *call, GtScratch *self, GtGpu *gpu, GtType type, const GtArray *in)
{
  return gt_scratch_init (call, self, gpu, type, in->shape, in->rank)
         && gt_gpu_copy (call, &self->array, in);
}
