/* The options for text that have one value: how cells are written, and which rows are read. */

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

static void
replace_text (gchar **field, const gchar *text)
{
  gchar *copy = g_strdup (text);

  g_free (*field);
  *field = copy;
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
