/* Words the errors in rows, and finds the two kinds of line that are refused as ambiguous: a
 * comment that may be a record, and a last row that may be a total. */

#include "io/formats/csv/row-errors.h"

#include "io/formats/csv/words.h"

/* What a comment would hold if it were a row. */
typedef struct
{
  gint64 n_cells;
  /* In a column that is read: a number; or what a record may have for one, such as "12 mg" or
   * ND. */
  gboolean has_number;
  gboolean has_value;
} Uncommented;

static Uncommented
uncomment (const GtTable *table, GtTextSpan line)
{
  GtCsvSettings settings = *table->dialect.settings;
  GtDialect plain = table->dialect;
  GtCursor cursor = { line.start, FALSE };
  Uncommented self = { 0 };
  GtCell cell;

  settings.comment = (gchar *) "";
  plain.settings = &settings;
  plain.text.end = line.end;
  for (; gt_next_cell (&plain, &cursor, &cell); self.n_cells++)
    if (gt_table_wants (table, self.n_cells) && !gt_cell_is_empty (&cell))
      {
        GtCellKind kind = gt_cell_get_kind (&cell, &plain);

        self.has_number |= kind == GT_CELL_NUMBER;
        self.has_value |=
            kind != GT_CELL_TEXT || gt_cell_is_placeholder (&cell) || gt_cell_is_dash (&cell);
      }
  return self;
}

/* Whether @words, which follow the sign, make a label such as "#12" or "# 12". */
static gboolean
is_numbered (const GtDialect *dialect, GtTextSpan words)
{
  const gchar *digits = words.start + (*words.start == ' ');
  const gchar *after = gt_scan_digits (digits, words.end, &(guint64){ 0 });

  return after > digits && after < words.end && *after == dialect->delimiter;
}

/* Whether the first cell of @line is the run of # that a spreadsheet shows for a number that is too
 * wide. Between blanks, "## Notes" is a comment. */
static gboolean
starts_with_overflow (const GtDialect *dialect, GtTextSpan line)
{
  const gchar *c = line.start;
  gsize n_signs = 0;

  for (; c < line.end && (*c == '#' || *c == ' '); c++)
    n_signs += *c == '#';
  return n_signs > 1 && (c == line.end || *c == dialect->delimiter);
}

gboolean
gt_comment_may_be_record (const GtTable *self, const gchar *line)
{
  const GtDialect *dialect = &self->dialect;
  const gchar *words = gt_find_comment (dialect, line), *end;
  gboolean is_spaced, is_prose, is_among_rows, looks_like_record;
  Uncommented row;

  if (dialect->settings->comment != NULL || words == self->units)
    return FALSE;
  end = gt_find_line_end (words, dialect->text.end);
  is_spaced = words < end && g_ascii_isspace (*words);
  if (words == end || *words == '`'
      || (is_spaced && (self->starts_with_number || gt_table_wants (self, 0))))
    return FALSE;

  row = uncomment (self, (GtTextSpan){ line, end });
  is_among_rows = line > self->first_row || (self->header != NULL && self->header < self->data);
  /* At the top, a run of # is a rule if it borders other comments or the header. */
  if (starts_with_overflow (dialect, (GtTextSpan){ line, end }) && row.n_cells >= self->end_column
      && row.n_cells <= self->n_cells
      && (is_among_rows
          || (line == self->sample.start
              && gt_next_line (end, dialect->text.end) == self->first_row)))
    return TRUE;
  /* A first column that is read holds numbers, so only a line that is just like a row is in doubt.
   * Above the table, one such as "#gain,2" is a note. */
  if (gt_table_wants (self, 0))
    return row.n_cells >= MAX (self->end_column, 2) && row.n_cells <= self->n_cells
           && ((row.has_number && is_among_rows)
               || is_numbered (dialect, (GtTextSpan){ words, end }));
  /* Prose has a space after its sign, and after its commas. */
  is_prose = is_spaced && memmem (words, end - words, ", ", 2) != NULL;
  looks_like_record = row.has_number || (row.has_value && !is_prose)
                      || is_numbered (dialect, (GtTextSpan){ words, end });
  if (looks_like_record)
    return dialect->settings->pad_rows
           || (row.n_cells >= self->end_column && row.n_cells <= self->n_cells + 1);
  /* Words alone are a header if they stand above the data, and there is no other. */
  return !is_spaced && row.n_cells >= MAX (self->end_column, 2) && row.n_cells <= self->n_cells
         && is_among_rows;
}

/* The start of the last line that is a row. */
static const gchar *
find_last_row (const GtTable *table)
{
  const gchar *line = table->dialect.text.end;

  while (line > table->first_row)
    {
      for (line--; line > table->first_row && !gt_is_line_end (line[-1]);)
        line--;
      if (gt_classify_line (&table->dialect, line) == GT_LINE_ROW)
        break;
    }
  return line;
}

