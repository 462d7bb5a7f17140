#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_relu (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_gelu (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_gelu_tanh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_silu (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_softplus (GTensor *self, gdouble beta, GError **error);

GTENSOR_API
GTensor *gtensor_softmax (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_log_softmax (GTensor *self, gint axis, GError **error);

G_END_DECLS
