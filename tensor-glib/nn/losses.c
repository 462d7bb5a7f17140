#include "core/record.h"
#include "nn/checks.h"
#include "nn/recipe.h"
#include "nn/softmax.h"
#include "ops/create/range.h"
#include "ops/data/element.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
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

/* The softmax p, for derivatives. It does without fmin and maximum of x, whose ties would halve its
 * own slope. */
#define PROBABILITIES                                                                              \
  "x = WIDE(x); top = maximum(max(x, AXES), -LARGEST); e = exp(where(x == inf, 0, x - top));"      \
  "total = sum(e, AXES); total = where(total == 0, 1, total); p = e * (1 / total);"

/* The losses are halved on the way, since one may overflow where their mean doesn't. */
static const GtRecipe against_labels = {
  "x = WIDE(x);" GT_EXPONENTIALS
  "RESULT(2 * TOTAL(log(total) / 2 - fmin(WIDE(picked) / 2 - maximum(top, -LARGEST) / 2, 0)))",
  { PROBABILITIES "RESULT((p - WIDE(classes == labels)) * (WIDE(g) * share))" },
  { "x", "classes", "labels", "share" },
};

/* A class that is both impossible and unwanted costs nothing. */
#define SPARE_UNWANTED "t = WIDE(target); half = where(t == 0 and half == inf, 0, half);"

static const GtRecipe against_probabilities = {
  "x = WIDE(x);" GT_EXPONENTIALS
  "half = log(total) / 2 - fmin(x / 2 - maximum(top, -LARGEST) / 2, 0);" SPARE_UNWANTED
  "RESULT(2 * TOTAL(sum(t * half, AXES)))",
  {
      PROBABILITIES "t = WIDE(target); RESULT((p * sum(t, AXES) - t) * (WIDE(g) * share))",
      PROBABILITIES "half = log(total) / 2 - where(x == inf, 0, x / 2 - top / 2);" SPARE_UNWANTED
                    "RESULT(where(g == 0 and not isfinite(half), 0, half) * (WIDE(g) * share) * 2)",
  },
  { "x", "target", "share" },
};

/* With no classes there is no greatest logit, and each loss is an empty sum. */
static const GtRecipe against_nothing = {
  .value = "RESULT(TOTAL(sum(WIDE(x) * WIDE(target), AXES)))",
};

static const GtRecipe squared_error = { .value = "RESULT(TOTAL(square(WIDE(x) - WIDE(target))))" };

/* One square may overflow where the mean doesn't. */
static const GtRecipe mean_squared_error = {
  .value = "RESULT(_mean_square(WIDE(x) - WIDE(target)))",
};

static const GtRecipe binary_from_logits = {
  "x = WIDE(x); t = WIDE(target); wrong = where(x > 0, 1 - t, -t);"
  "RESULT(TOTAL(where(wrong == 0, 0, wrong * x) + log1p(exp(-abs(x)))))",
  {
      GT_IGNORE_UNUSED_NAN "t = WIDE(target);"
                           "RESULT(((1 - t) * sigmoid(x) - t * sigmoid(-x)) * share * g)",
      "RESULT(where(g == 0 and not isfinite(x), 0, -WIDE(x)) * share * g)",
  },
  { "x", "target", "share" },
};

#define LOGARITHMS "yes = maximum(log(x), -100); no = maximum(log1p(-x), -100);"
#define BINARY "x = WIDE(x); t = WIDE(target);" LOGARITHMS "RESULT(TOTAL((t - 1) * no - t * yes))"
#define TARGET_SLOPE GT_IGNORE_UNUSED_NAN LOGARITHMS "RESULT((no - yes) * share * g)"

/* This isn't the slope of the clamped logarithms, or a prediction that is quite wrong would stay so. */
#define SLOPE(least)                                                                               \
  GT_IGNORE_UNUSED_NAN "spread = maximum(x * (1 - x), " #least ");"                                \
                       "RESULT((x - WIDE(target)) / spread * share * g)"

static const GtRecipe binary_from_probabilities = {
  BINARY,
  { SLOPE (1e-12), TARGET_SLOPE },
  { "x", "target", "share" },
};

static const GtRecipe binary_from_f16 = {
  BINARY,
  { SLOPE (2e-5), TARGET_SLOPE },
  { "x", "target", "share" },
};

