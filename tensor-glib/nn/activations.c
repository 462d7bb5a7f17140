#include "core/math/normal-tail.h"
#include "nn/checks.h"
#include "nn/recipe.h"
#include "ops/data/allocate.h"

#include <tensor-glib/gtensor-activations.h>

/**
 * SECTION:gtensor-activations
 * @title: Activations
 * @short_description: The nonlinear functions between a network's layers
 *
 * These take the four real float types, and keep the type, the shape and the names. Half types are
 * computed in f32 and rounded once. Values and gradients are right out to the infinities.
 */

static const GtRecipe relu = {
  "maximum(x, 0)",
  { "where(out <= 0, 0, g)" },
  { "out" },
};

/* The chance that a standard normal number exceeds a, where bell is exp (-a * a / 2). */
#define STEP(sum, coefficient) "(" sum " * t + " #coefficient ")"
#define KNEE G_STRINGIFY (GT_TAIL_KNEE)
#define NARROW_TAIL                                                                                \
  "t = " KNEE " / (a + " KNEE "); tail = " GT_TAIL_POLYNOMIAL (STEP, G_STRINGIFY) " * t * bell;"
#define WIDE_TAIL "tail = erfc(a * 0.7071067811865476) / 2;"

/* Beyond 40 the bell is 0 in every type. Unlike abs, the derivative's where has a slope at 0. */
#define BELL "bell = exp(a * a * -0.5);"
#define GELU(tail)                                                                                 \
  "x = WIDE(x); a = minimum(abs(x), 40);" BELL tail "RESULT(maximum(x, 0) - a * tail)"
#define GELU_SLOPE(tail)                                                                           \
  GT_IGNORE_UNUSED_NAN                                                                             \
  "a = minimum(where(x < 0, -x, x), 40);" BELL tail                                                \
  "slope = tail - a * bell * 0.3989422804014327; RESULT(g * where(x < 0, slope, 1 - slope))"

static GTensor *
run_gelu_kernel (GtCall *call, const GtNamed *inputs)
{
  GTensor *x = inputs[0].tensor;
  GTensor *result = gt_allocate_like (call, x, x->array.type);

  if (result != NULL
      && !gt_backend (x)->run (call, &(GtJob){ "gelu", &result->array, &x->array, NULL }))
    g_clear_object (&result);
  return gt_finish (call, result);
}

static const GtRecipe narrow_gelu = { GELU (NARROW_TAIL), { GELU_SLOPE (NARROW_TAIL) }, { "x" } };
static const GtRecipe wide_gelu = { GELU (WIDE_TAIL), { GELU_SLOPE (WIDE_TAIL) }, { "x" } };

/* (1 + tanh (u)) / 2 is the sigmoid of 2 u, which doesn't cancel for negative u. These two clamp x
 * where the sigmoid has reached its limit, so that no infinity meets a zero. */
static const GtRecipe gelu_tanh = {
  "x = maximum(WIDE(x), -30);"
  "RESULT(x / (exp((x * x * -0.07135481627260025 - 1.5957691216057308) * x) + 1))",
  { GT_IGNORE_UNUSED_NAN
    "x = minimum(maximum(x, -30), 30);"
    "s = sigmoid((x * x * 0.07135481627260025 + 1.5957691216057308) * x);"
    "RESULT(((x * x * 0.21406444881780073 + 1.5957691216057308) * x * (1 - s) + 1) * s * g)" },
  { "x" },
};

static const GtRecipe silu = {
  "x = maximum(WIDE(x), -1000); RESULT(x / (exp(-x) + 1))",
  { GT_IGNORE_UNUSED_NAN "x = minimum(maximum(x, -1000), 1000); s = sigmoid(x);"
                         "RESULT(((1 - s) * x + 1) * s * g)" },
  { "x" },
};

static GTensor *
activate (GtCall *call, const GtRecipe *recipe, GTensor *self)
{
  GtWording wording = { .type = self->array.type,
                        .shortcut = recipe == &narrow_gelu ? run_gelu_kernel : NULL };

  if (!gt_check_float (call, self, "the input"))
    return NULL;
  return GT_FOLLOW (call, recipe, &wording, { "x", self });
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return activate (GT_CALL ("relu", error), &relu, self);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return activate (GT_CALL ("gelu", error), self->array.type == GT_F64 ? &wide_gelu : &narrow_gelu,
                   self);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return activate (GT_CALL ("gelu_tanh", error), &gelu_tanh, self);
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return activate (GT_CALL ("silu", error), &silu, self);
}
