#pragma once

#include "io/csv/settings.h"

#include <tensor-glib/gtensor-file-options.h>

/* The values of a GTensorFileOptions. Each call works on its own copy, made by assignment, so a
 * field that owns memory needs a line in the two functions below. All zeros are the defaults. */
typedef struct
{
  GTensorFormat format;
  gboolean is_compressed;
  gboolean is_durable;
  /* From strings to strings. NULL if there are none. */
  GHashTable *metadata;
  GtCsvSettings csv;
} GtFileSettings;

struct _GTensorFileOptions
{
  GObject parent_instance;
  GtFileSettings settings;
};

/* @options may be NULL. */
void gt_file_settings_init (GtFileSettings *self, GTensorFileOptions *options);
void gt_file_settings_clear (GtFileSettings *self);
