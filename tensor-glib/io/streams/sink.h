#pragma once

/* A sink is where a format writes, from start to end. Small writes are buffered. Every function
 * here honours cancellation, and does nothing once the call has failed. */

#include "io/streams/progress.h"
#include "io/streams/replacement.h"

#include <gio/gio.h>

typedef struct _GtSink GtSink;

/* @place is a GFile, which is replaced only by gt_sink_commit(), or a GOutputStream, which is left
 * open. @policy is for local files. */
GtSink *gt_sink_open (GtCall *call, GObject *place, GtSyncPolicy policy);

/* A sink that deflates into @parent, which must outlive it. */
GtSink *gt_sink_deflate (GtSink *parent, GZlibCompressorFormat format);

/* A sink that passes its bytes through @converter into @parent. It takes over the converter. */
GtSink *gt_sink_convert (GtSink *parent, GConverter *converter);

/* Bytes that are written from now on are added to @progress, which may be NULL. */
void gt_sink_watch (GtSink *self, GtProgress *progress);

/* Says that at least @size more bytes will come, so that a full disk shows at once. */
gboolean gt_sink_reserve (GtCall *call, GtSink *self, gint64 size);

gboolean gt_sink_write (GtCall *call, GtSink *self, gconstpointer data, gint64 size);

static inline gboolean
gt_sink_write_string (GtCall *call, GtSink *self, const GString *bytes)
{
  return gt_sink_write (call, self, bytes->str, (gint64) bytes->len);
}

/* How many bytes have been written to the sink. */
gint64 gt_sink_tell (GtSink *self);

/* Passes on all that is left to write. A file isn't replaced until it is then committed. */
gboolean gt_sink_finish (GtCall *call, GtSink *self);
gboolean gt_sink_commit (GtCall *call, GtSink *self);

/* Without a commit, this leaves a file as it was. */
void gt_sink_free (GtSink *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtSink, gt_sink_free)
