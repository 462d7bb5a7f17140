/* Telling the header from the titles above it and the units below it. A row that could be data is
 * never passed over: it is left for reading, which names the cell that is wrong with it.
 *
 *   Run 7,,          a title: it fills one cell
 *   Samples,100,     a note: the header is still to come
 *   t,pb,cd          the header
 *   s,mg/L,-         units, since its words are known as such
 *   1,n.d.,n.d.      data, as is any other row below the header
 */

#include "io/formats/csv/survey.h"
#include "io/formats/csv/words.h"

/* What the words in a row suggest that the row is. */
typedef struct
{
  gint64 n_placeholders;
  gint64 n_units;
  /* Those of them that are a logger's Smp or Avg; and whether another is more than a letter. */
  gint64 n_statistics;
  gboolean has_sure_unit;
  /* A cell is a dash, or a word for NaN. */
  gboolean has_gaps;
  /* Two neighbours are the same. */
  gboolean has_repeats;
  /* A cell is like those of its column of text: a date above dates, or S1 above S2. */
  gboolean has_label;
  /* Some column holds numbers, and over each such the row has a placeholder or nothing. */
  gboolean lacks_names;
  /* It starts as "Operator:" does, or is a note such as "Date,2024-01-01" above numbers alone. */
  gboolean has_key;
} RowWords;

static gsize
measure_stem (const GtCell *cell)
{
  const gchar *end = cell->end;

  while (end > cell->start && gt_is_digit (end[-1]))
    end--;
  return end - cell->start;
}

static gboolean
are_numbered_alike (const GtCell *a, const GtCell *b)
{
  gsize length = measure_stem (a);

  return length > 0 && a->start + length < a->end && b->start + length < b->end
         && memcmp (a->start, b->start, length) == 0 && gt_is_digit (b->start[length]);
}

/* Whether the cell is a date or a time of day: digits, with nothing but punctuation between
 * them. */
static gboolean
is_date (const GtCell *cell)
{
  for (const gchar *c = cell->start; c < cell->end; c++)
    if (!gt_is_digit (*c) && (*c == '\0' || strchr ("-/.: T", *c) == NULL))
      return FALSE;
  return cell->end - cell->start >= 8 && gt_is_digit (*cell->start);
}

static RowWords
classify_words (const GtSurvey *survey, const GtRow *row)
{
  const GtDialect *dialect = &survey->table->dialect;
  GtCursor cursor = { row->start, FALSE };
  GtCell cell, before = { row->start, row->start, FALSE };
  gint64 n_over_numbers = 0, n_names = 0;
  RowWords self = { 0 };

  for (gint64 i = gt_row_is_short_header (row, &survey->model);
       gt_next_cell (dialect, &cursor, &cell); i++, before = cell)
    {
      GtCellKind kind = gt_cell_get_kind (&cell, dialect);
      gboolean is_placeholder = gt_cell_is_placeholder (&cell);
      gsize length = cell.end - cell.start;

      self.n_placeholders += is_placeholder && kind != GT_CELL_KEYWORD;
      self.has_gaps |=
          gt_cell_is_dash (&cell) || (length > 0 && gt_cell_is_missing (&cell, dialect));
      self.n_units += gt_cell_is_unit (&cell);
      if (gt_cell_is_statistic (&cell))
        self.n_statistics++;
      else
        self.has_sure_unit |= gt_cell_is_unit (&cell) && !gt_cell_may_be_name (&cell);
      self.has_repeats |= length > 0 && (gsize) (before.end - before.start) == length
                          && memcmp (before.start, cell.start, length) == 0;
      self.has_key |= i == 0 && length > 0 && (cell.end[-1] == ':' || cell.end[-1] == '=');
      self.has_key |= i == 1 && row->end_filled == 2 && !survey->has_text_columns
                      && kind == GT_CELL_NEAR_NUMBER && is_date (&cell);
      if (gt_survey_is_text (survey, i))
        self.has_label |= (kind == GT_CELL_NEAR_NUMBER && survey->columns[i].n_dates > 0)
                          || (i == 0 && are_numbered_alike (&cell, &survey->model_label));
      else
        {
          n_over_numbers++;
          n_names += kind > GT_CELL_KEYWORD && !is_placeholder && !gt_cell_is_dash (&cell);
        }
    }
  self.lacks_names = n_over_numbers > 0 && n_names == 0;
  return self;
}

