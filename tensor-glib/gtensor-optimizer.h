#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-bundle.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_OPTIMIZER (gtensor_optimizer_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorOptimizer, gtensor_optimizer, GTENSOR, OPTIMIZER, GObject)

GTENSOR_API
GTensorOptimizer *gtensor_optimizer_sgd (GTensor *const *parameters,
                                         gsize n_parameters,
                                         gdouble learning_rate,
                                         gdouble momentum,
                                         gdouble weight_decay,
                                         gboolean nesterov,
                                         GError **error);

GTENSOR_API
GTensorOptimizer *gtensor_optimizer_adam (GTensor *const *parameters,
                                          gsize n_parameters,
                                          gdouble learning_rate,
                                          gdouble beta1,
                                          gdouble beta2,
                                          gdouble epsilon,
                                          gdouble weight_decay,
                                          GError **error);

GTENSOR_API
GTensorOptimizer *gtensor_optimizer_adamw (GTensor *const *parameters,
                                           gsize n_parameters,
                                           gdouble learning_rate,
                                           gdouble beta1,
                                           gdouble beta2,
                                           gdouble epsilon,
                                           gdouble weight_decay,
                                           GError **error);

GTENSOR_API
GTensorBundle *gtensor_optimizer_get_state (GTensorOptimizer *self, GError **error);

GTENSOR_API
gboolean gtensor_optimizer_set_state (GTensorOptimizer *self, GTensorBundle *state, GError **error);

GTENSOR_API
gboolean gtensor_optimizer_step (GTensorOptimizer *self, GError **error);

GTENSOR_API
void gtensor_optimizer_zero_grad (GTensorOptimizer *self);

GTENSOR_API
gdouble gtensor_optimizer_get_learning_rate (GTensorOptimizer *self);

GTENSOR_API
gboolean
gtensor_optimizer_set_learning_rate (GTensorOptimizer *self, gdouble learning_rate, GError **error);

GTENSOR_API
gboolean gtensor_optimizer_add_group (GTensorOptimizer *self,
                                      GTensor *const *parameters,
                                      gsize n_parameters,
                                      GError **error);

GTENSOR_API
gsize gtensor_optimizer_get_n_groups (GTensorOptimizer *self);

GTENSOR_API
gdouble gtensor_optimizer_get_setting (GTensorOptimizer *self,
                                       gsize group,
                                       const gchar *name,
                                       GError **error);

GTENSOR_API
gboolean gtensor_optimizer_set_setting (
    GTensorOptimizer *self, gsize group, const gchar *name, gdouble value, GError **error);

GTENSOR_API
gdouble gtensor_clip_grad_norm (GTensor *const *parameters,
                                gsize n_parameters,
                                gdouble max_norm,
                                gdouble order,
                                GError **error);

GTENSOR_API
gboolean gtensor_clip_grad_value (GTensor *const *parameters,
                                  gsize n_parameters,
                                  gdouble limit,
                                  GError **error);

G_END_DECLS
