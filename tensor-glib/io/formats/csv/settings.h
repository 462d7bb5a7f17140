#pragma once

/* The options for text. */

#include "runtime/call.h"

#include <tensor-glib/gtensor-csv-options.h>

/* The options for text, as they were set: they are checked when a file needs them. */
typedef struct
{
  GTensorDataType *cell_type;
  gchar *delimiter;
  gchar *decimal_mark;
  gchar *comment;
  gchar *encoding;
  GTensorHeaderRow header_row;
  guint64 skip_lines;
  guint64 max_rows;
  gboolean pad_rows;
  guint unit_rows;
  /* With neither, an empty row between others is refused. */
  gboolean keep_empty_rows;
  gboolean skip_empty_rows;
  /* The arrays are g_atomic_rc_boxes, and never change. */
  guint *columns;
  gsize n_columns;
  gchar **columns_by_name;
  gchar **missing_values;
  gchar **column_names;
  gchar **column_units;
  gchar **titles;
} GtCsvSettings;

/* Gives a copy that was made by assignment its own memory and references. */
void gt_csv_settings_unshare (GtCsvSettings *self);
void gt_csv_settings_clear (GtCsvSettings *self);

/* Drops a reference to one of its lists of strings, which may be NULL. */
void gt_release_strings (gchar **texts);

/* A copy of a list of strings, for a public function to give. NULL becomes an empty list. */
static inline gchar **
gt_copy_strings (gchar **texts)
{
  return texts != NULL ? g_strdupv (texts) : g_new0 (gchar *, 1);
}
