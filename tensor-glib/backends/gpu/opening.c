#include "backends/gpu/opening.h"

#include "backends/gpu/waiting.h"

#include <stdlib.h>

gboolean gt_gpus_are_lost;

/* A list that only grows, linked by next_open. */
static GtGpu *open_gpus;

void
gt_visit_open_gpus (void (*func) (GtGpu *gpu))
{
  for (GtGpu *gpu = g_atomic_pointer_get (&open_gpus); gpu != NULL && !gt_gpus_are_lost;
       gpu = gpu->next_open)
    func (gpu);
}

static void
drain (GtGpu *gpu)
{
  gt_gpu_wait (GT_CALL ("", NULL), gpu);
}

/* A driver that is taken down while it still has work may crash. */
static void
drain_all (void)
{
  gt_visit_open_gpus (drain);
}

gboolean
gt_check_not_lost (GtCall *call, const gchar *name)
{
  return !gt_gpus_are_lost
         || gt_fail (call, DEVICE,
                     "%s can't be used in a child of a process that has asked for a GPU; start the "
                     "child afresh, not by fork alone",
                     name);
}

gboolean
gt_gpu_check_ready (GtCall *call, GtGpu *self)
{
  if (call->failed || !gt_check_not_lost (call, self->device->name))
    return FALSE;
  if (g_atomic_pointer_get (&self->idle_blocks) != NULL)
    return TRUE;

  g_mutex_lock (&self->lock);
  if (self->idle_blocks == NULL && self->driver->open (call, self))
    {
      gt_gpu_start_waiter (self);
      g_atomic_pointer_set (
          &self->idle_blocks,
          g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free));
      do
        self->next_open = g_atomic_pointer_get (&open_gpus);
      while (!g_atomic_pointer_compare_and_exchange (&open_gpus, self->next_open, self));
      /* Handlers run last to first, so this comes before those that the driver has just added. */
      (void) atexit (drain_all);
    }
  g_mutex_unlock (&self->lock);
  return !call->failed;
}

gboolean
gt_gpu_synchronize (GtCall *call, GTensorDevice *device)
{
  return gt_gpu_check_ready (call, device->gpu) && gt_gpu_wait (call, device->gpu);
}
