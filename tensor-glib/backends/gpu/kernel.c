#include "backends/gpu/kernel.h"

#include "backends/gpu/backend.h"
#include "backends/gpu/disk-cache.h"
#include "backends/gpu/drivers/host-room.h"
#include "backends/gpu/emit/emit.h"
#include "backends/gpu/memory.h"
#include "backends/gpu/waiting.h"

#include <string.h>

/* What the cache takes a kernel to cost, since a driver doesn't say. */
#define KERNEL_COST ((gsize) 64 << 10)

struct _GtGpuKernel
{
  GtGpu *gpu;
  GtProgram *program;
  gpointer handle;
  gsize source_size;
  gboolean has_run;
};

void
gt_gpu_kernel_key_init (GtKey *key, const GtGpu *gpu)
{
  gt_key_init (key, GT_CACHED_KERNEL);
  gt_key_append_number (key, (gintptr) gpu);
}

static void
clear_kernel (gpointer data)
{
  GtGpuKernel *self = data;

  if (!gt_gpus_are_lost)
    self->gpu->driver->unload (self->gpu, self->handle);
  gt_program_unref (self->program);
}

void
gt_gpu_kernel_unref (GtGpuKernel *self)
{
  g_atomic_rc_box_release_full (self, clear_kernel);
}

static gboolean
check_fits (GtCall *call, const GtGpu *gpu, const GtProgram *program)
{
  const GtInterface *interface = &program->interface;
  gint64 n_invocations = gt_product (interface->workgroup_size, GT_GRID_RANK);
  const gchar *name = gpu->device->name;
  const gchar *unemulated = gpu->has_f64 ? NULL : gt_find_unemulated (program);
  GtParameterTotal total = { 0 };

  for (guint i = 0; i < interface->buffers->len; i++)
    gt_parameter_total_add (&total, gt_interface_buffer (interface, i)->kind,
                            gt_interface_buffer (interface, i)->type);

  if (unemulated != NULL)
    return gt_fail (call, NOT_SUPPORTED, "this computes %s in f64, which %s lacks", unemulated,
                    name);
  if (program->uses_64_bit_atomics && !gpu->has_64_bit_atomics)
    return gt_fail (call, NOT_SUPPORTED, "this needs 64-bit atomics, which %s lacks", name);
  if (n_invocations > gpu->max_workgroup_size)
    return gt_fail (call, LIMIT,
                    "this needs workgroups of %" G_GINT64_FORMAT
                    ", and %s has at most %" G_GINT64_FORMAT,
                    n_invocations, name, gpu->max_workgroup_size);
  if (!gt_parameter_total_fits (&total, gpu))
    return gt_fail (call, LIMIT,
                    "there are too many tensors for one kernel on %s: they take %" G_GINT64_FORMAT
                    " parameters of %" G_GINT64_FORMAT
                    " bytes in all, and it allows %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT,
                    name, total.count, total.size, gpu->max_parameters, gpu->max_parameters_size);
  return TRUE;
}

static gpointer
load_or_compile (GtCall *call, GtGpu *gpu, const gchar *source)
{
  g_autofree gchar *path = gt_disk_cache_path (gpu->compiler, source);
  g_autoptr (GBytes) stored = path != NULL ? gt_disk_cache_read (path) : NULL;
  g_autoptr (GBytes) binary = NULL;
  gpointer handle = NULL;

  for (GtAttempt attempt = { 0 }; gt_gpu_attempt (call, gpu, &attempt);)
    {
      g_clear_pointer (&binary, g_bytes_unref);
      handle = stored != NULL ? gpu->driver->load (GT_CALL ("", NULL), gpu, stored) : NULL;
      if (handle == NULL)
        handle = gpu->driver->compile (&attempt.call, gpu, source, path != NULL ? &binary : NULL);
    }
  if (handle != NULL && binary != NULL)
    gt_disk_cache_write (path, binary);
  return handle;
}

