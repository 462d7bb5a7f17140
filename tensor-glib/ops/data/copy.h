#pragma once

/* Copies and casts (copy.c), and writes to a tensor that exists (assign.c). */

#include "core/tensor.h"

GTensor *gt_copy (GtCall *call, GTensor *self, GtType type, GTensorOrder order);
GTensor *gt_astype (GtCall *call, GTensor *self, GtType type);

/* A 0-d copy of the element at @offset in the storage of the usable @self. */
GTensor *gt_copy_element (GtCall *call, GTensor *self, gint64 offset);

/* These two return @self again where it already is as asked, so don't write to their result. */
GTensor *gt_as_type (GtCall *call, GTensor *self, GtType type);
GTensor *gt_as_packed (GtCall *call, GTensor *self, GtType type);

/* @input again, or a copy if writing to @output could change it before it is read. An
 * elementwise operation may read the very elements that it writes. */
GTensor *gt_unalias (GtCall *call, GTensor *input, GTensor *output, gboolean is_elementwise);

gboolean gt_fill (GtCall *call, GTensor *self, const GTensorScalar *value);
gboolean gt_assign (GtCall *call, GTensor *self, GTensor *source);

/* Assigns to the view of @self that @layout describes, without the cost of making that. */
gboolean gt_assign_part (GtCall *call, GTensor *self, const GtLayout *layout, GTensor *source);

/* Whether a write may convert a value to @type. It may not turn a complex number into a real one, nor
 * store a number that is out of range. Only literals and scalars are checked for range. */
gboolean gt_check_storable (GtCall *call, const GTensorScalar *value, GtType type);
gboolean gt_check_assignable (GtCall *call, GTensor *source, GtType type);
