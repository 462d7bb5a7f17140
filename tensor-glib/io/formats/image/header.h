#pragma once

/* What the headers of image files say, read without a decoder. */

#include <glib.h>

typedef struct
{
  /* The size that GdkPixbuf would allocate for: the largest, where a file states several. Each
   * side is below 2^31. Both are 0 if the header is cut short or damaged, and for PNG and TIFF,
   * whose own libraries tell the size. */
  gint64 width;
  gint64 height;
  /* The file is an animation, or the like. Not set for TIFF. */
  gboolean has_several_frames;
  /* The bits of the deepest sample, if there are more than 8. Not set for PNG and TIFF. */
  gint n_bits;

  /* For PNG: what its EXIF data says, or 0. */
  gint orientation;

  /* For binary PGM and PPM: where the samples start, which is within the file, or else 0. */
  gint64 raster_offset;
  gint n_channels;

  /* For GIF and BMP: the palette, all of which is within the file. */
  gint64 palette_offset;
  gint64 n_colours;
  gint colour_size;
  /* For GIF: the byte whose lowest bit makes a colour transparent, or 0. */
  gint64 transparency_offset;
  /* For GIF: the byte that ends the file follows its one frame. */
  gboolean has_trailer;
} GtImageHeader;

/* GdkPixbuf's name for the format of a file that starts with @head, or NULL. */
const gchar *gt_image_identify (const guint8 *head, gsize size);

GtImageHeader gt_image_read_header (const gchar *type, const guint8 *bytes, gint64 size);

/* Whether the file has its end. GdkPixbuf may paint what is missing grey, and not say so. */
gboolean gt_image_is_whole (const gchar *type, const guint8 *bytes, gint64 size);
