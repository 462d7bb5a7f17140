#include "io/formats/json.h"

#include "io/streams/room.h"

#include <string.h>

/* A long string is read in pieces of about this size, with a look at the call between. */
#define PIECE_SIZE 16384

static const gchar escape_letters[] = "\"\\bfnrt/";
static const gchar escaped_characters[] = "\"\\\b\f\n\r\t/";

/* Unlike gt_scanner_accept(), this allows no space first. */
static gboolean
take_one_of (GtScanner *scanner, const gchar *characters)
{
  if (scanner->at == scanner->end || *scanner->at == '\0'
      || strchr (characters, *scanner->at) == NULL)
    return FALSE;
  scanner->at++;
  return TRUE;
}

/* The code unit of "uXXXX", or 0. */
static gunichar
read_code_unit (GtScanner *scanner)
{
  gunichar unit = 0;

  if (!take_one_of (scanner, "u"))
    return 0;
  for (gint i = 0; i < 4; i++)
    {
      if (!take_one_of (scanner, "0123456789abcdefABCDEF"))
        return 0;
      unit = unit << 4 | g_ascii_xdigit_value (scanner->at[-1]);
    }
  return unit;
}

static gboolean
read_escape (GtScanner *scanner, GString *text)
{
  gunichar character;

  if (take_one_of (scanner, escape_letters))
    character =
        (guchar) escaped_characters[strchr (escape_letters, scanner->at[-1]) - escape_letters];
  else
    character = read_code_unit (scanner);

  if ((character & 0xfc00) == 0xd800 && take_one_of (scanner, "\\"))
    {
      gunichar low = read_code_unit (scanner);

      if ((low & 0xfc00) == 0xdc00)
        character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
    }
  if (character == 0 || !g_unichar_validate (character))
    return gt_scanner_fail (scanner, "the escape of a character other than NUL");
  g_string_append_unichar (text, character);
  return TRUE;
}

gboolean
gt_json_read_string (GtScanner *scanner, GString *text)
{
  g_string_truncate (text, 0);
  if (!gt_scanner_accept (scanner, "\""))
    return gt_scanner_fail (scanner, "a string");

  for (const gchar *piece = scanner->at;
       scanner->at < scanner->end && (guchar) *scanner->at >= ' ';)
    {
      gchar next = *scanner->at++;

      if (scanner->at - piece >= PIECE_SIZE)
        {
          piece = scanner->at;
          if (!gt_check_room_for_text (scanner->call, text, 2 * (gsize) PIECE_SIZE))
            return FALSE;
        }
      if (next == '"')
        return TRUE;
      if (next != '\\')
        g_string_append_c (text, next);
      else if (!read_escape (scanner, text))
        return FALSE;
    }
  return gt_scanner_fail (scanner, "the end of a string");
}

static gboolean
step (GtScanner *scanner, gint64 index, const gchar *opening, const gchar *closing)
{
  if (!gt_check_not_cancelled (scanner->call))
    return FALSE;
  if (index == 0)
    return gt_scanner_expect (scanner, opening) && !gt_scanner_accept (scanner, closing);
  if (gt_scanner_accept (scanner, ","))
    return TRUE;
  gt_scanner_expect (scanner, closing);
  return FALSE;
}

gboolean
gt_json_next_member (GtScanner *scanner, gint64 index, GString *key)
{
  return step (scanner, index, "{", "}") && gt_json_read_string (scanner, key)
         && gt_scanner_expect (scanner, ":");
}

gboolean
gt_json_next_item (GtScanner *scanner, gint64 index)
{
  return step (scanner, index, "[", "]");
}

static gboolean
skip_digits (GtScanner *scanner)
{
  const gchar *start = scanner->at;

  while (scanner->at < scanner->end && g_ascii_isdigit (*scanner->at))
    scanner->at++;
  return scanner->at > start;
}

static gboolean
skip_number (GtScanner *scanner)
{
  take_one_of (scanner, "-");
  if (!take_one_of (scanner, "0") && !skip_digits (scanner))
    return FALSE;
  if (take_one_of (scanner, ".") && !skip_digits (scanner))
    return FALSE;
  if (!take_one_of (scanner, "eE"))
    return TRUE;
  take_one_of (scanner, "+-");
  return skip_digits (scanner);
}

static void
skip_value (GtScanner *scanner, gint depth, GString *scratch)
{
  gchar next = gt_scanner_peek (scanner);

  if ((next == '{' || next == '[') && gt_scanner_check_depth (scanner, depth + 1))
    for (gint64 i = 0;
         next == '{' ? gt_json_next_member (scanner, i, scratch) : gt_json_next_item (scanner, i);
         i++)
      skip_value (scanner, depth + 1, scratch);
  else if (next == '"')
    gt_json_read_string (scanner, scratch);
  else if (!gt_scanner_accept (scanner, "true") && !gt_scanner_accept (scanner, "false")
           && !gt_scanner_accept (scanner, "null") && !skip_number (scanner))
    gt_scanner_fail (scanner, "a value");
}

gboolean
gt_json_skip (GtScanner *scanner, gint depth)
{
  g_autoptr (GString) scratch = g_string_new (NULL);

  skip_value (scanner, depth, scratch);
  return !scanner->call->failed;
}

gboolean
gt_json_check_utf8 (GtCall *call, const gchar *text, gint64 size)
{
  const gint64 piece_size = 1 << 20;

  /* A piece may end within a character, and the next then starts with that. */
  for (const gchar *at = text, *valid_end; at < text + size && gt_check_not_cancelled (call);
       at = valid_end)
    if (!g_utf8_validate_len (at, MIN (text + size - at, piece_size), &valid_end)
        && valid_end == at)
      return gt_fail (call, FORMAT, "the header is not UTF-8 text");
  return !call->failed;
}

gsize
gt_json_measure_string (const gchar *text)
{
  gsize size = 2;

  for (; *text != '\0'; text++)
    size += (guchar) *text < ' ' ? 6 : 1 + (*text == '"' || *text == '\\');
  return size;
}

void
gt_json_append_string (GString *out, const gchar *text)
{
  g_string_append_c (out, '"');
  for (; *text != '\0'; text++)
    if (*text == '"' || *text == '\\')
      g_string_append_printf (out, "\\%c", *text);
    else if ((guchar) *text < ' ')
      g_string_append_printf (out, "\\u%04x", *text);
    else
      g_string_append_c (out, *text);
  g_string_append_c (out, '"');
}
