/* Finds devices among all the back ends. */

#include "backends/gpu/gpus.h"

/**
 * gtensor_device_from_name:
 * @name: `cpu`, or a driver and a number, as in `cuda:0` and `opencl:1`; `cuda` alone is `cuda:0`
 * @error: return location for a #GError, or %NULL
 *
 * Looks up a device. If its driver is missing, %GTENSOR_ERROR_NOT_SUPPORTED says so.
 *
 * Returns: (transfer none): the device, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDevice *
gtensor_device_from_name (const gchar *name, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);

  GTensorDevice *cpu = gtensor_device_get_cpu ();

  return g_str_equal (name, cpu->name) ? cpu : gt_gpus_find (GT_CALL ("from_name", error), name);
}

/**
 * gtensor_device_list:
 * @n_devices: (out) (optional): the length of the result
 *
 * Lists the CPU, then CUDA's GPUs, then OpenCL's devices, with its GPUs first. This loads every
 * driver that is installed.
 *
 * Returns: (array length=n_devices) (transfer container): the devices
 *
 * Since: 1.0
 */
GTensorDevice **
gtensor_device_list (gsize *n_devices)
{
  GPtrArray *devices = g_ptr_array_new ();

  g_ptr_array_add (devices, gtensor_device_get_cpu ());
  gt_gpus_list (devices);
  if (n_devices != NULL)
    *n_devices = devices->len;
  return (GTensorDevice **) g_ptr_array_free (devices, FALSE);
}
