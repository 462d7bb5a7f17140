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

GtSubject
gt_subject_enter (GtCall *call, const gchar *text)
{
  GtSubject self = { call, call->name, NULL };

  if (text != NULL)
    call->name = self.name = g_strconcat (call->name, ": ", text, NULL);
  return self;
}

void
gt_subject_leave (GtSubject *self)
{
  self->call->name = self->outer_name;
  g_free (self->name);
}
