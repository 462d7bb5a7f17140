/* Builds the error messages of messages.h. */

#include "io/streams/messages.h"

#include <errno.h>
#include <gio/gio.h>

gboolean
gt_fail_with_errno (GtCall *call, gint code, const gchar *action)
{
  if (code == ENOMEM)
    return gt_fail (call, NO_MEMORY, "can't %s: out of memory", action);
  return gt_fail_with (call, g_error_new (G_IO_ERROR, g_io_error_from_errno (code), "can't %s: %s",
                                          action, g_strerror (code)));
}

gboolean
gt_check_size_limit (GtCall *call, const gchar *what, guint64 size, gint limit)
{
  return size <= (guint64) limit
         || gt_fail (call, LIMIT, "%s of %" G_GUINT64_FORMAT " bytes is past the limit of %d", what,
                     size, limit);
}

void
gt_subject_leave (GtSubject *self)
{
  const GtCall *call = self->call;
  GError *error = call->failed && call->error != NULL ? *call->error : NULL;
  g_autofree gchar *old = NULL;

  if (self->text == NULL || error == NULL || !g_str_has_prefix (error->message, call->name))
    return;
  old = error->message;
  error->message =
      g_strconcat (call->name, ": ", self->is_quoted ? GT_QUOTED (self->text) : self->text,
                   old + strlen (call->name), NULL);
}
