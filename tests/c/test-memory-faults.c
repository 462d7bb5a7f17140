/* Fails each allocation of each call of the workload in turn. */

#include "faults/faults.h"
#include "support.h"
#include "workload/trial.h"

/* Gives whether the call got as far as the fault. */
static gboolean
check_fault (const Call *call, const Inputs *inputs, Fault fault, const GPtrArray *expected)
{
  g_autoptr (Trial) trial = trial_new (call, inputs);
  g_autoptr (GPtrArray) before = trial_observe (trial);
  g_autoptr (GPtrArray) after = NULL;
  g_autoptr (GError) error = NULL;
  gboolean has_struck;

  fault_begin (fault);
  trial_run (trial, &error);
  has_struck = fault_end ();
  after = trial_observe (trial);

  /* The allocator tries again after emptying its cache, so one failure may do no harm. */
  if (error == NULL && has_struck && fault.lasts)
    FAIL ("%s ignores the failure of allocation %d", call->name, fault.n);
  if (error != NULL && !g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY))
    FAIL ("%s misreports the failure of allocation %d: %s", call->name, fault.n, error->message);
  if (!are_identical (after, error != NULL ? before : expected))
    FAIL ("%s %s when allocation %d fails", call->name,
          error != NULL ? "changes something" : "goes wrong", fault.n);
  return has_struck;
}

/* Gives how many allocations the call makes, or 0 if it refuses the inputs. */
static gint
check_every_fault (const Call *call, const Inputs *inputs)
{
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GPtrArray) expected = run_call (call, inputs, &refusal);
  gint n = 0;

  while (expected != NULL
         && check_fault (call, inputs, (Fault){ FAULT_ALLOCATION, n, FALSE }, expected))
    check_fault (call, inputs, (Fault){ FAULT_ALLOCATION, n++, TRUE }, expected);
  return n;
}

static void
test_setting (gconstpointer setting)
{
  g_autoptr (Inputs) inputs = inputs_new (*(const Setting *) setting);
  gint n_allocations = 0;

  for (const Call *call = list_calls (); call->name != NULL; call++)
    n_allocations += check_every_fault (call, inputs);
  g_test_message ("%d allocations", n_allocations);
  g_assert_cmpint (n_allocations, >, 200);
}

/* These have working memory of their own only when they are large. */
static void
test_working_memory (void)
{
  static const gchar *const names[] = { "argsort",   "cumulative_sum", "sum_columns",
                                        "tensordot", "vecdot",         NULL };
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT16, 70001, 2, LAYOUT_TRANSPOSED, FALSE });
  g_autoptr (GTensor) a = inputs->a;

  for (const Call *call = list_calls (); call->name != NULL; call++)
    if (g_strv_contains (names, call->name))
      {
        inputs->a =
            g_str_equal (call->name, "argsort") ? gtensor_transpose (a, NULL) : g_object_ref (a);
        g_assert_cmpint (check_every_fault (call, inputs), >, 0);
        g_object_unref (inputs->a);
      }
  inputs->a = g_steal_pointer (&a);
}

static gboolean
evaluate_long_formula (Trial *trial, const Inputs *in, GError **error)
{
  g_autoptr (GString) text = g_string_new ("x");

  for (gint i = 0; i < 20000; i++)
    g_string_append (text, "-x");
  trial->results[0] = gtensor_evaluate (text->str, NAMES ("x"), TENSORS (in->a), NULL, error);
  return trial->results[0] != NULL;
}

/* Its tables don't fit a thread's scratch memory. */
static void
test_long_formula (void)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_INT32, 2, 2, LAYOUT_PACKED, FALSE });

  g_assert_cmpint (check_every_fault (
                       &(Call){ "a long formula", evaluate_long_formula, .writes = FALSE }, inputs),
                   >, 1);
}

static void
test_equal (void)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_SCATTERED, FALSE });
  g_autoptr (GTensor) twin = lay_out (inputs->a, GTENSOR_F32, LAYOUT_TRANSPOSED);
  g_autoptr (GTensorScalar) other = gtensor_scalar_from_int64 (-1);

  fault_begin ((Fault){ FAULT_ALLOCATION, 0, TRUE });
  g_assert_true (gtensor_equal (inputs->a, twin));
  SUCCEEDS (gtensor_set_element (twin, SHAPE (8, 5), other, &error));
  g_assert_false (gtensor_equal (inputs->a, twin));
  g_assert_true (fault_end ());
}

static void
test_encoding (void)
{
  g_autoptr (GBytes) text = g_bytes_new_static ("\x80,b\n1,2\n", 8);
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  gboolean has_struck = TRUE;

  gtensor_file_options_set_encoding (options, "WINDOWS-1252");
  for (gint n = 0; has_struck; n++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GTensorReader) reader = NULL;
      g_auto (GStrv) names = NULL;

      fault_begin ((Fault){ FAULT_ALLOCATION, n, FALSE });
      reader = gtensor_reader_open_bytes (text, options, NULL, &error);
      has_struck = fault_end ();
      names = reader != NULL ? gtensor_reader_get_column_names (reader) : NULL;
      if (names != NULL)
        g_assert_cmpstr (names[0], ==, "€");
      else
        g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY);
    }
}

int
main (int argc, char **argv)
{
  static const Setting gradients = { GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_SCATTERED, TRUE };
  static const Setting halves = { GTENSOR_VALUE_TYPE_FLOAT16, 9, 7, LAYOUT_TRANSPOSED, FALSE };
  static const Setting integers = { GTENSOR_VALUE_TYPE_INT16, 9, 7, LAYOUT_SCATTERED, FALSE };
  static const Setting large = { GTENSOR_VALUE_TYPE_FLOAT32, 1031, 19, LAYOUT_PACKED, FALSE };

  g_test_init (&argc, &argv, NULL);
  /* Otherwise a large block would be allocated only the first time. */
  gtensor_set_cache_limit (0);
  g_test_add_data_func ("/memory-faults/gradients", &gradients, test_setting);
  g_test_add_data_func ("/memory-faults/halves", &halves, test_setting);
  g_test_add_data_func ("/memory-faults/integers", &integers, test_setting);
  g_test_add_data_func ("/memory-faults/large", &large, test_setting);
  g_test_add_func ("/memory-faults/working-memory", test_working_memory);
  g_test_add_func ("/memory-faults/long-formula", test_long_formula);
  g_test_add_func ("/memory-faults/equal", test_equal);
  g_test_add_func ("/memory-faults/encoding", test_encoding);
  return g_test_run ();
}
