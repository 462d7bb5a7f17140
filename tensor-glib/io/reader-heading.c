/* What an open table says of the text above its numbers. */

#include "io/reader.h"

static gchar **
copy_texts (gchar **texts)
{
  return texts != NULL ? g_strdupv (texts) : g_new0 (gchar *, 1);
}

/**
 * gtensor_reader_get_column_names:
 * @self: a #GTensorReader
 *
 * Gives the names in the header of a table that was read from text. A table with columns of text
 * opens too, and lists every column, though it can be read only once some are chosen.
 *
 * Returns: (transfer full): one for each column, empty where it has none; or no names at all if
 *   there is no header
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_column_names (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  return copy_texts (gt_reader_get_heading (self)->names);
}

/**
 * gtensor_reader_get_column_units:
 * @self: a #GTensorReader
 *
 * Gives the row below the header of a table that was taken for units, or the first of several.
 *
 * Returns: (transfer full): one for each column, empty where it has none; or no units at all if
 *   there is no such row
 *
 * Since: 1.1
 */
gchar **
gtensor_reader_get_column_units (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  return copy_texts (gt_reader_get_heading (self)->units);
}

/**
 * gtensor_reader_get_titles:
 * @self: a #GTensorReader
 *
 * Gives every other line above the data of a table that was passed over: titles, notes, comments,
 * and further rows of units. Blank lines, empty comments and the lines that
 * gtensor_file_options_set_skip_lines() skips are left out.
 *
 * Returns: (transfer full): the lines, without the spaces and delimiters that pad them
 *
 * Since: 1.1
 */
gchar **
gtensor_reader_get_titles (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  return copy_texts (gt_reader_get_heading (self)->titles);
}
