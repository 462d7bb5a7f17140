#pragma once

/* A picture that charts are drawn on with Cairo, and that is saved as SVG or as pixels. Coordinates
 * count pixels from the top left. */

#include <cairo.h>
#include <tensor-glib/tensor-glib.h>

/* As 0xRRGGBB. */
typedef guint32 Color;

typedef struct
{
  /* The name of the file that it is for, which chooses the format. */
  const gchar *path;
  /* What Cairo has written, for an SVG file. NULL for any other. */
  GString *svg;
  /* NULL until it has a size. */
  cairo_t *cairo;
} Canvas;

typedef enum
{
  ALIGN_LEFT,
  ALIGN_CENTER,
  ALIGN_RIGHT,
} Alignment;

#define BLACK 0x000000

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

/* Also reports any drawing that has failed, as for want of memory. */
gboolean canvas_save (Canvas *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Canvas, canvas_clear)
