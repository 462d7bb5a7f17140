#pragma once

/* The local files that this process has open for reading, or mapped.
 *
 * Readers and mapped tensors keep the content that they had when a save replaces their file. A
 * rename leaves the old content with them anyway. But before a file is overwritten in place, they
 * have to be found in this list and moved onto a copy of the file. */

#include "core/storage.h"
#include "runtime/call.h"

#include <sys/stat.h>

typedef struct _GtOpenFile GtOpenFile;

/* Takes over @fd, whose number stays valid until the result is released. */
GtOpenFile *gt_open_file_new (gint fd, const struct stat *status);
void gt_open_file_unref (GtOpenFile *self);

/* All of the file, private and copy-on-write. It may outlive @self. */
GtStorage *gt_open_file_map (GtCall *call, GtOpenFile *self);

/* Moves whatever has the file at @path open or mapped onto a nameless copy, which is made in
 * @folder if that isn't NULL and can take it. No content changes, even if this fails. */
gboolean gt_open_files_detach (GtCall *call, const gchar *path, const gchar *folder);
