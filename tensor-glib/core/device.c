#include "core/device.h"

/**
 * SECTION:gtensor-device
 * @title: GTensorDevice
 * @short_description: Where a tensor lives
 *
 * A device holds a tensor's memory and computes its operations. The CPU is the only one.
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
  self->backend = &gt_cpu_backend;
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
 * gtensor_device_from_name:
 * @name: the name of a device: `cpu`
 * @error: return location for a #GError, or %NULL
 *
 * Looks up a device.
 *
 * Returns: (transfer none): the device, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDevice *
gtensor_device_from_name (const gchar *name, GError **error)
{
  g_return_val_if_fail (name != NULL, NULL);

  GTensorDevice *cpu = gtensor_device_get_cpu ();

  if (!g_str_equal (name, cpu->name))
    return gt_fail_null (GT_CALL ("from_name", error), NOT_SUPPORTED,
                         "there is no device '%s' (known: %s)", name, cpu->name);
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
