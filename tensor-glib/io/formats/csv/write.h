#pragma once

/* Writing a table: its numbers (write.c), and the rows above them (write-heading.c). */

#include "io/formats/csv/cells.h"
#include "io/formats/format.h"

gboolean gt_csv_check (GtCall *call, const GtEntry *entry);
gboolean gt_csv_write (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor);

/* Writes the names and units that the dialect's settings have, if any. */
gboolean gt_csv_write_heading (GtCall *call, GtSink *sink, const GtDialect *dialect, gint64 width);
