#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <glib-object.h>
#include <tensor-glib/gtensor-version.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_DEVICE (gtensor_device_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorDevice, gtensor_device, GTENSOR, DEVICE, GObject)

GTENSOR_API
GTensorDevice *gtensor_device_get_cpu (void);

GTENSOR_API
GTensorDevice *gtensor_device_from_name (const gchar *name, GError **error);

GTENSOR_API
const gchar *gtensor_device_get_name (GTensorDevice *self);

GTENSOR_API
gboolean gtensor_device_equal (GTensorDevice *self, GTensorDevice *other);

G_END_DECLS
