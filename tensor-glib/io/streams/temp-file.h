#pragma once

/* A temporary file, which is deleted unless its owner moves it away. On Linux it has no name until
 * it is given one, so a process that is killed leaves nothing behind. */

#include "runtime/call.h"

typedef struct
{
  /* Open for reading and writing, or -1. */
  gint fd;
  /* NULL for a file in memory. */
  gchar *folder;
  /* NULL while it has no name. Whoever moves the file, or wants it kept, clears this. */
  gchar *path;
  /* The process that made it. A child of fork() doesn't delete its parent's file. */
  gint process;
} GtTempFile;

/* Gives NULL, and sets errno, if @folder can't take a file. */
GtTempFile *gt_temp_file_new (const gchar *folder, guint mode);

/* A private file in @folder, which may be NULL; or else in one of the system's folders for
 * temporary files; or if all are read-only, as in some containers, in memory. */
GtTempFile *gt_temp_file_new_anywhere (GtCall *call, const gchar *folder);

void gt_temp_file_free (GtTempFile *self);

/* A file in memory stays nameless. */
gboolean gt_temp_file_give_name (GtCall *call, GtTempFile *self);

/* Sets disk space aside, and gives whether it did. The call fails only if there is no room. */
gboolean gt_temp_file_reserve (GtCall *call, GtTempFile *self, gint64 offset, gint64 size);

/* Wait until the disk has the content, or the entries of the file's folder. */
gboolean gt_temp_file_sync (GtCall *call, GtTempFile *self);
void gt_temp_file_sync_folder (const GtTempFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtTempFile, gt_temp_file_free)
