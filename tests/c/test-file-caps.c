/* Files with very many items, or very long ones, save and load or give NO_MEMORY under every cap on
 * address space. `-m thorough` makes them ten times as large, and tries many more caps. */

#include "support.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEGABYTE ((gint64) 1 << 20)

typedef enum
{
  ENTRIES,
  NAMED_AXES,
  METADATA,
  COLUMNS,
  ROWS,
  PIXELS,
} Items;

typedef struct
{
  const gchar *file_name;
  Items items;
  gint n_items;
  /* Of each item's name. Where it is long, the name is mostly quotes, which formats escape. */
  gint name_length;
  gboolean is_compressed;
} Case;

static const Case cases[] = {
  { "tensors.safetensors", ENTRIES, 60000, 0, FALSE },
  { "axes.safetensors", NAMED_AXES, 30000, 0, FALSE },
  { "metadata.safetensors", METADATA, 100000, 0, FALSE },
  { "long-name.safetensors", ENTRIES, 1, 4000000, FALSE },
  { "long-axis.safetensors", NAMED_AXES, 1, 2000000, FALSE },
  { "long-item.safetensors", METADATA, 1, 2000000, FALSE },
  { "long-axis.arrow", NAMED_AXES, 1, 100000, FALSE },
  { "members.npz", ENTRIES, 20000, 0, FALSE },
  { "deflated.npz", ENTRIES, 500, 6000, TRUE },
  { "columns.csv", COLUMNS, 200000, 0, FALSE },
  { "long-name.csv", COLUMNS, 1, 800000, FALSE },
  { "rows.csv.gz", ROWS, 1000000, 0, FALSE },
  { "pixels.png", PIXELS, 500, 0, FALSE },
  { "pixels.jpg", PIXELS, 500, 0, FALSE },
  { "pixels.tif", PIXELS, 500, 0, FALSE },
  { "pixels.bmp", PIXELS, 500, 0, FALSE },
};

typedef struct
{
  gchar *path;
  GTensorFileOptions *options;
  GTensorBundle *bundle;
} File;

static gint
scale (gint n)
{
  return n > 1 && g_test_thorough () ? 10 * n : n;
}

static gchar *
make_name (const Case *spec, gint number)
{
  g_autofree gchar *quotes = g_strnfill (scale (spec->name_length), '"');

  return g_strdup_printf ("n%d%s", number, quotes);
}

static void
add_zeros (File *file, const gchar *name, const gint64 *shape, gsize rank, const gchar *axis)
{
  g_autoptr (GTensor) plain = SUCCEEDS (gtensor_zeros (GTENSOR_UI8, shape, rank, &error));
  g_autoptr (GTensor) named = SUCCEEDS (gtensor_rename (plain, &axis, axis != NULL, &error));

  gtensor_bundle_insert (file->bundle, name, named);
}

static void
fill (File *file, const Case *spec)
{
  gint n = scale (spec->n_items);
  /* It is kept, since memory that has been freed would soften the cap. */
  gchar **names = g_new0 (gchar *, n + 1);

  g_object_set_data_full (G_OBJECT (file->bundle), "names", names, (GDestroyNotify) g_strfreev);
  gtensor_file_options_set_compressed (file->options, spec->is_compressed);
  for (gint i = 0; i < n && spec->items < ROWS; i++)
    {
      names[i] = make_name (spec, i);
      if (spec->items == ENTRIES)
        add_zeros (file, names[i], SHAPE (2), NULL);
      else if (spec->items == NAMED_AXES)
        add_zeros (file, n > 1 ? names[i] : "", SHAPE (2), names[i]);
      else if (spec->items == METADATA)
        gtensor_file_options_set_metadata (file->options, names[i], names[i]);
    }
  if (spec->items == COLUMNS)
    {
      gtensor_file_options_set_column_names (file->options, (const gchar *const *) names, n);
      gtensor_file_options_set_column_units (file->options, (const gchar *const *) names, n);
      gtensor_file_options_set_titles (file->options, (const gchar *const *) names, n);
    }
  if (spec->items >= COLUMNS)
    add_zeros (file, "",
               SHAPE (spec->items == COLUMNS ? 1 : n, spec->items == COLUMNS ? n
                                                      : spec->items == ROWS  ? 1
                                                                             : 2000),
               NULL);
}

