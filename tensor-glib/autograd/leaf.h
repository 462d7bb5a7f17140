#pragma once

/* What the public backward passes (gradients.c) need of leaves. */

#include "core/record.h"

/* A view of @tensor that requires no gradient, in the current scope. */
GTensor *gt_detach (GTensor *tensor);

/* @role names @tensor in the message, as "an input" does. */
gboolean gt_check_requires_grad (GtCall *call, GTensor *tensor, const gchar *role);

/* Refuses a tensor whose elements share memory, as a broadcast's do. The gradient of a view is
 * routed by the addresses of its elements, which can't tell such elements apart. */
gboolean gt_check_distinct_elements (GtCall *call, GTensor *tensor);

/* Takes ownership of @gradient, and returns it with the dimension names of @model and with memory of
 * its own. Rules pass gradients on without copying, so @gradient may be the user's seed, or may be
 * shared with another input. */
GTensor *gt_finish_gradient (GtCall *call, GTensor *gradient, GTensor *model);

/* Adds each of @terms (NULL for zero) to the gradient of the matching GtEdge in @leaves. If the call
 * fails, no leaf changes. The caller still owns @terms, whose items may have been replaced. */
void gt_add_to_leaves (GtCall *call, const GArray *leaves, GTensor **terms);
