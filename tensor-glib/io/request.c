/* Makes and frees requests. See request.h. */

#include "io/request.h"

#include "io/streams/messages.h"

GtRequest *
gt_request_new (GtLocation place, GTensorFileOptions *options, gboolean is_async)
{
  g_autofree gchar *name =
      G_IS_FILE (place.object) ? g_file_get_parse_name (place.object) : g_strdup (place.path);
  GtRequest *self = g_new0 (GtRequest, 1);

  if (place.path != NULL)
    self->place = G_OBJECT (g_file_new_for_path (place.path));
  else if (place.object != NULL)
    self->place = g_object_ref (place.object);
  else
    self->bytes = g_bytes_ref (place.bytes);
  self->label = name != NULL ? gt_escape_controls (name) : NULL;
  g_set_object (&self->options, options);
  gt_file_settings_init (&self->settings, options);
  self->progress = gt_progress_new (options, is_async);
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
  g_clear_object (&self->tensors);
  g_free (self);
}
