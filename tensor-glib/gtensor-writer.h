#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-file-options.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_WRITER (gtensor_writer_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorWriter, gtensor_writer, GTENSOR, WRITER, GObject)

GTENSOR_API
GTensorWriter *gtensor_writer_open (const gchar *path,
                                    GTensorFileOptions *options,
                                    GCancellable *cancellable,
                                    GError **error);

GTENSOR_API
GTensorWriter *gtensor_writer_open_file (GFile *file,
                                         GTensorFileOptions *options,
                                         GCancellable *cancellable,
                                         GError **error);

GTENSOR_API
GTensorWriter *gtensor_writer_open_stream (GOutputStream *stream,
                                           GTensorFileOptions *options,
                                           GCancellable *cancellable,
                                           GError **error);

GTENSOR_API
gboolean gtensor_writer_declare (GTensorWriter *self,
                                 const gchar *name,
                                 GTensorDataType *data_type,
                                 const gint64 *shape,
                                 gsize n_dimensions,
                                 const gchar *const *dimension_names,
                                 gsize n_dimension_names,
                                 GError **error);

GTENSOR_API
gboolean gtensor_writer_write (GTensorWriter *self,
                               const gchar *name,
                               GTensor *tensor,
                               GCancellable *cancellable,
                               GError **error);

GTENSOR_API
gchar **gtensor_writer_get_names (GTensorWriter *self);

GTENSOR_API
gboolean gtensor_writer_commit (GTensorWriter *self, GCancellable *cancellable, GError **error);

GTENSOR_API
void gtensor_writer_close (GTensorWriter *self);

G_END_DECLS
