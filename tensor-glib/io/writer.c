/* The writer object, which lets a user drive a GtOutputFile one tensor at a time. */

#include "io/output-file.h"

#include <tensor-glib/gtensor-writer.h>

/**
 * SECTION:gtensor-writer
 * @title: GTensorWriter
 * @short_description: Writes a file one tensor at a time
 *
 * A file may list its tensors before their elements, so each is declared first. They are then
 * written in the order of gtensor_writer_get_names(), and only one need be in memory at a time.
 *
 * |[<!-- language="Python" -->
 * writer = GTensor.Writer.open("copy.safetensors", None, None)
 * for name in reader.get_names():
 *     writer.declare(name, reader.get_data_type(name), reader.get_shape(name), [])
 * for name in writer.get_names():
 *     writer.write(name, reader.read(name, None), None)
 * writer.commit(None)
 * ]|
 *
 * A call that is refused for its arguments changes nothing. One that fails while writing, or is
 * cancelled, closes the writer. It needs exclusive use.
 */

/**
 * GTensorWriter:
 *
 * A file of tensors that is being written. One made with no arguments is closed.
 *
 * Since: 1.0
 */
struct _GTensorWriter
{
  GObject parent_instance;
  GtRequest *request;
  /* NULL once it is closed. A call that writes takes it out meanwhile, since a progress handler
   * may call back. */
  GtOutputFile *output;
  gboolean is_closed;
};

G_DEFINE_FINAL_TYPE (GTensorWriter, gtensor_writer, G_TYPE_OBJECT)

static void
gtensor_writer_finalize (GObject *object)
{
  GTensorWriter *self = GTENSOR_WRITER (object);

  g_clear_pointer (&self->output, gt_output_free);
  g_clear_pointer (&self->request, gt_request_free);
  G_OBJECT_CLASS (gtensor_writer_parent_class)->finalize (object);
}

static void
gtensor_writer_class_init (GTensorWriterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_writer_finalize;
}

static void
gtensor_writer_init (GTensorWriter *self)
{
}

static GTensorWriter *
open_place (GtLocation place,
            GTensorFileOptions *options,
            GCancellable *cancellable,
            GError **error)
{
  GT_REQUIRE (gt_is_options_and_cancellable (options, cancellable), NULL);

  GtRequest *request = gt_request_new (place, options, FALSE);
  g_autoptr (GTensorWriter) self = g_object_new (GTENSOR_TYPE_WRITER, NULL);
  GtCall *call = GT_LONG_CALL ("open", cancellable, error);
  GT_ABOUT (call, request->label);

  self->request = request;
  self->output = gt_output_new (call, request);
  return self->output != NULL && gt_output_open (call, self->output) ? g_steal_pointer (&self)
                                                                     : NULL;
}

static const gchar *
label_of (const GTensorWriter *self)
{
  return self->request != NULL ? self->request->label : NULL;
}

static gboolean
check_open (GtCall *call, const GTensorWriter *self)
{
  return self->output != NULL
         || gt_fail_with (
             call, g_error_new (G_IO_ERROR, G_IO_ERROR_CLOSED, "the writer is closed or busy"));
}

/**
 * gtensor_writer_open:
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Starts a file in the format that the options choose, or else the end of @path. Whatever is at
 * @path stays until gtensor_writer_commit() replaces it, as gtensor_save() does.
 *
 * Returns: (transfer full): the writer, or %NULL on error
 *
 * Since: 1.0
 */
GTensorWriter *
gtensor_writer_open (const gchar *path,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (path != NULL, NULL);

  return open_place (GT_AT (path, path), options, cancellable, error);
}

/**
 * gtensor_writer_open_file:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_writer_open() on any file that GIO can write.
 *
 * Returns: (transfer full): the writer, or %NULL on error
 *
 * Since: 1.0
 */
GTensorWriter *
gtensor_writer_open_file (GFile *file,
                          GTensorFileOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GT_REQUIRE (G_IS_FILE (file), NULL);

  return open_place (GT_AT (object, file), options, cancellable, error);
}

/**
 * gtensor_writer_open_stream:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Starts a file on a stream, which need not be able to seek. The options must choose a format.
 *
 * Returns: (transfer full): the writer, or %NULL on error
 *
 * Since: 1.0
 */
GTensorWriter *
gtensor_writer_open_stream (GOutputStream *stream,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error)
{
  GT_REQUIRE (G_IS_OUTPUT_STREAM (stream), NULL);

  return open_place (GT_AT (object, stream), options, cancellable, error);
}

