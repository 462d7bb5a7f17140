#include "io/reader.h"

#include "core/scope.h"
#include "io/input-file.h"
#include "io/streams/room.h"
#include "runtime/task.h"
#include "runtime/worker.h"

#include <pthread.h>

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
struct _GTensorReader
{
  GObject parent_instance;
  GtInputFile *input;
  gchar *label;
  GTensorFileOptions *options;

  /* Held while the file is in use. It is recursive since a progress handler may call back. */
  pthread_mutex_t lock;
  gboolean is_reading;
  /* The reads that keep the file open, which include those that wait their turn. */
  GMutex users_lock;
  guint n_users;
  gboolean is_closed;
};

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
  gt_source_watch (input->file, NULL);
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
open_now (GtRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (GtRequest) owned = request;

  return open_request (GT_LONG_CALL ("open", cancellable, error), owned);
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
  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail (options == NULL || GTENSOR_IS_FILE_OPTIONS (options), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  return open_now (gt_request_for_path (path, options), cancellable, error);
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
  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (options == NULL || GTENSOR_IS_FILE_OPTIONS (options), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  return open_now (gt_request_new (file, options), cancellable, error);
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
  g_return_val_if_fail (G_IS_INPUT_STREAM (stream), NULL);
  g_return_val_if_fail (options == NULL || GTENSOR_IS_FILE_OPTIONS (options), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  return open_now (gt_request_new (stream, options), cancellable, error);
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
  g_return_val_if_fail (bytes != NULL, NULL);
  g_return_val_if_fail (options == NULL || GTENSOR_IS_FILE_OPTIONS (options), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  return open_now (gt_request_for_bytes (bytes, options), cancellable, error);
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
  g_return_if_fail (options == NULL || GTENSOR_IS_FILE_OPTIONS (options));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  gt_task_start (&open_task, NULL, gt_request_new_async (file, options), NULL, cancellable,
                 callback, user_data);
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
  g_return_val_if_fail (result != NULL, NULL);

  g_return_val_if_fail (gt_task_is_valid (&open_task, result), NULL);

  return gt_task_finish (result, error);
}

/**
 * gtensor_reader_get_format:
 * @self: a #GTensorReader
 *
 * Tells which format the file turned out to have.
 *
 * Returns: the format
 *
 * Since: 1.0
 */
GTensorFormat
gtensor_reader_get_format (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), 0);

  return self->input->format != NULL ? self->input->format->id : GTENSOR_FORMAT_AUTO;
}

/**
 * gtensor_reader_is_archive:
 * @self: a #GTensorReader
 *
 * Tells a format that holds any number of named tensors from one that holds a single tensor.
 *
 * Returns: %TRUE for the former
 *
 * Since: 1.0
 */
gboolean
gtensor_reader_is_archive (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), FALSE);

  return self->input->format != NULL
         && (self->input->format->default_name != NULL || self->input->catalog->entries->len > 1);
}

/**
 * gtensor_reader_get_names:
 * @self: a #GTensorReader
 *
 * Lists the tensors, with those that can't be read. In a format without names, the one name is
 * empty.
 *
 * Returns: (transfer full): their names, in the file's order
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_names (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  const GPtrArray *entries = self->input->catalog->entries;
  gchar **names = g_new0 (gchar *, entries->len + 1);

  for (guint i = 0; i < entries->len; i++)
    names[i] = g_strdup (((GtEntry *) entries->pdata[i])->name);
  return names;
}

static const GtEntry *
find (GtCall *call, GTensorReader *self, const gchar *name)
{
  GT_ABOUT (call, self->label);

  return gt_catalog_find (call, self->input->catalog, name);
}

/**
 * gtensor_reader_get_data_type:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's element type. For one that can't be read, such as pickled objects or a table
 * with a column of text, the error says why.
 *
 * Returns: (transfer none): the type, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_reader_get_data_type (GTensorReader *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("get_data_type", error);
  const GtEntry *entry = find (call, self, name);
  GT_ABOUT (call, self->label);

  return entry != NULL && gt_input_check_entry (call, entry) ? gt_type_object (entry->type) : NULL;
}

/**
 * gtensor_reader_get_shape:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @n_dimensions: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's shape, even if its type can't be read.
 *
 * Returns: (array length=n_dimensions) (transfer none): the length of each axis, or %NULL on error
 *
 * Since: 1.0
 */
