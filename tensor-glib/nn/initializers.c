/* The distributions that a network's weights start from. Each takes one draw from its generator. */

#include "nn/checks.h"
#include "ops/create/generator.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/evaluate/formula.h"
#include "ops/linalg/linalg.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <math.h>
#include <tensor-glib/gtensor-data-types.h>
#include <tensor-glib/gtensor-layers.h>

extern const GtDeclaration gt_uniform_declaration, gt_normal_declaration;

/**
 * gtensor_calculate_gain:
 * @nonlinearity: the function that follows the layer
 * @slope: (attributes default=0.01): for %GTENSOR_NONLINEARITY_LEAKY_RELU, its slope below 0
 * @error: return location for a #GError, or %NULL
 *
 * Gives the factor for a layer's first weights that makes up for what @nonlinearity does to the
 * variance, as PyTorch chooses it.
 *
 * Returns: the gain, or 0 on error
 *
 * Since: 1.1
 */
gdouble
gtensor_calculate_gain (GTensorNonlinearity nonlinearity, gdouble slope, GError **error)
{
  GT_REQUIRE (TRUE, 0);

  GtCall *call = GT_CALL ("calculate_gain", error);
  const gdouble gains[] = {
    [GTENSOR_NONLINEARITY_LINEAR] = 1,
    [GTENSOR_NONLINEARITY_SIGMOID] = 1,
    [GTENSOR_NONLINEARITY_TANH] = 5.0 / 3,
    [GTENSOR_NONLINEARITY_RELU] = G_SQRT2,
    [GTENSOR_NONLINEARITY_LEAKY_RELU] = G_SQRT2 / hypot (1, slope),
    [GTENSOR_NONLINEARITY_SELU] = 0.75,
  };

  if (!isfinite (slope))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the slope must be finite, not %g", slope);
  return gt_check_choice (call, "nonlinearity", nonlinearity, G_N_ELEMENTS (gains) - 1)
             ? gains[nonlinearity]
             : 0;
}

static gboolean
check_type (GtCall *call, GtType type)
{
  return gt_type_is (type, GT_FLOAT)
         || gt_fail (call, TYPE, "needs a real float type, not %s", gt_type_name (type));
}

static gboolean
check_weight (GtCall *call, GtLayout *layout, GtIntegers shape, gdouble gain)
{
  return gt_check_not_negative (call, "the gain", gain)
         && gt_layout_init_shape (call, layout, shape.items, shape.length)
         && (layout->rank >= 2
             || gt_fail (call, SHAPE, "a weight has shape [outputs, inputs, ...], not %s",
                         GT_LIST (layout->shape, layout->rank)));
}

/* @gain over the root of a weighted mean of the two fans, in which the fan-out counts @share_out. */
static gdouble
scale_by_fans (GtCall *call, GtIntegers shape, gdouble gain, gdouble share_out)
{
  GtLayout layout;
  gdouble fan;

  if (!check_weight (call, &layout, shape, gain))
    return 0;
  fan = share_out * (gdouble) layout.shape[0] + (1 - share_out) * (gdouble) layout.shape[1];
  for (gint axis = 2; axis < layout.rank; axis++)
    fan *= (gdouble) layout.shape[axis];
  /* Only an empty weight has a fan below 1. */
  return gain / sqrt (fmax (fan, 1));
}

static gdouble
scale_by_fan (GtCall *call, GtIntegers shape, gdouble gain, GTensorFan fan)
{
  gt_check_choice (call, "fan", fan, GTENSOR_FAN_OUT);
  return scale_by_fans (call, shape, gain, fan == GTENSOR_FAN_OUT);
}

/* These two draw values with a mean of 0. */
static GTensor *
draw_normal (
    GtCall *call, gpointer generator, GTensorDataType *type, GtIntegers shape, gdouble deviation)
{
  GtArgument arguments[] = { { .object = generator },
                             { .data_type = type },
                             { .integers = shape },
                             { .number = 0 },
                             { .number = deviation } };

  return gt_invoke (call, &gt_normal_declaration, arguments).tensor;
}

