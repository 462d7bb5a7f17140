#include "io/file-options.h"

/**
 * SECTION:gtensor-csv-options
 * @title: Options for CSV and text
 * @short_description: What settles a table that can't be read by guessing
 *
 * A table of numbers loads as `[rows, columns]`. Its delimiter, decimal mark and header are told
 * from its content; where they can't be, the error gives the line and the column, and names one of
 * these options. Other formats ignore them.
 */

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

static void
release_texts (gchar **texts)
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
  release_texts (self->columns_by_name);
  release_texts (self->missing_values);
  release_texts (self->column_names);
  release_texts (self->column_units);
  release_texts (self->titles);
}

static void
replace_text (gchar **field, const gchar *text)
{
  gchar *copy = g_strdup (text);

  g_free (*field);
  *field = copy;
}

static void
replace_texts (gchar ***field, const gchar *const *texts, gsize n_texts)
{
  gchar **copy = n_texts > 0 ? g_atomic_rc_box_alloc0 ((n_texts + 1) * sizeof *copy) : NULL;

  for (gsize i = 0; i < n_texts; i++)
    copy[i] = g_strdup (texts[i] != NULL ? texts[i] : "");
  release_texts (*field);
  *field = copy;
}

static gchar **
copy_texts (gchar **texts)
{
  return texts != NULL ? g_strdupv (texts) : g_new0 (gchar *, 1);
}

/**
 * gtensor_file_options_set_cell_type:
 * @self: the options
 * @cell_type: (nullable): any element type, or %NULL for the default
 *
 * Chooses the type that text is read as. Floats are rounded once, from the digits. An integer type
 * takes only whole numbers within its range, however they are written, and reads them exactly.
 *
 * The default is f64, or c128 if a cell is complex. If f64 would round a cell that is written as an
 * integer, it is i64 or ui64, and the table is refused unless one of those holds every cell.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_cell_type (GTensorFileOptions *self, GTensorDataType *cell_type)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));
  g_return_if_fail (cell_type == NULL || GTENSOR_IS_DATA_TYPE (cell_type));

  g_set_object (&self->settings.csv.cell_type, cell_type);
}

/**
 * gtensor_file_options_get_cell_type:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_cell_type() set.
 *
 * Returns: (transfer none) (nullable): the type
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_file_options_get_cell_type (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return self->settings.csv.cell_type;
}

/**
 * gtensor_file_options_set_delimiter:
 * @self: the options
 * @delimiter: (nullable): one character, or %NULL for the default
 *
 * Chooses what parts cells. A space stands for any run of spaces and tabs. By default reading
 * detects it, and writing takes a tab for `.tsv`, a space for `.txt`, a semicolon with a decimal
 * comma, and otherwise a comma.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_delimiter (GTensorFileOptions *self, const gchar *delimiter)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  replace_text (&self->settings.csv.delimiter, delimiter);
}

/**
 * gtensor_file_options_get_delimiter:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_delimiter() set.
 *
 * Returns: (nullable): the delimiter
 *
 * Since: 1.0
 */
const gchar *
gtensor_file_options_get_delimiter (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return self->settings.csv.delimiter;
}

/**
 * gtensor_file_options_set_decimal_mark:
 * @self: the options
 * @decimal_mark: (nullable): "." or ",", or %NULL to detect it on reading and write a point
 *
 * Chooses the decimal mark. The other of the two may then part thousands.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_decimal_mark (GTensorFileOptions *self, const gchar *decimal_mark)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  replace_text (&self->settings.csv.decimal_mark, decimal_mark);
}

/**
 * gtensor_file_options_get_decimal_mark:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_decimal_mark() set.
 *
 * Returns: (nullable): the mark
 *
 * Since: 1.0
 */
const gchar *
gtensor_file_options_get_decimal_mark (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return self->settings.csv.decimal_mark;
}

/**
 * gtensor_file_options_set_comment:
 * @self: the options
 * @comment: (nullable): what starts a comment; empty for nothing, or %NULL for the default
 *
 * Chooses the sign from which the rest of a line is ignored. By default a line may start with `#`,
 * `%` or `//`, and `#` may follow its numbers after a space. Such a line is refused if it may be a
 * record whose label starts with the sign.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_comment (GTensorFileOptions *self, const gchar *comment)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  replace_text (&self->settings.csv.comment, comment);
}

/**
 * gtensor_file_options_get_comment:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_comment() set.
 *
 * Returns: (nullable): the sign
 *
 * Since: 1.0
 */
const gchar *
gtensor_file_options_get_comment (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return self->settings.csv.comment;
}

/**
 * gtensor_file_options_set_encoding:
 * @self: the options
 * @encoding: (nullable): a name that g_iconv_open() takes, or %NULL for UTF-8
 *
 * Chooses the encoding that text is read and written in. Reading skips a leading byte-order mark,
 * and refuses text that isn't in the encoding. Writing refuses a character that the encoding lacks.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_encoding (GTensorFileOptions *self, const gchar *encoding)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  replace_text (&self->settings.csv.encoding, encoding);
}

/**
 * gtensor_file_options_get_encoding:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_encoding() set.
 *
 * Returns: (nullable): the name
 *
 * Since: 1.0
 */
