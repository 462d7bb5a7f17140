/* Fails each allocation, read, write and other system call of saving and loading in turn. */

#include "faults/faults.h"
#include "support.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define OLD_CONTENT "the old file"

typedef struct
{
  const gchar *file_name;
  GTensorFormat format;
  gboolean is_compressed;
  gint n_tensors;
  gint64 n_rows;
} Case;

static const Case cases[] = {
  { "a.npy", GTENSOR_FORMAT_NPY, FALSE, 1, 500 },
  { "a.npy.gz", GTENSOR_FORMAT_NPY, TRUE, 1, 100 },
  { "a.npz", GTENSOR_FORMAT_NPZ, FALSE, 2, 250 },
  { "deflated.npz", GTENSOR_FORMAT_NPZ, TRUE, 2, 100 },
  { "a.safetensors", GTENSOR_FORMAT_SAFETENSORS, FALSE, 2, 250 },
  { "a.idx", GTENSOR_FORMAT_IDX, FALSE, 1, 500 },
  { "a.arrow", GTENSOR_FORMAT_ARROW, FALSE, 1, 500 },
  { "a.csv", GTENSOR_FORMAT_CSV, FALSE, 1, 100 },
  { "a.png", GTENSOR_FORMAT_IMAGE, FALSE, 1, 600 },
  { "a.tif", GTENSOR_FORMAT_TIFF, FALSE, 1, 900 },
  /* Its space is reserved, and threads share the work. */
  { "large.npy", GTENSOR_FORMAT_NPY, FALSE, 1, 60000 },
};

#define IS_LARGE(self) ((self)->spec->n_rows > 1000)

typedef struct
{
  const Case *spec;
  gchar *folder;
  gchar *path;
  GTensorFileOptions *options;
  GTensorBundle *bundle;
  GTensor *tensors[2];
  /* NULL if the build lacks the format. */
  GBytes *saved;
} Fixture;

static const gchar *
name_of (gint tensor)
{
  return tensor == 0 ? "first" : "second";
}

static gboolean
is_of_image (const Case *spec)
{
  return spec->format == GTENSOR_FORMAT_IMAGE || spec->format == GTENSOR_FORMAT_TIFF;
}

static GTensor *
draw_tensor (const Case *spec, guint64 seed)
{
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (seed);
  gboolean is_image = is_of_image (spec);
  g_autoptr (GTensor) tensor = SUCCEEDS (gtensor_generator_integers (
      generator, is_image ? GTENSOR_UI8 : GTENSOR_I32, (const gint64[]){ spec->n_rows, 40, 3 },
      is_image ? 3 : 2, 0, 256, &error));

  /* What isn't packed takes memory to write. */
  return spec->n_rows > 1000 ? g_steal_pointer (&tensor) : SUCCEEDS (gtensor_flip (tensor, &error));
}

static void
set_up (Fixture *self, gconstpointer data)
{
  const Case *spec = self->spec = data;
  g_autoptr (GError) error = NULL;

  self->folder = g_dir_make_tmp ("gtensor-XXXXXX", NULL);
  self->path = g_build_filename (self->folder, spec->file_name, NULL);
  self->options = gtensor_file_options_new ();
  gtensor_file_options_set_format (self->options, spec->format);
  gtensor_file_options_set_compressed (self->options, spec->is_compressed);
  /* The default is tried on a small file and a large one. Waiting for the disk in all is slow. */
  if (spec->format != GTENSOR_FORMAT_NPY || spec->is_compressed)
    gtensor_file_options_set_durable (self->options, spec->format == GTENSOR_FORMAT_IDX);
  gtensor_file_options_set_cell_type (self->options, GTENSOR_I32);
  self->bundle = gtensor_bundle_new ();
  for (gint i = 0; i < spec->n_tensors; i++)
    gtensor_bundle_insert (self->bundle, name_of (i), self->tensors[i] = draw_tensor (spec, i));

  self->saved = gtensor_bundle_save_bytes (self->bundle, self->options, NULL, &error);
  if (!is_of_image (spec) || !g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NOT_SUPPORTED))
    g_assert_no_error (error);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  g_unlink (self->path);
  g_assert_no_errno (g_rmdir (self->folder));
  g_free (self->path);
  g_free (self->folder);
  g_object_unref (self->options);
  g_object_unref (self->bundle);
  g_clear_object (&self->tensors[0]);
  g_clear_object (&self->tensors[1]);
  g_clear_pointer (&self->saved, g_bytes_unref);
}

