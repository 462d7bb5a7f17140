#include "backends/cpu/abandon.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define WAIT_MICROSECONDS 10000

typedef struct
{
  GtAbandonable func;
  gpointer data;
  GDestroyNotify free_data;
  /* These change under the lock. Whichever is set first decides who frees the task. */
  atomic_bool is_abandoned;
  gboolean is_done;
} Task;

static GMutex lock;
static GCond has_ended;
static guint n_abandoned;

static gpointer
run_task (gpointer data)
{
  Task *self = data;
  gboolean is_abandoned;

  self->func (self->data, &self->is_abandoned);
  g_mutex_lock (&lock);
  self->is_done = TRUE;
  is_abandoned = self->is_abandoned;
  g_cond_broadcast (&has_ended);
  g_mutex_unlock (&lock);
  if (!is_abandoned)
    return NULL;

  self->free_data (self->data);
  g_free (self);
  g_mutex_lock (&lock);
  n_abandoned--;
  g_cond_broadcast (&has_ended);
  g_mutex_unlock (&lock);
  return NULL;
}

static void
lock_when_idle (void)
{
  g_mutex_lock (&lock);
  while (n_abandoned > 0)
    g_cond_wait (&has_ended, &lock);
}

static void
unlock (void)
{
  g_mutex_unlock (&lock);
}

static void
await_abandoned (void)
{
  lock_when_idle ();
  unlock ();
}

/* OpenBLAS stops its threads before a fork and unmaps its buffers at exit, and would hang or crash
 * if it were still at work. Handlers run latest first, so these come before its own. */
static void
guard_fork_and_exit (void)
{
  pthread_atfork (lock_when_idle, unlock, unlock);
  atexit (await_abandoned);
}

static gboolean
start (Task *self, pthread_t *thread)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  gboolean has_started;
  sigset_t all;
  sigset_t previous;

  pthread_once (&once, guard_fork_and_exit);
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &previous);
  has_started = pthread_create (thread, NULL, run_task, self) == 0;
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  return has_started;
}

/* Gives whether the task is done. If it isn't, the call has failed and the task is abandoned. */
static gboolean
wait_for (GtCall *call, Task *self)
{
  gboolean is_done = FALSE;

  for (gboolean is_wanted = TRUE; is_wanted && !is_done;)
    {
      is_wanted = gt_check_not_cancelled (call);
      g_mutex_lock (&lock);
      if (is_wanted && !self->is_done)
        g_cond_wait_until (&has_ended, &lock, g_get_monotonic_time () + WAIT_MICROSECONDS);
      is_done = self->is_done;
      if (!is_wanted && !is_done)
        {
          self->is_abandoned = TRUE;
          n_abandoned++;
        }
      g_mutex_unlock (&lock);
    }
  return is_done;
}

gboolean
gt_run_abandonable (GtCall *call, GtAbandonable func, gpointer data, GDestroyNotify free_data)
{
  Task *self = g_new (Task, 1);
  pthread_t thread;

  *self = (Task){ func, data, free_data, FALSE, FALSE };
  if (!start (self, &thread))
    func (data, &self->is_abandoned);
  else if (wait_for (call, self))
    pthread_join (thread, NULL);
  else
    {
      pthread_detach (thread);
      return FALSE;
    }
  g_free (self);
  if (call->failed)
    free_data (data);
  return !call->failed;
}
