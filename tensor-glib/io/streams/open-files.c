/* The list of open files and mappings, and how they are moved onto a copy. See open-files.h. */

#include "io/streams/open-files.h"

#include "io/streams/descriptors.h"
#include "io/streams/messages.h"
#include "io/streams/temp-file.h"
#include "runtime/lock.h"
#include "runtime/platform-files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A descriptor or a mapping. */
struct _GtOpenFile
{
  gint fd;
  gchar *pages;
  gint64 size;
  gboolean is_writable;

  /* The lock guards the rest. */
  guint n_references;
  dev_t device;
  ino_t inode;
  gboolean is_detached;
  GList link;
};

/* No callback runs under the lock, since any of them may free a mapped tensor. */
GT_DEFINE_FILE_LOCK
static GQueue open_files;

/* Needs the lock. */
static GtOpenFile *
add (GtOpenFile values)
{
  GtOpenFile *self = g_new (GtOpenFile, 1);

  *self = values;
  self->n_references = 1;
  self->link = (GList){ .data = self };
  g_queue_push_tail_link (&open_files, &self->link);
  return self;
}

GtOpenFile *
gt_open_file_new (gint fd, const struct stat *status)
{
  GtOpenFile *self;

  take_lock ();
  self = add ((GtOpenFile){
      .fd = fd, .size = status->st_size, .device = status->st_dev, .inode = status->st_ino });
  drop_lock ();
  return self;
}

void
gt_open_file_unref (GtOpenFile *self)
{
  gboolean is_last;

  take_lock ();
  is_last = --self->n_references == 0;
  if (is_last)
    g_queue_unlink (&open_files, &self->link);
  drop_lock ();
  if (!is_last)
    return;
  if (self->pages != NULL)
    munmap (self->pages, self->size);
  else
    close (self->fd);
  g_free (self);
}

GtStorage *
gt_open_file_map (GtCall *call, GtOpenFile *self)
{
  GtOpenFile values, *mapping;
  gint code;

  take_lock ();
  values = *self;
  values.fd = -1;
  /* Writable, since some libraries write to memory that they were lent to read. Linux refuses that
   * for a file larger than its memory, and only then is the mapping read-only. */
  values.pages = mmap (NULL, self->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, self->fd, 0);
  values.is_writable = values.pages != MAP_FAILED;
  if (!values.is_writable)
    values.pages = mmap (NULL, self->size, PROT_READ, MAP_PRIVATE, self->fd, 0);
  code = errno;
  mapping = values.pages != MAP_FAILED ? add (values) : NULL;
  drop_lock ();

  if (mapping != NULL)
    return gt_storage_count (
        gt_storage_new_foreign (mapping->pages, (GDestroyNotify) gt_open_file_unref, mapping),
        mapping->size);
  gt_fail_with_errno (call, code, "map the file");
  return NULL;
}

/* With a reference to each. */
static GSList *
list_users (const struct stat *status)
{
  GSList *users = NULL;

  take_lock ();
  for (const GList *link = open_files.head; link != NULL; link = link->next)
    {
      GtOpenFile *each = link->data;

      if (each->is_detached || each->device != status->st_dev || each->inode != status->st_ino)
        continue;
      each->n_references++;
      users = g_slist_prepend (users, each);
    }
  drop_lock ();
  return users;
}

static GtTempFile *
copy_file (GtCall *call, const gchar *path, gint64 size, const gchar *folder)
{
  GtTempFile *copy = gt_temp_file_new_anywhere (call, folder);
  gint fd = open (path, O_RDONLY | O_CLOEXEC);
  gint code = fd < 0 ? errno : 0;

  for (gint64 at = 0; at < size && code == 0 && gt_check_not_cancelled (call); at += GT_CHUNK_SIZE)
    code = gt_copy_range (fd, copy->fd, at, MIN (at + GT_CHUNK_SIZE, size));
  if (code != 0)
    gt_fail_with_errno (call, code, "copy the old file, which is still in use");
  if (fd >= 0)
    close (fd);
  return copy;
}

/* Both kinds of move are atomic, so other threads may go on reading meanwhile. */
static void
move_onto (GtCall *call, GtOpenFile *self, gint copy, gint64 copy_size)
{
  gint64 size = self->pages != NULL ? MIN (self->size, copy_size) : 0;
  gint code = 0;

  for (gint64 at = 0; at < size && code == 0 && gt_check_not_cancelled (call); at += GT_CHUNK_SIZE)
    code = gt_platform_remap (self->pages + at, MIN (size - at, GT_CHUNK_SIZE), self->is_writable,
                              copy, at);

  take_lock ();
  if (self->pages == NULL && !call->failed)
    code = gt_platform_redirect (self->fd, copy);
  self->is_detached = code == 0 && !call->failed;
  drop_lock ();
  if (code != 0)
    gt_fail_with_errno (call, code, "keep the old file, which is still in use");
}

gboolean
gt_open_files_detach (GtCall *call, const gchar *path, const gchar *folder)
{
  g_autoptr (GtTempFile) copy = NULL;
  struct stat status;
  GSList *users;

  if (stat (path, &status) != 0)
    return gt_fail_with_errno (call, errno, "open the file");
  /* Another thread may open or map the file while the copy is being made. */
  while (!call->failed && (users = list_users (&status)) != NULL)
    {
      if (copy == NULL)
        copy = copy_file (call, path, status.st_size, folder);
      for (const GSList *each = users; each != NULL && !call->failed; each = each->next)
        move_onto (call, each->data, copy->fd, status.st_size);
      g_slist_free_full (users, (GDestroyNotify) gt_open_file_unref);
    }
  return !call->failed;
}
