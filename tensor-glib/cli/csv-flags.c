/* Defines the flags for CSV and text, and copies them to the library's options. */

#include "csv-flags.h"

#include "choice.h"
#include "command.h"

static struct
{
  gchar *delimiter;
  gchar *decimal_mark;
  gchar *header_row;
  gchar *comment;
  gchar *encoding;
  gchar *columns;
  gchar **named_columns;
  gchar **missing_values;
  gchar *cell_type;
  gint skip_lines;
  gint unit_rows;
  gint64 max_rows;
  gboolean pad_rows;
  gboolean keep_empty_rows;
  gboolean skip_empty_rows;
} in;

static struct
{
  gchar *delimiter;
  gchar *decimal_mark;
} out;

const GOptionEntry csv_input_flags[] = {
  { "delimiter", 0, 0, G_OPTION_ARG_STRING, &in.delimiter, "What parts the cells; \\t is a tab",
    "CHARACTER" },
  { "decimal-mark", 0, 0, G_OPTION_ARG_STRING, &in.decimal_mark, "A point or a comma",
    "CHARACTER" },
  { "header-row", 0, 0, G_OPTION_ARG_STRING, &in.header_row, "auto, present or absent", "CHOICE" },
  { "comment", 0, 0, G_OPTION_ARG_STRING, &in.comment, "What starts a comment", "TEXT" },
  { "encoding", 0, 0, G_OPTION_ARG_STRING, &in.encoding, "The encoding of the text, if not UTF-8",
    "NAME" },
  { "columns", 0, 0, G_OPTION_ARG_STRING, &in.columns,
    "Read only these columns, by name or counting from 0", "A,B..." },
  { "column", 0, 0, G_OPTION_ARG_STRING_ARRAY, &in.named_columns,
    "Read the column of exactly this name; may be repeated", "NAME" },
  { "missing", 0, 0, G_OPTION_ARG_STRING_ARRAY, &in.missing_values,
    "Read this as NaN too; may be repeated", "TEXT" },
  { "cell-type", 0, 0, G_OPTION_ARG_STRING, &in.cell_type, "Read cells as this type, not f64",
    "TYPE" },
  { "skip-lines", 0, 0, G_OPTION_ARG_INT, &in.skip_lines, "Ignore this many lines at the top",
    "N" },
  { "unit-rows", 0, 0, G_OPTION_ARG_INT, &in.unit_rows,
    "Take this many rows below the header for units", "N" },
  { "max-rows", 0, 0, G_OPTION_ARG_INT64, &in.max_rows, "Stop after this many rows", "N" },
  { "pad-rows", 0, 0, G_OPTION_ARG_NONE, &in.pad_rows, "Fill short rows with NaN", NULL },
  { "keep-empty-rows", 0, 0, G_OPTION_ARG_NONE, &in.keep_empty_rows, "Read an empty row as NaN",
    NULL },
  { "skip-empty-rows", 0, 0, G_OPTION_ARG_NONE, &in.skip_empty_rows, "Pass over an empty row",
    NULL },
  G_OPTION_ENTRY_NULL,
};

const GOptionEntry csv_output_flags[] = {
  { "out-delimiter", 0, 0, G_OPTION_ARG_STRING, &out.delimiter, "Write this between cells",
    "CHARACTER" },
  { "out-decimal-mark", 0, 0, G_OPTION_ARG_STRING, &out.decimal_mark, "Write this decimal mark",
    "CHARACTER" },
  G_OPTION_ENTRY_NULL,
};

/* A tab is hard to type in a shell. */
static void
set_delimiter (GTensorFileOptions *options, const gchar *text)
{
  gtensor_file_options_set_delimiter (options, g_strcmp0 (text, "\\t") == 0 ? "\t" : text);
}

static void
set_names (GTensorFileOptions *options, gchar **names)
{
  gtensor_file_options_set_columns_by_name (options, (const gchar *const *) names,
                                            g_strv_length (names));
}

/* The words are places if all are numbers, and otherwise names. */
static gboolean
set_columns (GTensorFileOptions *options, const gchar *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean has_names = text[strspn (text, "0123456789,- ")] != '\0';

  for (guint i = 0; words[i] != NULL; i++)
    {
      guint64 column;

      g_strstrip (words[i]);
      if (has_names)
        continue;
      if (!g_ascii_string_to_unsigned (words[i], 10, 0, G_MAXUINT, &column, NULL))
        return fail_usage (error, "--columns is '%s', not names or numbers such as 0,2,3", text);
      g_array_append_vals (columns, &(guint){ (guint) column }, 1);
    }
  if (has_names)
    set_names (options, words);
  else
    gtensor_file_options_set_columns (options, (const guint *) columns->data, columns->len);
  return TRUE;
}

gboolean
apply_csv_input_flags (GTensorFileOptions *options, GError **error)
{
  gint header_row = GTENSOR_HEADER_ROW_AUTO;
  GTensorDataType *cell_type = NULL;

  if (in.skip_lines < 0 || in.unit_rows < 0 || in.max_rows < 0)
    return fail_usage (error, "a count of lines or rows can't be negative");
  if (in.keep_empty_rows && in.skip_empty_rows)
    return fail_usage (error, "give either --keep-empty-rows or --skip-empty-rows");
  if (in.columns != NULL && in.named_columns != NULL)
    return fail_usage (error, "give either --columns or --column");
  if (!parse_choice ("--header-row", in.header_row, GTENSOR_TYPE_HEADER_ROW, &header_row, error)
      || !parse_data_type ("--cell-type", in.cell_type, &cell_type, error)
      || (in.columns != NULL && !set_columns (options, in.columns, error)))
    return FALSE;

  set_delimiter (options, in.delimiter);
  gtensor_file_options_set_decimal_mark (options, in.decimal_mark);
  gtensor_file_options_set_header_row (options, header_row);
  gtensor_file_options_set_comment (options, in.comment);
  gtensor_file_options_set_encoding (options, in.encoding);
  gtensor_file_options_set_cell_type (options, cell_type);
  gtensor_file_options_set_skip_lines (options, in.skip_lines);
  gtensor_file_options_set_max_rows (options, in.max_rows);
  gtensor_file_options_set_pad_rows (options, in.pad_rows);
  gtensor_file_options_set_unit_rows (options, in.unit_rows);
  if (in.keep_empty_rows || in.skip_empty_rows)
    gtensor_file_options_set_keep_empty_rows (options, in.keep_empty_rows);
  if (in.named_columns != NULL)
    set_names (options, in.named_columns);
  if (in.missing_values != NULL)
    gtensor_file_options_set_missing_values (options, (const gchar *const *) in.missing_values,
                                             g_strv_length (in.missing_values));
  return TRUE;
}

gboolean
csv_flags_choose_columns (void)
{
  return (in.columns != NULL && in.columns[0] != '\0') || in.named_columns != NULL;
}

void
apply_csv_output_flags (GTensorFileOptions *options)
{
  set_delimiter (options, out.delimiter);
  gtensor_file_options_set_decimal_mark (options, out.decimal_mark);
}
