#include "canvas.h"

#include "command.h"
#include "describe.h"
#include "output.h"

#include <stdlib.h>

#define GLYPH_COLUMNS 5
#define GLYPH_ROWS 7
#define DOT_SIZE (NUMBER_HEIGHT / GLYPH_ROWS)
#define ADVANCE ((GLYPH_COLUMNS + 1) * DOT_SIZE)

/* A monospace font of this size has digits about as large as ours. */
#define SVG_FONT_SIZE 19

/* In SVG, a grid of more cells than this is an embedded image, and not a shape for each. */
#define MAX_SHAPES 16384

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

/* In lower case and with its dot, or empty. That of a gzipped file is the one before ".gz". */
static gchar *
get_extension (const gchar *path, gboolean *is_gzipped)
{
  g_autofree gchar *base_name = g_path_get_basename (path);
  g_autofree gchar *name = g_ascii_strdown (base_name, -1);
  const gchar *dot;

  *is_gzipped = g_str_has_suffix (name, ".gz");
  if (*is_gzipped)
    name[strlen (name) - strlen (".gz")] = '\0';
  dot = strrchr (name, '.');
  return g_strdup (dot != NULL ? dot : "");
}

gboolean
canvas_init (Canvas *self, const gchar *path, GError **error)
{
  static const gchar *const of_images[] = { "",     ".png",  ".jpg", ".jpeg",
                                            ".tif", ".tiff", ".bmp", NULL };
  gboolean is_gzipped;
  g_autofree gchar *extension = get_extension (path, &is_gzipped);

  *self = (Canvas){ .path = path };
  if (g_str_equal (extension, ".svg") && !is_gzipped)
    self->svg = g_string_new (NULL);
  return self->svg != NULL || g_strv_contains (of_images, extension)
         || fail_usage (error, "a chart is a .png, .svg, .jpg, .tif or .bmp file, not '%s'", path);
}

void
canvas_clear (Canvas *self)
{
  g_clear_pointer (&self->pixels, g_free);
  if (self->svg != NULL)
    g_string_free (g_steal_pointer (&self->svg), TRUE);
}

void
canvas_set_size (Canvas *self, gint width, gint height)
{
  self->width = width;
  self->height = height;
  if (self->svg == NULL)
    self->pixels = g_new (Color, (gsize) width * height);
  else
    g_string_append_printf (self->svg,
                            "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                            "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%d\" "
                            "height=\"%d\" viewBox=\"0 0 %d %d\" shape-rendering=\"crispEdges\" "
                            "font-family=\"monospace\" font-size=\"%d\">\n",
                            width, height, width, height, SVG_FONT_SIZE);
  canvas_fill (self, 0, 0, width, height, (Color){ 255, 255, 255 });
}

void
canvas_fill (Canvas *self, gint x, gint y, gint width, gint height, Color color)
{
  if (self->svg == NULL)
    for (gint row = MAX (y, 0); row < MIN (y + height, self->height); row++)
      for (gint column = MAX (x, 0); column < MIN (x + width, self->width); column++)
        self->pixels[row * self->width + column] = color;
  else if (width > 0 && height > 0)
    g_string_append_printf (
        self->svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%02x%02x%02x\"/>\n",
        x, y, width, height, color.red, color.green, color.blue);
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
  static const gchar *const anchors[] = { "start", "middle", "end" };
  g_autofree gchar *text = describe_number (value);
  gint length = (gint) strlen (text);

  if (self->svg != NULL)
    {
      g_string_append_printf (self->svg, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n",
                              x, y + NUMBER_HEIGHT, anchors[alignment], text);
      return;
    }
  x -= (length * ADVANCE - DOT_SIZE) * (gint) alignment / ALIGN_RIGHT;
  for (gint i = 0; i < length; i++)
    draw_glyph (self, x + i * ADVANCE, y, text[i]);
}

static GTensor *
make_image (const Color *pixels, gint width, gint height, GError **error)
{
  const gint64 shape[] = { height, width, sizeof (Color) };

  return gtensor_from_data (GTENSOR_UI8, pixels, sizeof (Color) * width * height, shape,
                            G_N_ELEMENTS (shape), error);
}

static GTensorFileOptions *
make_image_options (void)
{
  GTensorFileOptions *options = gtensor_file_options_new ();

  gtensor_file_options_set_format (options, GTENSOR_FORMAT_IMAGE);
  return options;
}

/* FALSE if the PNG can't be made, as in a build without libpng. */
static gboolean
embed_grid (Canvas *self, gint x, gint y, const Grid *grid)
{
  g_autoptr (GTensorFileOptions) options = make_image_options ();
  g_autoptr (GTensor) image = make_image (grid->colors, grid->n_columns, grid->n_rows, NULL);
  g_autoptr (GBytes) png = image != NULL ? gtensor_save_bytes (image, options, NULL, NULL) : NULL;
  g_autofree gchar *text = NULL;

  if (png == NULL)
    return FALSE;
  text = g_base64_encode (g_bytes_get_data (png, NULL), g_bytes_get_size (png));
  g_string_append_printf (self->svg,
                          "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" "
                          "preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" "
                          "style=\"image-rendering:pixelated\" "
                          "xlink:href=\"data:image/png;base64,%s\"/>\n",
                          x, y, grid->n_columns * grid->cell_width,
                          grid->n_rows * grid->cell_height, text);
  return TRUE;
}

void
canvas_draw_grid (Canvas *self, gint x, gint y, const Grid *grid)
{
  if (self->svg != NULL && grid->n_rows * grid->n_columns > MAX_SHAPES
      && embed_grid (self, x, y, grid))
    return;
  for (gint row = 0; row < grid->n_rows; row++)
    for (gint column = 0; column < grid->n_columns; column++)
      canvas_fill (self, x + column * grid->cell_width, y + row * grid->cell_height,
                   grid->cell_width, grid->cell_height,
                   grid->colors[row * grid->n_columns + column]);
}

/* g_file_replace_contents() would put half a file in the old one's place if the disk filled up. */
static gboolean
save_text (const gchar *path, const GString *text, GError **error)
{
  /* GIO writes straight through a symbolic link. */
  g_autofree gchar *existing = realpath (path, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (existing != NULL ? existing : path);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autoptr (GOutputStream) stream =
      G_OUTPUT_STREAM (g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error));

  if (stream == NULL)
    return FALSE;
  if (g_output_stream_write_all (stream, text->str, text->len, NULL, NULL, error))
    return g_output_stream_close (stream, NULL, error);
  /* GIO drops a replacement whose closing is cancelled. */
  g_cancellable_cancel (cancelled);
  g_output_stream_close (stream, cancelled, NULL);
  if (existing == NULL)
    g_file_delete (file, NULL, NULL);
  return FALSE;
}

gboolean
canvas_save (Canvas *self, GError **error)
{
  g_autoptr (GTensorFileOptions) options = make_image_options ();
  g_autoptr (GTensor) image = NULL;

  if (self->svg != NULL)
    return save_text (self->path, g_string_append (self->svg, "</svg>\n"), error);
  image = make_image (self->pixels, self->width, self->height, error);
  return image != NULL
         && output_save (self->path, options, (const gchar *[]){ "", NULL }, &image, error);
}
