/* A GtTempFile is a g_atomic_rc_box, so that its descriptor stays open for a worker thread that a
 * cancelled call has left behind. */

#include "io/streams/temp-file.h"

#include "io/streams/descriptors.h"
#include "io/streams/messages.h"
#include "runtime/platform-files.h"
#include "runtime/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reserving or freeing this much may take long, since memory goes with it page by page. */
#define LARGE_SIZE ((gint64) 64 << 20)

static gchar *
make_path (const gchar *folder)
{
  /* Forked processes share GLib's random numbers. */
  return g_strdup_printf ("%s/.gtensor-%d-%08x%08x.part", folder, (gint) getpid (), g_random_int (),
                          g_random_int ());
}

static GtTempFile *
wrap (gint fd, const gchar *folder, const gchar *path)
{
  GtTempFile *self = g_atomic_rc_box_new (GtTempFile);

  *self = (GtTempFile){ fd, g_strdup (folder), g_strdup (path), getpid () };
  return self;
}

GtTempFile *
gt_temp_file_new (const gchar *folder, guint mode)
{
  gint fd = gt_platform_open_nameless (folder, mode);
  GtTempFile *self;
  gchar *path;
  gint code;

  if (fd >= 0)
    return wrap (fd, folder, NULL);
  path = make_path (folder);
  fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  code = errno;
  self = fd >= 0 ? wrap (fd, folder, path) : NULL;
  g_free (path);
  errno = code;
  return self;
}

GtTempFile *
gt_temp_file_new_anywhere (GtCall *call, const gchar *folder)
{
  /* /var/tmp is on a disk and outlasts a restart, where /tmp often does neither. */
  const gchar *const folders[] = { folder, g_getenv ("TMPDIR"), "/var/tmp", "/tmp" };
  GtTempFile *self = NULL;
  gint fd;

  for (gsize i = 0; self == NULL && i < G_N_ELEMENTS (folders); i++)
    if (folders[i] != NULL && folders[i][0] != '\0')
      self = gt_temp_file_new (folders[i], 0600);
  if (self != NULL)
    return self;
  fd = gt_platform_open_in_memory ();
  if (fd >= 0)
    return wrap (fd, NULL, NULL);
  gt_fail_with_errno (call, errno, "make a temporary file");
  return NULL;
}

static void
clear (gpointer data)
{
  GtTempFile *self = data;

  if (self->fd >= 0)
    close (self->fd);
  g_free (self->folder);
}

void
gt_temp_file_free (GtTempFile *self)
{
  struct stat status;

  if (self->path != NULL && self->process == getpid ())
    unlink (self->path);
  g_clear_pointer (&self->path, g_free);
  if (self->fd >= 0 && fstat (self->fd, &status) == 0 && status.st_blocks >= LARGE_SIZE / 512)
    gt_release_on_worker (self, clear);
  else
    g_atomic_rc_box_release_full (self, clear);
}

gboolean
gt_temp_file_give_name (GtCall *call, GtTempFile *self)
{
  g_autofree gchar *path = NULL;

  if (call->failed || self->path != NULL || self->folder == NULL)
    return !call->failed;
  path = make_path (self->folder);
  if (!gt_platform_name_file (self->fd, path))
    return gt_fail_with_errno (call, errno, "make a file in its folder");
  self->path = g_steal_pointer (&path);
  return TRUE;
}

typedef struct
{
  GtTempFile *file;
  gint64 offset;
  gint64 size;
  gint code;
} Reservation;

static void
clear_reservation (gpointer data)
{
  g_atomic_rc_box_release_full (((Reservation *) data)->file, clear);
}

static void
reserve (GtCall *call, gpointer data)
{
  Reservation *job = data;

  job->code = gt_platform_reserve_space (job->file->fd, job->offset, job->size);
  if (gt_means_no_room (job->code))
    gt_fail_with_errno (call, job->code, "write");
}

gboolean
gt_temp_file_reserve (GtCall *call, GtTempFile *self, gint64 offset, gint64 size)
{
  Reservation *job = g_atomic_rc_box_new (Reservation);
  gboolean is_reserved;

  *job = (Reservation){ g_atomic_rc_box_acquire (self), offset, size, 0 };
  is_reserved = gt_run_on_worker (call, size >= LARGE_SIZE, reserve, job, clear_reservation)
                && job->code == 0;
  g_atomic_rc_box_release_full (job, clear_reservation);
  return is_reserved;
}

static void
sync_content (GtCall *call, gpointer data)
{
  gint code = gt_sync_descriptor (((GtTempFile *) data)->fd);

  if (code != 0)
    gt_fail_with_errno (call, code, "write");
}

gboolean
gt_temp_file_sync (GtCall *call, GtTempFile *self)
{
  return gt_run_on_worker (call, TRUE, sync_content, self, clear);
}

/* A folder that may be written to but not listed can't be synced, so a failure is passed over. */
void
gt_temp_file_sync_folder (const GtTempFile *self)
{
  gint fd = self->folder != NULL ? open (self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

  if (fd < 0)
    return;
  gt_sync_descriptor (fd);
  close (fd);
}
