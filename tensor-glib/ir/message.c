/* Error messages that quote a place in a text, and guesses at a misspelt name. */

#include "ir/message.h"

#include <string.h>

#define MAX_LENGTH ((gint) sizeof ((GtGuess *) NULL)->best - 1)

void
gt_report_at (GtCall *call, GtPlace place, GTensorError code, const gchar *format, ...)
{
  gchar *message;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (place.line > 0)
    gt_report (call, code, "line %d, column %d: %s", place.line, place.column, message);
  else
    gt_report (call, code, "%s", message);
  g_free (message);
}

/* The insertions, deletions, changes and swaps that turn @a into @b, whatever their case. */
static gint
count_edits (const gchar *a, gint a_length, const gchar *b, gint b_length)
{
  guint8 edits[MAX_LENGTH + 1][MAX_LENGTH + 1];

  for (gint i = 0; i <= a_length; i++)
    for (gint j = 0; j <= b_length; j++)
      {
        gint least = i + j;

        if (i > 0 && j > 0)
          least = MIN (MIN (edits[i - 1][j], edits[i][j - 1]) + 1,
                       edits[i - 1][j - 1]
                           + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1])));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          least = MIN (least, edits[i - 2][j - 2] + 1);
        edits[i][j] = (guint8) least;
      }
  return edits[a_length][b_length];
}

GtGuess
gt_guess_for (const gchar *unknown)
{
  return (GtGuess){ unknown, "", G_MAXINT };
}

void
gt_guess_consider (GtGuess *self, const gchar *known)
{
  gint length = (gint) strnlen (self->unknown, MAX_LENGTH + 1);
  gint known_length = (gint) strnlen (known, MAX_LENGTH + 1);
  gboolean is_abbreviation;
  gint distance;

  if (MAX (length, known_length) > MAX_LENGTH)
    return;
  distance = count_edits (self->unknown, length, known, known_length);
  is_abbreviation =
      MIN (length, known_length) >= 3
      && (strstr (known, self->unknown) != NULL || g_str_has_prefix (self->unknown, known));
  if (distance < self->distance
      && (distance <= MIN (length, known_length + 2) / 3 + (length <= 2 && known_length > length)
          || is_abbreviation))
    {
      self->distance = distance;
      g_strlcpy (self->best, known, sizeof self->best);
    }
}

GtText
gt_guess_hint (const GtGuess *self, const gchar *otherwise)
{
  GtText hint;

  if (self->best[0] != '\0')
    g_snprintf (hint.text, sizeof hint.text, "; did you mean '%s'?", self->best);
  else
    g_strlcpy (hint.text, otherwise, sizeof hint.text);
  return hint;
}
