#pragma once

/* Lets a rule of linear algebra read as its formula. Every result belongs to the GtAlgebra, and is of
 * the type that arithmetic is done in. NULL stands for a zero where a function says so. */

#include "core/record.h"

typedef struct
{
  GtCall *call;
  GtType type;
  GPtrArray *held;
} GtAlgebra;

/* FALSE if the matrices are empty, which leaves the rule nothing to do. */
gboolean gt_algebra_init (GtAlgebra *self, const GtBackward *step);
void gt_algebra_clear (GtAlgebra *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtAlgebra, gt_algebra_clear)

/* Takes over @tensor, and gives it back. */
GTensor *gt_algebra_hold (GtAlgebra *self, GTensor *tensor);

/* A reference of the caller's own. */
GTensor *gt_algebra_give (GtAlgebra *self, GTensor *tensor);

/* Any of these may be given NULL, and each keeps a zero a zero. */
GTensor *gt_algebra_widen (GtAlgebra *self, GTensor *tensor);
GTensor *gt_algebra_transpose (GtAlgebra *self, GTensor *matrices);
GTensor *gt_algebra_times (GtAlgebra *self, GTensor *a, GTensor *b);
GTensor *gt_algebra_plus (GtAlgebra *self, GTensor *a, GTensor *b);
GTensor *gt_algebra_minus (GtAlgebra *self, GTensor *a, GTensor *b);

/* Vectors as matrices of one column, or of one row. */
GTensor *gt_algebra_column (GtAlgebra *self, GTensor *vectors);
GTensor *gt_algebra_row (GtAlgebra *self, GTensor *vectors);

/* A bool matrix, as wide as the last axis of @model, that is true where the column is @comparison to
 * the row. */
GTensor *gt_algebra_where (GtAlgebra *self, GTensor *model, GtOp comparison);

/* The transposes of @left times @right, as the gradient of matrices of @form. Where one of those served
 * a whole batch, the sum over that is part of the product, which spares a matrix for each member. */
GTensor *
gt_multiply_for (GtCall *call, const GtForm *form, GTensor *left, GTensor *right, GtType type);

/* These expect a GtAlgebra named `algebra`. */
#define HOLD(tensor) gt_algebra_hold (&algebra, tensor)
#define GIVE(tensor) gt_algebra_give (&algebra, tensor)
#define WIDE(tensor) gt_algebra_widen (&algebra, tensor)
#define TRANSPOSE(matrices) gt_algebra_transpose (&algebra, matrices)
#define TIMES(a, b) gt_algebra_times (&algebra, a, b)
#define PLUS(a, b) gt_algebra_plus (&algebra, a, b)
#define MINUS(a, b) gt_algebra_minus (&algebra, a, b)
#define COLUMN(vectors) gt_algebra_column (&algebra, vectors)
#define ROW(vectors) gt_algebra_row (&algebra, vectors)
#define WHERE(model, comparison) gt_algebra_where (&algebra, model, GT_OP_##comparison)
#define SOLVE(a, b) HOLD (gt_solve (algebra.call, a, b))
#define FORMULA(...) HOLD (GT_COMPUTE (algebra.call, __VA_ARGS__))
