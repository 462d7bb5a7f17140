#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/**
 * GTensorLossReduction:
 * @GTENSOR_LOSS_REDUCTION_MEAN: the mean of the losses, which is NaN if there are none
 * @GTENSOR_LOSS_REDUCTION_SUM: their sum
 * @GTENSOR_LOSS_REDUCTION_NONE: each loss by itself
 *
 * What a loss function returns.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_LOSS_REDUCTION_MEAN,
  GTENSOR_LOSS_REDUCTION_SUM,
  GTENSOR_LOSS_REDUCTION_NONE,
} GTensorLossReduction;

GTENSOR_API
GTensor *gtensor_cross_entropy (
    GTensor *self, GTensor *target, gint axis, GTensorLossReduction reduction, GError **error);

GTENSOR_API
GTensor *gtensor_cross_entropy_full (GTensor *self,
                                     GTensor *target,
                                     gint axis,
                                     GTensorLossReduction reduction,
                                     GTensor *weight,
                                     gint64 ignore_index,
                                     gdouble label_smoothing,
                                     GError **error);

GTENSOR_API
GTensor *gtensor_binary_cross_entropy (GTensor *self,
                                       GTensor *target,
                                       GTensorLossReduction reduction,
                                       GError **error);

GTENSOR_API
GTensor *gtensor_binary_cross_entropy_with_logits (GTensor *self,
                                                   GTensor *target,
                                                   GTensorLossReduction reduction,
                                                   GError **error);

GTENSOR_API
GTensor *
gtensor_mse_loss (GTensor *self, GTensor *target, GTensorLossReduction reduction, GError **error);

G_END_DECLS
