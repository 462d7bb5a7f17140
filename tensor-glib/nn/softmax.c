/* Softmax along an axis, its logarithm, and the masked form that attention uses. */

#include "nn/softmax.h"

#include "nn/backward-job.h"
#include "nn/checks.h"
#include "ops/data/copy.h"
#include "ops/evaluate/composite.h"

#include <tensor-glib/gtensor-activations.h>

#define SOFTMAX GT_EXPONENTIALS "e * (1 / total)"
#define SOFTMAX_SLOPE "slope = (g - sum(g * out, axis, keepdims=true)) * out;"

/* An empty lane has no maximum, so an empty tensor is only copied. The extras stand for the parts of a
 * mask that are absent. @backward names the job for the gradient. */
static GTensor *
normalize_lanes (GtCall *call, const GtInvocation *invocation, const gchar *backward)
{
  GTensor *self = invocation->arguments[0].tensor;

  if (!gt_check_float (call, self, "the input"))
    return NULL;
  if (gt_array_size (&self->array) == 0)
    return gt_astype (call, self, self->array.type);
  return gt_offer_backward (invocation, (GtBackwardJob){ backward, GT_READS_RESULT, 1 },
                            GT_RUN_COMPOSITE (self->array.type, GT_CONSTANT ("bias", GT_INT64 (0)),
                                              GT_FLAG ("allowed", TRUE)));
}

GT_DECLARE (softmax,
            ((tensor, self), (axis, axis, -1)),
            .formula = "x = self;" SOFTMAX,
            .derivatives = { SOFTMAX_SLOPE "slope" },
            .keeps_shape = TRUE)
{
  return normalize_lanes (call, invocation, "softmax_backward");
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
  return GT_INVOKE (softmax, self, axis);
}

GT_DECLARE (log_softmax,
            ((tensor, self), (axis, axis, -1)),
            .formula = "x = self;" GT_EXPONENTIALS "shifted - log(total)",
            .derivatives = { "g - exp(out) * sum(g, axis, keepdims=true)" },
            .keeps_shape = TRUE)
{
  return normalize_lanes (call, invocation, "log_softmax_backward");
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
  return GT_INVOKE (log_softmax, self, axis);
}

GT_DECLARE_INTERNAL (masked_softmax,
                     ((tensor, self), (axis, axis), (tensor, bias, NULL), (tensor, allowed, NULL)),
                     .formula = "x = where(allowed, self + bias, -inf);" SOFTMAX,
                     .derivatives = { SOFTMAX_SLOPE "slope", SOFTMAX_SLOPE "unbroadcast(slope)" },
                     .keeps_shape = TRUE)
{
  return normalize_lanes (call, invocation, "softmax_backward");
}

GTensor *
gt_masked_softmax (GtCall *call, GTensor *self, GTensor *bias, GTensor *allowed)
{
  return bias == NULL && allowed == NULL ? invoke_softmax (call, self, -1)
                                         : invoke_masked_softmax (call, self, -1, bias, allowed);
}
