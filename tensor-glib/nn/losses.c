/* What all losses share, and those that take each element alone. */

#include "nn/losses.h"

#include "nn/checks.h"
#include "ops/data/element.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/composite.h"
#include "runtime/arguments.h"

/**
 * SECTION:gtensor-losses
 * @title: Losses
 * @short_description: How far a network's outputs are from their targets
 *
 * Targets are never broadcast, since a column against a row is nearly always a mistake. A loss has
 * the type that the outputs and the targets promote to, and is computed in f32 or wider.
 */

gboolean
gt_check_loss_reduction (GtCall *call, GTensorLossReduction reduction)
{
  return gt_check_choice (call, "reduction", reduction, GTENSOR_LOSS_REDUCTION_NONE);
}

GtNamed
gt_bind_combine (GTensorLossReduction reduction)
{
  if (reduction == GTENSOR_LOSS_REDUCTION_NONE)
    return GT_OPERATOR ("combine", GT_OP_positive);
  return GT_REDUCTION ("combine",
                       reduction == GTENSOR_LOSS_REDUCTION_MEAN ? GT_REDUCE_MEAN : GT_REDUCE_SUM,
                       GT_EVERY_AXIS, FALSE);
}

GtNamed
gt_bind_share (GTensorLossReduction reduction, gint64 n_losses)
{
  return GT_NUMBER ("share",
                    reduction == GTENSOR_LOSS_REDUCTION_MEAN ? 1 / (gdouble) MAX (n_losses, 1) : 1);
}

gboolean
gt_check_targets (GtCall *call, GTensor *self, GTensor *target, GtType *type)
{
  if (!gt_check_float (call, self, "the input")
      || !gt_check_shape (call, target, "the target", self->array.shape, self->array.rank))
    return FALSE;
  *type = gt_result_type ((GTensor *[]){ self, target }, 2);
  return gt_type_is (*type, GT_FLOAT)
         || gt_fail (call, TYPE, "the target must be real, not %s",
                     gt_type_name (target->array.type));
}

/* What the losses that take each element alone share. @backward names the job for the gradient. */
static GTensor *
compare_elements (GtCall *call, const GtInvocation *invocation, const gchar *backward)
{
  GTensor *self = invocation->arguments[0].tensor;
  GTensor *target = invocation->arguments[1].tensor;
  GTensorLossReduction reduction = invocation->arguments[2].choice;
  GtType type;

  if (!gt_check_targets (call, self, target, &type) || !gt_check_loss_reduction (call, reduction))
    return NULL;
  return gt_offer_backward (
      invocation, GT_LOSS_BACKWARD_JOB (backward),
      GT_RUN_COMPOSITE (type, gt_bind_combine (reduction),
                        gt_bind_share (reduction, gt_array_size (&target->array)),
                        GT_FLAG ("is_f16", self->array.type == GT_F16),
                        GT_FLAG ("is_mean", reduction == GTENSOR_LOSS_REDUCTION_MEAN),
                        GT_REDUCTION ("mean_square", GT_REDUCE_MEAN_SQUARE, GT_EVERY_AXIS, FALSE)));
}

static gboolean
check_probabilities (GtCall *call, GTensor *self)
{
  g_autoptr (GTensor) stray = NULL;

  if (!gt_check_float (call, self, "the input"))
    return FALSE;
  stray = GT_COMPUTE (call, "any(x < 0 or x > 1)", GT_TENSOR ("x", self));
  return stray != NULL
         && (!gt_first_element (call, stray).value.boolean
             || gt_fail (call, INVALID_ARGUMENT,
                         "probabilities must be from 0 to 1; did you mean "
                         "binary_cross_entropy_with_logits?"));
}

#define LOGARITHMS "yes = maximum(log(x), -100); no = maximum(log1p(-x), -100);"

/* The first derivative isn't the slope of the clamped logarithms, or a prediction that is quite wrong
 * would stay so. */
