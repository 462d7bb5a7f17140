/* Loads and saves that would never end are stopped by an interrupt function, which, unlike a
 * GCancellable, can't wake a call that is blocked. A test that fails here hangs. */

#include "support.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  gchar *folder;
  gchar *pipe;
  /* Both ends of the pipe, which nobody reads or writes; or -1. */
  gint fd;
  GTensorFileOptions *options;
  /* Too large ever to be saved. */
  GTensor *endless;
  GError *error;
} Fixture;

/* The first call may come before the library has begun to wait. */
static gboolean
stop_at_second_call (gpointer n_calls)
{
  return ++*(gint *) n_calls >= 2;
}

static void
set_up (Fixture *self, gconstpointer data)
{
  g_autoptr (GTensor) one = SUCCEEDS (gtensor_zeros (GTENSOR_UI8, NULL, 0, &error));

  self->folder = SUCCEEDS (g_dir_make_tmp ("gtensor-XXXXXX", &error));
  self->pipe = g_build_filename (self->folder, "pipe", NULL);
  g_assert_no_errno (mkfifo (self->pipe, 0600));
  self->fd = -1;
  self->options = gtensor_file_options_new ();
  gtensor_file_options_set_format (self->options, GTENSOR_FORMAT_NPY);
  self->endless = SUCCEEDS (gtensor_broadcast_to (one, SHAPE (1 << 30, 1 << 30), &error));
  gtensor_set_interrupt_func (stop_at_second_call, g_new0 (gint, 1), g_free);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  gtensor_set_interrupt_func (NULL, NULL, NULL);
  g_assert_error (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error (&self->error);
  if (self->fd >= 0)
    close (self->fd);
  g_assert_no_errno (g_unlink (self->pipe));
  g_assert_no_errno (g_rmdir (self->folder));
  g_free (self->pipe);
  g_free (self->folder);
  g_object_unref (self->options);
  g_object_unref (self->endless);
}

typedef enum
{
  LONELY_PATH,
  PATH,
  UNIX_STREAM,
  FILE_STREAM,
  BUFFERED_STREAM,
} Route;

static void
test_blocked_load (Fixture *self, gconstpointer data)
{
  Route route = GPOINTER_TO_INT (data);
  g_autoptr (GFile) file = g_file_new_for_path (self->pipe);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GInputStream) buffered = NULL;

  if (route != LONELY_PATH)
    {
      self->fd = open (self->pipe, O_RDWR | O_CLOEXEC);
      g_assert_cmpint (write (self->fd, "\x93NUM", 4), ==, 4);
    }
  if (route <= PATH)
    {
      g_assert_null (gtensor_load (self->pipe, NULL, NULL, &self->error));
      return;
    }
  stream = route == UNIX_STREAM ? g_unix_input_stream_new (self->fd, FALSE)
                                : G_INPUT_STREAM (SUCCEEDS (g_file_read (file, NULL, &error)));
  buffered =
      route == BUFFERED_STREAM ? g_buffered_input_stream_new (stream) : g_object_ref (stream);
  g_assert_null (gtensor_load_stream (buffered, NULL, NULL, &self->error));
}

static void
test_blocked_save (Fixture *self, gconstpointer data)
{
  Route route = GPOINTER_TO_INT (data);
  g_autoptr (GFile) file = g_file_new_for_path (self->pipe);
  g_autoptr (GOutputStream) stream = NULL;

  if (route != LONELY_PATH)
    self->fd = open (self->pipe, O_RDWR | O_CLOEXEC);
  if (route <= PATH)
    {
      g_assert_false (gtensor_save (self->endless, self->pipe, self->options, NULL, &self->error));
      return;
    }
  stream = route == UNIX_STREAM
               ? g_unix_output_stream_new (self->fd, FALSE)
               : G_OUTPUT_STREAM (SUCCEEDS (g_file_append_to (file, 0, NULL, &error)));
  g_assert_false (gtensor_save_stream (self->endless, stream, self->options, NULL, &self->error));
}

static void
test_endless_save (Fixture *self, gconstpointer format)
{
  gtensor_file_options_set_format (self->options, GPOINTER_TO_INT (format));
  gtensor_file_options_set_compressed (self->options, TRUE);
  g_assert_false (gtensor_save (self->endless, "/dev/null", self->options, NULL, &self->error));
}

int
main (int argc, char **argv)
{
  static const gchar *const routes[] = { "lonely", "path", "unix", "file", "buffered" };
  static const GTensorFormat formats[] = {
    GTENSOR_FORMAT_NPY, GTENSOR_FORMAT_NPZ,   GTENSOR_FORMAT_SAFETENSORS,
    GTENSOR_FORMAT_IDX, GTENSOR_FORMAT_ARROW, GTENSOR_FORMAT_CSV,
  };

  g_test_init (&argc, &argv, NULL);
  for (Route route = LONELY_PATH; route <= BUFFERED_STREAM; route++)
    {
      g_autofree gchar *load = g_strconcat ("/file-interrupts/load/", routes[route], NULL);
      g_autofree gchar *save = g_strconcat ("/file-interrupts/save/", routes[route], NULL);

      g_test_add (load, Fixture, GINT_TO_POINTER (route), set_up, test_blocked_load, tear_down);
      if (route != BUFFERED_STREAM)
        g_test_add (save, Fixture, GINT_TO_POINTER (route), set_up, test_blocked_save, tear_down);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree gchar *path = g_strdup_printf ("/file-interrupts/endless/%d", formats[i]);

      g_test_add (path, Fixture, GINT_TO_POINTER (formats[i]), set_up, test_endless_save,
                  tear_down);
    }
  return g_test_run ();
}
