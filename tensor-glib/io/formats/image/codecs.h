#pragma once

/* The codecs that image.c chooses between, and what they share.
 *
 * A decoder is given all of a file. It gives a packed, upright tensor of shape [height, width,
 * channel], with an axis of pages first if there are several. An encoder is given an unnamed
 * tensor of shape [height, width, channel], or for TIFF [page, height, width, channel], with any
 * strides. */

#include "config.h"
#include "core/tensor.h"
#include "io/formats/image/header.h"
#include "io/streams/sink.h"

/* The most pixels in one page, to load or to save. GdkPixbuf and its codecs count bytes in an
 * int. */
#define GT_MAX_PIXELS (G_MAXINT / 4)

/* From this many pixels, or bytes of a file, a codec may take longer than a call may go
 * unwatched. */
#define GT_MIN_LONG_IMAGE_SIZE ((gint64) 1 << 16)

typedef struct
{
  /* A copy of the file, which a decoder may change. */
  GtStorage *bytes;
  gint64 size;
  /* As gt_image_identify() gives it. */
  const gchar *type;
  GtImageHeader header;
  gboolean wants_indices;
} GtImageFile;

GTensor *gt_decode_png (GtCall *call, const GtImageFile *file);
GTensor *gt_decode_tiff (GtCall *call, const GtImageFile *file);
GTensor *gt_decode_with_pixbuf (GtCall *call, const GtImageFile *file);

gboolean gt_encode_png (GtCall *call, GtSink *sink, GTensor *image);
gboolean gt_encode_tiff (GtCall *call, GtSink *sink, GTensor *pages);
gboolean gt_encode_with_pixbuf (GtCall *call, GtSink *sink, GTensor *image, const gchar *type);

typedef struct
{
  gint64 n_pages;
  gint64 height;
  gint64 width;
  gint64 n_channels;
  GtType type;
} GtImageShape;

/* Fails if @shape is past the limits, or is more than a file of @file_size bytes could hold. */
gboolean gt_check_image_size (GtCall *call, GtImageShape shape, gint64 file_size);

/* A row-major tensor with named axes, in no scope. A single page gets no axis of pages. */
GTensor *gt_allocate_image (GtCall *call, GtImageShape shape);

/* Turns one page as an orientation of EXIF or TIFF says. Gives @image again if it is upright. */
GTensor *gt_turn_upright (GtCall *call, GTensor *image, gint orientation);

/* Whether turning an image upright swaps its height and its width. */
static inline gboolean
gt_orientation_transposes (gint orientation)
{
  return orientation >= 5 && orientation <= 8;
}
