/* The headers of image files, which the library reads before it hands a file to a decoder. The
 * reader is compiled in, so that this needs none. A PNG or a TIFF is also loaded, if the build can,
 * since the library chooses their samples and places them. */

#include "checks.h"
#include "io/formats/image/header.h"
#include "targets.h"

/* What loads must load again from a TIFF of ours. */
static void
check_decoding (GBytes *input, gboolean wants_indices)
{
  g_autoptr (GTensorFileOptions) options = gtensor_file_options_new ();
  g_autoptr (GTensor) image = NULL;
  g_autoptr (GTensor) again = NULL;
  g_autoptr (GBytes) saved = NULL;

  gtensor_file_options_set_format (options, GTENSOR_FORMAT_TIFF);
  gtensor_file_options_set_palette_indices (options, wants_indices);
  image = ATTEMPT (gtensor_load_bytes (input, options, NULL, &error));
  if (image == NULL || gtensor_get_size (image) > 1 << 20)
    return;
  saved = ATTEMPT (gtensor_save_bytes (image, options, NULL, &error));
  if (saved == NULL)
    return;
  gtensor_file_options_set_palette_indices (options, TRUE);
  again = SUCCEEDS (gtensor_load_bytes (saved, options, NULL, &error));
  assert_same_bytes (image, again);
}

gboolean
fuzz_image (GBytes *input)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (input, &size);
  const gchar *type = gt_image_identify (bytes, size);
  GtImageHeader header;

  if (type == NULL)
    return FALSE;
  header = gt_image_read_header (type, bytes, (gint64) size);
  g_assert_true (header.width >= 0 && header.width <= G_MAXINT32);
  g_assert_true (header.height >= 0 && header.height <= G_MAXINT32);
  g_assert_true ((header.width == 0) == (header.height == 0));
  g_assert_true (header.raster_offset >= 0 && header.raster_offset <= (gint64) size);
  g_assert_true (header.transparency_offset >= 0 && header.transparency_offset < (gint64) size);
  g_assert_true (header.n_colours >= 0 && header.n_colours <= 256);
  g_assert_true (header.n_colours == 0
                 || header.palette_offset + header.n_colours * header.colour_size <= (gint64) size);
  if (header.has_several_frames)
    return FALSE;
  if (!g_str_equal (type, "png") && !g_str_equal (type, "tiff"))
    return gt_image_is_whole (type, bytes, (gint64) size) && header.width > 0;

  check_decoding (input, FALSE);
  check_decoding (input, TRUE);
  /* The same in every build, with the decoders or without. */
  return TRUE;
}
