#pragma once

/* Runs the work of a public function that ends in _async on another thread, through GTask. */

#include "runtime/call.h"

#include <gio/gio.h>

/* Runs on another thread. What it returns is freed if the call has failed or is never finished. */
typedef gpointer (*GtWork) (GtCall *call, gpointer data);

typedef struct
{
  /* The operation's name in messages, which is also the source tag of its tasks. */
  const gchar *name;
  GtWork work;
  GDestroyNotify free_data;
  GDestroyNotify free_result;
} GtTaskKind;

/* Takes over @data, which must have its own hold on any tensors (gt_tensor_hold()). If preparing it
 * gave @error, which is taken over too, only that is reported. */
void gt_task_start (const GtTaskKind *kind,
                    gpointer source,
                    gpointer data,
                    GError *error,
                    GCancellable *cancellable,
                    GAsyncReadyCallback callback,
                    gpointer user_data);

/* For preconditions. */
gboolean gt_task_is_valid (const GtTaskKind *kind, GAsyncResult *result);

/* The work's result. Its tensors are in no scope yet: pass each to gt_scope_adopt(). */
gpointer gt_task_finish (GAsyncResult *result, GError **error);
