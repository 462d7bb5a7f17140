/* The formulas of the optimisers, which are PyTorch's. */

#include "nn/checks.h"
#include "nn/optimizer.h"

/* This is left out where the decay is 0, or it would cost time, and make NaN of an infinity. */
#define PENALTY "g = p * decay + g;"
#define MOMENTUM "velocity = velocity * momentum + g; g = velocity;"
#define NESTEROV "velocity = velocity * momentum + g; g = velocity * momentum + g;"
#define DESCENT "p = p - g * rate;"
#define MOMENTS                                                                                    \
  "first_moment = (g - first_moment) * first_share + first_moment;"                                \
  "second_moment = g * g * second_share + second_moment * second_beta;"                            \
  "p = p - first_moment / (sqrt(second_moment) + epsilon) * rate;"

static void
find_sgd_coefficients (const GTensorOptimizer *self, gint64 step, GtCoefficient *coefficients)
{
  coefficients[0] = (GtCoefficient){ "rate", self->settings.learning_rate };
  coefficients[1] = (GtCoefficient){ "momentum", self->settings.betas[0] };
  coefficients[2] = (GtCoefficient){ "decay", self->settings.weight_decay };
}

/* Moments that start at 0 fall short at first. Correcting the rate and epsilon spares the elements. */
static void
find_adam_coefficients (const GTensorOptimizer *self, gint64 step, GtCoefficient *coefficients)
{
  const GtHyperparameters *settings = &self->settings;
  gdouble first_filled = 1 - pow (settings->betas[0], (gdouble) step);
  gdouble second_filled = sqrt (1 - pow (settings->betas[1], (gdouble) step));

  coefficients[0] =
      (GtCoefficient){ "rate", settings->learning_rate * second_filled / first_filled };
  coefficients[1] = (GtCoefficient){ "epsilon", settings->epsilon * second_filled };
  coefficients[2] = (GtCoefficient){ "first_share", 1 - settings->betas[0] };
  coefficients[3] = (GtCoefficient){ "second_share", 1 - settings->betas[1] };
  coefficients[4] = (GtCoefficient){ "second_beta", settings->betas[1] };
  coefficients[5] = (GtCoefficient){ "decay", settings->weight_decay };
  coefficients[6] =
      (GtCoefficient){ "shrink", 1 - settings->learning_rate * settings->weight_decay };
}

/* Each is without weight decay, and then with it. */
static const GtMethod plain_sgd[] = {
  { DESCENT, { NULL }, find_sgd_coefficients },
  { PENALTY DESCENT, { NULL }, find_sgd_coefficients },
};
static const GtMethod momentum_sgd[] = {
  { MOMENTUM DESCENT, { "velocity" }, find_sgd_coefficients },
  { PENALTY MOMENTUM DESCENT, { "velocity" }, find_sgd_coefficients },
};
static const GtMethod nesterov_sgd[] = {
  { NESTEROV DESCENT, { "velocity" }, find_sgd_coefficients },
  { PENALTY NESTEROV DESCENT, { "velocity" }, find_sgd_coefficients },
};
static const GtMethod adam[] = {
  { MOMENTS, { "first_moment", "second_moment" }, find_adam_coefficients },
  { PENALTY MOMENTS, { "first_moment", "second_moment" }, find_adam_coefficients },
};
static const GtMethod adamw[] = {
  { MOMENTS, { "first_moment", "second_moment" }, find_adam_coefficients },
  { "p = p * shrink;" MOMENTS, { "first_moment", "second_moment" }, find_adam_coefficients },
};

GTensorOptimizer *
gt_optimizer_for (GtCall *call,
                  const GtHyperparameters *settings,
                  GTensor *const *parameters,
                  gsize n_parameters)
{
  const GtMethod *methods = settings->kind == GT_ADAM    ? adam
                            : settings->kind == GT_ADAMW ? adamw
                            : settings->betas[0] == 0    ? plain_sgd
                            : settings->nesterov         ? nesterov_sgd
                                                         : momentum_sgd;

  gt_check_not_negative (call, "the learning rate", settings->learning_rate);
  gt_check_not_negative (call, "the weight decay", settings->weight_decay);
  gt_check_not_negative (call, "epsilon", settings->epsilon);
  for (gint i = 0; i < 2; i++)
    if (!(settings->betas[i] >= 0 && settings->betas[i] < 1))
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "%s must be from 0 up to below 1, not %g",
                 settings->kind == GT_SGD ? "the momentum"
                 : i == 0                 ? "beta1"
                                          : "beta2",
                 settings->betas[i]);
  return gt_optimizer_new (call, &methods[settings->weight_decay != 0], settings, parameters,
                           n_parameters);
}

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
  g_return_val_if_fail (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_for (
      GT_CALL ("sgd", error),
      &(GtHyperparameters){ GT_SGD, learning_rate, weight_decay, { momentum, 0 }, 0, nesterov },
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
  g_return_val_if_fail (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_for (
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
  g_return_val_if_fail (gt_are_tensors (parameters, n_parameters), NULL);

  return gt_optimizer_for (
      GT_CALL ("adamw", error),
      &(GtHyperparameters){
          GT_ADAMW, learning_rate, weight_decay, { beta1, beta2 }, epsilon, FALSE },
      parameters, n_parameters);
}
