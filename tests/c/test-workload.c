/* The workload in every type and layout, and with inputs that it must refuse. Much of the point is
 * to give the sanitizers something to watch. */

#include "support.h"
#include "workload/trial.h"

#include <math.h>

#define N_TYPES (GTENSOR_VALUE_TYPE_COMPLEX128 + 1)

static gboolean
is_close (GTensor *one, GTensor *other, GTensorDataType *input_type)
{
  GTensorDataType *type = gtensor_get_value_data_type (one);
  gdouble epsilon = gtensor_data_type_get_epsilon (type);
  /* Sums may be taken in another order. */
  gdouble tolerance =
      epsilon > 0 ? sqrt (MAX (epsilon, gtensor_data_type_get_epsilon (input_type))) : 0;
  g_autoptr (GTensor) verdict = NULL;

  if (gtensor_equal (one, other))
    return TRUE;
  verdict = SUCCEEDS (gtensor_allclose (one, other, tolerance, tolerance, TRUE, &error));
  return type == gtensor_get_value_data_type (other) && sum_of (verdict) == 1;
}

/* Gives whether the call succeeds. */
static gboolean
check_layouts_agree (const Call *call, const Inputs *packed, const Inputs *strided)
{
  GTensorDataType *type = gtensor_data_type_from_value_type (packed->setting.type);
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) expected = run_call (call, packed, &refusal);
  g_autoptr (GPtrArray) seen = run_call (call, strided, &error);

  if (expected == NULL)
    {
      g_assert_error (error, GTENSOR_ERROR, refusal->code);
      return FALSE;
    }
  g_assert_no_error (error);
  g_assert_cmpuint (seen->len, ==, expected->len);
  for (guint i = 0; i < seen->len; i++)
    if (!is_close (seen->pdata[i], expected->pdata[i], type))
      FAIL ("the layout changes result %u of %s in %s", i, call->name,
            gtensor_data_type_get_name (type));
  return TRUE;
}

/* Adds the calls that succeed to @done. */
static void
check_setting (Setting setting, GHashTable *done)
{
  g_autoptr (Inputs) strided = inputs_new (setting);
  g_autoptr (Inputs) packed = NULL;

  setting.layout = LAYOUT_PACKED;
  packed = inputs_new (setting);
  for (const Call *call = list_calls (); call->name != NULL; call++)
    if (check_layouts_agree (call, packed, strided))
      g_hash_table_add (done, (gpointer) call);
}

static gboolean
needs_missing_feature (const Call *call)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_PACKED, FALSE });
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) seen = run_call (call, inputs, &error);

  return seen == NULL && g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NOT_SUPPORTED)
         && strstr (error->message, "option 'lapack'") != NULL;
}

static void
test_every_type (void)
{
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);

  for (gint type = 0; type < N_TYPES; type++)
    check_setting ((Setting){ type, 9, 7, LAYOUT_TRANSPOSED + type % 2, FALSE }, done);
  for (const Call *call = list_calls (); call->name != NULL; call++)
    if (!g_hash_table_contains (done, call) && !needs_missing_feature (call))
      FAIL ("%s succeeds in no type", call->name);
}

static void
check_most_succeed (Setting setting)
{
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);

  check_setting (setting, done);
  g_assert_cmpuint (g_hash_table_size (done), >, 100);
}

/* A call that works without gradients must work with them, unless it writes or has no rule. */
static void
check_gradients (Setting setting)
{
  g_autoptr (Inputs) tracked = inputs_new (setting);
  g_autoptr (Inputs) plain = inputs_new (
      (Setting){ setting.type, setting.n_rows, setting.n_columns, setting.layout, FALSE });

  check_most_succeed (setting);
  for (const Call *call = list_calls (); call->name != NULL; call++)
    {
      g_autoptr (GError) refusal = NULL;
      g_autoptr (GError) error = NULL;
      g_autoptr (GPtrArray) without = run_call (call, plain, &refusal);
      g_autoptr (GPtrArray) with = run_call (call, tracked, &error);

      if (without == NULL || with != NULL)
        continue;
      g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_GRADIENT);
      if (!g_regex_match_simple ("no gradient rule|can't be written", error->message, 0, 0))
        FAIL ("%s fails with gradients: %s", call->name, error->message);
    }
}

