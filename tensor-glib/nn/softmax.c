#include "nn/softmax.h"

#include "nn/checks.h"
#include "nn/recipe.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"

#include <tensor-glib/gtensor-activations.h>

/* The kernel gives each row to one thread, where the formula shares a long one out. */
#define LONGEST_KERNEL_ROW (1 << 18)

#define SOFTMAX GT_EXPONENTIALS "RESULT(e * (1 / total))"
#define SOFTMAX_SLOPE "p = WIDE(out); slope = (g - sum(g * p, AXES)) * p;"

static const GtRecipe softmax = {
  "x = WIDE(x);" SOFTMAX,
  { SOFTMAX_SLOPE "RESULT(slope)" },
  { "out" },
};

static const GtRecipe log_softmax = {
  "x = WIDE(x);" GT_EXPONENTIALS "RESULT(shifted - log(total))",
  { "RESULT(g - exp(WIDE(out)) * sum(WIDE(g), AXES))" },
  { "out" },
};

static const GtRecipe masked_softmax = {
  "x = where(allowed, WIDE(x) + WIDE(bias), -inf);" SOFTMAX,
  { SOFTMAX_SLOPE "RESULT(slope)", SOFTMAX_SLOPE "RESULT(sum(slope, BROADCAST))" },
  { "out" },
};

/* Along the last axis. */
static GTensor *
run_softmax_kernel (GtCall *call, const GtNamed *inputs)
{
  GTensor *x = inputs[0].tensor;
  GTensor *result;

  if (!gt_suits_kernel (x) || x->array.shape[x->array.rank - 1] > LONGEST_KERNEL_ROW)
    return NULL;
  result = gt_allocate_like (call, x, GT_F32);
  if (result != NULL
      && !gt_backend (x)->run (call, &(GtJob){ "softmax", &result->array, &x->array, NULL }))
    g_clear_object (&result);
  return gt_finish (call, result);
}

static GTensor *
run (GtCall *call, const GtRecipe *recipe, GTensor *self, gint axis, const GtNamed *inputs)
{
  GtType type = self->array.type;
  GtWording wording = { .type = type, .axes = gt_format_reduced (self, GT_AXIS (axis), TRUE) };

  /* An empty lane has no maximum. */
  if (gt_array_size (&self->array) == 0)
    return gt_astype (call, self, type);
  if (recipe == &softmax && axis == self->array.rank - 1)
    wording.shortcut = run_softmax_kernel;
  return gt_follow (call, recipe, &wording, inputs);
}

GTensor *
gt_masked_softmax (GtCall *call, GTensor *self, GTensor *bias, GTensor *allowed)
{
  g_autoptr (GTensor) zero = gt_literal (GT_INT64 (0));
  g_autoptr (GTensor) all = gt_literal (GT_BOOLEAN_VALUE (TRUE));

  if (call->failed)
    return NULL;
  return run (call, bias != NULL || allowed != NULL ? &masked_softmax : &softmax, self,
              self->array.rank - 1,
              (GtNamed[]){ { "x", self },
                           { "bias", bias != NULL ? bias : zero },
                           { "allowed", allowed != NULL ? allowed : all },
                           { NULL, NULL } });
}

static gboolean
check_lanes (GtCall *call, GTensor *self, gint *axis)
{
  return gt_check_float (call, self, "the input") && gt_check_axis (call, axis, self->array.rank);
}

/**
 * gtensor_softmax:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Turns each lane along an axis into probabilities, in proportion to the exponentials of its
 * elements. Elements of +inf share the whole evenly, a lane of nothing but -inf gives zeros, and
 * one NaN makes NaN of its lane.
 *
 * Returns: (transfer full): the probabilities, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_softmax (GTensor *self, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("softmax", error);

  if (!check_lanes (call, self, &axis))
    return NULL;
  return run (call, &softmax, self, axis, (GtNamed[]){ { "x", self }, { NULL, NULL } });
}

/**
 * gtensor_log_softmax:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Computes the logarithm of gtensor_softmax(), which stays accurate where the probabilities would
 * underflow.
 *
 * Returns: (transfer full): the logarithms, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_log_softmax (GTensor *self, gint axis, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  GtCall *call = GT_CALL ("log_softmax", error);

  if (!check_lanes (call, self, &axis))
    return NULL;
  return run (call, &log_softmax, self, axis, (GtNamed[]){ { "x", self }, { NULL, NULL } });
}
