/* `gtensor convert`: copies tensors from one file to another, one at a time, and refuses a new
 * type that can't hold a value. */

#include "blocks.h"
#include "choice.h"
#include "command.h"
#include "input.h"
#include "output.h"
#include "room.h"

#include <math.h>

static gchar *type_name;

static const GOptionEntry flags[] = {
  { "type", 't', 0, G_OPTION_ARG_STRING, &type_name,
    "Convert the elements to this type, such as bf16", "TYPE" },
  G_OPTION_ENTRY_NULL,
};

static GTensorCategory
get_kind (GTensorDataType *data_type)
{
  return gtensor_data_type_is_uint (data_type) ? GTENSOR_CATEGORY_SIGNED_INTEGER
                                               : gtensor_data_type_get_category (data_type);
}

/* A model's indices and masks wouldn't survive being turned into bf16 along with its weights. */
static GTensorDataType *
choose_type (Input *input, GTensorDataType *own, GTensorDataType *wanted)
{
  return wanted != NULL && (input->n_names == 1 || get_kind (own) == get_kind (wanted)) ? wanted
                                                                                        : own;
}

static gboolean
declare (
    GTensorWriter *writer, Input *input, const gchar *name, GTensorDataType *wanted, GError **error)
{
  GTensorDataType *own = gtensor_reader_get_data_type (input->reader, name, error);
  g_auto (GStrv) dimension_names = NULL;
  const gint64 *shape;
  gsize rank;

  if (own == NULL)
    return FALSE;
  shape = gtensor_reader_get_shape (input->reader, name, &rank, NULL);
  dimension_names = gtensor_reader_get_dimension_names (input->reader, name, NULL);
  return gtensor_writer_declare (writer, name, choose_type (input, own, wanted), shape, rank,
                                 (const gchar *const *) dimension_names, rank, error);
}

/* Whether @after is still @before, apart from rounding or a dropped fraction. */
static gboolean
is_kept (long double before, long double after, GTensorCategory category)
{
  if (category == GTENSOR_CATEGORY_FLOATING_POINT || category == GTENSOR_CATEGORY_COMPLEX)
    return isfinite (after) || !isfinite (before);
  return category == GTENSOR_CATEGORY_BOOLEAN ? !isnan (before) : truncl (before) == after;
}

/* A quick look, which passes a model's weights: real numbers that have all become finite floats. */
static gboolean
is_surely_kept (GTensor *tensor, GTensor *converted)
{
  g_autoptr (GTensor) is_finite = NULL;

  if (get_kind (gtensor_get_value_data_type (tensor)) == GTENSOR_CATEGORY_COMPLEX
      || get_kind (gtensor_get_value_data_type (converted)) != GTENSOR_CATEGORY_FLOATING_POINT)
    return FALSE;
  is_finite = gtensor_isfinite (converted, NULL);
  return is_finite != NULL && gtensor_get_size (is_finite) > 0
         && memchr (GSIZE_TO_POINTER (gtensor_get_address (is_finite)), 0,
                    gtensor_get_size (is_finite))
                == NULL;
}

static gboolean
check_values (const gchar *name, GTensor *tensor, GTensor *converted, GError **error)
{
  g_auto (Blocks) old = { 0 };
  g_auto (Blocks) new = { 0 };

  while (blocks_next (&old, tensor, error) && blocks_next (&new, converted, error))
    for (gint64 i = 0; i < old.size; i++)
      {
        long double complex before = blocks_get (&old, i), after = blocks_get (&new, i);
        gboolean is_real_kept = is_kept (creall (before), creall (after), new.category);
        gchar value[G_ASCII_DTOSTR_BUF_SIZE];

        if (is_real_kept
            && (new.category == GTENSOR_CATEGORY_COMPLEX
                    ? is_kept (cimagl (before), cimagl (after), new.category)
                    : cimagl (before) == 0))
          continue;
        g_ascii_formatd (value, sizeof value, "%.15g",
                         (gdouble) (is_real_kept ? cimagl (before) : creall (before)));
        return fail (
            error,
            "%s%s%s can't hold the value %s%s; to convert it all the same, use gtensor eval "
            "'astype(x, %s)' x=IN -o OUT",
            name, name[0] != '\0' ? ": " : "", type_name, value, is_real_kept ? "j" : "",
            type_name);
      }
  return old.size == 0;
}

