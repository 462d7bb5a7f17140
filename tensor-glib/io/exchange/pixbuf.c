/* Copies tensors to and from GdkPixbuf objects. */

#include "io/exchange/pixbuf.h"

#include "backends/cpu/storage.h"
#include "ops/data/copy.h"
#include "ops/data/transfer.h"
#include "ops/views/named-order.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-pixbuf.h>

/**
 * SECTION:gtensor-pixbuf
 * @title: Images
 * @short_description: Tensors to and from GdkPixbuf
 *
 * An image is a tensor of shape `[height, width, channel]`, with axes of those names, and that of
 * a pixbuf is of ui8. Image files are read by gtensor_load() and written by gtensor_save().
 *
 * A pixbuf is passed as a #GObject, so that the headers and the typelib don't depend on GdkPixbuf.
 * In a build without it, these functions fail with %GTENSOR_ERROR_NOT_SUPPORTED.
 */

#if HAVE_GDK_PIXBUF

static gboolean
check_image (GtCall *call, GtType type, const gint64 *shape, gint rank)
{
  if (rank < 2 || rank > 3 || (rank == 3 && shape[2] > 4) || gt_product (shape, rank) == 0)
    return gt_fail (call, SHAPE,
                    "an image has shape [height, width] or [height, width, channel], with 1 to 4 "
                    "channels and at least one pixel, not %s",
                    GT_LIST (shape, rank));
  if (type != GT_U8)
    return gt_fail (call, TYPE,
                    "a pixbuf is of ui8, not %s; scale it to 0 to 255, and convert it with astype",
                    gt_type_name (type));
  /* GdkPixbuf and its encoders count bytes in an int. */
  if (shape[0] * shape[1] > G_MAXINT / 4)
    return gt_fail (call, LIMIT, "an image has at most %d pixels, and shape %s has more",
                    G_MAXINT / 4, GT_LIST (shape, rank));
  return TRUE;
}

/* A tensor over the pixels. Rows may be padded, but the last need not be. */
static GTensor *
view_pixels (GdkPixbuf *pixbuf)
{
  g_autoptr (GtStorage) storage = gt_storage_new_foreign (
      (gpointer) gdk_pixbuf_read_pixels (pixbuf), g_object_unref, g_object_ref (pixbuf));
  GtLayout layout;

  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, gdk_pixbuf_get_height (pixbuf), gdk_pixbuf_get_rowstride (pixbuf),
                    "height");
  gt_layout_append (&layout, gdk_pixbuf_get_width (pixbuf), gdk_pixbuf_get_n_channels (pixbuf),
                    "width");
  gt_layout_append (&layout, gdk_pixbuf_get_n_channels (pixbuf), 1, "channel");
  return gt_tensor_new (gtensor_device_get_cpu (), storage, GT_U8, &layout);
}

GTensor *
gt_from_pixbuf (GtCall *call, GdkPixbuf *pixbuf)
{
  g_autoptr (GTensor) pixels = view_pixels (pixbuf);

  return gt_copy (call, pixels, GT_U8, GTENSOR_ORDER_ROW_MAJOR);
}

/* Broadcasts channel @from_channel of @from over @n_channels of @to, which start at @to_channel. */
static void
spread_channel (
    GtCall *call, GTensor *to, gint to_channel, gint n_channels, GTensor *from, gint from_channel)
{
  g_autoptr (GTensor) target = gt_slice (call, to, 2, to_channel, n_channels, 1);
  g_autoptr (GTensor) source = gt_slice (call, from, 2, from_channel, 1, 1);

  gt_assign (call, target, source);
}

static void
free_pixels (guchar *pixels, gpointer storage)
{
  gt_storage_unref (storage);
}

/* The library allocates the pixels, so that they count in gtensor_get_memory_in_use(), which tells
 * a binding when to run its collector. */
