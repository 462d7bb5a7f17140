/* Dropout, which attention uses too. */

#include "nn/dropout.h"

#include "nn/checks.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/composite.h"

#include <tensor-glib/gtensor-layers.h>

GT_DECLARE_INTERNAL (scale_survivors,
                     ((tensor, self), (tensor, stays), (number, scale)),
                     .formula = "where(stays, self * scale, 0)",
                     .derivatives = { "where(stays, g * scale, 0)" })
{
  return GT_RUN_COMPOSITE (self->array.type);
}

GTensor *
gt_dropout (GtCall *call, GTensor *self, gdouble probability, GtDraw *draw)
{
  g_autoptr (GTensor) stays = NULL;

  if (!gt_check_float (call, self, "the input")
      || !gt_check_between (call, "the probability", probability, 0, 1))
    return NULL;
  stays = gt_draw_like (draw, self);
  gt_replace (&stays, gt_with_value (call, GT_OP_ge, stays, GT_DOUBLE (probability)));
  return invoke_scale_survivors (call, self, stays, probability < 1 ? 1 / (1 - probability) : 0);
}

GT_DECLARE (dropout, ((tensor, self), (number, probability), (object, generator)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, generator);

  return gt_dropout (call, self, probability, &draw);
}

/**
 * gtensor_dropout:
 * @self: a #GTensor
 * @probability: the chance that an element is dropped, from 0 to 1
 * @generator: the source of chance, from which this draws once
 * @error: return location for a #GError, or %NULL
 *
 * Zeroes elements at random, and divides the others by 1 - @probability, so that the expected
 * value stays. Which are dropped depends on the generator and the shape alone. This is for
 * training: to run a trained network, leave the call out.
 *
 * Returns: (transfer full): a tensor with the type, shape and names of @self, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_dropout (GTensor *self, gdouble probability, GTensorGenerator *generator, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_GENERATOR (generator), NULL);

  return GT_INVOKE (dropout, self, probability, generator);
}
