#include "input.h"

#include "choice.h"
#include "command.h"
#include "csv-flags.h"
#include "progress.h"
#include "room.h"

#include <gio/gunixinputstream.h>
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
  /* The line would start again for each. */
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

GTensor *
input_read_only (Input *self, GError **error)
{
  if (self->n_names == 1)
    return input_read (self, self->names[0], error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               "%s holds %u tensors; choose one as %s:NAME", self->path, self->n_names, self->path);
  return NULL;
}
