/* Formulas in C: GTensorRefScope, gtensor_evaluate_with() and gtensor_wrap(). */

#include "support.h"

static GTensor *
vector (gdouble a, gdouble b, GError **error)
{
  return gtensor_from_doubles ((gdouble[]){ a, b }, 2, SHAPE (2), error);
}

static guint
count_references (gpointer object)
{
  return g_atomic_int_get (&G_OBJECT (object)->ref_count);
}

/* The sum of (x * x + y) squared. */
static GTensor *
formula (GTensor *x, GTensor *y, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *inner = gtensor_add (gtensor_multiply (x, x, scope), y, scope);

  return gtensor_ref_scope_keep (
      scope, gtensor_sum (gtensor_pow (inner, gtensor_int64 (2, scope), scope), scope));
}

static void
test_gradient_outlives_scope (void)
{
  guint64 before = gtensor_get_memory_in_use ();
  GTensorRefScope *scope = gtensor_ref_scope_new (NULL);
  GTensor *x = gtensor_to_variable (vector (1, 2, scope), scope);
  GTensor *loss = formula (x, gtensor_double (0.5, scope), scope);

  g_assert_true (gtensor_backward (loss, NULL, FALSE, scope));
  g_assert_cmpfloat (sum_of (loss), ==, 1.5 * 1.5 + 4.5 * 4.5);
  g_assert_cmpfloat (sum_of (gtensor_ref_scope_take (scope, gtensor_get_grad (x))), ==,
                     4 * 1 * 1.5 + 4 * 2 * 4.5);
  gtensor_ref_scope_free (scope);
  g_assert_cmpuint (gtensor_get_memory_in_use (), ==, before);
}

static void
test_keeping (void)
{
  g_autoptr (GTensor) x = SUCCEEDS (vector (1, 2, &error));
  g_autoptr (GTensor) own = formula (x, x, NULL);
  GTensorRefScope *outer = gtensor_ref_scope_new (NULL);
  GTensor *borrowed = formula (x, x, outer);

  g_assert_cmpfloat (sum_of (own), ==, 40);
  g_assert_cmpuint (count_references (own), ==, 1);
  g_assert_cmpfloat (sum_of (borrowed), ==, 40);
  g_object_add_weak_pointer (G_OBJECT (borrowed), (gpointer *) &borrowed);
  gtensor_ref_scope_free (outer);
  g_assert_null (borrowed);
}

static void
test_own_argument (void)
{
  g_autoptr (GTensor) x = SUCCEEDS (vector (1, 2, &error));
  GTensorRefScope *scope = gtensor_ref_scope_new (NULL);
  g_autoptr (GTensorBundle) bundle = gtensor_bundle_new ();

  gtensor_bundle_insert (bundle, "x", x);
  g_assert_true (gtensor_bundle_lookup (bundle, "x", scope) == x);
  g_assert_true (gtensor_call ("add", TENSORS (x, x), x, scope) == x);
  g_assert_true (gtensor_call ("relu", TENSORS (x), x, scope) == x);
  gtensor_ref_scope_free (scope);
  g_assert_cmpuint (count_references (x), ==, 2);
  g_assert_cmpfloat (sum_of (x), ==, 6);
}

/* C may evaluate either failing operand first. */
static void
test_failure (void)
{
  guint64 before = gtensor_get_memory_in_use ();
  g_autoptr (GError) error = NULL;
  GTensorRefScope *scope = gtensor_ref_scope_new (&error);
  GTensor *x = vector (1, 2, scope);

  g_assert_false (gtensor_assign (
      x,
      formula (gtensor_reshape (x, SHAPE (3), scope), gtensor_reshape (x, SHAPE (5), scope), scope),
      scope));
  g_assert_null (gtensor_ref_scope_keep (scope, x));
  g_assert_cmpfloat (sum_of (x), ==, 3);
  g_assert_no_error (error);
  gtensor_ref_scope_free (scope);
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_SHAPE);
  g_assert_true (g_str_has_prefix (error->message, "reshape: "));
  g_assert_cmpuint (gtensor_get_memory_in_use (), ==, before);
}

