/* Reads from a local file, from bytes, from a stream that can seek, or from the buffer that
 * keeps what has arrived of any other stream. See source.h. */

#include "io/streams/source.h"

#include "backends/cpu/storage.h"
#include "io/streams/descriptors.h"
#include "io/streams/gio-streams.h"

#include "io/streams/messages.h"
#include "io/streams/open-files.h"
#include "runtime/headroom.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is read between two reports of progress. Threads share a step of a local file. */
#define STEP_SIZE ((gint64) 16 << 20)
#define MIN_CAPACITY ((gint64) 4096)

#define SHRUNK "the file has been truncated since it was opened"

/* One of fd, bytes, stream and pull is set. */
struct _GtSource
{
  gint fd;
  /* The owner of the descriptor. */
  GtOpenFile *file;
  GBytes *bytes;
  GInputStream *stream;
  GtPullFunc pull;
  gpointer pull_data;
  GDestroyNotify destroy_pull_data;

  /* For a sequential source, this is -1 until its end has been reached. */
  gint64 size;
  gboolean is_callers_stream;
  /* Where a stream that can seek stood at first. */
  gint64 start;

  /* A sequential source can be read only in order, so all that has arrived is kept in memory. */
  gboolean is_sequential;
  gchar *kept;
  gint64 n_kept;
  gint64 capacity;

  GtStorage *mapping;
  GtProgress *progress;
};

static GtSource *
new_source (gint64 size)
{
  GtSource *self = g_new0 (GtSource, 1);

  self->fd = -1;
  self->size = size;
  self->is_sequential = size < 0;
  return self;
}

/* Takes over @stream. */
static GtSource *
open_stream (GtCall *call, GInputStream *stream, gboolean is_callers)
{
  GSeekable *seekable = G_IS_SEEKABLE (stream) ? G_SEEKABLE (stream) : NULL;
  gint64 start =
      seekable != NULL && g_seekable_can_seek (seekable) ? g_seekable_tell (seekable) : -1;
  gboolean has_end =
      start >= 0 && g_seekable_seek (seekable, 0, G_SEEK_END, gt_get_cancellable (call), NULL);
  GtSource *self = new_source (has_end ? MAX (g_seekable_tell (seekable) - start, 0) : -1);

  self->stream = stream;
  self->start = start;
  self->is_callers_stream = is_callers;
  return self;
}

