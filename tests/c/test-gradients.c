/* Backward passes from C: rules of the user's own, what is freed when, deep graphs and threads. */

#include "support.h"

#include <pthread.h>

#define N_STEPS 100000

static GTensor *
make_leaf (void)
{
  GTensor *leaf = SUCCEEDS (gtensor_arange (GTENSOR_F64, 1, 4, 1, &error));

  SUCCEEDS (gtensor_set_requires_grad (leaf, TRUE, &error));
  return leaf;
}

static gdouble
sum_of_gradient (GTensor *leaf)
{
  g_autoptr (GTensor) gradient = gtensor_get_grad (leaf);

  return sum_of (gradient);
}

static gboolean
backward_from_sum (GTensor *result, GError **error)
{
  g_autoptr (GTensor) sum = gtensor_sum (result, error);

  return gtensor_backward (sum, NULL, FALSE, error);
}

typedef struct _Probe Probe;
struct _Probe
{
  gboolean fails;
  gint n_calls;
  gint n_frees;
  /* That of a later operation, which should have been freed by the time this rule runs. */
  const Probe *later;
};

static void
note_free (gpointer data)
{
  ((Probe *) data)->n_frees++;
}

static void
square_rule (GTensorGradientContext *context, gpointer data)
{
  g_autoptr (GTensor) gradient = gtensor_gradient_context_get_output_gradient (context);
  g_autoptr (GTensor) x = gtensor_gradient_context_get_saved (context, 0);
  g_autoptr (GTensor) half = SUCCEEDS (gtensor_multiply (gradient, x, &error));
  g_autoptr (GTensor) whole = SUCCEEDS (gtensor_add (half, half, &error));
  Probe *probe = data;

  probe->n_calls++;
  if (probe->later != NULL)
    g_assert_cmpint (probe->later->n_frees, ==, 1);
  gtensor_gradient_context_set_input_gradient (context, 0, whole);
  if (probe->fails)
    gtensor_gradient_context_fail (context, "as asked");
}

static GTensor *
square (GTensor *x, Probe *probe)
{
  g_autoptr (GTensor) squares = SUCCEEDS (gtensor_square (x, &error));

  return SUCCEEDS (
      gtensor_with_gradient_rule (squares, &x, 1, &x, 1, square_rule, probe, note_free, &error));
}

static void
test_rules_are_freed_as_the_pass_goes (void)
{
  Probe outer = { 0 };
  Probe inner = { .later = &outer };
  g_autoptr (GTensor) x = make_leaf ();
  g_autoptr (GTensor) second = square (x, &inner);
  g_autoptr (GTensor) fourth = square (second, &outer);

  SUCCEEDS (backward_from_sum (fourth, &error));
  g_assert_cmpfloat (sum_of_gradient (x), ==, 4 * (1 + 8 + 27));
  g_assert_cmpint (inner.n_calls, ==, 1);
  g_assert_cmpint (inner.n_frees, ==, 1);
}

static void
test_tokens_follow_the_graph (void)
{
  Probe probe = { 0 };
  g_autoptr (GTensor) x = make_leaf ();
  GTensor *a = square (x, &probe);
  GTensor *b = square (x, &probe);
  GTensor *sum = SUCCEEDS (gtensor_add (a, b, &error));
  g_autoptr (GTensorScope) scope = gtensor_scope_new ();
  G_GNUC_UNUSED g_autoptr (GTensor) sine = SUCCEEDS (gtensor_sin (sum, &error));
  g_autoptr (GObject) of_a = gtensor_take_rule_token (G_OBJECT (a));
  g_autoptr (GObject) of_b = gtensor_take_rule_token (G_OBJECT (b));
  g_autoptr (GObject) of_sum = gtensor_take_rule_token (G_OBJECT (sum));
  g_autoptr (GObject) receiver = gtensor_take_rule_token (of_a);
  g_autoptr (GObject) first = gtensor_take_rule_token (of_sum);
  g_autoptr (GObject) second = gtensor_take_rule_token (of_sum);

  g_assert_null (gtensor_take_rule_token (G_OBJECT (x)));
  g_assert_null (gtensor_take_rule_token (G_OBJECT (a)));
  g_assert_null (gtensor_take_rule_token (of_a));
  g_assert_null (gtensor_take_rule_token (of_sum));
  g_assert_true (GTENSOR_IS_TENSOR (receiver));
  g_assert_true (first == of_a && second == of_b && of_a != of_b);

  /* Only a tensor whose token nobody took still has a reference to it. */
  g_assert_cmpuint (of_sum->ref_count, ==, 2);
  gtensor_scope_close (scope);
  g_assert_cmpuint (of_sum->ref_count, ==, 1);

  /* A rule in C needs no token to run. */
  g_clear_object (&of_sum);
  SUCCEEDS (backward_from_sum (sum, &error));
  g_assert_cmpfloat (sum_of_gradient (x), ==, 4 * (1 + 2 + 3));
  g_object_unref (a);
  g_object_unref (b);
  g_object_unref (sum);
  g_assert_cmpint (probe.n_frees, ==, 2);
}

