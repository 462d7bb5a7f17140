#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_take (GTensor *self, GTensor *indices, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_take_along_axis (GTensor *self, GTensor *indices, gint axis, GError **error);

GTENSOR_API
gboolean gtensor_put_along_axis (
    GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error);

GTENSOR_API
GTensor *
gtensor_scatter (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error);

GTENSOR_API
GTensor *
gtensor_scatter_add (GTensor *self, GTensor *indices, GTensor *values, gint axis, GError **error);

GTENSOR_API
GTensor **gtensor_nonzero (GTensor *self, gsize *n_tensors, GError **error);

GTENSOR_API
GTensor *
gtensor_one_hot (GTensor *self, gint64 n_classes, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensor *gtensor_take_masked (GTensor *self, GTensor *mask, GError **error);

GTENSOR_API
gboolean gtensor_put_masked (GTensor *self, GTensor *mask, GTensor *values, GError **error);

GTENSOR_API
GTensor *gtensor_argwhere (GTensor *self, GError **error);

GTENSOR_API
GTensor **gtensor_unravel_index (
    GTensor *self, const gint64 *shape, gsize n_dimensions, gsize *n_tensors, GError **error);

G_END_DECLS