static gint
count_entries (const gchar *folder)
{
  g_autoptr (GDir) entries = SUCCEEDS (g_dir_open (folder, 0, &error));
  gint n = 0;

  while (g_dir_read_name (entries) != NULL)
    n++;
  return n;
}

static void
put_file (const gchar *path, gconstpointer data, gsize size)
{
  g_unlink (path);
  SUCCEEDS (
      g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, &error));
}

/* Each route runs under the fault, and checks what came of it. */
typedef void (*Route) (Fixture *self, Fault fault, GError **error);

/* Checks the file after a save that has replaced it or failed. */
static void
check_file (Fixture *self, gboolean is_replaced)
{
  g_autoptr (GMappedFile) file = SUCCEEDS (g_mapped_file_new (self->path, FALSE, &error));
  g_autoptr (GBytes) content = g_mapped_file_get_bytes (file);
  g_autoptr (GBytes) old = g_bytes_new_static (OLD_CONTENT, sizeof OLD_CONTENT);

  g_assert_true (g_bytes_equal (content, is_replaced ? self->saved : old));
  g_assert_cmpint (count_entries (self->folder), ==, 1);
}

static void
save_file (Fixture *self, Fault fault, gboolean is_remote, gboolean is_new, GError **error)
{
  g_autoptr (GFile) file = (is_remote ? remote_file_new : g_file_new_for_path) (self->path);
  gboolean is_saved;

  if (is_new)
    g_unlink (self->path);
  else
    put_file (self->path, OLD_CONTENT, sizeof OLD_CONTENT);
  fault_begin (fault);
  is_saved = gtensor_bundle_save_file (self->bundle, file, self->options, NULL, error);
  fault_end ();
  if (is_saved || !is_new)
    check_file (self, is_saved);
  else
    g_assert_cmpint (count_entries (self->folder), ==, 0);
}

static void
replace_file (Fixture *self, Fault fault, GError **error)
{
  save_file (self, fault, FALSE, FALSE, error);
}

static void
create_file (Fixture *self, Fault fault, GError **error)
{
  save_file (self, fault, FALSE, TRUE, error);
}

static void
replace_remote (Fixture *self, Fault fault, GError **error)
{
  save_file (self, fault, TRUE, FALSE, error);
}

static void
create_remote (Fixture *self, Fault fault, GError **error)
{
  save_file (self, fault, TRUE, TRUE, error);
}

static gboolean
has_content (const gchar *path, GBytes *expected)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) content = SUCCEEDS (g_file_load_bytes (file, NULL, NULL, &error));

  return g_bytes_equal (content, expected);
}

/* A file that has no name can only be overwritten. A reader has it open, so it is copied too. */
static void
overwrite_file (Fixture *self, Fault fault, GError **failure)
{
  static const gchar table[] = "1,2\n3,4\n", pointer[] = "all its new content is in ";
  g_autoptr (GBytes) old = g_bytes_new_static (table, strlen (table));
  g_autoptr (GTensorReader) reader = NULL;
  g_autofree gchar *path = NULL;
  const gchar *kept;
  gint fd;

  put_file (self->path, table, strlen (table));
  fd = open (self->path, O_RDONLY | O_CLOEXEC);
  g_unlink (self->path);
  path = g_strdup_printf ("/proc/self/fd/%d", fd);
  reader = SUCCEEDS (gtensor_reader_open (path, NULL, NULL, &error));
  g_assert_nonnull (reader);

  fault_begin (fault);
  gtensor_bundle_save (self->bundle, path, self->options, NULL, failure);
  fault_end ();
  kept = *failure != NULL ? strstr ((*failure)->message, pointer) : NULL;
  if (kept != NULL)
    {
      g_assert_true (has_content (kept + strlen (pointer), self->saved));
      g_unlink (kept + strlen (pointer));
    }
  else
    g_assert_true (has_content (path, *failure == NULL ? self->saved : old));
  g_assert_cmpint (count_entries (g_getenv ("TMPDIR")), ==, 0);
  close (fd);
}

