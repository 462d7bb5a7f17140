/* Cross entropy, against labels or against probabilities.
 *
 * With class weights w and label smoothing s, a row of C classes whose label is y has the loss
 *
 *   (1 - s) w[y] * -log p[y]  +  sum over c of  s w[c] / C * -log p[c]
 *
 * The first factor is the row's "label weight", and the second is the "spread" of class c. Both are
 * small tensors, made by ordinary operations that also give the gradient of w. Only the logits are
 * large, and one composite operation reads those. */

#include "core/promotion.h"
#include "nn/checks.h"
#include "nn/losses.h"
#include "nn/softmax.h"
#include "ops/create/range.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/transfer.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/composite.h"
#include "ops/indexing/indexing.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"

#define USUAL_IGNORE_INDEX (-100)

/* Defines the softmax p, for derivatives. It does without fmin and maximum of the logits, whose ties
 * would halve its own slope. */
#define PROBABILITIES                                                                              \
  GT_LOWEST "top = maximum(max(self, axis, keepdims=true), lowest);"                               \
            "e = exp(where(self == inf, 0, self - top)); total = sum(e, axis, keepdims=true);"     \
            "total = where(total == 0, 1, total); p = e * (1 / total);"

/* The logits of an ignored row may be anything, so derivatives see zeros in their place. */
#define KEPT_PROBABILITIES "self = where(labels < 0, 0, self) if weighs else self;" PROBABILITIES

/* Half the loss that each class would have as the label, times its own gradient. */
#define WEIGHT_SLOPES                                                                              \
  KEPT_PROBABILITIES                                                                               \
  "half = log(total) / 2 - where(self == inf, 0, self / 2 - top / 2);"                             \
  "slopes = where(labels < 0 or g == 0 and not isfinite(half), 0, half) * (g * share);"

/* Both kinds of cross entropy halve the losses on the way, since one may overflow where their mean
 * doesn't. @picked has the logit of each label's class.
 *
 * Where there are @label_weights, a negative label marks an ignored row. Such a row has no gradient,
 * and its loss is its label weight. There is a @spread only with @label_weights. */
GT_DECLARE_INTERNAL (
    cross_entropy_of_labels,
    ((tensor, self),
     (tensor, label_weights, NULL),
     (tensor, spread, NULL),
     (tensor, labels),
     (tensor, picked),
     (axis, axis),
     (choice, reduction)),
    .formula = "x = self;" GT_EXPONENTIALS
               "half = log(total) / 2 - fmin(wide(picked) / 2 - maximum(top, lowest) / 2, 0);"
               "halves = log(total) / 2 - fmin(x / 2 - maximum(top, lowest) / 2, 0);"
               "own = label_weights * where(label_weights == 0 and half == inf, 0, half);"
               "others = spread * where(spread == 0 and halves == inf, 0, halves);"
               "weighted = own + sum(others, axis, keepdims=true) if smooths else own;"
               "2 * combine(where(labels < 0, label_weights, weighted) if weighs else half)",
    .derivatives = {
        KEPT_PROBABILITIES
        "own = where(classes == labels, label_weights, 0);"
        "mass = label_weights + sum(spread) if smooths else label_weights;"
        "weighted = (p * mass - (own + spread if smooths else own)) * (g * share);"
        "where(labels < 0, 0, weighted) if weighs else (p - wide(classes == labels)) * (g * share)",
        WEIGHT_SLOPES "sum(where(classes == labels, slopes, 0), axis, keepdims=true) * 2",
        WEIGHT_SLOPES "slopes * 2" })
{
  const guint reads = GT_READS (0) | GT_READS (1) | GT_READS (2) | GT_READS (3);
  g_autoptr (GTensor) classes = NULL;

  if (gt_any_tracked ((GTensor *[]){ self, label_weights, spread }, 3))
    {
      classes =
          gt_ramp (call, self->device, GT_I64, self->array.shape[axis], GT_INT64 (0), GT_INT64 (1));
      gt_replace (&classes, gt_append_axes (call, classes, self->array.rank - 1 - axis));
    }
  return gt_offer_backward (
      invocation, (GtBackwardJob){ "cross_entropy_of_labels_backward", reads, 1 },
      GT_RUN_COMPOSITE (self->array.type, GT_TENSOR ("classes", classes),
                        GT_FLAG ("weighs", label_weights != NULL),
                        GT_FLAG ("smooths", spread != NULL), gt_bind_combine (reduction),
                        gt_bind_share (reduction, gt_array_size (&labels->array))));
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

  if (!gt_check_targets (call, self, target, &type))
    return NULL;
  /* With no classes there is no greatest logit, and each loss is an empty sum. */
  if (n_classes == 0)
    return GT_COMPUTE (call, "result(combine(sum(x * target, axis, keepdims=true)))",
                       GT_TENSOR ("x", self), GT_TENSOR ("target", target),
                       GT_AXES ("axis", GT_AXIS (axis)), gt_bind_combine (reduction),
                       GT_TYPE ("result", type));
  return gt_offer_backward (
      invocation, GT_LOSS_BACKWARD_JOB ("cross_entropy_of_probabilities_backward"),
      GT_RUN_COMPOSITE (type, gt_bind_combine (reduction),
                        gt_bind_share (reduction, gt_array_size (&self->array) / n_classes)));
}

