/* The reader object, and the ways to open one. reader-listing.c tells what its file holds, and
 * reader-tensors.c reads the tensors. */

#include "io/reader.h"

#include "io/streams/room.h"
#include "runtime/task.h"

/**
 * SECTION:gtensor-reader
 * @title: GTensorReader
 * @short_description: Lists a file, and reads one tensor at a time
 *
 * Opening a `.npy`, `.npz`, safetensors or IDX file reads only its headers, and checks them. A
 * gzipped file, or a stream that can't seek, is kept in memory instead.
 *
 * A reader may be used from several threads; its reads take turns.
 */

/**
 * GTensorReader:
 *
 * An open file of tensors. One made with no arguments is closed and lists nothing.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorReader, gtensor_reader, G_TYPE_OBJECT)

static void
gtensor_reader_finalize (GObject *object)
{
  GTensorReader *self = GTENSOR_READER (object);

  gt_input_free (self->input);
  g_free (self->label);
  g_clear_object (&self->options);
  pthread_mutex_destroy (&self->lock);
  g_mutex_clear (&self->users_lock);
  G_OBJECT_CLASS (gtensor_reader_parent_class)->finalize (object);
}

static void
gtensor_reader_class_init (GTensorReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_reader_finalize;
}

static void
gtensor_reader_init (GTensorReader *self)
{
  pthread_mutexattr_t attributes;

  self->input = g_new0 (GtInputFile, 1);
  self->input->catalog = gt_catalog_new ();
  self->is_closed = TRUE;
  pthread_mutexattr_init (&attributes);
  pthread_mutexattr_settype (&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init (&self->lock, &attributes);
  pthread_mutexattr_destroy (&attributes);
  g_mutex_init (&self->users_lock);
}

/* The functions that list names have no way to fail, so opening makes sure of room for them. */
static gboolean
check_room_to_list (GtCall *call, const GtCatalog *catalog)
{
  /* A pointer and the least that malloc() gives. */
  const gsize overhead = 48;
  gchar **const heading[] = { catalog->heading.names, catalog->heading.units,
                              catalog->heading.titles };
  GHashTableIter items;
  gpointer key;
  gsize size = 0;

  for (guint i = 0; i < catalog->entries->len; i++)
    size += overhead + GT_ENTRY_NAME_BYTES ((const GtEntry *) catalog->entries->pdata[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (heading); i++)
    for (gchar **text = heading[i]; text != NULL && *text != NULL; text++)
      size += overhead + strlen (*text);
  for (g_hash_table_iter_init (&items, catalog->metadata);
       g_hash_table_iter_next (&items, &key, NULL);)
    size += overhead + strlen (key);
  return gt_check_room_for_item (call, 0, (gint64) size);
}

static gpointer
open_request (GtCall *call, gpointer data)
{
  const GtRequest *request = data;
  GT_ABOUT (call, request->label);
  g_autoptr (GtInputFile) input = gt_input_open (call, request);
  GTensorReader *self;

  if (input == NULL || !check_room_to_list (call, input->catalog))
    return NULL;

  self = g_object_new (GTENSOR_TYPE_READER, NULL);
  gt_input_free (self->input);
  self->input = g_steal_pointer (&input);
  self->label = g_strdup (request->label);
  self->is_closed = FALSE;
  g_set_object (&self->options, request->options);
  return self;
}

static const GtTaskKind open_task = { "open", open_request, (GDestroyNotify) gt_request_free,
                                      g_object_unref };

static GTensorReader *
open_now (GtLocation place, GTensorFileOptions *options, GCancellable *cancellable, GError **error)
{
  GT_REQUIRE (gt_is_options_and_cancellable (options, cancellable), NULL);

  g_autoptr (GtRequest) request = gt_request_new (place, options, FALSE);

  return open_request (GT_LONG_CALL ("open", cancellable, error), request);
}

/**
 * gtensor_reader_open:
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Opens a file and lists it. The format is told from the content. The options report the progress
 * of each later read.
 *
 * Returns: (transfer full): the reader, or %NULL on error
 *
 * Since: 1.0
 */
GTensorReader *
gtensor_reader_open (const gchar *path,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (path != NULL, NULL);

  return open_now (GT_AT (path, path), options, cancellable, error);
}

/**
 * gtensor_reader_open_file:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_reader_open() on any file that GIO can read.
 *
 * Returns: (transfer full): the reader, or %NULL on error
 *
 * Since: 1.0
 */
GTensorReader *
gtensor_reader_open_file (GFile *file,
                          GTensorFileOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GT_REQUIRE (G_IS_FILE (file), NULL);

  return open_now (GT_AT (object, file), options, cancellable, error);
}

/**
 * gtensor_reader_open_stream:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_reader_open() on a stream, from where it stands. The stream is the reader's to use
 * until that is closed.
 *
 * Returns: (transfer full): the reader, or %NULL on error
 *
 * Since: 1.0
 */
GTensorReader *
gtensor_reader_open_stream (GInputStream *stream,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error)
{
  GT_REQUIRE (G_IS_INPUT_STREAM (stream), NULL);

  return open_now (GT_AT (object, stream), options, cancellable, error);
}

/**
 * gtensor_reader_open_bytes:
 * @bytes: the content of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_reader_open() on a file that is in memory, without copying it.
 *
 * Returns: (transfer full): the reader, or %NULL on error
 *
 * Since: 1.0
 */
GTensorReader *
gtensor_reader_open_bytes (GBytes *bytes,
                           GTensorFileOptions *options,
                           GCancellable *cancellable,
                           GError **error)
{
  GT_REQUIRE (bytes != NULL, NULL);

  return open_now (GT_AT (bytes, bytes), options, cancellable, error);
}

/**
 * gtensor_reader_open_file_async:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_reader_open_file() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_reader_open_file_async (GFile *file,
                                GTensorFileOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (gt_is_options_and_cancellable (options, cancellable));

  gt_task_start (&open_task, NULL, gt_request_new (GT_AT (object, file), options, TRUE), NULL,
                 cancellable, callback, user_data);
}

/**
 * gtensor_reader_open_file_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_reader_open_file_async().
 *
 * Returns: (transfer full): the reader, or %NULL on error
 *
 * Since: 1.0
 */
GTensorReader *
gtensor_reader_open_file_finish (GAsyncResult *result, GError **error)
{
  GT_REQUIRE (gt_task_is_valid (&open_task, result), NULL);

  return gt_task_finish (result, error);
}

const GtEntry *
gt_reader_find (GtCall *call, GTensorReader *self, const gchar *name)
{
  GT_ABOUT (call, self->label);

  return gt_catalog_find (call, self->input->catalog, name);
}
