#pragma once

/* Reading and writing GIO's streams without ever blocking for long. A GCancellable can wake a
 * blocked read, but an interrupt function has to be asked, so these wait in short turns. Only a
 * stream that can't be polled and has no file descriptor may block for as long as one read
 * takes. */

#include "runtime/call.h"

#include <gio/gio.h>

/* What to pass to GIO: the call's own cancellable, or else the thread's current one. */
GCancellable *gt_get_cancellable (const GtCall *call);

/* Opens a named pipe. The wait for its writer is left to the first read. */
GInputStream *gt_stream_open_pipe (GtCall *call, const gchar *path);

/* Opens a device for writing; or if it @is_pipe, a named pipe once that has a reader. */
GOutputStream *gt_stream_open_special (GtCall *call, const gchar *path, gboolean is_pipe);

/* Gives some of the next @size bytes: how many, which is 0 only at the end, or -1 on failure. */
gint64 gt_stream_read (GtCall *call, GInputStream *stream, gpointer buffer, gint64 size);

gboolean gt_stream_write_all (GtCall *call, GOutputStream *stream, const gchar *data, gint64 size);
