#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_matmul (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_dot (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_vecdot (GTensor *self, GTensor *other, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_outer (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_tensordot (GTensor *self, GTensor *other, gint n_axes, GError **error);

GTENSOR_API
GTensor *gtensor_tensordot_axes (GTensor *self,
                                 GTensor *other,
                                 const gint *axes,
                                 gsize n_axes,
                                 const gint *other_axes,
                                 gsize n_other_axes,
                                 GError **error);

GTENSOR_API
GTensor *gtensor_trace (GTensor *self, gint64 offset, GError **error);

GTENSOR_API
GTensor *gtensor_cross (GTensor *self, GTensor *other, gint axis, GError **error);

GTENSOR_API
GTensor *
gtensor_einsum (const gchar *equation, GTensor *const *operands, gsize n_operands, GError **error);

GTENSOR_API
GTensor *gtensor_kron (GTensor *self, GTensor *other, GError **error);

G_END_DECLS
