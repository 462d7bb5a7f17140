/* The new content goes to a temporary file beside the old one, which is synced and then renamed
 * over it. Where the system allows writing to the old file but not that, overwrite.c copies it
 * in.
 *
 * g_file_replace() isn't used for local files. It streams straight into a file that has other
 * links or whose owner it can't keep, and writes a new file under its final name. */

#include "io/streams/replacement.h"

#include "io/streams/descriptors.h"
#include "io/streams/messages.h"
#include "io/streams/overwrite.h"
#include "runtime/platform-files.h"
#include "runtime/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
#define MIN_SHARED_SIZE (4 * GT_CHUNK_SIZE)
#define MAX_WRITERS 4

struct _GtReplacement
{
  gchar *target;
  GtTempFile *content;
  /* The content couldn't be put beside the target, so it can't be renamed. */
  gboolean is_elsewhere;
  GtSyncPolicy policy;
  gboolean syncs;

  gint64 size;
  gint64 reserved_size;
  /* How many bytes of the content the disk has been told to start writing. */
  gint64 written_back_size;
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

/* Only root can give a file away. Rights meant for the old group mustn't pass to another. */
static void
keep_permissions (GtReplacement *self, const struct stat *old)
{
  gint fd = self->content->fd;
  gboolean has_group =
      fchown (fd, old->st_uid, old->st_gid) == 0 || fchown (fd, (uid_t) -1, old->st_gid) == 0;
  mode_t mode = old->st_mode & 0777;

  gt_platform_copy_user_attributes (self->target, fd);
  gt_platform_copy_access_list (self->target, fd);
  /* Where this fails, the file system has no permissions to keep. */
  fchmod (fd, has_group ? mode : (mode & 0707) | (mode & 07) << 3);
}

/* Whether @code forbids changing a folder's entries, and says nothing against writing to a file. */
static gboolean
forbids_replacing (gint code)
{
  return code == EACCES || code == EPERM || code == EROFS || code == EBUSY || code == EXDEV;
}

static void
create_elsewhere (GtCall *call, GtReplacement *self)
{
  self->content = gt_temp_file_new_anywhere (call, NULL);
  self->is_elsewhere = TRUE;
}

static void
create_beside (GtCall *call, GtReplacement *self, const struct stat *old)
{
  g_autofree gchar *folder = g_path_get_dirname (self->target);

  self->content = gt_temp_file_new (folder, old != NULL ? 0600 : 0666);
  if (self->content == NULL && old != NULL && forbids_replacing (errno))
    create_elsewhere (call, self);
  else if (self->content == NULL)
    gt_fail_with_errno (call, errno, "make a file in its folder");
  else if (old != NULL)
    keep_permissions (self, old);
}

GtReplacement *
gt_replacement_open (GtCall *call, const gchar *path, GtSyncPolicy policy)
{
  g_autoptr (GtReplacement) self = g_new0 (GtReplacement, 1);
  struct stat old;
  gboolean exists;

  self->target = follow_links (path);
  exists = stat (path, &old) == 0;
  self->policy = policy;
  self->syncs = policy == GT_SYNC_ALWAYS || (policy == GT_SYNC_WHEN_REPLACING && exists);
  if (!exists && errno != ENOENT)
    gt_fail_with_errno (call, errno, "open the file");
  else if (exists && faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
    gt_fail_with_errno (call, errno, "replace the file");
  /* A link in /proc/self/fd may lead to a file that has no name to replace. */
  else if (exists && access (self->target, F_OK) != 0)
    {
      g_free (self->target);
      self->target = g_strdup (path);
      create_elsewhere (call, self);
    }
  else
    create_beside (call, self, exists ? &old : NULL);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return call->failed ? NULL : g_steal_pointer (&self);
}

gboolean
gt_replacement_reserve (GtCall *call, GtReplacement *self, gint64 size)
{
  if (self->size + size > self->reserved_size
      && gt_temp_file_reserve (call, self->content, self->size, size))
    self->reserved_size = self->size + size;
  return !call->failed;
}

typedef struct
{
  gint fd;
  gint64 start;
  const gchar *data;
  gint64 size;
  gint n_chunks_taken;
  gint failure;
} SharedWrite;

/* write() is the quicker way, but locks the file. So one thread uses it, and the others map. */
static void
write_chunks (gint64 writer, gint64 end_of_writers, gpointer data)
{
  SharedWrite *job = data;

  while (g_atomic_int_get (&job->failure) == 0 && !gt_parallel_is_stopping ())
    {
      gint64 chunk = job->start / GT_CHUNK_SIZE + g_atomic_int_add (&job->n_chunks_taken, 1);
      gint64 offset = MAX (chunk * GT_CHUNK_SIZE, job->start);
      gint64 size = MIN ((chunk + 1) * GT_CHUNK_SIZE, job->start + job->size) - offset;
      gint code = 0;

      if (size <= 0)
        return;
      if (writer == 0 || size < GT_CHUNK_SIZE
          || !gt_platform_write_mapped (job->fd, offset, job->data + (offset - job->start), size))
        code = gt_write_at (job->fd, offset, job->data + (offset - job->start), size);
      if (code != 0)
        g_atomic_int_set (&job->failure, code);
    }
}

gboolean
gt_replacement_write (GtCall *call, GtReplacement *self, gconstpointer data, gint64 size)
{
  SharedWrite job = { self->content->fd, self->size, data, size, 0, 0 };

  self->size += size;
  if (size >= MIN_SHARED_SIZE && self->size <= self->reserved_size
      && ftruncate (job.fd, self->size) == 0)
    gt_parallel_for (call, MAX_WRITERS, 1, write_chunks, &job);
  else
    for (gint64 done = 0; done < size && job.failure == 0 && gt_check_not_cancelled (call);
         done += GT_CHUNK_SIZE)
      job.failure =
          gt_write_at (job.fd, job.start + done, job.data + done, MIN (size - done, GT_CHUNK_SIZE));
  if (job.failure != 0)
    return gt_fail_with_errno (call, job.failure, "write");

  /* The disk works on these chunks while the next are copied, so little is left for the sync. */
  for (; self->syncs && self->size - self->written_back_size >= GT_CHUNK_SIZE
         && gt_check_not_cancelled (call);
       self->written_back_size += GT_CHUNK_SIZE)
    gt_platform_start_write_back (job.fd, self->written_back_size, GT_CHUNK_SIZE);
  return !call->failed;
}

gboolean
gt_replacement_finish (GtCall *call, GtReplacement *self)
{
  /* The commit has to sync after naming the file, or the disk might record it as deleted. A large
   * one is synced before that too, so that a kill during the long wait leaves nothing behind. */
  if (self->syncs && self->size >= MIN_SHARED_SIZE)
    gt_temp_file_sync (call, self->content);
  return !call->failed;
}

static gboolean
overwrite (GtCall *call, GtReplacement *self)
{
  return gt_overwrite (call, self->target, self->content, self->size, self->syncs);
}

/* The content has the old file's permissions, which may not let even its owner read it. */
static gboolean
reopen_content (GtCall *call, GtTempFile *content)
{
  chmod (content->path, 0600);
  content->fd = open (content->path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  return content->fd >= 0 || gt_fail_with_errno (call, errno, "replace the file");
}

gboolean
gt_replacement_commit (GtCall *call, GtReplacement *self)
{
  GtTempFile *content = self->content;
  /* A file may have appeared since the save began. */
  gboolean exists = access (self->target, F_OK) == 0;

  self->syncs |= self->policy == GT_SYNC_WHEN_REPLACING && exists;
  if (!gt_temp_file_give_name (call, content) || (self->syncs && !gt_temp_file_sync (call, content))
      || !gt_check_not_cancelled_now (call))
    return FALSE;
  if (self->is_elsewhere)
    return overwrite (call, self);

  /* A network file system may report a full disk only now. */
  if (close (g_steal_fd (&content->fd)) != 0 && errno != EINTR)
    return gt_fail_with_errno (call, errno, "write");
  if (rename (content->path, self->target) != 0)
    return exists && forbids_replacing (errno)
               ? reopen_content (call, content) && overwrite (call, self)
               : gt_fail_with_errno (call, errno, "replace the file");
  g_clear_pointer (&content->path, g_free);
  if (self->policy == GT_SYNC_ALWAYS)
    gt_temp_file_sync_folder (content);
  return TRUE;
}

void
gt_replacement_free (GtReplacement *self)
{
  g_clear_pointer (&self->content, gt_temp_file_free);
  g_free (self->target);
  g_free (self);
}