static GTensor *
draw_uniform (
    GtCall *call, gpointer generator, GTensorDataType *type, GtIntegers shape, gdouble deviation)
{
  const gdouble bound = sqrt (3) * deviation;
  GtArgument arguments[] = { { .object = generator },
                             { .data_type = type },
                             { .integers = shape },
                             { .number = -bound },
                             { .number = bound } };

  /* A uniform range can't be empty, but a normal distribution can have no spread. */
  return deviation == 0 ? draw_normal (call, generator, type, shape, 0)
                        : gt_invoke (call, &gt_uniform_declaration, arguments).tensor;
}

GT_DECLARE (
    xavier_uniform,
    ((object, self), (data_type, data_type, GTENSOR_F64), (integers, shape), (number, gain, 1)))
{
  return draw_uniform (call, self, data_type, shape, scale_by_fans (call, shape, gain, 0.5));
}

/**
 * gtensor_generator_xavier_uniform:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions): that of a weight: `[outputs, inputs, ...]`
 * @n_dimensions: the length of @shape
 * @gain: a factor for the values, such as gtensor_calculate_gain() gives
 * @error: return location for a #GError, or %NULL
 *
 * Draws a weight as Glorot and Bengio do: evenly about 0, with the standard deviation
 * `gain * sqrt (2 / (fan_in + fan_out))`. #GTensorFan says what the fans are.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_xavier_uniform (GTensorGenerator *self,
                                  GTensorDataType *data_type,
                                  const gint64 *shape,
                                  gsize n_dimensions,
                                  gdouble gain,
                                  GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (xavier_uniform, self, data_type, (GtIntegers){ shape, n_dimensions }, gain);
}

GT_DECLARE (
    xavier_normal,
    ((object, self), (data_type, data_type, GTENSOR_F64), (integers, shape), (number, gain, 1)))
{
  return draw_normal (call, self, data_type, shape, scale_by_fans (call, shape, gain, 0.5));
}

/**
 * gtensor_generator_xavier_normal:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions): that of a weight: `[outputs, inputs, ...]`
 * @n_dimensions: the length of @shape
 * @gain: a factor for the values, such as gtensor_calculate_gain() gives
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_generator_xavier_uniform(), from a normal distribution.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_xavier_normal (GTensorGenerator *self,
                                 GTensorDataType *data_type,
                                 const gint64 *shape,
                                 gsize n_dimensions,
                                 gdouble gain,
                                 GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (xavier_normal, self, data_type, (GtIntegers){ shape, n_dimensions }, gain);
}

GT_DECLARE (kaiming_uniform,
            ((object, self),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (number, gain, 1.4142135623730951),
             (choice, fan, GTENSOR_FAN_IN)))
{
  return draw_uniform (call, self, data_type, shape, scale_by_fan (call, shape, gain, fan));
}

/**
 * gtensor_generator_kaiming_uniform:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions): that of a weight: `[outputs, inputs, ...]`
 * @n_dimensions: the length of @shape
 * @gain: a factor for the values; the root of 2 suits gtensor_relu()
 * @fan: which of the two fans to divide by
 * @error: return location for a #GError, or %NULL
 *
 * Draws a weight as He and others do: evenly about 0, with the standard deviation
 * `gain / sqrt (fan)`.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_kaiming_uniform (GTensorGenerator *self,
                                   GTensorDataType *data_type,
                                   const gint64 *shape,
                                   gsize n_dimensions,
                                   gdouble gain,
                                   GTensorFan fan,
                                   GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (kaiming_uniform, self, data_type, (GtIntegers){ shape, n_dimensions }, gain,
                    fan);
}

GT_DECLARE (kaiming_normal,
            ((object, self),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (number, gain, 1.4142135623730951),
             (choice, fan, GTENSOR_FAN_IN)))
{
  return draw_normal (call, self, data_type, shape, scale_by_fan (call, shape, gain, fan));
}

/**
 * gtensor_generator_kaiming_normal:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions): that of a weight: `[outputs, inputs, ...]`
 * @n_dimensions: the length of @shape
 * @gain: a factor for the values; the root of 2 suits gtensor_relu()
 * @fan: which of the two fans to divide by
 * @error: return location for a #GError, or %NULL
 *
 * Like gtensor_generator_kaiming_uniform(), from a normal distribution.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_kaiming_normal (GTensorGenerator *self,
                                  GTensorDataType *data_type,
                                  const gint64 *shape,
                                  gsize n_dimensions,
                                  gdouble gain,
                                  GTensorFan fan,
                                  GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (kaiming_normal, self, data_type, (GtIntegers){ shape, n_dimensions }, gain,
                    fan);
}

/* The chance that a standard normal number is above @z. */
static gdouble
find_tail (gdouble z)
{
  return erfc (z / G_SQRT2) / 2;
}

