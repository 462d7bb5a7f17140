#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-data-type.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_SCALAR (gtensor_scalar_get_type ())
GTENSOR_API
GType gtensor_scalar_get_type (void) G_GNUC_CONST;

GTENSOR_API
GTensorScalar *gtensor_scalar_from_boolean (gboolean value);

GTENSOR_API
GTensorScalar *gtensor_scalar_from_int64 (gint64 value);

GTENSOR_API
GTensorScalar *gtensor_scalar_from_uint64 (guint64 value);

GTENSOR_API
GTensorScalar *gtensor_scalar_from_double (gdouble value);

GTENSOR_API
GTensorScalar *gtensor_scalar_from_complex (gdouble real, gdouble imag);

GTENSOR_API
GTensorScalar *
gtensor_scalar_from_string (GTensorDataType *data_type, const gchar *text, GError **error);

GTENSOR_API
GTensorScalar *gtensor_scalar_copy (const GTensorScalar *self);

GTENSOR_API
void gtensor_scalar_free (GTensorScalar *self);

GTENSOR_API
GTensorDataType *gtensor_scalar_get_data_type (const GTensorScalar *self);

GTENSOR_API
gboolean gtensor_scalar_get_boolean (const GTensorScalar *self);

GTENSOR_API
gint64 gtensor_scalar_get_int64 (const GTensorScalar *self);

GTENSOR_API
guint64 gtensor_scalar_get_uint64 (const GTensorScalar *self);

GTENSOR_API
gdouble gtensor_scalar_get_double (const GTensorScalar *self);

GTENSOR_API
gdouble gtensor_scalar_get_imag (const GTensorScalar *self);

GTENSOR_API
gboolean gtensor_scalar_equal (const GTensorScalar *self, const GTensorScalar *other);

GTENSOR_API
gchar *gtensor_scalar_to_string (const GTensorScalar *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GTensorScalar, gtensor_scalar_free)

G_END_DECLS
