#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-file-options.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_READER (gtensor_reader_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorReader, gtensor_reader, GTENSOR, READER, GObject)

GTENSOR_API
GTensorReader *gtensor_reader_open (const gchar *path,
                                    GTensorFileOptions *options,
                                    GCancellable *cancellable,
                                    GError **error);

GTENSOR_API
GTensorReader *gtensor_reader_open_file (GFile *file,
                                         GTensorFileOptions *options,
                                         GCancellable *cancellable,
                                         GError **error);

GTENSOR_API
GTensorReader *gtensor_reader_open_stream (GInputStream *stream,
                                           GTensorFileOptions *options,
                                           GCancellable *cancellable,
                                           GError **error);

GTENSOR_API
GTensorReader *gtensor_reader_open_bytes (GBytes *bytes,
                                          GTensorFileOptions *options,
                                          GCancellable *cancellable,
                                          GError **error);

GTENSOR_API
void gtensor_reader_open_file_async (GFile *file,
                                     GTensorFileOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GTENSOR_API
GTensorReader *gtensor_reader_open_file_finish (GAsyncResult *result, GError **error);

GTENSOR_API
GTensorFormat gtensor_reader_get_format (GTensorReader *self);

GTENSOR_API
gchar **gtensor_reader_get_names (GTensorReader *self);

GTENSOR_API
GTensorDataType *
gtensor_reader_get_data_type (GTensorReader *self, const gchar *name, GError **error);

GTENSOR_API
const gint64 *gtensor_reader_get_shape (GTensorReader *self,
                                        const gchar *name,
                                        gsize *n_dimensions,
                                        GError **error);

GTENSOR_API
gchar **gtensor_reader_get_dimension_names (GTensorReader *self, const gchar *name, GError **error);

GTENSOR_API
gchar **gtensor_reader_get_column_names (GTensorReader *self);

GTENSOR_API
gchar **gtensor_reader_get_column_units (GTensorReader *self);

GTENSOR_API
gchar **gtensor_reader_get_titles (GTensorReader *self);

GTENSOR_API
gchar **gtensor_reader_get_metadata_keys (GTensorReader *self);

GTENSOR_API
const gchar *gtensor_reader_get_metadata (GTensorReader *self, const gchar *key);

GTENSOR_API
GTensor *gtensor_reader_read (GTensorReader *self,
                              const gchar *name,
                              GCancellable *cancellable,
                              GError **error);

GTENSOR_API
void gtensor_reader_read_async (GTensorReader *self,
                                const gchar *name,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GTENSOR_API
GTensor *gtensor_reader_read_finish (GTensorReader *self, GAsyncResult *result, GError **error);

GTENSOR_API
GTensor *gtensor_reader_map (GTensorReader *self, const gchar *name, GError **error);

GTENSOR_API
void gtensor_reader_close (GTensorReader *self);

GTENSOR_API
gboolean gtensor_reader_is_archive (GTensorReader *self);

G_END_DECLS
