#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_from_pixbuf (GObject *pixbuf, GError **error);

GTENSOR_API
GObject *gtensor_to_pixbuf (GTensor *self, GError **error);

G_END_DECLS
