/* Calls Jansson within a call's limits on memory and time, and words its errors. See json.h. */

#include "io/formats/json.h"

#include "io/streams/room.h"
#include "runtime/headroom.h"
#include "runtime/quote.h"

/* The most memory that Jansson's tree takes for each byte of text, as in "[{},{},{}]". */
#define TREE_BYTES_PER_BYTE 128

/* The longest array or object inside a header. With the ratio above, this bounds its tree. */
#define MAX_NESTED_SIZE (4 << 20)

/* Jansson gathers a string in a buffer that doubles, and then copies it. There must be room for
 * that each time that this many more bytes of one value have been read. */
#define BYTES_PER_GROWTH_CHECK 65536

/* A string up to this long is copied without a check for memory. */
#define MAX_PLAIN_SIZE 1024

/* The text of one value, which Jansson asks for a kilobyte at a time. */
typedef struct
{
  GtScanner *scanner;
  gsize n_given;
  gboolean is_limited;
} Feed;

/* Jansson doesn't notice every failed allocation while it reads a string, so it is given text only
 * while memory is sure to last. Giving none ends the parse. */
static size_t
feed_text (void *buffer, size_t capacity, void *data)
{
  Feed *self = data;
  GtCall *call = self->scanner->call;
  const gchar *next = self->scanner->at + self->n_given;
  /* Jansson would drop a NUL that follows a number, so the text ends at one. */
  gsize size = strnlen (next, MIN (capacity, (gsize) (self->scanner->end - next)));
  gsize growth = self->n_given % BYTES_PER_GROWTH_CHECK == 0 ? 4 * self->n_given : 0;

  if (self->is_limited && self->n_given >= MAX_NESTED_SIZE)
    gt_report (call, GTENSOR_ERROR_LIMIT,
               "an array or object inside the header is past the limit of %d bytes",
               MAX_NESTED_SIZE);
  if (!gt_check_not_cancelled (call)
      || (self->n_given > 0 && !gt_check_headroom (call, growth + size * TREE_BYTES_PER_BYTE)))
    return 0;
  memcpy (buffer, next, size);
  self->n_given += size;
  return size;
}

static void
report_error (GtScanner *scanner, const json_error_t *error)
{
  g_autofree gchar *text = gt_escape_controls (error->text);
  GtCall *call = scanner->call;

  /* Jansson has no message, and no code, for a failed allocation. */
  if (text[0] == '\0')
    gt_report (call, GTENSOR_ERROR_NO_MEMORY, "there is no memory to parse the header");
  else if (json_error_code (error) == json_error_stack_overflow)
    gt_scanner_check_depth (scanner, G_MAXINT);
  else if (json_error_code (error) == json_error_numeric_overflow)
    gt_report (call, GTENSOR_ERROR_OVERFLOW, "a number in the header overflows 64 bits");
  else if (json_error_code (error) == json_error_invalid_utf8
           || (scanner->at < scanner->end && *scanner->at == '\0'))
    gt_report (call, GTENSOR_ERROR_FORMAT, "the header is not UTF-8 text");
  else if (json_error_code (error) == json_error_duplicate_key)
    gt_report (call, GTENSOR_ERROR_FORMAT, "the header has a key twice: %s", text);
  else if (json_error_code (error) == json_error_null_character
           || json_error_code (error) == json_error_null_byte_in_key
           || g_str_has_prefix (text, "invalid Unicode"))
    gt_scanner_fail (scanner, "the escape of a character other than NUL");
  /* As in "'}' expected". */
  else if (text[0] == '\'')
    gt_scanner_fail (scanner, (const gchar[]){ text[1], '\0' });
  else
    gt_report (call, GTENSOR_ERROR_FORMAT, "the header is damaged at its byte %td: %s",
               scanner->at - scanner->start, text);
}

