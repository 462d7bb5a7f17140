#pragma once

#include "core/tensor.h"

#include <tensor-glib/gtensor-generator.h>

/* A call's one use of a generator. Declared with g_auto(), it is undone if the call fails. */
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

/* f32 values from 0 up to below 1, with the shape of @model . */
GTensor *gt_draw_like (GtDraw *self, GTensor *model);
