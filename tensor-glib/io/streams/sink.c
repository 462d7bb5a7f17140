/* Buffers what a format writes, and passes it on to a new local file, a GIO stream, or a
 * converter such as gzip in front of another sink. */

#include "io/streams/sink.h"

#include "io/streams/gio-streams.h"

#include <sys/stat.h>

#define BUFFER_SIZE ((gint64) 1 << 16)
/* What is written between two reports of progress. Threads share a step of a local file. */
#define STEP_SIZE ((gint64) 4 << 20)
#define LOCAL_STEP_SIZE ((gint64) 32 << 20)
/* Below this, reserving space costs more than it saves. */
#define MIN_RESERVED_SIZE ((gint64) 1 << 20)

/* One of replacement, stream and converter is set. */
struct _GtSink
{
  GtReplacement *replacement;
  GOutputStream *stream;
  GConverter *converter;

  /* The file on another machine that the stream writes, until it is committed. */
  GFile *remote;
  gboolean is_remote_new;
  GtSink *parent;

  GtProgress *progress;
  gint64 size;
  gint64 n_buffered;
  gchar buffer[];
};

static GtSink *
new_sink (void)
{
  GtSink *self = g_malloc (sizeof *self + BUFFER_SIZE);

  *self = (GtSink){ 0 };
  return self;
}

static void
open_remote (GtCall *call, GtSink *self, GFile *file)
{
  GError *cause = NULL;

  self->stream =
      G_OUTPUT_STREAM (g_file_create (file, G_FILE_CREATE_NONE, gt_get_cancellable (call), NULL));
  self->is_remote_new = self->stream != NULL;
  if (self->stream == NULL)
    self->stream = G_OUTPUT_STREAM (
        g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, gt_get_cancellable (call), &cause));
  if (self->stream == NULL)
    gt_fail_with (call, cause);
  else
    self->remote = g_object_ref (file);
}

/* A pipe or a device can't be replaced, and is written to directly. */
static void
open_local (GtCall *call, GtSink *self, const gchar *path, GtSyncPolicy policy)
{
  struct stat status;

  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    self->stream = gt_stream_open_special (call, path, S_ISFIFO (status.st_mode));
  else
    self->replacement = gt_replacement_open (call, path, policy);
}

GtSink *
gt_sink_open (GtCall *call, GObject *place, GtSyncPolicy policy)
{
  g_autoptr (GtSink) self = new_sink ();

  if (!gt_check_not_cancelled (call))
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
    return NULL;
  if (G_IS_OUTPUT_STREAM (place))
    self->stream = g_object_ref (G_OUTPUT_STREAM (place));
  else if (g_file_is_native (G_FILE (place)) && g_file_peek_path (G_FILE (place)) != NULL)
    open_local (call, self, g_file_peek_path (G_FILE (place)), policy);
  else
    open_remote (call, self, G_FILE (place));
  return call->failed ? NULL : g_steal_pointer (&self);
}

GtSink *
gt_sink_convert (GtSink *parent, GConverter *converter)
{
  GtSink *self = new_sink ();

  self->converter = converter;
  self->parent = parent;
  return self;
}

GtSink *
gt_sink_deflate (GtSink *parent, GZlibCompressorFormat format)
{
  return gt_sink_convert (parent, G_CONVERTER (g_zlib_compressor_new (format, -1)));
}

void
gt_sink_free (GtSink *self)
{
  if (self->remote != NULL)
    {
      /* GIO drops a replacement whose closing is cancelled. */
      g_autoptr (GCancellable) cancelled = g_cancellable_new ();

      g_cancellable_cancel (cancelled);
      g_output_stream_close (self->stream, cancelled, NULL);
      if (self->is_remote_new)
        g_file_delete (self->remote, NULL, NULL);
      g_object_unref (self->remote);
    }
  g_clear_pointer (&self->replacement, gt_replacement_free);
  g_clear_object (&self->stream);
  g_clear_object (&self->converter);
  g_free (self);
}

