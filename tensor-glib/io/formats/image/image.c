/* The format for image files, which chooses a codec. libpng and libtiff read and write their own
 * formats, and GdkPixbuf the others. GdkPixbuf gives only one frame of 8-bit samples, so a file
 * with more frames or deeper samples is refused here. */

#include "io/exchange/pixbuf.h"
#include "io/formats/format.h"
#include "io/formats/image/codecs.h"
#include "ops/data/copy.h"
#include "ops/views/named-order.h"
#include "ops/views/views.h"

/* A codec's file is compiled only if its library was found. Each call to one is behind a constant
 * condition, so that without the library the compiler leaves the call out. */
#define NO_LIBPNG "PNG images need libpng; build with -Dlibpng=enabled"
#define NO_LIBTIFF "TIFF images need libtiff; build with -Dlibtiff=enabled"

static gboolean
sniff (const guint8 *head, gsize size)
{
  return gt_image_identify (head, size) != NULL;
}

/* GdkPixbuf can't give these samples, but they are only big-endian ui16 that follow the header. */
static GTensor *
decode_deep_pnm (GtCall *call, const GtImageFile *file)
{
  const GtImageHeader *header = &file->header;
  GtImageShape shape = { 1, header->height, header->width, header->n_channels, GT_U16 };
  const guint8 *bytes = (const guint8 *) file->bytes->data + header->raster_offset;
  g_autoptr (GTensor) image = NULL;
  guint16 *samples;

  if (!gt_check_image_size (call, shape, file->size))
    return NULL;
  if (2 * shape.height * shape.width * shape.n_channels > file->size - header->raster_offset)
    return gt_fail_null (call, FORMAT, "the pnm image is truncated");
  image = gt_allocate_image (call, shape);
  if (image == NULL)
    return NULL;
  samples = (guint16 *) gt_array_data (&image->array);
  for (gint64 row = 0; row < shape.height && gt_check_not_cancelled (call); row++)
    for (gint64 i = 0; i < shape.width * shape.n_channels; i++, bytes += 2)
      *samples++ = (guint16) (bytes[0] << 8 | bytes[1]);
  return gt_finish (call, g_steal_pointer (&image));
}

static GTensor *
decode (GtCall *call, const GtImageFile *file)
{
  const GtImageHeader *header = &file->header;

  if (header->has_several_frames)
    return gt_fail_null (call, NOT_SUPPORTED,
                         "the %s file is an animation, or has several images, and only the first "
                         "could be read; save the frames as the pages of a TIFF",
                         file->type);
  if (strcmp (file->type, "png") == 0)
    return HAVE_LIBPNG ? gt_decode_png (call, file) : gt_fail_null (call, NOT_SUPPORTED, NO_LIBPNG);
  if (strcmp (file->type, "tiff") == 0)
    return HAVE_LIBTIFF ? gt_decode_tiff (call, file)
                        : gt_fail_null (call, NOT_SUPPORTED, NO_LIBTIFF);
  if (header->n_bits > 8 && header->raster_offset > 0 && header->width > 0)
    return decode_deep_pnm (call, file);
  if (header->n_bits > 8)
    return gt_fail_null (call, NOT_SUPPORTED,
                         "the %s image has samples of %d bits, which GdkPixbuf would cut to 8; "
                         "convert it to PNG or TIFF",
                         file->type, header->n_bits);
  return HAVE_GDK_PIXBUF ? gt_decode_with_pixbuf (call, file)
                         : gt_fail_null (call, NOT_SUPPORTED, GT_NO_PIXBUF);
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  gint64 size = gt_source_get_size (call, source);
  g_autoptr (GtStorage) bytes =
      size >= 0 ? gt_source_read_storage (call, source, 0, size, TRUE) : NULL;
  GtImageFile file = { bytes, size, .wants_indices = settings->wants_palette_indices };
  g_autoptr (GTensor) image = NULL;

  if (bytes == NULL)
    return FALSE;
  file.type = gt_image_identify ((const guint8 *) bytes->data, size);
  if (file.type == NULL)
    return gt_fail (call, FORMAT,
                    "this isn't a PNG, JPEG, GIF, TIFF, BMP, PNM, WebP or AVIF image");
  file.header = gt_image_read_header (file.type, (const guint8 *) bytes->data, size);
  image = decode (call, &file);
  return gt_catalog_add_decoded (call, catalog, image) != NULL;
}

/* Whether the three axes of @entry are pages, height and width. Without names to say so, they are
 * if the last is too long to be the channels of a picture. */
static gboolean
is_grey_stack (const GtEntry *entry)
{
  const gchar *const *names = (const gchar *const *) entry->names;
  gint height = gt_find_named_axis (names, 3, "height");
  gint width = gt_find_named_axis (names, 3, "width");

  if (gt_find_named_axis (names, 3, "channel") >= 0)
    return FALSE;
  if (gt_find_named_axis (names, 3, "page") >= 0)
    return TRUE;
  return height < 0 && width < 0 ? entry->shape[2] > 4 : MAX (height, width) == 2;
}

