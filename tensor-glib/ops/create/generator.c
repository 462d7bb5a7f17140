/* GTensorGenerator: a seed and a count of draws, from which the "random" job makes uniform numbers.
 * random.c turns those into the public distributions. */

#include "ops/create/generator.h"

#include "backends/jobs.h"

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

/* A failed call winds the counter back, unless another thread has drawn since. Then the failed draw is
 * skipped, because no two draws may give the same numbers. */
void
gt_draw_finish (GtDraw *self)
{
  guint64 next = self->counter + 1;

  if (self->has_drawn && self->call->failed)
    atomic_compare_exchange_strong (&self->generator->counter, &next, self->counter);
}

static GTensor *
draw_on (GtDraw *self, GTensorDevice *device, GtType type, GtIntegers shape, guint64 bound)
{
  GtCall *call = self->call;
  GtLayout layout;
  GTensor *result;

  if (!gt_layout_init_shape (call, &layout, shape.items, shape.length))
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
gt_draw (GtDraw *self, GtType type, GtIntegers shape, guint64 bound)
{
  return draw_on (self, self->generator->device, type, shape, bound);
}

GTensor *
gt_draw_like (GtDraw *self, GTensor *model)
{
  return draw_on (self, model->device, GT_F32,
                  (GtIntegers){ model->array.shape, model->array.rank }, 0);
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
