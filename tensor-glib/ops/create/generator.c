#include "ops/create/generator.h"

#include "backends/jobs.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/data/data.h"
#include "ops/data/literal.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/sort/sort.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <stdatomic.h>

/**
 * SECTION:gtensor-generator
 * @title: GTensorGenerator
 * @short_description: Seeded random tensors
 *
 * Each element is computed from the seed, the number of draws so far, and its own position, by
 * Philox4x32-10. So a seed gives the same values with any number of threads. The values are not
 * fit for cryptography.
 *
 * Several threads may draw from one generator; each draw then gets values of its own.
 */

/**
 * GTensorGenerator:
 *
 * A source of random tensors. One made with no arguments has the seed 0.
 *
 * Since: 1.0
 */
struct _GTensorGenerator
{
  GObject parent_instance;
  guint64 seed;
  _Atomic guint64 counter;
  GTensorDevice *device;
};

G_DEFINE_FINAL_TYPE (GTensorGenerator, gtensor_generator, G_TYPE_OBJECT)

typedef enum
{
  PROP_SEED = 1,
  PROP_COUNTER,
} Property;

static void
gtensor_generator_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GTensorGenerator *self = GTENSOR_GENERATOR (object);

  g_value_set_uint64 (value, id == PROP_SEED ? self->seed : self->counter);
}

static void
gtensor_generator_class_init (GTensorGeneratorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = gtensor_generator_get_property;

  /**
   * GTensorGenerator:seed:
   *
   * The seed that the generator was made with.
   *
   * Since: 1.1
   */
  g_object_class_install_property (
      object_class, PROP_SEED, g_param_spec_uint64 ("seed", NULL, NULL, 0, G_MAXUINT64, 0, flags));

  /**
   * GTensorGenerator:counter:
   *
   * The number of draws so far. Its changes aren't notified.
   *
   * Since: 1.1
   */
  g_object_class_install_property (
      object_class, PROP_COUNTER,
      g_param_spec_uint64 ("counter", NULL, NULL, 0, G_MAXUINT64, 0, flags));
}

static void
gtensor_generator_init (GTensorGenerator *self)
{
  self->device = gtensor_device_get_cpu ();
}

/* If another thread has drawn since, the numbers are skipped: none may be given twice. */
void
gt_draw_finish (GtDraw *self)
{
  guint64 next = self->counter + 1;

  if (self->has_drawn && self->call->failed)
    atomic_compare_exchange_strong (&self->generator->counter, &next, self->counter);
}

static GTensor *
draw_on (GtDraw *self,
         GTensorDevice *device,
         GtType type,
         const gint64 *shape,
         gsize n_dimensions,
         guint64 bound)
{
  GtCall *call = self->call;
  GtLayout layout;
  GTensor *result;

  if (!gt_layout_init_shape (call, &layout, shape, n_dimensions))
    return NULL;
  result = gt_tensor_allocate (call, device, type, &layout, FALSE);
  if (result == NULL)
    return NULL;
  self->has_drawn = TRUE;
  self->counter = self->generator->counter++;
  gt_run_primitive (
      call, gt_backend (result),
      &(GtJob){ "random", &result->array, NULL,
                &(GtRandomParameters){ self->generator->seed, self->counter, bound } });
  return gt_finish (call, result);
}

GTensor *
gt_draw_like (GtDraw *self, GTensor *model)
{
  return draw_on (self, model->device, GT_F32, model->array.shape, model->array.rank, 0);
}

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

/**
 * gtensor_generator_new:
 * @seed: any number
 *
 * Makes a generator.
 *
 * Returns: (transfer full): the generator
 *
 * Since: 1.0
 */
GTensorGenerator *
gtensor_generator_new (guint64 seed)
{
  GTensorGenerator *self = g_object_new (GTENSOR_TYPE_GENERATOR, NULL);

  self->seed = seed;
  return self;
}

/**
 * gtensor_generator_get_seed:
 * @self: a #GTensorGenerator
 *
 * Gives the seed that the generator was made with.
 *
 * Returns: the seed
 *
 * Since: 1.0
 */
guint64
gtensor_generator_get_seed (GTensorGenerator *self)
{
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), 0);

  return self->seed;
}

