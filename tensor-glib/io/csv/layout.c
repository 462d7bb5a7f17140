/* Telling the numbers from what stands above and beside them. A row that could be data is never
 * passed over: it is left for reading, which names the cell that is wrong with it. */

#include "io/csv/table.h"

typedef struct
{
  /* NULL for no row. */
  const gchar *start;
  /* The start of the next line. */
  const gchar *end;
  gint64 n_cells;
  /* The range from the first cell that isn't empty to the last. */
  gint64 first_filled;
  gint64 end_filled;
  gint64 n_quoted;
  /* These two are of the columns that are wanted. */
  gint64 counts[GT_N_CELL_KINDS];
  GtCellKind first_kind;
} Row;

static Row
describe (const GtTable *table, const gchar *start)
{
  GtCursor cursor = { start, FALSE };
  Row row = { .start = start };
  GtCell cell;

  for (; gt_next_cell (&table->dialect, &cursor, &cell); row.n_cells++)
    {
      GtCellKind kind = GT_CELL_EMPTY;

      if (gt_table_wants (table, row.n_cells))
        kind = gt_cell_get_kind (&cell, &table->dialect);
      row.counts[kind]++;
      row.n_quoted += cell.is_quoted;
      if (row.first_kind == GT_CELL_EMPTY)
        row.first_kind = kind;
      if (gt_cell_is_empty (&cell))
        continue;
      if (row.end_filled == 0)
        row.first_filled = row.n_cells;
      row.end_filled = row.n_cells + 1;
    }
  row.end = gt_pass_line_end (cursor.at, table->dialect.text.end);
  return row;
}

/* The first row from the line at @line on, if it starts before @limit. */
static gboolean
find_row (const GtTable *table, const gchar *line, const gchar *limit, Row *row)
{
  line = gt_skip_to_row (&table->dialect, line, limit, GT_KEEP_NONE);
  if (line < limit)
    *row = describe (table, line);
  return line < limit;
}

#define FOR_EACH_ROW(row, table, from, limit)                                                      \
  for (Row row = { .end = (from) }; find_row (table, row.end, limit, &row);)

static gint64
count_words (const Row *row)
{
  return row->counts[GT_CELL_TEXT] + row->counts[GT_CELL_NEAR_NUMBER];
}

static gboolean
is_text (const Row *row)
{
  return row->counts[GT_CELL_TEXT] > 0 && row->counts[GT_CELL_NUMBER] == 0;
}

static gboolean
is_numeric (const Row *row)
{
  return count_words (row) == 0 && row->first_kind != GT_CELL_EMPTY;
}

/* A row that is surely data, for the others to be measured against: the first of numbers alone, or
 * if a column is of text, the first that has numbers and is as wide as the last such. */
static Row
find_model (const GtTable *table)
{
  Row last = { 0 };

  FOR_EACH_ROW (row, table, table->sample.start, table->sample.end)
  {
    if (is_numeric (&row))
      return row;
    if (row.counts[GT_CELL_NUMBER] + row.counts[GT_CELL_NEAR_NUMBER] > 0
        && (row.n_cells != last.n_cells || (is_text (&last) && !is_text (&row))))
      last = row;
  }
  return last;
}

static gboolean
is_as_wide (const Row *row, const Row *model)
{
  return row->n_cells >= model->end_filled && row->end_filled <= model->n_cells;
}

/* R's write.table quotes the names, and puts none over the quoted labels. */
static gboolean
is_short_header (const Row *row, const Row *model)
{
  return row->n_cells == model->n_cells - 1 && row->n_quoted == row->n_cells
         && model->start[0] == '"' && model->n_quoted < model->n_cells;
}

static gboolean
can_be_header (const GtTable *table, const Row *row, const Row *model)
{
  gboolean is_title = row->end_filled == 1 && model->end_filled > 1;

  if (!is_text (row))
    return FALSE;
  return is_short_header (row, model)
         || (!is_title && (is_as_wide (row, model) || table->dialect.settings->pad_rows));
}

static gboolean
has_units (const GtTable *table, const Row *row)
{
  GtCursor cursor = { row->start, FALSE };
  GtCell cell;

  while (gt_next_cell (&table->dialect, &cursor, &cell))
    if (!gt_cell_is_empty (&cell)
        && (strchr ("([-=%", *cell.start) != NULL
            || (cell.end - cell.start <= 6
                && (memchr (cell.start, '/', cell.end - cell.start) != NULL
                    || memmem (cell.start, cell.end - cell.start, "°", 2) != NULL))))
      return TRUE;
  return FALSE;
}

/* Below a header, text beside a gap or a value is more likely a spoilt row than another header. */
static gboolean
is_spoilt (const GtTable *table, const Row *row, const Row *header)
{
  return header->start != NULL && row->start == header->end && is_as_wide (row, header)
         && row->counts[GT_CELL_TEXT] < header->counts[GT_CELL_TEXT] && !has_units (table, row);
}

