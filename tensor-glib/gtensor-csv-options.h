#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-data-type.h>
#include <tensor-glib/gtensor-file-options.h>

G_BEGIN_DECLS

/**
 * GTensorHeaderRow:
 * @GTENSOR_HEADER_ROW_AUTO: a row of text above the numbers, if there is one; a first row that may
 *   be either names or data is refused
 * @GTENSOR_HEADER_ROW_PRESENT: the same; and if there is none, the first row, whatever it holds
 * @GTENSOR_HEADER_ROW_ABSENT: there is no header and no title: every row is data
 *
 * Where the names of a table's columns are.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_HEADER_ROW_AUTO,
  GTENSOR_HEADER_ROW_PRESENT,
  GTENSOR_HEADER_ROW_ABSENT,
} GTensorHeaderRow;

GTENSOR_API
void gtensor_file_options_set_cell_type (GTensorFileOptions *self, GTensorDataType *cell_type);

GTENSOR_API
GTensorDataType *gtensor_file_options_get_cell_type (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_delimiter (GTensorFileOptions *self, const gchar *delimiter);

GTENSOR_API
const gchar *gtensor_file_options_get_delimiter (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_decimal_mark (GTensorFileOptions *self, const gchar *decimal_mark);

GTENSOR_API
const gchar *gtensor_file_options_get_decimal_mark (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_comment (GTensorFileOptions *self, const gchar *comment);

GTENSOR_API
const gchar *gtensor_file_options_get_comment (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_encoding (GTensorFileOptions *self, const gchar *encoding);

GTENSOR_API
const gchar *gtensor_file_options_get_encoding (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_header_row (GTensorFileOptions *self, GTensorHeaderRow header_row);

GTENSOR_API
GTensorHeaderRow gtensor_file_options_get_header_row (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_skip_lines (GTensorFileOptions *self, guint64 skip_lines);

GTENSOR_API
guint64 gtensor_file_options_get_skip_lines (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_unit_rows (GTensorFileOptions *self, guint unit_rows);

GTENSOR_API
guint gtensor_file_options_get_unit_rows (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_max_rows (GTensorFileOptions *self, guint64 max_rows);

GTENSOR_API
guint64 gtensor_file_options_get_max_rows (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_pad_rows (GTensorFileOptions *self, gboolean pad_rows);

GTENSOR_API
gboolean gtensor_file_options_get_pad_rows (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_keep_empty_rows (GTensorFileOptions *self, gboolean keep_empty_rows);

GTENSOR_API
gboolean gtensor_file_options_get_keep_empty_rows (GTensorFileOptions *self);

GTENSOR_API
void
gtensor_file_options_set_columns (GTensorFileOptions *self, const guint *columns, gsize n_columns);

GTENSOR_API
const guint *gtensor_file_options_get_columns (GTensorFileOptions *self, gsize *n_columns);

GTENSOR_API
void gtensor_file_options_set_columns_by_name (GTensorFileOptions *self,
                                               const gchar *const *names,
                                               gsize n_names);

GTENSOR_API
gchar **gtensor_file_options_get_columns_by_name (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_missing_values (GTensorFileOptions *self,
                                              const gchar *const *missing_values,
                                              gsize n_missing_values);

GTENSOR_API
gchar **gtensor_file_options_get_missing_values (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_column_names (GTensorFileOptions *self,
                                            const gchar *const *column_names,
                                            gsize n_column_names);

GTENSOR_API
gchar **gtensor_file_options_get_column_names (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_column_units (GTensorFileOptions *self,
                                            const gchar *const *column_units,
                                            gsize n_column_units);

GTENSOR_API
gchar **gtensor_file_options_get_column_units (GTensorFileOptions *self);

GTENSOR_API
void gtensor_file_options_set_titles (GTensorFileOptions *self,
                                      const gchar *const *titles,
                                      gsize n_titles);

GTENSOR_API
gchar **gtensor_file_options_get_titles (GTensorFileOptions *self);

G_END_DECLS
