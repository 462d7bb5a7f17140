#include "io/csv/encoding.h"

#include "core/headroom.h"

#include <string.h>

#define END_OF_FILE '\x1a'

static gboolean
is_plain (guint8 byte)
{
  return byte >= ' ' || (byte >= '\t' && byte <= '\r') || byte == END_OF_FILE;
}

/* NULL for an encoding that extends ASCII. */
static const gchar *
find_wide_encoding (const guint8 *head, gsize size)
{
  if (size >= 4 && memcmp (head, "\xff\xfe\0\0", 4) == 0)
    return "UTF-32LE";
  if (size >= 4 && memcmp (head, "\0\0\xfe\xff", 4) == 0)
    return "UTF-32BE";
  if (size >= 2 && memcmp (head, "\xff\xfe", 2) == 0)
    return "UTF-16LE";
  if (size >= 2 && memcmp (head, "\xfe\xff", 2) == 0)
    return "UTF-16BE";

  /* Without a mark, UTF-16 shows by the zero beside each ASCII character. */
  for (gint zero = 0; zero < 2 && size >= 4; zero++)
    if (head[zero] == 0 && head[zero + 2] == 0 && is_plain (head[1 - zero])
        && is_plain (head[3 - zero]))
      return zero == 0 ? "UTF-16BE" : "UTF-16LE";
  return NULL;
}

gboolean
gt_looks_like_text (const guint8 *head, gsize size)
{
  if (find_wide_encoding (head, size) != NULL)
    return TRUE;
  for (gsize i = 0; i < size; i++)
    if (!is_plain (head[i]))
      return FALSE;
  return TRUE;
}

/* Passes over ASCII several times as fast as g_utf8_validate(). */
static gboolean
is_utf8 (const gchar *c, const gchar *end)
{
  while (c < end)
    {
      guint64 words[4];

      for (; end - c > (gssize) sizeof words; c += sizeof words)
        {
          memcpy (words, c, sizeof words);
          if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0)
            break;
        }
      while (c < end && (guchar) *c < 0x80)
        c++;
      if (c == end)
        break;
      if (!g_unichar_validate (g_utf8_get_char_validated (c, end - c)))
        return FALSE;
      c = g_utf8_next_char (c);
    }
  return TRUE;
}

static void
skip_utf8_mark (GtSpanOfText *text)
{
  if (text->end - text->start >= 3 && memcmp (text->start, "\xef\xbb\xbf", 3) == 0)
    text->start += 3;
}

/* Unlike g_convert(), this fails gently when memory runs out. */
static gboolean
convert (GtCall *call, GtSpanOfText *text, const gchar *encoding, gchar **converted)
{
  gsize size = text->end - text->start, n_left = size, room = 3 * size + 4;
  gchar *in = (gchar *) text->start, *out;
  GIConv converter;
  gboolean is_whole;

  g_free (*converted);
  out = *converted =
      size < G_MAXSIZE / 4 && gt_check_headroom (call, room) ? g_try_malloc (room) : NULL;
  if (out == NULL)
    return gt_fail (call, NO_MEMORY, "there is no memory to convert the text from %s", encoding);
  converter = g_iconv_open ("UTF-8", encoding);
  if (converter == (GIConv) -1)
    return gt_fail (call, NOT_SUPPORTED, "this system doesn't know the encoding %s", encoding);
  is_whole = g_iconv (converter, &in, &n_left, &out, &room) != (gsize) -1;
  g_iconv_close (converter);
  if (!is_whole)
    return gt_fail (call, FORMAT, "the text is cut short or isn't %s, at byte %" G_GSIZE_FORMAT,
                    encoding, size - n_left);
  *text = (GtSpanOfText){ *converted, out };
  return TRUE;
}

gboolean
gt_decode_text (GtCall *call, GtSpanOfText *text, const gchar *encoding, gchar **converted)
{
  if (encoding == NULL)
    encoding = find_wide_encoding ((const guint8 *) text->start, text->end - text->start);
  if (encoding == NULL)
    {
      skip_utf8_mark (text);
      /* Windows-1252 leaves five bytes undefined, and Latin-1 none. A lack of memory is no
       * reason to change the encoding. */
      if (!is_utf8 (text->start, text->end)
          && !convert (GT_CALL (call->name, NULL), text, "WINDOWS-1252", converted))
        encoding = *converted != NULL ? "ISO-8859-1" : "WINDOWS-1252";
    }
  if (encoding != NULL && !convert (call, text, encoding, converted))
    return FALSE;

  skip_utf8_mark (text);
  for (const gchar *c = text->end;
       c > text->start && (c[-1] == END_OF_FILE || g_ascii_isspace (c[-1])); c--)
    if (c[-1] == END_OF_FILE)
      text->end = c - 1;
  return TRUE;
}