static gboolean
choose_total (GtCall *call, GTensorLossReduction reduction, GtWording *wording)
{
  static const gchar *const totals[] = { "mean", "sum", "" };

  if (!gt_check_choice (call, "reduction", reduction, G_N_ELEMENTS (totals) - 1))
    return FALSE;
  wording->total = totals[reduction];
  return TRUE;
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

/* How much each of @n_losses counts. */
static GTensor *
find_share (gint64 n_losses, GTensorLossReduction reduction)
{
  gint64 count = reduction == GTENSOR_LOSS_REDUCTION_MEAN ? n_losses : 1;

  return gt_literal (GT_DOUBLE (1 / (gdouble) MAX (count, 1)));
}

static GTensor *
compare (GtCall *call,
         const GtRecipe *recipe,
         GTensor *self,
         GTensor *target,
         GTensorLossReduction reduction)
{
  g_autoptr (GTensor) share = find_share (gt_array_size (&target->array), reduction);
  GtWording wording = { 0 };

  if (!check_targets (call, self, target, &wording.type)
      || !choose_total (call, reduction, &wording))
    return NULL;
  return GT_FOLLOW (call, recipe, &wording, { "x", self }, { "target", target },
                    { "share", share });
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
  return gt_insert_axes (call, checked, GT_AXIS (axis));
}

static GTensor *
compare_with_labels (GtCall *call,
                     GTensor *self,
                     GTensor *target,
                     gint axis,
                     GTensorLossReduction reduction,
                     const GtWording *wording)
{
  g_autoptr (GTensor) labels = check_labels (call, self, target, axis);
  g_autoptr (GTensor) picked = GT_UNRECORDED (gt_take_along_axis (call, self, labels, axis));
  g_autoptr (GTensor) share = find_share (gt_array_size (&target->array), reduction);
  g_autoptr (GTensor) classes = NULL;

  if (picked == NULL)
    return NULL;
  if (gt_is_tracked (self))
    {
      classes =
          gt_ramp (call, self->device, GT_I64, self->array.shape[axis], GT_INT64 (0), GT_INT64 (1));
      gt_replace (&classes, gt_append_axes (call, classes, self->array.rank - 1 - axis));
    }
  return GT_FOLLOW (call, &against_labels, wording, { "x", self }, { "picked", picked },
                    { "classes", classes }, { "labels", labels }, { "share", share });
}

static GTensor *
compare_with_probabilities (GtCall *call,
                            GTensor *self,
                            GTensor *target,
                            gint axis,
                            GTensorLossReduction reduction,
                            GtWording *wording)
{
  gint64 n_classes = self->array.shape[axis];
  g_autoptr (GTensor) share =
      find_share (gt_array_size (&self->array) / MAX (n_classes, 1), reduction);

  if (!check_targets (call, self, target, &wording->type))
    return NULL;
  return GT_FOLLOW (call, n_classes > 0 ? &against_probabilities : &against_nothing, wording,
                    { "x", self }, { "target", target }, { "share", share });
}

static gboolean
check_probabilities (GtCall *call, GTensor *self)
{
  g_autoptr (GTensor) stray = NULL;

  if (!gt_check_float (call, self, "the input"))
    return FALSE;
  stray = GT_COMPUTE (call, "any(x < 0 or x > 1)", { "x", self });
  return stray != NULL
         && (!gt_first_element (call, stray).value.boolean
             || gt_fail (call, INVALID_ARGUMENT,
                         "probabilities must be from 0 to 1; did you mean "
                         "binary_cross_entropy_with_logits?"));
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (target), NULL);

  GtCall *call = GT_CALL ("cross_entropy", error);
  GtWording wording = { .type = self->array.type };
  g_autoptr (GTensor) losses = NULL;

  if (!gt_check_float (call, self, "the input") || !gt_check_axis (call, &axis, self->array.rank)
      || !choose_total (call, reduction, &wording))
    return NULL;
  wording.axes = gt_format_reduced (self, GT_AXIS (axis), TRUE);
  losses = gt_type_is (target->array.type, GT_INEXACT)
               ? compare_with_probabilities (call, self, target, axis, reduction, &wording)
               : compare_with_labels (call, self, target, axis, reduction, &wording);
  return reduction == GTENSOR_LOSS_REDUCTION_NONE ? gt_drop_axes (call, losses, GT_AXIS (axis))
                                                  : g_steal_pointer (&losses);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (target), NULL);

  GtCall *call = GT_CALL ("binary_cross_entropy", error);

  if (!check_probabilities (call, self))
    return NULL;
  return compare (call, self->array.type == GT_F16 ? &binary_from_f16 : &binary_from_probabilities,
                  self, target, reduction);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (target), NULL);

  return compare (GT_CALL ("binary_cross_entropy_with_logits", error), &binary_from_logits, self,
                  target, reduction);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_TENSOR (target), NULL);

  return compare (GT_CALL ("mse_loss", error),
                  reduction == GTENSOR_LOSS_REDUCTION_MEAN ? &mean_squared_error : &squared_error,
                  self, target, reduction);
}
