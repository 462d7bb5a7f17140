/* Escapes and shortens text for messages. */

#include "runtime/quote.h"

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
