/* Opens pipes and devices, and polls streams before each read or write. See gio-streams.h. */

#include "io/streams/gio-streams.h"

#include "io/streams/messages.h"
#include "runtime/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gfiledescriptorbased.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

/* The most that a stream is asked for at once, since a slow one may wait until it has it all. */
#define MAX_TRANSFER_SIZE ((gint64) 256 << 10)

GCancellable *
gt_get_cancellable (const GtCall *call)
{
  return call->cancellable != NULL ? call->cancellable : g_cancellable_get_current ();
}

GInputStream *
gt_stream_open_pipe (GtCall *call, const gchar *path)
{
  gint fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

  if (fd >= 0)
    return g_unix_input_stream_new (fd, TRUE);
  gt_fail_with_errno (call, errno, "open the file");
  return NULL;
}

GOutputStream *
gt_stream_open_special (GtCall *call, const gchar *path, gboolean is_pipe)
{
  /* There is nothing to poll until a pipe has a reader. Most readers come at once. */
  for (gint64 pause = 100; gt_check_not_cancelled (call);
       pause = MIN (2 * pause, GT_WAIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND))
    {
      gint fd = open (path, O_WRONLY | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0));

      if (fd >= 0)
        return g_unix_output_stream_new (fd, TRUE);
      if (errno == EINTR || (is_pipe && errno == ENXIO))
        g_usleep (pause);
      else
        gt_fail_with_errno (call, errno, "open the file");
    }
  return NULL;
}

/* The descriptor that a transfer would wait on, below any filters, or -1. */
static gint
find_descriptor (gpointer stream)
{
  while (!G_IS_FILE_DESCRIPTOR_BASED (stream))
    if (G_IS_FILTER_OUTPUT_STREAM (stream))
      stream = g_filter_output_stream_get_base_stream (stream);
    /* Any other filter may hold input that the descriptor no longer shows. */
    else if (G_IS_BUFFERED_INPUT_STREAM (stream)
             && g_buffered_input_stream_get_available (stream) == 0)
      stream = g_filter_input_stream_get_base_stream (stream);
    else
      return -1;
  return g_file_descriptor_based_get_fd (stream);
}

/* What is wrong with the descriptor, if anything, is left for the transfer to report. */
static gboolean
wait_for_descriptor (GtCall *call, gint fd, gshort events)
{
  while (fd >= 0 && gt_check_not_cancelled (call))
    {
      gint n_ready = poll (&(struct pollfd){ .fd = fd, .events = events }, 1, GT_WAIT_MILLISECONDS);

      if (n_ready > 0 || (n_ready < 0 && errno != EINTR))
        break;
    }
  return !call->failed;
}

static gboolean
note_ready (GObject *stream, gpointer is_ready)
{
  *(gboolean *) is_ready = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
keep_ticking (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

/* Takes over the source of a pollable stream. */
static void
wait_for_source (GtCall *call, GSource *source)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) ticker = g_timeout_source_new (GT_WAIT_MILLISECONDS);
  gboolean is_ready = FALSE;

  g_source_set_callback (source, G_SOURCE_FUNC (note_ready), &is_ready, NULL);
  g_source_set_callback (ticker, keep_ticking, NULL, NULL);
  g_source_attach (source, context);
  g_source_attach (ticker, context);
  while (!is_ready && gt_check_not_cancelled (call))
    g_main_context_iteration (context, TRUE);
  g_source_destroy (ticker);
  g_source_destroy (source);
  g_source_unref (source);
}

gint64
gt_stream_read (GtCall *call, GInputStream *stream, gpointer buffer, gint64 size)
{
  GPollableInputStream *pollable = (GPollableInputStream *) stream;
  gboolean can_poll =
      G_IS_POLLABLE_INPUT_STREAM (stream) && g_pollable_input_stream_can_poll (pollable);

  while (gt_check_not_cancelled (call)
         && (can_poll || wait_for_descriptor (call, find_descriptor (stream), POLLIN)))
    {
      g_autoptr (GError) cause = NULL;
      gssize n_read = g_pollable_stream_read (stream, buffer, MIN (size, MAX_TRANSFER_SIZE),
                                              !can_poll, gt_get_cancellable (call), &cause);

      if (n_read >= 0)
        return n_read;
      if (can_poll && g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        wait_for_source (call, g_pollable_input_stream_create_source (pollable, NULL));
      else
        gt_fail_with (call, g_steal_pointer (&cause));
    }
  return -1;
}

/* A pipe that polls as writable has room for PIPE_BUF bytes, and a longer write may block. */
static gint64
choose_write_size (gint fd)
{
  struct stat status;

  if (fd >= 0 && (fcntl (fd, F_GETFL) & O_NONBLOCK) == 0 && fstat (fd, &status) == 0
      && (S_ISFIFO (status.st_mode) || S_ISSOCK (status.st_mode) || S_ISCHR (status.st_mode)))
    return PIPE_BUF;
  return MAX_TRANSFER_SIZE;
}

gboolean
gt_stream_write_all (GtCall *call, GOutputStream *stream, const gchar *data, gint64 size)
{
  GPollableOutputStream *pollable = (GPollableOutputStream *) stream;
  gboolean can_poll =
      G_IS_POLLABLE_OUTPUT_STREAM (stream) && g_pollable_output_stream_can_poll (pollable);
  gint fd = find_descriptor (stream);
  gint64 most = choose_write_size (fd);

  for (gint64 done = 0; done < size && gt_check_not_cancelled (call)
                        && (can_poll || wait_for_descriptor (call, fd, POLLOUT));)
    {
      g_autoptr (GError) cause = NULL;
      gssize n_written = g_pollable_stream_write (stream, data + done, MIN (size - done, most),
                                                  !can_poll, gt_get_cancellable (call), &cause);

      if (n_written >= 0)
        done += n_written;
      else if (can_poll && g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        wait_for_source (call, g_pollable_output_stream_create_source (pollable, NULL));
      else
        gt_fail_with (call, g_steal_pointer (&cause));
    }
  return !call->failed;
}
