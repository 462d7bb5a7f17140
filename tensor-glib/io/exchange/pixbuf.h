#pragma once

/* The conversions between tensors and pixbufs, for the codec in io/formats/image/gdk-pixbuf.c. */

#include "config.h"
#include "core/tensor.h"

#if HAVE_GDK_PIXBUF
#include <gdk-pixbuf/gdk-pixbuf.h>

GTensor *gt_from_pixbuf (GtCall *call, GdkPixbuf *pixbuf);
GdkPixbuf *gt_to_pixbuf (GtCall *call, GTensor *tensor);
#endif

/* The message of a build without GdkPixbuf. */
#define GT_NO_PIXBUF                                                                               \
  "pixbufs, and images other than PNG and TIFF, need GdkPixbuf; build with -Dgdk_pixbuf=enabled"
