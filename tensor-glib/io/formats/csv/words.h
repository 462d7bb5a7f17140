#pragma once

/* The words that tell a row of units, and a record without numbers, from a header. A word that is
 * missing from these lists makes a file ambiguous, and so refused. */

#include "io/formats/csv/cells.h"

/* What people write where they have no number, such as "n.d.", "<LOD" or "****". Unlike NA, these
 * aren't read as NaN unasked, since some stand for a small or a large value. */
gboolean gt_cell_is_placeholder (const GtCell *self);

/* Whether the cell is a unit, such as "kg", "m/s^2", "Deg C" or "[mV]", or how a logger took the
 * value: "Smp", "Avg". */
gboolean gt_cell_is_unit (const GtCell *self);

/* A unit that is as likely something else: one letter, or a word such as "year" or "max". */
gboolean gt_cell_may_be_name (const GtCell *self);

/* "-" or a longer dash: no unit, or no value. */
gboolean gt_cell_is_dash (const GtCell *self);

/* The label of a row that sums up the others. */
gboolean gt_cell_is_total (const GtCell *self);

/* What a logger writes below a unit to say how it took the values, such as Smp or Avg. */
gboolean gt_cell_is_statistic (const GtCell *self);

/* One capital letter, in brackets or not. It may be a unit, a grade, or the code for a value
 * that is withheld, as "(D)" is. */
gboolean gt_cell_is_capital (const GtCell *self);

/* What a row of units has over a column of text, such as "Units" or "text". */
gboolean gt_cell_is_unit_of_text (const GtCell *self);