/* This caller ignores errors, and commits whatever happens. */
static void
use_writer (Fixture *self, Fault fault, GError **failure)
{
  g_autoptr (GTensorWriter) writer = NULL;
  gboolean is_saved = FALSE;

  put_file (self->path, OLD_CONTENT, sizeof OLD_CONTENT);
  fault_begin (fault);
  writer = gtensor_writer_open (self->path, self->options, NULL, failure);
  for (gint i = 0; writer != NULL && i < self->spec->n_tensors; i++)
    {
      gsize rank;
      const gint64 *shape = gtensor_get_shape (self->tensors[i], &rank);

      SUCCEEDS (gtensor_writer_declare (writer, name_of (i),
                                        gtensor_get_value_data_type (self->tensors[i]), shape, rank,
                                        NULL, 0, &error));
    }
  for (gint i = 0; writer != NULL && i < self->spec->n_tensors; i++)
    gtensor_writer_write (writer, name_of (i), self->tensors[i], NULL,
                          *failure == NULL ? failure : NULL);
  if (writer != NULL)
    is_saved = gtensor_writer_commit (writer, NULL, *failure == NULL ? failure : NULL);
  g_clear_object (&writer);
  fault_end ();
  check_file (self, is_saved);
}

static void
save_to_stream (Fixture *self, Fault fault, GError **error)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream = faulty_output_new (memory);
  g_autoptr (GBytes) content = NULL;
  gboolean is_saved;

  fault_begin (fault);
  is_saved = gtensor_bundle_save_stream (self->bundle, stream, self->options, NULL, error);
  fault_end ();
  g_output_stream_close (memory, NULL, NULL);
  content = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
  g_assert_true (!is_saved || g_bytes_equal (content, self->saved));
}

static void
save_to_bytes (Fixture *self, Fault fault, GError **error)
{
  g_autoptr (GBytes) content = NULL;

  fault_begin (fault);
  content = gtensor_bundle_save_bytes (self->bundle, self->options, NULL, error);
  fault_end ();
  g_assert_true (content != NULL ? g_bytes_equal (content, self->saved) : *error != NULL);
}

/* Takes over @loaded. */
static void
check_loaded (Fixture *self, GTensorBundle *loaded, const GError *failure)
{
  g_auto (GStrv) found = loaded != NULL ? gtensor_bundle_get_names (loaded) : NULL;

  fault_end ();
  g_assert_true ((loaded == NULL) == (failure != NULL));
  if (loaded == NULL)
    return;
  g_assert_cmpint (g_strv_length (found), ==, self->spec->n_tensors);
  for (gint i = 0; i < self->spec->n_tensors; i++)
    {
      g_autoptr (GTensor) tensor = SUCCEEDS (gtensor_bundle_lookup (loaded, found[i], &error));

      g_assert_true (gtensor_equal (tensor, self->tensors[i]));
    }
  g_object_unref (loaded);
}

static void
load_file (Fixture *self, Fault fault, GError **error)
{
  GTensorBundle *loaded;

  put_file (self->path, g_bytes_get_data (self->saved, NULL), g_bytes_get_size (self->saved));
  fault_begin (fault);
  loaded = gtensor_bundle_load (self->path, self->options, NULL, error);
  check_loaded (self, loaded, *error);
}

static void
load_stream (Fixture *self, Fault fault, gboolean can_seek, GError **error)
{
  g_autoptr (GInputStream) stream = faulty_input_new (self->saved, can_seek);
  GTensorBundle *loaded;

  fault_begin (fault);
  loaded = gtensor_bundle_load_stream (stream, self->options, NULL, error);
  check_loaded (self, loaded, *error);
}

static void
load_seekable (Fixture *self, Fault fault, GError **error)
{
  load_stream (self, fault, TRUE, error);
}

static void
load_pipe (Fixture *self, Fault fault, GError **error)
{
  load_stream (self, fault, FALSE, error);
}

