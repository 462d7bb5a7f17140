/* Copies new content over a file in place, in an order that a crash can't turn into a file that
 * loads wrongly. See overwrite.h. */

#include "io/streams/overwrite.h"

#include "io/streams/descriptors.h"
#include "io/streams/messages.h"
#include "io/streams/open-files.h"
#include "runtime/platform-files.h"
#include "runtime/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <unistd.h>

/* Enough to cover the signature of every format. */
#define HEAD_SIZE 512

typedef struct
{
  gint from;
  gint to;
  gint64 old_size;
  gint64 new_size;
  gboolean syncs;
} Copy;

static gint
sync_if_asked (const Copy *self)
{
  return self->syncs ? gt_sync_descriptor (self->to) : 0;
}

/* Makes sure of the space while the old content is still whole. Where the file system can't reserve
 * any, the file is padded with zeros, which can be undone. Padding it with its new content would
 * leave a table that loads, should the process be killed. */
static gint
secure_space (const Copy *self)
{
  /* From the start, since the old file may have holes. */
  gint code = gt_platform_reserve_space (self->to, 0, self->new_size);

  if (code == 0 || gt_means_no_room (code))
    return code;
  if (self->new_size <= self->old_size)
    return 0;
  code = posix_fallocate (self->to, self->old_size, self->new_size - self->old_size);
  /* Some file systems report a full disk only on syncing. */
  return code == 0 ? sync_if_asked (self) : code;
}

/* A mixture of old and new elements would load without an error. So the head is zeroed first and
 * written last, and what a crash leaves in between is in no known format. */
static gint
copy_over (const Copy *self)
{
  static const gchar zeros[HEAD_SIZE];
  gint64 head = MIN (self->new_size, HEAD_SIZE);
  gint code = gt_write_at (self->to, 0, zeros, head);

  if (code == 0)
    code = sync_if_asked (self);
  if (code == 0)
    code = gt_copy_range (self->from, self->to, head, self->new_size);
  if (code == 0 && ftruncate (self->to, self->new_size) != 0)
    code = errno;
  if (code == 0)
    code = sync_if_asked (self);
  if (code == 0)
    code = gt_copy_range (self->from, self->to, 0, head);
  return code == 0 ? sync_if_asked (self) : code;
}

static void
report_damage (GtCall *call, gint code, GtTempFile *content)
{
  g_autofree gchar *kept = g_steal_pointer (&content->path);

  gt_fail_with (call,
                g_error_new (G_IO_ERROR, g_io_error_from_errno (code),
                             "can't write: %s; the file may be damaged%s%s", g_strerror (code),
                             kept != NULL ? ", and all its new content is in " : "",
                             kept != NULL ? kept : ""));
}

/* Gives a value of errno if the file may be damaged. */
static gint
copy_under_lock (GtCall *call, Copy *copy)
{
  struct stat old;
  gint code;

  if (fstat (copy->to, &old) != 0)
    {
      gt_fail_with_errno (call, errno, "open the file");
      return 0;
    }
  copy->old_size = old.st_size;
  code = secure_space (copy);
  if (code == 0)
    return copy_over (copy);
  if (ftruncate (copy->to, copy->old_size) != 0)
    return code;
  gt_fail_with_errno (call, code, "write");
  return 0;
}

/* Two saves at once would mix their contents. */
static gboolean
wait_for_turn (GtCall *call, gint fd)
{
  while (gt_check_not_cancelled_now (call) && !gt_platform_try_lock_for_saving (fd))
    g_usleep (GT_WAIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
  return !call->failed;
}

gboolean
gt_overwrite (GtCall *call, const gchar *path, GtTempFile *content, gint64 size, gboolean syncs)
{
  Copy copy = { content->fd, open (path, O_WRONLY | O_CLOEXEC), 0, size, syncs };
  gint code = 0;

  if (copy.to < 0)
    return gt_fail_with_errno (call, errno, "open the file");
  /* After a power cut, the new content must be found under its temporary name. */
  if (syncs)
    gt_temp_file_sync_folder (content);
  if (gt_open_files_detach (call, path, content->folder) && wait_for_turn (call, copy.to))
    {
      code = copy_under_lock (call, &copy);
      gt_platform_unlock_for_saving (copy.to);
    }
  if (close (copy.to) != 0 && errno != EINTR && code == 0)
    code = errno;
  if (code != 0 && !call->failed)
    report_damage (call, code, content);
  return !call->failed;
}
