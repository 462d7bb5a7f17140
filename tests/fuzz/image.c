/* The headers of image files, which the library reads before it hands a file to GdkPixbuf. The
 * reader is compiled in, so that this runs no decoder and needs none. */

#include "io/image-header.h"
#include "targets.h"

gboolean
fuzz_image (GBytes *input)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (input, &size);
  const gchar *type = gt_image_identify (bytes, size);
  GtImageSize sides;

  if (type == NULL)
    return FALSE;
  sides = gt_image_measure (type, bytes, (gint64) size);
  g_assert_true (sides.width >= 0 && sides.width <= G_MAXINT32);
  g_assert_true (sides.height >= 0 && sides.height <= G_MAXINT32);
  g_assert_true ((sides.width == 0) == (sides.height == 0));
  return gt_image_is_whole (type, bytes, (gint64) size) && sides.width > 0;
}
