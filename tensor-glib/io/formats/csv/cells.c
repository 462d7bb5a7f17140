/* The tokenizer: it finds lines, comments and cells, and strips quotes and padding from the
 * cells. */

#include "io/formats/csv/cells.h"

#include "io/streams/messages.h"

const gchar *
gt_find_line_end (const gchar *c, const gchar *end)
{
  /* A window keeps the search for a kind of line end that the text lacks from taking all of it. */
  const gssize window = 256;

  for (; c < end; c += window)
    {
      const gchar *feed = memchr (c, '\n', MIN (end - c, window));
      const gchar *first = memchr (c, '\r', feed != NULL ? feed - c : MIN (end - c, window));

      if (first != NULL || feed != NULL)
        return first != NULL ? first : feed;
      if (end - c <= window)
        break;
    }
  return end;
}

const gchar *
gt_next_line (const gchar *c, const gchar *end)
{
  return gt_pass_line_end (gt_find_line_end (c, end), end);
}

gint64
gt_count_line (GtTextSpan text, const gchar *at)
{
  gint64 line = 1;

  for (const gchar *c = text.start; (c = gt_find_line_end (c, at)) < at; line++)
    c = gt_pass_line_end (c, at);
  return line;
}

GtText
gt_format_place (const GtDialect *dialect, const gchar *at, gint64 column)
{
  GtText place;

  g_snprintf (place.text, sizeof place.text, "line %" G_GINT64_FORMAT ", column %" G_GINT64_FORMAT,
              gt_count_line (dialect->text, at), column + 1);
  return place;
}

GtText
gt_format_cell (const GtCell *self)
{
  GtText start = { "" };

  memcpy (start.text, self->start, MIN ((gsize) (self->end - self->start), sizeof start.text - 1));
  for (gint i = 0; i < MIN (self->end - self->start, (gint) sizeof start.text - 1); i++)
    if (start.text[i] == '\0')
      start.text[i] = '?';
  return gt_format_quoted (start.text);
}

static gint
measure_padding (const GtDialect *dialect, const gchar *c, const gchar *end)
{
  if (c < end && (guchar) *c < 0x80)
    return *c == ' ' || *c == '\f' || (*c == '\t' && dialect->delimiter != '\t');
  return gt_measure_wide_space (c, end);
}

static const gchar *
skip_padding (const GtDialect *dialect, const gchar *c, const gchar *end)
{
  for (gint length; (length = measure_padding (dialect, c, end)) > 0;)
    c += length;
  return c;
}

static void
trim (const GtDialect *dialect, GtCell *cell)
{
  cell->start = skip_padding (dialect, cell->start, cell->end);
  while (cell->end > cell->start)
    {
      const gchar *last = cell->end - 1;

      while (last > cell->start && (*last & 0xc0) == 0x80)
        last--;
      if (measure_padding (dialect, last, cell->end) == 0)
        break;
      cell->end = last;
    }
}

static gboolean
ends_cell (const GtDialect *dialect, const gchar *c)
{
  return c == dialect->text.end || *c == dialect->delimiter || gt_is_line_end (*c)
         || (*c == '\t' && dialect->delimiter == GT_BLANKS);
}

static gboolean
has_prefix (const GtDialect *dialect, const gchar *c, const gchar *prefix)
{
  gsize length = strlen (prefix);

  return length > 0 && (gsize) (dialect->text.end - c) >= length && memcmp (c, prefix, length) == 0;
}

/* As in the header "#,name" and the units "%,kg", but not in the padded comment "#,,". */
static gboolean
is_sign_a_cell (const GtDialect *dialect, const gchar *sign)
{
  const gchar *c = sign + 1, *end = dialect->text.end;

  if (g_ascii_isspace (dialect->delimiter))
    return FALSE;
  while (c < end && *c == dialect->delimiter)
    c++;
  return c > sign + 1 && c < end && !gt_is_line_end (*c);
}

/* Whether @c is at a delimiter, and the next cell that is filled starts as a number or as ###
 * does. */
static gboolean
precedes_number (const GtDialect *dialect, const gchar *c)
{
  const gchar *next = c, *end = dialect->text.end;

  while (next < end && *next == dialect->delimiter && *next != GT_BLANKS)
    next++;
  return next > c && next < end && (gt_is_digit (*next) || *next == '-' || *next == '#');
}

/* The length of the sign that starts a comment at @c, or 0. One that was asked for is the only one,
 * and else only # may follow a row's cells. */
