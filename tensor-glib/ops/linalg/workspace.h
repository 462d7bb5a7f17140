#pragma once

/* Matrix arithmetic for the gradients of linear algebra. Their formulas have many intermediate
 * results, so a workspace owns all of those, and frees them when the rule returns. For example, the
 * gradient of x = inv (a) is -x^T g x^T:
 *
 *   g_autoptr (GtWorkspace) w = gt_workspace_new (step);
 *   GTensor *xt = gt_transposed (w, x);
 *
 *   gt_set_gradient (w, gt_minus (w, NULL, gt_times (w, gt_times (w, xt, g), xt)));
 *
 * In the arithmetic below, NULL stands for a matrix of zeros. A rule is given NULL as the gradient of
 * a result that nothing used, and the terms with that gradient then cost nothing. */

#include "core/declaration.h"

typedef struct
{
  const GtBackward *step;
  GtCall *call;
  /* The type that products are computed in. */
  GtType type;
  GPtrArray *owned;
} GtWorkspace;

/* The first tensor that @step has saved must be the operation's matrices. Gives NULL if those are
 * empty, which leaves the rule nothing to do. */
GtWorkspace *gt_workspace_new (const GtBackward *step);
void gt_workspace_free (GtWorkspace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtWorkspace, gt_workspace_free)

/* Hands the result of any other operation to the workspace, and gives it back. */
GTensor *gt_keep (GtWorkspace *w, GTensor *tensor);

/* Makes @gradient, which the workspace owns, the gradient of the operation's first input. */
void gt_set_gradient (GtWorkspace *w, GTensor *gradient);

/* Converts to the workspace's type. */
GTensor *gt_widened (GtWorkspace *w, GTensor *a);
GTensor *gt_transposed (GtWorkspace *w, GTensor *a);
/* The matrix product. */
GTensor *gt_times (GtWorkspace *w, GTensor *a, GTensor *b);
GTensor *gt_plus (GtWorkspace *w, GTensor *a, GTensor *b);
GTensor *gt_minus (GtWorkspace *w, GTensor *a, GTensor *b);

/* Views of vectors as matrices of one column, or of one row. */
GTensor *gt_as_column (GtWorkspace *w, GTensor *vectors);
GTensor *gt_as_row (GtWorkspace *w, GTensor *vectors);

/* A square bool matrix, as wide as the last axis of @model, that is true on its diagonal. */
GTensor *gt_diagonal_mask (GtWorkspace *w, GTensor *model);

/* The lower triangle of @a, with its diagonal halved. */
GTensor *gt_lower_half (GtWorkspace *w, GTensor *a);

/* Moves the gradient of a symmetric matrix into its lower triangle. Only that triangle was read, and
 * each element there stood for its mirror image too. */
GTensor *gt_fold_symmetric (GtWorkspace *w, GTensor *gradient);
