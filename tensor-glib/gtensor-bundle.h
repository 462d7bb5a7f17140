#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-file-options.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_BUNDLE (gtensor_bundle_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorBundle, gtensor_bundle, GTENSOR, BUNDLE, GObject)

GTENSOR_API
GTensorBundle *gtensor_bundle_new (void);

GTENSOR_API
void gtensor_bundle_insert (GTensorBundle *self, const gchar *name, GTensor *tensor);

GTENSOR_API
GTensor *gtensor_bundle_lookup (GTensorBundle *self, const gchar *name, GError **error);

GTENSOR_API
gchar **gtensor_bundle_get_names (GTensorBundle *self);

GTENSOR_API
GTensorBundle *gtensor_bundle_load (const gchar *path,
                                    GTensorFileOptions *options,
                                    GCancellable *cancellable,
                                    GError **error);

GTENSOR_API
GTensorBundle *gtensor_bundle_load_file (GFile *file,
                                         GTensorFileOptions *options,
                                         GCancellable *cancellable,
                                         GError **error);

GTENSOR_API
GTensorBundle *gtensor_bundle_load_stream (GInputStream *stream,
                                           GTensorFileOptions *options,
                                           GCancellable *cancellable,
                                           GError **error);

GTENSOR_API
GTensorBundle *gtensor_bundle_load_bytes (GBytes *bytes,
                                          GTensorFileOptions *options,
                                          GCancellable *cancellable,
                                          GError **error);

GTENSOR_API
void gtensor_bundle_load_file_async (GFile *file,
                                     GTensorFileOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GTENSOR_API
GTensorBundle *gtensor_bundle_load_file_finish (GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_bundle_load_stream_async (GInputStream *stream,
                                       GTensorFileOptions *options,
                                       GCancellable *cancellable,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data);

GTENSOR_API
GTensorBundle *gtensor_bundle_load_stream_finish (GAsyncResult *result, GError **error);

GTENSOR_API
gboolean gtensor_bundle_save (GTensorBundle *self,
                              const gchar *path,
                              GTensorFileOptions *options,
                              GCancellable *cancellable,
                              GError **error);

GTENSOR_API
gboolean gtensor_bundle_save_file (GTensorBundle *self,
                                   GFile *file,
                                   GTensorFileOptions *options,
                                   GCancellable *cancellable,
                                   GError **error);

GTENSOR_API
gboolean gtensor_bundle_save_stream (GTensorBundle *self,
                                     GOutputStream *stream,
                                     GTensorFileOptions *options,
                                     GCancellable *cancellable,
                                     GError **error);

GTENSOR_API
GBytes *gtensor_bundle_save_bytes (GTensorBundle *self,
                                   GTensorFileOptions *options,
                                   GCancellable *cancellable,
                                   GError **error);

GTENSOR_API
void gtensor_bundle_save_file_async (GTensorBundle *self,
                                     GFile *file,
                                     GTensorFileOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GTENSOR_API
gboolean
gtensor_bundle_save_file_finish (GTensorBundle *self, GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_bundle_save_stream_async (GTensorBundle *self,
                                       GOutputStream *stream,
                                       GTensorFileOptions *options,
                                       GCancellable *cancellable,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data);

GTENSOR_API
gboolean
gtensor_bundle_save_stream_finish (GTensorBundle *self, GAsyncResult *result, GError **error);

G_END_DECLS
