#include "nn/backward-job.h"
#include "nn/checks.h"
#include "nn/softmax.h"
#include "ops/create/range.h"
#include "ops/data/element.h"
#include "ops/data/transfer.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/composite.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-losses.h>

/**
 * SECTION:gtensor-losses
 * @title: Losses
 * @short_description: How far a network's outputs are from their targets
 *
 * Targets are never broadcast, since a column against a row is nearly always a mistake. A loss has
 * the type that the outputs and the targets promote to, and is computed in f32 or wider.
 */

static gboolean
check_reduction (GtCall *call, GTensorLossReduction reduction)
{
  return gt_check_choice (call, "reduction", reduction, GTENSOR_LOSS_REDUCTION_NONE);
}

/* Each job for a loss's gradient reads the input and the target, and leaves the target's own gradient
 * to the formula. */
#define BACKWARD_JOB(name) ((GtBackwardJob){ name, GT_READS (0) | GT_READS (1), 1 })

/* Binds `combine`, which gives the mean of the losses, their sum, or the losses as they are. */
static GtNamed
bind_combine (GTensorLossReduction reduction)
{
  if (reduction == GTENSOR_LOSS_REDUCTION_NONE)
    return GT_OPERATOR ("combine", GT_OP_positive);
  return GT_REDUCTION ("combine",
                       reduction == GTENSOR_LOSS_REDUCTION_MEAN ? GT_REDUCE_MEAN : GT_REDUCE_SUM,
                       GT_EVERY_AXIS, FALSE);
}

/* Binds `share`: how much each of @n_losses counts in the result. */
static GtNamed
bind_share (GTensorLossReduction reduction, gint64 n_losses)
{
  return GT_NUMBER ("share",
                    reduction == GTENSOR_LOSS_REDUCTION_MEAN ? 1 / (gdouble) MAX (n_losses, 1) : 1);
}

static gboolean
check_targets (GtCall *call, GTensor *self, GTensor *target, GtType *type)
{
  if (!gt_check_float (call, self, "the input")
      || !gt_check_shape (call, target, "the target", self->array.shape, self->array.rank))
    return FALSE;
  *type = gt_result_type ((GTensor *[]){ self, target }, 2);
  return gt_type_is (*type, GT_FLOAT)
         || gt_fail (call, TYPE, "the target must be real, not %s",
                     gt_type_name (target->array.type));
}

/* Gives the labels as i64, with @axis put in. */
static GTensor *
check_labels (GtCall *call, GTensor *self, GTensor *labels, gint axis)
{
  gint64 n_classes = self->array.shape[axis];
  g_autofree gchar *what =
      g_strdup_printf ("the labels of %" G_GINT64_FORMAT " classes", n_classes);
  g_autoptr (GTensor) checked = NULL;
  GtLayout layout;
  gint64 ends[2];

  gt_layout_init_tensor (&layout, self, GT_AXIS (axis));
  gt_check_shape (call, labels, "the labels", layout.shape, layout.rank);
  checked = gt_check_indices (call, labels, 0, n_classes, what, ends);
  /* The offsets that are computed from a plain number must be on the device of the logits too. */
  if (labels->is_literal)
    gt_replace (&checked, gt_on_device (call, checked, self->device));
  return gt_insert_axes (call, checked, GT_AXIS (axis));
}

/* Defines the softmax p, for derivatives. It does without fmin and maximum of the logits, whose ties
 * would halve its own slope. */
#define PROBABILITIES                                                                              \
  GT_LOWEST "top = maximum(max(self, axis, keepdims=true), lowest);"                               \
            "e = exp(where(self == inf, 0, self - top)); total = sum(e, axis, keepdims=true);"     \
            "total = where(total == 0, 1, total); p = e * (1 / total);"

/* Both kinds of cross entropy halve the losses on the way, since one may overflow where their mean
 * doesn't. @picked has the logit of each label's class. */
GT_DECLARE_INTERNAL (
    cross_entropy_of_labels,
    ((tensor, self), (tensor, labels), (tensor, picked), (axis, axis), (choice, reduction)),
    .formula = "x = self;" GT_EXPONENTIALS
               "2 * combine(log(total) / 2 - fmin(wide(picked) / 2 - maximum(top, lowest) / 2, 0))",
    .derivatives = { PROBABILITIES "(p - wide(classes == labels)) * (g * share)" })
{
  g_autoptr (GTensor) classes = NULL;

  if (gt_is_tracked (self))
    {
      classes =
          gt_ramp (call, self->device, GT_I64, self->array.shape[axis], GT_INT64 (0), GT_INT64 (1));
      gt_replace (&classes, gt_append_axes (call, classes, self->array.rank - 1 - axis));
    }
  return gt_offer_backward (
      invocation, BACKWARD_JOB ("cross_entropy_of_labels_backward"),
      GT_RUN_COMPOSITE (self->array.type, GT_TENSOR ("classes", classes), bind_combine (reduction),
                        bind_share (reduction, gt_array_size (&labels->array))));
}

