#pragma once

/* What the headers of image files say, read without a decoder. */

#include <glib.h>

typedef struct
{
  gint64 width;
  gint64 height;
} GtImageSize;

/* GdkPixbuf's name for the format of a file that starts so, or NULL. */
const gchar *gt_image_identify (const guint8 *head, gsize size);

/* The size that a decoder would allocate for: the largest, where a file states several. Each side
 * is below 2^31, and both are 0 if the header is cut short or damaged. */
GtImageSize gt_image_measure (const gchar *type, const guint8 *bytes, gint64 size);

/* Whether the file has its end. Decoders that paint what is missing grey don't always say so. */
gboolean gt_image_is_whole (const gchar *type, const guint8 *bytes, gint64 size);
