#pragma once

#include "core/tensor.h"

/* Gives @n ranks of the sorted lanes, from @first on, and if asked where each came from. An @n of
 * -1 stands for the whole lane. */
GTensor *gt_sort (GtCall *call,
                  GTensor *self,
                  gint axis,
                  gboolean descending,
                  gint64 first,
                  gint64 n,
                  GTensor **positions);

/* Where in the vector @sorted each of @values would go. */
GTensor *gt_search (GtCall *call, GTensor *sorted, GTensor *values, gboolean after_equals);
