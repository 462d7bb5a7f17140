/* Hands a product to cuBLAS or CLBlast. They take one batch axis, and matrices whose rows or columns
 * are packed. An operand that lies otherwise is copied first. */

#include "backends/gpu/drivers/host-room.h"
#include "backends/gpu/matmul.h"
#include "backends/gpu/memory.h"
#include "backends/gpu/waiting.h"

/* A matrix of the result with no more rows and columns than this isn't split to save workspace. */
#define MIN_SPLIT_LENGTH 256

/* Sets @matrices, and tells whether a library can take the array as it lies. */
G_GNUC_WARN_UNUSED_RESULT static gboolean
describe (const GtSpace *batches, guint index, GtType type, GtMatrices *matrices)
{
  const GtArray *array = &batches->operands.arrays[index];
  gint64 size = gt_type_size (type);
  gboolean is_transposed = length_from_end (array, 1) > 1 && stride_from_end (array, 1) != size;
  gint fast = is_transposed ? 2 : 1;
  gint slow = is_transposed ? 1 : 2;
  gint64 width = length_from_end (array, fast);

  g_assert (size > 0);
  *matrices = (GtMatrices){ *gt_storage_memory (array->storage), array->offset / size,
                            gt_space_stride (batches, index, 0) / size,
                            length_from_end (array, slow) > 1 ? stride_from_end (array, slow) / size
                                                              : width,
                            is_transposed };
  return batches->rank <= 1 && array->type == type && gt_array_is_aligned (array)
         && (width == 1 || stride_from_end (array, fast) == size)
         && matrices->leading_stride >= width && matrices->leading_stride <= G_MAXINT32
         && matrices->batch_stride >= 0;
}

/* A packed copy of an operand. Where the batch axes merge into one, an operand either repeats along
 * all of them or along none, and so must its copy. Otherwise both copies get every batch axis in
 * full, which makes those merge. */
static gboolean
pack (GtCall *call, const GtSpace *batches, guint index, GtType type, GtScratch *copy)
{
  const GtArray *array = &batches->operands.arrays[index];
  gboolean repeats = batches->rank <= 1 && gt_space_stride (batches, index, 0) == 0;
  gint rank = batches->operands.rank;
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];

  for (gint axis = 0; axis < rank; axis++)
    {
      shape[axis] = axis >= rank - 2 ? length_from_end (array, rank - axis)
                    : repeats        ? 1
                                     : batches->operands.shape[axis];
      strides[axis] = gt_array_broadcast_stride (array, rank, axis);
    }
  return gt_scratch_init_copy (
      call, copy, gt_array_gpu (array), type,
      &(GtArray){ array->storage, array->offset, array->type, rank, shape, strides });
}

/* Cuts @first in two: by its batches, or else by its rows or columns, whichever are more. */
static gboolean
split (GtGpuProduct *first, GtGpuProduct *second)
{
  *second = *first;
  if (first->n_batches > 1)
    {
      first->n_batches /= 2;
      second->n_batches -= first->n_batches;
      second->a.offset += first->n_batches * first->a.batch_stride;
      second->b.offset += first->n_batches * first->b.batch_stride;
      second->out.offset += first->n_batches * first->out.batch_stride;
    }
  else if (MAX (first->n_rows, first->n_columns) <= MIN_SPLIT_LENGTH)
    return FALSE;
  else if (first->n_rows >= first->n_columns)
    {
      first->n_rows /= 2;
      second->n_rows -= first->n_rows;
      second->a.offset += first->n_rows * (first->a.is_transposed ? 1 : first->a.leading_stride);
      second->out.offset += first->n_rows * first->out.leading_stride;
    }
  else
    {
      first->n_columns /= 2;
      second->n_columns -= first->n_columns;
      second->b.offset += first->n_columns * (first->b.is_transposed ? first->b.leading_stride : 1);
      second->out.offset += first->n_columns;
    }
  return TRUE;
}

/* Gives FALSE with no error if the library can't take the product whole, or there is no room for
 * its workspace. */
static gboolean
multiply_whole (GtCall *call, GtGpu *gpu, const GtGpuProduct *product)
{
  gint64 size = gpu->driver->measure_workspace (gpu, product);
  g_autoptr (GtStorage) workspace = size > 0 ? gt_gpu_storage_try_new (call, gpu, size) : NULL;

  if (!gt_check_not_cancelled (call) || (size != 0 && workspace == NULL))
    return FALSE;

  /* cuBLAS has several codes for running out of memory, which also have other meanings. */
  for (GtAttempt attempt = { .retries_any_failure = TRUE }; gt_gpu_attempt (call, gpu, &attempt);)
    {
      g_mutex_lock (&gpu->lock);
      gpu->driver->multiply (&attempt.call, gpu, product,
                             workspace != NULL ? *gt_storage_memory (workspace) : NULL);
      gt_gpu_note_queued (gpu);
      g_mutex_unlock (&gpu->lock);
    }
  /* Nothing may take the room that the driver needs until it has compiled the library's kernels. */
  return gpu->is_host && gt_host_is_capped () ? gt_gpu_wait (call, gpu) : !call->failed;
}

/* NOLINTBEGIN(misc-no-recursion): each level halves one of three lengths of 31 bits. */
static gboolean
multiply_in_parts (GtCall *call, GtGpu *gpu, GtGpuProduct product)
{
  GtGpuProduct rest;

  return multiply_whole (call, gpu, &product)
         || (!call->failed && split (&product, &rest) && multiply_in_parts (call, gpu, product)
             && multiply_in_parts (call, gpu, rest));
}
/* NOLINTEND(misc-no-recursion) */

gboolean
gt_multiply_by_library (GtCall *call, const GtArray *arrays, GtGpuProduct product)
{
  g_auto (GtScratch) copy_of_a = GT_NO_SCRATCH;
  g_auto (GtScratch) copy_of_b = GT_NO_SCRATCH;
  GtArray packed[N_ARRAYS] = { arrays[A], arrays[B], arrays[OUT] };
  GtType type = product.operand_type;
  GtSpace batches;

  init_batches (&batches, arrays);
  if (!describe (&batches, A, type, &product.a) && pack (call, &batches, A, type, &copy_of_a))
    packed[A] = copy_of_a.array;
  if (!describe (&batches, B, type, &product.b) && pack (call, &batches, B, type, &copy_of_b))
    packed[B] = copy_of_b.array;

  init_batches (&batches, packed);
  product.n_batches = batches.size;
  return gt_gpu_check_ready (call, gt_array_gpu (&arrays[OUT]))
         && describe (&batches, A, type, &product.a) && describe (&batches, B, type, &product.b)
         && describe (&batches, OUT, product.type, &product.out)
         && multiply_in_parts (call, gt_array_gpu (&arrays[OUT]), product);
}