static GdkPixbuf *
allocate_pixbuf (GtCall *call, gint height, gint width, gboolean has_alpha)
{
  gint stride = gdk_pixbuf_calculate_rowstride (GDK_COLORSPACE_RGB, has_alpha, 8, width, height);
  GtStorage *storage;

  if (stride < 0)
    return gt_fail_null (call, LIMIT, "a pixbuf can't have rows of %d pixels", width);
  storage = gt_cpu_allocate (call, (gint64) height * stride, FALSE);
  if (storage == NULL)
    return NULL;
  return gdk_pixbuf_new_from_data ((guchar *) storage->data, GDK_COLORSPACE_RGB, has_alpha, 8,
                                   width, height, stride, free_pixels, storage);
}

GdkPixbuf *
gt_to_pixbuf (GtCall *call, GTensor *tensor)
{
  const gchar *roles[] = { "height", "width", tensor->array.rank > 2 ? "channel" : NULL, NULL };
  g_autoptr (GTensor) source = gt_permute_by_names (call, tensor, roles);
  g_autoptr (GTensor) pixels = NULL;
  g_autoptr (GdkPixbuf) pixbuf = NULL;
  const gint64 *shape;

  gt_replace (&source, gt_unnamed (call, source));
  if (source == NULL
      || !check_image (call, source->array.type, source->array.shape, source->array.rank))
    return NULL;
  gt_replace (&source, gt_append_axes (call, source, 3 - source->array.rank));
  gt_replace (&source, gt_on_cpu (call, source));
  if (source == NULL)
    return NULL;
  shape = source->array.shape;
  pixbuf = allocate_pixbuf (call, (gint) shape[0], (gint) shape[1], shape[2] % 2 == 0);
  if (pixbuf == NULL)
    return NULL;

  pixels = view_pixels (pixbuf);
  pixels->is_mutable = TRUE;
  if (shape[2] >= 3)
    gt_assign (call, pixels, source);
  else
    spread_channel (call, pixels, 0, 3, source, 0);
  if (shape[2] == 2)
    spread_channel (call, pixels, 3, 1, source, 1);
  return call->failed ? NULL : g_steal_pointer (&pixbuf);
}

#endif

/**
 * gtensor_from_pixbuf:
 * @pixbuf: a GdkPixbuf
 * @error: return location for a #GError, or %NULL
 *
 * Copies a pixbuf's pixels to a mutable ui8 tensor of shape `[height, width, channel]`, without
 * the padding of its rows. The channels are red, green, blue and, if it has one, alpha.
 *
 * Returns: (transfer full): the tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_from_pixbuf (GObject *pixbuf, GError **error)
{
  GT_REQUIRE (G_IS_OBJECT (pixbuf), NULL);

  GtCall *call = GT_CALL ("from_pixbuf", error);

#if HAVE_GDK_PIXBUF
  if (GDK_IS_PIXBUF (pixbuf))
    return GT_GIVE (gt_from_pixbuf (call, GDK_PIXBUF (pixbuf)));
  return gt_fail_null (call, INVALID_ARGUMENT, "a %s isn't a GdkPixbuf",
                       G_OBJECT_TYPE_NAME (pixbuf));
#else
  return gt_fail_null (call, NOT_SUPPORTED, GT_NO_PIXBUF);
#endif
}

/**
 * gtensor_to_pixbuf:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Copies a ui8 tensor of shape `[height, width]` or `[height, width, channel]` to a new pixbuf.
 * Axes that have those names may be in any order. One channel is grey, two are grey and alpha,
 * three are RGB and four RGBA. From other languages, import GdkPixbuf first, so that the result has
 * its methods.
 *
 * Returns: (transfer full): the GdkPixbuf, or %NULL on error
 *
 * Since: 1.0
 */
GObject *
gtensor_to_pixbuf (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

#if HAVE_GDK_PIXBUF
  return (GObject *) gt_to_pixbuf (GT_CALL ("to_pixbuf", error), self);
#else
  return gt_fail_null (GT_CALL ("to_pixbuf", error), NOT_SUPPORTED, GT_NO_PIXBUF);
#endif
}
