/* Whether a first row of numbers names the columns, as years, wavelengths and the 0, 1, 2 of
 * pandas do. This library writes every float with a decimal mark or an exponent and no cell empty,
 * so a table of its own never has whole numbers above fractions, and is never in doubt. */

#include "io/formats/csv/survey.h"

#include <math.h>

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
  gint64 value = 0, before = 0;

  *self = (Series){ 0, G_MAXINT64, G_MININT64, TRUE, TRUE, TRUE };
  GT_FOR_EACH_CELL (cell, i, &below->table->dialect, row->start)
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

/* Whether the first column goes on from @first in even steps, as a column of times does. */
static gboolean
starts_even_steps (const GtTable *table, const GtRow *first)
{
  gdouble values[3] = { 0 };
  gsize n_values = 0;

  GT_FOR_SAMPLED_ROWS (row, table, first->start)
    {
      GtCell cell = gt_first_cell (&table->dialect, row);

      if (!gt_cell_get_real (&cell, &table->dialect, &values[n_values]))
        break;
      if (++n_values == G_N_ELEMENTS (values))
        return fabs (values[2] - 2 * values[1] + values[0]) < 1e-4 * fabs (values[1] - values[0]);
    }
  return FALSE;
}

/* Programs that quote all text and no number write names as "2018" or "400.5". A number with a
 * decimal comma is in quotes for that alone. */
static gboolean
is_quoted_as_text (const GtSurvey *below, const GtRow *first)
{
  gboolean has_numbers = FALSE;

  GT_FOR_CELLS (cell, i, &below->table->dialect, first->start, GT_SURVEYED_COLUMNS)
    {
      if (!cell.is_quoted || below->columns[i].n_quoted > 0
          || memchr (cell.start, ',', cell.end - cell.start) != NULL)
        return FALSE;
      has_numbers |= below->columns[i].n_numbers > 0;
    }
  return has_numbers;
}

/* How many rows the first column counts below @first, from wherever it starts, as the index of
 * pandas does; or 0 if it holds anything else. */
static gint64
measure_index (const GtTable *table, const GtRow *first)
{
  gint64 n_rows = 0, before = 0, index = 0;

  GT_FOR_SAMPLED_ROWS (row, table, first->end)
    {
      GtCell cell = gt_first_cell (&table->dialect, row);

      if (!gt_cell_get_integer (&cell, &index) || (n_rows++ > 0 && index - 1 != before))
        return 0;
      before = index;
    }
  return n_rows;
}

/* Beside an empty corner, numbers of any kind may be names: a lone one if labels or an index are
 * below the corner, and several if anything is. */
static gboolean
has_corner (const GtSurvey *below, const GtRow *first)
{
  return first->first_filled == 1 && gt_row_count_filled (first) == first->n_cells - 1
         && (gt_survey_is_text (below, 0) || measure_index (below->table, first) > 0
             || (first->n_cells > 2 && below->columns[0].n_numbers > 0));
}

/* Whether true or false stands above numbers, as when pandas heads a table of counts with
 * False,True. */
static gboolean
has_truth_above_numbers (const GtSurvey *below, const GtRow *first)
{
  const GtDialect *dialect = &below->table->dialect;
  gboolean has_any = FALSE;

  GT_FOR_CELLS (cell, i, dialect, first->start, GT_SURVEYED_COLUMNS)
    if (gt_cell_is_truth (&cell, dialect))
      {
        if (below->columns[i].n_truths > 0)
          return FALSE;
        has_any |= below->columns[i].n_numbers > 0;
      }
  return has_any;
}