static GtSource *
open_regular_file (GtCall *call, const gchar *path)
{
  gint fd = open (path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  GtSource *self;

  if (fd < 0 || fstat (fd, &status) != 0)
    {
      gt_fail_with_errno (call, errno, "open the file");
      if (fd >= 0)
        close (fd);
      return NULL;
    }
  self = new_source (status.st_size);
  self->fd = fd;
  self->file = gt_open_file_new (fd, &status);
  return self;
}

GtSource *
gt_source_open (GtCall *call, GObject *place)
{
  GInputStream *stream;
  GError *cause = NULL;
  struct stat status;
  const gchar *path;

  if (!gt_check_not_cancelled (call))
    return NULL;
  if (G_IS_INPUT_STREAM (place))
    return open_stream (call, g_object_ref (G_INPUT_STREAM (place)), TRUE);

  path = g_file_is_native (G_FILE (place)) ? g_file_peek_path (G_FILE (place)) : NULL;
  if (path != NULL && (stat (path, &status) != 0 || S_ISREG (status.st_mode)))
    return open_regular_file (call, path);

  if (path != NULL && S_ISFIFO (status.st_mode))
    stream = gt_stream_open_pipe (call, path);
  else
    stream = G_INPUT_STREAM (g_file_read (G_FILE (place), gt_get_cancellable (call), &cause));
  if (cause != NULL)
    gt_fail_with (call, cause);
  return stream != NULL ? open_stream (call, stream, FALSE) : NULL;
}

GtSource *
gt_source_from_bytes (GBytes *bytes)
{
  GtSource *self = new_source ((gint64) g_bytes_get_size (bytes));

  self->bytes = g_bytes_ref (bytes);
  return self;
}

GtSource *
gt_source_from_func (GtPullFunc pull, gpointer data, GDestroyNotify destroy)
{
  GtSource *self = new_source (-1);

  self->pull = pull;
  self->pull_data = data;
  self->destroy_pull_data = destroy;
  return self;
}

void
gt_source_free (GtSource *self)
{
  g_clear_pointer (&self->file, gt_open_file_unref);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_object (&self->stream);
  g_clear_pointer (&self->pull_data, self->destroy_pull_data);
  g_clear_pointer (&self->mapping, gt_storage_unref);
  g_free (self->kept);
  g_free (self);
}

void
gt_source_watch (GtSource *self, GtProgress *progress)
{
  self->progress = progress;
}

gint64
gt_source_get_known_size (GtSource *self)
{
  return self->size;
}

gboolean
gt_source_is_stream (GtSource *self)
{
  return self->is_callers_stream;
}

/* The buffer at most doubles, so its size follows what has arrived and not what is wanted. */
static gboolean
grow (GtCall *call, GtSource *self)
{
  gint64 capacity = MAX (2 * self->capacity, MIN_CAPACITY);
  gchar *larger = NULL;

  /* The system may grant more than it has, and kill the process when that is touched. */
  if (capacity > STEP_SIZE)
    capacity = MIN (capacity, (gint64) (gt_platform_memory_limit () / 2));
  if (capacity > self->capacity && gt_check_headroom (call, capacity - self->capacity))
    larger = g_try_realloc (self->kept, capacity);
  if (larger == NULL)
    return gt_fail (call, NO_MEMORY,
                    "can't keep more than %" G_GINT64_FORMAT
                    " bytes of a stream or of compressed data in memory",
                    self->n_kept);
  self->kept = larger;
  self->capacity = capacity;
  return TRUE;
}

static gboolean
keep_until (GtCall *call, GtSource *self, gint64 end)
{
  while (self->size < 0 && self->n_kept < end && gt_check_not_cancelled (call)
         && (self->n_kept < self->capacity || grow (call, self)))
    {
      gint64 wanted = MIN (MIN (end, self->capacity) - self->n_kept, GT_CHUNK_SIZE);
      gchar *space = self->kept + self->n_kept;
      gint64 size = self->pull != NULL ? self->pull (call, self->pull_data, space, wanted)
                                       : gt_stream_read (call, self->stream, space, wanted);

      if (size < 0)
        return FALSE;
      self->n_kept += size;
      if (size == 0)
        self->size = self->n_kept;
      gt_progress_advance (call, self->progress, size);
    }
  return !call->failed;
}

gint64
gt_source_count (GtCall *call, GtSource *self, gint64 offset, gint64 size)
{
  gint64 end = offset + MIN (size, G_MAXINT64 - offset);

  if (!keep_until (call, self, end))
    return -1;
  return CLAMP ((self->is_sequential ? self->n_kept : self->size) - offset, 0, size);
}

gint64
gt_source_get_size (GtCall *call, GtSource *self)
{
  return gt_source_count (call, self, 0, G_MAXINT64);
}

gboolean
gt_source_require (GtCall *call, GtSource *self, gint64 offset, gint64 size, const gchar *what)
{
  if (offset < 0 || size < 0 || size > G_MAXINT64 - offset)
    return gt_fail (call, FORMAT,
                    "the place of %s is impossible: %" G_GINT64_FORMAT
                    " bytes at %" G_GINT64_FORMAT,
                    what, size, offset);
  if (gt_source_count (call, self, 0, offset + size) == offset + size)
    return TRUE;
  return gt_fail (call, FORMAT,
                  "the file is truncated: it has %" G_GINT64_FORMAT
                  " bytes, but %s would reach to %" G_GINT64_FORMAT,
                  self->size, what, offset + size);
}

gboolean
gt_source_require_last (GtCall *call, GtSource *self, gint64 offset, gint64 size)
{
  if (!gt_source_require (call, self, offset, size, "the data"))
    return FALSE;
  return self->is_callers_stream || gt_source_count (call, self, offset + size, 1) == 0
         || gt_fail (call, FORMAT,
                     "the file goes on past the %" G_GINT64_FORMAT
                     " bytes that its header accounts for",
                     offset + size);
}

typedef struct
{
  gint fd;
  gint64 offset;
  gchar *buffer;
  gint64 size;
  /* A value of errno. */
  gint failure;
} FileRead;

static void
read_chunks (gint64 begin, gint64 end, gpointer data)
{
  FileRead *job = data;

  for (gint64 at = begin * GT_CHUNK_SIZE; at < end * GT_CHUNK_SIZE && !gt_parallel_is_stopping ();
       at += GT_CHUNK_SIZE)
    {
      gint code = gt_read_at (job->fd, job->offset + at, job->buffer + at,
                              MIN (job->size - at, GT_CHUNK_SIZE));

      if (code != 0)
        {
          g_atomic_int_set (&job->failure, code);
          return;
        }
    }
}

/* Copying from the page cache, and faulting in the buffer, are work that threads can share. */
static gboolean
read_file (GtCall *call, GtSource *self, gint64 offset, gchar *buffer, gint64 size)
{
  FileRead job = { self->fd, offset, buffer, size, 0 };

  if (!gt_parallel_for (call, (size + GT_CHUNK_SIZE - 1) / GT_CHUNK_SIZE, 1, read_chunks, &job))
    return FALSE;
  if (job.failure == ENODATA)
    return gt_fail (call, FORMAT, SHRUNK);
  return job.failure == 0 || gt_fail_with_errno (call, job.failure, "read");
}

static gboolean
read_stream (GtCall *call, GtSource *self, gint64 offset, gchar *buffer, gint64 size)
{
  GError *cause = NULL;

  if (!g_seekable_seek (G_SEEKABLE (self->stream), self->start + offset, G_SEEK_SET,
                        gt_get_cancellable (call), &cause))
    return gt_fail_with (call, cause);
  for (gint64 done = 0, n_read; done < size; done += n_read)
    {
      n_read = gt_stream_read (call, self->stream, buffer + done, size - done);
      if (n_read <= 0)
        return n_read == 0 && gt_fail (call, FORMAT, SHRUNK);
    }
  return TRUE;
}

gboolean
gt_source_read (
    GtCall *call, GtSource *self, gint64 offset, gpointer buffer, gint64 size, const gchar *what)
{
  if (!gt_source_require (call, self, offset, size, what))
    return FALSE;

  for (gint64 done = 0; done < size && gt_check_not_cancelled (call); done += STEP_SIZE)
    {
      gint64 step = MIN (size - done, STEP_SIZE);
      gchar *space = (gchar *) buffer + done;

      if (self->is_sequential)
        memcpy (space, self->kept + offset + done, step);
      else if (self->bytes != NULL)
        memcpy (space, (const gchar *) g_bytes_get_data (self->bytes, NULL) + offset + done, step);
      else if (self->stream != NULL)
        read_stream (call, self, offset + done, space, step);
      else
        read_file (call, self, offset + done, space, step);

      if (!self->is_sequential)
        gt_progress_advance (call, self->progress, step);
    }
  return !call->failed;
}

gint64
gt_source_peek (GtCall *call, GtSource *self, gint64 offset, gpointer buffer, gint64 size)
{
  size = gt_source_count (call, self, offset, size);
  return size <= 0 || gt_source_read (call, self, offset, buffer, size, "the data") ? size : -1;
}

GtStorage *
gt_source_read_copy (GtCall *call, GtSource *self, gint64 offset, gint64 size, const gchar *what)
{
  g_autoptr (GtStorage) storage = gt_source_require (call, self, offset, size, what)
                                      ? gt_cpu_allocate (call, size, FALSE)
                                      : NULL;

  if (storage == NULL || !gt_source_read (call, self, offset, storage->data, size, what))
    return NULL;
  return g_steal_pointer (&storage);
}

/* A memmove() in steps, which run from the end that doesn't overwrite what is still to move. */
static void
move_bytes (GtCall *call, gchar *to, const gchar *from, gint64 size)
{
  for (gint64 done = 0; done < size && gt_check_not_cancelled (call); done += STEP_SIZE)
    {
      gint64 step = MIN (size - done, STEP_SIZE), at = to < from ? done : size - done - step;

      memmove (to + at, from + at, step);
    }
}

GtStorage *
gt_source_read_storage (GtCall *call, GtSource *self, gint64 offset, gint64 size, gboolean is_last)
{
  gchar *kept = NULL, *aligned;

  if (!gt_source_require (call, self, offset, size, "the data"))
    return NULL;
  /* A small part of the buffer mustn't keep all of it alive. */
  if (is_last && self->is_sequential && size >= MAX (self->n_kept / 2, GT_CHUNK_SIZE))
    kept = g_try_realloc (self->kept, offset + size + GT_ALIGNMENT);
  if (kept == NULL)
    return gt_source_read_copy (call, self, offset, size, "the data");
  self->kept = NULL;
  self->size = self->n_kept = self->capacity = 0;
  aligned = kept + -(guintptr) kept % GT_ALIGNMENT;
  move_bytes (call, aligned, kept + offset, size);
  if (!call->failed)
    return gt_storage_count (gt_storage_new_foreign (aligned, g_free, kept), size);
  g_free (kept);
  return NULL;
}

GtStorage *
gt_source_map (GtCall *call, GtSource *self)
{
  struct stat status;

  if (self->bytes != NULL)
    return gt_storage_new_foreign ((gpointer) g_bytes_get_data (self->bytes, NULL),
                                   (GDestroyNotify) g_bytes_unref, g_bytes_ref (self->bytes));
  if (self->fd < 0)
    return gt_fail_null (
        call, NOT_SUPPORTED,
        "only bytes and local files that aren't compressed can be mapped; read the tensor instead");
  if (fstat (self->fd, &status) == 0 && status.st_size < self->size)
    return gt_fail_null (call, FORMAT, SHRUNK);
  if (self->mapping == NULL)
    self->mapping = gt_open_file_map (call, self->file);
  return self->mapping != NULL ? gt_storage_ref (self->mapping) : NULL;
}
