#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_copy (GTensor *self, GTensorOrder order, GError **error);

GTENSOR_API
GTensor *gtensor_astype (GTensor *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
gboolean gtensor_fill (GTensor *self, const GTensorScalar *value, GError **error);

GTENSOR_API
gboolean gtensor_assign (GTensor *self, GTensor *source, GError **error);

GTENSOR_API
GTensor *gtensor_to_device (GTensor *self, GTensorDevice *device, GError **error);

G_END_DECLS
