#pragma once

#include "core/tensor.h"

/* Sorts along a valid @axis, and gives the @n elements from place @first on, or with an @n of -1 all of
 * them. Unless the call has already failed, it sets the optional @positions to where each came from. */
GTensor *gt_sort (GtCall *call,
                  GTensor *self,
                  gint axis,
                  gboolean descending,
                  gint64 first,
                  gint64 n,
                  GTensor **positions);

GTensor *gt_argsort (GtCall *call, GTensor *self, gint axis, gboolean descending);

/* Where in the vector @sorted each of @values would be inserted. */
GTensor *gt_search (GtCall *call, GTensor *sorted, GTensor *values, gboolean after_equals);
