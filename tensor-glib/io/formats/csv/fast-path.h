#pragma once

/* The fast path for a cell that holds only a number, perhaps with quotes and spaces. It gives
 * what gt_next_cell() and gt_cell_parse() would, and leaves every other cell to them. */

#include "io/formats/csv/cells.h"

/* What the fast path needs of the dialect. It is passed by value, so that the compiler knows that
 * storing an element can't change it. */
typedef struct
{
  const gchar *end;
  const GtWide *powers;
  gchar delimiter;
  /* What pads cells, besides a space. */
  gchar blank;
  gint mark;
  gint unquoted_mark;
  /* The options give no type. */
  gboolean is_type_open;
} GtFastPath;

static inline GtFastPath
gt_fast_path_for (const GtDialect *dialect)
{
  return (GtFastPath){
    .end = dialect->text.end,
    .powers = gt_powers_of_ten (),
    .delimiter = dialect->delimiter,
    .blank = dialect->delimiter == '\t' ? ' ' : '\t',
    .mark = dialect->mark,
    .unquoted_mark = dialect->mark == dialect->delimiter ? GT_NO_MARK : dialect->mark,
    .is_type_open = dialect->settings->cell_type == NULL,
  };
}

GT_INLINE const gchar *
gt_fast_skip_blanks (GtFastPath self, const gchar *c)
{
  while (c < self.end && (*c == ' ' || *c == self.blank))
    c++;
  return c;
}

/* These two return the number's end, which is before that of the text, or NULL. */
GT_INLINE const gchar *
gt_fast_read_real (GtFastPath self, const gchar *c, gint mark, GtType type, gchar *element)
{
  GtNumeral numeral;

  c = gt_numeral_scan (&numeral, c, self.end, mark);
  if (c == NULL || c == self.end || c[-1] == ',' || *numeral.digits == ',')
    return NULL;
  /* An integer that may have to be read as another type. */
  if (type == GT_F64 && numeral.exponent >= 0 && G_UNLIKELY (numeral.significand >> 53 != 0)
      && c == numeral.digits_end && self.is_type_open)
    return NULL;
  return gt_numeral_store (&numeral, type, self.powers, element) == GT_PARSED ? c : NULL;
}

GT_INLINE const gchar *
gt_fast_read_number (GtFastPath self, const gchar *c, gint mark, GtType type, gchar *element)
{
  GtType part = gt_type_real (type);
  gboolean is_bracketed = part != type && c < self.end && *c == '(';

  c = gt_fast_read_real (self, c + is_bracketed, mark, part, element);
  if (c == NULL || part == type)
    return c;
  if (*c != '+' && *c != '-')
    return NULL;
  c = gt_fast_read_real (self, c, mark, part, element + gt_type_size (part));
  if (c == NULL || self.end - c < 3 || *c != 'j' || (is_bracketed && c[1] != ')'))
    return NULL;
  return c + 1 + is_bracketed;
}

/* On failure the cursor is where it was. */
GT_INLINE gboolean
gt_fast_read_cell (GtFastPath self, GtCursor *cursor, GtType type, gchar *element)
{
  const gchar *c = cursor->at, *after;
  gboolean is_quoted = FALSE;

  /* Blanks and the quote come before all that a number starts with. */
  if (c < self.end && *c <= '"')
    {
      c = gt_fast_skip_blanks (self, c);
      is_quoted = c < self.end && *c == '"';
      c += is_quoted;
    }
  c = gt_fast_read_number (self, c, is_quoted ? self.mark : self.unquoted_mark, type, element);
  if (c == NULL || (is_quoted && (*c++ != '"' || c == self.end)))
    return FALSE;
  if (*c == self.delimiter && self.delimiter != GT_BLANKS)
    {
      cursor->at = c + 1;
      return TRUE;
    }

  after = gt_fast_skip_blanks (self, c);
  if (after == self.end || gt_is_line_end (*after))
    *cursor = (GtCursor){ after, TRUE };
  else if (self.delimiter != GT_BLANKS
               ? *after == self.delimiter
               : after > c && (gt_is_digit (*after) | (*after == '-') | (*after == '(')))
    cursor->at = after + (self.delimiter != GT_BLANKS);
  else
    return FALSE;
  return TRUE;
}
