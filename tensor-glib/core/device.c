/* The class GTensorDevice, and the CPU's instance. backends/devices.c finds the other devices. */

#include "core/device.h"

#include <unistd.h>

/**
 * SECTION:gtensor-device
 * @title: GTensorDevice
 * @short_description: Where a tensor lives
 *
 * A device holds a tensor's memory and computes its operations. It is the CPU, or a GPU that
 * CUDA or OpenCL drives. Tensors are made on the CPU, unless by a device's own functions such as
 * gtensor_device_zeros(), and gtensor_to_device() moves them. A result is on the device of its
 * operands, which must all be on one; a literal goes with any.
 *
 * A GPU queues its work, and a call that reads elements waits for it. No driver is loaded until a
 * GPU is asked for.
 */

/**
 * GTensorDevice:
 *
 * A place for tensors. One made with no arguments is the CPU.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorDevice, gtensor_device, G_TYPE_OBJECT)

enum
{
  PROP_NAME = 1,
};

static void
gtensor_device_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id == PROP_NAME)
    g_value_set_string (value, GTENSOR_DEVICE (object)->name);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
gtensor_device_class_init (GTensorDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = gtensor_device_get_property;

  /**
   * GTensorDevice:name:
   *
   * The name that gtensor_device_from_name() takes.
   *
   * Since: 1.0
   */
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_NAME,
      g_param_spec_string ("name", NULL, NULL, "cpu", G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gtensor_device_init (GTensorDevice *self)
{
  self->name = "cpu";
  self->description = "CPU";
  self->memory_size = MAX ((gint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE), 0);
  self->types = (1U << GT_N_TYPES) - 1;
  self->backend = &gt_cpu_backend;
  self->is_cpu = TRUE;
}

GTensorDevice *
gt_device_new (const gchar *name, const GtBackend *backend)
{
  GTensorDevice *self = g_object_new (GTENSOR_TYPE_DEVICE, NULL);

  self->name = self->description = name;
  self->backend = backend;
  self->is_cpu = FALSE;
  return self;
}

/**
 * gtensor_device_get_cpu:
 *
 * Gives the device that tensors are made on.
 *
 * Returns: (transfer none): the CPU
 *
 * Since: 1.0
 */
GTensorDevice *
gtensor_device_get_cpu (void)
{
  static GTensorDevice *cpu;

  if (g_once_init_enter (&cpu))
    g_once_init_leave (&cpu, g_object_new (GTENSOR_TYPE_DEVICE, NULL));
  return cpu;
}

/**
 * gtensor_device_get_name:
 * @self: a #GTensorDevice
 *
 * Gives the name that gtensor_device_from_name() takes.
 *
 * Returns: the name
 *
 * Since: 1.0
 */
const gchar *
gtensor_device_get_name (GTensorDevice *self)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);

  return self->name;
}

/**
 * gtensor_device_equal:
 * @self: a #GTensorDevice
 * @other: (nullable): the device to compare with
 *
 * Tells whether two objects stand for one device.
 *
 * Returns: whether they do
 *
 * Since: 1.0
 */
gboolean
gtensor_device_equal (GTensorDevice *self, GTensorDevice *other)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), FALSE);
  g_return_val_if_fail (other == NULL || GTENSOR_IS_DEVICE (other), FALSE);

  return other != NULL && g_str_equal (self->name, other->name);
}

/**
 * gtensor_device_get_description:
 * @self: a #GTensorDevice
 *
 * Gives what the driver calls the hardware, to show to people.
 *
 * Returns: the description
 *
 * Since: 1.0
 */
const gchar *
gtensor_device_get_description (GTensorDevice *self)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), NULL);

  return self->description;
}

/**
 * gtensor_device_get_memory_size:
 * @self: a #GTensorDevice
 *
 * Gives the size of the device's memory, used or not.
 *
 * Returns: the size in bytes
 *
 * Since: 1.0
 */
guint64
gtensor_device_get_memory_size (GTensorDevice *self)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), 0);

  return self->memory_size;
}

/**
 * gtensor_device_supports:
 * @self: a #GTensorDevice
 * @data_type: the element type
 *
 * Tells whether tensors on the device can have a type. No GPU has the complex ones, and some lack
 * f64.
 *
 * Returns: whether they can
 *
 * Since: 1.0
 */
gboolean
gtensor_device_supports (GTensorDevice *self, GTensorDataType *data_type)
{
  g_return_val_if_fail (GTENSOR_IS_DEVICE (self), FALSE);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), FALSE);

  return gt_check_device_has (GT_CALL ("supports", NULL), self, gt_type_of (data_type));
}

/**
 * gtensor_device_synchronize:
 * @self: a #GTensorDevice
 * @error: return location for a #GError, or %NULL
 *
 * Waits until the device has done all the work that is queued, as timing it needs. A call that
 * reads elements waits by itself.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_device_synchronize (GTensorDevice *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_DEVICE (self), FALSE);

  return self->is_cpu || self->backend->synchronize (GT_CALL ("synchronize", error), self);
}