/* A reader is as good as before once the fault has passed. */
static void
read_again (Fixture *self, Fault fault, GError **failure)
{
  g_autoptr (GInputStream) stream = faulty_input_new (self->saved, fault.n % 2);
  g_autoptr (GTensorReader) reader =
      SUCCEEDS (gtensor_reader_open_stream (stream, self->options, NULL, &error));
  const gchar *name = self->spec->n_tensors > 1 ? name_of (0) : NULL;
  g_autoptr (GTensor) tensor = NULL;

  fault_begin (fault);
  tensor = gtensor_reader_read (reader, name, NULL, failure);
  fault_end ();
  if (tensor == NULL)
    tensor = SUCCEEDS (gtensor_reader_read (reader, name, NULL, &error));
  g_assert_true (gtensor_equal (tensor, self->tensors[0]));
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static void
save_and_load_async (Fixture *self, Fault fault, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (self->path);
  g_autoptr (GAsyncResult) saving = NULL;
  g_autoptr (GAsyncResult) loading = NULL;
  GTensorBundle *loaded = NULL;
  gboolean is_saved;

  put_file (self->path, OLD_CONTENT, sizeof OLD_CONTENT);
  fault_begin (fault);
  gtensor_bundle_save_file_async (self->bundle, file, self->options, NULL, keep_result, &saving);
  while (saving == NULL)
    g_main_context_iteration (NULL, TRUE);
  is_saved = gtensor_bundle_save_file_finish (self->bundle, saving, error);
  if (is_saved)
    {
      gtensor_bundle_load_file_async (file, self->options, NULL, keep_result, &loading);
      while (loading == NULL)
        g_main_context_iteration (NULL, TRUE);
      loaded = gtensor_bundle_load_file_finish (loading, error);
    }
  check_loaded (self, loaded, *error);
  check_file (self, is_saved);
}

/* Gives whether the route got as far as the fault. */
static gboolean
check_fault (Fixture *self, Route route, const gchar *name, Fault fault)
{
  g_autoptr (GError) error = NULL;
  gboolean has_struck;
  gboolean is_fitting;

  route (self, fault, &error);
  has_struck = fault_end ();
  if (error == NULL)
    /* Memory and upkeep have their second ways, but a byte that is lost is lost. */
    is_fitting = !has_struck || fault.kind != FAULT_TRANSFER;
  else if (fault.kind == FAULT_ALLOCATION)
    is_fitting = g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY);
  else
    is_fitting = fault.kind != FAULT_HICCUP && error->domain == G_IO_ERROR;
  if (!is_fitting)
    FAIL ("%s, with fault %d of kind %d: %s", name, fault.n, fault.kind,
          error != NULL ? error->message : "no error");
  return has_struck;
}

static void
test_case (Fixture *self, gconstpointer data)
{
  static const struct
  {
    Route route;
    const gchar *name;
  } routes[] = {
    { replace_file, "replacing" },
    { load_file, "loading" },
    { create_file, "creating" },
    { overwrite_file, "overwriting" },
    { use_writer, "a writer" },
    { save_to_stream, "to a stream" },
    { save_to_bytes, "to bytes" },
    { load_seekable, "from a stream" },
    { load_pipe, "from a pipe" },
    { replace_remote, "replacing remotely" },
    { create_remote, "creating remotely" },
    { read_again, "a reader" },
    { save_and_load_async, "asynchronously" },
  };
  gint n_faults[FAULT_HICCUP + 1] = { 0 };
  gint n_open_files;

  if (self->saved == NULL)
    {
      g_test_skip ("this build has no images");
      return;
    }
  /* GLib's main contexts open files of their own, once. */
  check_fault (self, save_and_load_async, "at first", (Fault){ FAULT_TRANSFER, G_MAXINT, FALSE });
  n_open_files = count_entries ("/proc/self/fd");

  for (gsize i = 0; i < (IS_LARGE (self) ? 2 : G_N_ELEMENTS (routes)); i++)
    for (FaultKind kind = FAULT_ALLOCATION; kind <= FAULT_HICCUP; kind++)
      for (Fault fault = { kind, 0, FALSE };
           check_fault (self, routes[i].route, routes[i].name, fault); fault.n++)
        {
          if (kind != FAULT_HICCUP)
            check_fault (self, routes[i].route, routes[i].name, (Fault){ kind, fault.n, TRUE });
          n_faults[kind]++;
        }

  g_assert_cmpint (count_entries ("/proc/self/fd"), ==, n_open_files);
  for (FaultKind kind = FAULT_ALLOCATION; kind <= FAULT_HICCUP; kind++)
    {
      g_test_message ("%d faults of kind %d", n_faults[kind], kind);
      g_assert_cmpint (n_faults[kind], >, 0);
    }
}

int
main (int argc, char **argv)
{
  /* GLib has settled on its own folder by now, so only the library uses this one. */
  g_autofree gchar *scratch = SUCCEEDS (g_dir_make_tmp ("gtensor-XXXXXX", &error));
  gint status;

  g_setenv ("TMPDIR", scratch, TRUE);
  g_test_init (&argc, &argv, NULL);
  /* Otherwise a large block would be allocated only the first time. */
  gtensor_set_cache_limit (0);
  gtensor_set_n_threads (3);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree gchar *path = g_strconcat ("/file-faults/", cases[i].file_name, NULL);

      g_test_add (path, Fixture, &cases[i], set_up, test_case, tear_down);
    }
  status = g_test_run ();
  g_rmdir (scratch);
  return status;
}