gboolean
gt_table_check_last_row (GtCall *call, const GtTable *self, gint64 n_rows)
{
  const GtDialect *dialect = &self->dialect;

  if (dialect->settings->max_rows > 0 || n_rows < 3 || (self->chosen == NULL && !self->has_labels))
    return TRUE;
  GT_FOR_EACH_CELL (cell, i, dialect, find_last_row (self))
    if (gt_cell_is_total (&cell) && !gt_table_wants (self, i))
      return gt_fail (
          call, FORMAT,
          "%s: the row %s is ambiguous: it may be a record or the sum of the others; set "
          "the option max_rows to %" G_GINT64_FORMAT " to read it, or to one less",
          GT_PLACE (dialect, cell.start, i), gt_format_cell (&cell).text, n_rows);
    else if (!gt_cell_is_empty (&cell))
      break;
  return TRUE;
}

static void
report_bad_cell (GtCall *call, const GtTable *table, const GtRowError *error, GtType type)
{
  const GtDialect *dialect = &table->dialect;
  const GtText place = gt_format_place (dialect, error->cell.start, error->column),
               cell = gt_format_cell (&error->cell);
  gboolean is_in_first_row =
      error->cell.start <= gt_find_line_end (table->first_row, dialect->text.end);

  if (error->parsed == GT_OUT_OF_RANGE)
    gt_report (call, GTENSOR_ERROR_OVERFLOW, "%s: %s is out of range for %s", place.text, cell.text,
               gt_type_name (type));
  else if (gt_cell_is_missing (&error->cell, dialect))
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: the value is missing, and %s has no NaN; set the option cell_type to a "
               "floating-point type",
               place.text, gt_type_name (type));
  else if (gt_cell_is_number (&error->cell, dialect, dialect->mark))
    gt_report (call, GTENSOR_ERROR_FORMAT, "%s: %s isn't a value of %s; see the option cell_type",
               place.text, cell.text, gt_type_name (type));
  else if (gt_cell_get_kind (&error->cell, dialect) == GT_CELL_NUMBER)
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: %s isn't a number where the decimal mark is '%c'; see the option decimal_mark",
               place.text, cell.text, dialect->mark);
  else if (is_in_first_row && table->is_first_row_text
           && (table->chosen != NULL || !table->has_text_columns))
    gt_report (call, GTENSOR_ERROR_FORMAT, "%s: %s " GT_BELOW_HEADER, place.text, cell.text);
  else
    gt_report (call, GTENSOR_ERROR_FORMAT, "%s: %s isn't a number; the option %s can pass over it",
               place.text, cell.text,
               !is_in_first_row        ? "missing_values, columns or max_rows"
               : table->header != NULL ? "columns, missing_values, unit_rows or skip_lines"
                                       : "header_row, skip_lines, columns or missing_values");
}

void
gt_table_report (
    GtCall *call, const GtTable *self, const GtRowError *error, GtType type, gint64 min_cells)
{
  const GtDialect *dialect = &self->dialect;
  const GtText place = gt_format_place (dialect, error->cell.start, error->column),
               cell = gt_format_cell (&error->cell);
  const gchar *remedy = dialect->delimiter == ',' && self->n_cells <= 2
                            ? "see the options decimal_mark, delimiter, pad_rows and skip_lines"
                            : "see the options pad_rows, skip_lines and max_rows";

  switch (error->kind)
    {
    case GT_SHORT_ROW:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: the row ends after %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " cells; %s",
                 place.text, error->column, min_cells, remedy);
      break;
    case GT_LONG_ROW:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: the row has more cells than the first row's %" G_GINT64_FORMAT "; %s",
                 place.text, self->n_cells, remedy);
      break;
    case GT_LONG_INTEGER:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: f64 would round %s, and no integer type holds every cell; set the option "
                 "cell_type to f64 to round it, or read it apart with the option columns",
                 place.text, cell.text);
      break;
    case GT_EMPTY_ROW:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: the empty row is ambiguous: it may be a record with no values, or a gap; set "
                 "the option keep_empty_rows to true or false",
                 place.text);
      break;
    case GT_DOUBTFUL_COMMENT:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: the line %s is ambiguous: it may be a comment or a record; set the option "
                 "comment to its sign, or to nothing",
                 place.text, cell.text);
      break;
    case GT_NUMBER_AS_LABEL:
      gt_report (call, GTENSOR_ERROR_FORMAT,
                 "%s: the column is ambiguous: it starts with labels, but %s is a number; set the "
                 "option columns or missing_values",
                 place.text, cell.text);
      break;
    default:
      report_bad_cell (call, self, error, type);
    }
}