GT_DECLARE (binary_cross_entropy,
            ((tensor, self), (tensor, target), (choice, reduction, GTENSOR_LOSS_REDUCTION_MEAN)),
            .formula = "x = self; t = wide(target);" LOGARITHMS "combine((t - 1) * no - t * yes)",
            .derivatives = { GT_IGNORE_UNUSED_NAN
                             "spread = maximum(x * (1 - x), 2e-5 if is_f16 else 1e-12);"
                             "(x - wide(target)) / spread * share * g",
                             GT_IGNORE_UNUSED_NAN LOGARITHMS "(no - yes) * share * g" })
{
  return check_probabilities (call, self)
             ? compare_elements (call, invocation, "binary_cross_entropy_backward")
             : NULL;
}

/**
 * gtensor_binary_cross_entropy:
 * @self: probabilities, from 0 to 1
 * @target: the wanted probabilities, with the shape of @self; bool and integers will do
 * @reduction: what to make of the losses
 * @error: return location for a #GError, or %NULL
 *
 * Computes `-(target * log (self) + (1 - target) * log (1 - self))`. Each logarithm is held at
 * -100 or above, and the slope is at most 1e12 (for f16, 50000), so that both stay finite. Where
 * there are logits, gtensor_binary_cross_entropy_with_logits() needs no such limits.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_binary_cross_entropy (GTensor *self,
                              GTensor *target,
                              GTensorLossReduction reduction,
                              GError **error)
{
  return GT_INVOKE (binary_cross_entropy, self, target, reduction);
}

GT_DECLARE (binary_cross_entropy_with_logits,
            ((tensor, self), (tensor, target), (choice, reduction, GTENSOR_LOSS_REDUCTION_MEAN)),
            .formula = "t = wide(target); wrong = where(self > 0, 1 - t, -t);"
                       "combine(where(wrong == 0, 0, wrong * self) + log1p(exp(-abs(self))))",
            .derivatives = { GT_IGNORE_UNUSED_NAN
                             "t = wide(target);"
                             "((1 - t) * sigmoid(x) - t * sigmoid(-x)) * share * g",
                             "where(g == 0 and not isfinite(self), 0, -self) * share * g" })
{
  return compare_elements (call, invocation, "binary_cross_entropy_with_logits_backward");
}

/**
 * gtensor_binary_cross_entropy_with_logits:
 * @self: logits: scores before any sigmoid
 * @target: the wanted probabilities, with the shape of @self; bool and integers will do
 * @reduction: what to make of the losses
 * @error: return location for a #GError, or %NULL
 *
 * Computes gtensor_binary_cross_entropy() of the sigmoid of @self, accurately at any magnitude.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_binary_cross_entropy_with_logits (GTensor *self,
                                          GTensor *target,
                                          GTensorLossReduction reduction,
                                          GError **error)
{
  return GT_INVOKE (binary_cross_entropy_with_logits, self, target, reduction);
}

/* Twice the error may overflow where the slope doesn't, so the doubling comes last. */
#define SQUARE_SLOPE                                                                               \
  "error = self - wide(target);"                                                                   \
  "slope = where(g == 0 and not isfinite(error), 0, error) * (g * share) * 2;"

/* One square may overflow where the mean doesn't, so the mean of squares is a reduction of its own. */
GT_DECLARE (
    mse_loss,
    ((tensor, self), (tensor, target), (choice, reduction, GTENSOR_LOSS_REDUCTION_MEAN)),
    .formula =
        "error = self - wide(target); mean_square(error) if is_mean else combine(square(error))",
    .derivatives = { SQUARE_SLOPE "slope", SQUARE_SLOPE "-slope" })
{
  return compare_elements (call, invocation, "mse_loss_backward");
}

/**
 * gtensor_mse_loss:
 * @self: predictions
 * @target: the wanted values, with the shape of @self
 * @reduction: what to make of the losses
 * @error: return location for a #GError, or %NULL
 *
 * Computes the squares of the differences, and so with %GTENSOR_LOSS_REDUCTION_MEAN the mean
 * squared error.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_mse_loss (GTensor *self, GTensor *target, GTensorLossReduction reduction, GError **error)
{
  return GT_INVOKE (mse_loss, self, target, reduction);
}
