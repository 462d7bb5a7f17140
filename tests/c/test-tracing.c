/* What `grad` and `fuse` decide, against values worked out by hand. */

#include "support.h"

#include <math.h>

static GTensor *
number (gdouble value)
{
  return SUCCEEDS (gtensor_from_doubles (&value, 1, NULL, 0, &error));
}

static GTensor *
variable (gdouble value)
{
  g_autoptr (GTensor) given = number (value);

  return SUCCEEDS (gtensor_to_variable (given, &error));
}

static GTensor *
compute (const gchar *text, GTensor *x, GTensor *y)
{
  return SUCCEEDS (gtensor_evaluate (text, NAMES ("x", "y"), TENSORS (x, y), NULL, &error));
}

static void
test_value_and_gradients (void)
{
  g_autoptr (GTensor) given = number (3);
  g_autoptr (GTensor) x = SUCCEEDS (gtensor_to_variable (given, &error));
  g_autoptr (GTensor) unused = variable (5);
  /* The tensor that the variable was made from counts as a constant. */
  g_autoptr (GTensor) value = compute ("x * x * y", x, given);
  gsize n_results;
  g_auto (GTensorList) results =
      SUCCEEDS (gtensor_value_and_gradients (value, TENSORS (x, unused), &n_results, &error));

  g_assert_cmpuint (n_results, ==, 3);
  g_assert_cmpfloat (sum_of (results[0]), ==, 27);
  g_assert_cmpfloat (sum_of (results[1]), ==, 18);
  g_assert_cmpfloat (sum_of (results[2]), ==, 0);
  for (gsize i = 0; i < n_results; i++)
    g_assert_false (gtensor_get_requires_grad (results[i]));
  g_assert_false (gtensor_get_requires_grad (given));
  g_assert_null (gtensor_get_grad (x));
  g_assert_true (gtensor_is_grad_enabled ());
}

static void
test_constant_function (void)
{
  g_autoptr (GTensor) x = variable (2);
  g_autoptr (GTensor) value = gtensor_literal_int64 (7);
  g_auto (GTensorList) results =
      SUCCEEDS (gtensor_value_and_gradients (value, &x, 1, NULL, &error));

  g_assert_cmpfloat (sum_of (results[0]), ==, 7);
  g_assert_cmpfloat (sum_of (results[1]), ==, 0);
}

/* The derivative of x ** 3 of this order, at @point. */
static GTensor *
differentiate_cube (GTensor *point, gint order)
{
  if (order == 0)
    return compute ("x * x * x", point, point);

  g_autoptr (GTensor) x = SUCCEEDS (gtensor_to_variable (point, &error));
  g_autoptr (GTensor) value = differentiate_cube (x, order - 1);
  g_auto (GTensorList) results =
      SUCCEEDS (gtensor_value_and_gradients (value, &x, 1, NULL, &error));

  return g_object_ref (results[1]);
}

static void
test_nesting (void)
{
  const gdouble expected[] = { 125, 75, 30, 6, 0, 0 };
  g_autoptr (GTensor) point = number (5);

  for (gsize order = 0; order < G_N_ELEMENTS (expected); order++)
    {
      g_autoptr (GTensor) found = differentiate_cube (point, (gint) order);

      g_assert_cmpfloat (sum_of (found), ==, expected[order]);
      g_assert_false (gtensor_get_requires_grad (found));
    }
}

static void
test_recorded_only_for_a_parameter_and_while_enabled (void)
{
  for (gboolean enabled = FALSE; enabled <= TRUE; enabled++)
    {
      g_autoptr (GTensor) x = variable (2);
      g_autoptr (GTensor) parameter = variable (3);
      g_autoptr (GTensor) value = compute ("y * x * x", x, parameter);
      g_auto (GTensorList) results = NULL;

      gtensor_set_grad_enabled (enabled);
      results = SUCCEEDS (gtensor_value_and_gradients (value, &x, 1, NULL, &error));
      g_assert_cmpint (gtensor_set_grad_enabled (TRUE), ==, enabled);
      g_assert_cmpfloat (sum_of (results[1]), ==, 12);
      g_assert_cmpint (gtensor_get_requires_grad (results[0]), ==, enabled);
      g_assert_cmpint (gtensor_get_requires_grad (results[1]), ==, enabled);
    }
}

