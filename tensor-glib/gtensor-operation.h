#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-data-type.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_OPERATION (gtensor_operation_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorOperation, gtensor_operation, GTENSOR, OPERATION, GObject)

GTENSOR_API
gchar **gtensor_operation_list_names (void);

GTENSOR_API
GTensorOperation *gtensor_operation_from_name (const gchar *name, GError **error);

GTENSOR_API
const gchar *gtensor_operation_get_name (GTensorOperation *self);

GTENSOR_API
guint gtensor_operation_get_arity (GTensorOperation *self);

GTENSOR_API
gboolean gtensor_operation_computes_in (GTensorOperation *self, GTensorDataType *data_type);

GTENSOR_API
gdouble gtensor_operation_get_error_bound (GTensorOperation *self, GTensorDataType *data_type);

G_END_DECLS
