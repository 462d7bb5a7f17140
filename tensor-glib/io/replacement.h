#pragma once

/* A new local file that takes the place of another in one step, or not at all. */

#include "core/call.h"

typedef struct _GtReplacement GtReplacement;

/* A device or a pipe at @path can't be replaced, and is written to directly. */
GtReplacement *gt_replacement_open (GtCall *call, const gchar *path);

gboolean gt_replacement_reserve (GtCall *call, GtReplacement *self, gint64 size);
gboolean gt_replacement_write (GtCall *call, GtReplacement *self, gconstpointer data, gint64 size);

/* With @is_durable, this waits until the disk has both the data and the name. */
gboolean gt_replacement_commit (GtCall *call, GtReplacement *self, gboolean is_durable);

void gt_replacement_free (GtReplacement *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtReplacement, gt_replacement_free)