gboolean
gt_row_has_label (const GtSurvey *survey, const GtRow *row)
{
  return classify_words (survey, row).has_label;
}

gboolean
gt_row_has_repeats (const GtSurvey *survey, const GtRow *row)
{
  return classify_words (survey, row).has_repeats;
}

gboolean
gt_row_may_be_record (const GtSurvey *survey, const GtRow *row)
{
  RowWords words = classify_words (survey, row);

  if (survey->has_text_columns)
    return words.has_label || (words.lacks_names && survey->model.counts[GT_CELL_NUMBER] > 0);
  /* Above numbers alone any word may be a name, since this library may have written the file. It
   * would hardly give one name twice, and puts a placeholder in quotes. */
  return words.n_placeholders == row->n_cells && words.has_repeats && row->n_quoted == 0;
}

static gboolean
can_be_header (const GtSurvey *survey, const GtRow *row)
{
  const GtRow *model = &survey->model;
  /* Campbell's loggers start their title with the format's name. Their names may look like
   * units. */
  gboolean is_title = (row->end_filled == 1 && model->end_filled > 1)
                      || (row->end - row->start > 6 && memcmp (row->start, "\"TOA5\"", 6) == 0);

  if (!gt_row_is_text (row))
    return FALSE;
  return gt_row_is_short_header (row, model)
         || (!is_title
             && (gt_row_is_as_wide (row, model) || survey->table->dialect.settings->pad_rows));
}

/* Whether the cells that the option columns chooses by their places are all numbers. */
static gboolean
has_chosen_numbers (const GtTable *table, const GtRow *row)
{
  guint n_numbers = 0;

  if (table->chosen == NULL)
    return FALSE;
  GT_FOR_EACH_CELL (cell, i, &table->dialect, row->start)
    n_numbers +=
        gt_table_wants (table, i) && gt_cell_get_kind (&cell, &table->dialect) == GT_CELL_NUMBER;
  return n_numbers == g_hash_table_size (table->chosen);
}

/* A note starts with a word such as "Length" or "samples", and a spoilt record with one such as "x"
 * or "low". */
static gboolean
starts_with_key (const GtTable *table, const GtRow *row)
{
  GtCell cell = gt_first_cell (&table->dialect, row->start);

  return row->first_kind == GT_CELL_TEXT && cell.end - cell.start >= 3
         && (g_ascii_isupper (*cell.start) || cell.end - cell.start >= 5);
}

/* Whether the row has its numbers in columns of numbers, and its words in columns that have neither
 * numbers nor dates. */
static gboolean
fits_columns (const GtSurvey *survey, const GtRow *row)
{
  const GtDialect *dialect = &survey->table->dialect;

  GT_FOR_CELLS (cell, i, dialect, row->start, GT_SURVEYED_COLUMNS)
    {
      const GtColumnSurvey *column = &survey->columns[i];
      GtCellKind kind = gt_cell_get_kind (&cell, dialect);

      if (kind == GT_CELL_NUMBER
              ? column->n_numbers == 0
              : kind == GT_CELL_TEXT && column->n_numbers + column->n_truths + column->n_dates > 0)
        return FALSE;
    }
  return TRUE;
}

