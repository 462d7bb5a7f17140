#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_from_data (GTensorDataType *data_type,
                            const void *data,
                            gsize size,
                            const gint64 *shape,
                            gsize n_dimensions,
                            GError **error);

GTENSOR_API
GTensor *gtensor_from_bytes (GTensorDataType *data_type,
                             GBytes *data,
                             const gint64 *shape,
                             gsize n_dimensions,
                             GError **error);

GTENSOR_API
GTensor *gtensor_from_floats (
    const gfloat *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_from_doubles (
    const gdouble *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_from_int64s (
    const gint64 *values, gsize n_values, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GBytes *gtensor_to_bytes (GTensor *self, GTensorOrder order, GError **error);

GTENSOR_API
gfloat *gtensor_to_floats (GTensor *self, gsize *n_values, GError **error);

GTENSOR_API
gdouble *gtensor_to_doubles (GTensor *self, gsize *n_values, GError **error);

GTENSOR_API
gint64 *gtensor_to_int64s (GTensor *self, gsize *n_values, GError **error);

GTENSOR_API
GTensorScalar *
gtensor_get_element (GTensor *self, const gint64 *indices, gsize n_indices, GError **error);

GTENSOR_API
gboolean gtensor_set_element (GTensor *self,
                              const gint64 *indices,
                              gsize n_indices,
                              const GTensorScalar *value,
                              GError **error);

GTENSOR_API
GTensorScalar *gtensor_to_scalar (GTensor *self, GError **error);

GTENSOR_API
gchar *gtensor_to_string (GTensor *self);

G_END_DECLS
