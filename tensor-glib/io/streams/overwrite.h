#pragma once

/* Gives new content to a file that may be written to but not replaced: one that is bind-mounted,
 * or is in a folder that is read-only, or is another user's in a sticky folder. */

#include "io/streams/temp-file.h"

/* Copies the @size bytes of @content over the file at @path. Whatever may be refused comes first,
 * and leaves the file as it was. The copy itself isn't cancelled. If it fails, @content is kept,
 * and the message says where. */
gboolean
gt_overwrite (GtCall *call, const gchar *path, GtTempFile *content, gint64 size, gboolean syncs);
