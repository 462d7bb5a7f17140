#pragma once

/* The backward pass, and other walks over the records that a tensor depends on. */

#include "core/record.h"

/* Puts in @gradients the gradient of @root for each of @targets, unnamed and in no scope, or NULL for a
 * target that @root doesn't depend on. No record is freed until all of them have passed their checks. */
gboolean gt_run_backward (GtCall *call,
                          GTensor *root,
                          GTensor *seed,
                          const GtEdge *targets,
                          gsize n_targets,
                          gboolean keeps_graph,
                          GTensor **gradients);

/* The edges to all the leaves that @root depends on. */
GArray *gt_find_leaves (GtCall *call, GTensor *root);

/* Whether @root depends on no leaf but @leaves, which may include other tensors and NULL. FALSE
 * too if there isn't the memory to find out. */
gboolean gt_reaches_only (GtRecord *root, GTensor *const *leaves, gsize n_leaves);