/**
 * gtensor_generator_get_counter:
 * @self: a #GTensorGenerator
 *
 * Gives the number of draws so far, which with the seed is the generator's whole state.
 *
 * Returns: the counter
 *
 * Since: 1.0
 */
guint64
gtensor_generator_get_counter (GTensorGenerator *self)
{
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), 0);

  return self->counter;
}

/**
 * gtensor_generator_set_counter:
 * @self: a #GTensorGenerator
 * @counter: what gtensor_generator_get_counter() gave
 *
 * Goes back, or on, to any draw.
 *
 * Since: 1.0
 */
void
gtensor_generator_set_counter (GTensorGenerator *self, guint64 counter)
{
  g_return_if_fail (GTENSOR_IS_GENERATOR (self));

  self->counter = counter;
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
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL ("uniform", error);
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

  values = draw_on (&draw, self->device, gt_type_arithmetic (type), shape, n_dimensions, 0);
  if (low == 0 && high == 1 && !gt_type_is (type, GT_HALF))
    return values;
  update (call, GT_OP_multiply, values, GT_DOUBLE (high - low));
  update (call, GT_OP_add, values, GT_DOUBLE (low));
  gt_replace (&values, gt_as_type (call, values, type));
  gt_replace (&top, gt_astype (call, top, type));
  gt_replace (&top, gt_with_value (call, GT_OP_nextafter, top, GT_DOUBLE (low)));
  if (top != NULL)
    update (call, GT_OP_minimum, values, gt_first_element (call, top));
  return gt_finish (call, values);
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
                   (GtNamed[]){ { "u", first },
                                { "v", second },
                                { "centre", centre },
                                { "spread", spread },
                                { NULL, NULL } },
                   (GTensor *[]){ first, second });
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
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL ("normal", error);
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
      || !gt_layout_init_shape (call, &layout, shape, n_dimensions)
      || !gt_check_size (call, &layout, type))
    return NULL;
  size = gt_product (layout.shape, layout.rank);

  values = draw_on (&draw, self->device, gt_type_arithmetic (type), (gint64[]){ 2, (size + 1) / 2 },
                    2, 0);
  make_normal (call, values, mean, deviation);
  gt_replace (&values, gt_flatten (call, values));
  gt_replace (&values, gt_slice (call, values, 0, 0, size, 1));
  gt_replace (&values, gt_as_type (call, values, type));
  return gt_reshape (call, values, &layout);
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
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), NULL);
  g_return_val_if_fail (shape != NULL || n_dimensions == 0, NULL);

  GtCall *call = GT_CALL ("integers", error);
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

  values = draw_on (&draw, self->device, GT_U64, shape, n_dimensions, (guint64) high - low);
  update (call, GT_OP_add, values, GT_UINT64 (low));
  return gt_as_type (call, values, type);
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
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), NULL);

  GtCall *call = GT_CALL ("permutation", error);
  g_auto (GtDraw) draw = GT_DRAW (call, self);
  g_autoptr (GTensor) keys = draw_on (&draw, self->device, GT_U64, &n, 1, 0);
  GTensor *order = NULL;

  gt_replace (&keys, gt_sort (call, keys, 0, FALSE, 0, -1, &order));
  return order;
}

/**
 * gtensor_generator_get_device:
 * @self: a #GTensorGenerator
 *
 * Gives the device that the generator's tensors are made on.
 *
 * Returns: (transfer none): the device
 *
 * Since: 1.0
 */
GTensorDevice *
gtensor_generator_get_device (GTensorGenerator *self)
{
  g_return_val_if_fail (GTENSOR_IS_GENERATOR (self), NULL);

  return self->device;
}

/**
 * gtensor_generator_set_device:
 * @self: a #GTensorGenerator
 * @device: where to make tensors from now on
 *
 * Moves the generator, which starts on the CPU. It draws the same bits on every device.
 *
 * Since: 1.0
 */
void
gtensor_generator_set_device (GTensorGenerator *self, GTensorDevice *device)
{
  g_return_if_fail (GTENSOR_IS_GENERATOR (self));
  g_return_if_fail (GTENSOR_IS_DEVICE (device));

  self->device = gt_device_of (device);
}