gboolean
gt_row_may_be_names (const GtSurvey *below, const GtRow *first)
{
  gboolean has_fractions = FALSE, has_integers = FALSE, has_float_column = FALSE;
  gboolean has_truths = FALSE, has_other_than_years = FALSE, is_ordered, is_dense;
  /* Text, or an empty corner above a column that is filled. */
  gboolean has_labels =
      below->has_text_columns || (first->first_filled == 1 && below->columns[0].n_numbers > 0);
  GTensorDataType *cell_type = below->table->dialect.settings->cell_type;
  Series series;

  if (is_quoted_as_text (below, first) || has_corner (below, first)
      || has_truth_above_numbers (below, first))
    return TRUE;
  if (!read_series (below, first, &series))
    return FALSE;
  for (gint64 i = first->first_filled; i < MIN (first->end_filled, GT_SURVEYED_COLUMNS); i++)
    {
      const GtColumnSurvey *column = &below->columns[i];

      has_fractions |= column->n_numbers > column->n_integers;
      has_other_than_years |= column->n_numbers > column->n_years;
      has_integers |= column->n_integers > 0;
      has_truths |= column->n_truths > 0 && column->n_numbers == 0;
      has_float_column |= column->n_numbers > 0 && column->n_integers == 0;
    }
  /* If the cells are to be integers, a fraction is the fault, and reading names it. */
  if (cell_type != NULL && !gt_type_is (gt_type_of (cell_type), GT_INEXACT))
    has_fractions = has_float_column = FALSE;

  /* Below 0,1 the steps may be those of a column 1, 2, 3 or 0.1, 0.2. But pandas would write 1.0
   * among fractions, and so a column that has both 0.5 and 1 is no work of its. */
  if (starts_even_steps (below->table, first)
      && (!series.counts
          || (below->columns[0].n_integers > 0
              && below->columns[0].n_integers < below->columns[0].n_numbers)))
    return FALSE;
  if (series.counts)
    return has_float_column || has_labels || has_truths;
  /* One year is a value in "Ann,1990" above "Bob,1985", and beside a date above dates. */
  if (series.least >= GT_FIRST_YEAR && series.greatest <= GT_LAST_YEAR)
    return series.n_numbers > 1 ? has_fractions || has_labels
                                : has_float_column
                                      || (below->has_text_columns && has_other_than_years
                                          && !gt_row_has_label (below, first));
  if (series.n_numbers == 1 || !has_fractions)
    return FALSE;

  /* Any others must stand out: by numbering the columns, as 1,2,3 and 2,0,1 do; or by being in
   * order, and the only whole numbers or the largest. */
  is_ordered = series.rises || series.falls;
  is_dense = series.n_numbers > 2 && series.least >= 0 && series.least <= 1
             && series.greatest - series.least == series.n_numbers - 1;
  if (is_dense && has_float_column && (series.rises || !has_integers))
    return TRUE;
  return is_ordered
         && ((!has_integers && (series.rises || series.n_numbers > 2))
             || (gdouble) series.least > below->largest);
}

gboolean
gt_row_is_pandas_header (const GtSurvey *below, const GtRow *first)
{
  Series series;

  return first->first_filled == 1 && read_series (below, first, &series) && series.counts
         && series.n_numbers == first->n_cells - 1
         && (gt_survey_is_text (below, 0) || measure_index (below->table, first) > 0);
}

/* "2024-01", "2024-01-31" or "2nd". Unlike "25%" and "400nm", these are no amounts. */
static gboolean
is_period (const GtCell *cell)
{
  static const gchar *const endings[] = { "st", "nd", "rd", "th" };
  guint64 number = 0;
  const gchar *rest = gt_scan_digits (cell->start, cell->end, &number);
  const gssize length = cell->end - rest;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (rest > cell->start && length == 2 && memcmp (rest, endings[i], 2) == 0)
      return TRUE;
  if (number < GT_FIRST_YEAR || number > GT_LAST_YEAR || (length != 3 && length != 6))
    return FALSE;
  for (gssize i = 0; i < length; i++)
    if (i % 3 == 0 ? rest[i] != '-' : !gt_is_digit (rest[i]))
      return FALSE;
  return TRUE;
}

gboolean
gt_row_is_periods (const GtSurvey *below, const GtRow *first)
{
  GT_FOR_EACH_CELL (cell, i, &below->table->dialect, first->start)
    if (i >= first->first_filled && i < first->end_filled
        && (!is_period (&cell) || (i < GT_SURVEYED_COLUMNS && below->columns[i].n_words > 0)))
      return FALSE;
  return gt_row_count_filled (first) > 1 && !gt_row_has_repeats (below, first);
}