/* Halley's method for the z that has the tail p. Each step triples the number of right digits. */
#define REFINE                                                                                     \
  "step = (erfc(z * sqrt(0.5)) / 2 - p) * sqrt(2 * pi) * exp(z * z / 2);"                          \
  "z = z + step / (1 - z * step / 2);"

/* Inverts the distribution function at u. Of the two tails, the smaller is inverted, since that one has
 * all its digits. The guess is formula 26.2.23 of Abramowitz and Stegun, which is within 4.5e-4. */
#define INVERT                                                                                     \
  "lower = below + (u + half_step) * mass; upper = above + (1 - u - half_step) * mass;"            \
  "p = minimum(lower, upper); t = sqrt(log(p) * -2);"                                              \
  "z = t - (2.515517 + t * (0.802853 + t * 0.010328))"                                             \
  " / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));" REFINE "rough = z;" REFINE            \
  "z = z if is_f64 else rough;"                                                                    \
  "clip(where(lower < upper, -z, z) * deviation + mean, low, high)"

GT_DECLARE (truncated_normal,
            ((object, self),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (number, mean, 0),
             (number, deviation, 1),
             (number, low, -2),
             (number, high, 2)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  const GtType type = gt_type_of (data_type);
  const gdouble a = (low - mean) / deviation;
  const gdouble b = (high - mean) / deviation;
  const gdouble mass = a > 0 ? find_tail (a) - find_tail (b) : find_tail (-b) - find_tail (-a);
  /* f32 would give too few distinct values in a narrow range, and has no room for a far tail. */
  const GtType wide = b - a >= 0.25 && mass >= 1e-6 ? gt_type_arithmetic (type) : GT_F64;
  g_autoptr (GTensor) uniform = NULL;

  if (!isfinite (mean) || !isfinite (deviation) || deviation <= 0 || !(low < high))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "there is no distribution with mean %g and deviation %g from %g to %g",
                         mean, deviation, low, high);
  if (!(b - a >= 1e-9 && mass >= 1e-280))
    return gt_fail_null (
        call, INVALID_ARGUMENT,
        "%g to %g holds too little of the distribution with mean %g and deviation %g", low, high,
        mean, deviation);
  if (!check_type (call, type) || !gt_check_in_range (call, CLAMP (mean, low, high), type)
      || !gt_check_in_range (call, mean, wide) || !gt_check_in_range (call, deviation, type))
    return NULL;

  uniform = gt_draw (&draw, wide, shape, 0);
#define NUMBER(name, number) GT_NUMBER (name, gt_scalar_cast (&GT_DOUBLE (number), wide).value.real)
  return GT_COMPUTE (call, INVERT, GT_TENSOR ("u", uniform), NUMBER ("below", find_tail (-a)),
                     NUMBER ("above", find_tail (b)), NUMBER ("mass", mass), NUMBER ("mean", mean),
                     NUMBER ("deviation", deviation), NUMBER ("low", low), NUMBER ("high", high),
                     NUMBER ("half_step", wide == GT_F64 ? 0x1p-54 : 0x1p-25),
                     GT_FLAG ("is_f64", wide == GT_F64), GT_TYPE (GT_OUTPUT_TYPE, type));
}

