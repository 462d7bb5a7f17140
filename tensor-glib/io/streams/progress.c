/* Emits the progress signal: at once for a blocking call, and through the caller's main context
 * for an asynchronous one. */

#include "io/streams/progress.h"

#include "runtime/worker.h"

/* Often enough for a progress bar, and too seldom to flood a main loop. */
#define BYTES_PER_SIGNAL ((gint64) 2 << 20)

struct _GtProgress
{
  GTensorFileOptions *options;
  /* NULL to emit at once. */
  GMainContext *context;
  gint64 done;
  gint64 total;
  gint64 reported;
};

typedef struct
{
  GTensorFileOptions *options;
  gint64 done;
  gint64 total;
  /* Gets an item once the handlers have run, or is NULL. */
  GAsyncQueue *receipts;
} Report;

GtProgress *
gt_progress_new (GTensorFileOptions *options, gboolean is_async)
{
  GtProgress *self;

  if (options == NULL)
    return NULL;
  self = g_new0 (GtProgress, 1);
  self->options = g_object_ref (options);
  self->context = is_async ? g_main_context_ref_thread_default () : NULL;
  self->total = -1;
  return self;
}

void
gt_progress_free (GtProgress *self)
{
  if (self == NULL)
    return;
  g_object_unref (self->options);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_free (self);
}

static gboolean
emit (gpointer data)
{
  const Report *report = data;

  g_signal_emit_by_name (report->options, "progress", report->done, report->total);
  return G_SOURCE_REMOVE;
}

static void
free_report (gpointer data)
{
  Report *report = data;

  if (report->receipts != NULL)
    g_async_queue_push (report->receipts, GINT_TO_POINTER (TRUE));
  g_clear_pointer (&report->receipts, g_async_queue_unref);
  g_object_unref (report->options);
  g_free (report);
}

static gboolean
has_handlers (GTensorFileOptions *options)
{
  return g_signal_has_handler_pending (
      options, g_signal_lookup ("progress", GTENSOR_TYPE_FILE_OPTIONS), 0, FALSE);
}

static gboolean
send_report (GtCall *call, GtProgress *self, gint64 done, gint64 total, gboolean waits)
{
  Report report = { self->options, done, total, NULL };
  g_autoptr (GAsyncQueue) receipts = NULL;
  g_autoptr (GSource) source = NULL;

  self->reported = done;
  if (call->failed || !has_handlers (self->options))
    return !call->failed;
  if (self->context == NULL)
    {
      emit (&report);
      return gt_check_not_cancelled_now (call);
    }
  if (waits)
    {
      receipts = g_async_queue_new ();
      report.receipts = g_async_queue_ref (receipts);
    }
  /* g_main_context_invoke() would run it in this thread whenever the context is idle. The
   * priority is that of the task's callback, which therefore comes afterwards. */
  source = g_idle_source_new ();
  g_object_ref (report.options);
  /* The Python layer knows by this name that a handler has no caller to raise to. */
  g_source_set_static_name (source, "[gtensor] progress");
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, emit, g_memdup2 (&report, sizeof report), free_report);
  g_source_attach (source, self->context);
  while (receipts != NULL
         && g_async_queue_timeout_pop (receipts, GT_WAIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND)
                == NULL
         && gt_check_not_cancelled (call))
    continue;
  return gt_check_not_cancelled_now (call);
}

void
gt_progress_expect (GtProgress *self, gint64 total)
{
  if (self != NULL)
    self->total = total;
}

gboolean
gt_progress_advance (GtCall *call, GtProgress *self, gint64 n_bytes)
{
  if (self == NULL)
    return !call->failed;
  self->done += n_bytes;
  if (self->done - self->reported >= BYTES_PER_SIGNAL)
    send_report (call, self, self->done, self->total < 0 ? 0 : MAX (self->total, self->done + 1),
                 FALSE);
  return !call->failed;
}

gboolean
gt_progress_complete (GtCall *call, GtProgress *self, gboolean waits)
{
  if (self != NULL)
    send_report (call, self, MAX (self->done, self->total), MAX (self->done, self->total), waits);
  return !call->failed;
}
