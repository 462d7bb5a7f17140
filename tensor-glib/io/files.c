/* The public functions that load and save a single tensor. whole-file.c does the work. */

#include "io/whole-file.h"

#include <tensor-glib/gtensor-files.h>

/**
 * SECTION:gtensor-files
 * @title: Loading and saving
 * @short_description: One tensor to or from a file, a stream or bytes
 *
 * #GTensorFormat lists the formats. #GTensorBundle does the same for several named tensors, and
 * #GTensorReader and #GTensorWriter take a large file one tensor at a time.
 *
 * A file that is damaged gives %GTENSOR_ERROR_FORMAT, and one past a limit %GTENSOR_ERROR_LIMIT.
 * What the system refuses, and a cancellation, are in the %G_IO_ERROR domain.
 */

static GTensor *
take_only (GTensorBundle *bundle)
{
  g_autoptr (GTensorBundle) owned = bundle;

  return owned != NULL ? g_object_ref (gt_bundle_at (owned, 0)) : NULL;
}

/**
 * gtensor_load:
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Reads the one tensor in a file into mutable memory. The format is told from the content, and
 * gzip is undone. For a file with several tensors, use gtensor_bundle_load() or a #GTensorReader.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load (const gchar *path,
              GTensorFileOptions *options,
              GCancellable *cancellable,
              GError **error)
{
  GT_REQUIRE (path != NULL, NULL);

  return GT_GIVE (take_only (gt_load (GT_AT (path, path), options, TRUE, cancellable, error)));
}

/**
 * gtensor_load_file:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_load() on any file that GIO can read.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load_file (GFile *file,
                   GTensorFileOptions *options,
                   GCancellable *cancellable,
                   GError **error)
{
  GT_REQUIRE (G_IS_FILE (file), NULL);

  return GT_GIVE (take_only (gt_load (GT_AT (object, file), options, TRUE, cancellable, error)));
}

/**
 * gtensor_load_stream:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_load() on a stream, from where it stands. Nothing past the end of a `.npy` is
 * consumed, so several can be read in turn.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load_stream (GInputStream *stream,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (G_IS_INPUT_STREAM (stream), NULL);

  return GT_GIVE (take_only (gt_load (GT_AT (object, stream), options, TRUE, cancellable, error)));
}

/**
 * gtensor_load_bytes:
 * @bytes: the content of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_load() on a file that is in memory. The result shares none of it.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load_bytes (GBytes *bytes,
                    GTensorFileOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  GT_REQUIRE (bytes != NULL, NULL);

  return GT_GIVE (take_only (gt_load (GT_AT (bytes, bytes), options, TRUE, cancellable, error)));
}

/**
 * gtensor_load_file_async:
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_load_file() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_load_file_async (GFile *file,
                         GTensorFileOptions *options,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_return_if_fail (G_IS_FILE (file));

  gt_load_async (file, options, TRUE, cancellable, callback, user_data);
}

/**
 * gtensor_load_file_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_load_file_async(). The result joins the scope that is open now.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load_file_finish (GAsyncResult *result, GError **error)
{
  return GT_GIVE (take_only (gt_load_finish (result, TRUE, error)));
}

/**
 * gtensor_load_stream_async:
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_load_stream() in another thread.
 *
 * Since: 1.0
 */
void
gtensor_load_stream_async (GInputStream *stream,
                           GTensorFileOptions *options,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_return_if_fail (G_IS_INPUT_STREAM (stream));

  gt_load_async (stream, options, TRUE, cancellable, callback, user_data);
}

/**
 * gtensor_load_stream_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_load_stream_async(). The result joins the scope that is open now.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_load_stream_finish (GAsyncResult *result, GError **error)
{
  return GT_GIVE (take_only (gt_load_finish (result, TRUE, error)));
}

/**
 * gtensor_save:
 * @self: a #GTensor
 * @path: (type filename): the name of a file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Writes the tensor in the format that the options choose, or else the end of @path. In a format
 * with names it gets a default one.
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
gtensor_save (GTensor *self,
              const gchar *path,
              GTensorFileOptions *options,
              GCancellable *cancellable,
              GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (path != NULL, FALSE);

  return gt_save (self, GT_AT (path, path), options, cancellable, error);
}

/**
 * gtensor_save_file:
 * @self: a #GTensor
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Does gtensor_save() to any file that GIO can write. One that isn't local is replaced as safely
 * as g_file_replace() does it there.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_save_file (GTensor *self,
                   GFile *file,
                   GTensorFileOptions *options,
                   GCancellable *cancellable,
                   GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (G_IS_FILE (file), FALSE);

  return gt_save (self, GT_AT (object, file), options, cancellable, error);
}

/**
 * gtensor_save_stream:
 * @self: a #GTensor
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Writes the tensor to a stream, and flushes it. The options must choose a format.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_save_stream (GTensor *self,
                     GOutputStream *stream,
                     GTensorFileOptions *options,
                     GCancellable *cancellable,
                     GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (G_IS_OUTPUT_STREAM (stream), FALSE);

  return gt_save (self, GT_AT (object, stream), options, cancellable, error);
}

/**
 * gtensor_save_bytes:
 * @self: a #GTensor
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Makes a file of the tensor in memory. The options must choose a format.
 *
 * Returns: (transfer full): its content, or %NULL on error
 *
 * Since: 1.0
 */
GBytes *
gtensor_save_bytes (GTensor *self,
                    GTensorFileOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  return gt_save_bytes (self, options, cancellable, error);
}

/**
 * gtensor_save_file_async:
 * @self: a #GTensor
 * @file: the file
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_save_file() in another thread. Meanwhile the tensor may be released, but not
 * written to.
 *
 * Since: 1.0
 */
void
gtensor_save_file_async (GTensor *self,
                         GFile *file,
                         GTensorFileOptions *options,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_TENSOR (self));
  g_return_if_fail (G_IS_FILE (file));

  gt_save_async (self, file, options, cancellable, callback, user_data);
}

/**
 * gtensor_save_file_finish:
 * @self: a #GTensor
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_save_file_async().
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_save_file_finish (GTensor *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);

  return gt_save_finish (result, error);
}

/**
 * gtensor_save_stream_async:
 * @self: a #GTensor
 * @stream: the stream, which is left open
 * @options: (nullable): the options, or %NULL for the defaults
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Does gtensor_save_stream() in another thread. Meanwhile the tensor may be released, but not
 * written to.
 *
 * Since: 1.0
 */
void
gtensor_save_stream_async (GTensor *self,
                           GOutputStream *stream,
                           GTensorFileOptions *options,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_TENSOR (self));
  g_return_if_fail (G_IS_OUTPUT_STREAM (stream));

  gt_save_async (self, stream, options, cancellable, callback, user_data);
}

/**
 * gtensor_save_stream_finish:
 * @self: a #GTensor
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Ends gtensor_save_stream_async().
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_save_stream_finish (GTensor *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);

  return gt_save_finish (result, error);
}