typedef struct
{
  gint axis;
  GTensorLossReduction reduction;
  /* A vector with no name, or NULL. */
  GTensor *weight;
  gint64 ignore_index;
  gdouble smoothing;
} Options;

/* Which of @labels are to be ignored, or NULL if none is. */
static GTensor *
find_ignored (GtCall *call, GTensor *labels, gint64 ignore_index)
{
  g_autoptr (GTensor) is_ignored = NULL;
  g_autoptr (GTensor) has_any = NULL;

  if (!gt_type_is (labels->array.type, GT_INTEGER)
      || !gt_scalar_fits (&GT_INT64 (ignore_index), labels->array.type))
    return NULL;
  is_ignored = gt_with_value (call, GT_OP_eq, labels, GT_INT64 (ignore_index));
  has_any = gt_reduce (call, GT_REDUCE_ANY, is_ignored, GT_EVERY_AXIS, FALSE);
  return has_any != NULL && gt_first_element (call, has_any).value.boolean
             ? g_steal_pointer (&is_ignored)
             : NULL;
}

static GTensor *
replace_where (GtCall *call, GTensor *labels, GTensor *condition, gint64 value)
{
  g_autoptr (GTensor) literal = gt_literal (GT_INT64 (value));

  return gt_ternary (call, GT_OP_where, condition, literal, labels);
}

/* Gives the labels as i64, with -1 for those that are ignored, and with the axis of the classes put in. */
static GTensor *
check_labels (
    GtCall *call, GTensor *self, GTensor *labels, const Options *options, gboolean *has_ignored)
{
  gint64 n_classes = self->array.shape[options->axis];
  g_autofree gchar *what =
      g_strdup_printf ("the labels of %" G_GINT64_FORMAT " classes", n_classes);
  g_autoptr (GTensor) is_ignored = NULL;
  g_autoptr (GTensor) checked = NULL;
  GtLayout layout;
  gint64 ends[2];

  gt_layout_init_tensor (&layout, self, GT_AXIS (options->axis));
  if (!gt_check_shape (call, labels, "the labels", layout.shape, layout.rank))
    return NULL;
  is_ignored = find_ignored (call, labels, options->ignore_index);
  *has_ignored = is_ignored != NULL;
  checked = *has_ignored ? replace_where (call, labels, is_ignored, 0) : g_object_ref (labels);
  gt_replace (&checked, gt_check_indices (call, checked, 0, n_classes, what, ends));
  if (*has_ignored)
    gt_replace (&checked, replace_where (call, checked, is_ignored, -1));
  /* The offsets that are computed from a plain number must be on the device of the logits too. */
  if (labels->is_literal)
    gt_replace (&checked, gt_on_device (call, checked, self->device));
  return gt_insert_axes (call, checked, GT_AXIS (options->axis));
}

