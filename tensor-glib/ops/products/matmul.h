#pragma once

#include "core/record.h"

/* Multiplies batches of matrices as @type, checking shapes and carrying names. */
GTensor *gt_matmul (GtCall *call, GTensor *a, GTensor *b, GtType type);

/* Whether gt_multiply_small_vector() takes these usable operands, of which at least one is a vector. */
gboolean gt_is_small_vector_product (GTensor *a, GTensor *b);

/* Gives what `a @ b` does, without the views as matrices, which take longer to make than the product. */
GTensor *gt_multiply_small_vector (GtCall *call, GTensor *a, GTensor *b);

/* left^T right, as the gradient of matrices of @form. Where one of those matrices was broadcast over a
 * batch, its gradient is a sum over that batch. The product then does the summing, which saves making
 * a matrix for each member. */
GTensor *
gt_matmul_gradient (GtCall *call, const GtForm *form, GTensor *left, GTensor *right, GtType type);

/* Sums products over the last @n_summed axes of @a and as many of @b, which come after its first
 * @n_batch. Those lead both operands and the result; then come the others of @a, and of @b. */
GTensor *
gt_contract (GtCall *call, GTensor *a, GTensor *b, gint n_batch, gint n_summed, GtType type);
