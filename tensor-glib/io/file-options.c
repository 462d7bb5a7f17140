/* The options object, and the options that aren't particular to text. */

#include "io/file-options.h"

#include "runtime/hash.h"

/**
 * SECTION:gtensor-file-options
 * @title: GTensorFileOptions
 * @short_description: How a file is read or written
 *
 * Every call that takes options also takes %NULL for the defaults, and copies the values when it
 * starts. An option that means nothing to a format is ignored.
 */

/**
 * GTensorFileOptions:
 *
 * Choices for loading and saving, and the source of their progress signals.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorFileOptions, gtensor_file_options, G_TYPE_OBJECT)

static void
put_metadata (gpointer key, gpointer value, gpointer data)
{
  GtFileSettings *settings = data;

  if (settings->metadata == NULL)
    settings->metadata = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, g_free);
  g_hash_table_insert (settings->metadata, g_strdup (key), g_strdup (value));
}

void
gt_file_settings_init (GtFileSettings *self, GTensorFileOptions *options)
{
  *self = options != NULL ? options->settings : (GtFileSettings){ 0 };
  gt_csv_settings_unshare (&self->csv);
  if (options != NULL && self->metadata != NULL)
    {
      g_hash_table_ref (self->metadata);
      g_atomic_int_set (&options->is_metadata_shared, TRUE);
    }
}

void
gt_file_settings_clear (GtFileSettings *self)
{
  g_clear_pointer (&self->metadata, g_hash_table_unref);
  gt_csv_settings_clear (&self->csv);
}

static void
gtensor_file_options_finalize (GObject *object)
{
  gt_file_settings_clear (&GTENSOR_FILE_OPTIONS (object)->settings);
  G_OBJECT_CLASS (gtensor_file_options_parent_class)->finalize (object);
}

static void
gtensor_file_options_class_init (GTensorFileOptionsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_file_options_finalize;

  /**
   * GTensorFileOptions::progress:
   * @self: the options
   * @done: the bytes read or written so far
   * @total: an estimate of all of them, which is never below @done; or 0 while there is none
   *
   * Tells how far a call that was given these options has come: every 2 to 32 MiB, and with
   * @done equal to @total when all the bytes are through. A blocking call emits it in its own
   * thread, and an asynchronous one in the main context that it was started from, before its
   * callback.
   *
   * A handler may cancel the call. A save replaces its file only after the last signal, so the old
   * file is then intact.
   *
   * Since: 1.0
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT64);
}

static void
gtensor_file_options_init (GTensorFileOptions *self)
{
}

/**
 * gtensor_file_options_new:
 *
 * Makes options that have the default values.
 *
 * Returns: (transfer full): the options
 *
 * Since: 1.0
 */
GTensorFileOptions *
gtensor_file_options_new (void)
{
  return g_object_new (GTENSOR_TYPE_FILE_OPTIONS, NULL);
}

/**
 * gtensor_file_options_set_format:
 * @self: the options
 * @format: the format; the default is %GTENSOR_FORMAT_AUTO
 *
 * Chooses the format, whatever the file's name or content suggests. Saving to a stream or to bytes
 * needs it.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_format (GTensorFileOptions *self, GTensorFormat format)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.format = format;
}

/**
 * gtensor_file_options_get_format:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_format() set.
 *
 * Returns: the format
 *
 * Since: 1.0
 */
GTensorFormat
gtensor_file_options_get_format (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), GTENSOR_FORMAT_AUTO);

  return self->settings.format;
}

/**
 * gtensor_file_options_set_compressed:
 * @self: the options
 * @compressed: whether to compress; the default is %FALSE
 *
 * Makes a save deflate the members of a `.npz`, or gzip a file of another format. A name that ends
 * in `.gz` is gzipped in any case. Loading detects both.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_compressed (GTensorFileOptions *self, gboolean compressed)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.is_compressed = compressed != FALSE;
}

/**
 * gtensor_file_options_get_compressed:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_compressed() set.
 *
 * Returns: whether a save compresses
 *
 * Since: 1.0
 */
gboolean
gtensor_file_options_get_compressed (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), FALSE);

  return self->settings.is_compressed;
}

/**
 * gtensor_file_options_set_metadata:
 * @self: the options
 * @key: the name of the item
 * @value: (nullable): its text, or %NULL to remove it
 *
 * Sets an item of the metadata that is saved in a safetensors file. gtensor_reader_get_metadata()
 * reads it back.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_metadata (GTensorFileOptions *self, const gchar *key, const gchar *value)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (key != NULL);

  if (g_atomic_int_compare_and_exchange (&self->is_metadata_shared, TRUE, FALSE))
    {
      g_autoptr (GHashTable) shared = g_steal_pointer (&self->settings.metadata);

      g_hash_table_foreach (shared, put_metadata, &self->settings);
    }
  if (value != NULL)
    put_metadata ((gpointer) key, (gpointer) value, &self->settings);
  else if (self->settings.metadata != NULL)
    g_hash_table_remove (self->settings.metadata, key);
}

/**
 * gtensor_file_options_get_metadata:
 * @self: the options
 * @key: the name of the item
 *
 * Gives what gtensor_file_options_set_metadata() set.
 *
 * Returns: (nullable): its text, or %NULL if there is none
 *
 * Since: 1.0
 */
const gchar *
gtensor_file_options_get_metadata (GTensorFileOptions *self, const gchar *key)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return self->settings.metadata != NULL ? g_hash_table_lookup (self->settings.metadata, key)
                                         : NULL;
}

/**
 * gtensor_file_options_set_durable:
 * @self: the options
 * @durable: whether every save waits for the disk, or none does
 *
 * Until this is called, a save waits for the disk only if it replaces a local file, so that a power
 * cut leaves the old file or the new one.
 *
 * With %TRUE, every save to a local file waits, for its name too, so that once it returns a power
 * cut leaves the new file. With %FALSE no save waits, and a power cut soon afterwards can lose both.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_durable (GTensorFileOptions *self, gboolean durable)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.sync_policy = durable ? GT_SYNC_ALWAYS : GT_SYNC_NEVER;
}

/**
 * gtensor_file_options_get_durable:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_durable() set.
 *
 * Returns: whether every save waits for the disk, which is %FALSE until it is set
 *
 * Since: 1.0
 */
gboolean
gtensor_file_options_get_durable (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), FALSE);

  return self->settings.sync_policy == GT_SYNC_ALWAYS;
}

/**
 * gtensor_file_options_set_palette_indices:
 * @self: the options
 * @palette_indices: whether to give indices in place of colours; the default is %FALSE
 *
 * Makes an image that has a palette load as its indices, in one channel, as an image of class
 * labels needs. A grey PNG or TIFF then gives its levels as they are stored, and not as RGB. Other
 * images load as they always do.
 *
 * Since: 1.1
 */
void
gtensor_file_options_set_palette_indices (GTensorFileOptions *self, gboolean palette_indices)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.wants_palette_indices = palette_indices != FALSE;
}

/**
 * gtensor_file_options_get_palette_indices:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_palette_indices() set.
 *
 * Returns: whether an image that has a palette loads as its indices
 *
 * Since: 1.1
 */
gboolean
gtensor_file_options_get_palette_indices (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), FALSE);

  return self->settings.wants_palette_indices;
}
