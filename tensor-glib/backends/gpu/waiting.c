/* No driver can interrupt a wait for its queue. So each GPU has a thread that does the waiting, and
 * a caller waits for that thread's reply, which it can stop doing at any time. Waits are too
 * frequent and too short for runtime/worker.h, which starts a thread for each. */

#include "backends/gpu/waiting.h"

#include "runtime/worker.h"

/* The waiter and the caller each hold a reference. */
typedef struct
{
  GMutex lock;
  GCond answered;
  gboolean is_answered;
  /* The name that an error starts with, which outlives a caller that has left. */
  gchar *name;
  GError *error;
} Request;

static void
clear_request (gpointer data)
{
  Request *self = data;

  g_clear_error (&self->error);
  g_free (self->name);
  g_cond_clear (&self->answered);
  g_mutex_clear (&self->lock);
}

static void
request_unref (Request *self)
{
  g_atomic_rc_box_release_full (self, clear_request);
}

static gpointer
serve (gpointer data)
{
  GtGpu *gpu = data;

  for (Request *request; (request = g_async_queue_pop (gpu->requests)) != NULL;)
    {
      GError *error = NULL;

      gpu->driver->synchronize (GT_CALL (request->name, &error), gpu);
      g_mutex_lock (&request->lock);
      request->error = error;
      request->is_answered = TRUE;
      g_cond_signal (&request->answered);
      g_mutex_unlock (&request->lock);
      request_unref (request);
    }
  return NULL;
}

void
gt_gpu_start_waiter (GtGpu *self)
{
  self->requests = g_async_queue_new ();
  if (!gt_start_thread (serve, self))
    g_clear_pointer (&self->requests, g_async_queue_unref);
}

static gboolean
is_answered_soon (Request *request)
{
  gint64 deadline = g_get_monotonic_time () + GT_WAIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
  gboolean is_answered;

  g_mutex_lock (&request->lock);
  if (!request->is_answered)
    g_cond_wait_until (&request->answered, &request->lock, deadline);
  is_answered = request->is_answered;
  g_mutex_unlock (&request->lock);
  return is_answered;
}

static void
ask_waiter (GtCall *call, GtGpu *gpu)
{
  Request *request = g_atomic_rc_box_new0 (Request);

  g_mutex_init (&request->lock);
  g_cond_init (&request->answered);
  request->name = g_strdup (call->name);
  g_async_queue_push (gpu->requests, g_atomic_rc_box_acquire (request));
  while (!is_answered_soon (request) && gt_check_not_cancelled (call))
    continue;
  if (!call->failed && request->error != NULL)
    {
      g_propagate_error (call->error, g_steal_pointer (&request->error));
      call->failed = TRUE;
    }
  request_unref (request);
}

gboolean
gt_gpu_wait (GtCall *call, GtGpu *self)
{
  gint n_queued = g_atomic_int_get (&self->n_queued);

  if (!gt_check_not_cancelled (call))
    return FALSE;
  if (self->requests != NULL)
    ask_waiter (call, self);
  else
    self->driver->synchronize (call, self);
  if (!call->failed)
    g_atomic_int_set (&self->n_finished, n_queued);
  return !call->failed;
}

gboolean
gt_gpu_wait_if_busy (GtCall *call, GtGpu *self)
{
  return g_atomic_int_get (&self->n_finished) == g_atomic_int_get (&self->n_queued)
             ? gt_check_not_cancelled (call)
             : gt_gpu_wait (call, self);
}
