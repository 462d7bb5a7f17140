/* Copying and freeing the options for text. The functions that set them are in io/csv-options.c
 * and io/csv-list-options.c. */

#include "io/formats/csv/settings.h"

static gpointer
acquire (gpointer box)
{
  return box != NULL ? g_atomic_rc_box_acquire (box) : NULL;
}

static void
clear_texts (gpointer texts)
{
  for (gchar **each = texts; *each != NULL; each++)
    g_free (*each);
}

void
gt_release_strings (gchar **texts)
{
  if (texts != NULL)
    g_atomic_rc_box_release_full (texts, clear_texts);
}

void
gt_csv_settings_unshare (GtCsvSettings *self)
{
  if (self->cell_type != NULL)
    g_object_ref (self->cell_type);
  self->delimiter = g_strdup (self->delimiter);
  self->decimal_mark = g_strdup (self->decimal_mark);
  self->comment = g_strdup (self->comment);
  self->encoding = g_strdup (self->encoding);
  self->columns = acquire (self->columns);
  self->columns_by_name = acquire (self->columns_by_name);
  self->missing_values = acquire (self->missing_values);
  self->column_names = acquire (self->column_names);
  self->column_units = acquire (self->column_units);
  self->titles = acquire (self->titles);
}

void
gt_csv_settings_clear (GtCsvSettings *self)
{
  g_clear_object (&self->cell_type);
  g_free (self->delimiter);
  g_free (self->decimal_mark);
  g_free (self->comment);
  g_free (self->encoding);
  g_clear_pointer (&self->columns, g_atomic_rc_box_release);
  gt_release_strings (self->columns_by_name);
  gt_release_strings (self->missing_values);
  gt_release_strings (self->column_names);
  gt_release_strings (self->column_units);
  gt_release_strings (self->titles);
}
