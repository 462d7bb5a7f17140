#pragma once

/* Column names to and from cells. One that a spreadsheet would run as a formula, or that could be
 * taken for data, is written after an apostrophe, which reading takes off again. */

#include "io/formats/csv/cells.h"

gchar *gt_cell_to_name (const GtCell *cell, const GtDialect *dialect);
void gt_append_name (GString *line, const gchar *name, const GtDialect *dialect);

/* Whether a spreadsheet would run a cell that starts with @text. */
gboolean gt_starts_formula (const gchar *text);
