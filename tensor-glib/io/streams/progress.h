#pragma once

/* Counts the bytes of one load or save, and emits GTensorFileOptions::progress. */

#include "runtime/call.h"

#include <tensor-glib/gtensor-file-options.h>

typedef struct _GtProgress GtProgress;

/* NULL if @options is, which all the functions here accept. With @is_async, signals go to the
 * calling thread's main context. */
GtProgress *gt_progress_new (GTensorFileOptions *options, gboolean is_async);
void gt_progress_free (GtProgress *self);

/* @total is an estimate, or -1 if there is none. */
void gt_progress_expect (GtProgress *self, gint64 total);

/* A handler may cancel the call, so these give FALSE if it has failed by the end of the signal. */
gboolean gt_progress_advance (GtCall *call, GtProgress *self, gint64 n_bytes);

/* Sends the last report. A save that has yet to commit @waits until the main context has run the
 * handlers, since they may still cancel it. */
gboolean gt_progress_complete (GtCall *call, GtProgress *self, gboolean waits);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtProgress, gt_progress_free)
