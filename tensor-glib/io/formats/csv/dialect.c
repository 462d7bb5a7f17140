/* Choosing the delimiter and the decimal mark. */

#include "io/formats/csv/table.h"
#include "io/streams/messages.h"

/* The sample ends after this many rows that start with a number, or of any kind; or after this
 * many bytes, once it has two of the former. */
#define SAMPLE_NUMERIC_ROWS 32
#define SAMPLE_ROWS 1000
#define SAMPLE_BYTES 65536

#define CELLS_SCORED_IN_A_ROW 32

static gboolean
can_delimit (gchar c)
{
  return c == '\t' || c == ' ' || (g_ascii_ispunct (c) && strchr ("\"+-.", c) == NULL);
}

gboolean
gt_dialect_init (GtCall *call, GtDialect *self, const GtCsvSettings *settings)
{
  const gchar *delimiter = settings->delimiter, *mark = settings->decimal_mark;

  if (delimiter != NULL && (strlen (delimiter) != 1 || !can_delimit (delimiter[0])))
    return gt_fail (call, INVALID_ARGUMENT,
                    "the delimiter must be a space, a tab, or one ASCII sign that isn't part of a "
                    "number, not %s",
                    GT_QUOTED (delimiter));
  if (mark != NULL && strcmp (mark, ".") != 0 && strcmp (mark, ",") != 0)
    return gt_fail (call, INVALID_ARGUMENT, "the decimal mark must be a point or a comma, not %s",
                    GT_QUOTED (mark));
  *self = (GtDialect){ .settings = settings };
  if (delimiter != NULL)
    self->delimiter = delimiter[0];
  if (mark != NULL)
    self->mark = mark[0];
  return TRUE;
}

static gboolean
holds (GtTextSpan span, gchar c)
{
  return memchr (span.start, c, span.end - span.start) != NULL;
}

/* Excel's "sep=;" line, which it may have quoted or padded with delimiters on saving again. */
static const gchar *
read_declaration (GtDialect *dialect, const gchar *line)
{
  const gchar *end = gt_find_line_end (line, dialect->text.end);
  const gchar *c = line + (line < end && *line == '"');

  if (end - c < 5 || g_ascii_strncasecmp (c, "sep=", 4) != 0 || !can_delimit (c[4]))
    return line;
  for (const gchar *rest = c + 5; rest < end; rest++)
    if (!can_delimit (*rest) && *rest != '"')
      return line;
  if (dialect->delimiter == 0)
    dialect->delimiter = c[4];
  return gt_pass_line_end (end, dialect->text.end);
}

static GtTextSpan
take_sample (GtDialect dialect, const gchar *start)
{
  const gchar *c = start, *end = dialect.text.end;
  gint n_numeric = 0;

  dialect.delimiter = ',';
  for (gint n_rows = 0; c < end && n_rows < SAMPLE_ROWS
                        && n_numeric < (c - start < SAMPLE_BYTES ? SAMPLE_NUMERIC_ROWS : 2);
       n_rows++)
    {
      c = gt_skip_to_row (&dialect, c, end);
      while (c < end && *c != '\0' && strchr (" \t\"+-.", *c) != NULL)
        c++;
      n_numeric += c < end && gt_is_digit (*c);
      c = gt_next_line (c, end);
    }
  return (GtTextSpan){ start, c };
}

typedef struct
{
  gint n_numeric_rows;
  gint n_numbers;
  gint n_rows_with_numbers;
  /* A row with numbers is right below a row of as many words. */
  gboolean is_headed;
  /* A row with a cell such as "12 mg" is right below as many words that are nothing like
   * numbers. */
  gboolean heads_quantities;
} Score;

/* Counts what the dialect's delimiter makes of the sample. Rows that it leaves whole don't
 * count. */
