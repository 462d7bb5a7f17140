/* The public functions that load and save a bundle of named tensors. whole-file.c does the work. */

#include "io/whole-file.h"

/**
 * gtensor_bundle_load:
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Reads every tensor in a file into mutable memory, in the file's order. The format is told from
 * the content; in one that has no names, the tensor's name is empty. If any can't be read, none
 * is: a #GTensorReader reads the others.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load (const gchar *path,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (path != NULL, NULL);

  return gt_load (GT_AT (path, path), options, FALSE, cancellable, error);
}

/**
 * gtensor_bundle_load_file:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_bundle_load() on any file that GIO can read.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load_file (GFile *file,
                          GTensorFileOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GT_REQUIRE (G_IS_FILE (file), NULL);

  return gt_load (GT_AT (object, file), options, FALSE, cancellable, error);
}

/**
 * gtensor_bundle_load_stream:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_bundle_load() on a stream, from where it stands. Nothing past the end of a `.npy`
 * is consumed, so several can be read in turn.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load_stream (GInputStream *stream,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error)
{
  GT_REQUIRE (G_IS_INPUT_STREAM (stream), NULL);

  return gt_load (GT_AT (object, stream), options, FALSE, cancellable, error);
}

/**
 * gtensor_bundle_load_bytes:
 * @bytes: the content of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_bundle_load() on a file that is in memory. The result shares none of it.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load_bytes (GBytes *bytes,
                           GTensorFileOptions *options,
                           GCancellable *cancellable,
                           GError **error)
{
  GT_REQUIRE (bytes != NULL, NULL);

  return gt_load (GT_AT (bytes, bytes), options, FALSE, cancellable, error);
}

/**
 * gtensor_bundle_load_file_async:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_bundle_load_file() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_bundle_load_file_async (GFile *file,
                                GTensorFileOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  g_return_if_fail (G_IS_FILE (file));

  gt_load_async (file, options, FALSE, cancellable, callback, user_data);
}

/**
 * gtensor_bundle_load_file_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_bundle_load_file_async(). The result joins the scope that is open now.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load_file_finish (GAsyncResult *result, GError **error)
{
  return gt_load_finish (result, FALSE, error);
}

/**
 * gtensor_bundle_load_stream_async:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_bundle_load_stream() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_bundle_load_stream_async (GInputStream *stream,
                                  GTensorFileOptions *options,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  g_return_if_fail (G_IS_INPUT_STREAM (stream));

  gt_load_async (stream, options, FALSE, cancellable, callback, user_data);
}

/**
 * gtensor_bundle_load_stream_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_bundle_load_stream_async(). The result joins the scope that is open now.
 *
 * Returns: (transfer full): the tensors, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_bundle_load_stream_finish (GAsyncResult *result, GError **error)
{
  return gt_load_finish (result, FALSE, error);
}

/**
 * gtensor_bundle_save:
 * @self: a #GTensorBundle
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Writes the tensors in the format that the options choose, or else the end of @path. A format
 * without names takes a bundle of one.
 *
 * The file is replaced in one step, so a save that fails, is cancelled or is killed leaves the old
 * one whole, and a power cut leaves the old one or the new. Its permissions are kept, and a symbolic
 * link is followed. A file that can't be replaced, such as one that is bind-mounted, is overwritten
 * once the new content is complete.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_bundle_save (GTensorBundle *self,
                     const gchar *path,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), FALSE);
  GT_REQUIRE (path != NULL, FALSE);

  return gt_save (self, GT_AT (path, path), options, cancellable, error);
}

/**
 * gtensor_bundle_save_file:
 * @self: a #GTensorBundle
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_bundle_save() to any file that GIO can write. One that isn't local is replaced as
 * safely as g_file_replace() does it there.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_bundle_save_file (GTensorBundle *self,
                          GFile *file,
                          GTensorFileOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), FALSE);
  GT_REQUIRE (G_IS_FILE (file), FALSE);

  return gt_save (self, GT_AT (object, file), options, cancellable, error);
}

/**
 * gtensor_bundle_save_stream:
 * @self: a #GTensorBundle
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Writes the tensors to a stream, and flushes it. The options must choose a format.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_bundle_save_stream (GTensorBundle *self,
                            GOutputStream *stream,
                            GTensorFileOptions *options,
                            GCancellable *cancellable,
                            GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), FALSE);
  GT_REQUIRE (G_IS_OUTPUT_STREAM (stream), FALSE);

  return gt_save (self, GT_AT (object, stream), options, cancellable, error);
}

/**
 * gtensor_bundle_save_bytes:
 * @self: a #GTensorBundle
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Makes a file of the tensors in memory. The options must choose a format.
 *
 * Returns: (transfer full): its content, or %NULL on error
 *
 * Since: 1.0
 */
GBytes *
gtensor_bundle_save_bytes (GTensorBundle *self,
                           GTensorFileOptions *options,
                           GCancellable *cancellable,
                           GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), NULL);

  return gt_save_bytes (self, options, cancellable, error);
}

/**
 * gtensor_bundle_save_file_async:
 * @self: a #GTensorBundle
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_bundle_save_file() in another thread. Meanwhile the tensors may be released, but
 * not written to.
 *
 * Since: 1.0
 */
void
gtensor_bundle_save_file_async (GTensorBundle *self,
                                GFile *file,
                                GTensorFileOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_BUNDLE (self));
  g_return_if_fail (G_IS_FILE (file));

  gt_save_async (self, file, options, cancellable, callback, user_data);
}

/**
 * gtensor_bundle_save_file_finish:
 * @self: a #GTensorBundle
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_bundle_save_file_async().
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_bundle_save_file_finish (GTensorBundle *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), FALSE);

  return gt_save_finish (result, error);
}

/**
 * gtensor_bundle_save_stream_async:
 * @self: a #GTensorBundle
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_bundle_save_stream() in another thread. Meanwhile the tensors may be released, but
 * not written to.
 *
 * Since: 1.0
 */
void
gtensor_bundle_save_stream_async (GTensorBundle *self,
                                  GOutputStream *stream,
                                  GTensorFileOptions *options,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_BUNDLE (self));
  g_return_if_fail (G_IS_OUTPUT_STREAM (stream));

  gt_save_async (self, stream, options, cancellable, callback, user_data);
}

/**
 * gtensor_bundle_save_stream_finish:
 * @self: a #GTensorBundle
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_bundle_save_stream_async().
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_bundle_save_stream_finish (GTensorBundle *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_BUNDLE (self), FALSE);

  return gt_save_finish (result, error);
}
