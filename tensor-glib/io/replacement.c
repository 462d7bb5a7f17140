/* g_file_replace() isn't used for local files. It overwrites in place a file that has other links
 * or whose owner it can't keep, writes a new file under its final name, and always waits for the
 * disk. */

#include "io/replacement.h"

#include "backends/cpu/platform.h"
#include "backends/cpu/pool.h"
#include "io/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
#define PIECE_SIZE ((gint64) 2 << 20)
#define MIN_SHARED_SIZE (4 * PIECE_SIZE)
#define MAX_WRITERS 4

struct _GtReplacement
{
  gint fd;
  gint64 size;
  gint64 reserved_size;
  /* These two are NULL when writing directly. */
  gchar *target;
  gchar *folder;
  /* NULL while the new file has no name, which leaves nothing behind if the process is killed. */
  gchar *temporary;
};

/* Unlike realpath(), this also follows a link to a file that doesn't exist yet. */
static gchar *
follow_links (const gchar *path)
{
  gchar *current = g_strdup (path);

  for (gint i = 0; i < MAX_LINKS; i++)
    {
      g_autofree gchar *link = g_file_read_link (current, NULL);
      g_autofree gchar *folder = NULL;

      if (link == NULL)
        break;
      folder = g_path_get_dirname (current);
      g_free (current);
      current = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (folder, link, NULL);
    }
  return current;
}

static gchar *
make_temporary_name (const GtReplacement *self)
{
  /* Forked processes share GLib's random numbers. */
  return g_strdup_printf ("%s/.gtensor-%d-%08x%08x.part", self->folder, (gint) getpid (),
                          g_random_int (), g_random_int ());
}

/* Only root can give a file away. Rights meant for the old group mustn't pass to another. */
static void
keep_permissions (GtReplacement *self, const struct stat *old)
{
  gboolean has_group = fchown (self->fd, old->st_uid, old->st_gid) == 0
                       || fchown (self->fd, (uid_t) -1, old->st_gid) == 0;
  mode_t mode = old->st_mode & 0777;

  gt_platform_copy_access_list (self->target, self->fd);
  /* Where this fails, the file system has no permissions to keep. */
  fchmod (self->fd, has_group ? mode : (mode & 0707) | (mode & 07) << 3);
}

