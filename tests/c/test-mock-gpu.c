/* The workload on the GPU back end, over a mock of CUDA that counts blocks but computes nothing. */

#include "support.h"
#include "workload/trial.h"
#include "wrapper.h"

#include <stdatomic.h>

#define N_CALLERS 8
#define SMALLEST_BLOCK 512

/* These are mock-cuda.c's. */
extern gint64 room;
extern gint reads_zeros;
extern atomic_int n_blocks;
extern atomic_int n_launches;
extern atomic_int n_pushed;

/* This program is every one of NVIDIA's libraries. */
WRAPPER (gpointer, dlopen, (const gchar *name, gint flags)) { return __real_dlopen (NULL, flags); }

static Inputs *
make_inputs (void)
{
  return inputs_new_on ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_SCATTERED, TRUE },
                        SUCCEEDS (gtensor_device_from_name ("cuda:0", &error)));
}

static void
check_nothing_is_held (void)
{
  gtensor_trim_cache ();
  g_assert_cmpint (n_blocks, ==, 0);
  g_assert_cmpint (n_pushed, ==, 0);
}

/* The mock would count no distinct values among 63, which no device does. */
static const Call *
next_call (const Call *call)
{
  do
    call++;
  while (call->name != NULL && g_str_has_prefix (call->name, "unique_"));
  return call;
}

static gpointer
count_successes (gpointer inputs)
{
  gint n = 0;

  for (const Call *call = list_calls (); call->name != NULL; call = next_call (call))
    {
      g_autoptr (Trial) trial = trial_new (call, inputs);
      g_autoptr (GError) refusal = NULL;

      n += trial_run (trial, &refusal);
    }
  return GINT_TO_POINTER (n);
}

static void
test_threads (void)
{
  Inputs *inputs = make_inputs ();
  GThread *threads[N_CALLERS];
  gint counts[N_CALLERS];

  list_calls ();
  for (gint i = 0; i < N_CALLERS; i++)
    threads[i] = g_thread_new ("caller", count_successes, inputs);
  gtensor_trim_cache ();
  for (gint i = 0; i < N_CALLERS; i++)
    {
      counts[i] = GPOINTER_TO_INT (g_thread_join (threads[i]));
      g_assert_cmpint (counts[i], ==, counts[0]);
    }
  g_assert_cmpint (counts[0], >, 150);
  g_assert_cmpint (n_launches, >, counts[0]);
  inputs_free (inputs);
  check_nothing_is_held ();
}

/* Gives whether the call finds @size bytes too few. */
static gboolean
runs_out (const Call *call, const Inputs *inputs, gint64 size)
{
  g_autoptr (Trial) trial = trial_new (call, inputs);
  g_autoptr (GError) error = NULL;
  gint64 set_aside = room;

  /* A failure makes the library give its idle blocks back, and unlike a trim keeps its kernels. */
  room = 0;
  g_assert_null (
      gtensor_device_empty (gtensor_get_device (inputs->a), GTENSOR_UI8, SHAPE (1 << 28), NULL));
  set_aside += room - size;
  room = size;
  trial_run (trial, &error);
  room += set_aside;
  return g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY);
}

static void
test_little_memory (void)
{
  Inputs *inputs = make_inputs ();
  gint n_failures = 0;

  for (const Call *call = list_calls (); call->name != NULL; call = next_call (call))
    for (gint64 size = 0; runs_out (call, inputs, size); size += MAX (size / 8, SMALLEST_BLOCK))
      n_failures++;
  g_assert_cmpint (n_failures, >, 500);
  inputs_free (inputs);
  check_nothing_is_held ();
}

int
main (int argc, char **argv)
{
  g_setenv ("GTENSOR_KERNEL_CACHE", "", TRUE);
  g_test_init (&argc, &argv, NULL);
  reads_zeros = TRUE;
  g_test_add_func ("/mock-gpu/threads", test_threads);
  g_test_add_func ("/mock-gpu/little-memory", test_little_memory);
  return g_test_run ();
}