const gint64 *
gtensor_reader_get_shape (GTensorReader *self,
                          const gchar *name,
                          gsize *n_dimensions,
                          GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  const GtEntry *entry = find (GT_CALL ("get_shape", error), self, name);

  if (n_dimensions != NULL)
    *n_dimensions = entry != NULL ? entry->rank : 0;
  return entry != NULL ? entry->shape : NULL;
}

/**
 * gtensor_reader_get_dimension_names:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's dimension names.
 *
 * Returns: (transfer full): a name for each axis, which is empty where it has none, or %NULL on
 *   error
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_dimension_names (GTensorReader *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("get_dimension_names", error);
  const GtEntry *entry = find (call, self, name);

  return entry != NULL && gt_check_room_for_item (call, 0, GT_ENTRY_NAME_BYTES (entry))
             ? g_strdupv (entry->names)
             : NULL;
}

const GtHeading *
gt_reader_get_heading (GTensorReader *self)
{
  return &self->input->catalog->heading;
}

/**
 * gtensor_reader_get_metadata_keys:
 * @self: a #GTensorReader
 *
 * Lists the file's metadata, without the items that carry dimension names.
 *
 * Returns: (transfer full): the keys, sorted
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_metadata_keys (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  g_autoptr (GArray) keys = gt_metadata_list_keys (self->input->catalog->metadata);

  g_array_sort (keys, gt_metadata_compare_keys);
  return g_strdupv (&g_array_index (keys, gchar *, 0));
}

/**
 * gtensor_reader_get_metadata:
 * @self: a #GTensorReader
 * @key: the name of an item
 *
 * Gives an item of the file's metadata.
 *
 * Returns: (nullable): its text, or %NULL if there is none
 *
 * Since: 1.0
 */
const gchar *
gtensor_reader_get_metadata (GTensorReader *self, const gchar *key)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return g_hash_table_lookup (self->input->catalog->metadata, key);
}

/* One read or mapping. If it has an entry, it keeps the file open until it is done. */
typedef struct
{
  GTensorReader *reader;
  const GtEntry *entry;
  GtProgress *progress;
} Use;

static Use *
begin_use (GtCall *call, GTensorReader *self, const gchar *name)
{
  const GtEntry *entry = find (call, self, name);
  GT_ABOUT (call, self->label);
  Use *use = g_new0 (Use, 1);

  use->reader = g_object_ref (self);
  g_mutex_lock (&self->users_lock);
  use->entry = self->is_closed ? NULL : entry;
  self->n_users += use->entry != NULL;
  g_mutex_unlock (&self->users_lock);
  if (use->entry == NULL)
    gt_fail_with (call, g_error_new (G_IO_ERROR, G_IO_ERROR_CLOSED, "the reader is closed"));
  return use;
}

static void
leave (GTensorReader *self, guint n_users, gboolean closes)
{
  g_mutex_lock (&self->users_lock);
  self->n_users -= n_users;
  self->is_closed |= closes;
  if (self->is_closed && self->n_users == 0)
    gt_input_close (self->input);
  g_mutex_unlock (&self->users_lock);
}

static void
end_use (Use *use)
{
  leave (use->reader, use->entry != NULL, FALSE);
  gt_progress_free (use->progress);
  g_object_unref (use->reader);
  g_free (use);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Use, end_use)

