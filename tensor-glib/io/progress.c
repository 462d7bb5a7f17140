#include "io/progress.h"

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
  g_object_unref (((Report *) data)->options);
  g_free (data);
}

static void
send_report (GtProgress *self, gint64 done, gint64 total)
{
  Report report = { self->options, done, total };
  g_autoptr (GSource) source = NULL;

  self->reported = done;
  if (self->context == NULL)
    {
      emit (&report);
      return;
    }
  /* g_main_context_invoke() would run it in this thread whenever the context is idle. The
   * priority is that of the task's callback, which therefore comes afterwards. */
  source = g_idle_source_new ();
  g_object_ref (report.options);
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, emit, g_memdup2 (&report, sizeof report), free_report);
  g_source_attach (source, self->context);
}

void
gt_progress_expect (GtProgress *self, gint64 total)
{
  if (self != NULL)
    self->total = total;
}

void
gt_progress_advance (GtProgress *self, gint64 n_bytes)
{
  if (self == NULL)
    return;
  self->done += n_bytes;
  if (self->done - self->reported >= BYTES_PER_SIGNAL)
    send_report (self, self->done, self->total < 0 ? 0 : MAX (self->total, self->done + 1));
}

void
gt_progress_complete (GtProgress *self)
{
  if (self != NULL)
    send_report (self, MAX (self->done, self->total), MAX (self->done, self->total));
}