static Score
score_delimiter (const GtDialect *dialect, GtTextSpan sample)
{
  /* With a decimal comma, a comma can't also delimit, unless the numbers are in quotes. */
  gboolean needs_quotes = dialect->mark == ',' && dialect->delimiter == ',';
  const gchar *c = sample.start;
  Score score = { 0 };
  gint n_names = 0, n_plain_names = 0;

  while ((c = gt_skip_to_row (dialect, c, sample.end)) < sample.end)
    {
      gint counts[GT_N_CELL_KINDS] = { 0 }, n_cells = 0;
      gboolean has_quotes = FALSE;
      GtCursor cursor = { c, FALSE };
      GtCell cell;

      for (; n_cells < CELLS_SCORED_IN_A_ROW && gt_next_cell (dialect, &cursor, &cell); n_cells++)
        {
          counts[gt_cell_get_kind (&cell, dialect)]++;
          has_quotes |= cell.is_quoted;
        }
      if (n_cells > 1 && (has_quotes || !needs_quotes))
        {
          score.n_numeric_rows += counts[GT_CELL_TEXT] + counts[GT_CELL_NEAR_NUMBER] == 0;
          score.n_numbers += counts[GT_CELL_NUMBER];
          score.n_rows_with_numbers += counts[GT_CELL_NUMBER] > 0;
          score.is_headed |= counts[GT_CELL_NUMBER] > 0 && n_cells == n_names;
          score.heads_quantities |= counts[GT_CELL_NEAR_NUMBER] > 0 && n_cells == n_plain_names;
        }
      n_names = counts[GT_CELL_NUMBER] == 0 ? n_cells : 0;
      n_plain_names = counts[GT_CELL_NEAR_NUMBER] == 0 ? n_names : 0;
      c = gt_next_line (cursor.at, dialect->text.end);
    }
  return score;
}

static gboolean
has_lone_number (GtDialect dialect, GtTextSpan sample)
{
  for (const gchar *c = sample.start; c < sample.end; c = gt_next_line (c, sample.end))
    {
      GtCursor cursor = { c, FALSE };
      GtCell cell;

      if (gt_next_cell (&dialect, &cursor, &cell) && cursor.is_done
          && gt_cell_get_kind (&cell, &dialect) == GT_CELL_NUMBER)
        return TRUE;
    }
  return FALSE;
}

static gchar
guess_delimiter (GtDialect dialect, GtTextSpan sample)
{
  /* A tie goes to the one that is less likely to stand inside a cell. */
  static const gchar candidates[] = { '\t', ';', '|', ',', GT_BLANKS };
  /* The delimiter for a table of one column. A comma further down is then refused as a ragged row,
   * and not silently read as a decimal mark. */
  const gchar fallback = dialect.mark == ',' ? ';' : ',';
  gchar best = fallback;
  Score best_score = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      Score score;

      dialect.delimiter = candidates[i];
      if (!holds (sample, candidates[i]) && !(candidates[i] == GT_BLANKS && holds (sample, '\t')))
        continue;
      score = score_delimiter (&dialect, sample);
      /* Blanks find more numbers by cutting up labels such as "Run 1". */
      if (candidates[i] == GT_BLANKS && score.n_numeric_rows == 0 && best_score.n_numbers > 0
          && 2 * best_score.n_rows_with_numbers >= score.n_rows_with_numbers
          && (best != ',' || best_score.is_headed))
        continue;
      /* Blanks would also make 1,12 a number in "Run 1,12 mg". */
      if (candidates[i] == GT_BLANKS && score.n_numeric_rows == 0 && best_score.heads_quantities)
        continue;
      if (score.n_numeric_rows > best_score.n_numeric_rows
          || (best_score.n_numeric_rows == 0 && score.n_numbers > best_score.n_numbers)
          || (best_score.n_numeric_rows + best_score.n_numbers == 0 && !best_score.heads_quantities
              && score.heads_quantities))
        {
          best = candidates[i];
          best_score = score;
        }
    }
  dialect.delimiter = fallback;
  /* A number in the title doesn't give one column a delimiter. */
  return best_score.n_numeric_rows == 0 && has_lone_number (dialect, sample) ? fallback : best;
}