static gsize
measure_comment_sign (const GtDialect *dialect, const gchar *c, gboolean starts_line)
{
  const gchar *sign = dialect->settings->comment;
  GtCell cell = { c, c, FALSE };

  if (sign != NULL)
    return has_prefix (dialect, c, sign) ? strlen (sign) : 0;
  if (c == dialect->text.end)
    return 0;
  if (starts_line && is_sign_a_cell (dialect, c))
    return 0;
  if (*c != '#')
    return starts_line
                   && (*c == '%' || has_prefix (dialect, c, "//") || has_prefix (dialect, c, "```"))
               ? 1 + (*c != '%')
               : 0;

  while (cell.end - c < 32 && !ends_cell (dialect, cell.end) && *cell.end != ' ')
    cell.end++;
  if (gt_cell_is_spreadsheet_error (&cell) || gt_cell_is_missing (&cell, dialect))
    return 0;
  /* A column too narrow for its number is saved as a run of them. */
  while (cell.start < cell.end && *cell.start == '#')
    cell.start++;
  return !(gt_cell_is_empty (&cell) && cell.end - c > 1 && precedes_number (dialect, cell.end));
}

const gchar *
gt_find_comment (const GtDialect *dialect, const gchar *line)
{
  const gchar *c = skip_padding (dialect, line, dialect->text.end);
  gsize length = measure_comment_sign (dialect, c, TRUE);

  return length > 0 ? c + length : NULL;
}

GtLineKind
gt_classify_line (const GtDialect *dialect, const gchar *line)
{
  const gchar *c = line, *end = dialect->text.end;
  gboolean is_delimited = FALSE, is_quoted = FALSE;

  for (; (c = skip_padding (dialect, c, end)) < end && !gt_is_line_end (*c); c++)
    if (*c == dialect->delimiter)
      is_delimited = TRUE;
    else if (has_prefix (dialect, c, "\"\""))
      {
        is_quoted = TRUE;
        c++;
      }
    else
      return gt_find_comment (dialect, line) != NULL ? GT_LINE_COMMENT : GT_LINE_ROW;

  /* A lone "" is how a table of one column tells a missing value from a blank line. */
  return is_delimited ? GT_LINE_EMPTY_ROW : is_quoted ? GT_LINE_ROW : GT_LINE_BLANK;
}

const gchar *
gt_skip_to_row (const GtDialect *dialect, const gchar *c, const gchar *limit)
{
  while (c < limit && gt_classify_line (dialect, c) != GT_LINE_ROW)
    c = gt_next_line (c, dialect->text.end);
  return c;
}

/* Returns where the cell ends, or NULL if its quotes don't enclose it and so are ordinary text. */
static const gchar *
scan_quoted (const GtDialect *dialect, const gchar *opening, GtCell *cell)
{
  const gchar *c = opening + 1, *end = dialect->text.end;

  while ((c = memchr (c, '"', end - c)) != NULL && c + 1 < end && c[1] == '"')
    c += 2;
  if (c == NULL)
    return NULL;
  *cell = (GtCell){ opening + 1, c++, TRUE };
  if (dialect->delimiter != GT_BLANKS)
    c = skip_padding (dialect, c, end);
  return ends_cell (dialect, c) ? c : NULL;
}

static const gchar *
scan_unquoted (const GtDialect *dialect, const gchar *c, GtCell *cell)
{
  const gchar sign = dialect->settings->comment != NULL ? dialect->settings->comment[0] : '#';
  gboolean may_be_commented = TRUE;

  *cell = (GtCell){ c, c, FALSE };
  for (; !ends_cell (dialect, c); c++)
    if (G_UNLIKELY (*c == sign) && may_be_commented && measure_comment_sign (dialect, c, FALSE) > 0)
      {
        cell->end = c;
        trim (dialect, cell);
        /* Names may hold a #, so unasked it is a comment only when set off from a number. */
        if (dialect->settings->comment != NULL
            || (cell->end < c && gt_cell_is_number (cell, dialect, '.')))
          return gt_find_line_end (c, dialect->text.end);
        may_be_commented = FALSE;
      }
  cell->end = c;
  return c;
}

gboolean
gt_next_cell (const GtDialect *dialect, GtCursor *cursor, GtCell *cell)
{
  const gchar *end = dialect->text.end, *start, *c = NULL;

  if (cursor->is_done)
    return FALSE;
  start = skip_padding (dialect, cursor->at, end);
  if (start < end && *start == '"')
    c = scan_quoted (dialect, start, cell);
  if (c == NULL)
    c = scan_unquoted (dialect, start, cell);
  trim (dialect, cell);

  if (dialect->delimiter == GT_BLANKS)
    {
      c = skip_padding (dialect, c, end);
      if (measure_comment_sign (dialect, c, FALSE) > 0)
        c = gt_find_line_end (c, end);
    }
  cursor->is_done = c == end || gt_is_line_end (*c);
  cursor->at = c + (!cursor->is_done && dialect->delimiter != GT_BLANKS);
  return TRUE;
}