const gchar *
gtensor_file_options_get_encoding (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), NULL);

  return self->settings.csv.encoding;
}

/**
 * gtensor_file_options_set_header_row:
 * @self: the options
 * @header_row: the choice; the default is %GTENSOR_HEADER_ROW_AUTO
 *
 * Says whether a table has a header, which can't be told when its names are numbers.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_header_row (GTensorFileOptions *self, GTensorHeaderRow header_row)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.header_row = header_row;
}

/**
 * gtensor_file_options_get_header_row:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_header_row() set.
 *
 * Returns: the choice
 *
 * Since: 1.0
 */
GTensorHeaderRow
gtensor_file_options_get_header_row (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), 0);

  return self->settings.csv.header_row;
}

/**
 * gtensor_file_options_set_skip_lines:
 * @self: the options
 * @skip_lines: how many; the default is 0
 *
 * Ignores lines at the top of a text file, whatever they hold. Empty ones count.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_skip_lines (GTensorFileOptions *self, guint64 skip_lines)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.skip_lines = skip_lines;
}

/**
 * gtensor_file_options_get_skip_lines:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_skip_lines() set.
 *
 * Returns: the number of lines
 *
 * Since: 1.0
 */
guint64
gtensor_file_options_get_skip_lines (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), 0);

  return self->settings.csv.skip_lines;
}

/**
 * gtensor_file_options_set_unit_rows:
 * @self: the options
 * @unit_rows: how many; the default is 0, for those whose words are known as units
 *
 * Takes the rows below the header of a table for units, whatever they hold.
 *
 * Since: 1.1
 */
void
gtensor_file_options_set_unit_rows (GTensorFileOptions *self, guint unit_rows)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.unit_rows = unit_rows;
}

/**
 * gtensor_file_options_get_unit_rows:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_unit_rows() set.
 *
 * Returns: the number of rows
 *
 * Since: 1.1
 */
guint
gtensor_file_options_get_unit_rows (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), 0);

  return self->settings.csv.unit_rows;
}

/**
 * gtensor_file_options_set_max_rows:
 * @self: the options
 * @max_rows: how many; the default is 0, for all
 *
 * Stops reading a table after some rows of data, as before a row of totals.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_max_rows (GTensorFileOptions *self, guint64 max_rows)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.max_rows = max_rows;
}

/**
 * gtensor_file_options_get_max_rows:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_max_rows() set.
 *
 * Returns: the number of rows
 *
 * Since: 1.0
 */
guint64
gtensor_file_options_get_max_rows (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), 0);

  return self->settings.csv.max_rows;
}

/**
 * gtensor_file_options_set_pad_rows:
 * @self: the options
 * @pad_rows: whether to; the default is %FALSE
 *
 * Fills rows with NaN to the length of the longest. Otherwise ragged rows are an error.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_pad_rows (GTensorFileOptions *self, gboolean pad_rows)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.pad_rows = pad_rows != FALSE;
}

/**
 * gtensor_file_options_get_pad_rows:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_pad_rows() set.
 *
 * Returns: whether rows are filled
 *
 * Since: 1.0
 */
gboolean
gtensor_file_options_get_pad_rows (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), FALSE);

  return self->settings.csv.pad_rows;
}

/**
 * gtensor_file_options_set_keep_empty_rows:
 * @self: the options
 * @keep_empty_rows: whether to
 *
 * With %TRUE, reads a row of nothing but delimiters as NaN, and in a table of one column a blank
 * line too. With %FALSE, skips them. Until this is set, such a row between two others is refused,
 * since it may be a gap or a record, while blank lines and such rows at either end are skipped.
 *
 * Since: 1.0
 */
void
gtensor_file_options_set_keep_empty_rows (GTensorFileOptions *self, gboolean keep_empty_rows)
{
  g_return_if_fail (GTENSOR_IS_FILE_OPTIONS (self));

  self->settings.csv.keep_empty_rows = keep_empty_rows != FALSE;
  self->settings.csv.skip_empty_rows = !keep_empty_rows;
}

/**
 * gtensor_file_options_get_keep_empty_rows:
 * @self: the options
 *
 * Gives what gtensor_file_options_set_keep_empty_rows() set.
 *
 * Returns: whether they are kept
 *
 * Since: 1.0
 */
gboolean
gtensor_file_options_get_keep_empty_rows (GTensorFileOptions *self)
{
  g_return_val_if_fail (GTENSOR_IS_FILE_OPTIONS (self), FALSE);

  return self->settings.csv.keep_empty_rows;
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

  return copy_texts (self->settings.csv.columns_by_name);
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

  return copy_texts (self->settings.csv.missing_values);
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

  return copy_texts (self->settings.csv.column_names);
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

  return copy_texts (self->settings.csv.column_units);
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

  return copy_texts (self->settings.csv.titles);
}
