#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
gboolean gtensor_set_grad_enabled (gboolean enabled);

GTENSOR_API
gboolean gtensor_is_grad_enabled (void);

GTENSOR_API
gboolean gtensor_set_requires_grad (GTensor *self, gboolean requires_grad, GError **error);

GTENSOR_API
gboolean gtensor_get_requires_grad (GTensor *self);

GTENSOR_API
gboolean gtensor_is_leaf (GTensor *self);

GTENSOR_API
gboolean gtensor_is_graph_freed (GTensor *self);

GTENSOR_API
gboolean gtensor_depends_only_on (GTensor *self, GTensor *const *leaves, gsize n_leaves);

GTENSOR_API
GTensor *gtensor_detach (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_get_grad (GTensor *self);

GTENSOR_API
gboolean gtensor_set_grad (GTensor *self, GTensor *gradient, GError **error);

GTENSOR_API
void gtensor_zero_grad (GTensor *self);

GTENSOR_API
gboolean gtensor_backward (GTensor *self, GTensor *seed, gboolean keep_graph, GError **error);

GTENSOR_API
GTensor **gtensor_gradients (GTensor *self,
                             GTensor *const *inputs,
                             gsize n_inputs,
                             GTensor *seed,
                             gboolean keep_graph,
                             gboolean differentiable,
                             gsize *n_gradients,
                             GError **error);

GTENSOR_API
GTensor *gtensor_to_variable (GTensor *self, GError **error);

GTENSOR_API
GTensor **gtensor_value_and_gradients (
    GTensor *self, GTensor *const *variables, gsize n_variables, gsize *n_results, GError **error);

G_END_DECLS
