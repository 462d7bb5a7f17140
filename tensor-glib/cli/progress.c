/* Draws the line "reading: 40% of 2.1 GB" from the library's progress signal. */

#include "progress.h"

#include <unistd.h>

#define REDRAW_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

static gboolean is_drawn;
static gint64 drawn_at;

static void
draw (GTensorFileOptions *options, gint64 done, gint64 total, const gchar *verb)
{
  gint64 now = g_get_monotonic_time ();
  g_autofree gchar *size = NULL;

  if (done == total || (is_drawn && now - drawn_at < REDRAW_INTERVAL))
    return;
  size = g_format_size (total > 0 ? total : done);
  if (total > 0)
    g_printerr ("\r%s: %d%% of %s\033[K", verb, (gint) (100.0 * (gdouble) done / (gdouble) total),
                size);
  else
    g_printerr ("\r%s: %s\033[K", verb, size);
  is_drawn = TRUE;
  drawn_at = now;
}

void
progress_follow (GTensorFileOptions *options, const gchar *verb)
{
  if (isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0)
    g_signal_connect (options, "progress", G_CALLBACK (draw), (gpointer) verb);
}

void
progress_unfollow (GTensorFileOptions *options)
{
  g_signal_handlers_disconnect_matched (options, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, draw, NULL);
}

void
progress_erase (void)
{
  if (is_drawn)
    g_printerr ("\r\033[K");
  is_drawn = FALSE;
}
