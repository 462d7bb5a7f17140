#include "runtime/platform-files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#endif

gint
gt_platform_open_nameless (const gchar *folder, guint mode)
{
#ifdef O_TMPFILE
  /* Naming it later goes through /proc. */
  if (access ("/proc/self/fd", X_OK) == 0)
    return open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
  return -1;
}

gboolean
gt_platform_name_file (gint fd, const gchar *path)
{
  gchar link[32];

  g_snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
  return linkat (AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

gint
gt_platform_reserve_space (gint fd, gint64 offset, gint64 size)
{
#ifdef FALLOC_FL_KEEP_SIZE
  return fallocate (fd, FALLOC_FL_KEEP_SIZE, offset, size) == 0 ? 0 : errno;
#else
  return ENOTSUP;
#endif
}

gboolean
gt_platform_write_mapped (gint fd, gint64 offset, gconstpointer data, gsize size)
{
  gboolean is_written = FALSE;
#if defined(__linux__) && defined(MADV_POPULATE_WRITE)
  struct statfs system;
  gpointer pages;

  /* A file system that copies on write can run out of space even where it reserved some, and tells
   * a mapping so with SIGBUS. These write in place. */
  if (fstatfs (fd, &system) != 0
      || (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC
          && system.f_type != TMPFS_MAGIC))
    return FALSE;
  pages = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  if (pages == MAP_FAILED)
    return FALSE;
  madvise (pages, size, MADV_HUGEPAGE);
  is_written = madvise (pages, size, MADV_POPULATE_WRITE) == 0;
  if (is_written)
    memcpy (pages, data, size);
  munmap (pages, size);
#endif
  return is_written;
}

void
gt_platform_copy_access_list (const gchar *path, gint fd)
{
#ifdef __linux__
  static const gchar key[] = "system.posix_acl_access";
  const gsize most = 65536;
  gpointer list = g_malloc (most);
  gssize size = getxattr (path, key, list, most);

  if (size > 0)
    fsetxattr (fd, key, list, size, 0);
  else
    fremovexattr (fd, key);
  g_free (list);
#endif
}

void
gt_platform_copy_user_attributes (const gchar *path, gint fd)
{
#ifdef __linux__
  /* Linux allows no more for a value, or for the list of keys. */
  const gsize most = 65536;
  gchar *keys = g_malloc (2 * most), *value = keys + most;
  gssize length = listxattr (path, keys, most);

  for (gssize at = 0; at < length; at += (gssize) strlen (keys + at) + 1)
    {
      const gchar *key = keys + at;
      gssize size = g_str_has_prefix (key, "user.") ? getxattr (path, key, value, most) : -1;

      if (size >= 0)
        fsetxattr (fd, key, value, size, 0);
    }
  g_free (keys);
#endif
}

gint
gt_platform_open_in_memory (void)
{
#ifdef MFD_CLOEXEC
  return memfd_create ("gtensor", MFD_CLOEXEC);
#else
  return -1;
#endif
}

void
gt_platform_start_write_back (gint fd, gint64 offset, gint64 size)
{
#ifdef SYNC_FILE_RANGE_WRITE
  sync_file_range (fd, offset, size, SYNC_FILE_RANGE_WRITE);
#endif
}

#ifdef F_OFD_SETLK
/* A byte that no file has, and that nothing else would lock alone. */
static struct flock
describe_saving_lock (gshort type)
{
  return (struct flock){ .l_type = type, .l_start = G_MAXINT64 - 1, .l_len = 1 };
}
#endif

gboolean
gt_platform_try_lock_for_saving (gint fd)
{
#ifdef F_OFD_SETLK
  struct flock wanted = describe_saving_lock (F_WRLCK), held = wanted;

  if (fcntl (fd, F_OFD_SETLK, &wanted) != 0 && (errno == EAGAIN || errno == EACCES)
      && fcntl (fd, F_OFD_GETLK, &held) == 0)
    return held.l_type != F_UNLCK && held.l_start != wanted.l_start;
#endif
  return TRUE;
}

/* Closing wouldn't do while a forked child has the descriptor too. */
void
gt_platform_unlock_for_saving (gint fd)
{
#ifdef F_OFD_SETLK
  struct flock range = describe_saving_lock (F_UNLCK);

  fcntl (fd, F_OFD_SETLK, &range);
#endif
}

gint
gt_platform_redirect (gint fd, gint copy)
{
#ifdef __linux__
  return dup3 (copy, fd, O_CLOEXEC) < 0 ? errno : 0;
#else
  return dup2 (copy, fd) < 0 || fcntl (fd, F_SETFD, FD_CLOEXEC) < 0 ? errno : 0;
#endif
}

gint
gt_platform_remap (gchar *pages, gsize size, gboolean is_writable, gint copy, gint64 offset)
{
#ifdef MREMAP_FIXED
  const gsize step = 4096;
  gchar *fresh =
      mmap (NULL, size, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_PRIVATE, copy, offset);
  gint code;

  if (fresh == MAP_FAILED)
    return errno;
  for (gsize at = 0; is_writable && at < size; at += step)
    if (memcmp (fresh + at, pages + at, MIN (size - at, step)) != 0)
      memcpy (fresh + at, pages + at, MIN (size - at, step));
  if (mremap (fresh, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages) != MAP_FAILED)
    return 0;
  code = errno;
  munmap (fresh, size);
  return code;
#else
  return ENOTSUP;
#endif
}