/* Jansson stops only at 2,048 levels, which is far past the limit of a header. */
static void
check_nesting (GtScanner *scanner, json_t *value, gint depth)
{
  const gchar *key;
  json_t *inner;

  if ((!json_is_array (value) && !json_is_object (value))
      || !gt_scanner_check_depth (scanner, depth + 1))
    return;
  for (gsize i = 0; (inner = json_array_get (value, i)) != NULL; i++)
    check_nesting (scanner, inner, depth + 1);
  json_object_foreach (value, key, inner)
    check_nesting (scanner, inner, depth + 1);
}

static json_t *
parse_value (GtScanner *scanner, gint depth, gsize flags)
{
  Feed feed = { scanner, 0, gt_scanner_peek (scanner) != '"' && depth > 0 };
  json_error_t error;
  g_autoptr (json_t) value = json_load_callback (
      feed_text, &feed, flags | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);

  /* This is the number of bytes that were read, after a success too. */
  scanner->at += error.position;
  if (value == NULL)
    report_error (scanner, &error);
  check_nesting (scanner, value, depth);
  return scanner->call->failed ? NULL : g_steal_pointer (&value);
}

json_t *
gt_json_read (GtScanner *scanner, gint depth)
{
  return parse_value (scanner, depth, JSON_REJECT_DUPLICATES);
}

gboolean
gt_json_skip (GtScanner *scanner, gint depth)
{
  json_decref (parse_value (scanner, depth, JSON_DECODE_INT_AS_REAL));
  return !scanner->call->failed;
}

json_t *
gt_json_read_string (GtScanner *scanner)
{
  json_t *plain = NULL;
  const gchar *end;

  if (gt_scanner_peek (scanner) != '"' && !gt_scanner_fail (scanner, "a string"))
    return NULL;
  /* Names are half of a header, and the parser takes 150 instructions for each byte. So a short
   * string with no escapes is only validated and copied. */
  for (end = scanner->at + 1;
       end < scanner->end && (guchar) *end >= ' ' && *end != '"' && *end != '\\';)
    end++;
  if (end < scanner->end && *end == '"' && end - scanner->at < MAX_PLAIN_SIZE
      && gt_check_not_cancelled (scanner->call))
    plain = json_stringn (scanner->at + 1, end - scanner->at - 1);
  if (plain == NULL)
    return gt_json_read (scanner, 0);
  scanner->at = end + 1;
  return plain;
}

/* Passes the bracket or the comma that comes before an item, or else the closing bracket. */
static gboolean
step (GtScanner *scanner, gint64 index, const gchar *opening, const gchar *closing)
{
  if (index == 0)
    return gt_scanner_expect (scanner, opening) && !gt_scanner_accept (scanner, closing);
  if (gt_scanner_accept (scanner, ","))
    return TRUE;
  gt_scanner_expect (scanner, closing);
  return FALSE;
}

gboolean
gt_json_next_member (GtScanner *scanner, gint64 index, json_t **key)
{
  json_decref (*key);
  *key = step (scanner, index, "{", "}") ? gt_json_read_string (scanner) : NULL;
  return *key != NULL && gt_scanner_expect (scanner, ":");
}

gboolean
gt_json_next_item (GtScanner *scanner, gint64 index)
{
  return step (scanner, index, "[", "]");
}

gboolean
gt_json_fail (GtCall *call, const json_t *value, const gchar *key, const gchar *expected)
{
  if (value == NULL)
    return gt_fail (call, FORMAT, "the header lacks the key '%s'", key);
  return gt_fail (call, FORMAT, "the header is damaged: expected %s in '%s'", expected, key);
}

gboolean
gt_json_get_counts (
    GtCall *call, const json_t *object, const gchar *key, gint64 *counts, gsize length)
{
  const json_t *array = json_object_get (object, key);

  if (!json_is_array (array) || json_array_size (array) != length)
    return gt_json_fail (call, array, key, "an array of the right length");
  for (gsize i = 0; i < length; i++)
    {
      counts[i] = json_integer_value (json_array_get (array, i));
      if (!json_is_integer (json_array_get (array, i)) || counts[i] < 0)
        return gt_json_fail (call, array, key, "a whole number that isn't negative");
    }
  return TRUE;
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