static void
test_recovery (void)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (NULL);
  GTensor *x = vector (1, 2, scope);

  g_assert_null (formula (x, gtensor_zeros (GTENSOR_F64, SHAPE (3), scope), scope));
  g_assert_error (*scope, GTENSOR_ERROR, GTENSOR_ERROR_SHAPE);
  g_clear_error (scope);
  g_assert_cmpfloat (sum_of (formula (x, x, scope)), ==, 40);
}

static void
double_gradient (GTensorGradientContext *context, gpointer data)
{
  g_autoptr (GTensor) seed = gtensor_gradient_context_get_output_gradient (context);
  g_autoptr (GTensor) twice = SUCCEEDS (gtensor_add (seed, seed, &error));

  gtensor_gradient_context_set_input_gradient (context, 0, twice);
}

static void
test_other_code_is_unaffected (void)
{
  GTensorRefScope *scope = gtensor_ref_scope_new (NULL);
  g_autoptr (GTensor) x = SUCCEEDS (gtensor_to_variable (vector (1, 2, scope), &error));
  GTensor *y =
      gtensor_with_gradient_rule (x, TENSORS (x), NULL, 0, double_gradient, NULL, NULL, scope);
  GTensor **slopes =
      gtensor_gradients (gtensor_sum (y, scope), TENSORS (x), NULL, FALSE, FALSE, NULL, scope);

  g_assert_no_error (*scope);
  g_assert_cmpfloat (sum_of (slopes[0]), ==, 4);
  gtensor_ref_scope_free (scope);
  g_assert_cmpuint (count_references (x), ==, 1);
}

static void
test_a_stray_unref_is_reported (void)
{
  guint64 before = gtensor_get_memory_in_use ();
  GTensorRefScope *scope = gtensor_ref_scope_new (NULL);

  g_object_unref (vector (1, 2, scope));
  g_test_expect_message ("GTensor", G_LOG_LEVEL_CRITICAL, "*has been unreferenced*");
  gtensor_ref_scope_free (scope);
  g_test_assert_expected_messages ();
  g_assert_cmpuint (gtensor_get_memory_in_use (), ==, before);
}

static void
test_with_a_releasing_scope (void)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (NULL);
  g_autoptr (GTensorScope) releasing = gtensor_scope_new ();
  GTensor *x = vector (1, 2, scope);
  GTensor *y = gtensor_scope_keep (releasing, gtensor_negative (x, scope));

  gtensor_scope_close (releasing);
  g_assert_true (gtensor_is_released (x));
  g_assert_cmpfloat (sum_of (y), ==, -3);
}

static gpointer
use_scopes (gpointer x)
{
  for (gint i = 0; i < 50; i++)
    {
      GTensorRefScope *first = gtensor_ref_scope_new (NULL);
      g_autoptr (GTensorRefScope) second = gtensor_ref_scope_new (NULL);

      g_assert_cmpfloat (sum_of (formula (x, x, first)), ==, 40);
      gtensor_ref_scope_free (first);
      g_assert_cmpfloat (sum_of (formula (x, x, second)), ==, 40);
    }
  return NULL;
}

static void
test_threads_and_any_order (void)
{
  g_autoptr (GTensor) x = SUCCEEDS (vector (1, 2, &error));
  guint64 before = gtensor_get_memory_in_use ();
  GThread *thread = g_thread_new (NULL, use_scopes, x);

  use_scopes (x);
  g_thread_join (thread);
  g_assert_cmpuint (gtensor_get_memory_in_use (), ==, before);
}