void
gt_sink_watch (GtSink *self, GtProgress *progress)
{
  self->progress = progress;
}

gint64
gt_sink_tell (GtSink *self)
{
  return self->size;
}

static gboolean
convert (GtCall *call, GtSink *self, const gchar *data, gsize size, GConverterFlags flags)
{
  GConverterResult result = G_CONVERTER_CONVERTED;

  while (size > 0 || (flags == G_CONVERTER_INPUT_AT_END && result != G_CONVERTER_FINISHED))
    {
      gchar output[16384];
      GError *cause = NULL;
      gsize n_read, n_written;

      /* Deflate is slow, and may take in megabytes before it gives anything out. */
      if (!gt_check_not_cancelled (call))
        return FALSE;
      result = g_converter_convert (self->converter, data, MIN (size, BUFFER_SIZE), output,
                                    sizeof output, flags, &n_read, &n_written, &cause);
      if (result == G_CONVERTER_ERROR)
        return gt_fail_with (call, cause);
      if (!gt_sink_write (call, self->parent, output, (gint64) n_written))
        return FALSE;
      data += n_read;
      size -= n_read;
    }
  return TRUE;
}

static gboolean
pass_on (GtCall *call, GtSink *self, const gchar *data, gint64 size)
{
  gint64 most = self->replacement != NULL ? LOCAL_STEP_SIZE : STEP_SIZE;

  for (gint64 done = 0; gt_check_not_cancelled (call) && done < size; done += most)
    {
      gint64 step = MIN (size - done, most);

      if (self->replacement != NULL)
        gt_replacement_write (call, self->replacement, data + done, step);
      else if (self->converter != NULL)
        convert (call, self, data + done, step, G_CONVERTER_NO_FLAGS);
      else
        gt_stream_write_all (call, self->stream, data + done, step);
      gt_progress_advance (call, self->progress, step);
    }
  return !call->failed;
}

static gboolean
flush (GtCall *call, GtSink *self)
{
  gint64 size = self->n_buffered;

  self->n_buffered = 0;
  return pass_on (call, self, self->buffer, size);
}

gboolean
gt_sink_reserve (GtCall *call, GtSink *self, gint64 size)
{
  if (call->failed || self->replacement == NULL || size < MIN_RESERVED_SIZE)
    return !call->failed;
  /* ext4 writes all of a file out when it is renamed over another, if any part wasn't reserved. */
  return gt_replacement_reserve (call, self->replacement, self->n_buffered + size);
}

gboolean
gt_sink_write (GtCall *call, GtSink *self, gconstpointer data, gint64 size)
{
  if (call->failed || size == 0)
    return !call->failed;
  self->size += size;
  if (size > BUFFER_SIZE - self->n_buffered && !flush (call, self))
    return FALSE;
  if (size >= BUFFER_SIZE)
    return pass_on (call, self, data, size);
  memcpy (self->buffer + self->n_buffered, data, size);
  self->n_buffered += size;
  return TRUE;
}

gboolean
gt_sink_finish (GtCall *call, GtSink *self)
{
  GError *cause = NULL;

  if (!flush (call, self))
    return FALSE;
  if (self->replacement != NULL)
    return gt_replacement_finish (call, self->replacement);
  if (self->converter != NULL)
    return convert (call, self, "", 0, G_CONVERTER_INPUT_AT_END);
  return g_output_stream_flush (self->stream, gt_get_cancellable (call), &cause)
         || gt_fail_with (call, cause);
}

gboolean
gt_sink_commit (GtCall *call, GtSink *self)
{
  GError *cause = NULL;

  if (self->replacement != NULL)
    return gt_replacement_commit (call, self->replacement);
  if (self->remote != NULL && gt_check_not_cancelled_now (call)
      && !g_output_stream_close (self->stream, gt_get_cancellable (call), &cause))
    gt_fail_with (call, cause);
  if (!call->failed)
    g_clear_object (&self->remote);
  return !call->failed;
}
