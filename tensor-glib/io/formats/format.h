#pragma once

/* What a file format implements. To add one, give it a value of GTensorFormat and a row in the
 * table in format.c. The callers put the file's name in messages, undo and apply gzip, and replace
 * files atomically. */

#include "io/file-options.h"
#include "io/formats/elements.h"

/* The most that sniff is shown. */
#define GT_SNIFF_SIZE 4096

/* One file that is being written. */
typedef struct
{
  GtSink *sink;
  const GtFileSettings *settings;
  /* Of the file's name, in lower case and without ".gz", such as ".tsv"; or empty. */
  const gchar *extension;
  const GtCatalog *catalog;
  /* The catalog's entries in the order in which they will be written. */
  GPtrArray *queue;
} GtWriteContext;

typedef struct
{
  GTensorFormat id;
  /* In messages, as in "a .npy file". */
  const gchar *name;
  /* The endings of file names that choose it, with spaces between: ".csv .tsv". */
  const gchar *extensions;
  /* What a lone tensor is called. NULL for a format that holds just one, with no name. */
  const gchar *default_name;
  /* It heeds the option to compress, which otherwise means gzip. */
  gboolean compresses;
  /* It has no padding, so its tensors stay aligned only if those of wider types come first. */
  gboolean is_widest_first;

  /* Whether a file that starts so is of this format. The table's first to say so is taken. */
  gboolean (*sniff) (const guint8 *head, gsize size);

  /* Adds the tensors and the metadata, and checks all that it can without reading elements. */
  gboolean (*list) (GtCall *call,
                    GtSource *source,
                    const GtFileSettings *settings,
                    GtCatalog *catalog);

  /* NULL if every entry is either decoded or read by gt_read_elements(), whose arguments it has. */
  GTensor *(*read) (GtCall *call, GtSource *source, const GtEntry *entry, gboolean is_last);

  /* Refuses a tensor that the format can't hold, before anything is written. May be NULL. */
  gboolean (*check) (GtCall *call, const GtEntry *entry);

  /* The first and the last may be NULL. @tensor is on the CPU, with the
   * type and shape of @entry and any strides. */
  gboolean (*begin) (GtCall *call, GtWriteContext *output);
  gboolean (*write) (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor);
  gboolean (*end) (GtCall *call, GtWriteContext *output);
} GtFormat;

extern const GtFormat gt_arrow_format;
extern const GtFormat gt_csv_format;
extern const GtFormat gt_idx_format;
extern const GtFormat gt_image_format;
extern const GtFormat gt_npy_format;
extern const GtFormat gt_npz_format;
extern const GtFormat gt_safetensors_format;

const GtFormat *gt_format_from_id (GtCall *call, GTensorFormat id);
const GtFormat *gt_format_from_content (GtCall *call, GtSource *source);

/* @file_name is in lower case and without ".gz". It is NULL for a stream. */
const GtFormat *gt_format_from_file_name (GtCall *call, const gchar *file_name);
