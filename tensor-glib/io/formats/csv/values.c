/* Classifies and parses one cell: a missing value such as NA, a number as people format it, such
 * as "1 234,5", or text. */

#include "core/scalar.h"
#include "io/formats/csv/cells.h"

#include <math.h>

/* The longest cell that is tried as a number with separators between its thousands. */
#define MAX_FORMATTED_LENGTH 120

static gboolean
equals (const GtCell *self, const gchar *text)
{
  gsize length = self->end - self->start;

  return strlen (text) == length && memcmp (self->start, text, length) == 0;
}

static gboolean
is_word (const GtCell *self, const gchar *word)
{
  gsize length = self->end - self->start;

  return strlen (word) == length && g_ascii_strncasecmp (self->start, word, length) == 0;
}

/* Whether both are the same value of @type, or neither is one. */
static gboolean
parse_alike (const GtCell *a, gchar a_mark, const GtCell *b, const GtDialect *dialect, GtType type)
{
  guint64 x = 0, y = 0;

  return gt_cell_parse (a, dialect, a_mark, type, &x)
             == gt_cell_parse (b, dialect, dialect->mark, type, &y)
         && x == y;
}

/* Whether @text is a number with the cell's value. It may have a point whatever the table's
 * mark. */
static gboolean
has_value_of (const GtCell *self, const GtDialect *dialect, const gchar *text)
{
  const GtCell marker = { text, strchr (text, '\0'), FALSE };
  gchar mark = strchr (text, '.') != NULL ? '.' : dialect->mark;
  gdouble wanted, value;

  if (gt_parse_element (marker.start, marker.end, mark, GT_F64, &wanted) != GT_PARSED
      || gt_cell_parse (self, dialect, dialect->mark, GT_F64, &value) != GT_PARSED
      || value != wanted || is_word (self, "true") || is_word (self, "false"))
    return FALSE;
  /* Long integers may differ and yet round to the same f64. */
  return parse_alike (&marker, mark, self, dialect, value < 0 ? GT_I64 : GT_U64);
}

gboolean
gt_cell_is_missing (const GtCell *self, const GtDialect *dialect)
{
  static const gchar *const words[] = { "nan",  "na",  "n/a", "null", "none", "<na>",     "\\n",
                                        "#n/a", "#na", "#nv", "#n/d", "#n/b", "-nan(ind)" };

  for (gchar **each = dialect->settings->missing_values; each != NULL && *each != NULL; each++)
    if (equals (self, *each) || (dialect->mark != 0 && has_value_of (self, dialect, *each)))
      return TRUE;
  if (gt_cell_is_empty (self))
    return TRUE;
  for (gsize i = 0;
       i < G_N_ELEMENTS (words) && !gt_is_digit (*self->start) && !gt_is_digit (self->end[-1]); i++)
    if (is_word (self, words[i]))
      return TRUE;
  return FALSE;
}

/* In any language a spreadsheet's errors are in capitals and end in ! or ?, as #DIV/0! and
 * #NAME? do. */
gboolean
gt_cell_is_spreadsheet_error (const GtCell *self)
{
  if (self->end - self->start < 4 || *self->start != '#'
      || (self->end[-1] != '!' && self->end[-1] != '?'))
    return FALSE;
  for (const gchar *c = self->start; c < self->end; c++)
    if (g_ascii_islower (*c))
      return FALSE;
  return TRUE;
}

gint
gt_measure_wide_space (const gchar *c, const gchar *end)
{
  gunichar character;

  if (c == end || (guchar) *c < 0xc2)
    return 0;
  character = g_utf8_get_char_validated (c, end - c);
  /* The two of zero width come with pasted text and with files joined end to end. */
  if (character == 0x200b || character == 0xfeff || g_unichar_isspace (character))
    return (gint) (g_utf8_next_char (c) - c);
  return 0;
}

