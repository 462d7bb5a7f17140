/* Waits for SIGINT, SIGTERM and SIGHUP on a thread of its own. See interrupt.h. */

#include "interrupt.h"

#include <pthread.h>
#include <signal.h>

/* How long a step that can't be cancelled, such as printing, may delay the end. */
#define GRACE (100 * G_TIME_SPAN_MILLISECOND)

static sigset_t watched;
static GCancellable *cancellable;
static gint received;
static gint n_writers;

/* A thread, since a signal handler may not cancel. */
static gpointer
wait_for_signal (gpointer unused)
{
  int number;

  if (sigwait (&watched, &number) != 0)
    return NULL;
  g_atomic_int_set (&received, number);
  g_cancellable_cancel (cancellable);
  do
    g_usleep (GRACE);
  while (g_atomic_int_get (&n_writers) > 0);
  interrupt_obey ();
  return NULL;
}

void
interrupt_watch (void)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
  pthread_t thread;

  sigemptyset (&watched);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      struct sigaction action;

      /* One that is ignored, as under nohup, stays so. */
      if (sigaction (numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset (&watched, numbers[i]);
    }
  cancellable = g_cancellable_new ();
  g_cancellable_push_current (cancellable);

  pthread_sigmask (SIG_BLOCK, &watched, NULL);
  /* With too little memory for a thread, a signal ends the process at once. */
  if (pthread_create (&thread, NULL, wait_for_signal, NULL) == 0)
    pthread_detach (thread);
  else
    pthread_sigmask (SIG_UNBLOCK, &watched, NULL);
}

static void
forget_writer (gpointer unused)
{
  g_atomic_int_add (&n_writers, -1);
}

void
interrupt_wait_for (GObject *writer)
{
  g_atomic_int_inc (&n_writers);
  /* An object's data is freed last, after all that its class does to finalize it. */
  g_object_set_data_full (writer, "interrupt-wait", &n_writers, forget_writer);
}

void
interrupt_obey (void)
{
  int number = g_atomic_int_get (&received);

  if (number == 0)
    return;
  pthread_sigmask (SIG_UNBLOCK, &watched, NULL);
  (void) raise (number);
}
