/* Opens a writer on a file or on standard output, as the flags ask. */

#include "output.h"

#include "choice.h"
#include "command.h"
#include "csv-flags.h"

#include "interrupt.h"
#include "progress.h"

#include <gio/gunixoutputstream.h>
#include <unistd.h>

static gchar *format_name;
static gboolean compresses;

const GOptionEntry output_flags[] = {
  { "to", 0, 0, G_OPTION_ARG_STRING, &format_name, "Write this format, whatever the file's name",
    "FORMAT" },
  { "compress", 'z', 0, G_OPTION_ARG_NONE, &compresses, "Deflate a .npz, or gzip any other format",
    NULL },
  G_OPTION_ENTRY_NULL,
};

GTensorFileOptions *
output_make_options (GError **error)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  gint format = GTENSOR_FORMAT_AUTO;

  if (!parse_choice ("--to", format_name, GTENSOR_TYPE_FORMAT, &format, error))
    return NULL;
  gtensor_file_options_set_format (options, format);
  gtensor_file_options_set_compressed (options, compresses);
  apply_csv_output_flags (options);
  return g_steal_pointer (&options);
}

static gboolean
check_standard_output (GTensorFileOptions *options, GError **error)
{
  GTensorFormat format = gtensor_file_options_get_format (options);
  gboolean is_text = format == GTENSOR_FORMAT_CSV && !gtensor_file_options_get_compressed (options);

  if (format == GTENSOR_FORMAT_AUTO)
    return fail_usage (error, "standard output has no name to tell the format from; use --to");
  return is_text || !isatty (STDOUT_FILENO)
         || fail_usage (error, "binary data isn't written to a terminal");
}

GTensorWriter *
output_open (const gchar *path, GTensorFileOptions *options, GError **error)
{
  gboolean is_standard = g_str_equal (path, "-");
  g_autoptr (GOutputStream) stream =
      is_standard ? g_unix_output_stream_new (STDOUT_FILENO, FALSE) : NULL;
  GTensorWriter *writer;

  if (!is_standard || !isatty (STDOUT_FILENO))
    progress_follow (options, "writing");
  if (is_standard)
    return check_standard_output (options, error)
               ? gtensor_writer_open_stream (stream, options, NULL, error)
               : NULL;
  writer = gtensor_writer_open (path, options, NULL, error);
  if (writer != NULL)
    interrupt_wait_for (G_OBJECT (writer));
  return writer;
}

static gboolean
declare (GTensorWriter *writer, const gchar *name, GTensor *tensor, GError **error)
{
  g_auto (GStrv) dimension_names = gtensor_get_dimension_names (tensor);
  gsize rank;
  const gint64 *shape = gtensor_get_shape (tensor, &rank);

  return gtensor_writer_declare (writer, name, gtensor_get_value_data_type (tensor), shape, rank,
                                 (const gchar *const *) dimension_names, rank, error);
}

gboolean
output_save (const gchar *path,
             GTensorFileOptions *options,
             const gchar *const *names,
             GTensor *const *tensors,
             GError **error)
{
  g_autoptr (GTensorWriter) writer = output_open (path, options, error);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) queue = NULL;

  if (writer == NULL)
    return FALSE;
  for (gsize i = 0; names[i] != NULL; i++)
    {
      if (!declare (writer, names[i], tensors[i], error))
        return FALSE;
      g_hash_table_insert (by_name, (gpointer) names[i], tensors[i]);
    }
  queue = gtensor_writer_get_names (writer);
  for (gchar **name = queue; *name != NULL; name++)
    if (!gtensor_writer_write (writer, *name, g_hash_table_lookup (by_name, *name), NULL, error))
      return FALSE;
  return gtensor_writer_commit (writer, NULL, error);
}