GtGpuKernel *
gt_gpu_kernel_new (GtCall *call, GtGpu *gpu, GtProgram *program, const GtKey *key)
{
  GtEmulation emulation = { .f64 = !gpu->has_f64, .f32_rounding = !gpu->rounds_correctly };
  g_autofree gchar *source = program != NULL && check_fits (call, gpu, program)
                                 ? gt_emit (call, program, gpu->driver->dialect, emulation)
                                 : NULL;
  gpointer handle = source != NULL ? load_or_compile (call, gpu, source) : NULL;
  GtGpuKernel *self;

  if (handle == NULL)
    return NULL;

  self = g_atomic_rc_box_new (GtGpuKernel);
  *self = (GtGpuKernel){ gpu, gt_program_ref (program), handle, strlen (source), FALSE };
  gt_cache_insert (key, self, (GDestroyNotify) gt_gpu_kernel_unref, KERNEL_COST);
  return self;
}

static gboolean
dispatch (GtCall *call,
          GtGpuKernel *self,
          const GtLaunchArgument *arguments,
          const gint64 *n_groups)
{
  const GtInterface *interface = &self->program->interface;
  /* The device's limit on parameters bounds these. */
  gpointer *values = g_newa (gpointer, 3 * interface->buffers->len + 1);
  gsize *sizes = g_newa (gsize, 3 * interface->buffers->len + 1);
  GtGpu *gpu = self->gpu;
  gboolean is_first = !g_atomic_int_get (&self->has_run) || (gpu->is_host && gt_host_is_capped ());
  guint n = 0;

#define ADD(pointer, size) (values[n] = (gpointer) (pointer), sizes[n++] = (size))
  for (guint i = 0; i < interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (interface, i);

      if (buffer->kind == GTENSOR_BUFFER_KIND_UNIFORM)
        ADD (&arguments[i].value, gt_type_size (buffer->type));
      if (!gt_buffer_is_tensor (buffer))
        continue;
      ADD (gt_storage_memory (arguments[i].storage), sizeof (gpointer));
      ADD (&arguments[i].offset, sizeof (gint64));
      ADD (&arguments[i].length, sizeof (gint64));
    }
#undef ADD

  if (is_first ? !gt_gpu_wait_if_busy (call, gpu) : !gt_check_not_cancelled (call))
    return FALSE;
  for (GtAttempt attempt = { 0 }; gt_gpu_attempt (call, gpu, &attempt);)
    {
      g_mutex_lock (&gpu->lock);
      if (gpu->driver->launch (&attempt.call, gpu, self->handle,
                               &(GtDispatch){ n, values, sizes, n_groups, interface->workgroup_size,
                                              is_first, self->source_size }))
        g_atomic_int_set (&self->has_run, TRUE);
      gt_gpu_note_queued (gpu);
      g_mutex_unlock (&gpu->lock);
    }
  return !call->failed;
}

gboolean
gt_gpu_kernel_launch (GtCall *call,
                      GtGpuKernel *self,
                      const GtLaunchArgument *arguments,
                      const gint64 *n_groups)
{
  GtGpu *gpu = self->gpu;

  for (gint axis = 0; axis < GT_GRID_RANK; axis++)
    if (n_groups[axis] == 0)
      return TRUE;
  for (gint axis = 0; axis < GT_GRID_RANK; axis++)
    if (n_groups[axis] > gpu->max_groups[axis])
      return gt_fail (call, LIMIT, "this needs %s workgroups, and %s runs at most %s",
                      GT_LIST (n_groups, GT_GRID_RANK), gpu->device->name,
                      GT_LIST (gpu->max_groups, GT_GRID_RANK));

  return dispatch (call, self, arguments, n_groups);
}

gboolean
gt_gpu_launch (GtCall *call, const GtJob *job)
{
  const GtProgramParameters *run = job->parameters;
  g_autoptr (GtGpuKernel) kernel = NULL;
  g_auto (GtKey) key;

  gt_gpu_kernel_key_init (&key, run->device->gpu);
  gt_key_append_number (&key, run->program->serial);
  if (!gt_gpu_check_ready (call, run->device->gpu))
    return FALSE;

  kernel = gt_cache_look_up (&key);
  if (kernel == NULL)
    kernel = gt_gpu_kernel_new (call, run->device->gpu, run->program, &key);
  return kernel != NULL && gt_gpu_kernel_launch (call, kernel, run->arguments, run->n_groups);
}