/* The weight of each class, or ones if none is given. */
static GTensor *
get_weights (GtCall *call, GTensor *self, const Options *options)
{
  GTensor *ones;

  if (options->weight != NULL)
    return g_object_ref (options->weight);
  ones = gt_allocate_vector (call, self, GT_F32, self->array.shape[options->axis]);
  gt_fill (call, ones, &GT_INT64 (1));
  return gt_finish (call, ones);
}

/* A weighted mean is the plain mean with the weights divided by their own mean, which can't overflow
 * as their sum could. If the rows weigh nothing in all, that leaves label weights of NaN, and all the
 * rows are ignored: so the loss is NaN, as a mean of nothing is, and the gradient is 0. */
#define WEIGH_LABELS                                                                               \
  "own = where(labels < 0, 0, picked); usual = mean(own);"                                         \
  "label_weights = (own / usual if is_mean else own) * own_part;"                                  \
  "spread = (weights / usual if is_mean else weights) * even_part;"                                \
  "kept = where(usual == 0, -1, labels) if is_mean else labels;"

/* Sets @weighed to the labels, their weights, and if there is smoothing the spread. */
static void
weigh_labels (
    GtCall *call, GTensor *self, GTensor *labels, const Options *options, GTensor *weighed[3])
{
  g_autoptr (GTensor) weights = get_weights (call, self, options);
  g_autoptr (GTensor) picked = gt_take (call, weights, labels, 0);
  GtType wide = gt_type_arithmetic (self->array.type);
  GtType type;

  gt_replace (&weights, gt_append_axes (call, weights, self->array.rank - 1 - options->axis));
  if (weights == NULL)
    return;
  type = weights->array.type == GT_F64 ? GT_F64 : wide;
  gt_compute_all (
      call,
      options->smoothing > 0 ? WEIGH_LABELS "kept, wide(label_weights), wide(spread)"
                             : WEIGH_LABELS "kept, wide(label_weights)",
      GT_NAMED (GT_TENSOR ("labels", labels), GT_CONVERTED ("picked", picked, type),
                GT_CONVERTED ("weights", weights, type), GT_TYPE ("wide", wide),
                GT_FLAG ("is_mean", options->reduction == GTENSOR_LOSS_REDUCTION_MEAN),
                GT_NUMBER ("own_part", 1 - options->smoothing),
                GT_NUMBER ("even_part", options->smoothing
                                            / (gdouble) MAX (self->array.shape[options->axis], 1))),
      weighed);
}

static GTensor *
compare_with_labels (GtCall *call, GTensor *self, GTensor *target, const Options *options)
{
  gboolean has_ignored = FALSE;
  g_autoptr (GTensor) labels = check_labels (call, self, target, options, &has_ignored);
  g_autoptr (GTensor) picked = NULL;
  GTensor *weighed[3] = { NULL };
  GTensor *losses;

  if (labels == NULL)
    return NULL;
  picked = GT_UNRECORDED (gt_take_along_axis (call, self, labels, options->axis));
  if (has_ignored || options->weight != NULL || options->smoothing > 0)
    weigh_labels (call, self, labels, options, weighed);
  losses = invoke_cross_entropy_of_labels (call, self, weighed[1], weighed[2],
                                           weighed[0] != NULL ? weighed[0] : labels, picked,
                                           options->axis, options->reduction);
  for (gsize i = 0; i < G_N_ELEMENTS (weighed); i++)
    g_clear_object (&weighed[i]);
  return losses;
}

/* Smoothing and weights only change the probabilities, which stay wide so that a half is rounded once. */
static GTensor *
compare_with_probabilities (GtCall *call, GTensor *self, GTensor *target, const Options *options)
{
  const gint axis = options->axis;
  g_autoptr (GTensor) weights = NULL;
  g_autoptr (GTensor) wanted = NULL;
  g_autoptr (GTensor) losses = NULL;
  GtType type;

  if (options->ignore_index >= 0)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "ignore_index needs integer labels, but the target is %s; to leave out a "
                         "class, give it the weight 0",
                         gt_type_name (target->array.type));
  if (options->weight == NULL && options->smoothing == 0)
    return invoke_cross_entropy_of_probabilities (call, self, target, axis, options->reduction);
  if (!gt_check_targets (call, self, target, &type))
    return NULL;

  weights = get_weights (call, self, options);
  gt_replace (&weights, gt_append_axes (call, weights, self->array.rank - 1 - axis));
  wanted = GT_COMPUTE (
      call, "(target * own_part + even_part) * weights",
      GT_CONVERTED ("target", target, gt_type_arithmetic (type)),
      GT_CONVERTED ("weights", weights, gt_type_arithmetic (type)),
      GT_NUMBER ("own_part", 1 - options->smoothing),
      GT_NUMBER ("even_part", options->smoothing / (gdouble) MAX (self->array.shape[axis], 1)));
  losses = invoke_cross_entropy_of_probabilities (call, self, wanted, axis, options->reduction);
  return gt_as_type (call, losses, type);
}

