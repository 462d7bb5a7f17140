#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *
gtensor_empty (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *
gtensor_zeros (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *
gtensor_ones (GTensorDataType *data_type, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_full (GTensorDataType *data_type,
                       const gint64 *shape,
                       gsize n_dimensions,
                       const GTensorScalar *value,
                       GError **error);

GTENSOR_API
GTensor *gtensor_empty_like (GTensor *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensor *gtensor_zeros_like (GTensor *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensor *gtensor_ones_like (GTensor *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensor *gtensor_full_like (GTensor *self,
                            GTensorDataType *data_type,
                            const GTensorScalar *value,
                            GError **error);

GTENSOR_API
GTensor *gtensor_eye (
    GTensorDataType *data_type, gint64 n_rows, gint64 n_columns, gint64 offset, GError **error);

GTENSOR_API
GTensor *gtensor_literal_boolean (gboolean value);

GTENSOR_API
GTensor *gtensor_literal_int64 (gint64 value);

GTENSOR_API
GTensor *gtensor_literal_uint64 (guint64 value);

GTENSOR_API
GTensor *gtensor_literal_double (gdouble value);

GTENSOR_API
GTensor *gtensor_literal_number (gdouble value);

GTENSOR_API
GTensor *gtensor_literal_complex (gdouble real, gdouble imag);

GTENSOR_API
GTensor *gtensor_arange (
    GTensorDataType *data_type, gdouble start, gdouble stop, gdouble step, GError **error);

GTENSOR_API
GTensor *gtensor_arange_int64 (
    GTensorDataType *data_type, gint64 start, gint64 stop, gint64 step, GError **error);

GTENSOR_API
GTensor *gtensor_linspace (GTensorDataType *data_type,
                           gdouble start,
                           gdouble stop,
                           gint64 n_values,
                           gboolean endpoint,
                           GError **error);

GTENSOR_API
GTensor *gtensor_linspace_complex (GTensorDataType *data_type,
                                   const GTensorScalar *start,
                                   const GTensorScalar *stop,
                                   gint64 n_values,
                                   gboolean endpoint,
                                   GError **error);

GTENSOR_API
GTensor *gtensor_device_empty (GTensorDevice *self,
                               GTensorDataType *data_type,
                               const gint64 *shape,
                               gsize n_dimensions,
                               GError **error);

GTENSOR_API
GTensor *gtensor_device_zeros (GTensorDevice *self,
                               GTensorDataType *data_type,
                               const gint64 *shape,
                               gsize n_dimensions,
                               GError **error);

GTENSOR_API
GTensor *gtensor_device_ones (GTensorDevice *self,
                              GTensorDataType *data_type,
                              const gint64 *shape,
                              gsize n_dimensions,
                              GError **error);

GTENSOR_API
GTensor *gtensor_device_full (GTensorDevice *self,
                              GTensorDataType *data_type,
                              const gint64 *shape,
                              gsize n_dimensions,
                              const GTensorScalar *value,
                              GError **error);

GTENSOR_API
GTensor *gtensor_device_eye (GTensorDevice *self,
                             GTensorDataType *data_type,
                             gint64 n_rows,
                             gint64 n_columns,
                             gint64 offset,
                             GError **error);

GTENSOR_API
GTensor *gtensor_device_arange (GTensorDevice *self,
                                GTensorDataType *data_type,
                                gdouble start,
                                gdouble stop,
                                gdouble step,
                                GError **error);

GTENSOR_API
GTensor *gtensor_device_arange_int64 (GTensorDevice *self,
                                      GTensorDataType *data_type,
                                      gint64 start,
                                      gint64 stop,
                                      gint64 step,
                                      GError **error);

GTENSOR_API
GTensor *gtensor_device_linspace (GTensorDevice *self,
                                  GTensorDataType *data_type,
                                  gdouble start,
                                  gdouble stop,
                                  gint64 n_values,
                                  gboolean endpoint,
                                  GError **error);

GTENSOR_API
GTensor *gtensor_device_linspace_scalars (GTensorDevice *self,
                                          GTensorDataType *data_type,
                                          const GTensorScalar *start,
                                          const GTensorScalar *stop,
                                          gint64 n_values,
                                          gboolean endpoint,
                                          GError **error);

GTENSOR_API
GTensor *gtensor_logspace (GTensorDataType *data_type,
                           gdouble start,
                           gdouble stop,
                           gint64 n_values,
                           gboolean endpoint,
                           gdouble base,
                           GError **error);

GTENSOR_API
GTensor *gtensor_device_logspace (GTensorDevice *self,
                                  GTensorDataType *data_type,
                                  gdouble start,
                                  gdouble stop,
                                  gint64 n_values,
                                  gboolean endpoint,
                                  gdouble base,
                                  GError **error);

G_END_DECLS
