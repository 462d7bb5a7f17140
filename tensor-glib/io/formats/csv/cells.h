#pragma once

/* The tokenizer, which cuts text into lines and cells (cells.c), and the meaning of one cell
 * (values.c). */

#include "core/numeral.h"
#include "io/formats/csv/encoding.h"
#include "io/formats/csv/settings.h"

/* The delimiter that stands for any run of spaces and tabs. */
#define GT_BLANKS ' '

/* A file's text, and how its cells are written. */
typedef struct
{
  /* All of the file. */
  GtTextSpan text;
  const GtCsvSettings *settings;
  gchar delimiter;
  /* The decimal mark, or 0 until it is known. */
  gchar mark;
} GtDialect;

/* The text of a cell, without its quotes and padding. A quote inside is still doubled. */
typedef struct
{
  const gchar *start;
  const gchar *end;
  gboolean is_quoted;
} GtCell;

/* A place in a row: the start of its next cell, or once it @is_done, the end of its last line. */
typedef struct
{
  const gchar *at;
  gboolean is_done;
} GtCursor;

typedef enum
{
  GT_CELL_EMPTY,
  /* A value that could also be a name, such as NA, true or inf. */
  GT_CELL_KEYWORD,
  GT_CELL_NUMBER,
  /* Such as "12 kg", "1.2.3", "?" or "#DIV/0!": more likely spoilt data than a name. */
  GT_CELL_NEAR_NUMBER,
  GT_CELL_TEXT,
  GT_N_CELL_KINDS
} GtCellKind;

typedef enum
{
  GT_LINE_BLANK,
  /* Delimiters, with nothing between them. */
  GT_LINE_EMPTY_ROW,
  GT_LINE_COMMENT,
  GT_LINE_ROW,
} GtLineKind;

static inline gboolean
gt_is_line_end (gchar c)
{
  return c == '\n' || c == '\r';
}

static inline gboolean
gt_cell_is_empty (const GtCell *self)
{
  return self->start == self->end;
}

/* Gives the start of the next line. @c is at a line end, or at the end of the text. */
static inline const gchar *
gt_pass_line_end (const gchar *c, const gchar *end)
{
  if (c == end)
    return c;
  return c + 1 + (*c == '\r' && c + 1 < end && c[1] == '\n');
}

const gchar *gt_find_line_end (const gchar *c, const gchar *end);
const gchar *gt_next_line (const gchar *c, const gchar *end);

/* The number of the line that @at is in, from 1. */
gint64 gt_count_line (GtTextSpan text, const gchar *at);

/* "line 3, column 2", for a message. @column counts from 0 here and from 1 there. */
GtText gt_format_place (const GtDialect *dialect, const gchar *at, gint64 column);

#define GT_PLACE(dialect, at, column) (gt_format_place (dialect, at, column).text)

/* The words of the comment that fills the line at @line, or NULL if that is no comment. */
const gchar *gt_find_comment (const GtDialect *dialect, const gchar *line);

GtLineKind gt_classify_line (const GtDialect *dialect, const gchar *line);

/* Passes over comments and empty rows, from the start of a line to @limit at most. */
const gchar *gt_skip_to_row (const GtDialect *dialect, const gchar *c, const gchar *limit);

/* Gives the cell at @cursor and moves past it. FALSE once the row has no more. */
gboolean gt_next_cell (const GtDialect *dialect, GtCursor *cursor, GtCell *cell);

/* The first cell of the row that starts at @row. */
static inline GtCell
gt_first_cell (const GtDialect *dialect, const gchar *row)
{
  GtCell cell;

  gt_next_cell (dialect, &(GtCursor){ row, FALSE }, &cell);
  return cell;
}

/* Loops over up to @most cells of the row that starts at @row, and declares each as @cell and its
 * @column, from 0. The two outer loops run once, and only declare variables of other types. */
#define GT_FOR_CELLS(cell, column, dialect, row, most)                                             \
  for (GtCursor cursor_ = { row, FALSE }, *once_ = &cursor_; once_ != NULL; once_ = NULL)          \
    for (GtCell cell; once_ != NULL; once_ = NULL)                                                 \
      for (gint64 column = 0; (column) < (most) && gt_next_cell (dialect, &cursor_, &(cell));      \
           (column)++)

#define GT_FOR_EACH_CELL(cell, column, dialect, row)                                               \
  GT_FOR_CELLS (cell, column, dialect, row, G_MAXINT64)

/* The cell's text, quoted for a message. */
GtText gt_format_cell (const GtCell *self);

/* Whether the cell is empty or a word such as NA. Once the decimal mark is known, this includes the
 * numbers in the option missing_values, however they are written. */
gboolean gt_cell_is_missing (const GtCell *self, const GtDialect *dialect);

/* Reads a cell that isn't missing, with @mark in place of the dialect's. */
GtParsed gt_cell_parse (
    const GtCell *self, const GtDialect *dialect, gchar mark, GtType type, gpointer element);

/* Whether the cell is a whole number, written with no mark or exponent, that f64 would round. */
gboolean gt_cell_is_long_integer (const GtCell *self, const GtDialect *dialect);

/* Whether the cell parses as a real or a complex number with the decimal @mark. */
gboolean gt_cell_is_number (const GtCell *self, const GtDialect *dialect, gchar mark);

/* For this, a cell is a number if it parses with either decimal mark. */
GtCellKind gt_cell_get_kind (const GtCell *self, const GtDialect *dialect);

/* The length of the Unicode space at @c, or 0. */
gint gt_measure_wide_space (const gchar *c, const gchar *end);

/* Whether a cell that starts with # is what a spreadsheet shows in place of a value. */
gboolean gt_cell_is_spreadsheet_error (const GtCell *self);
