#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-generator.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_linear (GTensor *self, GTensor *weight, GTensor *bias, GError **error);

GTENSOR_API
GTensor *gtensor_embedding (GTensor *self, GTensor *weight, GError **error);

GTENSOR_API
GTensor *
gtensor_dropout (GTensor *self, gdouble probability, GTensorGenerator *generator, GError **error);

GTENSOR_API
GTensor *gtensor_scaled_dot_product_attention (GTensor *self,
                                               GTensor *key,
                                               GTensor *value,
                                               GTensor *mask,
                                               gboolean is_causal,
                                               GTensor *scale,
                                               gdouble dropout,
                                               GTensorGenerator *generator,
                                               GError **error);

G_END_DECLS
