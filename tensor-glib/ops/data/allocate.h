#pragma once

/* New tensors for results. Their elements are uninitialised, except those of gt_zeros_like(). */

#include "core/tensor.h"

/* A new tensor on the device of @model, which a failed call may have left NULL. */
GTensor *gt_allocate (GtCall *call, GTensor *model, GtType type, GtLayout *layout);
GTensor *gt_allocate_vector (GtCall *call, GTensor *model, GtType type, gint64 length);

/* With the shape, names and memory order of @model. */
GTensor *gt_allocate_like (GtCall *call, GTensor *model, GtType type);
GTensor *gt_zeros_like (GtCall *call, GTensor *model, GtType type);

/* Makes @layout ask for the memory order that @inputs of its shape agree on, or else row-major.
 * An operation on transposed tensors is then as fast as on their bases. */
void gt_layout_follow (GtLayout *layout, GTensor *const *inputs, gsize n_inputs);
