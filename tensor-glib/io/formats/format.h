#pragma once

/* The interface that each file format implements. A format sees only a source or a sink:
 * input-file.c and output-file.c put the file's name in messages, undo and apply gzip, and
 * replace files safely.
 *
 * To add a format, give it a value of GTensorFormat and a row in the table in detection.c. idx.c
 * is the shortest example. */

#include "io/file-options.h"
#include "io/formats/elements.h"

/* How many bytes from the start of a file are passed to a format's sniff function, at most. */
#define GT_SNIFF_SIZE 4096

/* What a format is given to write a file with. */
typedef struct
{
  GtSink *sink;
  const GtFileSettings *settings;
  /* The extension of the file's name, in lower case and without ".gz", such as ".tsv"; or empty. */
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
  /* The name for a tensor that is saved without one. NULL if the format holds one unnamed
   * tensor. */
  const gchar *default_name;
  /* The format has compression of its own. For any other, the option to compress means gzip. */
  gboolean compresses;
  /* The format has no padding, so tensors stay aligned only if those of wider types come first. */
  gboolean is_widest_first;

  /* Whether a file that starts with @head is of this format. The first format to say yes is
   * used. */
  gboolean (*sniff) (const guint8 *head, gsize size);

  /* Adds the tensors and the metadata, and checks all that it can without reading elements. */
  gboolean (*list) (GtCall *call,
                    GtSource *source,
                    const GtFileSettings *settings,
                    GtCatalog *catalog);

  /* Reads one tensor. If this is NULL, gt_read_elements() does. */
  GTensor *(*read) (GtCall *call, GtSource *source, const GtEntry *entry, gboolean is_last);

  /* Refuses a tensor that the format can't hold, before anything is written. May be NULL. */
  gboolean (*check) (GtCall *call, const GtEntry *entry);

  /* These write what comes before the tensors, each tensor, and what comes after. begin and end may
   * be NULL. @tensor is on the CPU, with the type and shape of @entry and any strides. */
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
