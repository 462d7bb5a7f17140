#pragma once

/* The first half of scheduling: which values are kept in memory, and which belong to the band. */

#include "ir/typed-graph.h"

typedef struct
{
  gboolean is_kept;
  gboolean is_in_band;
} GtPlacement;

/* How many leading axes make the rows of the typed graph's band; 0 if it has none. */
gint gt_find_row_axes (const GtTypedGraph *typed, const GtShape **shape);

/* One placement for each value. The rows are the first @n_row_axes of @shape. */
GtPlacement *gt_place_values (const GtTypedGraph *typed, const GtShape *shape, gint n_row_axes);

/* Whether the value is another's memory, seen with more axes. */
static inline gboolean
gt_value_is_view (const GtValue *value)
{
  return value->kind == GT_VALUE_EXPAND && value->axes != 0;
}
