/* Runs the work of an asynchronous call in a GTask. */

#include "runtime/task.h"

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const GtTaskKind *kind = g_task_get_source_tag (task);
  GError *error = NULL;
  GtCall *call = GT_LONG_CALL (kind->name, cancellable, &error);
  gpointer result = gt_check_not_cancelled (call) ? kind->work (call, data) : NULL;

  if (error == NULL)
    {
      g_task_return_pointer (task, result, kind->free_result);
      return;
    }
  if (result != NULL && kind->free_result != NULL)
    kind->free_result (result);
  g_task_return_error (task, error);
}

void
gt_task_start (const GtTaskKind *kind,
               gpointer source,
               gpointer data,
               GError *error,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (source, cancellable, callback, user_data);

  g_task_set_name (task, kind->name);
  g_task_set_source_tag (task, (gpointer) kind);
  g_task_set_task_data (task, data, kind->free_data);
  /* Work that has finished may have written to a tensor, so a later cancellation must not report it as
   * undone. */
  g_task_set_check_cancellable (task, FALSE);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_run_in_thread (task, run_in_thread);
}

gboolean
gt_task_is_valid (const GtTaskKind *kind, GAsyncResult *result)
{
  return G_IS_TASK (result) && g_task_get_source_tag (G_TASK (result)) == kind;
}

gpointer
gt_task_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
