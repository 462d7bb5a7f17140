/* Decides whether a call should stop. Three things can ask for that: the call's own GCancellable,
 * the thread's current one, and the thread's interrupt function. */

#include "runtime/cancellation.h"

#include <gio/gio.h>
#include <tensor-glib/gtensor-runtime.h>
#include <time.h>
#include <unistd.h>

/* A person doesn't notice this delay, and a binding that must take its interpreter's lock to answer
 * loses little by being asked this often. */
#define INTERRUPT_MILLISECONDS 50

typedef struct
{
  GTensorInterruptFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
  /* When to call it next, as read_clock() counts. */
  gint64 due;
  gboolean is_running;
} Interrupt;

static void
clear_interrupt (gpointer data)
{
  Interrupt *self = data;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
}

static void
release_interrupt (gpointer data)
{
  g_rc_box_release_full (data, clear_interrupt);
}

static GPrivate thread_interrupt = G_PRIVATE_INIT (release_interrupt);

/* How many interrupt functions are running on this thread. There can be two if one installs another, and
 * then makes a call that the new one interrupts. */
static _Thread_local guint n_running;

/* In milliseconds. Every operation reads it, and the coarse clock is several times as quick. */
static gint64
read_clock (void)
{
  struct timespec now;

#ifdef CLOCK_MONOTONIC_COARSE
  clock_gettime (CLOCK_MONOTONIC_COARSE, &now);
#else
  clock_gettime (CLOCK_MONOTONIC, &now);
#endif
  return (gint64) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

gboolean
gt_is_in_interrupt (void)
{
  return n_running > 0;
}

/* Python runs its signal handlers here, so the function may do anything that a program does. */
static gboolean
run_interrupt (Interrupt *self)
{
  gboolean was_paused = gt_is_paused;
  pid_t process = getpid ();
  gboolean stops;

  /* The call may have paused recording for steps of its own. */
  gt_is_paused = FALSE;
  self->is_running = TRUE;
  n_running++;
  stops = self->func (self->user_data);
  n_running--;
  self->is_running = FALSE;
  gt_is_paused = was_paused;
  /* A child of fork() has none of the threads that were doing part of the call's work. */
  return stops || getpid () != process;
}

static gboolean
is_interrupted (gboolean even_if_early)
{
  Interrupt *self = g_private_get (&thread_interrupt);
  gboolean stops;

  if (self == NULL || self->is_running || (!even_if_early && read_clock () < self->due))
    return FALSE;

  /* The function may use the library, and may replace itself. */
  g_rc_box_acquire (self);
  stops = run_interrupt (self);
  self->due = read_clock () + INTERRUPT_MILLISECONDS;
  release_interrupt (self);
  return stops;
}

static gboolean
check (GtCall *call, gboolean even_if_early)
{
  if (call->failed || call->runs_to_end)
    return !call->failed;
  if (g_cancellable_is_cancelled (call->cancellable)
      || g_cancellable_is_cancelled (g_cancellable_get_current ())
      || is_interrupted (even_if_early))
    return gt_fail_with (
        call, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "Operation was cancelled"));
  return TRUE;
}

gboolean
gt_check_not_cancelled (GtCall *call)
{
  return check (call, FALSE);
}

gboolean
gt_check_not_cancelled_now (GtCall *call)
{
  return check (call, TRUE);
}

/**
 * gtensor_set_interrupt_func:
 * @func: (nullable) (scope notified) (closure user_data) (destroy destroy): the function, or %NULL
 *   for none
 * @user_data: data for @func
 * @destroy: (nullable): frees @user_data, once @func is replaced or the thread ends
 *
 * Sets a function that can stop this thread's calls, where no other thread is at hand to cancel a
 * #GCancellable. While a call works, it runs @func on the calling thread about every 50 ms, and
 * after each #GTensorFileOptions::progress signal or gradient rule. If @func returns %TRUE, the
 * call fails with %G_IO_ERROR_CANCELLED.
 *
 * @func may use the library, but must not write to what the interrupted call is using. It starts
 * with the recording of gradients on. Releasing a tensor or closing a scope there frees nothing,
 * since the call may need it: such a tensor lasts until it is dropped. If @func forks, the call
 * is cancelled in the child.
 *
 * This is how a binding lets its language handle signals. The Python layer sets one for itself.
 *
 * Since: 1.1
 */
void
gtensor_set_interrupt_func (GTensorInterruptFunc func, gpointer user_data, GDestroyNotify destroy)
{
  Interrupt *self = g_rc_box_new (Interrupt);

  *self = (Interrupt){ func, user_data, destroy, .due = read_clock () + INTERRUPT_MILLISECONDS };
  if (func == NULL)
    g_clear_pointer (&self, release_interrupt);
  g_private_replace (&thread_interrupt, self);
}
