#pragma once

/* One file on its way out: what saving and GTensorWriter share. Its tensors are all declared, then
 * written in the order of the queue, and then it is finished and committed. The callers name the
 * file in messages. */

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
  GtOutputFile output;
  gboolean has_begun;
  guint n_written;
} GtSaving;

/* Chooses the format, and doesn't touch the file yet. @request must outlive the result. */
GtSaving *gt_saving_new (GtCall *call, const GtRequest *request);
void gt_saving_free (GtSaving *self);

/* Beginning does this too, if it is still to be done. */
gboolean gt_saving_open (GtCall *call, GtSaving *self);

/* A failure leaves it as it was. */
gboolean gt_saving_declare (
    GtCall *call, GtSaving *self, const gchar *name, GtType type, const GtLayout *layout);

/* The entries in the order to write them, and the name that each was declared with. */
const GPtrArray *gt_saving_get_queue (GtSaving *self);
const gchar *gt_saving_get_name (const GtSaving *self, const GtEntry *entry);

/* Fails unless @tensor is the next, or with a @tensor of NULL unless all have been written. */
gboolean gt_saving_check_next (GtCall *call, GtSaving *self, const gchar *name, GTensor *tensor);

/* These need that check first. After a failure, all that is left to do is to free it. */
gboolean gt_saving_write (GtCall *call, GtSaving *self, GTensor *tensor);

/* Ends the content, and emits the last progress signal. The old file stays until the commit. */
gboolean gt_saving_finish (GtCall *call, GtSaving *self);
gboolean gt_saving_commit (GtCall *call, GtSaving *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtSaving, gt_saving_free)