/* Gives @weight, which may be NULL, without its name. */
static GTensor *
check_weight (GtCall *call, GTensor *self, GTensor *weight, gint axis)
{
  if (weight == NULL)
    return NULL;
  if (gt_type_is (weight->array.type, GT_COMPLEX))
    return gt_fail_null (call, TYPE, "the weight must be real, not %s",
                         gt_type_name (weight->array.type));
  if (!gt_check_shape (call, weight, "the weight", &self->array.shape[axis], 1)
      || !gt_check_device (call, self->device, weight)
      || !gt_check_broadcasts_to (
          call, gt_tensor_dimensions (weight),
          (GtDimensions){ 1, &self->array.shape[axis],
                          (const gchar *[]){ gt_tensor_name (self, axis) } }))
    return NULL;
  return gt_unnamed (call, weight);
}

GT_DECLARE (cross_entropy,
            ((tensor, self),
             (tensor, target),
             (axis, axis, 1),
             (choice, reduction, GTENSOR_LOSS_REDUCTION_MEAN),
             (tensor, weight, NULL),
             (integer, ignore_index, -100),
             (number, label_smoothing, 0)))
{
  g_autoptr (GTensor) weights = check_weight (call, self, weight, axis);
  g_autoptr (GTensor) losses = NULL;
  const Options options = { axis, reduction, weights, ignore_index, label_smoothing };

  if (!gt_check_float (call, self, "the input") || !gt_check_loss_reduction (call, reduction)
      || !gt_check_between (call, "the label smoothing", label_smoothing, 0, 1))
    return NULL;
  losses = gt_type_is (target->array.type, GT_INEXACT)
               ? compare_with_probabilities (call, self, target, &options)
               : compare_with_labels (call, self, target, &options);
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
 * gives to the right class. A label of -100 is ignored, as gtensor_cross_entropy_full() describes,
 * and any other that is out of range is an error.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_cross_entropy (
    GTensor *self, GTensor *target, gint axis, GTensorLossReduction reduction, GError **error)
{
  return GT_INVOKE (cross_entropy, self, target, axis, reduction, NULL, USUAL_IGNORE_INDEX, 0);
}

/**
 * gtensor_cross_entropy_full:
 * @self: logits, as for gtensor_cross_entropy()
 * @target: labels or probabilities, as for gtensor_cross_entropy()
 * @axis: the axis of the classes
 * @reduction: what to make of the losses
 * @weight: (nullable): a vector with a factor for the loss of each class, or %NULL for 1
 * @ignore_index: the label of the rows to leave out; with probabilities it must be negative
 * @label_smoothing: the part of each target, from 0 to 1, that is spread evenly over all classes
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_cross_entropy(), with PyTorch's options. An ignored row has a loss and a gradient
 * of 0, whatever its logits are. The type of @weight doesn't affect that of the result.
 *
 * With labels, the mean divides by the total weight of the labels that aren't ignored. If that is
 * 0, the mean is NaN and its gradient is 0. With probabilities, it divides by the number of rows.
 *
 * Returns: (transfer full): the loss, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_cross_entropy_full (GTensor *self,
                            GTensor *target,
                            gint axis,
                            GTensorLossReduction reduction,
                            GTensor *weight,
                            gint64 ignore_index,
                            gdouble label_smoothing,
                            GError **error)
{
  return GT_INVOKE (cross_entropy, self, target, axis, reduction, weight, ignore_index,
                    label_smoothing);
}
