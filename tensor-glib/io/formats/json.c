/* Walks JSON, and calls Jansson within a call's limits on memory and time. See json.h. */

#include "io/formats/json.h"

#include "io/streams/room.h"
#include "runtime/headroom.h"

/* UTF-8 is validated in pieces of this size, with a check for cancellation between them. */
#define PIECE_SIZE (1 << 20)

/* Jansson gathers a string in a buffer that doubles, and then copies it. There must be room for
 * that each time that this many more bytes of one string have been read. */
#define BYTES_PER_GROWTH_CHECK 65536

/* A string up to this long is copied without a check for memory. */
#define MAX_PLAIN_SIZE 1024

/* The text of one string, which Jansson asks for a kilobyte at a time. */
typedef struct
{
  GtScanner *scanner;
  gsize n_given;
} Feed;

gboolean
gt_json_check_utf8 (GtCall *call, const gchar *text, gint64 size)
{
  /* A piece may end within a character, and the next then starts with that. */
  for (const gchar *at = text, *valid_end; at < text + size && gt_check_not_cancelled (call);
       at = valid_end)
    if (!g_utf8_validate_len (at, MIN (text + size - at, PIECE_SIZE), &valid_end)
        && valid_end == at)
      return gt_fail (call, FORMAT, "the header is not UTF-8 text");
  return !call->failed;
}

/* Jansson doesn't notice every failed allocation while it reads a string, so it is given text only
 * while memory is sure to last. Giving none ends the parse. */
static size_t
feed_text (void *buffer, size_t capacity, void *data)
{
  Feed *self = data;
  GtCall *call = self->scanner->call;
  const gchar *next = self->scanner->at + self->n_given;
  gsize size = MIN (capacity, (gsize) (self->scanner->end - next));

  if (!gt_check_not_cancelled (call)
      || (self->n_given > 0 && self->n_given % BYTES_PER_GROWTH_CHECK == 0
          && !gt_check_headroom (call, 4 * (self->n_given + BYTES_PER_GROWTH_CHECK))))
    return 0;
  memcpy (buffer, next, size);
  self->n_given += size;
  return size;
}

static void
report_error (GtScanner *scanner, const json_error_t *error)
{
  /* Jansson has no message, and no code, for a failed allocation. */
  if (error->text[0] == '\0')
    gt_report (scanner->call, GTENSOR_ERROR_NO_MEMORY, "there is no memory to parse the header");
  else if (json_error_code (error) == json_error_null_character
           || g_str_has_prefix (error->text, "invalid"))
    gt_scanner_fail (scanner, "the escape of a character other than NUL");
  else
    gt_scanner_fail (scanner, "the end of a string");
}

gboolean
gt_json_read_string (GtScanner *scanner, GString *text)
{
  g_autoptr (json_t) value = NULL;
  json_error_t error;
  const gchar *end;

  g_string_truncate (text, 0);
  if (gt_scanner_peek (scanner) != '"')
    return gt_scanner_fail (scanner, "a string");
  /* Strings are most of a header, and Jansson takes 150 instructions for each byte. So a short one
   * with no escapes is only copied. */
  for (end = scanner->at + 1; end < scanner->end && end - scanner->at < MAX_PLAIN_SIZE
                              && (guchar) *end >= ' ' && *end != '\\';
       end++)
    if (*end == '"')
      {
        g_string_append_len (text, scanner->at + 1, end - scanner->at - 1);
        scanner->at = end + 1;
        return TRUE;
      }

  value = json_load_callback (feed_text, &(Feed){ scanner, 0 },
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
  /* This is the number of bytes that were read, after a success too. */
  scanner->at += error.position;
  if (value == NULL)
    report_error (scanner, &error);
  else if (gt_check_room_for_text (scanner->call, text, json_string_length (value)))
    g_string_append (text, json_string_value (value));
  return !scanner->call->failed;
}

/* Passes the bracket or the comma that comes before an item, or else the closing bracket. */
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

/* Passes over at most @limit characters that are in @set, and gives whether there were any. */
static gboolean
skip_run (GtScanner *scanner, const gchar *set, gint64 limit)
{
  const gchar *start = scanner->at;

  while (scanner->at < scanner->end && scanner->at - start < limit
         && strchr (set, *scanner->at) != NULL)
    scanner->at++;
  return scanner->at > start;
}

/* Jansson would convert the number. It refuses one that is too large, and it aborts in a locale whose
 * decimal point has two bytes. */
static gboolean
skip_number (GtScanner *scanner)
{
  const gchar *digits = "0123456789";

  skip_run (scanner, "-", 1);
  if ((!skip_run (scanner, "0", 1) && !skip_run (scanner, digits, G_MAXINT64))
      || (skip_run (scanner, ".", 1) && !skip_run (scanner, digits, G_MAXINT64)))
    return FALSE;
  if (!skip_run (scanner, "eE", 1))
    return TRUE;
  skip_run (scanner, "+-", 1);
  return skip_run (scanner, digits, G_MAXINT64);
}

gboolean
gt_json_skip (GtScanner *scanner, gint depth, GString *scratch)
{
  gchar next = gt_scanner_peek (scanner);

  if ((next == '{' || next == '[') && gt_scanner_check_depth (scanner, depth + 1))
    for (gint64 i = 0;
         next == '{' ? gt_json_next_member (scanner, i, scratch) : gt_json_next_item (scanner, i);
         i++)
      gt_json_skip (scanner, depth + 1, scratch);
  else if (next == '"')
    gt_json_read_string (scanner, scratch);
  else if (!gt_scanner_accept (scanner, "true") && !gt_scanner_accept (scanner, "false")
           && !gt_scanner_accept (scanner, "null") && !skip_number (scanner))
    gt_scanner_fail (scanner, "a value");
  return !scanner->call->failed;
}

json_t *
gt_json_from_counts (const gint64 *counts, gint length)
{
  g_autoptr (json_t) array = json_array ();

  for (gint i = 0; i < length; i++)
    if (json_array_append_new (array, json_integer (counts[i])) != 0)
      return NULL;
  return g_steal_pointer (&array);
}

json_t *
gt_json_from_strings (const gchar *const *strings, gint length)
{
  g_autoptr (json_t) array = json_array ();

  for (gint i = 0; i < length; i++)
    if (json_array_append_new (array, json_string (strings[i] != NULL ? strings[i] : "")) != 0)
      return NULL;
  return g_steal_pointer (&array);
}

gboolean
gt_json_append (GtCall *call, GString *out, json_t *value)
{
  /* The margin is for the punctuation and padding that the caller puts after the value. */
  const gsize flags = JSON_COMPACT | JSON_ENCODE_ANY, margin = 16;
  const gsize start = out->len, spare = out->allocated_len - start - 1;
  /* This gives the size that the text needs, whether it fits or not, or 0 on failure. */
  const gsize size = json_dumpb (value, out->str + start, spare, flags);

  if (gt_check_room_for_text (call, out, size + margin))
    g_string_set_size (out, start + size);
  if (size == 0
      || (size > spare && !call->failed
          && json_dumpb (value, out->str + start, size, flags) != size))
    gt_report (call, GTENSOR_ERROR_NO_MEMORY, "there is no memory to write the header");
  json_decref (value);
  out->str[out->len] = '\0';
  return !call->failed;
}
