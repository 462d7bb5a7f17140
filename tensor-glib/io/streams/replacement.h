#pragma once

/* A new local file that takes the place of another once it is complete, or not at all. */

#include "runtime/call.h"

/* Which saves wait for the disk. */
typedef enum
{
  /* Those that replace a file, so that a power cut leaves the old one or the new. */
  GT_SYNC_WHEN_REPLACING,
  /* All, and for the file's name too, so that it is the new one that a power cut leaves. */
  GT_SYNC_ALWAYS,
  GT_SYNC_NEVER,
} GtSyncPolicy;

typedef struct _GtReplacement GtReplacement;

/* @path leads to a regular file, or to none. */
GtReplacement *gt_replacement_open (GtCall *call, const gchar *path, GtSyncPolicy policy);

gboolean gt_replacement_reserve (GtCall *call, GtReplacement *self, gint64 size);
gboolean gt_replacement_write (GtCall *call, GtReplacement *self, gconstpointer data, gint64 size);

/* Waits for most of what the disk has still to do, and leaves the old file alone. */
gboolean gt_replacement_finish (GtCall *call, GtReplacement *self);
gboolean gt_replacement_commit (GtCall *call, GtReplacement *self);

void gt_replacement_free (GtReplacement *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtReplacement, gt_replacement_free)
