/* The public constructors of SGD, Adam and AdamW. */

#include "nn/optimizer.h"

#include "core/tensor.h"

/**
 * gtensor_optimizer_sgd:
 * @parameters: (array length=n_parameters): mutable float leaves that share no memory
 * @n_parameters: the length of @parameters
 * @learning_rate: (attributes default=1e-3): the size of a step for a gradient of 1
 * @momentum: (attributes default=0): how much of the velocity is left after a step, such as 0.9; or
 *   0 for none
 * @weight_decay: (attributes default=0): the factor with which each parameter is added to its
 *   gradient
 * @nesterov: (attributes default=false): whether to look a step ahead along the velocity
 * @error: return location for a #GError, or %NULL
 *
 * Makes an optimiser that does stochastic gradient descent.
 *
 * Returns: (transfer full): the optimiser, or %NULL on error
 *
 * Since: 1.0
 */
GTensorOptimizer *
gtensor_optimizer_sgd (GTensor *const *parameters,
                       gsize n_parameters,
                       gdouble learning_rate,
                       gdouble momentum,
                       gdouble weight_decay,
                       gboolean nesterov,
                       GError **error)
{
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_new (
      GT_CALL ("sgd", error),
      &(GtHyperparameters){
          GT_SGD, learning_rate, weight_decay, { momentum, 0 }, 0, nesterov != FALSE },
      parameters, n_parameters);
}

/**
 * gtensor_optimizer_adam:
 * @parameters: (array length=n_parameters): mutable float leaves that share no memory
 * @n_parameters: the length of @parameters
 * @learning_rate: (attributes default=1e-3): roughly the largest step
 * @beta1: (attributes default=0.9): how much of the mean gradient is left after a step
 * @beta2: (attributes default=0.999): the same for the mean squared gradient
 * @epsilon: (attributes default=1e-8): what is added to the root of that
 * @weight_decay: (attributes default=0): the factor with which each parameter is added to its
 *   gradient
 * @error: return location for a #GError, or %NULL
 *
 * Makes an optimiser that follows Kingma and Ba's Adam: each element steps by its mean gradient
 * over the root of its mean squared gradient.
 *
 * Returns: (transfer full): the optimiser, or %NULL on error
 *
 * Since: 1.0
 */
GTensorOptimizer *
gtensor_optimizer_adam (GTensor *const *parameters,
                        gsize n_parameters,
                        gdouble learning_rate,
                        gdouble beta1,
                        gdouble beta2,
                        gdouble epsilon,
                        gdouble weight_decay,
                        GError **error)
{
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_new (
      GT_CALL ("adam", error),
      &(GtHyperparameters){
          GT_ADAM, learning_rate, weight_decay, { beta1, beta2 }, epsilon, FALSE },
      parameters, n_parameters);
}

/**
 * gtensor_optimizer_adamw:
 * @parameters: (array length=n_parameters): mutable float leaves that share no memory
 * @n_parameters: the length of @parameters
 * @learning_rate: (attributes default=1e-3): roughly the largest step
 * @beta1: (attributes default=0.9): as for gtensor_optimizer_adam()
 * @beta2: (attributes default=0.999): as for gtensor_optimizer_adam()
 * @epsilon: (attributes default=1e-8): as for gtensor_optimizer_adam()
 * @weight_decay: (attributes default=0.01): the share of each parameter, times @learning_rate, that
 *   a step takes away
 * @error: return location for a #GError, or %NULL
 *
 * Makes an optimiser that follows Loshchilov and Hutter's AdamW, which is Adam with weight decay
 * that doesn't pass through the moments.
 *
 * Returns: (transfer full): the optimiser, or %NULL on error
 *
 * Since: 1.0
 */
GTensorOptimizer *
gtensor_optimizer_adamw (GTensor *const *parameters,
                         gsize n_parameters,
                         gdouble learning_rate,
                         gdouble beta1,
                         gdouble beta2,
                         gdouble epsilon,
                         gdouble weight_decay,
                         GError **error)
{
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_new (
      GT_CALL ("adamw", error),
      &(GtHyperparameters){
          GT_ADAMW, learning_rate, weight_decay, { beta1, beta2 }, epsilon, FALSE },
      parameters, n_parameters);
}
