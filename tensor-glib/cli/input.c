/* Opens the FILE[:NAME] arguments, and checks that converting a table onto itself loses nothing. */

#include "input.h"

#include "choice.h"
#include "command.h"
#include "csv-flags.h"
#include "progress.h"
#include "room.h"

#include <gio/gunixinputstream.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static gchar *format_name;
static gboolean wants_indices;

const GOptionEntry input_flags[] = {
  { "from", 0, 0, G_OPTION_ARG_STRING, &format_name, "Read this format, whatever the content",
    "FORMAT" },
  { "palette-indices", 0, 0, G_OPTION_ARG_NONE, &wants_indices,
    "Read an image's palette indices, not its colours", NULL },
  G_OPTION_ENTRY_NULL,
};

static GTensorFileOptions *
make_options (GError **error)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  gint format = GTENSOR_FORMAT_AUTO;

  if (!parse_choice ("--from", format_name, GTENSOR_TYPE_FORMAT, &format, error)
      || !apply_csv_input_flags (options, error))
    return NULL;
  gtensor_file_options_set_format (options, format);
  gtensor_file_options_set_palette_indices (options, wants_indices);
  progress_follow (options, "reading");
  return g_steal_pointer (&options);
}

/* Both a path and a name may have colons, so the path is the longest start that exists. */
static gchar *
find_path (const gchar *argument)
{
  g_autofree gchar *path = g_strdup (argument);

  while (!g_str_equal (path, "-") && !g_file_test (path, G_FILE_TEST_EXISTS))
    {
      gchar *colon = strrchr (path, ':');

      if (colon == NULL)
        return g_strdup (argument);
      *colon = '\0';
    }
  return g_steal_pointer (&path);
}

static GTensorReader *
open_standard_input (GTensorFileOptions *options, GError **error)
{
  static gboolean is_taken;
  g_autoptr (GInputStream) stream = NULL;

  if (is_taken && !fail_usage (error, "standard input can be read only once"))
    return NULL;
  is_taken = TRUE;
  stream = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  return gtensor_reader_open_stream (stream, options, NULL, error);
}

static gboolean
check_printable (gchar **names, GError **error)
{
  gsize longest = 0;

  for (; *names != NULL; names++)
    longest = MAX (longest, strlen (*names));
  return check_room (BYTES_PER_PRINTED_BYTE * longest, 0, error);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
Input *
input_open (const gchar *argument, GError **error)
{
  g_autoptr (GTensorFileOptions) options = make_options (error);
  g_autoptr (Input) self = NULL;
  const gchar *rest;
  gsize rank;

  if (options == NULL)
    return NULL;
  self = g_new0 (Input, 1);
  self->path = find_path (argument);
  self->reader = g_str_equal (self->path, "-")
                     ? open_standard_input (options, error)
                     : gtensor_reader_open (self->path, options, NULL, error);
  progress_erase ();

  if (self->reader == NULL)
    return NULL;

  rest = argument + strlen (self->path);
  if (*rest == '\0')
    self->names = gtensor_reader_get_names (self->reader);
  else if (gtensor_reader_get_shape (self->reader, rest + 1, &rank, error) != NULL)
    self->names = g_strdupv ((gchar *[]){ (gchar *) rest + 1, NULL });
  else
    return NULL;
  if (!check_printable (self->names, error))
    return NULL;
  self->n_names = g_strv_length (self->names);
  /* The progress line would start again for each tensor. */
  if (self->n_names > 1)
    progress_unfollow (options);
  return g_steal_pointer (&self);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

void
input_free (Input *self)
{
  g_free (self->path);
  g_clear_object (&self->reader);
  g_strfreev (self->names);
  g_free (self);
}

gboolean
input_is_text (Input *self)
{
  return gtensor_reader_get_format (self->reader) == GTENSOR_FORMAT_CSV;
}

GTensor *
input_read (Input *self, const gchar *name, GError **error)
{
  GTensor *tensor = gtensor_reader_read (self->reader, name, NULL, error);

  if (self->n_names == 1)
    progress_erase ();
  return tensor;
}

static gboolean
is_read_from (Input *self, const gchar *path)
{
  struct stat own, other;

  return !g_str_equal (path, "-") && stat (path, &other) == 0 && S_ISREG (other.st_mode)
         && (g_str_equal (self->path, "-") ? fstat (STDIN_FILENO, &own) : stat (self->path, &own))
                == 0
         && own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

/* Opens the top of the table again, with its first @width columns chosen by their places. */
static GTensorReader *
open_first_columns (const gchar *path, guint width, GTensorFileOptions *options, GError **error)
{
  /* The library looks for labels no further down. */
  const guint64 n_rows = 1000, most = gtensor_file_options_get_max_rows (options);
  guint *places;

  if (!check_room (2 * sizeof *places * width, 0, error))
    return NULL;
  places = g_new (guint, width);
  for (guint i = 0; i < width; i++)
    places[i] = i;
  progress_unfollow (options);
  gtensor_file_options_set_columns (options, places, width);
  g_free (places);
  gtensor_file_options_set_cell_type (options, GTENSOR_C128);
  gtensor_file_options_set_max_rows (options, most > 0 ? MIN (most, n_rows) : n_rows);
  return gtensor_reader_open (path, options, NULL, error);
}

/* Whether the first column of a table of c128 holds any value. */
static gboolean
starts_with_values (GTensor *table, guint width)
{
  const gdouble *parts = GSIZE_TO_POINTER (gtensor_get_address (table));

  for (gint64 i = 0; i < gtensor_get_size (table); i += width)
    if (!isnan (parts[2 * i]))
      return TRUE;
  return FALSE;
}

/* A reader doesn't say that it has left out a first column. So as many columns as it gave are
 * asked for by their places. If those can't be read, the first is text. If they have other
 * names, the first is either an empty margin or R's labels, which may be digits. */
gboolean
input_check_replaceable (Input *self, const gchar *path, GError **error)
{
  g_autoptr (GTensorFileOptions) options = NULL;
  g_autoptr (GTensorReader) reader = NULL;
  g_autoptr (GTensor) table = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (GStrv) names = NULL;
  g_auto (GStrv) first_names = NULL;

  if (!input_is_text (self) || csv_flags_choose_columns () || !is_read_from (self, path))
    return TRUE;
  names = gtensor_reader_get_column_names (self->reader);
  if (names[0] == NULL)
    return TRUE;
  options = make_options (error);
  if (options == NULL)
    return FALSE;
  reader = open_first_columns (path, g_strv_length (names), options, &failure);
  table = reader != NULL ? gtensor_reader_read (reader, NULL, NULL, &failure) : NULL;
  if (table != NULL)
    {
      first_names = gtensor_reader_get_column_names (reader);
      if (g_strv_equal ((const gchar *const *) names, (const gchar *const *) first_names)
          || !starts_with_values (table, g_strv_length (names)))
        return TRUE;
    }
  else if (!g_error_matches (failure, GTENSOR_ERROR, GTENSOR_ERROR_FORMAT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  return fail (error,
               "%s: replacing the file would lose its first column, the labels of the rows; write "
               "to another file, or choose the columns to keep with --columns",
               path);
}

GTensor *
input_read_only (Input *self, GError **error)
{
  if (self->n_names != 1
      && !fail (error, "%s holds %u tensors; choose one as %s:NAME", self->path, self->n_names,
                self->path))
    return NULL;
  return input_read (self, self->names[0], error);
}