/* The last row above @limit that can be, unless that gives the units of the one before. */
static Row
find_header (const GtTable *table, const Row *model, const gchar *limit)
{
  Row header = { 0 };

  FOR_EACH_ROW (row, table, table->sample.start, limit)
  if (can_be_header (table, &row, model) && !is_spoilt (table, &row, &header)
      && !(row.start == header.end && count_words (&row) <= count_words (&header)
           && has_units (table, &row)))
    header = row;
  return header;
}

/* As a row with another delimiter is, and no title. */
static gboolean
is_only_figures (const Row *row)
{
  for (const gchar *c = row->start; c < row->end; c++)
    if ((g_ascii_isalpha (*c) && g_ascii_tolower (*c) != 'e') || (guchar) *c >= 0x80)
      return FALSE;
  return row->first_kind != GT_CELL_EMPTY;
}

/* For a row above the model that has more than text. "Samples,100" is a note if the header is still
 * to come, or if there is none and its width is another. */
static gboolean
can_be_data (const GtTable *table, const Row *row, const Row *model, const Row *header)
{
  if (row->first_kind == GT_CELL_NUMBER && row->counts[GT_CELL_NUMBER] > count_words (row))
    return TRUE;
  if (header->start != NULL)
    return row->start > header->start;
  if (row->first_kind == GT_CELL_NUMBER && table->dialect.delimiter != GT_BLANKS)
    return TRUE;
  return is_as_wide (row, model) || is_only_figures (row)
         || (table->dialect.settings->pad_rows && row->first_kind != GT_CELL_EMPTY);
}

/* Sets where the data starts, and gives the last row above it. */
static Row
pass_preamble (GtTable *table, const Row *model, Row *header)
{
  Row above = { 0 };

  *header = find_header (table, model, model->start);
  FOR_EACH_ROW (row, table, table->sample.start, model->start)
  {
    if (is_text (&row) ? is_spoilt (table, &row, header) : can_be_data (table, &row, model, header))
      {
        *header = find_header (table, model, row.start);
        break;
      }
    above = row;
    table->data = row.end;
  }
  return above;
}

static gboolean
equals_integer (const GtCell *cell, gint64 value)
{
  guint64 digits = 0;

  return !gt_cell_is_empty (cell) && cell->end - cell->start < GT_NUMERAL_DIGITS
         && gt_scan_digits (cell->start, cell->end, &digits) == cell->end
         && (gint64) digits == value;
}

/* Whether the first column counts the rows, or is text, as pandas and R write their labels. */
static gboolean
starts_with_labels (const GtTable *table, const gchar *data)
{
  const GtDialect *dialect = &table->dialect;
  gboolean from_zero = TRUE, from_one = TRUE, is_words = TRUE;
  const gchar *row = gt_skip_to_row (dialect, data, table->sample.end, GT_KEEP_NONE);
  gint64 n_rows = 0;

  for (; row < table->sample.end; n_rows++)
    {
      GtCursor cursor = { row, FALSE };
      GtCell label, next;

      if (!gt_next_cell (dialect, &cursor, &label) || !gt_next_cell (dialect, &cursor, &next))
        return FALSE;
      from_zero &= equals_integer (&label, n_rows);
      from_one &= equals_integer (&label, n_rows + 1);
      is_words &= (label.is_quoted && !next.is_quoted)
                  || gt_cell_get_kind (&label, dialect) >= GT_CELL_NEAR_NUMBER;
      row = gt_table_next_row (table, cursor, table->sample.end);
    }
  return n_rows > 0 && (from_zero || from_one || is_words);
}

/* Whether its cells run 0, 1, 2 from its first: the names that pandas gives by default. */
static gboolean
counts_columns (const GtTable *table, const Row *row)
{
  GtCursor cursor = { row->start, FALSE };
  GtCell cell;

  for (gint64 i = -row->first_filled; gt_next_cell (&table->dialect, &cursor, &cell); i++)
    if (i >= 0 && !equals_integer (&cell, i))
      return FALSE;
  return TRUE;
}

static gboolean
has_only_fractions (const GtTable *table, const gchar *data)
{
  const gchar *row = gt_skip_to_row (&table->dialect, data, table->sample.end, GT_KEEP_NONE);
  gboolean has_any = FALSE;

  while (row < table->sample.end)
    {
      GtCursor cursor = { row, FALSE };
      GtCell cell;

      while (gt_next_cell (&table->dialect, &cursor, &cell))
        {
          const gchar *digits = cell.start + (!gt_cell_is_empty (&cell) && *cell.start == '-');

          if (digits < cell.end && gt_scan_digits (digits, cell.end, &(guint64){ 0 }) == cell.end)
            return FALSE;
          has_any |= digits < cell.end;
        }
      row = gt_table_next_row (table, cursor, table->sample.end);
    }
  return has_any;
}

/* Rows such as 1,5 or 1 200 are two numbers, unless something speaks for one: a single name right
 * above, or a zero that no number is written with. */