/**
 * gtensor_writer_declare:
 * @self: a #GTensorWriter
 * @name: (nullable): the tensor's name; %NULL or empty for the format's default
 * @data_type: the element type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @dimension_names: (array length=n_dimension_names) (nullable): a name for each axis, unique or
 *   empty; or none
 * @n_dimension_names: the length of @dimension_names
 * @error: return location for a #GError, or %NULL
 *
 * Announces a tensor, and fails if the format can't hold it. The file lists the tensors in the
 * order of these calls, which must all come before the first write.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_writer_declare (GTensorWriter *self,
                        const gchar *name,
                        GTensorDataType *data_type,
                        const gint64 *shape,
                        gsize n_dimensions,
                        const gchar *const *dimension_names,
                        gsize n_dimension_names,
                        GError **error)
{
  GT_REQUIRE (GTENSOR_IS_WRITER (self), FALSE);
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), FALSE);
  GT_REQUIRE (shape != NULL || n_dimensions == 0, FALSE);
  GT_REQUIRE (dimension_names != NULL || n_dimension_names == 0, FALSE);

  GtCall *call = GT_CALL ("declare", error);
  GT_ABOUT (call, label_of (self));
  GtLayout layout;

  return check_open (call, self) && gt_layout_init_shape (call, &layout, shape, n_dimensions)
         && gt_layout_set_names (call, &layout, dimension_names, n_dimension_names)
         && gt_output_declare (call, self->output, name, gt_type_of (data_type), &layout);
}

/**
 * gtensor_writer_get_names:
 * @self: a #GTensorWriter
 *
 * Lists the declared tensors in the order in which they must be written. That is the order of
 * declaring, except that safetensors takes wider types first, which keeps every tensor aligned. A
 * closed writer lists none.
 *
 * Returns: (transfer full): their names
 *
 * Since: 1.0
 */
gchar **
gtensor_writer_get_names (GTensorWriter *self)
{
  g_return_val_if_fail (GTENSOR_IS_WRITER (self), NULL);

  const GPtrArray *queue = self->output != NULL ? gt_output_get_queue (self->output) : NULL;
  guint n_names = queue != NULL ? queue->len : 0;
  gchar **names = g_new0 (gchar *, n_names + 1);

  for (guint i = 0; i < n_names; i++)
    names[i] = g_strdup (gt_output_get_name (self->output, queue->pdata[i]));
  return names;
}

/**
 * gtensor_writer_write:
 * @self: a #GTensorWriter
 * @name: (nullable): the name that it was declared with
 * @tensor: a tensor of the declared type and shape, with any strides
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Writes the next tensor. The writer keeps no hold on it.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_writer_write (GTensorWriter *self,
                      const gchar *name,
                      GTensor *tensor,
                      GCancellable *cancellable,
                      GError **error)
{
  GT_REQUIRE (GTENSOR_IS_WRITER (self), FALSE);
  GT_REQUIRE (GTENSOR_IS_TENSOR (tensor), FALSE);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);

  GtCall *call = GT_LONG_CALL ("write", cancellable, error);
  GT_ABOUT (call, label_of (self));
  g_autoptr (GtOutputFile) output = NULL;

  if (!check_open (call, self) || !gt_check_usable (call, tensor)
      || !gt_output_check_next (call, self->output, name, tensor))
    return FALSE;
  output = g_steal_pointer (&self->output);
  if (gt_output_write (call, output, tensor) && !self->is_closed)
    self->output = g_steal_pointer (&output);
  return !call->failed;
}

/**
 * gtensor_writer_commit:
 * @self: a #GTensorWriter
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Ends the file, puts it in place, and closes the writer. Every declared tensor must have been
 * written.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_writer_commit (GTensorWriter *self, GCancellable *cancellable, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_WRITER (self), FALSE);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);

  GtCall *call = GT_LONG_CALL ("commit", cancellable, error);
  GT_ABOUT (call, label_of (self));
  g_autoptr (GtOutputFile) output = NULL;

  if (!check_open (call, self) || !gt_output_check_next (call, self->output, NULL, NULL))
    return FALSE;
  output = g_steal_pointer (&self->output);
  /* A handler of the last progress signal may close the writer, which discards the file. */
  return gt_output_finish (call, output)
         && (self->is_closed ? check_open (call, self) : gt_sink_commit (call, output->file));
}

/**
 * gtensor_writer_close:
 * @self: a #GTensorWriter
 *
 * Discards a file that hasn't been committed, as dropping the writer does. After a commit it does
 * nothing.
 *
 * Since: 1.0
 */
void
gtensor_writer_close (GTensorWriter *self)
{
  g_return_if_fail (GTENSOR_IS_WRITER (self));

  self->is_closed = TRUE;
  g_clear_pointer (&self->output, gt_output_free);
}
