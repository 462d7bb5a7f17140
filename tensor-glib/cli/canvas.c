#include "canvas.h"

#include "describe.h"

#define GLYPH_COLUMNS 5
#define GLYPH_ROWS 7
#define DOT_SIZE (NUMBER_HEIGHT / GLYPH_ROWS)
#define ADVANCE ((GLYPH_COLUMNS + 1) * DOT_SIZE)

/* A font of our own, so that labels need neither a text library nor installed fonts. */
static const gchar glyph_names[] = "0123456789.-+e";
static const gchar *const glyph_rows[GLYPH_ROWS] = {
  " ###    #    ###  ####     #  #####   ##  #####  ###   ###                         ",
  "#   #  ##   #   #     #   ##  #      #        # #   # #   #               #        ",
  "#   #   #       #     #  # #  ####  #        #  #   # #   #               #    ### ",
  "#   #   #      #   ###  #  #      # ####    #    ###   ####        ###  ##### #   #",
  "#   #   #     #       # #####     # #   #   #   #   #     #               #   #####",
  "#   #   #    #        #    #  #   # #   #   #   #   #    #   ##           #   #    ",
  " ###   ###  ##### ####     #   ###   ###    #    ###   ##    ##                ### ",
};

G_STATIC_ASSERT (sizeof (Color) == 3);

void
canvas_init (Canvas *self, gint width, gint height)
{
  *self = (Canvas){ width, height, g_new (Color, (gsize) width * height) };
  canvas_fill (self, 0, 0, width, height, (Color){ 255, 255, 255 });
}

void
canvas_clear (Canvas *self)
{
  g_clear_pointer (&self->pixels, g_free);
}

void
canvas_fill (Canvas *self, gint x, gint y, gint width, gint height, Color color)
{
  for (gint row = MAX (y, 0); row < MIN (y + height, self->height); row++)
    for (gint column = MAX (x, 0); column < MIN (x + width, self->width); column++)
      self->pixels[row * self->width + column] = color;
}

static void
draw_glyph (Canvas *self, gint x, gint y, gchar character)
{
  const gchar *found = strchr (glyph_names, character);

  for (gint row = 0; found != NULL && row < GLYPH_ROWS; row++)
    for (gint column = 0; column < GLYPH_COLUMNS; column++)
      if (glyph_rows[row][(found - glyph_names) * (GLYPH_COLUMNS + 1) + column] == '#')
        canvas_fill (self, x + column * DOT_SIZE, y + row * DOT_SIZE, DOT_SIZE, DOT_SIZE, INK);
}

void
canvas_draw_number (Canvas *self, gint x, gint y, Alignment alignment, gdouble value)
{
  g_autofree gchar *text = describe_number (value);
  gint length = (gint) strlen (text);

  x -= (length * ADVANCE - DOT_SIZE) * (gint) alignment / ALIGN_RIGHT;
  for (gint i = 0; i < length; i++)
    draw_glyph (self, x + i * ADVANCE, y, text[i]);
}

GTensor *
canvas_to_tensor (const Canvas *self, GError **error)
{
  const gint64 shape[] = { self->height, self->width, sizeof (Color) };

  return gtensor_from_data (GTENSOR_UI8, self->pixels, sizeof (Color) * self->width * self->height,
                            shape, G_N_ELEMENTS (shape), error);
}
