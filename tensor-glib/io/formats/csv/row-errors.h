#pragma once

/* What can be wrong with a row. The threads that read rows only note an error; the first one in the
 * file is put into words afterwards. */

#include "io/formats/csv/table.h"

typedef enum
{
  GT_NO_ROW_ERROR,
  GT_BAD_CELL,
  /* An integer that f64 would round, when the options give no type. */
  GT_LONG_INTEGER,
  GT_SHORT_ROW,
  GT_LONG_ROW,
  /* A row of delimiters alone between two others. */
  GT_EMPTY_ROW,
  /* A comment that may be a record. */
  GT_DOUBTFUL_COMMENT,
  /* A number in the column of labels. */
  GT_NUMBER_AS_LABEL,
} GtRowErrorKind;

typedef struct
{
  GtRowErrorKind kind;
  /* For GT_BAD_CELL: why the cell didn't parse. */
  GtParsed parsed;
  GtCell cell;
  gint64 column;
} GtRowError;

/* Fails the call with a message for @error. The rows were read as @type, and must have
 * @min_cells. */
void gt_table_report (
    GtCall *call, const GtTable *self, const GtRowError *error, GtType type, gint64 min_cells);

/* Whether the comment at @line would be a record if its sign were part of a label, as in
 * "#1,2.5". */
gboolean gt_comment_may_be_record (const GtTable *self, const gchar *line);

/* Fails if the last row is labelled as a total, in a column that isn't read. */
gboolean gt_table_check_last_row (GtCall *call, const GtTable *self, gint64 n_rows);
