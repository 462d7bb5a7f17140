#include "io/messages.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_QUOTED_SIZE 200

static void
append_escaped (GString *out, const gchar *text, gsize limit)
{
  while (*text != '\0' && out->len < limit)
    {
      gunichar character = g_utf8_get_char_validated (text, -1);

      if (!g_unichar_validate (character))
        {
          g_string_append_printf (out, "\\x%02x", (guchar) *text++);
          continue;
        }
      if (g_unichar_iscntrl (character) || g_unichar_type (character) == G_UNICODE_FORMAT)
        g_string_append_printf (out, "\\u%04x", character);
      else
        g_string_append_unichar (out, character);
      text = g_utf8_next_char (text);
    }
  if (*text != '\0')
    g_string_append (out, "...");
}

GtText
gt_format_quoted (const gchar *text)
{
  g_autoptr (GString) out = g_string_new ("'");
  GtText result;

  append_escaped (out, text, MAX_QUOTED_SIZE);
  g_string_append_c (out, '\'');
  g_strlcpy (result.text, out->str, sizeof result.text);
  return result;
}

gchar *
gt_escape_controls (const gchar *text)
{
  GString *out = g_string_new (NULL);

  append_escaped (out, text, G_MAXSIZE);
  return g_string_free (out, FALSE);
}

gboolean
gt_fail_with_errno (GtCall *call, gint code, const gchar *action)
{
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
