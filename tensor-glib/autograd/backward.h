#pragma once

#include "core/record.h"

/* The gradient of @root for each of @targets, unnamed and in no scope, or NULL for one that it
 * doesn't depend on. Nothing is freed until the whole way is known to be sound. */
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

/* Starts @layout with the shape of @form. */
static inline GtLayout *
gt_layout_init_form (GtLayout *layout, const GtForm *form)
{
  gt_layout_init_shape (GT_CALL ("", NULL), layout, form->shape, form->rank);
  return layout;
}
