#include "command.h"

#include <stdio.h>

static Status
run (gchar **arguments, GError **error)
{
  guint n_threads = gtensor_get_n_threads ();

  printf ("%s  %s, %u thread%s\n", gtensor_device_get_name (gtensor_device_get_cpu ()),
          gtensor_get_instruction_set (), n_threads, n_threads == 1 ? "" : "s");
  return STATUS_SUCCESS;
}

const Command devices_command = {
  .name = "devices",
  .summary = "List the devices that can compute",
  .details =
      "GTENSOR_CPU caps the CPU's instruction set, and GTENSOR_NUM_THREADS sets its threads.",
  .run = run,
};
