#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_interp (GTensor *self,
                         GTensor *positions,
                         GTensor *values,
                         GTensor *left,
                         GTensor *right,
                         GTensor *period,
                         GError **error);

GTENSOR_API
GTensor *
gtensor_gradient (GTensor *self, GTensor *spacing, gint axis, gint64 edge_order, GError **error);

GTENSOR_API
GTensor *gtensor_trapezoid (GTensor *self, GTensor *spacing, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_polyval (GTensor *self, GTensor *positions, GError **error);

GTENSOR_API
GTensor *
gtensor_polyfit (GTensor *self, GTensor *values, gint64 degree, GTensor *weights, GError **error);

G_END_DECLS
