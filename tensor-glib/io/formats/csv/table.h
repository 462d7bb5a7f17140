#pragma once

/* The steps of reading a table, in their order. Take this file:
 *
 *   Run 7;;
 *   day;pb;cd
 *   ;mg/L;mg/L
 *   1;0,5;2,25
 *
 *   dialect.c     scores each possible delimiter on a sample from the top, and chooses ;
 *   survey.c      finds a row that is surely data (the last), and notes what each column holds
 *   preamble.c    takes "Run 7" for a title, the next row for the header, and the third for units
 *   layout.c      settles the columns, or refuses a top that could be read in two ways
 *   dialect.c     sees from 0,5 that the decimal mark is a comma
 *   rows.c        parses every row into the tensor [[1, 0.5, 2.25]]
 *   heading.c     copies the title, the names and the units into strings
 *
 * Only the first steps guess. rows.c checks every cell against what they chose, so a wrong guess
 * gives an error, and never wrong numbers. */

#include "core/tensor.h"
#include "io/formats/catalog.h"
#include "io/formats/csv/cells.h"

/* Columns past these are taken to hold numbers. */
#define GT_SURVEYED_COLUMNS 256

typedef struct
{
  GtDialect dialect;
  GtTextSpan sample;
  /* The delimiter is neither given nor declared by the file. */
  gboolean is_delimiter_guessed;

  /* From each column that the options choose to its place among them, or NULL for all. */
  GHashTable *chosen;

  /* The start of the names, or NULL; and the column that the first of them is over. */
  const gchar *header;
  gint64 header_column;
  /* If the header is a comment, its sign, which may be the start of the first name; or NULL. */
  const gchar *header_sign;
  /* The start of the units, or NULL. */
  const gchar *units;
  /* The line after the header and whatever else is above the numbers. */
  const gchar *data;
  /* The first line from there on that has a value, or the end of the text. */
  const gchar *first_row;
  /* The first row is below a header, and has words and no numbers. */
  gboolean is_first_row_text;

  /* A column besides that of the labels holds text. */
  gboolean has_text_columns;
  /* What the first rows show: the columns with any number, and that the first has no words. */
  guint8 has_numbers[GT_SURVEYED_COLUMNS];
  gboolean starts_with_number;

  /* The first column holds the labels of the rows, and isn't read. */
  gboolean has_labels;
  /* The columns around this range are empty and unnamed, as far as is known. */
  gint64 first_column;
  gint64 end_column;
  /* The cells of the first row. No row may fill more. */
  gint64 n_cells;
} GtTable;

/* Ends a message about a word in the row below the header. */
#define GT_BELOW_HEADER                                                                            \
  "isn't a number, and its row may be a record, units, or the header below a title; set the "      \
  "option missing_values, unit_rows or skip_lines"

/* Sets the delimiter and mark that the options give, and leaves the others 0. */
gboolean gt_dialect_init (GtCall *call, GtDialect *self, const GtCsvSettings *settings);

/* Sets the sample and the delimiter. */
void gt_table_find_delimiter (GtTable *self);

/* Finds the header, the data and the columns. */
gboolean gt_table_find_layout (GtCall *call, GtTable *self);

/* Sets the chosen columns, if the options give names. */
gboolean gt_table_choose_by_name (GtCall *call, GtTable *self);

gboolean gt_table_find_decimal_mark (GtCall *call, GtTable *self);

/* Parses the rows. It widens the table's range of columns if later rows fill more of them. */
GTensor *gt_table_read (GtCall *call, GtTable *self);

/* Copies the names, units and titles, for a tensor of @width columns. */
void gt_table_read_heading (GtCall *call, const GtTable *self, gint64 width, GtHeading *heading);

/* Whether the options and labels leave @column to be read. */
static inline gboolean
gt_table_wants (const GtTable *self, gint64 column)
{
  return self->chosen != NULL ? g_hash_table_contains (self->chosen, GSIZE_TO_POINTER (column))
                              : column >= self->has_labels;
}

/* The start of the row after the one that @cursor is in, or @limit or later if there is none. */
static inline const gchar *
gt_table_next_row (const GtTable *self, GtCursor cursor, const gchar *limit)
{
  GtCell cell;

  while (gt_next_cell (&self->dialect, &cursor, &cell))
    continue;
  return gt_skip_to_row (&self->dialect, gt_pass_line_end (cursor.at, self->dialect.text.end),
                         limit);
}

/* Loops over the starts of the rows from the line at @from on, as far as the end of the sample. */
#define GT_FOR_SAMPLED_ROWS(row, table, from)                                                      \
  for (const gchar *row = gt_skip_to_row (&(table)->dialect, from, (table)->sample.end);           \
       (row) < (table)->sample.end;                                                                \
       (row) = gt_table_next_row (table, (GtCursor){ row, FALSE }, (table)->sample.end))
