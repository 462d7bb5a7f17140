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

/**
 * GTensorNonlinearity:
 * @GTENSOR_NONLINEARITY_LINEAR: none, with the gain 1
 * @GTENSOR_NONLINEARITY_SIGMOID: the gain is 1
 * @GTENSOR_NONLINEARITY_TANH: the gain is 5 / 3
 * @GTENSOR_NONLINEARITY_RELU: the gain is `sqrt (2)`
 * @GTENSOR_NONLINEARITY_LEAKY_RELU: the gain is `sqrt (2 / (1 + slope * slope))`
 * @GTENSOR_NONLINEARITY_SELU: the gain is 3 / 4
 *
 * The activation that follows a layer, for gtensor_calculate_gain().
 *
 * Since: 1.1
 */
typedef enum
{
  GTENSOR_NONLINEARITY_LINEAR,
  GTENSOR_NONLINEARITY_SIGMOID,
  GTENSOR_NONLINEARITY_TANH,
  GTENSOR_NONLINEARITY_RELU,
  GTENSOR_NONLINEARITY_LEAKY_RELU,
  GTENSOR_NONLINEARITY_SELU,
} GTensorNonlinearity;

/**
 * GTensorFan:
 * @GTENSOR_FAN_IN: `inputs` times the further lengths, which keeps the variance of a forward pass
 * @GTENSOR_FAN_OUT: `outputs` times the further lengths, which keeps that of a backward pass
 *
 * How many values are summed into one by a weight of shape `[outputs, inputs, ...]`.
 *
 * Since: 1.1
 */
typedef enum
{
  GTENSOR_FAN_IN,
  GTENSOR_FAN_OUT,
} GTensorFan;

GTENSOR_API
gdouble gtensor_calculate_gain (GTensorNonlinearity nonlinearity, gdouble slope, GError **error);

GTENSOR_API
GTensor *gtensor_generator_xavier_uniform (GTensorGenerator *self,
                                           GTensorDataType *data_type,
                                           const gint64 *shape,
                                           gsize n_dimensions,
                                           gdouble gain,
                                           GError **error);

GTENSOR_API
GTensor *gtensor_generator_xavier_normal (GTensorGenerator *self,
                                          GTensorDataType *data_type,
                                          const gint64 *shape,
                                          gsize n_dimensions,
                                          gdouble gain,
                                          GError **error);

GTENSOR_API
GTensor *gtensor_generator_kaiming_uniform (GTensorGenerator *self,
                                            GTensorDataType *data_type,
                                            const gint64 *shape,
                                            gsize n_dimensions,
                                            gdouble gain,
                                            GTensorFan fan,
                                            GError **error);

GTENSOR_API
GTensor *gtensor_generator_kaiming_normal (GTensorGenerator *self,
                                           GTensorDataType *data_type,
                                           const gint64 *shape,
                                           gsize n_dimensions,
                                           gdouble gain,
                                           GTensorFan fan,
                                           GError **error);

GTENSOR_API
GTensor *gtensor_generator_truncated_normal (GTensorGenerator *self,
                                             GTensorDataType *data_type,
                                             const gint64 *shape,
                                             gsize n_dimensions,
                                             gdouble mean,
                                             gdouble deviation,
                                             gdouble low,
                                             gdouble high,
                                             GError **error);

GTENSOR_API
GTensor *gtensor_generator_orthogonal (GTensorGenerator *self,
                                       GTensorDataType *data_type,
                                       const gint64 *shape,
                                       gsize n_dimensions,
                                       gdouble gain,
                                       GError **error);

G_END_DECLS
