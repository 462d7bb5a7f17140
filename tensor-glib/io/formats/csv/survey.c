/* Describes rows, finds the model row, counts the kinds of cell in each column, and recognises a
 * row of units. See survey.h. */

#include "io/formats/csv/survey.h"

#include "io/formats/csv/words.h"

#include <math.h>

#define SURVEYED_ROWS 32

/* This far below a row with numbers, no other table is looked for. */
#define MAX_NOTES_SIZE 65536

GtRow
gt_describe_row (const GtTable *table, const gchar *start)
{
  GtCursor cursor = { start, FALSE };
  GtRow row = { .start = start };
  GtCell cell;

  for (; gt_next_cell (&table->dialect, &cursor, &cell); row.n_cells++)
    {
      GtCellKind kind = gt_cell_get_kind (&cell, &table->dialect);

      row.counts[kind]++;
      row.n_quoted += cell.is_quoted;
      if (kind == GT_CELL_EMPTY)
        continue;
      if (row.end_filled == 0)
        {
          row.first_filled = row.n_cells;
          row.first_kind = kind;
        }
      row.end_filled = row.n_cells + 1;
    }
  row.end = gt_pass_line_end (cursor.at, table->dialect.text.end);
  return row;
}

gboolean
gt_find_row (const GtTable *table, const gchar *line, const gchar *limit, GtRow *row)
{
  line = gt_skip_to_row (&table->dialect, line, limit);
  if (line < limit)
    *row = gt_describe_row (table, line);
  return line < limit;
}

gboolean
gt_cell_get_integer (const GtCell *self, gint64 *value)
{
  gboolean is_negative = !gt_cell_is_empty (self) && *self->start == '-';
  const gchar *digits = self->start + is_negative;
  guint64 magnitude = 0;

  if (digits == self->end || gt_scan_digits (digits, self->end, &magnitude) != self->end)
    return FALSE;
  *value = self->end - digits < GT_NUMERAL_DIGITS ? (gint64) magnitude : G_MAXINT64;
  *value = is_negative ? -*value : *value;
  return TRUE;
}

static gboolean
has_spaced_comma (const GtRow *row)
{
  return row->start != NULL && memmem (row->start, row->end - row->start, ", ", 2) != NULL;
}

gboolean
gt_row_is_prose (const GtSurvey *survey, const GtRow *row)
{
  return survey->table->dialect.delimiter == ',' && row->n_quoted == 0 && has_spaced_comma (row)
         && !survey->is_spaced;
}

gboolean
gt_row_is_units (const GtSurvey *survey, const GtRow *row)
{
  const GtDialect *dialect = &survey->table->dialect;
  gint64 n_words = 0, n_units = 0, n_letters = 0, n_gaps = 0, n_nans = 0;
  gboolean has_sure_unit = FALSE, has_label = FALSE;

  GT_FOR_EACH_CELL (cell, i, dialect, row->start)
    {
      GtCellKind kind = gt_cell_get_kind (&cell, dialect);
      gboolean is_letter = cell.end - cell.start == 1 && g_ascii_isalpha (*cell.start);

      if (gt_cell_is_missing (&cell, dialect) && !gt_survey_is_text (survey, i))
        {
          n_gaps++;
          n_nans += kind != GT_CELL_EMPTY;
        }
      /* Records have T for a trace, M for missing, and H and L for high and low. */
      if (gt_cell_is_missing (&cell, dialect) || gt_cell_is_dash (&cell)
          || (is_letter && strchr ("TMHL", *cell.start) != NULL))
        continue;
      if (kind == GT_CELL_NUMBER || gt_cell_is_placeholder (&cell))
        return FALSE;
      if (gt_survey_is_text (survey, i) && kind != GT_CELL_NEAR_NUMBER)
        {
          has_label |= survey->columns[i].n_dates == 0 && !gt_cell_is_unit (&cell);
          continue;
        }
      n_words++;
      if (gt_cell_is_unit (&cell))
        {
          n_units++;
          n_letters += is_letter;
          has_sure_unit |= !gt_cell_may_be_name (&cell);
        }
      else if (kind == GT_CELL_NEAR_NUMBER)
        return FALSE;
    }
  /* "A," and "Mg,NA" may be records with a label and no value. */
  if (n_units <= (n_letters == n_units ? n_gaps : n_nans))
    return FALSE;
  /* Only a sure unit vouches for words that aren't known: "Ann,A" is a record, "year,rain"
   * names. */
  return has_sure_unit ? 3 * n_units >= n_words : n_units == n_words && !has_label;
}

