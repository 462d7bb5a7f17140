/* Whether a first row of whole numbers names the columns, as years, wavelengths and the 0, 1, 2 of
 * pandas do. This library writes every float with a decimal mark or an exponent and no cell empty,
 * so a table of its own never has whole numbers above fractions, and is never in doubt. */

#include "io/csv/survey.h"

#define FIRST_YEAR 1800
#define LAST_YEAR 2200

/* The numbers of a row, if all are whole. */
typedef struct
{
  gint64 n_numbers;
  gint64 least;
  gint64 greatest;
  gboolean rises;
  gboolean falls;
  /* They run 0, 1, 2, apart from any columns of text. */
  gboolean counts;
} Series;

static gboolean
read_series (const GtSurvey *below, const GtRow *row, Series *self)
{
  GtCursor cursor = { row->start, FALSE };
  gint64 value = 0, before = 0;
  GtCell cell;

  *self = (Series){ 0, G_MAXINT64, G_MININT64, TRUE, TRUE, TRUE };
  for (gint64 i = 0; gt_next_cell (&below->table->dialect, &cursor, &cell); i++)
    {
      if (i < row->first_filled || i >= row->end_filled)
        continue;
      if (!gt_cell_get_integer (&cell, &value))
        {
          if (gt_survey_is_text (below, i))
            continue;
          return FALSE;
        }
      self->rises &= self->n_numbers == 0 || value > before;
      self->falls &= self->n_numbers == 0 || value < before;
      self->counts &= value == i - row->first_filled;
      self->least = MIN (self->least, value);
      self->greatest = MAX (self->greatest, value);
      self->n_numbers++;
      before = value;
    }
  return self->n_numbers > 0;
}

gboolean
gt_row_may_be_names (const GtSurvey *below, const GtRow *first)
{
  gboolean has_fractions = FALSE, has_integers = FALSE, has_float_column = FALSE;
  /* Text, or an empty corner above a column that is filled. */
  gboolean has_labels =
      below->has_text_columns || (first->first_filled == 1 && below->columns[0].n_numbers > 0);
  GTensorDataType *cell_type = below->table->dialect.settings->cell_type;
  Series series;

  if (!read_series (below, first, &series) || !(series.rises || series.falls))
    return FALSE;
  for (gint64 i = first->first_filled; i < MIN (first->end_filled, GT_SURVEYED_COLUMNS); i++)
    {
      const GtColumnSurvey *column = &below->columns[i];

      has_fractions |= column->n_numbers > column->n_integers;
      has_integers |= column->n_integers > 0;
      has_float_column |= column->n_numbers > 0 && column->n_integers == 0;
    }
  /* If the cells are to be integers, a fraction is the fault, and reading names it. */
  if (cell_type != NULL && !gt_type_is (gt_type_of (cell_type), GT_INEXACT))
    has_fractions = has_float_column = FALSE;

  if (series.counts)
    return has_float_column || has_labels;
  if (series.least >= FIRST_YEAR && series.greatest <= LAST_YEAR)
    return series.n_numbers > 1 ? has_fractions || has_labels : has_float_column;
  if (series.n_numbers == 1 || !has_fractions)
    return FALSE;
  /* Any others must stand out: by being the only whole numbers, or by their size. */
  return (!has_integers && (series.rises || series.n_numbers > 2))
         || (gdouble) series.least > below->largest;
}

gboolean
gt_row_is_pandas_header (const GtSurvey *below, const GtRow *first)
{
  const GtTable *table = below->table;
  gint64 n_rows = 0, before = 0, index = 0;
  Series series;

  if (first->first_filled != 1 || !read_series (below, first, &series) || !series.counts
      || series.n_numbers != first->n_cells - 1)
    return FALSE;
  if (gt_survey_is_text (below, 0))
    return TRUE;
  /* The index counts the rows, from wherever it starts. */
  for (const gchar *row = gt_skip_to_row (&table->dialect, first->end, table->sample.end);
       row < table->sample.end; n_rows++, before = index)
    {
      GtCursor cursor = { row, FALSE };
      GtCell cell;

      gt_next_cell (&table->dialect, &cursor, &cell);
      if (!gt_cell_get_integer (&cell, &index) || (n_rows > 0 && index - 1 != before))
        return FALSE;
      row = gt_table_next_row (table, cursor, table->sample.end);
    }
  return n_rows > 0;
}