static gboolean
transfer (
    GTensorWriter *writer, Input *input, const gchar *name, GTensorDataType *wanted, GError **error)
{
  g_autoptr (GTensor) tensor = input_read (input, name, error);
  g_autoptr (GTensor) converted = NULL;
  GTensorDataType *own, *chosen;

  if (tensor == NULL)
    return FALSE;
  own = gtensor_get_value_data_type (tensor);
  chosen = choose_type (input, own, wanted);
  converted = gtensor_data_type_equal (own, chosen) ? g_object_ref (tensor)
                                                    : gtensor_astype (tensor, chosen, error);
  if (converted == NULL
      || (converted != tensor && !is_surely_kept (tensor, converted)
          && !check_values (name, tensor, converted, error)))
    return FALSE;
  g_clear_object (&tensor);
  return gtensor_writer_write (writer, name, converted, NULL, error);
}

static gboolean
convert (Input *input,
         const gchar *path,
         GTensorFileOptions *options,
         GTensorDataType *wanted,
         GError **error)
{
  g_auto (GStrv) keys = gtensor_reader_get_metadata_keys (input->reader);
  g_auto (GStrv) columns = gtensor_reader_get_column_names (input->reader);
  g_auto (GStrv) units = gtensor_reader_get_column_units (input->reader);
  g_auto (GStrv) titles = gtensor_reader_get_titles (input->reader);
  g_autoptr (GTensorWriter) writer = NULL;
  g_auto (GStrv) queue = NULL;

  for (gchar **key = keys; *key != NULL; key++)
    {
      const gchar *value = gtensor_reader_get_metadata (input->reader, *key);

      /* A hash table that doubles asks for up to six words for each key. */
      if (!check_room (strlen (*key) + strlen (value), (key - keys) * 6 * sizeof *key, error))
        return FALSE;
      gtensor_file_options_set_metadata (options, *key, value);
    }
  if (!check_room (measure_strings (columns) + measure_strings (units) + measure_strings (titles),
                   0, error))
    return FALSE;
  gtensor_file_options_set_column_names (options, (const gchar *const *) columns,
                                         g_strv_length (columns));
  gtensor_file_options_set_column_units (options, (const gchar *const *) units,
                                         g_strv_length (units));
  gtensor_file_options_set_titles (options, (const gchar *const *) titles, g_strv_length (titles));
  writer = output_open (path, options, error);
  if (writer == NULL)
    return FALSE;
  for (gchar **name = input->names; *name != NULL; name++)
    if (!declare (writer, input, *name, wanted, error))
      return FALSE;
  if (!check_room (2 * measure_strings (input->names), 0, error))
    return FALSE;
  queue = gtensor_writer_get_names (writer);
  for (gchar **name = queue; *name != NULL; name++)
    if (!transfer (writer, input, *name, wanted, error))
      return FALSE;
  return input_check_replaceable (input, path, error)
         && gtensor_writer_commit (writer, NULL, error);
}

static Status
run (gchar **arguments, GError **error)
{
  GTensorDataType *wanted = NULL;
  g_autoptr (GTensorFileOptions) options = NULL;
  g_autoptr (Input) input = NULL;

  if (!parse_data_type ("--type", type_name, &wanted, error))
    return STATUS_USAGE;
  options = output_make_options (error);
  input = options != NULL ? input_open (arguments[0], error) : NULL;
  return input != NULL && convert (input, arguments[1], options, wanted, error) ? STATUS_SUCCESS
                                                                                : STATUS_FAILURE;
}

const Command convert_command = {
  .name = "convert",
  .usage = "IN[:NAME] OUT",
  .summary = "Change a file's format or element type",
  .details = "The name of OUT chooses its format. OUT is replaced only once all is written.\n"
             "Among several tensors, --type changes those of its own kind: floats, integers or\n"
             "complex numbers. A value out of the new type's range is refused.",
  .min_arguments = 2,
  .max_arguments = 2,
  .options = flags,
  .reads = TRUE,
  .writes = TRUE,
  .run = run,
};
