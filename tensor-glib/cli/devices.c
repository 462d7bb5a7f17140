/* `gtensor devices`: lists the CPU and the GPUs, and says why any GPU can't be used. */

#include "command.h"

#include <stdio.h>
#include <string.h>

static void
print_gpu (GTensorDevice *device)
{
  g_autofree gchar *memory =
      g_format_size_full (gtensor_device_get_memory_size (device), G_FORMAT_SIZE_IEC_UNITS);

  printf ("%s  %s, %s,", gtensor_device_get_name (device), gtensor_device_get_description (device),
          memory);
  for (GTensorValueType type = GTENSOR_VALUE_TYPE_BOOLEAN; type <= GTENSOR_VALUE_TYPE_COMPLEX128;
       type++)
    if (gtensor_device_supports (device, gtensor_data_type_from_value_type (type)))
      printf (" %s", gtensor_data_type_get_name (gtensor_data_type_from_value_type (type)));
  putchar ('\n');
}

/* A GPU that can't be used isn't listed, but it has a name, and asking for that gives the
 * reason. */
static void
explain_unusable (const gchar *driver)
{
  for (guint index = 0;; index++)
    {
      g_autofree gchar *name = g_strdup_printf ("%s:%u", driver, index);
      g_autoptr (GError) error = NULL;

      if (gtensor_device_from_name (name, &error) != NULL)
        continue;
      if (strstr (error->message, "can't be used: ") == NULL)
        return;
      g_printerr ("%s\n", strstr (error->message, driver));
      /* With no room to load the driver, every number gets this answer. */
      if (error->code == GTENSOR_ERROR_NO_MEMORY)
        return;
    }
}

static Status
run (gchar **arguments, GError **error)
{
  guint n_threads = gtensor_get_n_threads ();
  gsize n_devices;
  g_autofree GTensorDevice **devices = gtensor_device_list (&n_devices);

  printf ("%s  %s, %u thread%s\n", gtensor_device_get_name (gtensor_device_get_cpu ()),
          gtensor_get_instruction_set (), n_threads, n_threads == 1 ? "" : "s");
  for (gsize i = 1; i < n_devices; i++)
    print_gpu (devices[i]);
  (void) fflush (stdout);
  explain_unusable ("cuda");
  explain_unusable ("opencl");
  return STATUS_SUCCESS;
}

const Command devices_command = {
  .name = "devices",
  .summary = "List the devices that can compute",
  .details =
      "GTENSOR_CPU caps the CPU's instruction set, and GTENSOR_NUM_THREADS sets its threads.",
  .run = run,
};
