/* Escapes what a terminal might obey, in names, in JSON and in error messages. */

#include "escape.h"

#include "command.h"
#include "flag-names.h"

#include <stdio.h>

/* Format characters, which g_unichar_isprint() rejects, include those that reorder text. */
static gboolean
is_printable (gunichar character)
{
  GUnicodeType type = g_unichar_type (character);

  return g_unichar_isprint (character) && type != G_UNICODE_LINE_SEPARATOR
         && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void
append_all_but (GString *output, const gchar *text, const gchar *kept)
{
  while (*text != '\0')
    {
      gunichar character = g_utf8_get_char_validated (text, -1);
      gboolean is_valid = g_unichar_validate (character);

      if (is_valid
          && (strchr (kept, *text) != NULL || (character != '\\' && is_printable (character))))
        g_string_append_unichar (output, character);
      else if (character == '\\')
        g_string_append (output, "\\\\");
      else if (!is_valid || character < 0x80)
        g_string_append_printf (output, "\\x%02x", (guchar) *text);
      else
        g_string_append_printf (output, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
      text = is_valid ? g_utf8_next_char (text) : text + 1;
    }
}

void
append_escaped (GString *output, const gchar *text)
{
  append_all_but (output, text, "");
}

gchar *
escape (const gchar *text)
{
  GString *output = g_string_new (NULL);

  append_escaped (output, text);
  return g_string_free (output, FALSE);
}

/* Jansson escapes only what JSON requires, so what else a terminal might obey is escaped here. */
gboolean
append_json (GString *output, json_t *value, gsize flags, GError **error)
{
  g_autofree gchar *text = json_dumps (value, flags);

  json_decref (value);
  if (text == NULL)
    return fail (error, "out of memory for the names in the file");
  for (const gchar *next = text; *next != '\0'; next = g_utf8_next_char (next))
    {
      gunichar character = g_utf8_get_char (next);

      if (is_printable (character))
        g_string_append_unichar (output, character);
      else if (character <= 0xffff)
        g_string_append_printf (output, "\\u%04x", character);
      else
        g_string_append_printf (output, "\\u%04x\\u%04x", 0xd800 + ((character - 0x10000) >> 10),
                                0xdc00 + (character & 0x3ff));
    }
  return TRUE;
}

void
print_error (const GError *error)
{
  g_autoptr (GString) line = g_string_new ("gtensor: ");
  g_autofree gchar *message = name_flags (error->message);

  /* The library has escaped most of what it quotes, so backslashes stay as they are. */
  append_all_but (line, message, "\\");
  (void) fflush (stdout);
  (void) fprintf (stderr, "%s\n", line->str);
}