static void
test_a_rule_that_fails (void)
{
  Probe probe = { .fails = TRUE };
  g_autoptr (GTensor) x = make_leaf ();
  GTensor *result = square (x, &probe);
  g_autoptr (GError) cause = NULL;

  g_assert_false (backward_from_sum (result, &cause));
  g_assert_error (cause, GTENSOR_ERROR, GTENSOR_ERROR_GRADIENT);
  g_assert_null (gtensor_get_grad (x));
  g_object_unref (result);
  g_assert_cmpint (probe.n_frees, ==, 1);
}

static void
test_a_rule_that_is_not_needed (void)
{
  Probe probe = { 0 };
  g_autoptr (GTensor) x = SUCCEEDS (gtensor_ones (GTENSOR_F32, SHAPE (2), &error));
  g_autoptr (GTensor) result = square (x, &probe);

  g_assert_false (gtensor_get_requires_grad (result));
  g_assert_cmpint (probe.n_frees, ==, 1);
}

static void
pass_on (GTensorGradientContext *context, gpointer data)
{
  g_autoptr (GTensor) gradient = gtensor_gradient_context_get_output_gradient (context);

  gtensor_gradient_context_set_input_gradient (context, 0, gradient);
}

static gpointer
run_long_chain (gpointer runs_backward)
{
  g_autoptr (GTensor) x = make_leaf ();
  g_autoptr (GTensor) one = gtensor_literal_double (1);
  g_autoptr (GTensor) total = g_object_ref (x);

  for (gint i = 0; i < N_STEPS; i++)
    {
      g_autoptr (GTensor) last = total;

      /* Products save their operands, and rules have tokens, which makes more chains to free. */
      if (i % 3 == 2)
        total = SUCCEEDS (
            gtensor_with_gradient_rule (last, &last, 1, NULL, 0, pass_on, NULL, NULL, &error));
      else
        total = SUCCEEDS ((i % 3 == 0 ? gtensor_add : gtensor_multiply) (last, one, &error));
    }
  if (runs_backward != NULL)
    {
      SUCCEEDS (backward_from_sum (total, &error));
      g_assert_cmpfloat (sum_of_gradient (x), ==, 3);
    }
  return NULL;
}

static void
test_long_chains_on_a_small_stack (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, (gsize) 256 * 1024);
  for (gint runs_backward = 0; runs_backward < 2; runs_backward++)
    {
      g_assert_cmpint (
          pthread_create (&thread, &attributes, run_long_chain, runs_backward ? &thread : NULL), ==,
          0);
      pthread_join (thread, NULL);
    }
  pthread_attr_destroy (&attributes);
}

static gpointer
train_often (gpointer parameter)
{
  g_assert_true (gtensor_is_grad_enabled ());
  for (gint i = 0; i < 300; i++)
    {
      g_autoptr (GTensor) squares = SUCCEEDS (gtensor_square (parameter, &error));

      SUCCEEDS (backward_from_sum (squares, &error));
    }
  return NULL;
}

static void
test_threads_share_a_parameter_but_not_a_mode (void)
{
  g_autoptr (GTensor) parameter = make_leaf ();
  gboolean was_enabled = gtensor_set_grad_enabled (FALSE);
  GThread *threads[4];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("trainer", train_often, parameter);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  g_assert_false (gtensor_set_grad_enabled (was_enabled));
  g_assert_cmpfloat (sum_of_gradient (parameter), ==, 4 * 300 * 12);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/gradients/rules/freed-as-the-pass-goes",
                   test_rules_are_freed_as_the_pass_goes);
  g_test_add_func ("/gradients/rules/tokens", test_tokens_follow_the_graph);
  g_test_add_func ("/gradients/rules/fails", test_a_rule_that_fails);
  g_test_add_func ("/gradients/rules/not-needed", test_a_rule_that_is_not_needed);
  g_test_add_func ("/gradients/long-chains", test_long_chains_on_a_small_stack);
  g_test_add_func ("/gradients/threads", test_threads_share_a_parameter_but_not_a_mode);
  return g_test_run ();
}
