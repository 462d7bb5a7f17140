/* The options for text that are lists: the columns to read, the words for a missing value, and the
 * names, units and titles to write. A list may be long, so calls share it by reference. */

#include "io/file-options.h"

static void
replace_texts (gchar ***field, const gchar *const *texts, gsize n_texts)
{
  gchar **copy = n_texts > 0 ? g_atomic_rc_box_alloc0 ((n_texts + 1) * sizeof *copy) : NULL;

  for (gsize i = 0; i < n_texts; i++)
    copy[i] = g_strdup (texts[i] != NULL ? texts[i] : "");
  gt_release_strings (*field);
  *field = copy;
}

/**
 * gtensor_file_options_set_columns:
 * @self: the options
 * @columns: (array length=n_columns) (nullable): their places in a row, from 0; none for all
 * @n_columns: the length of @columns
 *
 * Reads only these columns of a table, in this order. The others may hold any text. It takes the
 * place of any choice by name.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_columns (GTensorFileOptions *self, const guint *columns, gsize n_columns)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (columns != NULL || n_columns == 0);

  guint *copy =
      n_columns > 0 ? g_atomic_rc_box_dup (n_columns * sizeof *columns, (guint *) columns) : NULL;

  g_clear_pointer (&self->settings.csv.columns, g_atomic_rc_box_release);
  self->settings.csv.columns = copy;
  self->settings.csv.n_columns = n_columns;
  if (n_columns > 0)
    replace_texts (&self->settings.csv.columns_by_name, NULL, 0);
}

/**
 * gtensor_file_options_get_columns:
 * @self: the options
 * @n_columns: (out) (optional): the length of the result
 *
 * Gives what gtensor_file_options_set_columns() set.
 *
 * Returns: (array length=n_columns) (transfer none): the places
 *
 * Since: 1.0
 */
const guint *
gtensor_file_options_get_columns (GTensorFileOptions *self, gsize *n_columns)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  static const guint none[1];

  if (n_columns != NULL)
    *n_columns = self->settings.csv.n_columns;
  return self->settings.csv.n_columns > 0 ? self->settings.csv.columns : none;
}

/**
 * gtensor_file_options_set_columns_by_name:
 * @self: the options
 * @names: (array length=n_names) (nullable): their names in the header; none for all
 * @n_names: the length of @names
 *
 * Does gtensor_file_options_set_columns() by name, and takes the place of that choice. A name that
 * the header lacks, or has twice, gives %GTENSOR_ERROR_NAME. A first row that could be data is the
 * header if it has these names.
 *
 * Since: 1.1
 */
void
gtensor_file_options_set_columns_by_name (GTensorFileOptions *self,
                                          const gchar *const *names,
                                          gsize n_names)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (names != NULL || n_names == 0);

  replace_texts (&self->settings.csv.columns_by_name, names, n_names);
  if (n_names > 0)
    gtensor_file_options_set_columns (self, NULL, 0);
}

/**
 * gtensor_file_options_get_columns_by_name:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_columns_by_name() set.
 *
 * Returns: (array zero-terminated=1) (transfer full): the names
 *
 * Since: 1.1
 */
gchar **
gtensor_file_options_get_columns_by_name (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return gt_copy_strings (self->settings.csv.columns_by_name);
}

/**
 * gtensor_file_options_set_missing_values:
 * @self: the options
 * @missing_values: (array length=n_missing_values) (nullable): the text of such cells, such as
 *   "-999" or "?"
 * @n_missing_values: the length of @missing_values
 *
 * Adds to the cells that are read as NaN: empty ones, NA, N/A, NaN, NULL, None and the like. One that
 * is a number matches by value, so "-999" also stands for -999.0 and -9.99e2.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_missing_values (GTensorFileOptions *self,
                                         const gchar *const *missing_values,
                                         gsize n_missing_values)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (missing_values != NULL || n_missing_values == 0);

  replace_texts (&self->settings.csv.missing_values, missing_values, n_missing_values);
}

/**
 * gtensor_file_options_get_missing_values:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_missing_values() set.
 *
 * Returns: (array zero-terminated=1) (transfer full): the texts
 *
 * Since: 1.0
 */
gchar **
gtensor_file_options_get_missing_values (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return gt_copy_strings (self->settings.csv.missing_values);
}

/**
 * gtensor_file_options_set_column_names:
 * @self: the options
 * @column_names: (array length=n_column_names) (nullable): one for each column, or none for no
 *   header
 * @n_column_names: the length of @column_names
 *
 * Gives the names that a table is written with. One that a spreadsheet would run as a formula, or
 * that looks like a number, is written after an apostrophe, which
 * gtensor_reader_get_column_names() takes off again.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_column_names (GTensorFileOptions *self,
                                       const gchar *const *column_names,
                                       gsize n_column_names)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (column_names != NULL || n_column_names == 0);

  replace_texts (&self->settings.csv.column_names, column_names, n_column_names);
}

/**
 * gtensor_file_options_get_column_names:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_column_names() set.
 *
 * Returns: (array zero-terminated=1) (transfer full): the names
 *
 * Since: 1.0
 */
gchar **
gtensor_file_options_get_column_names (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return gt_copy_strings (self->settings.csv.column_names);
}

/**
 * gtensor_file_options_set_column_units:
 * @self: the options
 * @column_units: (array length=n_column_units) (nullable): one for each column, or none
 * @n_column_units: the length of @column_units
 *
 * Gives the units that a table is written with, in a row below its names. A row that reading
 * wouldn't know for units is written as a comment, so that the table loads with no options.
 *
 * Since: 1.1
 */
void
gtensor_file_options_set_column_units (GTensorFileOptions *self,
                                       const gchar *const *column_units,
                                       gsize n_column_units)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (column_units != NULL || n_column_units == 0);

  replace_texts (&self->settings.csv.column_units, column_units, n_column_units);
}

/**
 * gtensor_file_options_get_column_units:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_column_units() set.
 *
 * Returns: (array zero-terminated=1) (transfer full): the units
 *
 * Since: 1.1
 */
gchar **
gtensor_file_options_get_column_units (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return gt_copy_strings (self->settings.csv.column_units);
}

/**
 * gtensor_file_options_set_titles:
 * @self: the options
 * @titles: (array length=n_titles) (nullable): the lines, or none
 * @n_titles: the length of @titles
 *
 * Gives the lines that are written above a table. Each is written as a comment, after "# " unless it
 * starts so, and with an apostrophe before any part that a spreadsheet would run as a formula.
 *
 * Since: 1.1
 */
void
gtensor_file_options_set_titles (GTensorFileOptions *self,
                                 const gchar *const *titles,
                                 gsize n_titles)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (titles != NULL || n_titles == 0);

  replace_texts (&self->settings.csv.titles, titles, n_titles);
}

/**
 * gtensor_file_options_get_titles:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_titles() set.
 *
 * Returns: (array zero-terminated=1) (transfer full): the lines
 *
 * Since: 1.1
 */
gchar **
gtensor_file_options_get_titles (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return gt_copy_strings (self->settings.csv.titles);
}
