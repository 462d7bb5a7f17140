/* Runs one long step on its own thread, while the caller watches for cancellation. */

#include "runtime/worker.h"

#include "runtime/headroom.h"

#include <gio/gio.h>
#include <pthread.h>
#include <signal.h>

/* Itself a g_atomic_rc_box, which the two threads share. */
typedef struct
{
  GtWorkerFunc func;
  gpointer box;
  GDestroyNotify clear;

  gchar *name;
  GCancellable *cancellable;
  GError *error;

  pthread_mutex_t lock;
  pthread_cond_t ended;
  gboolean has_ended;
} Worker;

static void
clear_worker (gpointer data)
{
  Worker *self = data;

  g_free (self->name);
  g_object_unref (self->cancellable);
  g_clear_error (&self->error);
  pthread_cond_destroy (&self->ended);
  pthread_mutex_destroy (&self->lock);
}

static void
release_worker (Worker *self)
{
  g_atomic_rc_box_release_full (self, clear_worker);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Worker, release_worker)

static gpointer
run (gpointer data)
{
  g_autoptr (Worker) self = data;

  if (self->func != NULL)
    self->func (GT_LONG_CALL (self->name, self->cancellable, &self->error), self->box);
  g_atomic_rc_box_release_full (self->box, self->clear);

  pthread_mutex_lock (&self->lock);
  self->has_ended = TRUE;
  pthread_cond_signal (&self->ended);
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

gboolean
gt_start_thread (GThreadFunc func, gpointer data)
{
  gboolean has_started;
  pthread_t thread;
  sigset_t all;
  sigset_t previous;

  /* A thread inherits its creator's mask. */
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &previous);
  has_started = pthread_create (&thread, NULL, func, data) == 0;
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  if (has_started)
    pthread_detach (thread);
  return has_started;
}

/* Hands a reference to @box to a new thread. If there can be none, gives NULL and takes nothing. */
static Worker *
start (const gchar *name, GtWorkerFunc func, gpointer box, GDestroyNotify clear)
{
  g_autoptr (Worker) self = NULL;

  if (!gt_has_headroom (GT_WORKER_SIZE))
    return NULL;
  self = g_atomic_rc_box_new (Worker);
  *self = (Worker){ func, box, clear, g_strdup (name), .cancellable = g_cancellable_new () };
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->ended, NULL);
  if (!gt_start_thread (run, g_atomic_rc_box_acquire (self)))
    {
      release_worker (self);
      return NULL;
    }
  return g_steal_pointer (&self);
}

struct timespec
gt_get_wait_deadline (void)
{
  gint64 deadline = g_get_real_time () + GT_WAIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND;

  return (struct timespec){ .tv_sec = deadline / G_USEC_PER_SEC,
                            .tv_nsec = deadline % G_USEC_PER_SEC * 1000 };
}

/* Gives whether the step has ended. */
static gboolean
wait_a_moment (Worker *self)
{
  struct timespec deadline = gt_get_wait_deadline ();
  gboolean has_ended;

  pthread_mutex_lock (&self->lock);
  while (!self->has_ended && pthread_cond_timedwait (&self->ended, &self->lock, &deadline) == 0)
    continue;
  has_ended = self->has_ended;
  pthread_mutex_unlock (&self->lock);
  return has_ended;
}

gboolean
gt_run_on_worker (
    GtCall *call, gboolean is_long, GtWorkerFunc func, gpointer box, GDestroyNotify clear)
{
  g_autoptr (Worker) self = NULL;

  if (!gt_check_not_cancelled (call))
    return FALSE;
  g_atomic_rc_box_acquire (box);
  self = is_long ? start (call->name, func, box, clear) : NULL;
  if (self == NULL)
    {
      func (call, box);
      g_atomic_rc_box_release_full (box, clear);
      return !call->failed;
    }

  while (!wait_a_moment (self))
    if (!gt_check_not_cancelled (call))
      {
        /* Most steps stop at once, and then their memory is free when the call returns. */
        g_cancellable_cancel (self->cancellable);
        wait_a_moment (self);
        return FALSE;
      }
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (call->error, g_steal_pointer (&self->error));
  call->failed = TRUE;
  return FALSE;
}

void
gt_release_on_worker (gpointer box, GDestroyNotify clear)
{
  g_autoptr (Worker) self = start ("", NULL, box, clear);

  if (self != NULL)
    wait_a_moment (self);
  else
    g_atomic_rc_box_release_full (box, clear);
}