void
gt_table_find_delimiter (GtTable *self)
{
  GtDialect *dialect = &self->dialect;
  const gchar *c = dialect->text.start;

  for (guint64 i = 0; i < dialect->settings->skip_lines && c < dialect->text.end; i++)
    c = gt_next_line (c, dialect->text.end);
  c = read_declaration (dialect, c);
  self->sample = take_sample (*dialect, c);
  self->is_delimiter_guessed = dialect->delimiter == 0;
  if (self->is_delimiter_guessed)
    dialect->delimiter = guess_delimiter (*dialect, self->sample);
}

/* The mark that a cell shows beyond doubt, or 0. 1,234 and 1.234 are numbers with either. */
static gchar
find_mark_of (const GtDialect *dialect, const GtCell *cell, gboolean *is_doubtful)
{
  GtTextSpan span = { cell->start, cell->end };
  gboolean has_comma = holds (span, ','), by_point, by_comma;

  *is_doubtful = FALSE;
  if ((!has_comma && !holds (span, '.')) || gt_cell_is_missing (cell, dialect))
    return 0;
  by_point = gt_cell_is_number (cell, dialect, '.');
  by_comma = gt_cell_is_number (cell, dialect, ',');
  if (by_point != by_comma)
    return by_point ? '.' : ',';
  /* Semicolons delimit where the mark is a comma, so there it is the point that is in doubt. */
  *is_doubtful = by_point && has_comma != (dialect->delimiter == ';');
  return by_point && dialect->delimiter == ',' && !cell->is_quoted ? '.' : 0;
}

/* A quick look for the mark that isn't the usual one with this delimiter. */
static gboolean
may_have_other_mark (const GtDialect *dialect, GtTextSpan data)
{
  gboolean is_quoted = FALSE;

  if (dialect->delimiter != ',')
    return holds (data, dialect->delimiter == ';' ? '.' : ',');
  for (const gchar *c = memchr (data.start, '"', data.end - data.start); c != NULL && c < data.end;
       c++)
    {
      is_quoted ^= *c == '"';
      if (is_quoted & ((*c == ',') | (*c == '.')))
        return TRUE;
    }
  return FALSE;
}

gboolean
gt_table_find_decimal_mark (GtCall *call, GtTable *self)
{
  GtDialect *dialect = &self->dialect;
  GtTextSpan data = { self->data, dialect->text.end };
  const gchar *row = gt_skip_to_row (dialect, data.start, data.end);
  const GtDialect unmarked = *dialect;
  GtCell doubt = { 0 }, cell;
  gint64 doubt_column = 0;

  if (dialect->mark != 0)
    return TRUE;
  dialect->mark = dialect->delimiter == ';' ? ',' : '.';
  if (!may_have_other_mark (dialect, data))
    return TRUE;

  while (row < data.end && gt_check_not_cancelled (call))
    {
      GtCursor cursor = { row, FALSE };

      for (gint64 column = 0; gt_next_cell (dialect, &cursor, &cell); column++)
        {
          gboolean is_doubtful;
          gchar mark = find_mark_of (&unmarked, &cell, &is_doubtful);

          if ((mark == 0 && (!is_doubtful || doubt.start != NULL))
              || !gt_table_wants (self, column))
            continue;
          if (mark != 0)
            {
              dialect->mark = mark;
              return TRUE;
            }
          doubt = cell;
          doubt_column = column;
        }
      row = gt_table_next_row (self, cursor, data.end);
    }
  if (doubt.start != NULL)
    return gt_fail (call, FORMAT,
                    "%s: %s is ambiguous, since no cell shows whether that sign marks decimals or "
                    "thousands; set the option decimal_mark",
                    GT_PLACE (dialect, doubt.start, doubt_column), gt_format_cell (&doubt).text);
  return !call->failed;
}
