/* Settling where the header, the data and its columns are, and refusing a top that can be read in
 * two ways. */

#include "io/formats/csv/survey.h"
#include "io/formats/csv/words.h"

/* Whether the first column is text, as pandas and R write the labels of rows. R's are in quotes
 * even if they are digits, and so is the empty name above them. An index of plain numbers can't
 * be told from data, and is read. */
static gboolean
starts_with_labels (const GtTable *table, const GtRow *header, const gchar *row)
{
  const GtDialect *dialect = &table->dialect;
  gboolean has_any = FALSE;

  while (row < table->sample.end)
    {
      GtCursor cursor = { row, FALSE };
      GtCell label, next;

      if (!gt_next_cell (dialect, &cursor, &label) || !gt_next_cell (dialect, &cursor, &next))
        return FALSE;
      if (header->start[0] == '"' && label.is_quoted && !next.is_quoted
          && memchr (label.start, ',', label.end - label.start) == NULL)
        has_any = TRUE;
      else if (gt_cell_get_kind (&label, dialect) == GT_CELL_NUMBER)
        return FALSE;
      else
        has_any |=
            gt_cell_get_kind (&label, dialect) > GT_CELL_NUMBER && !gt_cell_is_placeholder (&label);
      row = gt_table_next_row (table, cursor, table->sample.end);
    }
  return has_any;
}

/* Rows such as 1,5 or 1 200 are two numbers, unless something speaks for one: a single name right
 * above, or a zero that no number is written with. */
static gboolean
may_be_one_column (const GtTable *table, const GtRow *above, const GtRow *first)
{
  const GtDialect *dialect = &table->dialect;
  gboolean is_hinted = above->end == first->start && above->n_cells == 1;

  if (!table->is_delimiter_guessed || first->n_cells < 2
      || (dialect->delimiter == ',' && dialect->mark != 0))
    return FALSE;
  GT_FOR_EACH_ROW (row, table, first->start, table->sample.end)
    {
      GtCell line = { row.start, gt_find_line_end (row.start, row.end), FALSE };
      const gchar *cut = memchr (line.start, dialect->delimiter, line.end - line.start);

      if (gt_cell_get_kind (&line, dialect) != GT_CELL_NUMBER)
        return FALSE;
      if (cut != NULL)
        is_hinted |= (line.end - cut > 2 && cut[1] == '0' && gt_is_digit (cut[2]))
                     || (cut - line.start == 2 && memcmp (line.start, "-0", 2) == 0);
    }
  return is_hinted;
}

/* For a table in which no header was found: fails if the number of its columns is in doubt. */
static gboolean
check_width (GtCall *call, const GtTable *table, const GtRow *above, const GtRow *first)
{
  const GtDialect *dialect = &table->dialect;

  if (may_be_one_column (table, above, first))
    return gt_fail (call, FORMAT,
                    "%s: the rows are ambiguous: each may be one number or several; set the option "
                    "delimiter or decimal_mark",
                    GT_PLACE (dialect, first->start, 0));
  /* A title has spaces, and one after each of its commas. */
  if (above->end == first->start && gt_row_is_text (above) && gt_row_count_words (above) > 1
      && dialect->delimiter != GT_BLANKS
      && memmem (above->start, above->end - above->start, ", ", 2) == NULL)
    return gt_fail (call, FORMAT,
                    "%s: the header has %" G_GINT64_FORMAT
                    " names, but the next row has %" G_GINT64_FORMAT
                    " cells; the option skip_lines passes over it",
                    GT_PLACE (dialect, above->start, MIN (above->end_filled, first->n_cells)),
                    above->end_filled, first->n_cells);
  return TRUE;
}

