/* The drawing of charts, with Cairo. Cairo writes SVG itself. Its pixels are saved by the library,
 * which knows more formats, and replaces a file safely. */

#include "canvas.h"

#include "command.h"
#include "describe.h"
#include "output.h"

#include <cairo-svg.h>

/* Cairo's own font, so that a chart looks the same whichever fonts are installed. At this size its
 * digits are NUMBER_HEIGHT high, and the longest number is less than NUMBER_WIDTH wide. */
#define FONT_FAMILY "@cairo:monospace"
#define FONT_SIZE 21

gboolean
canvas_init (Canvas *self, const gchar *path, GError **error)
{
  /* The library gzips an image whose name ends in .gz. */
  const gchar *image_pattern = "^[^.]*(.*\\.(png|jpe?g|tiff?|bmp))?(\\.gz)?$";
  g_autofree gchar *name = g_filename_display_basename (path);

  *self = (Canvas){ .path = path };
  if (g_regex_match_simple ("\\.svg$", name, G_REGEX_CASELESS, 0))
    self->svg = g_string_new (NULL);
  return self->svg != NULL
         || g_regex_match_simple (image_pattern, name, G_REGEX_CASELESS | G_REGEX_DOTALL, 0)
         || fail_usage (error, "a chart is a .png, .svg, .jpg, .tif or .bmp file, not '%s'", path);
}

void
canvas_clear (Canvas *self)
{
  g_clear_pointer (&self->cairo, cairo_destroy);
  if (self->svg != NULL)
    g_string_free (g_steal_pointer (&self->svg), TRUE);
}

static cairo_status_t
append_svg (void *svg, const unsigned char *data, unsigned int size)
{
  g_string_append_len (svg, (const gchar *) data, size);
  return CAIRO_STATUS_SUCCESS;
}

void
canvas_set_size (Canvas *self, gint width, gint height)
{
  cairo_surface_t *surface =
      self->svg != NULL ? cairo_svg_surface_create_for_stream (append_svg, self->svg, width, height)
                        : cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);

  if (self->svg != NULL)
    cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  self->cairo = cairo_create (surface);
  cairo_surface_destroy (surface);
  cairo_select_font_face (self->cairo, FONT_FAMILY, CAIRO_FONT_SLANT_NORMAL,
                          CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size (self->cairo, FONT_SIZE);
  canvas_fill (self, 0, 0, width, height, 0xffffff);
}

static void
set_color (Canvas *self, Color color)
{
  cairo_set_source_rgb (self->cairo, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0,
                        (color & 0xff) / 255.0);
}

void
canvas_fill (Canvas *self, gint x, gint y, gint width, gint height, Color color)
{
  set_color (self, color);
  cairo_rectangle (self->cairo, x, y, width, height);
  cairo_fill (self->cairo);
}

void
canvas_draw_number (Canvas *self, gint x, gint y, Alignment alignment, gdouble value)
{
  g_autofree gchar *text = describe_number (value);
  cairo_text_extents_t extents;

  cairo_text_extents (self->cairo, text, &extents);
  cairo_move_to (self->cairo, x - (gint) (extents.x_advance * alignment / ALIGN_RIGHT),
                 y + NUMBER_HEIGHT);
  set_color (self, BLACK);
  cairo_show_text (self->cairo, text);
}

/* The cells are enlarged into an image before they are painted. As shapes, a million of them would
 * make a huge SVG; and a viewer would blur an image that it had to enlarge itself. */
void
canvas_draw_grid (Canvas *self, gint x, gint y, const Grid *grid)
{
  const gint width = grid->n_columns * grid->cell_width, height = grid->n_rows * grid->cell_height;
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
  /* Rows of this format have no padding. It is NULL if memory is short, and painting then fails. */
  Color *pixel = (Color *) cairo_image_surface_get_data (image);

  for (gint row = 0; pixel != NULL && row < height; row++)
    for (gint column = 0; column < width; column++)
      *pixel++ =
          grid->colors[row / grid->cell_height * grid->n_columns + column / grid->cell_width];
  cairo_surface_mark_dirty (image);
  cairo_set_source_surface (self->cairo, image, x, y);
  cairo_paint (self->cairo);
  cairo_surface_destroy (image);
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

static gboolean
save_pixels (const gchar *path, cairo_surface_t *surface, GError **error)
{
  const gint64 shape[] = { cairo_image_surface_get_height (surface),
                           cairo_image_surface_get_width (surface), 3 };
  const gint64 size = shape[0] * shape[1] * shape[2];
  const Color *pixels = (const Color *) cairo_image_surface_get_data (surface);
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  g_autofree guint8 *samples = g_malloc (size);
  g_autoptr (GTensor) image = NULL;

  for (gint64 i = 0; i < size; i++)
    samples[i] = (guint8) (pixels[i / 3] >> (16 - 8 * (i % 3)));
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  image = gtensor_from_data (GTENSOR_UI8, samples, size, shape, G_N_ELEMENTS (shape), error);
  gtensor_file_options_set_format (options, GTENSOR_FORMAT_IMAGE);
  return image != NULL && output_save (path, options, (const gchar *[]){ "", NULL }, &image, error);
}

gboolean
canvas_save (Canvas *self, GError **error)
{
  cairo_surface_t *surface = cairo_get_target (self->cairo);
  cairo_status_t status = cairo_status (self->cairo);

  (self->svg != NULL ? cairo_surface_finish : cairo_surface_flush) (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  if (status != CAIRO_STATUS_SUCCESS)
    return fail (error, "%s: the chart can't be drawn: %s", self->path,
                 cairo_status_to_string (status));
  return self->svg != NULL ? save_text (self->path, self->svg, error)
                           : save_pixels (self->path, surface, error);
}
