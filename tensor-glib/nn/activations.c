#include "nn/backward-job.h"
#include "nn/checks.h"
#include "ops/evaluate/composite.h"

#include <tensor-glib/gtensor-activations.h>

/**
 * SECTION:gtensor-activations
 * @title: Activations
 * @short_description: The nonlinear functions between a network's layers
 *
 * These take the four real float types, and keep the type, the shape and the names. Half types are
 * computed in f32 and rounded once. Values and gradients are right out to the infinities.
 */

/* @backward names the job for the gradient, which @reads the input or the result. */
static GTensor *
activate (GtCall *call, const GtInvocation *invocation, const gchar *backward, guint reads)
{
  GTensor *self = invocation->arguments[0].tensor;

  if (!gt_check_float (call, self, "the input"))
    return NULL;
  return gt_offer_backward (invocation, (GtBackwardJob){ backward, reads, 1 },
                            GT_RUN_COMPOSITE (self->array.type));
}

GT_DECLARE (relu,
            ((tensor, self)),
            .formula = "maximum(self, 0)",
            .derivatives = { "where(out <= 0, 0, g)" },
            .keeps_shape = TRUE)
{
  /* A plain number stays one, which the composite's cast to the wide type would prevent. */
  if (self->is_literal && gt_check_float (call, self, "the input"))
    return GT_COMPUTE (call, invocation->declaration->formula, GT_TENSOR ("self", self));
  return activate (call, invocation, "relu_backward", GT_READS_RESULT);
}

/**
 * gtensor_relu:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Replaces negative elements with 0. NaN stays, and the slope at 0 is 0.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_relu (GTensor *self, GError **error)
{
  return GT_INVOKE (relu, self);
}

/* Defines `tail`, the chance that a standard normal number exceeds a. Outside f64 it is the bell curve
 * times a minimax polynomial, which has a relative error of 1.3e-7 and is several times faster than
 * erfc. The CPU's kernel uses the same one in f32. */
#define NORMAL_TAIL                                                                                \
  "bell = exp(a * a * -0.5); t = 4.25 / (a + 4.25);"                                               \
  "fit = ((-0.0634559956 * t + 0.206461003) * t - 0.140295067) * t + 0.175434396;"                 \
  "fit = (((fit * t + 0.0376033909) * t + 0.0975177343) * t + 0.0928126187) * t + 0.0939218598;"   \
  "tail = erfc(a * 0.7071067811865476) / 2 if is_f64 else fit * t * bell;"

/* Beyond 40 the bell is 0 in every type. Unlike abs, the derivative's where has a slope at 0. */
GT_DECLARE (gelu,
            ((tensor, self)),
            .formula = "a = minimum(abs(self), 40);" NORMAL_TAIL "maximum(self, 0) - a * tail",
            .derivatives = { GT_IGNORE_UNUSED_NAN
                             "a = minimum(where(x < 0, -x, x), 40);" NORMAL_TAIL
                             "slope = tail - a * bell * 0.3989422804014327;"
                             "g * where(x < 0, slope, 1 - slope)" },
            .keeps_shape = TRUE)
{
  return activate (call, invocation, "gelu_backward", GT_READS (0));
}

/**
 * gtensor_gelu:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Computes the Gaussian error linear unit: x times the chance that a standard normal number is
 * below x.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_gelu (GTensor *self, GError **error)
{
  return GT_INVOKE (gelu, self);
}

/* (1 + tanh (u)) / 2 is the sigmoid of 2 u, which doesn't cancel for negative u. Here and in silu, x is
 * clamped where the sigmoid has reached its limit, so that no infinity meets a zero. */
GT_DECLARE (gelu_tanh,
            ((tensor, self)),
            .formula = "x = maximum(self, -30);"
                       "x / (exp((x * x * -0.07135481627260025 - 1.5957691216057308) * x) + 1)",
            .derivatives = { GT_IGNORE_UNUSED_NAN
                             "x = minimum(maximum(x, -30), 30);"
                             "s = sigmoid((x * x * 0.07135481627260025 + 1.5957691216057308) * x);"
                             "((x * x * 0.21406444881780073 + 1.5957691216057308) * x * (1 - s) + "
                             "1) * s * g" },
            .keeps_shape = TRUE)
{
  return activate (call, invocation, "gelu_tanh_backward", GT_READS (0));
}

/**
 * gtensor_gelu_tanh:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Computes the approximation of gtensor_gelu() that GPT-2 and others were trained with: `x / 2 *
 * (1 + tanh (sqrt (2 / pi) * (x + 0.044715 * x ** 3)))`.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_gelu_tanh (GTensor *self, GError **error)
{
  return GT_INVOKE (gelu_tanh, self);
}

GT_DECLARE (silu,
            ((tensor, self)),
            .formula = "x = maximum(self, -1000); x / (exp(-x) + 1)",
            .derivatives = { GT_IGNORE_UNUSED_NAN
                             "x = minimum(maximum(x, -1000), 1000); s = sigmoid(x);"
                             "((1 - s) * x + 1) * s * g" },
            .keeps_shape = TRUE)
{
  return activate (call, invocation, "silu_backward", GT_READS (0));
}

/**
 * gtensor_silu:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Computes the sigmoid linear unit, also called swish: x times its sigmoid.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_silu (GTensor *self, GError **error)
{
  return GT_INVOKE (silu, self);
}

/* The exponential is the square of `root`, so that it can be divided by beta before it underflows. */
GT_DECLARE (softplus,
            ((tensor, self), (number, beta, 1)),
            .formula = "z = beta * self; root = exp(abs(z) / -2);"
                       "tail = where(root < 1e-10, root / beta * root, log1p(root * root) / beta);"
                       "where(z > 0, self, 0) + tail",
            .derivatives = { GT_IGNORE_UNUSED_NAN "g * sigmoid(beta * x)" },
            .keeps_shape = TRUE)
{
  if (beta == 0 || !isfinite (beta))
    return gt_fail_null (call, INVALID_ARGUMENT, "beta must be finite and nonzero, not %g", beta);
  return activate (call, invocation, "softplus_backward", GT_READS (0));
}

/**
 * gtensor_softplus:
 * @self: a #GTensor
 * @beta: how sharp the bend is; it must be finite and not 0
 * @error: return location for a #GError, or %NULL
 *
 * Computes `log (1 + exp (beta * x)) / beta`, a smooth form of gtensor_relu(), with no overflow on
 * the way. Far into the tail, the error grows as that of rounding `beta * x` does.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_softplus (GTensor *self, gdouble beta, GError **error)
{
  return GT_INVOKE (softplus, self, beta);
}
