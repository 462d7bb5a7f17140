#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_slice (GTensor *self, gint64 start, gint64 stop, GError **error);

GTENSOR_API
GTensor *gtensor_slice_axis (
    GTensor *self, gint axis, gint64 start, gint64 stop, gint64 step, GError **error);

GTENSOR_API
GTensor *gtensor_index_axis (GTensor *self, gint axis, gint64 index, GError **error);

GTENSOR_API
GTensor *gtensor_permute_dims (GTensor *self, const gint *axes, gsize n_axes, GError **error);

GTENSOR_API
GTensor *gtensor_transpose (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_squeeze (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_squeeze_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error);

GTENSOR_API
GTensor *gtensor_expand_dims (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensor *
gtensor_broadcast_to (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_flip (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_flip_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error);

GTENSOR_API
GTensor *gtensor_diagonal (GTensor *self, gint64 offset, gint axis1, gint axis2, GError **error);

GTENSOR_API
GTensor *gtensor_bitcast (GTensor *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensor *gtensor_reshape (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *
gtensor_reshape_view (GTensor *self, const gint64 *shape, gsize n_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_flatten (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_matrix_transpose (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_moveaxis (GTensor *self,
                           const gint *sources,
                           gsize n_sources,
                           const gint *destinations,
                           gsize n_destinations,
                           GError **error);

GTENSOR_API
GTensor *gtensor_expand_dims_axes (GTensor *self, const gint *axes, gsize n_axes, GError **error);

GTENSOR_API
GTensor *
gtensor_sliding_window (GTensor *self, gint axis, gint64 size, gint64 step, GError **error);

G_END_DECLS
