/* Loops around pread(), pwrite() and fsync(), which may be interrupted or do only part of the
 * work. */

#include "io/streams/descriptors.h"

#include <errno.h>
#include <unistd.h>

gint
gt_read_at (gint fd, gint64 offset, gchar *buffer, gint64 size)
{
  for (gint64 done = 0; done < size;)
    {
      gssize step = pread (fd, buffer + done, size - done, offset + done);

      if (step == 0)
        return ENODATA;
      if (step < 0 && errno != EINTR)
        return errno;
      done += MAX (step, 0);
    }
  return 0;
}

gint
gt_write_at (gint fd, gint64 offset, const gchar *data, gint64 size)
{
  for (gint64 done = 0; done < size;)
    {
      gssize step = pwrite (fd, data + done, size - done, offset + done);

      if (step < 0 && errno != EINTR)
        return errno;
      done += MAX (step, 0);
    }
  return 0;
}

gint
gt_copy_range (gint from, gint to, gint64 begin, gint64 end)
{
  /* On the stack, so that a copy that has begun can't fail for want of memory. */
  gchar buffer[65536];
  gint code = 0;

  for (gint64 at = begin; at < end && code == 0; at += (gint64) sizeof buffer)
    {
      gint64 size = MIN (end - at, (gint64) sizeof buffer);

      code = gt_read_at (from, at, buffer, size);
      if (code == 0)
        code = gt_write_at (to, at, buffer, size);
    }
  return code;
}

gint
gt_sync_descriptor (gint fd)
{
  while (fsync (fd) != 0)
    if (errno != EINTR)
      return errno == EINVAL || errno == ENOTSUP || errno == ENOSYS ? 0 : errno;
  return 0;
}

gboolean
gt_means_no_room (gint code)
{
  return code == ENOSPC || code == EDQUOT || code == EFBIG;
}