static gboolean
may_be_one_column (const GtTable *table, const Row *above, const Row *first)
{
  const GtDialect *dialect = &table->dialect;
  gboolean is_hinted = above->end == first->start && above->n_cells == 1;

  if (!table->is_delimiter_guessed || first->n_cells < 2
      || (dialect->delimiter == ',' && dialect->mark != 0))
    return FALSE;
  FOR_EACH_ROW (row, table, first->start, table->sample.end)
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

/* For a table in which no header was found. */
static gboolean
check_unambiguous (GtCall *call, const GtTable *table, const Row *above, const Row *first)
{
  const GtDialect *dialect = &table->dialect;

  if (may_be_one_column (table, above, first))
    return gt_fail (call, FORMAT,
                    "%s: the rows are ambiguous: each may be one number or several; set the option "
                    "delimiter or decimal_mark",
                    GT_PLACE (dialect, first->start, 0));
  /* A title has spaces, and one after each of its commas. */
  if (above->end == first->start && is_text (above) && count_words (above) > 1
      && dialect->delimiter != GT_BLANKS
      && memmem (above->start, above->end - above->start, ", ", 2) == NULL)
    return gt_fail (call, FORMAT,
                    "%s: the header has %" G_GINT64_FORMAT
                    " names, but the next row has %" G_GINT64_FORMAT
                    " cells; the option skip_lines passes over it",
                    GT_PLACE (dialect, above->start, MIN (above->end_filled, first->n_cells)),
                    above->end_filled, first->n_cells);
  if (dialect->settings->header_row == GTENSOR_HEADER_ROW_AUTO && first->n_cells > 2
      && first->first_filled == 0 && counts_columns (table, first)
      && has_only_fractions (table, first->end))
    return gt_fail (call, FORMAT,
                    "%s: the row is ambiguous: it may be data or the numbers of the columns; set "
                    "the option header_row",
                    GT_PLACE (dialect, first->start, 0));
  return TRUE;
}

/* numpy.savetxt puts the names in a comment. */
static const gchar *
find_commented_header (const GtTable *table, const Row *first)
{
  const gchar *line = table->data, *names = NULL;
  Row row;

  for (; line < first->start; line = gt_next_line (line, first->start))
    names = gt_find_comment (&table->dialect, line);
  if (names == NULL)
    return NULL;
  row = describe (table, names);
  if (row.n_cells == 1 && memchr (names + 1, ' ', MAX (row.end - names - 1, 0)) != NULL)
    return NULL;
  return is_text (&row) && row.end <= first->start && row.n_cells == first->n_cells
                 && row.first_filled == 0 && names[0] != '`'
             ? names
             : NULL;
}

static void
set_columns (GtTable *table, const Row *header, const Row *first)
{
  table->n_cells = first->n_cells;
  table->first_column = first->first_filled;
  table->end_column = first->end_filled > 0 ? first->end_filled : first->n_cells;
  if (header->start == NULL)
    return;

  table->header = header->start;
  table->header_column = is_short_header (header, first);
  table->first_column = MIN (table->first_column, header->first_filled);
  table->end_column = MAX (table->end_column, header->end_filled);
  table->n_cells = MAX (table->n_cells, table->end_column);
  table->has_labels =
      table->dialect.settings->n_columns == 0
      && (table->header_column == 1
          || (header->first_filled == 1 && starts_with_labels (table, first->start)));
  if (table->has_labels)
    table->first_column = 1;
}

/* Makes the first row the header. Without another, the table is empty and as wide as that. */
static void
promote (GtTable *table, Row *header, Row *first)
{
  *header = *first;
  table->data = header->end;
  find_row (table, table->data, table->dialect.text.end, first);
}

gboolean
gt_table_find_layout (GtCall *call, GtTable *self)
{
  const GtDialect *dialect = &self->dialect;
  GTensorHeaderRow choice = dialect->settings->header_row;
  Row model = find_model (self), header = { 0 }, above = { 0 }, first = { 0 };

  self->data = self->sample.start;
  if (model.start != NULL && choice != GTENSOR_HEADER_ROW_ABSENT)
    above = pass_preamble (self, &model, &header);
  if (gt_skip_to_row (dialect, self->data, dialect->text.end, GT_KEEP_NONE) == model.start)
    first = model;
  else if (!find_row (self, self->data, dialect->text.end, &first))
    return gt_fail (call, FORMAT, "%s: the text ends without a row of numbers",
                    GT_PLACE (dialect, dialect->text.end, 0));

  if (header.start == NULL && choice != GTENSOR_HEADER_ROW_ABSENT
      && !check_unambiguous (call, self, &above, &first))
    return FALSE;
  if (header.start == NULL
      && (choice == GTENSOR_HEADER_ROW_PRESENT
          || (choice == GTENSOR_HEADER_ROW_AUTO && first.first_filled == 1
              && counts_columns (self, &first) && starts_with_labels (self, first.end))))
    promote (self, &header, &first);
  else if (model.start == NULL && is_text (&first) && choice == GTENSOR_HEADER_ROW_AUTO)
    return gt_fail (call, FORMAT,
                    "%s: this is text, and no row of numbers follows; for a header with no rows, "
                    "set the option header_row",
                    GT_PLACE (dialect, first.start, first.first_filled));

  set_columns (self, &header, &first);
  if (header.start == NULL && choice == GTENSOR_HEADER_ROW_AUTO)
    self->header = find_commented_header (self, &first);
  return TRUE;
}
