/* Draws a tensor as a grid of coloured cells, with a colour scale beside it. */

#include "blocks.h"
#include "charts.h"

#include <math.h>

/* A side with more elements than this has several in each cell. */
#define MAX_CELLS 1024

/* Cells are enlarged until the longer side is near the first, and neither is below the second. */
#define WANTED_SIDE 512
#define MIN_SIDE 128

#define SCALE_WIDTH 16
#define NAN_COLOR 0xa0a0a0

/* Their lightness rises, so the order survives printing in grey and colour blindness. */
static const Color palette[] = { 0x100840, 0x681c80, 0xc84060, 0xf89430, 0xfcf4a8 };

typedef struct
{
  gint64 n_elements;
  gint n_cells;
  gint cell_pixels;
} Side;

typedef struct
{
  long double sum;
  gint64 count;
} Cell;

/* Interpolates in the palette. @position runs from 0 at its first colour to 1 at its last. */
static Color
choose_color (long double position)
{
  const gint n_spans = G_N_ELEMENTS (palette) - 1;
  gdouble scaled = (gdouble) CLAMP (position, 0, 1) * n_spans;
  Color color = 0;
  gint span;

  if (isnan (position))
    return NAN_COLOR;
  span = MIN ((gint) scaled, n_spans - 1);
  for (gint shift = 0; shift < 24; shift += 8)
    {
      gint from = (guint8) (palette[span] >> shift), to = (guint8) (palette[span + 1] >> shift);

      color |= (Color) lround (from + (to - from) * (scaled - span)) << shift;
    }
  return color;
}

/* The last axis that is longer than 1 runs across, and the others run down together. */
static void
measure_sides (GTensor *tensor, Side *down, Side *across)
{
  gsize rank;
  const gint64 *shape = gtensor_get_shape (tensor, &rank);
  gint square;

  across->n_elements = 1;
  for (gsize axis = 0; axis < rank; axis++)
    if (shape[axis] > 1 || (rank == 2 && axis == 1))
      across->n_elements = shape[axis];
  down->n_elements = gtensor_get_size (tensor) / across->n_elements;
  down->n_cells = (gint) CLAMP (down->n_elements, 1, MAX_CELLS);
  across->n_cells = (gint) CLAMP (across->n_elements, 1, MAX_CELLS);

  square = WANTED_SIDE / MAX (down->n_cells, across->n_cells);
  down->cell_pixels = MAX (square, (MIN_SIDE - 1) / down->n_cells + 1);
  across->cell_pixels = MAX (square, (MIN_SIDE - 1) / across->n_cells + 1);
}

static gint64
find_cell (const Side *side, gint64 index)
{
  return index * side->n_cells / side->n_elements;
}

static gboolean
add_up_cells (GTensor *tensor, const Side *down, const Side *across, Cell *cells, GError **error)
{
  g_auto (Blocks) blocks = { 0 };

  while (blocks_next (&blocks, tensor, error))
    for (gint64 i = 0; i < blocks.size; i++)
      {
        gint64 row = find_cell (down, (blocks.first + i) / across->n_elements);
        gint64 column = find_cell (across, (blocks.first + i) % across->n_elements);
        Cell *cell = &cells[row * across->n_cells + column];
        long double value = blocks_get_real (&blocks, i);

        if (!isnan (value))
          *cell = (Cell){ cell->sum + value, cell->count + 1 };
      }
  return blocks.size == 0;
}

static void
draw_scale (Canvas *canvas, gint x, gint height, Range range)
{
  gint label_x = x + SCALE_WIDTH + CHART_MARGIN / 2;
  gint label_span = height - NUMBER_HEIGHT;
  g_autofree Color *colors = g_new (Color, height);

  for (gint y = 0; y < height; y++)
    colors[y] = choose_color (1 - y / (height - 1.0));
  canvas_draw_grid (canvas, x, CHART_MARGIN, &(Grid){ colors, height, 1, SCALE_WIDTH, 1 });
  canvas_draw_number (canvas, label_x, CHART_MARGIN, ALIGN_LEFT, range.high);
  canvas_draw_number (canvas, label_x, CHART_MARGIN + label_span / 2, ALIGN_LEFT,
                      range_get_middle (range));
  canvas_draw_number (canvas, label_x, CHART_MARGIN + label_span, ALIGN_LEFT, range.low);
}

gboolean
draw_heat_map (Canvas *canvas, GTensor *tensor, Range range, GError **error)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, TRUE, sizeof (Cell));
  g_autofree Color *colors = NULL;
  gint width, height;
  Side down, across;

  measure_sides (tensor, &down, &across);
  g_array_set_size (cells, down.n_cells * across.n_cells);
  if (!add_up_cells (tensor, &down, &across, (Cell *) cells->data, error))
    return FALSE;

  width = across.n_cells * across.cell_pixels;
  height = down.n_cells * down.cell_pixels;
  canvas_set_size (canvas, width + SCALE_WIDTH + NUMBER_WIDTH + 3 * CHART_MARGIN,
                   height + 2 * CHART_MARGIN);
  colors = g_new (Color, cells->len);
  for (guint i = 0; i < cells->len; i++)
    {
      const Cell *cell = &g_array_index (cells, Cell, i);

      colors[i] = cell->count > 0 ? choose_color (range_locate (range, cell->sum / cell->count))
                                  : NAN_COLOR;
    }
  canvas_draw_grid (
      canvas, CHART_MARGIN, CHART_MARGIN,
      &(Grid){ colors, down.n_cells, across.n_cells, across.cell_pixels, down.cell_pixels });
  draw_scale (canvas, width + 2 * CHART_MARGIN, height, range);
  return TRUE;
}