static gboolean
create_temporary (GtCall *call, GtReplacement *self, const struct stat *old)
{
  mode_t mode = old != NULL ? 0600 : 0666;

  if (old != NULL && faccessat (AT_FDCWD, self->target, W_OK, AT_EACCESS) != 0)
    return gt_fail_with_errno (call, errno, "replace the file");

  self->folder = g_path_get_dirname (self->target);
  self->fd = gt_platform_open_nameless (self->folder, mode);
  if (self->fd < 0)
    {
      g_autofree gchar *name = make_temporary_name (self);

      self->fd = open (name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (self->fd < 0)
        return gt_fail_with_errno (call, errno, "make a file in its folder");
      self->temporary = g_steal_pointer (&name);
    }
  if (old != NULL)
    keep_permissions (self, old);
  return TRUE;
}

GtReplacement *
gt_replacement_open (GtCall *call, const gchar *path)
{
  g_autoptr (GtReplacement) self = g_new0 (GtReplacement, 1);
  g_autofree gchar *target = follow_links (path);
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  self->fd = -1;
  if (!exists && errno != ENOENT)
    gt_fail_with_errno (call, errno, "open the file");
  /* A link in /proc/self/fd may lead to a file that has no name to replace. */
  else if (exists && (!S_ISREG (old.st_mode) || access (target, F_OK) != 0))
    {
      self->fd = open (path, O_WRONLY | O_TRUNC | O_CLOEXEC);
      if (self->fd < 0)
        gt_fail_with_errno (call, errno, "open the file");
    }
  else
    {
      self->target = g_steal_pointer (&target);
      create_temporary (call, self, exists ? &old : NULL);
    }
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return call->failed ? NULL : g_steal_pointer (&self);
}

gboolean
gt_replacement_reserve (GtCall *call, GtReplacement *self, gint64 size)
{
  gint code;

  if (self->target == NULL || self->size + size <= self->reserved_size)
    return TRUE;
  code = gt_platform_reserve_space (self->fd, self->size, size);
  if (code == 0)
    self->reserved_size = self->size + size;
  return (code != ENOSPC && code != EDQUOT && code != EFBIG)
         || gt_fail_with_errno (call, code, "write");
}

/* Gives 0 or a value of errno. */
static gint
write_at (const GtReplacement *self, gint64 offset, const gchar *data, gint64 size)
{
  for (gint64 done = 0; done < size;)
    {
      gssize step = self->target != NULL
                        ? pwrite (self->fd, data + done, size - done, offset + done)
                        : write (self->fd, data + done, size - done);

      if (step < 0 && errno != EINTR)
        return errno;
      done += MAX (step, 0);
    }
  return 0;
}

typedef struct
{
  const GtReplacement *file;
  const gchar *data;
  gint64 size;
  gint n_pieces_taken;
  gint failure;
} SharedWrite;

/* write() is the quicker way, but locks the file. So one thread uses it, and the others map. */
static void
write_pieces (gint64 writer, gint64 end_of_writers, gpointer data)
{
  SharedWrite *job = data;
  gint64 start = job->file->size;

  while (g_atomic_int_get (&job->failure) == 0)
    {
      gint64 piece = start / PIECE_SIZE + g_atomic_int_add (&job->n_pieces_taken, 1);
      gint64 offset = MAX (piece * PIECE_SIZE, start);
      gint64 size = MIN ((piece + 1) * PIECE_SIZE, start + job->size) - offset;
      gint code = 0;

      if (size <= 0)
        return;
      if (writer == 0 || size < PIECE_SIZE
          || !gt_platform_write_mapped (job->file->fd, offset, job->data + (offset - start), size))
        code = write_at (job->file, offset, job->data + (offset - start), size);
      if (code != 0)
        g_atomic_int_set (&job->failure, code);
    }
}

gboolean
gt_replacement_write (GtCall *call, GtReplacement *self, gconstpointer data, gint64 size)
{
  SharedWrite job = { self, data, size, 0, 0 };

  if (size >= MIN_SHARED_SIZE && self->size + size <= self->reserved_size
      && ftruncate (self->fd, self->size + size) == 0)
    gt_parallel_for (call, MAX_WRITERS, 1, write_pieces, &job);
  else
    job.failure = write_at (self, self->size, data, size);
  self->size += size;
  if (call->failed)
    return FALSE;
  return job.failure == 0 || gt_fail_with_errno (call, job.failure, "write");
}

/* The file is in place by now, so a failure is no longer the save's. */
static void
sync_folder (const gchar *folder)
{
  gint fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return;
  fsync (fd);
  close (fd);
}

gboolean
gt_replacement_commit (GtCall *call, GtReplacement *self, gboolean is_durable)
{
  if (self->target != NULL && is_durable && fsync (self->fd) != 0)
    return gt_fail_with_errno (call, errno, "write");
  if (!gt_check_not_cancelled (call))
    return FALSE;
  if (self->target != NULL && self->temporary == NULL)
    {
      g_autofree gchar *name = make_temporary_name (self);

      if (!gt_platform_name_file (self->fd, name))
        return gt_fail_with_errno (call, errno, "make a file in its folder");
      self->temporary = g_steal_pointer (&name);
    }
  /* A network file system may report a full disk only now. */
  if (close (g_steal_fd (&self->fd)) != 0 && errno != EINTR)
    return gt_fail_with_errno (call, errno, "write");
  if (self->target == NULL)
    return TRUE;

  if (rename (self->temporary, self->target) != 0)
    return gt_fail_with_errno (call, errno, "replace the file");
  g_clear_pointer (&self->temporary, g_free);
  if (is_durable)
    sync_folder (self->folder);
  return TRUE;
}

void
gt_replacement_free (GtReplacement *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_free (self->temporary);
  g_free (self->folder);
  g_free (self->target);
  g_free (self);
}
