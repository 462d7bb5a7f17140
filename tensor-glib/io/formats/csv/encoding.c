/* Checks that text is UTF-8, or converts it from the encoding that the options give. */

#include "io/formats/csv/encoding.h"

#include "io/formats/csv/cells.h"
#include "io/streams/messages.h"
#include "runtime/headroom.h"

#define END_OF_FILE '\x1a'
#define ESCAPE '\x1b'

/* Text in 16 or 32 bits a character has zeros, and may start with a mark. It is let through, so
 * that the option encoding applies to it, or an error names that option. */
gboolean
gt_looks_like_text (const guint8 *head, gsize size)
{
  gsize n_zeros = 0;

  if (size >= 2 && (memcmp (head, "\xff\xfe", 2) == 0 || memcmp (head, "\xfe\xff", 2) == 0))
    return TRUE;
  for (gsize i = 0; i < size; i++)
    if (head[i] == 0)
      n_zeros++;
    else if (head[i] < ' ' && (head[i] < '\t' || head[i] > '\r') && head[i] != END_OF_FILE
             && head[i] != ESCAPE)
      return FALSE;
  return 4 * n_zeros <= 3 * size;
}

/* Passes over whole blocks of ASCII other than NUL, many times as fast as GLib validates them. */
static const gchar *
skip_ascii (const gchar *c, const gchar *end)
{
  typedef gint8 Bytes __attribute__ ((vector_size (16)));

  for (; end - c >= 2 * (gssize) sizeof (Bytes); c += 2 * sizeof (Bytes))
    {
      Bytes block[2];
      guint64 is_ascii[2];

      memcpy (block, c, sizeof block);
      block[0] = (block[0] > 0) & (block[1] > 0);
      memcpy (is_ascii, block, sizeof is_ascii);
      if ((is_ascii[0] & is_ascii[1]) != G_MAXUINT64)
        break;
    }
  return c;
}

/* UTF-8 is used where it lies, since converting it would only copy it. */
static gboolean
check_utf8 (GtCall *call, GtTextSpan text)
{
  for (const gchar *c = text.start; (c = skip_ascii (c, text.end)) < text.end;)
    if (!g_utf8_validate_len (c, gt_next_line (c + MIN (text.end - c, 32), text.end) - c, &c))
      return gt_fail (call, FORMAT,
                      "line %" G_GINT64_FORMAT ": the text isn't UTF-8; set the option encoding, "
                      "such as to WINDOWS-1252 or UTF-16",
                      gt_count_line (text, c));
  return TRUE;
}

static gboolean
convert (GtCall *call, GtTextSpan *text, const gchar *encoding, gchar **converted)
{
  gsize size = text->end - text->start, n_read = 0, n_written = 0;
  g_autoptr (GError) error = NULL;

  /* A byte may become three, in a buffer that grows by doubling. */
  if (!gt_check_headroom (call, MIN (size, G_MAXSIZE / 8) * 6))
    return FALSE;
  *converted =
      g_convert (text->start, (gssize) size, "UTF-8", encoding, &n_read, &n_written, &error);
  if (g_error_matches (error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
    return gt_fail (call, NOT_SUPPORTED,
                    "the option encoding is %s, which this system doesn't know",
                    GT_QUOTED (encoding));
  if (*converted == NULL || n_read < size)
    return gt_fail (call, FORMAT,
                    "the text is cut short or isn't %s, at byte %" G_GSIZE_FORMAT
                    "; see the option encoding",
                    GT_QUOTED (encoding), n_read);
  *text = (GtTextSpan){ *converted, *converted + n_written };
  return TRUE;
}

static void
skip_byte_order_mark (GtTextSpan *text)
{
  if (text->end - text->start >= 3 && memcmp (text->start, "\xef\xbb\xbf", 3) == 0)
    text->start += 3;
}

gboolean
gt_decode_text (GtCall *call, GtTextSpan *text, const gchar *encoding, gchar **converted)
{
  skip_byte_order_mark (text);
  if (encoding != NULL ? !convert (call, text, encoding, converted) : !check_utf8 (call, *text))
    return FALSE;

  skip_byte_order_mark (text);
  for (const gchar *c = text->end;
       c > text->start && (c[-1] == END_OF_FILE || g_ascii_isspace (c[-1])); c--)
    if (c[-1] == END_OF_FILE)
      text->end = c - 1;
  return TRUE;
}
