#pragma once

/* Matrix arithmetic for the gradients of linear algebra. Their formulas have many intermediate
 * results, so a workspace owns all of those, and frees them when the rule returns. For example, the
 * gradient of x = inv (a) is -x^T g x^T:
 *
 *   g_autoptr (GtMatrixWorkspace) w = gt_workspace_new (step);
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
} GtMatrixWorkspace;

/* The first tensor that @step has saved must be the operation's matrices. Gives NULL if those are
 * empty, which leaves the rule nothing to do. */
GtMatrixWorkspace *gt_workspace_new (const GtBackward *step);
void gt_workspace_free (GtMatrixWorkspace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtMatrixWorkspace, gt_workspace_free)

/* Hands the result of any other operation to the workspace, and gives it back. */
GTensor *gt_keep (GtMatrixWorkspace *w, GTensor *tensor);

/* Makes @gradient, which the workspace owns, the gradient of the operation's first input. */
void gt_set_gradient (GtMatrixWorkspace *w, GTensor *gradient);

/* Converts to the workspace's type. */
GTensor *gt_widened (GtMatrixWorkspace *w, GTensor *a);
GTensor *gt_transposed (GtMatrixWorkspace *w, GTensor *a);
/* The matrix product. */
GTensor *gt_times (GtMatrixWorkspace *w, GTensor *a, GTensor *b);
GTensor *gt_plus (GtMatrixWorkspace *w, GTensor *a, GTensor *b);
GTensor *gt_minus (GtMatrixWorkspace *w, GTensor *a, GTensor *b);

/* Views of vectors as matrices of one column, or of one row. */
GTensor *gt_as_column (GtMatrixWorkspace *w, GTensor *vectors);
GTensor *gt_as_row (GtMatrixWorkspace *w, GTensor *vectors);

/* A square bool matrix, as wide as the last axis of @model, that is true on its diagonal. */
GTensor *gt_diagonal_mask (GtMatrixWorkspace *w, GTensor *model);

/* The lower triangle of @a, with its diagonal halved. */
GTensor *gt_lower_half (GtMatrixWorkspace *w, GTensor *a);

/* Moves the gradient of a symmetric matrix into its lower triangle. Only that triangle was read, and
 * each element there stood for its mirror image too. */
GTensor *gt_fold_symmetric (GtMatrixWorkspace *w, GTensor *gradient);
