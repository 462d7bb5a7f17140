#pragma once

#include "config.h"
#include "core/tensor.h"

#ifdef HAVE_GDK_PIXBUF
#include <gdk-pixbuf/gdk-pixbuf.h>

GTensor *gt_from_pixbuf (GtCall *call, GdkPixbuf *pixbuf);
GdkPixbuf *gt_to_pixbuf (GtCall *call, GTensor *tensor);
#endif

/* Fails in a build without GdkPixbuf. */
gboolean gt_check_has_pixbuf (GtCall *call);