/* A class that is both impossible and unwanted costs nothing. */
#define SPARE_UNWANTED "half = where(target == 0 and half == inf, 0, half);"

GT_DECLARE_INTERNAL (
    cross_entropy_of_probabilities,
    ((tensor, self), (tensor, target), (axis, axis), (choice, reduction)),
    .formula = "x = self;" GT_EXPONENTIALS
               "half = log(total) / 2 - fmin(x / 2 - maximum(top, lowest) / 2, 0);" SPARE_UNWANTED
               "2 * combine(sum(target * half, axis, keepdims=true))",
    .derivatives = {
        PROBABILITIES "(p * sum(target, axis, keepdims=true) - target) * (g * share)", PROBABILITIES
        "half = log(total) / 2 - where(self == inf, 0, self / 2 - top / 2);" SPARE_UNWANTED
        "where(g == 0 and not isfinite(half), 0, half) * (g * share) * 2" })
{
  gint64 n_classes = self->array.shape[axis];
  GtType type;

  if (!check_targets (call, self, target, &type))
    return NULL;
  /* With no classes there is no greatest logit, and each loss is an empty sum. */
  if (n_classes == 0)
    return GT_COMPUTE (call, "result(combine(sum(x * target, axis, keepdims=true)))",
                       GT_TENSOR ("x", self), GT_TENSOR ("target", target),
                       GT_AXES ("axis", GT_AXIS (axis)), bind_combine (reduction),
                       GT_TYPE ("result", type));
  return gt_offer_backward (
      invocation, BACKWARD_JOB ("cross_entropy_of_probabilities_backward"),
      GT_RUN_COMPOSITE (type, bind_combine (reduction),
                        bind_share (reduction, gt_array_size (&self->array) / n_classes)));
}

GT_DECLARE (cross_entropy,
            ((tensor, self),
             (tensor, target),
             (axis, axis, 1),
             (choice, reduction, GTENSOR_LOSS_REDUCTION_MEAN)))
{
  g_autoptr (GTensor) labels = NULL;
  g_autoptr (GTensor) losses = NULL;

  if (!gt_check_float (call, self, "the input") || !check_reduction (call, reduction))
    return NULL;
  if (gt_type_is (target->array.type, GT_INEXACT))
    losses = invoke_cross_entropy_of_probabilities (call, self, target, axis, reduction);
  else if ((labels = check_labels (call, self, target, axis)) != NULL)
    {
      g_autoptr (GTensor) picked = GT_UNRECORDED (gt_take_along_axis (call, self, labels, axis));

      losses = invoke_cross_entropy_of_labels (call, self, labels, picked, axis, reduction);
    }
  return reduction == GTENSOR_LOSS_REDUCTION_NONE ? gt_drop_axes (call, losses, GT_AXIS (axis))
                                                  : g_steal_pointer (&losses);
}

/**
 * gtensor_cross_entropy:
 * @self: logits: a score for each class along @axis, before any softmax
 * @target: integer labels from 0 up to below the number of classes, with the shape of @self less
 *   @axis; or a float probability for each class, with the shape of @self
 * @axis: the axis of the classes, such as 1 for `[batch, class]`
 * @reduction: what to make of the losses
 * @error: return location for a #GError, or %NULL
 *
 * Computes the loss of a classifier: minus the logarithm of the probability that gtensor_softmax()
 * gives to the right class. A label out of range is an error.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cross_entropy (
    GTensor *self, GTensor *target, gint axis, GTensorLossReduction reduction, GError **error)
{
  return GT_INVOKE (cross_entropy, self, target, axis, reduction);
}

/* What the losses that take each element alone share. @backward names the job for the gradient. */
static GTensor *
compare_elements (GtCall *call, const GtInvocation *invocation, const gchar *backward)
{
  GTensor *self = invocation->arguments[0].tensor;
  GTensor *target = invocation->arguments[1].tensor;
  GTensorLossReduction reduction = invocation->arguments[2].choice;
  GtType type;

  if (!check_targets (call, self, target, &type) || !check_reduction (call, reduction))
    return NULL;
  return gt_offer_backward (
      invocation, BACKWARD_JOB (backward),
      GT_RUN_COMPOSITE (type, bind_combine (reduction),
                        bind_share (reduction, gt_array_size (&target->array)),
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
