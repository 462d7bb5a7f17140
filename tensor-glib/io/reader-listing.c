/* What a reader knows without reading elements: the names, types and shapes of its tensors, the
 * metadata, and the text above a table. All of it stays valid after the reader is closed. */

#include "io/reader.h"

#include "io/streams/room.h"

/**
 * gtensor_reader_get_format:
 * @self: a #GTensorReader
 *
 * Tells which format the file turned out to have.
 *
 * Returns: the format
 *
 * Since: 1.0
 */
GTensorFormat
gtensor_reader_get_format (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), 0);

  return self->input->format != NULL ? self->input->format->id : GTENSOR_FORMAT_AUTO;
}

/**
 * gtensor_reader_is_archive:
 * @self: a #GTensorReader
 *
 * Tells a format that holds any number of named tensors from one that holds a single tensor.
 *
 * Returns: %TRUE for the former
 *
 * Since: 1.0
 */
gboolean
gtensor_reader_is_archive (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), FALSE);

  return self->input->format != NULL
         && (self->input->format->default_name != NULL || self->input->catalog->entries->len > 1);
}

/**
 * gtensor_reader_get_names:
 * @self: a #GTensorReader
 *
 * Lists the tensors, with those that can't be read. In a format without names, the one name is
 * empty.
 *
 * Returns: (transfer full): their names, in the file's order
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_names (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  const GPtrArray *entries = self->input->catalog->entries;
  gchar **names = g_new0 (gchar *, entries->len + 1);

  for (guint i = 0; i < entries->len; i++)
    names[i] = g_strdup (((GtEntry *) entries->pdata[i])->name);
  return names;
}

/**
 * gtensor_reader_get_data_type:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's element type. For one that can't be read, such as pickled objects or a table
 * with a column of text, the error says why.
 *
 * Returns: (transfer none): the type, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_reader_get_data_type (GTensorReader *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("get_data_type", error);
  const GtEntry *entry = gt_reader_find (call, self, name);
  GT_ABOUT (call, self->label);

  return entry != NULL && gt_input_check_entry (call, entry) ? gt_type_object (entry->type) : NULL;
}

/**
 * gtensor_reader_get_shape:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @n_dimensions: (out) (optional): the length of the result
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's shape, even if its type can't be read.
 *
 * Returns: (array length=n_dimensions) (transfer none): the length of each axis, or %NULL on error
 *
 * Since: 1.0
 */
const gint64 *
gtensor_reader_get_shape (GTensorReader *self,
                          const gchar *name,
                          gsize *n_dimensions,
                          GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), gt_no_items (n_dimensions));

  const GtEntry *entry = gt_reader_find (GT_CALL ("get_shape", error), self, name);

  if (n_dimensions != NULL)
    *n_dimensions = entry != NULL ? entry->rank : 0;
  return entry != NULL ? entry->shape : NULL;
}

/**
 * gtensor_reader_get_dimension_names:
 * @self: a #GTensorReader
 * @name: (nullable) (attributes default=null): the name of a tensor, or %NULL for the only one
 * @error: return location for a #GError, or %NULL
 *
 * Gives a tensor's dimension names.
 *
 * Returns: (transfer full): a name for each axis, which is empty where it has none, or %NULL on
 *   error
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_dimension_names (GTensorReader *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_READER (self), NULL);

  GtCall *call = GT_CALL ("get_dimension_names", error);
  const GtEntry *entry = gt_reader_find (call, self, name);

  return entry != NULL && gt_check_room_for_item (call, 0, GT_ENTRY_NAME_BYTES (entry))
             ? g_strdupv (entry->names)
             : NULL;
}

/**
 * gtensor_reader_get_metadata_keys:
 * @self: a #GTensorReader
 *
 * Lists the file's metadata, without the items that carry dimension names.
 *
 * Returns: (transfer full): the keys, sorted
 *
 * Since: 1.0
 */
gchar **
gtensor_reader_get_metadata_keys (GTensorReader *self)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);

  g_autofree gchar **keys =
      gt_metadata_sort_keys (GT_CALL ("get_metadata_keys", NULL), self->input->catalog->metadata);

  return g_strdupv (keys);
}

/**
 * gtensor_reader_get_metadata:
 * @self: a #GTensorReader
 * @key: the name of an item
 *
 * Gives an item of the file's metadata.
 *
 * Returns: (nullable): its text, or %NULL if there is none
 *
 * Since: 1.0
 */
const gchar *
gtensor_reader_get_metadata (GTensorReader *self, const gchar *key)
{
  g_return_val_if_fail (GTENSOR_IS_READER (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  return g_hash_table_lookup (self->input->catalog->metadata, key);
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

  return gt_copy_strings (self->input->catalog->heading.names);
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

  return gt_copy_strings (self->input->catalog->heading.units);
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

  return gt_copy_strings (self->input->catalog->heading.titles);
}
