/* Counts a tensor's values in bins, and draws them as bars with two axes. */

#include "blocks.h"
#include "charts.h"

#include <math.h>

#define WANTED_WIDTH 640
#define PLOT_HEIGHT 320
#define TICK_LENGTH 6
#define BAR_COLOR 0x3584e4

/* As in NumPy, the last bin has both its edges. What is outside the range isn't counted. */
static gboolean
count_values (GTensor *tensor, Range range, gint n_bins, gint64 *counts, GError **error)
{
  long double span = (long double) range.high - range.low;
  g_auto (Blocks) blocks = { 0 };

  while (blocks_next (&blocks, tensor, error))
    for (gint64 i = 0; i < blocks.size; i++)
      {
        /* The range's own ends were rounded to doubles. */
        long double value = (gdouble) blocks_get_real (&blocks, i);

        if (value >= range.low && value <= range.high)
          counts[MIN ((gint) ((value - range.low) * n_bins / span), n_bins - 1)]++;
      }
  return blocks.size == 0;
}

static void
draw_axes (Canvas *canvas, gint left, gint width, Range range, gint64 highest)
{
  const gdouble marks[] = {
    [ALIGN_LEFT] = range.low, [ALIGN_CENTER] = range_get_middle (range), [ALIGN_RIGHT] = range.high
  };
  const gint bottom = CHART_MARGIN + PLOT_HEIGHT;

  canvas_fill (canvas, left - TICK_LENGTH, bottom, width + TICK_LENGTH, 1, BLACK);
  canvas_fill (canvas, left - 1, CHART_MARGIN, 1, PLOT_HEIGHT, BLACK);
  canvas_fill (canvas, left - TICK_LENGTH, CHART_MARGIN, TICK_LENGTH, 1, BLACK);
  canvas_draw_number (canvas, left - 2 * TICK_LENGTH, CHART_MARGIN, ALIGN_RIGHT, (gdouble) highest);
  canvas_draw_number (canvas, left - 2 * TICK_LENGTH, bottom - NUMBER_HEIGHT, ALIGN_RIGHT, 0);
  for (Alignment place = ALIGN_LEFT; place <= ALIGN_RIGHT; place++)
    {
      gint x = left - 1 + width * (gint) place / ALIGN_RIGHT;

      canvas_fill (canvas, x, bottom, 1, TICK_LENGTH, BLACK);
      canvas_draw_number (canvas, x, bottom + 2 * TICK_LENGTH, place, marks[place]);
    }
}

gboolean
draw_histogram (Canvas *canvas, GTensor *tensor, Range range, gint n_bins, GError **error)
{
  const gint left = CHART_MARGIN + NUMBER_WIDTH, bar_width = (WANTED_WIDTH - 1) / n_bins + 1;
  gint64 counts[MAX_BINS] = { 0 };
  gint64 highest = 1;

  if (!count_values (tensor, range, n_bins, counts, error))
    return FALSE;
  for (gint bin = 0; bin < n_bins; bin++)
    highest = MAX (highest, counts[bin]);

  canvas_set_size (canvas, left + n_bins * bar_width + CHART_MARGIN,
                   PLOT_HEIGHT + 2 * (CHART_MARGIN + TICK_LENGTH) + NUMBER_HEIGHT);
  for (gint bin = 0; bin < n_bins; bin++)
    {
      /* Rounded up, so that a lone outlier shows. */
      gint height = (gint) ((counts[bin] * PLOT_HEIGHT + highest - 1) / highest);

      canvas_fill (canvas, left + bin * bar_width, CHART_MARGIN + PLOT_HEIGHT - height, bar_width,
                   height, BAR_COLOR);
    }
  draw_axes (canvas, left, n_bins * bar_width, range, highest);
  return TRUE;
}
