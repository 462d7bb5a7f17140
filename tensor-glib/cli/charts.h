#pragma once

/* Pictures of a tensor that isn't empty, on a canvas that has no size yet. */

#include "canvas.h"

#define CHART_MARGIN 16

/* Both are finite, and @low is below @high. */
typedef struct
{
  gdouble low;
  gdouble high;
} Range;

/* From 0 at the low end to 1 at the high one. */
static inline long double
range_locate (Range self, long double value)
{
  return (value - self.low) / ((long double) self.high - self.low);
}

static inline gdouble
range_get_middle (Range self)
{
  return self.low / 2 + self.high / 2;
}

gboolean draw_heat_map (Canvas *canvas, GTensor *tensor, Range range, GError **error);

#define MAX_BINS 4096

gboolean draw_histogram (Canvas *canvas, GTensor *tensor, Range range, gint n_bins, GError **error);
