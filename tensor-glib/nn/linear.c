/* Linear layers and embeddings. */

#include "nn/checks.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/products/matmul.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-layers.h>

/**
 * SECTION:gtensor-layers
 * @title: Layers
 * @short_description: Linear layers, embeddings, dropout, attention, and initial weights
 *
 * A layer is a function, and its parameters are tensors that the caller keeps. They are laid out as
 * PyTorch's are, so published weights can be used as they are loaded.
 */

static gboolean
check_matrix (GtCall *call, GTensor *weight, const gchar *axes)
{
  return gt_check_float (call, weight, "the weight")
         && (weight->array.rank == 2
             || gt_fail (call, SHAPE, "the weight must have shape %s, not %s", axes,
                         GT_SHAPE (&weight->array)));
}

/* The weight's gradient is made row-major, as weights are, so that an optimiser reads both alike. */
static void
backward_linear (const GtBackward *step)
{
  GtCall *call = step->call;
  GtType type = gt_type_arithmetic (step->gradients[0]->array.type);
  g_autoptr (GTensor) rows = gt_stack_rows (call, step->gradients[0]);

  if (step->wanted[0])
    {
      const GtForm *form = gt_record_input (step->record, 0);
      g_autoptr (GTensor) product = gt_matmul (call, rows, step->saved[1], type);
      GtLayout layout;

      gt_layout_init_shape (call, &layout, form->shape, form->rank);
      step->results[0] = gt_reshape (call, product, &layout);
    }
  if (step->wanted[1])
    {
      g_autoptr (GTensor) columns = gt_swap_last_axes (call, rows);
      g_autoptr (GTensor) inputs = gt_stack_rows (call, step->saved[0]);

      step->results[1] = gt_matmul (call, columns, inputs, type);
    }
  if (step->wanted[2])
    step->results[2] = g_steal_pointer (&rows);
}

GT_DECLARE (linear,
            ((tensor, self), (tensor, weight), (tensor, bias, NULL)),
            .gradient.backward = backward_linear,
            .reads = { "weight", "self" })
{
  GtType type = gt_result_type ((GTensor *[]){ self, weight, bias }, bias != NULL ? 3 : 2);
  gint last = self->array.rank - 1;
  g_autoptr (GTensor) columns = NULL;
  g_autoptr (GTensor) result = NULL;
  GtLayout layout;

  if (!gt_check_float (call, self, "the input")
      || !check_matrix (call, weight, "[outputs, inputs]"))
    return NULL;
  if (last < 0 || self->array.shape[last] != weight->array.shape[1])
    return gt_fail_null (
        call, SHAPE,
        "a weight of shape %s takes %" G_GINT64_FORMAT " features, but the input has shape %s",
        GT_SHAPE (&weight->array), weight->array.shape[1], GT_SHAPE (&self->array));
  gt_layout_init_row_major (&layout, self, 0);
  if (!gt_map_features (call, &layout, last, weight, bias)
      || !gt_check_unique_names (call, &layout))
    return NULL;

  result = gt_stack_rows (call, self);
  columns = gt_swap_last_axes (call, weight);
  gt_replace (&result, gt_matmul (call, result, columns, gt_type_arithmetic (type)));
  /* The bias is added in place. */
  if (bias != NULL && result != NULL)
    gt_replace (&result,
                gt_apply (call, GT_OP_add, (GTensor *[GT_MAX_ARITY]){ result, bias }, result));
  gt_replace (&result, gt_as_type (call, result, type));
  return gt_reshape (call, result, &layout);
}

/**
 * gtensor_linear:
 * @self: a float tensor whose last axis has the inputs
 * @weight: a float matrix of shape `[outputs, inputs]`
 * @bias: (nullable): a float vector of shape `[outputs]`, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies by the transpose of @weight, and adds @bias. The three promote to one type, and a
 * half type is rounded once. The leading axes keep their names, and the last takes that of the
 * outputs.
 *
 * Returns: (transfer full): a tensor whose last axis has the outputs, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_linear (GTensor *self, GTensor *weight, GTensor *bias, GError **error)
{
  return GT_INVOKE (linear, self, weight, bias);
}

GT_DECLARE (embedding, ((tensor, self), (tensor, weight)))
{
  g_autoptr (GTensor) indices = NULL;
  g_autofree gchar *what = NULL;
  gint64 ends[2];

  if (!check_matrix (call, weight, "[rows, features]"))
    return NULL;
  what = g_strdup_printf ("a weight of %" G_GINT64_FORMAT " rows", weight->array.shape[0]);
  indices = gt_check_indices (call, self, 0, weight->array.shape[0], what, ends);
  return gt_take (call, weight, indices, 0);
}

/**
 * gtensor_embedding:
 * @self: integers from 0 up to below the number of rows, in any shape
 * @weight: a float matrix of shape `[rows, features]`
 * @error: return location for a #GError, or %NULL
 *
 * Looks up a row of @weight for each element, as gtensor_take() does, but a negative index is an
 * error.
 *
 * Returns: (transfer full): a tensor with the axes of @self, and then the features, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_embedding (GTensor *self, GTensor *weight, GError **error)
{
  return GT_INVOKE (embedding, self, weight);
}
