#pragma once

/* The bytes that a format reads: a file, memory or a stream, seen alike as random-access.
 *
 * A stream that can't seek is kept in memory as it arrives, and is read no further than is asked.
 * So before allocating for what a header claims, call gt_source_require(): it succeeds only once
 * the bytes are known to exist. Every function here honours cancellation. */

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

/* How many of @size bytes at @offset there are. These two give -1 on failure. */
gint64 gt_source_count (GtCall *call, GtSource *self, gint64 offset, gint64 size);
gint64 gt_source_get_size (GtCall *call, GtSource *self);

/* The size if it can be told without reading, or else -1. */
gint64 gt_source_peek_size (GtSource *self);

/* TRUE for a caller's stream, in which other things may follow what is read. */
gboolean gt_source_is_stream (GtSource *self);

/* Fails unless there are @size bytes at @offset; both may be any numbers. @what, such as
 * "the header", is for the message. */
gboolean
gt_source_require (GtCall *call, GtSource *self, gint64 offset, gint64 size, const gchar *what);

/* The same for data that must end the file, unless that is a caller's stream. */
gboolean gt_source_require_last (GtCall *call, GtSource *self, gint64 offset, gint64 size);

/* Reads as many of the @size bytes at @offset as there are. Gives how many, or -1 on failure. */
gint64 gt_source_peek (GtCall *call, GtSource *self, gint64 offset, gpointer buffer, gint64 size);

/* These require the bytes too. */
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