/* With no header every row is data, so titles above @row have to be skipped as well. */
static gboolean
refuse_top_row (GtCall *call, const GtTable *table, const GtRow *row, gint64 column)
{
  const GtDialect *dialect = &table->dialect;
  gboolean has_titles = gt_skip_to_row (dialect, table->sample.start, row->start) < row->start;

  return gt_fail (call, FORMAT,
                  "%s: the row is ambiguous: it may be data or the names of the columns; set the "
                  "option header_row to present or absent%s%s",
                  GT_PLACE (dialect, row->start, column),
                  has_titles ? ", and the option skip_lines to pass the lines above" : "",
                  gt_row_is_text (row) ? "; the option missing_values reads words as NaN" : "");
}

static gboolean
is_commented_header (const GtTable *table, const gchar *names, const GtRow *first, GtRow *row)
{
  if (names == NULL || names[0] == '`')
    return FALSE;
  *row = gt_describe_row (table, names);
  if (row->n_cells == 1 && memchr (names + 1, ' ', MAX (row->end - names - 1, 0)) != NULL)
    return FALSE;
  return gt_row_is_text (row) && row->end <= first->start && row->n_cells == first->n_cells
         && row->first_filled == 0;
}

/* Takes the names from the comment whose words start at @words. */
static void
set_commented_header (GtTable *table, const gchar *words)
{
  table->header = words;
  if (table->dialect.settings->comment == NULL && (words[-1] == '#' || words[-1] == '%'))
    table->header_sign = words - 1;
}

/* numpy.savetxt puts the names in a comment, which one with units may follow. */
static void
find_commented_header (const GtSurvey *survey, GtTable *table, const GtRow *first)
{
  const gchar *last = NULL, *before = NULL;
  GtRow row, upper;

  for (const gchar *line = table->data; line < first->start;
       line = gt_next_line (line, first->start))
    {
      before = last;
      last = gt_find_comment (&table->dialect, line);
    }
  if (!is_commented_header (table, last, first, &row))
    return;
  if (gt_row_is_units (survey, &row) && row.end - row.start > 2 * row.n_cells + 1
      && is_commented_header (table, before, first, &upper))
    {
      table->units = last;
      set_commented_header (table, before);
    }
  else
    set_commented_header (table, last);
}

/* Whether @row has the first name that the option columns asks for, which makes it the header. */
static gboolean
is_named_in_options (const GtTable *table, const GtRow *row)
{
  gchar **names = table->dialect.settings->columns_by_name;
  gsize length = names != NULL ? strlen (names[0]) : 0;

  if (length == 0)
    return FALSE;
  GT_FOR_EACH_CELL (cell, i, &table->dialect, row->start)
    if ((gsize) (cell.end - cell.start) == length && memcmp (cell.start, names[0], length) == 0)
      return TRUE;
  return FALSE;
}

/* For a table with no row of text that names all of its columns. It may yet find a @header. */
static gboolean
settle_first_row (GtCall *call, GtSurvey *survey, GtTable *table, const GtRow *above, GtRow *header)
{
  GTensorHeaderRow choice = table->dialect.settings->header_row;
  gboolean starts_with_text = gt_survey_is_text (survey, 0), is_padded;
  GtRow first;

  if (!gt_find_row (table, table->data, table->dialect.text.end, &first))
    return TRUE;
  if (!check_width (call, table, above, &first))
    return FALSE;
  if (choice == GTENSOR_HEADER_ROW_AUTO && survey->model.start != NULL)
    find_commented_header (survey, table, &first);
  if (table->header != NULL)
    return TRUE;

  gt_survey_columns (survey, first.end);
  is_padded = gt_row_is_text (above) && above->n_cells == first.n_cells && first.first_filled == 0;
  if (choice == GTENSOR_HEADER_ROW_PRESENT || survey->model.start == NULL
      || is_named_in_options (table, &first) || gt_row_is_pandas_header (survey, &first)
      || gt_row_is_periods (survey, &first))
    *header = first;
  else if (gt_row_may_be_names (survey, &first))
    return refuse_top_row (call, table, &first, 0);
  /* "a,," names the first column of three, unless it may be a record with a label and no values. */
  else if (is_padded && starts_with_text)
    return gt_fail (call, FORMAT,
                    "%s: the row is ambiguous: it may be a title, or a record with no values; set "
                    "the option skip_lines, or the option header_row to absent",
                    GT_PLACE (&table->dialect, above->start, 0));
  else if (is_padded && above->end == first.start)
    *header = *above;
  return TRUE;
}