/* Takes the reader's lock, unless the call fails or is cancelled while another read has it. */
static gboolean
wait_for_turn (GtCall *call, GTensorReader *self)
{
  while (gt_check_not_cancelled (call))
    {
      struct timespec deadline = gt_get_wait_deadline ();

      if (pthread_mutex_timedlock (&self->lock, &deadline) == 0)
        return TRUE;
    }
  return FALSE;
}

static gpointer
read_entry (GtCall *call, gpointer data)
{
  const Use *use = data;
  GTensorReader *self = use->reader;
  GT_ABOUT (call, self->label);
  GTensor *tensor = NULL;

  if (!wait_for_turn (call, self))
    return NULL;
  if (self->is_reading)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "a progress handler can't read from the same reader");
  else
    {
      self->is_reading = TRUE;
      gt_progress_expect (use->progress, gt_entry_count_bytes (use->entry));
      gt_source_watch (self->input->file, use->progress);
      tensor = gt_input_read (call, self->input, use->entry, FALSE);
      gt_source_watch (self->input->file, NULL);
      self->is_reading = FALSE;
    }
  pthread_mutex_unlock (&self->lock);

  gt_progress_complete (call, use->progress);
  return gt_finish (call, tensor);
}

static const GtTaskKind read_task = { "read", read_entry, (GDestroyNotify) end_use,
                                      g_object_unref };

/**
 * gtensor_reader_read:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Reads one tensor into mutable memory of its own.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_read (GTensorReader *self,
                     const gchar *name,
                     GCancellable *cancellable,
                     GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("read", cancellable, error);
  g_autoptr (Use) use = begin_use (call, self, name);

  use->progress = gt_progress_new (self->options, FALSE);
  return read_entry (call, use);
}

/**
 * gtensor_reader_read_async:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_reader_read() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_reader_read_async (GTensorReader *self,
                           const gchar *name,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_READER (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  GError *error = NULL;
  Use *use = begin_use (GT_CALL ("read", &error), self, name);

  use->progress = gt_progress_new (self->options, TRUE);
  gt_task_start (&read_task, self, use, error, cancellable, callback, user_data);
}

/**
 * gtensor_reader_read_finish:
 * @self: a #GTensorReader
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_reader_read_async(). The tensor joins the scope that is open now.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_read_finish (GTensorReader *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);
  g_return_val_if_fail (result != NULL, NULL);

  g_return_val_if_fail (gt_task_is_valid (&read_task, result), NULL);

  GTensor *tensor = gt_task_finish (result, error);

  if (tensor != NULL)
    gt_scope_adopt (tensor);
  return tensor;
}

/**
 * gtensor_reader_map:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives an immutable tensor over the file itself, whose pages are read only when they are touched.
 * It stays valid after the reader is closed. The mapping is private and copy-on-write, so nothing
 * done to the memory reaches the file. A `.npz` member's checksum isn't checked.
 *
 * This is unsafe if another program may shrink the file: touching what is gone kills the process.
 * A save by this library is safe, unless it is another process's and has to overwrite the file in
 * place, as for a file that is bind-mounted.
 *
 * It needs a local file or bytes, and elements that are stored uncompressed in the machine's byte
 * order. Anything else gives %GTENSOR_ERROR_NOT_SUPPORTED.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_reader_map (GTensorReader *self, const gchar *name, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("map", error);
  g_autoptr (Use) use = begin_use (call, self, name);
  GT_ABOUT (call, self->label);
  GTensor *tensor;

  if (!wait_for_turn (call, self))
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
    return NULL;
  tensor = gt_input_map (call, self->input, use->entry);
  pthread_mutex_unlock (&self->lock);
  return tensor;
}

/**
 * gtensor_reader_close:
 * @self: a #GTensorReader
 *
 * Lets go of the file, as dropping the reader does. Reads that are under way finish first, and
 * later ones fail with %G_IO_ERROR_CLOSED. The listing can still be read.
 *
 * Since: 1.0
 */
void
gtensor_reader_close (GTensorReader *self)
{
  g_return_if_fail (GTENSOR_IS_READER (self));

  leave (self, 0, TRUE);
}