/* For a row above the model that isn't text alone: whether it is data even if a header follows. */
static gboolean
is_record (const GtSurvey *survey, const GtRow *row, const GtRow *header, gboolean is_headed)
{
  const GtTable *table = survey->table;
  gboolean is_as_wide = gt_row_is_as_wide (row, &survey->model);
  gboolean is_like_model = survey->has_text_columns && row->first_kind == survey->model.first_kind
                           && row->counts[GT_CELL_NUMBER] == survey->model.counts[GT_CELL_NUMBER];

  if (row->first_kind == GT_CELL_NUMBER
      && (row->counts[GT_CELL_NUMBER] > gt_row_count_words (row)
          || (is_as_wide && table->dialect.delimiter != GT_BLANKS
              && !gt_row_is_prose (survey, row))))
    return TRUE;
  /* "Ann,1" above "Bob,2" or "NA,2" may be a record, whatever stands between them. */
  if (row->counts[GT_CELL_NUMBER] > 0 && row->end_filled == survey->model.end_filled
      && (is_like_model || fits_columns (survey, row)) && !classify_words (survey, row).has_key)
    return TRUE;
  if (is_headed && has_chosen_numbers (table, row))
    return TRUE;
  if (header->start == NULL || !is_as_wide || header->end_filled < survey->model.end_filled)
    return FALSE;
  return row->counts[GT_CELL_NUMBER] > 0
         && (survey->has_text_columns || !starts_with_key (table, row)
             || classify_words (survey, row).n_placeholders > 0);
}

/* Whether the units are in the row below @row, which then has the names. */
static gboolean
is_above_units (const GtSurvey *survey, const GtRow *row, const RowWords *own)
{
  RowWords lower;
  GtRow next;

  if (!gt_find_row (survey->table, row->end, survey->model.start, &next)
      || !gt_row_is_units (survey, &next))
    return FALSE;
  lower = classify_words (survey, &next);
  return lower.has_sure_unit && lower.n_units - lower.n_statistics > own->n_units;
}

/* Whether @row is the header, and the one found so far only a title. With no such sign, the row may
 * be a record of words. @is_apart says that notes or a blank line lie between the two. */
static gboolean
replaces (const GtSurvey *survey, const GtRow *row, const GtRow *header, gboolean is_apart)
{
  RowWords lower = classify_words (survey, row), upper = classify_words (survey, header);
  gint64 n_filled = gt_row_count_filled (row);
  /* pandas and R put no name over the labels. */
  gint64 n_named = gt_row_count_filled (header) + (header->first_filled == row->first_filled + 1)
                   + gt_row_is_short_header (header, &survey->model);

  if (lower.n_placeholders > 0 || lower.has_gaps || lower.has_label || lower.lacks_names)
    return FALSE;
  if ((is_apart || n_filled > n_named || is_above_units (survey, row, &lower))
      && !lower.has_repeats)
    return TRUE;
  if (gt_row_is_units (survey, row) && 2 * lower.n_units > n_filled)
    return FALSE;
  return !lower.has_repeats
         && (upper.has_key || (upper.has_repeats && n_filled >= n_named)
             || (gt_row_is_prose (survey, header) && !gt_row_is_prose (survey, row)));
}

/* An oscilloscope numbers its channels, as in "x-axis,1,2" above "second,Volt,Volt". */
static gboolean
is_named_by (const GtSurvey *survey, const GtRow *row, const GtRow *previous)
{
  return previous->end == row->start && previous->n_cells == row->n_cells && row->n_cells > 1
         && previous->first_kind == GT_CELL_TEXT && previous->counts[GT_CELL_EMPTY] == 0
         && row->end - row->start > 3 * row->n_cells
         && classify_words (survey, row).n_units == row->n_cells;
}

/* Rows of dashes underline the names in aligned text and in Markdown. Between other delimiters, a
 * few dashes may stand for a missing value. */
static gboolean
is_rule (const GtTable *table, const GtRow *row)
{
  const gchar delimiter = table->dialect.delimiter;
  const gssize least = delimiter == GT_BLANKS || delimiter == '|' ? 3 : 4;
  gssize longest = 0;

  GT_FOR_EACH_CELL (cell, i, &table->dialect, row->start)
    {
      for (const gchar *c = cell.start; c < cell.end; c++)
        if (*c == '\0' || strchr ("-=_:+", *c) == NULL)
          return FALSE;
      longest = MAX (longest, cell.end - cell.start);
    }
  return longest >= least;
}

/* Whether a row that is neither a header nor surely a record is a note: "Samples,100", "Label," or
 * a title. */