static void
test_evaluate_with (void)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (NULL);
  GTensor *x = gtensor_astype (vector (1, 2, scope), GTENSOR_F32, scope);
  GTensor *y =
      gtensor_evaluate_with ("x * a + b - n", scope, GTENSOR_WITH_DOUBLE ("a", 3), "x", x,
                             GTENSOR_WITH_INT64 ("n", -1), GTENSOR_WITH_DOUBLE ("b", 0.25f), NULL);
  GTensor *large =
      gtensor_evaluate_with ("n - 1", scope, GTENSOR_WITH_INT64 ("n", G_MAXINT64), NULL);
  g_autofree gint64 *exact = gtensor_to_int64s (large, NULL, scope);

  g_assert_no_error (*scope);
  g_assert_cmpfloat (sum_of (y), ==, 11.5);
  g_assert_true (gtensor_get_value_data_type (y) == GTENSOR_F32);
  g_assert_cmpint (exact[0], ==, G_MAXINT64 - 1);
  g_assert_cmpfloat (sum_of (gtensor_evaluate_with ("1 + 2", scope, NULL)), ==, 3);

  g_test_expect_message ("GTensor", G_LOG_LEVEL_CRITICAL, "*inputs_are_tensors*");
  g_assert_null (gtensor_evaluate_with ("x", scope, "x", NULL, NULL));
  g_test_assert_expected_messages ();

  g_assert_null (gtensor_evaluate_with ("x + y", scope, "x", x, NULL));
  g_assert_nonnull (strstr ((*scope)->message, "'y'"));
  g_assert_null (gtensor_evaluate_with ("x", scope, "x", gtensor_negative (x, scope), NULL));
  g_assert_nonnull (strstr ((*scope)->message, "'y'"));
}

static guint n_destroyed;

static void
count_destruction (gpointer data)
{
  n_destroyed++;
}

static GTensor *
wrap (gdouble *values, gboolean writable, gint64 length, gint64 stride, GError **error)
{
  return gtensor_wrap (GTENSOR_F64, values, 2 * sizeof *values, writable, &length, 1, &stride, 1,
                       NULL, count_destruction, error);
}

static void
test_wrap (void)
{
  gdouble values[] = { 1, 2 };
  GTensorRefScope *scope = gtensor_ref_scope_new (NULL);
  GTensor *reversed = wrap (values, TRUE, 2, -8, scope);
  GTensor *first = gtensor_ref_scope_keep (scope, gtensor_slice (reversed, 0, 1, scope));

  n_destroyed = 0;
  g_assert_true (gtensor_assign (first, gtensor_double (7, scope), scope));
  g_assert_cmpfloat (values[1], ==, 7);
  g_assert_false (gtensor_is_mutable (wrap (values, FALSE, 2, 8, scope)));
  g_assert_false (gtensor_is_mutable (wrap (values, TRUE, 2, 0, scope)));
  g_assert_nonnull (
      gtensor_wrap (GTENSOR_F64, values, 8, FALSE, NULL, 0, NULL, 0, values, NULL, scope));
  g_assert_cmpuint (n_destroyed, ==, 0);
  gtensor_ref_scope_free (scope);
  g_assert_cmpuint (n_destroyed, ==, 2);
  g_object_unref (first);
  g_assert_cmpuint (n_destroyed, ==, 3);
}

static void
test_failed_wrap (void)
{
  gdouble values[] = { 1, 2 };
  g_autoptr (GError) error = NULL;

  n_destroyed = 0;
  g_assert_null (wrap (values, TRUE, 3, 8, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_SHAPE);
  g_assert_cmpuint (n_destroyed, ==, 1);
  g_clear_error (&error);
  g_assert_null (wrap (NULL, TRUE, 2, 8, &error));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_INVALID_ARGUMENT);
  g_assert_cmpuint (n_destroyed, ==, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ref-scope/gradient-outlives-scope", test_gradient_outlives_scope);
  g_test_add_func ("/ref-scope/keeping", test_keeping);
  g_test_add_func ("/ref-scope/own-argument", test_own_argument);
  g_test_add_func ("/ref-scope/failure", test_failure);
  g_test_add_func ("/ref-scope/recovery", test_recovery);
  g_test_add_func ("/ref-scope/other-code-is-unaffected", test_other_code_is_unaffected);
  g_test_add_func ("/ref-scope/stray-unref", test_a_stray_unref_is_reported);
  g_test_add_func ("/ref-scope/with-a-releasing-scope", test_with_a_releasing_scope);
  g_test_add_func ("/ref-scope/threads-and-any-order", test_threads_and_any_order);
  g_test_add_func ("/ref-scope/evaluate-with", test_evaluate_with);
  g_test_add_func ("/ref-scope/wrap", test_wrap);
  g_test_add_func ("/ref-scope/failed-wrap", test_failed_wrap);
  return g_test_run ();
}
