/* The pool under concurrent callers and fork(), and scopes under other threads' finalisers. */

#include "support.h"

#include <fenv.h>
#include <sys/wait.h>
#include <unistd.h>

#define LENGTH 300000

static GTensor *
make_ramp (void)
{
  return SUCCEEDS (gtensor_arange (GTENSOR_F64, 0, LENGTH, 1, &error));
}

static void
check_doubling (GTensor *ramp)
{
  g_autoptr (GTensor) doubled = SUCCEEDS (gtensor_add (ramp, ramp, &error));

  g_assert_cmpfloat (sum_of (doubled), ==, (gdouble) LENGTH * (LENGTH - 1));
}

static gpointer
double_often (gpointer ramp)
{
  for (gint i = 0; i < 100; i++)
    {
      g_autoptr (GTensorScope) scope = gtensor_scope_new ();

      check_doubling (ramp);
      gtensor_scope_close (scope);
    }
  return NULL;
}

static void
test_concurrent_callers (void)
{
  g_autoptr (GTensor) ramp = make_ramp ();
  GThread *threads[8];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("caller", double_often, ramp);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      gtensor_set_n_threads (i + 1);
      g_thread_join (threads[i]);
    }
}

static void
test_fork (void)
{
  g_autoptr (GTensor) ramp = make_ramp ();
  GThread *busy;

  gtensor_set_n_threads (4);
  check_doubling (ramp);
  busy = g_thread_new ("caller", double_often, ramp);
  for (gint i = 0; i < 10; i++)
    {
      pid_t child = fork ();
      gint status;

      if (child == 0)
        {
          alarm (60);
          check_doubling (ramp);
          _exit (0);
        }
      g_assert_cmpint (waitpid (child, &status, 0), ==, child);
      g_assert_cmpint (status, ==, 0);
    }
  g_thread_join (busy);
}

static void
test_workers_round_as_the_caller_does (void)
{
  g_autoptr (GTensor) ramp = make_ramp ();
  g_autoptr (GTensor) nearest = NULL;
  g_autoptr (GTensor) alone = NULL;

  gtensor_set_n_threads (4);
  nearest = SUCCEEDS (gtensor_sqrt (ramp, &error));
  fesetround (FE_UPWARD);
  gtensor_set_n_threads (1);
  alone = SUCCEEDS (gtensor_sqrt (ramp, &error));
  gtensor_set_n_threads (4);
  for (gint i = 0; i < 20; i++)
    {
      g_autoptr (GTensor) together = SUCCEEDS (gtensor_sqrt (ramp, &error));

      g_assert_true (gtensor_equal (alone, together));
    }
  fesetround (FE_TONEAREST);
  g_assert_false (gtensor_equal (alone, nearest));
}

static gpointer
drop_tensors (gpointer tensors)
{
  g_ptr_array_unref (tensors);
  return NULL;
}

static void
test_closing_while_another_thread_drops (void)
{
  for (gint round = 0; round < 50; round++)
    {
      g_autoptr (GTensorScope) scope = gtensor_scope_new ();
      g_autoptr (GTensor) witness = gtensor_literal_int64 (0);
      GPtrArray *tensors = g_ptr_array_new_with_free_func (g_object_unref);
      GThread *collector;

      for (gint i = 0; i < 2000; i++)
        g_ptr_array_add (tensors, gtensor_literal_int64 (i));
      collector = g_thread_new ("collector", drop_tensors, tensors);
      gtensor_scope_close (scope);
      g_thread_join (collector);
      g_assert_true (gtensor_is_released (witness));
    }
}

static void
test_thread_count (void)
{
  g_setenv ("GTENSOR_NUM_THREADS", "3", TRUE);
  gtensor_set_n_threads (0);
  g_assert_cmpuint (gtensor_get_n_threads (), ==, 3);
  g_setenv ("GTENSOR_NUM_THREADS", "many", TRUE);
  gtensor_set_n_threads (0);
  g_assert_cmpuint (gtensor_get_n_threads (), >=, 1);
  g_assert_cmpuint (gtensor_get_n_threads (), <=, g_get_num_processors ());
  gtensor_set_n_threads (G_MAXUINT);
  g_assert_cmpuint (gtensor_get_n_threads (), ==, 256);
  gtensor_set_n_threads (4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/threads/count", test_thread_count);
  g_test_add_func ("/threads/concurrent-callers", test_concurrent_callers);
  g_test_add_func ("/threads/fork", test_fork);
  g_test_add_func ("/threads/workers-round-as-the-caller-does",
                   test_workers_round_as_the_caller_does);
  g_test_add_func ("/threads/closing-while-another-thread-drops",
                   test_closing_while_another_thread_drops);
  return g_test_run ();
}
