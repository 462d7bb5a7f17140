#include "blocks.h"
#include "choice.h"
#include "command.h"
#include "describe.h"
#include "escape.h"
#include "input.h"
#include "room.h"
#include "summary.h"
#include "table.h"

#include <math.h>
#include <stdio.h>

static gboolean wants_statistics;
static gboolean wants_json;

static const GOptionEntry flags[] = {
  { "stats", 's', 0, G_OPTION_ARG_NONE, &wants_statistics,
    "Read the values, and give their statistics", NULL },
  { "json", 'j', 0, G_OPTION_ARG_NONE, &wants_json, "Print a line of JSON for each file", NULL },
  G_OPTION_ENTRY_NULL,
};

static const gchar *const statistic_names[] = { "min", "max", "mean", "std", "nan", "inf" };

#define N_STATISTICS G_N_ELEMENTS (statistic_names)

/* What is said of one tensor. */
typedef struct
{
  const gchar *name;
  /* NULL for a type that the library lacks. */
  GTensorDataType *data_type;
  const gint64 *shape;
  gsize rank;
  gchar **dimension_names;
  /* NULL where there is no value. */
  gchar *statistics[N_STATISTICS];
} Row;

static void
row_clear (Row *self)
{
  g_strfreev (self->dimension_names);
  for (gsize i = 0; i < N_STATISTICS; i++)
    g_free (self->statistics[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Row, row_clear)

static gchar *
format_number (gdouble value)
{
  g_autoptr (GTensorScalar) scalar = gtensor_scalar_from_double (value);

  if (!wants_json)
    return describe_number (value);
  return isfinite (value) ? gtensor_scalar_to_string (scalar) : NULL;
}

/* A double would round a 64-bit integer. */
static gchar *
format_extreme (GTensor *tensor, gdouble value, gint64 place)
{
  GTensorDataType *data_type = gtensor_get_value_data_type (tensor);
  g_autofree gint64 *indices = find_indices (tensor, place);

  if (gtensor_data_type_is_int (data_type) || gtensor_data_type_is_uint (data_type))
    return describe_element (tensor, indices);
  return format_number (value);
}

static gboolean
add_statistics (Row *row, Input *input, GError **error)
{
  g_autoptr (GTensor) tensor = input_read (input, row->name, error);
  Summary summary;

  if (tensor == NULL || !summarize (tensor, &summary, error))
    return FALSE;
  if (summary.n_finite > 0)
    {
      row->statistics[0] = format_extreme (tensor, summary.min, summary.place_of_min);
      row->statistics[1] = format_extreme (tensor, summary.max, summary.place_of_max);
      row->statistics[2] = format_number (summary.mean);
      row->statistics[3] = format_number (summary.std);
    }
  row->statistics[4] = g_strdup_printf ("%" G_GINT64_FORMAT, summary.n_nan);
  row->statistics[5] = g_strdup_printf ("%" G_GINT64_FORMAT, summary.n_infinite);
  return TRUE;
}

/* @growth is that of whatever the row will be added to. */
static gboolean
read_row (Row *row, Input *input, const gchar *name, gsize growth, GError **error)
{
  row->name = name;
  row->data_type = gtensor_reader_get_data_type (input->reader, name, NULL);
  row->shape = gtensor_reader_get_shape (input->reader, name, &row->rank, error);
  if (row->shape != NULL)
    row->dimension_names = gtensor_reader_get_dimension_names (input->reader, name, error);
  /* Statistics of a table with text need some columns chosen, and reading it says so. */
  return row->dimension_names != NULL
         && check_room (BYTES_PER_PRINTED_BYTE
                            * (strlen (name) + measure_strings (row->dimension_names)),
                        growth, error)
         && (!wants_statistics || (row->data_type == NULL && !input_is_text (input))
             || add_statistics (row, input, error));
}

static const gchar *
get_format_name (Input *input)
{
  return get_choice_name (GTENSOR_TYPE_FORMAT, gtensor_reader_get_format (input->reader));
}

/* What is said of a file, apart from its tensors. */
typedef struct
{
  gchar **keys;
  gchar **titles;
  gchar **columns;
  gchar **units;
} Heading;

static Heading
heading_of (Input *input)
{
  return (Heading){
    .keys = gtensor_reader_get_metadata_keys (input->reader),
    .titles = gtensor_reader_get_titles (input->reader),
    .columns = gtensor_reader_get_column_names (input->reader),
    .units = gtensor_reader_get_column_units (input->reader),
  };
}

static void
heading_clear (Heading *self)
{
  g_strfreev (self->keys);
  g_strfreev (self->titles);
  g_strfreev (self->columns);
  g_strfreev (self->units);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Heading, heading_clear)

/* Makes sure of room to print it. */
static gboolean
check_heading (Input *input, const Heading *heading, GError **error)
{
  gchar **const lists[] = { heading->titles, heading->columns, heading->units };
  gsize length = 0;

  for (gchar **key = heading->keys; *key != NULL; key++)
    length += 1 + strlen (*key) + strlen (gtensor_reader_get_metadata (input->reader, *key));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (gchar **text = lists[i]; *text != NULL; text++)
      length += 1 + strlen (*text);
  return check_room (BYTES_PER_PRINTED_BYTE * length, 0, error);
}

static void
append_json_strings (GString *json, gchar **strings)
{
  g_string_append_c (json, '[');
  for (gsize i = 0; strings[i] != NULL; i++)
    append_json_string (g_string_append (json, i > 0 ? ", " : ""), strings[i]);
  g_string_append_c (json, ']');
}

static void
append_json_row (GString *json, const Row *row)
{
  g_autofree gchar *shape = describe_shape (row->shape, row->rank, NULL);

  append_json_string (g_string_append (json, "{\"name\": "), row->name);
  g_string_append (json, ", \"type\": ");
  if (row->data_type != NULL)
    append_json_string (json, gtensor_data_type_get_name (row->data_type));
  else
    g_string_append (json, "null");
  g_string_append_printf (json, ", \"shape\": %s, \"dimension_names\": ", shape);
  append_json_strings (json, row->dimension_names);
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    g_string_append_printf (json, ", \"%s\": %s", statistic_names[i],
                            row->statistics[i] != NULL ? row->statistics[i] : "null");
  g_string_append_c (json, '}');
}

static gboolean
print_json (Input *input, GError **error)
{
  g_auto (Heading) heading = heading_of (input);
  g_autoptr (GString) json = g_string_new ("{\"file\": ");
  gchar **keys = heading.keys;

  if (!check_heading (input, &heading, error))
    return FALSE;
  append_json_string (json, input->path);
  g_string_append_printf (json, ", \"format\": \"%s\", \"metadata\": {", get_format_name (input));
  for (gsize i = 0; keys[i] != NULL; i++)
    {
      append_json_string (g_string_append (json, i > 0 ? ", " : ""), keys[i]);
      append_json_string (g_string_append (json, ": "),
                          gtensor_reader_get_metadata (input->reader, keys[i]));
    }
  append_json_strings (g_string_append (json, "}, \"column_names\": "), heading.columns);
  if (input_is_text (input))
    {
      append_json_strings (g_string_append (json, ", \"column_units\": "), heading.units);
      append_json_strings (g_string_append (json, ", \"titles\": "), heading.titles);
    }
  g_string_append (json, ", \"tensors\": [");
  for (guint i = 0; i < input->n_names; i++)
    {
      g_auto (Row) row = { 0 };

      if (!read_row (&row, input, input->names[i], 2 * json->allocated_len, error))
        return FALSE;
      append_json_row (g_string_append (json, i > 0 ? ", " : ""), &row);
    }
  printf ("%s]}\n", json->str);
  return TRUE;
}

static void
print_heading (Input *input, const Heading *heading)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gchar **keys = heading->keys;

  append_escaped (text, input->path);
  g_string_append_printf (text, ": %s, %u tensor%s", get_format_name (input), input->n_names,
                          input->n_names == 1 ? "" : "s");
  for (gsize i = 0; keys[i] != NULL; i++)
    {
      append_escaped (g_string_append (text, "\n  "), keys[i]);
      append_escaped (g_string_append (text, " = "),
                      gtensor_reader_get_metadata (input->reader, keys[i]));
    }
  for (gsize i = 0; heading->titles[i] != NULL; i++)
    append_escaped (g_string_append (text, "\n  title: "), heading->titles[i]);
  for (gsize i = 0; heading->columns[i] != NULL; i++)
    append_escaped (g_string_append (text, i > 0 ? ", " : "\n  columns: "), heading->columns[i]);
  for (gsize i = 0; heading->units[i] != NULL; i++)
    append_escaped (g_string_append (text, i > 0 ? ", " : "\n  units: "), heading->units[i]);
  printf ("%s\n", text->str);
}

static void
add_table_row (Table *table, const Row *row)
{
  table_add (table, escape (row->name[0] != '\0' ? row->name : "-"));
  table_add (table,
             g_strdup (row->data_type != NULL ? gtensor_data_type_get_name (row->data_type) : "?"));
  table_add (table, describe_shape (row->shape, row->rank, row->dimension_names));
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    table_add (table, g_strdup (row->statistics[i] != NULL ? row->statistics[i] : "-"));
  table_end_row (table);
}

static gboolean
print_table (Input *input, GError **error)
{
  g_auto (Heading) heading = heading_of (input);
  g_autoptr (Table) table = table_new ();

  table_add (table, g_strdup ("NAME"));
  table_add (table, g_strdup ("TYPE"));
  table_add (table, g_strdup ("SHAPE"));
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    table_add (table, g_ascii_strup (statistic_names[i], -1));
  table_end_row (table);
  for (guint i = 0; i < input->n_names; i++)
    {
      g_auto (Row) row = { 0 };

      if (!read_row (&row, input, input->names[i], table_get_growth (table), error))
        return FALSE;
      add_table_row (table, &row);
    }
  if (!check_heading (input, &heading, error))
    return FALSE;
  print_heading (input, &heading);
  table_print (table);
  return TRUE;
}

static Status
run (gchar **arguments, GError **error)
{
  Status status = STATUS_SUCCESS;

  for (gchar **each = arguments; *each != NULL; each++)
    {
      g_autoptr (Input) input = input_open (*each, error);

      if (input != NULL && each > arguments && !wants_json)
        printf ("\n");
      if (input != NULL && (wants_json ? print_json : print_table) (input, error))
        continue;

      /* One bad file doesn't stop the others. */
      status = STATUS_FAILURE;
      if ((*error)->domain == G_OPTION_ERROR
          || g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        break;
      print_error (*error);
      g_clear_error (error);
    }
  return status;
}

const Command info_command = {
  .name = "info",
  .usage = "FILE[:NAME]...",
  .summary = "List the names, types and shapes in files",
  .details = "The minimum, maximum, mean and standard deviation are those of the finite values.\n"
             "NaNs and infinities are counted. A complex number counts as its magnitude.",
  .min_arguments = 1,
  .max_arguments = G_MAXINT,
  .options = flags,
  .reads = TRUE,
  .run = run,
};
