/* A file is the binary, and then a checksum of its name and the binary. Drivers trust what they are
 * given, so only the checksum stands between a damaged file and a crash. */

#include "backends/gpu/disk-cache.h"

#include <string.h>

#define CHECKSUM_LENGTH 64

static gchar *
digest (const gchar *text, gconstpointer data, gsize size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) text, (gssize) strlen (text) + 1);
  g_checksum_update (checksum, data, (gssize) size);
  return g_strdup (g_checksum_get_string (checksum));
}

gchar *
gt_disk_cache_path (const gchar *compiler, const gchar *source)
{
  const gchar *folder = g_getenv ("GTENSOR_KERNEL_CACHE");
  g_autofree gchar *name = digest (compiler, source, strlen (source));

  if (folder == NULL)
    return g_build_filename (g_get_user_cache_dir (), "tensor-glib", "kernels", name, NULL);
  return *folder != '\0' ? g_build_filename (folder, name, NULL) : NULL;
}

GBytes *
gt_disk_cache_read (const gchar *path)
{
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *contents = NULL;
  g_autofree gchar *checksum = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) || size <= CHECKSUM_LENGTH)
    return NULL;

  size -= CHECKSUM_LENGTH;
  checksum = digest (name, contents, size);
  return memcmp (contents + size, checksum, CHECKSUM_LENGTH) == 0
             ? g_bytes_new_take (g_steal_pointer (&contents), size)
             : NULL;
}

void
gt_disk_cache_write (const gchar *path, GBytes *binary)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *name = g_path_get_basename (path);
  g_autoptr (GString) contents =
      g_string_new_len (g_bytes_get_data (binary, NULL), (gssize) g_bytes_get_size (binary));
  g_autofree gchar *checksum = digest (name, contents->str, contents->len);

  g_string_append (contents, checksum);
  if (g_mkdir_with_parents (folder, 0700) == 0)
    g_file_set_contents_full (path, contents->str, (gssize) contents->len,
                              G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                              0600, NULL);
}