static void
set_columns (GtTable *table, const GtRow *header, const GtRow *first)
{
  table->n_cells = first->n_cells;
  table->first_column = first->first_filled;
  table->end_column = first->end_filled > 0 ? first->end_filled : first->n_cells;
  /* A comment names every column. */
  if (table->header != NULL && header->start == NULL)
    {
      table->first_column = 0;
      table->end_column =
          MAX (table->end_column, gt_describe_row (table, table->header).end_filled);
    }
  if (header->start == NULL)
    return;

  table->header = header->start;
  table->header_column = gt_row_is_short_header (header, first);
  table->first_column = MIN (table->first_column, header->first_filled);
  table->end_column = MAX (table->end_column, header->end_filled + table->header_column);
  table->n_cells = MAX (table->n_cells, table->end_column);
  table->has_labels =
      table->dialect.settings->n_columns == 0 && table->dialect.settings->columns_by_name == NULL
      && (table->header_column == 1
          || (header->first_filled == 1 && starts_with_labels (table, header, table->first_row)));
  if (table->has_labels)
    table->first_column = 1;
}

/* A word above a column of numbers marks a header or units. Reading refuses one in a column that it
 * reads, and this does in the others. @survey is of the rows below. */
static gboolean
check_unread_cells (GtCall *call, const GtSurvey *survey, const GtRow *first)
{
  const GtTable *table = survey->table;
  const GtDialect *dialect = &table->dialect;

  GT_FOR_CELLS (cell, i, dialect, first->start, GT_SURVEYED_COLUMNS)
    {
      if (gt_table_wants (table, i) || survey->columns[i].n_numbers == 0
          || survey->columns[i].n_words > 0 || gt_cell_get_kind (&cell, dialect) != GT_CELL_TEXT
          || gt_cell_is_placeholder (&cell))
        continue;
      if (table->header == NULL)
        return refuse_top_row (call, table, first, i);
      if (gt_row_is_text (first) || gt_cell_is_unit (&cell))
        return gt_fail (call, FORMAT, "%s: %s " GT_BELOW_HEADER, GT_PLACE (dialect, cell.start, i),
                        gt_format_cell (&cell).text);
    }
  return TRUE;
}

/* Between blanks, the #1 of "2.5 3 #1" may be a comment or a cell. It is in doubt if all rows would
 * be as wide with it, unless a header names just the cells before it. */
static gboolean
check_trailing_comments (GtCall *call, const GtTable *table, const GtRow *first)
{
  const gchar *sign = memchr (first->start, '#', first->end - first->start);
  GtCsvSettings settings = *table->dialect.settings;
  GtTable plain = *table;
  gint64 n_cells;

  /* A comment after the first number hides the blanks from the search for a delimiter. */
  if (settings.comment != NULL || sign == NULL || sign + 1 == first->end
      || g_ascii_isspace (sign[1])
      || (table->dialect.delimiter != GT_BLANKS
          && (first->n_cells > 1 || !table->is_delimiter_guessed)))
    return TRUE;
  settings.comment = (gchar *) "";
  plain.dialect.settings = &settings;
  plain.dialect.delimiter = GT_BLANKS;
  n_cells = gt_describe_row (&plain, first->start).n_cells;
  if (n_cells <= first->n_cells
      || (table->header != NULL
          && gt_describe_row (&plain, table->header).n_cells + table->header_column
                 == first->n_cells))
    return TRUE;
  GT_FOR_EACH_ROW (row, table, first->end, table->sample.end)
    if (gt_describe_row (&plain, row.start).n_cells != n_cells)
      return TRUE;
  return gt_fail (call, FORMAT,
                  "%s: the sign # is ambiguous: it may start a comment or a cell; set the option "
                  "comment to that sign, or to nothing",
                  GT_PLACE (&table->dialect, sign, first->n_cells));
}

