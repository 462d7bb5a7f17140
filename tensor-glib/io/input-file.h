#pragma once

/* A file that is open for reading, and whose tensors have been listed. Both the one-call loads
 * and GTensorReader use it. Its callers put the file's name in messages. */

#include "io/formats/format.h"
#include "io/request.h"

typedef struct
{
  GtSource *file;
  /* What a gzipped file inflates to, or NULL. */
  GtSource *inflated;
  const GtFormat *format;
  GtCatalog *catalog;
} GtInputFile;

/* The bytes that this reads are added to the request's progress. */
GtInputFile *gt_input_open (GtCall *call, const GtRequest *request);

/* Lets go of the file and of decoded tensors, and keeps the listing. */
void gt_input_close (GtInputFile *self);
void gt_input_free (GtInputFile *self);

/* Fails with the entry's refusal, if it has one. */
gboolean gt_input_check_entry (GtCall *call, const GtEntry *entry);

/* @progress may be NULL. @is_last promises that nothing will be read afterwards, which can save a
 * copy. */
GTensor *gt_input_read (
    GtCall *call, GtInputFile *self, const GtEntry *entry, GtProgress *progress, gboolean is_last);
GTensor *gt_input_map (GtCall *call, GtInputFile *self, const GtEntry *entry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtInputFile, gt_input_free)
