#pragma once

/* Drawing random numbers, for the operations that take a generator. */

#include "core/declaration.h"

#include <tensor-glib/gtensor-generator.h>

/* One draw from a generator. Declare it with g_auto(), which undoes the draw if the call fails. */
typedef struct
{
  GtCall *call;
  GTensorGenerator *generator;
  gboolean has_drawn;
  guint64 counter;
} GtDraw;

#define GT_DRAW(call, generator) ((GtDraw){ call, generator, FALSE, 0 })

void gt_draw_finish (GtDraw *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtDraw, gt_draw_finish)

/* Uniform numbers on the generator's device: f32 or f64 in [0, 1), or ui64 below @bound, for which 0
 * stands for 2^64. */
GTensor *gt_draw (GtDraw *self, GtType type, GtIntegers shape, guint64 bound);

/* f32 numbers in [0, 1), with the shape and device of @model. */
GTensor *gt_draw_like (GtDraw *self, GTensor *model);
