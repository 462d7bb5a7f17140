/* `gtensor info`: lists a file's tensors and metadata, as a table or as JSON. */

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

/* What an item of a heading takes besides its text, in printed bytes: Jansson has a node for it. */
#define ITEM_OVERHEAD 8

#define N_STATISTICS G_N_ELEMENTS (statistic_names)

/* What is said of one tensor. */
typedef struct
{
  const gchar *name;
  /* NULL for a type that the library lacks. */
  const gchar *type_name;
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
  GTensorDataType *data_type = gtensor_reader_get_data_type (input->reader, name, NULL);

  row->name = name;
  row->type_name = data_type != NULL ? gtensor_data_type_get_name (data_type) : NULL;
  row->shape = gtensor_reader_get_shape (input->reader, name, &row->rank, error);
  if (row->shape != NULL)
    row->dimension_names = gtensor_reader_get_dimension_names (input->reader, name, error);
  /* Statistics of a table with text need some columns chosen, and reading it says so. */
  return row->dimension_names != NULL
         && check_room (BYTES_PER_PRINTED_BYTE
                            * (strlen (name) + measure_strings (row->dimension_names)),
                        growth, error)
         && (!wants_statistics || (data_type == NULL && !input_is_text (input))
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

/* Makes sure of room to print it. */
static gboolean
check_heading (Input *input, const Heading *heading, GError **error)
{
  gchar **const lists[] = { heading->titles, heading->columns, heading->units };
  gsize length = 0;

  for (gchar **key = heading->keys; *key != NULL; key++)
    length +=
        ITEM_OVERHEAD + strlen (*key) + strlen (gtensor_reader_get_metadata (input->reader, *key));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (gchar **text = lists[i]; *text != NULL; text++)
      length += ITEM_OVERHEAD + strlen (*text);
  return check_room (BYTES_PER_PRINTED_BYTE * length, 0, error);
}

/* These two give NULL if memory runs out. So does json_pack() when it is given that NULL. */
static json_t *
pack_strings (gchar **strings)
{
  json_t *array = json_array ();

  for (; *strings != NULL; strings++)
    if (json_array_append_new (array, json_string (*strings)) != 0)
      g_clear_pointer (&array, json_decref);
  return array;
}

static json_t *
pack_metadata (Input *input, gchar **keys)
{
  json_t *object = json_object ();

  for (; *keys != NULL; keys++)
    if (json_object_set_new (object, *keys,
                             json_string (gtensor_reader_get_metadata (input->reader, *keys)))
        != 0)
      g_clear_pointer (&object, json_decref);
  return object;
}

/* JSON_EMBED leaves out an object's braces, so that members can follow. The statistics do, as text,
 * since Jansson has no integers past 2^63 - 1 and prints 0.1 with 17 digits. */
static gboolean
append_json_row (GString *json, const Row *row, GError **error)
{
  json_t *shape = json_array ();

  for (gsize axis = 0; axis < row->rank; axis++)
    if (json_array_append_new (shape, json_integer (row->shape[axis])) != 0)
      g_clear_pointer (&shape, json_decref);
  if (!append_json (json,
                    json_pack ("{ss ss? so so}", "name", row->name, "type", row->type_name, "shape",
                               shape, "dimension_names", pack_strings (row->dimension_names)),
                    JSON_EMBED, error))
    return FALSE;
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    g_string_append_printf (json, ", \"%s\": %s", statistic_names[i],
                            row->statistics[i] != NULL ? row->statistics[i] : "null");
  return TRUE;
}

/* The tensors are printed one by one, since a tree of them all would take a kilobyte for each. */
static gboolean
print_json (Input *input, const Heading *heading, GError **error)
{
  g_autofree gchar *path = g_utf8_make_valid (input->path, -1);
  g_autoptr (GString) json = g_string_new ("{");
  json_t *file;

  if (!check_heading (input, heading, error))
    return FALSE;
  file = json_pack ("{ss ss so so so so}", "file", path, "format", get_format_name (input),
                    "metadata", pack_metadata (input, heading->keys), "column_names",
                    pack_strings (heading->columns), "column_units", pack_strings (heading->units),
                    "titles", pack_strings (heading->titles));
  if (!input_is_text (input))
    {
      json_object_del (file, "column_units");
      json_object_del (file, "titles");
    }
  if (!append_json (json, file, JSON_EMBED, error))
    return FALSE;
  g_string_append (json, ", \"tensors\": [");
  for (guint i = 0; i < input->n_names; i++)
    {
      g_auto (Row) row = { 0 };

      if (!read_row (&row, input, input->names[i], 2 * json->allocated_len, error)
          || !append_json_row (g_string_append (json, i > 0 ? ", {" : "{"), &row, error))
        return FALSE;
      g_string_append_c (json, '}');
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
add_table_row (GPtrArray *cells, const Row *row)
{
  g_ptr_array_add (cells, escape (row->name[0] != '\0' ? row->name : "-"));
  g_ptr_array_add (cells, g_strdup (row->type_name != NULL ? row->type_name : "?"));
  g_ptr_array_add (cells, describe_shape (row->shape, row->rank, row->dimension_names));
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    g_ptr_array_add (cells, g_strdup (row->statistics[i] != NULL ? row->statistics[i] : "-"));
}

static gboolean
print_table (Input *input, const Heading *heading, GError **error)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (cells, g_strdup ("NAME"));
  g_ptr_array_add (cells, g_strdup ("TYPE"));
  g_ptr_array_add (cells, g_strdup ("SHAPE"));
  for (gsize i = 0; wants_statistics && i < N_STATISTICS; i++)
    g_ptr_array_add (cells, g_ascii_strup (statistic_names[i], -1));
  for (guint i = 0; i < input->n_names; i++)
    {
      g_auto (Row) row = { 0 };

      if (!read_row (&row, input, input->names[i], 2 * sizeof (gpointer) * cells->len, error))
        return FALSE;
      add_table_row (cells, &row);
    }
  if (!check_heading (input, heading, error))
    return FALSE;
  print_heading (input, heading);
  print_columns (cells, wants_statistics ? 3 + N_STATISTICS : 3);
  return TRUE;
}

static gboolean
print_file (Input *input, GError **error)
{
  g_auto (GStrv) keys = gtensor_reader_get_metadata_keys (input->reader);
  g_auto (GStrv) titles = gtensor_reader_get_titles (input->reader);
  g_auto (GStrv) columns = gtensor_reader_get_column_names (input->reader);
  g_auto (GStrv) units = gtensor_reader_get_column_units (input->reader);

  return (wants_json ? print_json : print_table) (input, &(Heading){ keys, titles, columns, units },
                                                  error);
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
      if (input != NULL && print_file (input, error))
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
