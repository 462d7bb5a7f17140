#pragma once

/* A picture to draw charts on. The origin is at the top left, and drawing is clipped. */

#include <tensor-glib/tensor-glib.h>

typedef struct
{
  guint8 red, green, blue;
} Color;

typedef struct
{
  gint width;
  gint height;
  Color *pixels;
} Canvas;

typedef enum
{
  ALIGN_LEFT,
  ALIGN_CENTER,
  ALIGN_RIGHT,
} Alignment;

#define INK ((Color){ 0, 0, 0 })

/* The room that any number takes. */
#define NUMBER_WIDTH 156
#define NUMBER_HEIGHT 14

/* It starts white. */
void canvas_init (Canvas *self, gint width, gint height);
void canvas_clear (Canvas *self);

void canvas_fill (Canvas *self, gint x, gint y, gint width, gint height, Color color);
void canvas_draw_number (Canvas *self, gint x, gint y, Alignment alignment, gdouble value);

/* Of ui8, as [height, width, channel]. */
GTensor *canvas_to_tensor (const Canvas *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Canvas, canvas_clear)