static gint
measure_separator (const gchar *c, const gchar *end, gchar mark, gboolean has_spaces)
{
  if (c == end)
    return 0;
  if (*c == (mark == '.' ? ',' : '.') || *c == '\'' || (*c == ' ' && has_spaces))
    return 1;
  if (end - c >= 3 && memcmp (c, "’", 3) == 0)
    return 3;
  return gt_measure_wide_space (c, end);
}

/* Copies the digits before the mark, without their separators if those all are alike and part
 * thousands. Returns where it stopped. */
static const gchar *
copy_whole_part (gchar **out, const gchar *c, const gchar *end, gchar mark, gboolean has_spaces)
{
  const gchar *first = c, *separator;
  gint length;

  while (c < end && gt_is_digit (*c))
    *(*out)++ = *c++;
  if (c == first || c - first > 3 || *first == '0')
    return c;
  separator = c;
  length = measure_separator (c, end, mark, has_spaces);
  while (length > 0 && end - c >= length + 3 && memcmp (c, separator, length) == 0)
    {
      const gchar *group = c + length;

      if (gt_scan_digits (group, end, &(guint64){ 0 }) != group + 3)
        break;
      memcpy (*out, group, 3);
      *out += 3;
      c = group + 3;
    }
  return c;
}

/* Writes a cell again without thousands separators, a typographic minus or Fortran's exponent. */
static gchar *
normalize_number (gchar *out, const GtCell *cell, gchar mark, gboolean has_spaces)
{
  const gchar *c = cell->start, *end = cell->end;
  gboolean has_whole_part = FALSE;

  while (c < end)
    if (end - c >= 3 && memcmp (c, "−", 3) == 0)
      {
        *out++ = '-';
        c += 3;
      }
    else if (!has_whole_part && *c != '-' && *c != '+')
      {
        c = copy_whole_part (&out, c, end, mark, has_spaces);
        has_whole_part = TRUE;
      }
    else
      {
        gboolean is_exponent = (*c | 0x20) == 'd' && end - c > 1 && (c[1] == '+' || c[1] == '-');

        *out++ = (gchar) (is_exponent ? 'e' : *c);
        c++;
      }
  return out;
}

/* Fortran leaves the letter out of an exponent of three digits, as in 3.14-114. Gives its sign,
 * or NULL. The one digit before the mark tells it from a range such as 10.5-200, and so do the
 * two after it, unless blanks part the cells. */
static const gchar *
find_bare_exponent (const GtCell *cell, const GtDialect *dialect, gchar mark)
{
  const gchar *c = cell->start + (*cell->start == '-' || *cell->start == '+'), *sign;

  if (cell->end - c < 6)
    return NULL;
  sign = cell->end - 4;
  c += gt_is_digit (*c);
  return *c == mark && sign - c > 1 + (dialect->delimiter != GT_BLANKS)
                 && gt_scan_digits (c + 1, sign, &(guint64){ 0 }) == sign
                 && (*sign == '-' || *sign == '+') && sign[1] != '0'
                 && gt_scan_digits (sign + 1, cell->end, &(guint64){ 0 }) == cell->end
             ? sign
             : NULL;
}

static gboolean
allows_space (const GtCell *cell, const GtDialect *dialect)
{
  return cell->is_quoted || dialect->delimiter != ',';
}

GtParsed
gt_cell_parse (
    const GtCell *self, const GtDialect *dialect, gchar mark, GtType type, gpointer element)
{
  const gchar *start = self->start, *end = self->end, *sign;
  gchar plain[MAX_FORMATTED_LENGTH + 2];
  GtParsed parsed;

  /* "1," is a cell cut at the wrong delimiter, and between spaces so is ",5". */
  if (start == end || end[-1] == ',' || (*start == ',' && dialect->delimiter == GT_BLANKS))
    return GT_NOT_A_NUMBER;
  /* Python puts a complex number in brackets. Around a real one they may mean a minus. */
  if (end - start > 3 && *start == '(' && end[-2] == 'j' && end[-1] == ')')
    return gt_parse_element (start + 1, end - 1, mark, type, element);
  parsed = gt_parse_element (start, end, mark, type, element);
  if (parsed != GT_NOT_A_NUMBER || end - start > MAX_FORMATTED_LENGTH)
    return parsed;

  if (is_word (self, "true") || is_word (self, "false"))
    {
      gt_scalar_store (&GT_BOOLEAN_VALUE (is_word (self, "true")), type, element);
      return GT_PARSED;
    }
  sign = find_bare_exponent (self, dialect, mark);
  if (sign != NULL)
    end = plain + g_snprintf (plain, sizeof plain, "%.*se%.4s", (gint) (sign - start), start, sign);
  else
    end = normalize_number (plain, self, mark, allows_space (self, dialect));
  return gt_parse_element (plain, end, mark, type, element);
}

