/* The lists of units and of placeholders for a missing number, and the tests of a cell against
 * them. See words.h. */

#include "io/formats/csv/words.h"

/* No unit or placeholder is longer. */
#define MAX_WORD_LENGTH 40

/* In each list, a space stands before and after every word. Common names of columns, such as
 * "error", aren't placeholders. */
static const gchar placeholders[] =
    " nd na nt nq nv nn ns bd bdl bql blq lod loq mdl dl tr trace neg missing miss absent"
    " fail failed invalid unknown unk nil void tbd pending ovf ovfl overflow over overrange ol"
    " none redacted suppressed tntc nodata novalue notdetected nondetect notmeasured"
    " notavailable belowlod belowdetection ";

static const gchar prefixes[] = " f p n u µ μ m c d h k M G T ";

/* These take a prefix, and their case matters. */
static const gchar symbols[] = " m g s A K V W J N Pa Hz Ω Ω Ohm ohm F H C S T L l M B Wh Ah VA"
                               " mol bar eV Bq Gy Sv lx lm rad cal Nm bit bps sec Torr eq ";

static const gchar unit_names[] =
    " % ‰ # h hr d wk yr sec millisecond microsecond hh:mm hh:mm:ss utc deg"
    " degc degf degk degree degrees_north degrees_east celsius fahrenheit kelvin radian sr meter "
    "metre millimeter millimetre"
    " centimeter centimetre kilometer kilometre inch inche in ft feet mi mile yd gram kilogram"
    " t tonne lb lbf oz liter litre gal volt millivolt amp ampere watt joule newton pascal hertz"
    " ohm db dbm dbv dba psi atm mmhg inhg rpm bpm fps mph kph knot kt ppm ppb ppt psu ntu lux"
    " micron sccm slm lpm gpm cfm cfs cps cpm od percent pct rh px pixel byte kb mb gb au a.u. arb "
    "unitless dimensionless usd eur gbp"
    " $ € £ å vdc vac vpp vrms ts rn smp tot wvc ";

/* Units that are as often the names of columns. */
static const gchar names_or_units[] =
    " second minute hour day week month year count min max avg std ";

static gboolean
is_listed (const gchar *list, const gchar *word, gsize length)
{
  gchar padded[MAX_WORD_LENGTH + 3] = " ";

  memcpy (padded + 1, word, length);
  padded[length + 1] = ' ';
  return length > 0 && strstr (list, padded) != NULL;
}

gboolean
gt_cell_is_dash (const GtCell *self)
{
  /* This library writes it after an apostrophe, lest a spreadsheet take it for a formula. */
  const gchar *start =
      self->start + (self->is_quoted && !gt_cell_is_empty (self) && *self->start == '\'');

  return self->end - start <= 3 && is_listed (" - -- --- – — − ", start, self->end - start);
}

static gboolean
is_prefixed_symbol (const gchar *word, gsize length)
{
  for (gsize cut = 0; cut <= 2 && cut < length; cut++)
    if ((cut == 0 || is_listed (prefixes, word, cut))
        && is_listed (symbols, word + cut, length - cut))
      return TRUE;
  return FALSE;
}

gboolean
gt_cell_is_placeholder (const GtCell *self)
{
  gchar letters[MAX_WORD_LENGTH];
  gsize length = self->end - self->start, n_letters = 0, n_signs = 0;

  if (length == 0 || length > MAX_WORD_LENGTH || is_prefixed_symbol (self->start, length))
    return FALSE;
  for (const gchar *c = self->start; c < self->end; c++)
    if (g_ascii_isalnum (*c) || (guchar) *c >= 0x80)
      letters[n_letters++] = g_ascii_tolower (*c);
    else
      n_signs += *c == '*' || *c == '?' || *c == '.';
  return n_signs == length || (*self->start == '<' && self->end[-1] != '>') || *self->start == '>'
         || (length > 4 && memcmp (self->start, "Err:", 4) == 0)
         || gt_cell_is_spreadsheet_error (self) || is_listed (placeholders, letters, n_letters);
}

