#pragma once

/* A picture to draw charts on, of pixels or of SVG shapes. The origin is at the top left, and drawing
 * is clipped. */

#include <tensor-glib/tensor-glib.h>

typedef struct
{
  guint8 red, green, blue;
} Color;

typedef struct
{
  /* The name of the file that it is for, which chooses the format. */
  const gchar *path;
  gint width;
  gint height;
  /* One of these is set once it has a size. */
  Color *pixels;
  GString *svg;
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

/* Fails if @path ends in the extension of a format that can't be drawn. */
gboolean canvas_init (Canvas *self, const gchar *path, GError **error);
void canvas_clear (Canvas *self);

/* To be called once, before drawing. The picture starts white. */
void canvas_set_size (Canvas *self, gint width, gint height);

void canvas_fill (Canvas *self, gint x, gint y, gint width, gint height, Color color);
void canvas_draw_number (Canvas *self, gint x, gint y, Alignment alignment, gdouble value);

/* Cells of one size, with their colours in row-major order. */
typedef struct
{
  const Color *colors;
  gint n_rows;
  gint n_columns;
  gint cell_width;
  gint cell_height;
} Grid;

void canvas_draw_grid (Canvas *self, gint x, gint y, const Grid *grid);

gboolean canvas_save (Canvas *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Canvas, canvas_clear)