typedef void (*Action) (const File *file, GError **error);

static void
save (const File *file, GError **error)
{
  gtensor_bundle_save (file->bundle, file->path, file->options, NULL, error);
}

/* The lists are made too, since their functions have no way to fail. */
static void
load (const File *file, GError **error)
{
  g_autoptr (GTensorBundle) bundle = gtensor_bundle_load (file->path, NULL, NULL, error);

  if (bundle != NULL)
    g_strfreev (gtensor_bundle_get_names (bundle));
}

static void
open_and_list (const File *file, GError **error)
{
  g_autoptr (GTensorReader) reader = gtensor_reader_open (file->path, NULL, NULL, error);
  g_auto (GStrv) names = reader != NULL ? gtensor_reader_get_names (reader) : NULL;
  g_auto (GStrv) keys = reader != NULL ? gtensor_reader_get_metadata_keys (reader) : NULL;

  if (keys != NULL)
    g_strfreev (gtensor_reader_get_column_names (reader));
  if (names != NULL && names[0] != NULL)
    g_clear_object (&(GTensor *){ gtensor_reader_read (reader, names[0], NULL, error) });
}

static void
set_cap (gint64 room)
{
  g_autofree gchar *pages = NULL;
  rlim_t size;

  SUCCEEDS (g_file_get_contents ("/proc/self/statm", &pages, NULL, &error));
  size = g_ascii_strtoll (pages, NULL, 10) * sysconf (_SC_PAGESIZE) + room;
  g_assert_no_errno (setrlimit (RLIMIT_AS, &(struct rlimit){ size, size }));
}

/* Gives the child's exit status, and asserts that no signal ended it. */
static gint
wait_for (pid_t child)
{
  gint status;

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (WIFEXITED (status));
  return WEXITSTATUS (status);
}

/* Raises the cap until @action succeeds. It runs in a child, which has that much room to grow. */
static void
sweep (const File *file, Action action)
{
  for (gint64 room = MEGABYTE;; room += MEGABYTE + room / (g_test_thorough () ? 16 : 2))
    {
      pid_t child = fork ();
      GError *error = NULL;

      g_assert_cmpint (room, <, 4096 * MEGABYTE);
      if (child == 0)
        {
          set_cap (room);
          action (file, &error);
          if (error != NULL)
            g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY);
          _exit (error != NULL);
        }
      if (wait_for (child) == 0)
        return;
    }
}

static gboolean
has_images (void)
{
  g_autoptr (GTensor) pixel = SUCCEEDS (gtensor_zeros (GTENSOR_UI8, SHAPE (1, 1), &error));
  g_autoptr (GObject) pixbuf = gtensor_to_pixbuf (pixel, NULL);

  return pixbuf != NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *spec = data;
  g_autofree gchar *folder = NULL;
  g_autofree gchar *path = NULL;
  pid_t saver;
  File file;

  if (IS_SANITIZED || (spec->items == PIXELS && !has_images ()))
    {
      g_test_skip (IS_SANITIZED ? "sanitizers need their address space"
                                : "this build has no images");
      return;
    }
  folder = SUCCEEDS (g_dir_make_tmp ("gtensor-XXXXXX", &error));
  path = g_build_filename (folder, spec->file_name, NULL);
  file = (File){ .path = path };

  /* The content is made in a child, so that this process's heap stays small for the loads. */
  saver = fork ();
  if (saver == 0)
    {
      file = (File){ path, gtensor_file_options_new (), gtensor_bundle_new () };
      fill (&file, spec);
      sweep (&file, save);
      _exit (0);
    }
  g_assert_cmpint (wait_for (saver), ==, 0);
  sweep (&file, load);
  sweep (&file, open_and_list);
  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (folder));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree gchar *path = g_strconcat ("/file-caps/", cases[i].file_name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
