#pragma once

/* Statistics of the rows at the top of a table, from which its layout is guessed.
 *
 * The "model" is the first row that is surely data. The rows above it are told apart by how they
 * differ from it, and from the columns below it. The survey ignores which columns the options
 * choose, so that a file has the same header however it is read. */

#include "io/formats/csv/table.h"

#define GT_FIRST_YEAR 1800
#define GT_LAST_YEAR 2200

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
  gint64 counts[GT_N_CELL_KINDS];
  /* The kind of the first cell that isn't empty. */
  GtCellKind first_kind;
} GtRow;

/* What one column holds in the first rows of data. */
typedef struct
{
  gint n_numbers;
  /* The numbers that are written with digits alone. */
  gint n_integers;
  /* The integers that may be years. */
  gint n_years;
  /* The numbers that are in quotes, and the cells that say true or false. */
  gint n_quoted;
  gint n_truths;
  /* Cells that are neither numbers nor placeholders for them, and those of them that are like
   * dates. */
  gint n_words;
  gint n_dates;
  /* A bit for each kind of character that those words start with: capitals, small letters,
   * others. */
  guint initials;
} GtColumnSurvey;

typedef struct
{
  const GtTable *table;
  /* A row that is surely data, for the others to be measured against, and its first cell. */
  GtRow model;
  GtCell model_label;
  /* The model has a space after a comma. */
  gboolean is_spaced;
  GtColumnSurvey columns[GT_SURVEYED_COLUMNS];
  gboolean has_text_columns;
  /* The greatest magnitude in those columns. */
  gdouble largest;
} GtSurvey;

/* What stands above the data. */
typedef struct
{
  GtRow header;
  /* The last row that was passed over, if there is no header. */
  GtRow above;
} GtPreamble;

GtRow gt_describe_row (const GtTable *table, const gchar *start);

/* The first row from the line at @line on, if it starts before @limit. */
gboolean gt_find_row (const GtTable *table, const gchar *line, const gchar *limit, GtRow *row);

#define GT_FOR_EACH_ROW(row, table, from, limit)                                                   \
  for (GtRow row = { .end = (from) }; gt_find_row (table, row.end, limit, &row);)

/* Finds the model, and surveys the columns from there on. */
void gt_survey_init (GtSurvey *self, const GtTable *table);

/* Surveys the columns again, from the line at @line on. */
void gt_survey_columns (GtSurvey *self, const gchar *line);

/* Parses a cell that is only digits, perhaps after a minus sign. */
gboolean gt_cell_get_integer (const GtCell *self, gint64 *value);

/* Parses a cell with either decimal mark, since the table's isn't known yet. */
gboolean gt_cell_get_real (const GtCell *self, const GtDialect *dialect, gdouble *value);

/* Whether the cell is the word true or false. */
gboolean gt_cell_is_truth (const GtCell *self, const GtDialect *dialect);

/* Whether the row is a sentence that its commas have cut into cells. */
gboolean gt_row_is_prose (const GtSurvey *survey, const GtRow *row);

/* Whether the row's words are known units. The second also rules out that the row is a record. */
gboolean gt_row_is_units (const GtSurvey *survey, const GtRow *row);
gboolean gt_row_is_surely_units (const GtSurvey *survey, const GtRow *row);

/* Whether a cell is like those of its column of text: a date above dates, or S1 above S2. */
gboolean gt_row_has_label (const GtSurvey *survey, const GtRow *row);

/* Whether two neighbouring cells are the same. */
gboolean gt_row_has_repeats (const GtSurvey *survey, const GtRow *row);

/* Finds the header, and moves the table's data past it and what stands above it. */
GtPreamble gt_pass_preamble (const GtSurvey *survey, GtTable *table);

/* Moves the table's data past the rows of units and the rules that are below @header. */
void gt_pass_units (const GtSurvey *survey, GtTable *table, const GtRow *header);

/* Whether a row that has been taken for the header may as well be a record without numbers. */
gboolean gt_row_may_be_record (const GtSurvey *survey, const GtRow *row);

/* Whether @first, which is to be the first row of data, may as well be a lower row of the
 * header. */
gboolean gt_row_may_be_level (const GtSurvey *survey, const GtRow *header, const GtRow *first);

/* These take a survey of the rows below @first, the first row of a table with no header. They
 * tell whether its numbers may name the columns, and whether they surely do. */
gboolean gt_row_may_be_names (const GtSurvey *below, const GtRow *first);
gboolean gt_row_is_pandas_header (const GtSurvey *below, const GtRow *first);
gboolean gt_row_is_periods (const GtSurvey *below, const GtRow *first);

static inline gint64
gt_row_count_words (const GtRow *row)
{
  return row->counts[GT_CELL_TEXT] + row->counts[GT_CELL_NEAR_NUMBER];
}

static inline gint64
gt_row_count_filled (const GtRow *row)
{
  return row->n_cells - row->counts[GT_CELL_EMPTY];
}

static inline gboolean
gt_row_is_text (const GtRow *row)
{
  return row->counts[GT_CELL_TEXT] > 0 && row->counts[GT_CELL_NUMBER] == 0;
}

static inline gboolean
gt_row_is_as_wide (const GtRow *row, const GtRow *model)
{
  return row->n_cells >= model->end_filled && row->end_filled <= model->n_cells;
}

/* R's write.table quotes the names, and puts none over the quoted labels. */
static inline gboolean
gt_row_is_short_header (const GtRow *row, const GtRow *model)
{
  return row->n_cells == model->n_cells - 1 && row->n_quoted == row->n_cells
         && model->start[0] == '"' && model->n_quoted < model->n_cells;
}

static inline gboolean
gt_survey_is_text (const GtSurvey *self, gint64 column)
{
  return column < GT_SURVEYED_COLUMNS
         && self->columns[column].n_words > self->columns[column].n_numbers;
}