static gboolean
is_note (const GtSurvey *survey, const GtRow *row)
{
  if (row->counts[GT_CELL_NUMBER] > 0 || !gt_row_is_as_wide (row, &survey->model))
    return TRUE;
  return gt_row_is_text (row) && !survey->has_text_columns && starts_with_key (survey->table, row)
         && classify_words (survey, row).n_placeholders == 0;
}

/* Gives the header, whose start is NULL if there is none. @limit is set to the first row that is
 * surely data. */
static GtRow
find_header (const GtSurvey *survey, const gchar **limit)
{
  const GtTable *table = survey->table;
  GtRow header = { 0 }, previous = { 0 };
  gboolean has_notes = FALSE;

  *limit = survey->model.start;
  GT_FOR_EACH_ROW (row, table, table->sample.start, survey->model.start)
    {
      gboolean is_headed = gt_row_is_text (&previous) && previous.n_cells == row.n_cells;

      if (!gt_row_is_text (&row) && is_record (survey, &row, &header, is_headed))
        {
          *limit = row.start;
          break;
        }
      if (is_rule (table, &row))
        continue;
      if (!can_be_header (survey, &row))
        has_notes |= is_note (survey, &row);
      else
        {
          /* In a double-spaced file a blank line sets nothing apart. */
          gboolean is_apart =
              has_notes
              || (row.start != previous.end && gt_find_line_end (row.end, *limit) != row.end)
              || (row.start != previous.end && row.end == *limit);

          if (header.start == NULL || replaces (survey, &row, &header, is_apart))
            {
              header =
                  header.start == NULL && is_named_by (survey, &row, &previous) ? previous : row;
              has_notes = FALSE;
            }
        }
      previous = row;
    }
  return header;
}

/* Whether the row has no words. It is then more likely data with another delimiter than a title. */
static gboolean
is_only_figures (const GtRow *row)
{
  for (const gchar *c = row->start; c < row->end; c++)
    if ((g_ascii_isalpha (*c) && g_ascii_tolower (*c) != 'e') || (guchar) *c >= 0x80)
      return FALSE;
  return row->first_kind != GT_CELL_EMPTY;
}

/* Whether a row above a table that has no header may be data. "Samples,100" is a note if its
 * width is another. */
static gboolean
can_be_data (const GtSurvey *survey, const GtRow *row)
{
  const GtDialect *dialect = &survey->table->dialect;

  if (gt_row_is_text (row))
    return FALSE;
  if (row->first_kind == GT_CELL_NUMBER && dialect->delimiter != GT_BLANKS)
    return TRUE;
  return gt_row_is_as_wide (row, &survey->model) || is_only_figures (row)
         || (dialect->settings->pad_rows && row->first_kind != GT_CELL_EMPTY);
}

GtPreamble
gt_pass_preamble (const GtSurvey *survey, GtTable *table)
{
  const gchar *limit;
  GtPreamble self = { .header = find_header (survey, &limit) };

  if (self.header.start != NULL)
    {
      table->data = self.header.end;
      return self;
    }
  GT_FOR_EACH_ROW (row, table, table->sample.start, limit)
    {
      if (can_be_data (survey, &row))
        break;
      self.above = row;
      table->data = row.end;
    }
  return self;
}

void
gt_pass_units (const GtSurvey *survey, GtTable *table, const GtRow *header)
{
  const guint n_given = table->dialect.settings->unit_rows;
  guint n_passed = 0;

  GT_FOR_EACH_ROW (row, table, header->end,
                   n_given > 0 ? table->dialect.text.end : table->sample.end)
    {
      if (!is_rule (table, &row))
        {
          if (n_given > 0 ? n_passed == n_given : !gt_row_is_surely_units (survey, &row))
            break;
          /* Between blanks, a row that leaves some out doesn't say which. */
          if (n_passed++ == 0
              && (table->dialect.delimiter != GT_BLANKS || row.n_cells == header->n_cells))
            table->units = row.start;
        }
      table->data = row.end;
    }
}
