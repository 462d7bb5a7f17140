#pragma once

/* The back end of every GPU. backends/jobs.h says what each job does. An input may also be one
 * number in the host's memory, with which a kernel is launched. */

#include "backends/gpu/opening.h"
#include "backends/jobs.h"

extern const GtBackend gt_gpu_backend;

gboolean gt_gpu_copy (GtCall *call, const GtArray *out, const GtArray *in);

GtJobFunc gt_gpu_map, gt_gpu_reduce, gt_gpu_graph, gt_gpu_ramp, gt_gpu_scan, gt_gpu_gather,
    gt_gpu_scatter, gt_gpu_scatter_add, gt_gpu_locate, gt_gpu_sort, gt_gpu_search, gt_gpu_matmul,
    gt_gpu_random, gt_gpu_launch;

/* A kernel may compute in f64 on any GPU, which emulates it if need be. */
static inline gboolean
gt_check_gpu_computes_in (GtCall *call, const GtGpu *gpu, GtType type)
{
  return type == GT_F64 || gt_check_device_has (call, gpu->device, type);
}

gboolean gt_gpu_fill (GtCall *call, const GtArray *out, GTensorScalar value);

/* Stably sorts the packed @keys in rows of @length, and sets the packed i64 @order to where in its
 * row each came from. */
gboolean gt_gpu_sort_rows (
    GtCall *call, const GtArray *keys, const GtArray *order, gint64 length, gboolean descending);

/* A row-major array on a GPU that one operation needs along the way. It points into itself. */
typedef struct
{
  GtArray array;
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];
} GtScratch;

#define GT_NO_SCRATCH                                                                              \
  {                                                                                                \
    .array = { 0 }                                                                                 \
  }

gboolean gt_scratch_init (
    GtCall *call, GtScratch *self, GtGpu *gpu, GtType type, const gint64 *shape, gint rank);

/* With the shape and the elements of @in, which may be on the host. */
gboolean
gt_scratch_init_copy (GtCall *call, GtScratch *self, GtGpu *gpu, GtType type, const GtArray *in);

static inline void
gt_scratch_clear (GtScratch *self)
{
  g_clear_pointer (&self->array.storage, gt_storage_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtScratch, gt_scratch_clear)

/* @array as unsigned integers, so that one kernel moves every type of a width. */
static inline GtArray
gt_array_as_bits (const GtArray *array)
{
  GtArray bits = *array;

  bits.type = GT_U8 + __builtin_ctzll (gt_type_size (array->type));
  return bits;
}

static inline gint64
gt_divide_up (gint64 a, gint64 b)
{
  return a / b + (a % b != 0);
}

/* The least power of two that is @n or more, as its exponent. */
static inline gint
gt_log2_up (gint64 n)
{
  return n <= 1 ? 0 : 64 - __builtin_clzll (n - 1);
}
