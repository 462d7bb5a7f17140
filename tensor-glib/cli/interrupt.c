#include "interrupt.h"

#include <signal.h>

/* How long a step that can't be cancelled may delay the end. */
#define GRACE_SECONDS 2

static sigset_t watched;
static GCancellable *cancellable;
static gint received;

/* A thread, since a signal handler may not cancel. */
static gpointer
wait_for_signal (gpointer unused)
{
  int number;

  if (sigwait (&watched, &number) != 0)
    return NULL;
  g_atomic_int_set (&received, number);
  g_cancellable_cancel (cancellable);
  g_usleep ((gulong) GRACE_SECONDS * G_USEC_PER_SEC);
  interrupt_obey ();
  return NULL;
}

void
interrupt_watch (void)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };

  sigemptyset (&watched);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      struct sigaction action;

      /* One that is ignored, as under nohup, stays so. */
      if (sigaction (numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset (&watched, numbers[i]);
    }
  pthread_sigmask (SIG_BLOCK, &watched, NULL);
  cancellable = g_cancellable_new ();
  g_thread_unref (g_thread_new ("interrupt", wait_for_signal, NULL));
}

GCancellable *
interrupt_get_cancellable (void)
{
  return cancellable;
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
