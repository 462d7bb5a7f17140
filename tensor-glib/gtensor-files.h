#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-file-options.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_load (const gchar *path,
                       GTensorFileOptions *options,
                       GCancellable *cancellable,
                       GError **error);

GTENSOR_API
GTensor *gtensor_load_file (GFile *file,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error);

GTENSOR_API
GTensor *gtensor_load_stream (GInputStream *stream,
                              GTensorFileOptions *options,
                              GCancellable *cancellable,
                              GError **error);

GTENSOR_API
GTensor *gtensor_load_bytes (GBytes *bytes,
                             GTensorFileOptions *options,
                             GCancellable *cancellable,
                             GError **error);

GTENSOR_API
void gtensor_load_file_async (GFile *file,
                              GTensorFileOptions *options,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);

GTENSOR_API
GTensor *gtensor_load_file_finish (GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_load_stream_async (GInputStream *stream,
                                GTensorFileOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GTENSOR_API
GTensor *gtensor_load_stream_finish (GAsyncResult *result, GError **error);

GTENSOR_API
gboolean gtensor_save (GTensor *self,
                       const gchar *path,
                       GTensorFileOptions *options,
                       GCancellable *cancellable,
                       GError **error);

GTENSOR_API
gboolean gtensor_save_file (GTensor *self,
                            GFile *file,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error);

GTENSOR_API
gboolean gtensor_save_stream (GTensor *self,
                              GOutputStream *stream,
                              GTensorFileOptions *options,
                              GCancellable *cancellable,
                              GError **error);

GTENSOR_API
GBytes *gtensor_save_bytes (GTensor *self,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error);

GTENSOR_API
void gtensor_save_file_async (GTensor *self,
                              GFile *file,
                              GTensorFileOptions *options,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);

GTENSOR_API
gboolean gtensor_save_file_finish (GTensor *self, GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_save_stream_async (GTensor *self,
                                GOutputStream *stream,
                                GTensorFileOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

GTENSOR_API
gboolean gtensor_save_stream_finish (GTensor *self, GAsyncResult *result, GError **error);

G_END_DECLS
