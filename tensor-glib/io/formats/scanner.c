/* Matches punctuation and keywords in a header. See scanner.h. */

#include "io/formats/scanner.h"

#define MAX_DEPTH 32

gchar
gt_scanner_peek (GtScanner *self)
{
  while (self->at < self->end
         && (*self->at == ' ' || *self->at == '\n' || *self->at == '\r' || *self->at == '\t'))
    self->at++;
  if (self->at == self->end || self->call->failed)
    return '\0';
  return *self->at;
}

gboolean
gt_scanner_accept (GtScanner *self, const gchar *word)
{
  gsize length = strlen (word);

  if (gt_scanner_peek (self) != word[0] || (gsize) (self->end - self->at) < length
      || memcmp (self->at, word, length) != 0)
    return FALSE;
  self->at += length;
  return TRUE;
}

gboolean
gt_scanner_expect (GtScanner *self, const gchar *word)
{
  return gt_scanner_accept (self, word) || gt_scanner_fail (self, word);
}

gboolean
gt_scanner_expect_end (GtScanner *self)
{
  gt_scanner_peek (self);
  return (self->at == self->end && !self->call->failed) || gt_scanner_fail (self, "its end");
}

gboolean
gt_scanner_read_count (GtScanner *self, gint64 *count)
{
  *count = 0;
  if (!g_ascii_isdigit (gt_scanner_peek (self)))
    return gt_scanner_fail (self, "a whole number that isn't negative");
  do
    if (__builtin_mul_overflow (*count, 10, count)
        || __builtin_add_overflow (*count, *self->at++ - '0', count))
      return gt_fail (self->call, OVERFLOW, "a number in the header overflows 64 bits");
  while (*count > 0 && self->at < self->end && g_ascii_isdigit (*self->at));
  return TRUE;
}

gboolean
gt_scanner_fail (GtScanner *self, const gchar *expected)
{
  return gt_fail (self->call, FORMAT, "the header is damaged: expected %s at its byte %td",
                  expected, self->at - self->start);
}

gboolean
gt_scanner_check_depth (GtScanner *self, gint depth)
{
  return depth <= MAX_DEPTH
         || gt_fail (self->call, LIMIT, "the header is nested deeper than the limit of %d",
                     MAX_DEPTH);
}

gint
gt_scanner_find_key (GtScanner *self, const gchar *const *keys, const gchar *key, guint *seen)
{
  for (gint i = 0; keys[i] != NULL; i++)
    if (g_str_equal (keys[i], key))
      {
        if (*seen & 1U << i)
          gt_report (self->call, GTENSOR_ERROR_FORMAT, "the header has the key '%s' twice", key);
        *seen |= 1U << i;
        return i;
      }
  return -1;
}

gboolean
gt_scanner_check_keys (GtScanner *self, const gchar *const *keys, guint seen)
{
  for (gint i = 0; keys[i] != NULL; i++)
    if (!(seen & 1U << i))
      return gt_fail (self->call, FORMAT, "the header lacks the key '%s'", keys[i]);
  return !self->call->failed;
}