static void
test_gradients (void)
{
  check_gradients ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_SCATTERED, TRUE });
  check_gradients ((Setting){ GTENSOR_VALUE_TYPE_FLOAT64, 35, 18, LAYOUT_TRANSPOSED, TRUE });
  check_gradients ((Setting){ GTENSOR_VALUE_TYPE_BFLOAT16, 9, 7, LAYOUT_TRANSPOSED, TRUE });
}

static void
test_large (void)
{
  gtensor_set_n_threads (3);
  check_most_succeed ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 1031, 19, LAYOUT_TRANSPOSED, FALSE });
  gtensor_set_n_threads (0);
}

/* With `-m thorough`: lengths on both sides of those of vectors, strips and tiles. */
static void
test_many_sizes (gconstpointer data_type)
{
  static const gint64 sizes[][2] = { { 17, 16 }, { 67, 33 }, { 131, 65 }, { 4099, 9 } };
  GTensorValueType type = gtensor_data_type_get_value_type ((GTensorDataType *) data_type);
  gboolean is_float = gtensor_data_type_is_float ((GTensorDataType *) data_type);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    check_most_succeed ((Setting){ type, sizes[i][0], sizes[i][1],
                                   LAYOUT_TRANSPOSED + (type + i) % 2, is_float && i < 2 });
}

static void
test_empty (void)
{
  check_most_succeed ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 0, 7, LAYOUT_SCATTERED, TRUE });
  check_most_succeed ((Setting){ GTENSOR_VALUE_TYPE_INT32, 9, 0, LAYOUT_TRANSPOSED, FALSE });
  check_most_succeed ((Setting){ GTENSOR_VALUE_TYPE_FLOAT64, 1, 1, LAYOUT_SCATTERED, TRUE });
}

/* Gives how many calls fail when @misfit stands for the input @index. None may change anything. */
static gint
count_refusals (Inputs *inputs, gint index, GTensor *misfit)
{
  GTensor *proper = inputs->all[index];
  gint n_refusals = 0;

  for (const Call *call = list_calls (); call->name != NULL; call++)
    {
      g_autoptr (Trial) trial = trial_new (call, inputs);
      g_autoptr (GPtrArray) before = trial_observe (trial);
      g_autoptr (GError) error = NULL;

      inputs->all[index] = misfit;
      if (!trial_run (trial, &error))
        {
          g_autoptr (GPtrArray) after = trial_observe (trial);

          if (!are_identical (before, after))
            FAIL ("%s changed something, yet failed: %s", call->name, error->message);
          n_refusals++;
        }
      inputs->all[index] = proper;
    }
  return n_refusals;
}

static void
test_misfits (void)
{
  g_autoptr (Inputs) inputs =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 7, LAYOUT_PACKED, FALSE });
  g_autoptr (Inputs) larger =
      inputs_new ((Setting){ GTENSOR_VALUE_TYPE_FLOAT32, 9, 20, LAYOUT_PACKED, FALSE });
  g_autoptr (GTensor) released = lay_out (inputs->a, GTENSOR_F32, LAYOUT_PACKED);

  gtensor_release (released);
  for (gint i = 0; i < N_INPUTS; i++)
    if (inputs->all[i] == inputs->a || inputs->all[i] == inputs->b || inputs->all[i] == inputs->row
        || i >= N_VALUES)
      {
        g_assert_cmpint (count_refusals (inputs, i, larger->all[i]), >, 0);
        g_assert_cmpint (count_refusals (inputs, i, released), >, 0);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* tests/sanitize reads this line. */
  g_test_message ("instruction set: %s", gtensor_get_instruction_set ());
  g_test_add_func ("/workload/every-type", test_every_type);
  g_test_add_func ("/workload/gradients", test_gradients);
  g_test_add_func ("/workload/large", test_large);
  g_test_add_func ("/workload/empty", test_empty);
  g_test_add_func ("/workload/misfits", test_misfits);
  for (gint i = 0; i < N_TYPES && g_test_thorough (); i++)
    {
      GTensorDataType *type = gtensor_data_type_from_value_type (i);
      g_autofree gchar *path =
          g_strconcat ("/workload/many-sizes/", gtensor_data_type_get_name (type), NULL);

      g_test_add_data_func (path, type, test_many_sizes);
    }
  return g_test_run ();
}
