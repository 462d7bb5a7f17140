#pragma once

/* A source is the bytes that a format reads. It gives random access to a file, memory or a
 * stream alike. A stream that can't seek is kept in memory as it arrives, and is read no further
 * than is asked.
 *
 * A header may claim any size, so nothing is allocated until the bytes are known to exist:
 *
 *   gt_source_read (call, source, 0, &size, 8, "the header");
 *   text = gt_source_read_copy (call, source, 8, size, "the header");
 *
 * If the file is shorter than it claims, the second call allocates nothing, and fails with "the
 * file is truncated: it has 20 bytes, but the header would reach to 108". Every function here
 * can be cancelled. */

#include "core/storage.h"
#include "io/streams/progress.h"

#include <gio/gio.h>

typedef struct _GtSource GtSource;

/* @place is a GFile, or a GInputStream, which is read from where it stands and is left open. */
GtSource *gt_source_open (GtCall *call, GObject *place);
GtSource *gt_source_from_bytes (GBytes *bytes);

/* Gives some of the next @size bytes: how many, which is 0 only at the end, or -1 on failure. */
typedef gint64 (*GtPullFunc) (GtCall *call, gpointer data, gpointer buffer, gint64 size);

/* The bytes that @pull gives, one after another. The source takes over @data. */
GtSource *gt_source_from_func (GtPullFunc pull, gpointer data, GDestroyNotify destroy);

void gt_source_free (GtSource *self);

/* Bytes that are read from now on are added to @progress, which may be NULL. */
void gt_source_watch (GtSource *self, GtProgress *progress);

/* How many of the @size bytes at @offset exist, and how many the whole source has. Both read as
 * much of a stream as it takes to tell, and give -1 on failure. */
gint64 gt_source_count (GtCall *call, GtSource *self, gint64 offset, gint64 size);
gint64 gt_source_get_size (GtCall *call, GtSource *self);

/* The size if it can be told without reading, or else -1. */
gint64 gt_source_get_known_size (GtSource *self);

/* TRUE for a caller's stream, in which other things may follow what is read. */
gboolean gt_source_is_stream (GtSource *self);

/* Fails unless there are @size bytes at @offset; both may be any numbers. @what, such as
 * "the header", is for the message. */
gboolean
gt_source_require (GtCall *call, GtSource *self, gint64 offset, gint64 size, const gchar *what);

/* Requires the bytes, and also that the file ends with them. A caller's stream may go on. */
gboolean gt_source_require_last (GtCall *call, GtSource *self, gint64 offset, gint64 size);

/* Reads as many of the @size bytes at @offset as there are. Gives how many, or -1 on failure. */
gint64 gt_source_peek (GtCall *call, GtSource *self, gint64 offset, gpointer buffer, gint64 size);

/* These two fail as gt_source_require() does. The second reads into new memory. */
gboolean gt_source_read (
    GtCall *call, GtSource *self, gint64 offset, gpointer buffer, gint64 size, const gchar *what);
GtStorage *
gt_source_read_copy (GtCall *call, GtSource *self, gint64 offset, gint64 size, const gchar *what);

/* Aligned, writable memory with the bytes. With @is_last, nothing will be read afterwards, so what
 * was kept of a stream is handed over in place of a copy. */
GtStorage *
gt_source_read_storage (GtCall *call, GtSource *self, gint64 offset, gint64 size, gboolean is_last);

/* The whole source without a copy, not to be written to. Only local files and bytes allow it. */
GtStorage *gt_source_map (GtCall *call, GtSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtSource, gt_source_free)