gboolean
gt_cell_is_long_integer (const GtCell *self, const GtDialect *dialect)
{
  const gchar *start = self->start, *end = self->end;
  gchar plain[MAX_FORMATTED_LENGTH];
  GtNumeral numeral;
  gdouble value, fraction;
  gint exponent;

  /* Fifteen digits always fit. */
  if (end - start <= 15)
    return FALSE;
  if (end - start <= MAX_FORMATTED_LENGTH)
    {
      end = normalize_number (plain, self, dialect->mark, allows_space (self, dialect));
      start = plain;
    }
  if (gt_numeral_scan (&numeral, start, end, GT_NO_MARK) != end || numeral.digits_end != end
      || numeral.significand >> 53 == 0)
    return FALSE;
  gt_numeral_store (&numeral, GT_F64, gt_powers_of_ten (), &value);
  if (isinf (value))
    return TRUE;
  fraction = frexp (fabs (value), &exponent);
  return gt_numeral_compare (&numeral, (guint64) (fraction * 0x1p53), exponent - 53) != 0;
}

gboolean
gt_cell_is_number (const GtCell *self, const GtDialect *dialect, gchar mark)
{
  GtNumeral numeral;
  GtElement element;

  if (mark == '.' && gt_numeral_scan (&numeral, self->start, self->end, mark) == self->end)
    return TRUE;
  return gt_cell_parse (self, dialect, mark, GT_C128, &element) == GT_PARSED;
}

static gboolean
is_near_number (const GtCell *self)
{
  const gchar *c = self->start, *word = self->end;
  GtNumeral numeral;

  if (self->end - c == 1 && (*c == '?' || *c == '.' || *c == '-' || *c == '*'))
    return TRUE;
  /* An apostrophe in front is how spreadsheets mark text. */
  if (*c == '\'' && (self->end - c == 1 || self->end[-1] != '\''))
    return FALSE;
  while (c < self->end && !g_unichar_isalnum (g_utf8_get_char_validated (c, self->end - c)))
    c = g_utf8_next_char (c);
  if (c < self->end && g_unichar_isdigit (g_utf8_get_char (c)))
    return TRUE;

  /* "about 0.5", but not "Sensor 1". */
  while (word > self->start && word[-1] != ' ')
    word--;
  return gt_cell_is_spreadsheet_error (self)
         || (gt_numeral_scan (&numeral, word, self->end, '.') == self->end && numeral.exponent < 0);
}

GtCellKind
gt_cell_get_kind (const GtCell *self, const GtDialect *dialect)
{
  if (gt_cell_is_empty (self))
    return GT_CELL_EMPTY;
  /* Sodium. It is read as NaN among numbers, but no program writes NaN so. */
  if (equals (self, "Na"))
    return GT_CELL_TEXT;
  if (gt_cell_is_missing (self, dialect))
    return GT_CELL_KEYWORD;
  if (gt_cell_is_number (self, dialect, '.') || gt_cell_is_number (self, dialect, ','))
    return g_ascii_isalpha (*self->start) ? GT_CELL_KEYWORD : GT_CELL_NUMBER;
  return is_near_number (self) ? GT_CELL_NEAR_NUMBER : GT_CELL_TEXT;
}
