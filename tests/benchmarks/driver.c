/* Times calls with no Python between them. */

#include "driver.h"

#include <time.h>

static gpointer temporaries[64];
static gsize n_temporaries;

gpointer
keep_for_call (gpointer object)
{
  g_assert (n_temporaries < G_N_ELEMENTS (temporaries));
  temporaries[n_temporaries++] = object;
  return object;
}

static GTensor *
run (Call call, GTensor *const *inputs)
{
  g_autoptr (GError) error = NULL;
  GTensor *result = call (inputs, &error);

  for (; n_temporaries > 0; n_temporaries--)
    g_clear_object (&temporaries[n_temporaries - 1]);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return result;
}

gboolean
call_gives (Call call, GTensor *const *inputs, GTensor *expected)
{
  g_autoptr (GTensor) result = run (call, inputs);

  return result != NULL && gtensor_equal (result, expected);
}

gint64
result_size (Call call, GTensor *const *inputs)
{
  g_autoptr (GTensor) result = run (call, inputs);

  if (result == NULL)
    return -1;
  return gtensor_get_size (result)
         * (gint64) gtensor_data_type_get_item_size (gtensor_get_value_data_type (result));
}

static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + 1e-9 * (double) time.tv_nsec;
}

double
time_calls (Call call, GTensor *const *inputs, gint64 n_calls)
{
  double start = now ();

  for (gint64 i = 0; i < n_calls; i++)
    {
      GTensor *result = run (call, inputs);

      if (result == NULL)
        return -1;
      g_object_unref (result);
    }
  return now () - start;
}