/* Lays out @entry as [page, height, width, channel], given the @strides of its own axes. */
static void
arrange (const GtEntry *entry, const gint64 *strides, GtLayout *layout)
{
  gboolean has_pages = entry->rank == 4 || (entry->rank == 3 && is_grey_stack (entry));
  gboolean has_channels = entry->rank - has_pages == 3;
  const gchar *roles[] = { "height", "width", has_channels ? "channel" : NULL, NULL };
  gint order[4];

  gt_order_by_names ((const gchar *const *) entry->names, entry->rank, roles, order);
  if (!has_pages)
    gt_layout_append (layout, 1, 0, NULL);
  for (gint i = 0; i < entry->rank; i++)
    gt_layout_append (layout, entry->shape[order[i]], strides[order[i]], NULL);
  if (!has_channels)
    gt_layout_append (layout, 1, 0, NULL);
}

/* Refuses what no codec takes. Which codec it will be isn't known until the file is written. */
static gboolean
check (GtCall *call, const GtEntry *entry)
{
  GtLayout layout;

  if (entry->rank < 2 || entry->rank > 4 || gt_product (entry->shape, entry->rank) == 0)
    return gt_fail (call, SHAPE,
                    "an image has shape [height, width] or [height, width, channel], perhaps after "
                    "an axis of pages, and at least one pixel, not %s",
                    GT_SHAPE (entry));
  if (!gt_type_is (entry->type, GT_INTEGER | GT_FLOAT))
    return gt_fail (call, TYPE, "an image is of integers or floats, not %s; convert it with astype",
                    gt_type_name (entry->type));
  gt_layout_init (&layout, 0);
  arrange (entry, entry->strides, &layout);
  return layout.shape[1] * layout.shape[2] <= GT_MAX_PIXELS
         || gt_fail (call, LIMIT, "an image has at most %d pixels, and shape %s has more",
                     GT_MAX_PIXELS, GT_SHAPE (entry));
}

/* The codec's name for the format that a file's extension asks for. */
static const gchar *
choose_type (const gchar *extension)
{
  if (g_str_equal (extension, ".jpg") || g_str_equal (extension, ".jpeg"))
    return "jpeg";
  if (g_str_equal (extension, ".tif") || g_str_equal (extension, ".tiff"))
    return "tiff";
  return g_str_equal (extension, ".bmp") ? "bmp" : "png";
}

/* Refuses what a format other than TIFF can't hold. */
static gboolean
check_picture (GtCall *call, const GtEntry *entry, const gint64 *shape, const gchar *type)
{
  gboolean is_png = strcmp (type, "png") == 0;

  if (shape[0] > 1 || shape[3] > 4)
    return gt_fail (call, SHAPE,
                    "a %s image has shape [height, width] or [height, width, channel], with 1 to 4 "
                    "channels, not %s; a TIFF takes pages, and more channels",
                    type, GT_SHAPE (entry));
  if (entry->type != GT_U8 && (entry->type != GT_U16 || !is_png))
    return gt_fail (call, TYPE,
                    "a %s image is of %s, not %s; save it as TIFF, or scale it and convert it with "
                    "astype",
                    type, is_png ? "ui8 or ui16" : "ui8", gt_type_name (entry->type));
  return is_png || shape[3] % 2 == 1
         || gt_fail (call, SHAPE,
                     "alpha can't be saved as %s; slice it off, or save as PNG or TIFF", type);
}

static gboolean
write_image (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  const gchar *type =
      output->settings->format == GTENSOR_FORMAT_TIFF ? "tiff" : choose_type (output->extension);
  g_autoptr (GTensor) image = NULL;
  GtLayout layout;

  gt_layout_init (&layout, tensor->array.offset);
  arrange (entry, tensor->array.strides, &layout);
  /* Unlike a view, this needs no gradient. */
  image = gt_tensor_new (tensor->device, tensor->array.storage, entry->type, &layout);
  if (strcmp (type, "tiff") == 0)
    {
      /* TIFF has no bf16, and f32 holds all of its values. */
      gt_replace (&image, gt_as_type (call, image, entry->type == GT_BF16 ? GT_F32 : entry->type));
      gt_replace (&image, gt_tensor_hold (call, image));
      return HAVE_LIBTIFF ? image != NULL && gt_encode_tiff (call, output->sink, image)
                          : gt_fail (call, NOT_SUPPORTED, NO_LIBTIFF);
    }

  if (!check_picture (call, entry, layout.shape, type))
    return FALSE;
  gt_replace (&image, gt_index (call, image, 0, 0));
  if (image == NULL)
    return FALSE;
  if (strcmp (type, "png") == 0)
    return HAVE_LIBPNG ? gt_encode_png (call, output->sink, image)
                       : gt_fail (call, NOT_SUPPORTED, NO_LIBPNG);
  return HAVE_GDK_PIXBUF ? gt_encode_with_pixbuf (call, output->sink, image, type)
                         : gt_fail (call, NOT_SUPPORTED, GT_NO_PIXBUF);
}

const GtFormat gt_image_format = {
  .id = GTENSOR_FORMAT_IMAGE,
  .name = "image",
  .extensions = ".png .jpg .jpeg .tif .tiff .bmp",
  .sniff = sniff,
  .list = list,
  .check = check,
  .write = write_image,
};
