#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_layer_norm (GTensor *self,
                             GTensor *weight,
                             GTensor *bias,
                             gdouble epsilon,
                             const gint *axes,
                             gsize n_axes,
                             GError **error);

GTENSOR_API
GTensor *gtensor_rms_norm (GTensor *self,
                           GTensor *weight,
                           gdouble epsilon,
                           const gint *axes,
                           gsize n_axes,
                           GError **error);

GTENSOR_API
GTensor *gtensor_batch_norm (GTensor *self,
                             GTensor *running_mean,
                             GTensor *running_variance,
                             GTensor *weight,
                             GTensor *bias,
                             gboolean training,
                             gdouble momentum,
                             gdouble epsilon,
                             GError **error);

G_END_DECLS
