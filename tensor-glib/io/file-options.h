#pragma once

/* The fields of a GTensorFileOptions, and the copy of them that each call works with. */

#include "io/formats/csv/settings.h"
#include "io/streams/replacement.h"

#include <tensor-glib/gtensor-file-options.h>

/* The values of a GTensorFileOptions. Each call works on its own copy, made by assignment, so a
 * field that owns memory needs a line in the two functions below. What may be large is shared by
 * reference, since a copy could run out of memory. All zeros are the defaults. */
typedef struct
{
  GTensorFormat format;
  gboolean is_compressed;
  GtSyncPolicy sync_policy;
  gboolean wants_palette_indices;
  /* From strings to strings. NULL if there are none. */
  GHashTable *metadata;
  GtCsvSettings csv;
} GtFileSettings;

struct _GTensorFileOptions
{
  GObject parent_instance;
  GtFileSettings settings;
  /* A call may have the table of metadata, so a change must go to a copy. It is atomic. */
  gboolean is_metadata_shared;
};

/* @options may be NULL. */
void gt_file_settings_init (GtFileSettings *self, GTensorFileOptions *options);
void gt_file_settings_clear (GtFileSettings *self);