/**
 * gtensor_generator_truncated_normal:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @mean: the centre of the normal distribution
 * @deviation: its standard deviation, before it is cut
 * @low: the least value, or minus infinity
 * @high: the greatest value, or infinity
 * @error: return location for a #GError, or %NULL
 *
 * Draws from the part of a normal distribution that lies between two values. As in PyTorch, those
 * aren't counted in deviations. The range may lie up to 35 deviations from the mean, and must be at
 * least 1e-9 of one wide.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_truncated_normal (GTensorGenerator *self,
                                    GTensorDataType *data_type,
                                    const gint64 *shape,
                                    gsize n_dimensions,
                                    gdouble mean,
                                    gdouble deviation,
                                    gdouble low,
                                    gdouble high,
                                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (truncated_normal, self, data_type, (GtIntegers){ shape, n_dimensions }, mean,
                    deviation, low, high);
}

/* The Q of a normal matrix is evenly distributed once the diagonal of its R is made positive. */
GT_DECLARE (
    orthogonal,
    ((object, self), (data_type, data_type, GTENSOR_F64), (integers, shape), (number, gain, 1)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  const GtType type = gt_type_of (data_type);
  g_autoptr (GTensor) q = NULL;
  g_autoptr (GTensor) r = NULL;
  gint64 n_rows, n_columns;
  GtLayout layout;

  if (!check_type (call, type) || !check_weight (call, &layout, shape, gain)
      || !gt_check_in_range (call, gain, type) || !gt_check_size (call, &layout, type))
    return NULL;
  n_rows = layout.shape[0];
  n_columns = n_rows > 0 ? gt_product (layout.shape, layout.rank) / n_rows : 0;

  /* If a later step fails, this undoes the draw that the normal distribution has made. */
  draw.counter = gtensor_generator_get_counter (self);
  q = draw_normal (
      call, self, gt_type_object (gt_type_arithmetic (type)),
      (GtIntegers){ (gint64[]){ MIN (n_rows, n_columns), MAX (n_rows, n_columns) }, 2 }, 1);
  draw.has_drawn = q != NULL;

  gt_replace (&q, gt_transpose (call, q));
  gt_replace (&q, gt_qr (call, q, &r));
  gt_replace (&r, gt_diagonal (call, r, 0, 0, 1));
  gt_replace (&q, GT_COMPUTE (call, "where(r < 0, -q, q) * gain", GT_TENSOR ("q", q),
                              GT_TENSOR ("r", r), GT_NUMBER ("gain", gain)));
  if (n_rows < n_columns)
    gt_replace (&q, gt_transpose (call, q));
  gt_replace (&q, gt_copy (call, q, type, GTENSOR_ORDER_ROW_MAJOR));
  return gt_reshape (call, q, &layout);
}

/**
 * gtensor_generator_orthogonal:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions): that of a weight: `[outputs, inputs, ...]`
 * @n_dimensions: the length of @shape
 * @gain: a factor for the values, such as gtensor_calculate_gain() gives
 * @error: return location for a #GError, or %NULL
 *
 * Draws a matrix with orthonormal rows, or columns if there are fewer of those, and multiplies it by
 * @gain. All the axes after the first count as its columns. This takes a QR factorization, so the
 * generator must be on the CPU.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_generator_orthogonal (GTensorGenerator *self,
                              GTensorDataType *data_type,
                              const gint64 *shape,
                              gsize n_dimensions,
                              gdouble gain,
                              GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (orthogonal, self, data_type, (GtIntegers){ shape, n_dimensions }, gain);
}