static void
test_grad_refusals (void)
{
  g_autoptr (GTensor) integers = SUCCEEDS (gtensor_ones (GTENSOR_I32, SHAPE (2), &error));
  g_autoptr (GTensor) constant = number (1);
  g_autoptr (GTensor) x = variable (2);
  g_autoptr (GError) error = NULL;

  g_assert_null (gtensor_to_variable (integers, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_TYPE);
  g_clear_error (&error);
  g_assert_null (gtensor_value_and_gradients (integers, &x, 1, NULL, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_GRADIENT);
  g_assert_true (g_str_has_suffix (error->message, "shape [2] is not a single value"));
  g_clear_error (&error);
  g_assert_null (gtensor_value_and_gradients (x, &constant, 1, NULL, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_GRADIENT);
  g_assert_true (gtensor_is_grad_enabled ());
}

/* Traces the function (a, b) -> (b * gain, a + 1), and replaces *@trace. */
static void
trace_scaling (GTensorExpression **trace, gdouble gain)
{
  g_autoptr (GTensorScalar) scalar = gtensor_scalar_from_double (gain);
  g_autoptr (GTensorExpression) literal = gtensor_expression_literal (scalar);
  g_autoptr (GTensorExpression) b = gtensor_expression_argument (1);
  g_autoptr (GTensorExpression) scaled = SUCCEEDS (
      gtensor_expression_call ("multiply", ARRAY (GTensorExpression *, b, literal), &error));
  g_autoptr (GTensorExpression) next = SUCCEEDS (gtensor_expression_parse ("x0 + 1", &error));
  g_autoptr (GTensorExpression) previous = *trace;

  *trace = SUCCEEDS (
      gtensor_expression_from_trace (ARRAY (GTensorExpression *, scaled, next), previous, &error));
}

static void
test_replay_uses_the_latest_numbers (void)
{
  const gdouble gains[] = { 2, 2, 0.0, -0.0, 3, 4, 4, 1, 1e300, 2 };
  g_autoptr (GTensorExpression) trace = NULL;
  g_autoptr (GTensor) a = number (10);
  g_autoptr (GTensor) b = number (7);

  for (gsize i = 0; i < G_N_ELEMENTS (gains); i++)
    {
      g_auto (GTensorList) outputs = NULL;
      g_autoptr (GTensorScalar) scaled = NULL;
      gsize n_outputs;

      trace_scaling (&trace, gains[i]);
      outputs = SUCCEEDS (gtensor_expression_replay (trace, TENSORS (a, b, a), &n_outputs, &error));
      scaled = SUCCEEDS (gtensor_to_scalar (outputs[0], &error));
      g_assert_cmpuint (n_outputs, ==, 2);
      g_assert_cmpfloat (gtensor_scalar_get_double (scaled), ==, 7 * gains[i]);
      g_assert_cmpint (!signbit (gtensor_scalar_get_double (scaled)), ==, !signbit (gains[i]));
      g_assert_cmpfloat (sum_of (outputs[1]), ==, 11);
    }
}

/* Plans belong to the graph that is replayed, which only this private key shows. */
static gpointer
replayed_graph (GTensorExpression *trace)
{
  return g_object_get_data (G_OBJECT (trace), "gtensor-replayed-graph");
}

static void
test_traces_share_plans (void)
{
  g_autoptr (GTensorExpression) trace = NULL;
  g_autofree gchar *text = NULL;
  gpointer shared;

  trace_scaling (&trace, 2);
  trace_scaling (&trace, 2);
  g_assert_nonnull (shared = replayed_graph (trace));
  trace_scaling (&trace, 2);
  g_assert_true (replayed_graph (trace) == shared);

  trace_scaling (&trace, 3);
  g_assert_nonnull (shared = replayed_graph (trace));
  for (gint gain = 4; gain <= 6; gain++)
    {
      trace_scaling (&trace, gain);
      g_assert_true (replayed_graph (trace) == shared);
    }
  text = gtensor_expression_to_string (trace);
  g_assert_cmpstr (text, ==, "x1 * 6.0, x0 + 1");
}

static void
test_an_input_without_an_argument (void)
{
  /* The second has the name that its literal would be lifted under. */
  const gchar *texts[] = { "x1 * 3.0", "_number1 * 3.0" };
  g_autoptr (GTensorExpression) previous = SUCCEEDS (gtensor_expression_parse ("x0 * 2.0", &error));
  g_autoptr (GTensor) x = number (1);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GTensorExpression) output = SUCCEEDS (gtensor_expression_parse (texts[i], &error));
      g_autoptr (GTensorExpression) trace =
          SUCCEEDS (gtensor_expression_from_trace (&output, 1, previous, &error));
      g_autoptr (GError) error = NULL;

      g_assert_null (gtensor_expression_replay (trace, &x, 1, NULL, &error));
      g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_SYNTAX);
    }
}

/* Each thread traces again from one shared trace, with gains of its own. */
static gpointer
retrace_often (gpointer shared)
{
  for (gint gain = 3; gain < 200; gain++)
    {
      g_autoptr (GTensorExpression) trace = g_object_ref (shared);
      g_autoptr (GTensor) given = number (7);
      g_autoptr (GTensor) x = SUCCEEDS (gtensor_to_variable (given, &error));
      g_auto (GTensorList) outputs = NULL;
      g_auto (GTensorList) results = NULL;

      trace_scaling (&trace, gain);
      outputs = SUCCEEDS (gtensor_expression_replay (trace, TENSORS (given, x), NULL, &error));
      results = SUCCEEDS (gtensor_value_and_gradients (outputs[0], &x, 1, NULL, &error));
      g_assert_cmpfloat (sum_of (results[0]), ==, 7 * gain);
      g_assert_cmpfloat (sum_of (results[1]), ==, gain);
    }
  return NULL;
}

static void
test_threads_share_a_trace (void)
{
  g_autoptr (GTensorExpression) trace = NULL;
  GThread *threads[4];

  trace_scaling (&trace, 0.5);
  trace_scaling (&trace, 2);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("tracer", retrace_often, trace);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/grad/value-and-gradients", test_value_and_gradients);
  g_test_add_func ("/grad/constant-function", test_constant_function);
  g_test_add_func ("/grad/nesting", test_nesting);
  g_test_add_func ("/grad/recording", test_recorded_only_for_a_parameter_and_while_enabled);
  g_test_add_func ("/grad/refusals", test_grad_refusals);
  g_test_add_func ("/fuse/latest-numbers", test_replay_uses_the_latest_numbers);
  g_test_add_func ("/fuse/shared-plans", test_traces_share_plans);
  g_test_add_func ("/fuse/missing-argument", test_an_input_without_an_argument);
  g_test_add_func ("/fuse/threads", test_threads_share_a_trace);
  return g_test_run ();
}
