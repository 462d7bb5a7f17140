/* Headers of several rows. pandas writes a row for each level of its columns' names, and then
 * one for the name of its index:
 *
 *   ,pb,pb        ,pb,cd
 *   ,mean,std     year,2020,2020
 *   site,,        site,,
 *
 * "site,," may as well be a record with no values, and "year,2020,2020" one with values. */

#include "io/formats/csv/survey.h"

/* Whether @row may be the top level: it has an empty corner, or a name over several columns. */
static gboolean
may_be_top (const GtSurvey *survey, const GtRow *row)
{
  return row->first_filled > 0 || gt_row_has_repeats (survey, row);
}

/* Whether @row fills only the cells below the corner of @top. */
static gboolean
may_name_index (const GtRow *row, const GtRow *top)
{
  return gt_row_is_text (row) && row->end_filled < top->end_filled
         && row->end_filled <= MAX (top->first_filled, 1);
}

static gboolean
has_fraction (const GtTable *table, const GtRow *row)
{
  GT_FOR_EACH_CELL (cell, i, &table->dialect, row->start)
    if (gt_cell_get_kind (&cell, &table->dialect) == GT_CELL_NUMBER
        && !gt_cell_get_integer (&cell, &(gint64){ 0 }))
      return TRUE;
  return FALSE;
}

/* Whether @first, the row below the header, may be a level whose names are numbers. */
static gboolean
may_be_lower_level (const GtSurvey *survey, const GtRow *header, const GtRow *first)
{
  const GtTable *table = survey->table;
  gboolean has_repeats = gt_row_has_repeats (survey, header);
  GtRow next;

  if (header->end != first->start || !may_be_top (survey, header))
    return FALSE;
  if (has_repeats && header->first_filled > 0 && gt_survey_is_text (survey, 0))
    return TRUE;
  /* If the next row were a record with no values, pandas would have written 2020 as 2020.0. */
  return first->counts[GT_CELL_NUMBER] > 0
         && gt_find_row (table, first->end, table->sample.end, &next)
         && may_name_index (&next, header) && (has_repeats || !has_fraction (table, first));
}

gboolean
gt_row_may_be_level (const GtSurvey *survey, const GtRow *header, const GtRow *first)
{
  const GtTable *table = survey->table;

  GT_FOR_EACH_ROW (top, table, table->sample.start, MIN (first->start, table->sample.end))
    if (top.end_filled == header->end_filled && may_name_index (first, &top)
        && may_be_top (survey, &top)
        && gt_skip_to_row (&table->dialect, top.end, first->start) < first->start)
      return TRUE;
  return may_be_lower_level (survey, header, first);
}
