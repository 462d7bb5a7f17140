#pragma once

/* A program, compiled for one GPU. */

#include "backends/gpu/opening.h"
#include "ir/cache.h"

typedef struct _GtGpuKernel GtGpuKernel;

/* Starts a key that the cache in memory can find a kernel of @gpu by. */
void gt_gpu_kernel_key_init (GtKey *key, const GtGpu *gpu);

/* Loads it from disk or compiles it, and keeps it under @key. */
GtGpuKernel *gt_gpu_kernel_new (GtCall *call, GtGpu *gpu, GtProgram *program, const GtKey *key);

void gt_gpu_kernel_unref (GtGpuKernel *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtGpuKernel, gt_gpu_kernel_unref)

/* Queues it, with an argument for each buffer and GT_GRID_RANK counts of workgroups. */
gboolean gt_gpu_kernel_launch (GtCall *call,
                               GtGpuKernel *self,
                               const GtLaunchArgument *arguments,
                               const gint64 *n_groups);

/* The parameters of a kernel's entry point: how many there are, and their bytes. */
typedef struct
{
  gint64 count;
  gint64 size;
} GtParameterTotal;

/* Adds those of one more buffer. */
static inline void
gt_parameter_total_add (GtParameterTotal *self, GTensorBufferKind kind, GtType type)
{
  gboolean is_uniform = kind == GTENSOR_BUFFER_KIND_UNIFORM;
  gint64 unit = is_uniform ? gt_type_size (type) : (gint64) sizeof (gint64);
  gint64 count = is_uniform ? 1 : 3;

  if (kind != GTENSOR_BUFFER_KIND_WORKGROUP)
    *self =
        (GtParameterTotal){ self->count + count, ((self->size + unit - 1) & -unit) + count * unit };
}

static inline gboolean
gt_parameter_total_fits (const GtParameterTotal *self, const GtGpu *gpu)
{
  return self->count <= gpu->max_parameters && self->size <= gpu->max_parameters_size;
}
