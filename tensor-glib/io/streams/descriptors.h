#pragma once

/* Whole transfers at an offset in a regular file. Each gives 0 or a value of errno. */

#include <glib.h>

/* What a thread reads or writes between two looks for cancellation. */
#define GT_CHUNK_SIZE ((gint64) 2 << 20)

/* Gives ENODATA if the file ends first. */
gint gt_read_at (gint fd, gint64 offset, gchar *buffer, gint64 size);
gint gt_write_at (gint fd, gint64 offset, const gchar *data, gint64 size);

/* Copies the bytes from @begin to @end to the same place in another file. */
gint gt_copy_range (gint from, gint to, gint64 begin, gint64 end);

/* Waits for the disk, unless the file system has no way to. */
gint gt_sync_descriptor (gint fd);

/* Whether @code says that the disk or a quota is full, or that a file may not be so large. */
gboolean gt_means_no_room (gint code);
