/* What the codecs of images share. */

#include "io/formats/image/codecs.h"

#include "core/scope.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

/* A pixel of more bytes than this counts as several in the two rules below. */
#define BYTES_PER_PIXEL 4

/* Beyond the first figure, an image needs a byte of its file for so many pixels: no format but
 * WebP packs more. */
#define PIXELS_TAKEN_ON_TRUST ((gint64) 1 << 24)
#define PIXELS_IN_A_BYTE 16384

/* Pages may share their data, and so a small file could ask for any amount of memory. Past the
 * first figure, pixels may be only as compressed as deflate could make them. */
#define MANY_PIXELS ((gint64) 1 << 28)
#define STACKED_PIXELS_IN_A_BYTE 1032

static GtText
describe_shape (GtImageShape shape)
{
  GtText result;

  g_snprintf (result.text, sizeof result.text,
              "%" G_GINT64_FORMAT " %s of %" G_GINT64_FORMAT " by %" G_GINT64_FORMAT
              " pixels of %" G_GINT64_FORMAT " %s",
              shape.n_pages, shape.n_pages == 1 ? "image" : "images", shape.width, shape.height,
              shape.n_channels, gt_type_name (shape.type));
  return result;
}

gboolean
gt_check_image_size (GtCall *call, GtImageShape shape, gint64 file_size)
{
  gdouble n_pixels = (gdouble) shape.width * (gdouble) shape.height;
  gint64 pixel_size = MAX (shape.n_channels * gt_type_size (shape.type), BYTES_PER_PIXEL);

  if (n_pixels > GT_MAX_PIXELS)
    return gt_fail (call, LIMIT,
                    "the image has %" G_GINT64_FORMAT " by %" G_GINT64_FORMAT
                    " pixels, and the limit is %d in all",
                    shape.width, shape.height, GT_MAX_PIXELS);

  n_pixels *= (gdouble) shape.n_pages * (gdouble) pixel_size / BYTES_PER_PIXEL;
  if (n_pixels > PIXELS_TAKEN_ON_TRUST && n_pixels / PIXELS_IN_A_BYTE > (gdouble) file_size)
    return gt_fail (call, FORMAT, "%" G_GINT64_FORMAT " bytes can't hold %s", file_size,
                    describe_shape (shape).text);
  if (n_pixels > (gdouble) MANY_PIXELS && n_pixels / STACKED_PIXELS_IN_A_BYTE > (gdouble) file_size)
    return gt_fail (call, LIMIT,
                    "%s are too many for a file of %" G_GINT64_FORMAT
                    " bytes: past %" G_GINT64_FORMAT " pixels, the limit is %d for each byte",
                    describe_shape (shape).text, file_size, MANY_PIXELS, STACKED_PIXELS_IN_A_BYTE);
  return !call->failed;
}

GTensor *
gt_allocate_image (GtCall *call, GtImageShape shape)
{
  GtLayout layout;
  GTensor *image;

  if (call->failed)
    return NULL;
  gt_layout_init (&layout, 0);
  if (shape.n_pages > 1)
    gt_layout_append (&layout, shape.n_pages, 0, "page");
  gt_layout_append (&layout, shape.height, 0, "height");
  gt_layout_append (&layout, shape.width, 0, "width");
  gt_layout_append (&layout, shape.n_channels, 0, "channel");
  image = gt_tensor_allocate (call, gtensor_device_get_cpu (), shape.type, &layout, FALSE);
  if (image != NULL)
    gt_scope_forget (image);
  return image;
}

GTensor *
gt_turn_upright (GtCall *call, GTensor *image, gint orientation)
{
  /* For each orientation, whether the stored rows and the stored columns are to be reversed. */
  static const gboolean reverses[9][2] = {
    [2] = { FALSE, TRUE }, [3] = { TRUE, TRUE }, [4] = { TRUE, FALSE },
    [6] = { TRUE, FALSE }, [7] = { TRUE, TRUE }, [8] = { FALSE, TRUE },
  };
  g_autoptr (GTensor) view = NULL;
  GtLayout stored, upright;

  if (call->failed || orientation < 2 || orientation > 8)
    return call->failed ? NULL : g_object_ref (image);
  gt_layout_init_tensor (&stored, image, 0);
  for (gint axis = 0; axis < 2; axis++)
    if (reverses[orientation][axis])
      gt_layout_slice (&stored, axis, stored.shape[axis] - 1, stored.shape[axis], -1);

  gt_layout_init (&upright, stored.offset);
  for (gint axis = 0; axis < 3; axis++)
    {
      gint from = axis < 2 && gt_orientation_transposes (orientation) ? 1 - axis : axis;

      gt_layout_append (&upright, stored.shape[from], stored.strides[from], stored.names[axis]);
    }
  view = gt_tensor_view (image, &upright);
  return gt_copy (call, view, view->array.type, GTENSOR_ORDER_ROW_MAJOR);
}
