/* The distributions that a generator draws from. Each takes one draw of uniform numbers from
 * gt_draw(), and transforms those with ordinary operations, which is why every device has them. */

#include "ops/create/generator.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-data-types.h>

/* Sets @values to op (values, value), in place. */
static void
update (GtCall *call, GtOp op, GTensor *values, GTensorScalar value)
{
  GTensor *operand = gt_literal (value);

  gt_replace (&operand, gt_apply (call, op, (GTensor *[]){ values, operand }, values));
  g_clear_object (&operand);
}

static gboolean
check_float (GtCall *call, GtType type)
{
  return gt_type_is (type, GT_FLOAT)
         || gt_fail (call, TYPE, "needs a real float type, not %s", gt_type_name (type));
}

GT_DECLARE (uniform,
            ((object, self),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (number, low, 0),
             (number, high, 1)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  GtType type = gt_type_of (data_type);
  g_autoptr (GTensor) top = gt_literal (GT_DOUBLE (high));
  GTensor *values;

  if (!check_float (call, type))
    return NULL;
  low = gt_scalar_cast (&GT_DOUBLE (low), type).value.real;
  high = gt_scalar_cast (&GT_DOUBLE (high), type).value.real;
  if (!(low < high)
      || !isfinite (gt_scalar_cast (&GT_DOUBLE (high - low), gt_type_arithmetic (type)).value.real))
    return gt_fail_null (call, INVALID_ARGUMENT, "%g to %g is no finite range of %s", low, high,
                         gt_type_name (type));

  values = gt_draw (&draw, gt_type_arithmetic (type), shape, 0);
  if (low == 0 && high == 1 && !gt_type_is (type, GT_HALF))
    return values;
  update (call, GT_OP_multiply, values, GT_DOUBLE (high - low));
  update (call, GT_OP_add, values, GT_DOUBLE (low));
  gt_replace (&values, gt_as_type (call, values, type));
  /* Rounding may have reached @high, so the values are capped at the number just below it. */
  gt_replace (&top, gt_astype (call, top, type));
  gt_replace (&top, gt_with_value (call, GT_OP_nextafter, top, GT_DOUBLE (low)));
  if (top != NULL)
    update (call, GT_OP_minimum, values, gt_first_element (call, top));
  return values;
}

/**
 * gtensor_generator_uniform:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @low: the least value
 * @high: the end of the range, which never comes up, even after rounding
 * @error: return location for a #GError, or %NULL
 *
 * Draws evenly from a range.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_generator_uniform (GTensorGenerator *self,
                           GTensorDataType *data_type,
                           const gint64 *shape,
                           gsize n_dimensions,
                           gdouble low,
                           gdouble high,
                           GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (uniform, self, data_type, (GtIntegers){ shape, n_dimensions }, low, high);
}

/* The transform of Box and Muller, in place: row 0 of @pairs gives radii, and row 1 angles. */
static void
make_normal (GtCall *call, GTensor *pairs, gdouble mean, gdouble deviation)
{
  g_autoptr (GTensor) first = gt_index (call, pairs, 0, 0);
  g_autoptr (GTensor) second = gt_index (call, pairs, 0, 1);
  g_autoptr (GTensor) centre = gt_literal (GT_DOUBLE (mean));
  g_autoptr (GTensor) spread = gt_literal (GT_DOUBLE (deviation));

  gt_compute_into (call,
                   "radius = sqrt(log(1 - u) * -2) * spread; angle = v * (2 * pi);"
                   "cos(angle) * radius + centre, sin(angle) * radius + centre",
                   GT_NAMED (GT_TENSOR ("u", first), GT_TENSOR ("v", second),
                             GT_TENSOR ("centre", centre), GT_TENSOR ("spread", spread)),
                   (GTensor *[]){ first, second });
}

GT_DECLARE (normal,
            ((object, self),
             (data_type, data_type, GTENSOR_F64),
             (integers, shape),
             (number, mean, 0),
             (number, deviation, 1)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  GtType type = gt_type_of (data_type);
  g_autoptr (GTensor) values = NULL;
  GtLayout layout;
  gint64 size;

  if (!isfinite (mean) || !isfinite (deviation) || deviation < 0)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "there is no distribution with mean %g and deviation %g", mean, deviation);
  if (!check_float (call, type) || !gt_check_in_range (call, mean, type)
      || !gt_check_in_range (call, deviation, type)
      || !gt_layout_init_shape (call, &layout, shape.items, shape.length)
      || !gt_check_size (call, &layout, type))
    return NULL;
  size = gt_product (layout.shape, layout.rank);

  /* The transform makes values in pairs, so an odd size leaves one over. */
  values = gt_draw (&draw, gt_type_arithmetic (type),
                    (GtIntegers){ (gint64[]){ 2, (size + 1) / 2 }, 2 }, 0);
  make_normal (call, values, mean, deviation);
  gt_replace (&values, gt_flatten (call, values));
  gt_replace (&values, gt_slice (call, values, 0, 0, size, 1));
  gt_replace (&values, gt_as_type (call, values, type));
  return gt_reshape (call, values, &layout);
}

/**
 * gtensor_generator_normal:
 * @self: a #GTensorGenerator
 * @data_type: a real float type
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @mean: the centre
 * @deviation: the standard deviation
 * @error: return location for a #GError, or %NULL
 *
 * Draws from a normal distribution. The last bits of a value may differ between instruction sets.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_generator_normal (GTensorGenerator *self,
                          GTensorDataType *data_type,
                          const gint64 *shape,
                          gsize n_dimensions,
                          gdouble mean,
                          gdouble deviation,
                          GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (normal, self, data_type, (GtIntegers){ shape, n_dimensions }, mean, deviation);
}

GT_DECLARE (integers,
            ((object, self),
             (data_type, data_type, GTENSOR_I64),
             (integers, shape),
             (integer, low),
             (integer, high)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  GtType type = gt_type_of (data_type);
  g_autoptr (GTensor) values = NULL;

  if (gt_type_is (type, GT_INEXACT))
    return gt_fail_null (call, TYPE, "needs an integer type, not %s", gt_type_name (type));
  if (low >= high || (type == GT_BOOL && (low < 0 || high > 2)))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "%" G_GINT64_FORMAT " up to %" G_GINT64_FORMAT " is no range of %s", low,
                         high, gt_type_name (type));
  if (!gt_check_scalar_fits (call, &GT_INT64 (low), type)
      || !gt_check_scalar_fits (call, &GT_INT64 (high - 1), type))
    return NULL;

  values = gt_draw (&draw, GT_U64, shape, (guint64) high - low);
  update (call, GT_OP_add, values, GT_UINT64 (low));
  return gt_as_type (call, values, type);
}

/**
 * gtensor_generator_integers:
 * @self: a #GTensorGenerator
 * @data_type: an integer type that holds the range, or bool
 * @shape: (array length=n_dimensions) (nullable): the length of each axis; none for 0-d
 * @n_dimensions: the length of @shape
 * @low: the least value
 * @high: the end of the range, which is not included
 * @error: return location for a #GError, or %NULL
 *
 * Draws integers evenly from a range.
 *
 * Returns: (transfer full): the values, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_generator_integers (GTensorGenerator *self,
                            GTensorDataType *data_type,
                            const gint64 *shape,
                            gsize n_dimensions,
                            gint64 low,
                            gint64 high,
                            GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (integers, self, data_type, (GtIntegers){ shape, n_dimensions }, low, high);
}

/* The order that sorts random keys. */
GT_DECLARE (permutation, ((object, self), (integer, n)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  g_autoptr (GTensor) keys = gt_draw (&draw, GT_U64, (GtIntegers){ &n, 1 }, 0);

  return gt_argsort (call, keys, 0, FALSE);
}

/**
 * gtensor_generator_permutation:
 * @self: a #GTensorGenerator
 * @n: how many integers
 * @error: return location for a #GError, or %NULL
 *
 * Shuffles the integers below @n. To shuffle a tensor, pass the result to gtensor_take().
 *
 * Returns: (transfer full): an i64 vector, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_generator_permutation (GTensorGenerator *self, gint64 n, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (self), NULL);

  return GT_INVOKE (permutation, self, n);
}