/* The first row has been taken for the header, so that the names of a table of text can be
 * listed. */
static gboolean
refuse_text (GtCall *call, GtTable *table, const GtRow *header)
{
  const GtDialect *dialect = &table->dialect;
  const gchar *next = gt_next_line (header->start, dialect->text.end);
  gboolean has_comments = next < dialect->text.end && gt_find_comment (dialect, next) != NULL;

  table->has_text_columns = header->n_cells > 1;
  return gt_fail (call, FORMAT, "%s: this is text, and no row of numbers follows; %s",
                  GT_PLACE (dialect, header->start, header->first_filled),
                  has_comments ? "if the next line is no comment, set the option comment to nothing"
                               : "for a header with no rows, set the option header_row");
}

gboolean
gt_table_find_layout (GtCall *call, GtTable *self)
{
  const GtDialect *dialect = &self->dialect;
  const GTensorHeaderRow choice = dialect->settings->header_row;
  GtPreamble top = { 0 };
  GtSurvey survey;
  GtRow first;

  gt_survey_init (&survey, self);
  self->data = self->sample.start;
  if (survey.model.start != NULL && choice != GTENSOR_HEADER_ROW_ABSENT)
    top = gt_pass_preamble (&survey, self);
  if (top.header.start != NULL && choice == GTENSOR_HEADER_ROW_AUTO
      && !is_named_in_options (self, &top.header) && gt_row_may_be_record (&survey, &top.header))
    return refuse_top_row (call, self, &top.header, 0);
  if (top.header.start == NULL && choice != GTENSOR_HEADER_ROW_ABSENT
      && !settle_first_row (call, &survey, self, &top.above, &top.header))
    return FALSE;
  if (top.header.start != NULL)
    {
      self->data = top.header.end;
      gt_pass_units (&survey, self, &top.header);
    }

  /* A header with no rows is an empty table, as wide as that. */
  first = top.header;
  self->first_row = gt_skip_to_row (dialect, self->data, dialect->text.end);
  if (!gt_find_row (self, self->first_row, dialect->text.end, &first) && first.start == NULL)
    return gt_fail (call, FORMAT, "%s: the text ends without a row of numbers",
                    GT_PLACE (dialect, dialect->text.end, 0));
  set_columns (self, &top.header, &first);
  if (survey.model.start == NULL && choice == GTENSOR_HEADER_ROW_AUTO)
    return refuse_text (call, self, &top.header);
  if (!check_trailing_comments (call, self, &first))
    return FALSE;

  gt_survey_columns (&survey, self->first_row);
  for (gint i = 0; i < GT_SURVEYED_COLUMNS; i++)
    {
      self->has_numbers[i] = survey.columns[i].n_numbers > 0;
      self->has_text_columns |= i >= self->has_labels && gt_survey_is_text (&survey, i);
    }
  self->starts_with_number = survey.columns[0].n_numbers > 0 && survey.columns[0].n_words == 0;
  self->is_first_row_text = self->header != NULL && gt_row_is_text (&first);
  if (top.header.start != NULL && choice == GTENSOR_HEADER_ROW_AUTO
      && gt_row_may_be_level (&survey, &top.header, &first))
    return gt_fail (call, FORMAT,
                    "%s: the row is ambiguous: it may be a record, or part of a header of several "
                    "rows; set the option unit_rows to pass over it, or the option header_row to "
                    "present to read it",
                    GT_PLACE (dialect, first.start, 0));
  if (!gt_table_choose_by_name (call, self))
    return FALSE;
  if (self->chosen == NULL || choice == GTENSOR_HEADER_ROW_ABSENT || first.start != self->first_row)
    return TRUE;
  gt_survey_columns (&survey, first.end);
  return check_unread_cells (call, &survey, &first);
}