gboolean
gt_cell_is_total (const GtCell *self)
{
  static const gchar *const words[] = {
    "total", "totals", "grand total", "sum", "summe", "gesamt"
  };
  gsize length = self->end - self->start - (!gt_cell_is_empty (self) && self->end[-1] == ':');

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (strlen (words[i]) == length && g_ascii_strncasecmp (self->start, words[i], length) == 0)
      return TRUE;
  return FALSE;
}

/* In any case, and in the plural too. */
static gboolean
is_listed_noun (const gchar *list, const gchar *word, gsize length)
{
  gchar lower[MAX_WORD_LENGTH];

  if (length > MAX_WORD_LENGTH)
    return FALSE;
  for (gsize i = 0; i < length; i++)
    lower[i] = g_ascii_tolower (word[i]);
  return is_listed (list, lower, length)
         || (length > 2 && lower[length - 1] == 's' && is_listed (list, lower, length - 1));
}

gboolean
gt_cell_may_be_name (const GtCell *self)
{
  gsize length = self->end - self->start;

  return length == 1 ? g_ascii_isalpha (*self->start)
                     : is_listed_noun (names_or_units, self->start, length);
}

gboolean
gt_cell_is_statistic (const GtCell *self)
{
  return is_listed_noun (" smp avg tot min max std wvc ", self->start, self->end - self->start);
}

gboolean
gt_cell_is_unit_of_text (const GtCell *self)
{
  gsize length = self->end - self->start - (!gt_cell_is_empty (self) && self->end[-1] == ':');

  return is_listed_noun (" unit unitless text string ", self->start, length);
}

gboolean
gt_cell_is_capital (const GtCell *self)
{
  const gchar *c = self->start;

  if (self->end - c == 3 && (*c == '(' || *c == '['))
    return g_ascii_isupper (c[1]);
  return self->end - c == 1 && g_ascii_isupper (*c);
}

/* One factor of a unit, with its power: "km", "s^-2", "m³". */
static gboolean
is_factor (const gchar *start, const gchar *end)
{
  gsize length;

  if (end - start > 2 && (memcmp (end - 2, "²", 2) == 0 || memcmp (end - 2, "³", 2) == 0))
    end -= 2;
  /* S1 and A5 are more likely labels. */
  else if (end - start > 1 && gt_is_digit (end[-1]) && (end - start > 2 || *start == 'm'))
    for (end--; end > start && (end[-1] == '-' || end[-1] == '^');)
      end--;
  length = end - start;
  return is_prefixed_symbol (start, length) || is_listed_noun (unit_names, start, length)
         || is_listed_noun (names_or_units, start, length);
}

/* The length of the sign at @c that parts two factors, as in "W/(m·K)" and "kg.m-2", or 0. */
static gint
measure_operator (const gchar *c, const gchar *end)
{
  if (end - c >= 2 && memcmp (c, "·", 2) == 0)
    return 2;
  return *c != '\0' && strchr ("/* ._()", *c) != NULL;
}

gboolean
gt_cell_is_unit (const GtCell *self)
{
  const gchar *c = self->start, *end = self->end;

  if (c == end || end - c > MAX_WORD_LENGTH || gt_cell_is_placeholder (self))
    return FALSE;
  /* This library writes an apostrophe before "1/s". */
  c += *c == '\'' && self->is_quoted;
  if (end - c > 2 && ((*c == '[' && end[-1] == ']') || (*c == '(' && end[-1] == ')')))
    {
      GtCell inside = { ++c, --end, FALSE };

      if (gt_cell_is_dash (&inside))
        return TRUE;
    }
  if (end - c >= 2 && memcmp (c, "°", 2) == 0)
    return TRUE;
  if (end - c > 2 && memcmp (c, "1/", 2) == 0)
    c += 2;
  if (is_factor (c, end))
    return TRUE;
  if (c == end || measure_operator (c, end) > 0)
    return FALSE;
  while (c < end)
    {
      const gchar *stop = c;

      while (stop < end && measure_operator (stop, end) == 0)
        stop++;
      if (stop > c && !is_factor (c, stop))
        return FALSE;
      c = stop < end ? stop + measure_operator (stop, end) : end;
    }
  return TRUE;
}