/* One of the bits of GtColumnSurvey's initials. */
static guint
classify_initial (const GtCell *cell)
{
  gunichar initial = g_utf8_get_char_validated (cell->start, cell->end - cell->start);

  return g_unichar_isupper (initial) ? 1 : g_unichar_islower (initial) ? 2 : 4;
}

gboolean
gt_row_is_surely_units (const GtSurvey *survey, const GtRow *row)
{
  gboolean has_evidence = FALSE, is_past_labels = FALSE;

  if (!gt_row_is_units (survey, row))
    return FALSE;
  GT_FOR_EACH_CELL (cell, i, &survey->table->dialect, row->start)
    if (!gt_survey_is_text (survey, i))
      has_evidence |= gt_cell_is_unit (&cell) && !gt_cell_is_capital (&cell);
    else if (!is_past_labels)
      {
        is_past_labels = TRUE;
        /* A record would have a date here, and a row of units has none. */
        if (survey->columns[i].n_dates == survey->columns[i].n_words
            || gt_cell_is_unit_of_text (&cell))
          has_evidence = TRUE;
        else if (!gt_cell_is_empty (&cell) && !gt_cell_is_dash (&cell)
                 && (survey->columns[i].initials & classify_initial (&cell)) != 0)
          return FALSE;
      }
  return has_evidence;
}

/* Rows in a run that have both numbers and words: records with a column of text, or notes such as
 * "Samples,100". */
typedef struct
{
  GtRow first;
  gint64 n_rows;
  gint64 end_filled;
  /* A row of text as wide as they are is right above. */
  gboolean is_headed;
  /* Text has followed them; and it looks like the header of another table. */
  gboolean is_interrupted;
  gboolean is_ended;
} Run;

static gboolean
is_title (const GtSurvey *self, const Run *run)
{
  if (run->is_headed || run->n_rows > 1)
    return FALSE;
  return self->table->dialect.delimiter == GT_BLANKS || has_spaced_comma (&run->first);
}

/* Whether @run was only notes, now that @row with numbers and words has come. */
static gboolean
was_only_notes (const GtSurvey *self, const Run *run, const GtRow *row)
{
  if (run->n_rows == 0)
    return TRUE;
  if (row->n_cells == run->first.n_cells)
    return run->is_ended;
  return run->is_interrupted && (row->n_cells > run->first.n_cells || !run->is_headed);
}

/* The first row of numbers alone, or if a column is of text, the first of the run that isn't notes.
 * Without any number it is a row that comes near, so that the error names a cell. */
static GtRow
find_model (const GtSurvey *self)
{
  const GtTable *table = self->table;
  GtRow previous = { 0 }, near = { 0 };
  Run run = { 0 };

  GT_FOR_EACH_ROW (row, table, table->sample.start, table->sample.end)
    {
      if (gt_row_count_words (&row) == 0 && row.first_kind != GT_CELL_EMPTY)
        {
          gboolean is_footer = row.n_cells < run.first.end_filled;
          /* As "NA,70" does below "M,80". */
          gboolean lacks_label = row.n_cells == run.first.n_cells
                                 && row.counts[GT_CELL_NUMBER] <= run.first.counts[GT_CELL_NUMBER];

          return (is_footer || lacks_label) && !run.is_interrupted && !is_title (self, &run)
                     ? run.first
                     : row;
        }
      if (row.counts[GT_CELL_NUMBER] > 0)
        {
          if (was_only_notes (self, &run, &row))
            run = (Run){ row, .is_headed = gt_row_is_text (&previous)
                                           && gt_row_is_as_wide (&previous, &row) };
          run.n_rows++;
          run.end_filled = MAX (run.end_filled, row.end_filled);
          run.is_interrupted = run.is_ended = FALSE;
          if (row.start - run.first.start > MAX_NOTES_SIZE)
            break;
        }
      else if (gt_row_is_text (&row))
        {
          run.is_interrupted = TRUE;
          run.is_ended |= row.end_filled > run.end_filled || row.start != previous.end
                          || (gt_row_is_text (&previous) && gt_row_is_units (self, &row));
        }
      if (row.counts[GT_CELL_NEAR_NUMBER] > 0
          && (row.n_cells != near.n_cells || (gt_row_is_text (&near) && !gt_row_is_text (&row))))
        near = row;
      previous = row;
    }
  return run.n_rows > 0 ? run.first : near;
}

