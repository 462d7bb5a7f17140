#pragma once

/* Where a public call reads or writes, and with which options. It holds copies and references, so
 * it can pass to another thread. */

#include "io/file-options.h"
#include "io/streams/progress.h"

typedef struct
{
  /* A GFile or a stream; or else NULL, and there are bytes to read. */
  GObject *place;
  GBytes *bytes;
  /* The file's name in messages, or NULL. */
  gchar *label;
  GTensorFileOptions *options;
  GtFileSettings settings;
  GtProgress *progress;
} GtRequest;

GtRequest *gt_request_new (gpointer place, GTensorFileOptions *options);
GtRequest *gt_request_new_async (gpointer place, GTensorFileOptions *options);
GtRequest *gt_request_for_path (const gchar *path, GTensorFileOptions *options);
GtRequest *gt_request_for_bytes (GBytes *bytes, GTensorFileOptions *options);
void gt_request_free (GtRequest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtRequest, gt_request_free)
