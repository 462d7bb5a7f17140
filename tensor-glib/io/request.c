#include "io/request.h"

#include "io/streams/messages.h"

#include <gio/gio.h>

static GtRequest *
new_request (gpointer place, const gchar *name, GTensorFileOptions *options, gboolean is_async)
{
  g_autofree gchar *parse_name =
      name == NULL && G_IS_FILE (place) ? g_file_get_parse_name (place) : NULL;
  GtRequest *self = g_new0 (GtRequest, 1);

  g_set_object (&self->place, place);
  g_set_object (&self->options, options);
  if (name != NULL || parse_name != NULL)
    self->label = gt_escape_controls (name != NULL ? name : parse_name);
  gt_file_settings_init (&self->settings, options);
  self->progress = gt_progress_new (options, is_async);
  return self;
}

GtRequest *
gt_request_new (gpointer place, GTensorFileOptions *options)
{
  return new_request (place, NULL, options, FALSE);
}

GtRequest *
gt_request_new_async (gpointer place, GTensorFileOptions *options)
{
  return new_request (place, NULL, options, TRUE);
}

GtRequest *
gt_request_for_path (const gchar *path, GTensorFileOptions *options)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return new_request (file, path, options, FALSE);
}

GtRequest *
gt_request_for_bytes (GBytes *bytes, GTensorFileOptions *options)
{
  GtRequest *self = new_request (NULL, NULL, options, FALSE);

  self->bytes = g_bytes_ref (bytes);
  return self;
}

void
gt_request_free (GtRequest *self)
{
  g_clear_object (&self->place);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_free (self->label);
  g_clear_object (&self->options);
  gt_file_settings_clear (&self->settings);
  gt_progress_free (self->progress);
  g_free (self);
}