gboolean
gt_cell_get_real (const GtCell *self, const GtDialect *dialect, gdouble *value)
{
  gboolean expects_comma = dialect->delimiter == ';';

  return gt_cell_parse (self, dialect, expects_comma ? ',' : '.', GT_F64, value) == GT_PARSED
         || gt_cell_parse (self, dialect, expects_comma ? '.' : ',', GT_F64, value) == GT_PARSED;
}

gboolean
gt_cell_is_truth (const GtCell *self, const GtDialect *dialect)
{
  return gt_cell_get_kind (self, dialect) == GT_CELL_KEYWORD
         && g_ascii_tolower (self->end[-1]) == 'e' && !gt_cell_is_missing (self, dialect);
}

static void
survey_cell (GtSurvey *self, GtColumnSurvey *column, const GtCell *cell)
{
  const GtDialect *dialect = &self->table->dialect;
  GtCellKind kind = gt_cell_get_kind (cell, dialect);
  gdouble value = 0;

  if (kind == GT_CELL_NUMBER)
    {
      gint64 integer = 0;

      column->n_numbers++;
      column->n_integers += gt_cell_get_integer (cell, &integer);
      column->n_years += integer >= GT_FIRST_YEAR && integer <= GT_LAST_YEAR;
      column->n_quoted += cell->is_quoted;
      if (gt_cell_get_real (cell, dialect, &value))
        self->largest = MAX (self->largest, fabs (value));
    }
  else if (kind == GT_CELL_KEYWORD)
    column->n_truths += gt_cell_is_truth (cell, dialect);
  /* The only text that is also a word for NaN is Na, which is more likely a label. */
  else if (kind > GT_CELL_NUMBER && !gt_cell_is_dash (cell)
           && (!gt_cell_is_placeholder (cell) || gt_cell_is_missing (cell, dialect)))
    {
      column->n_words++;
      column->n_dates += kind == GT_CELL_NEAR_NUMBER;
      column->initials |= classify_initial (cell);
    }
}

void
gt_survey_columns (GtSurvey *self, const gchar *line)
{
  const GtTable *table = self->table;
  const gchar *row = gt_skip_to_row (&table->dialect, line, table->sample.end);
  guint64 most = table->dialect.settings->max_rows;

  memset (self->columns, 0, sizeof self->columns);
  self->largest = 0;
  most = most > 0 ? MIN (most, SURVEYED_ROWS) : SURVEYED_ROWS;
  for (guint64 n_rows = 0; row < table->sample.end && n_rows < most; n_rows++)
    {
      GtCursor cursor = { row, FALSE };
      GtCell cell;

      for (gint i = 0; i < GT_SURVEYED_COLUMNS && gt_next_cell (&table->dialect, &cursor, &cell);
           i++)
        survey_cell (self, &self->columns[i], &cell);
      row = gt_table_next_row (table, cursor, table->sample.end);
    }
  self->has_text_columns = FALSE;
  for (gint i = 0; i < GT_SURVEYED_COLUMNS; i++)
    self->has_text_columns |= gt_survey_is_text (self, i);
}

void
gt_survey_init (GtSurvey *self, const GtTable *table)
{
  *self = (GtSurvey){ .table = table };
  self->model = find_model (self);
  if (self->model.start == NULL)
    return;
  self->model_label = gt_first_cell (&table->dialect, self->model.start);
  self->is_spaced = has_spaced_comma (&self->model);
  gt_survey_columns (self, self->model.start);
}
