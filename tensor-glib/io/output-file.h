#pragma once

/* A file that is being written. Both the one-call saves and GTensorWriter use it, in these
 * steps: declare every tensor, write each in the order of the queue, finish, and commit the
 * sink. Its callers put the file's name in messages. */

#include "io/formats/format.h"
#include "io/request.h"

typedef struct
{
  const GtRequest *request;
  const GtFormat *format;
  gboolean is_gzipped;
  gchar *extension;

  GtCatalog *catalog;
  /* The entry that was given the format's default name, if any. */
  const GtEntry *unnamed;
  gint64 n_bytes;

  GtSink *file;
  GtSink *gzip;
  GtWriteContext context;
  gboolean has_begun;
  guint n_written;
} GtOutputFile;

/* Chooses the format, and doesn't touch the file yet. @request must outlive the result. */
GtOutputFile *gt_output_new (GtCall *call, const GtRequest *request);
void gt_output_free (GtOutputFile *self);

/* Opens the sink. The first write does this if it hasn't been done. */
gboolean gt_output_open (GtCall *call, GtOutputFile *self);

/* Adds a tensor to the catalog. A failure changes nothing. */
gboolean gt_output_declare (
    GtCall *call, GtOutputFile *self, const gchar *name, GtType type, const GtLayout *layout);

/* The entries in the order to write them, and the name that each was declared with. */
const GPtrArray *gt_output_get_queue (GtOutputFile *self);
const gchar *gt_output_get_name (const GtOutputFile *self, const GtEntry *entry);

/* Fails unless @tensor is the next, or with a @tensor of NULL unless all have been written. */
gboolean
gt_output_check_next (GtCall *call, GtOutputFile *self, const gchar *name, GTensor *tensor);

/* Call gt_output_check_next() before this function and the next. After either has failed, the file
 * can only be freed. */
gboolean gt_output_write (GtCall *call, GtOutputFile *self, GTensor *tensor);

/* Ends the content, and emits the last progress signal. The old file stays until the caller
 * passes the sink `file` to gt_sink_commit(). */
gboolean gt_output_finish (GtCall *call, GtOutputFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtOutputFile, gt_output_free)
