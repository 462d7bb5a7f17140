/* The update formulas of SGD, Adam and AdamW, which are PyTorch's, and the settings that they take. */

#include "nn/checks.h"
#include "nn/optimizer.h"

/* An element that has been overwritten since the last step takes the place of its master copy. */
#define FROM_MASTER "p = where(stored(master) == p, master, f32(p));"

/* Weight decay is left out where it is 0, or it would cost time, and make NaN of an infinity. */
#define PENALTY "g = p * decay + g if penalizes else g;"
#define PLAIN PENALTY "p = p - g * rate;"
#define MOMENTUM                                                                                   \
  PENALTY "velocity = velocity * momentum + g;"                                                    \
          "p = p - (velocity * momentum + g if nesterov else velocity) * rate;"
#define ADAM                                                                                       \
  PENALTY "p = p * shrink if shrinks else p;"                                                      \
          "first_moment = (g - first_moment) * first_share + first_moment;"                        \
          "second_moment = g * g * second_share + second_moment * second_beta;"                    \
          "p = p - first_moment / (sqrt(second_moment) + epsilon) * rate;"

static GtUpdateParameters
find_for_sgd (const GtHyperparameters *settings, gint64 step)
{
  return (GtUpdateParameters){ .rate = settings->learning_rate,
                               .decay = settings->weight_decay,
                               .penalizes = settings->weight_decay != 0,
                               .momentum = settings->betas[0],
                               .nesterov = settings->nesterov != 0,
                               .n_slots = settings->betas[0] != 0 };
}

/* Moments that start at 0 fall short at first. Correcting the rate and epsilon spares the elements. */
static GtUpdateParameters
find_for_adam (const GtHyperparameters *settings, gint64 step)
{
  gdouble first_filled = 1 - pow (settings->betas[0], (gdouble) step);
  gdouble second_filled = sqrt (1 - pow (settings->betas[1], (gdouble) step));
  gboolean shrinks = settings->weight_decay != 0 && settings->kind == GT_ADAMW;

  return (GtUpdateParameters){
    .rate = settings->learning_rate * second_filled / first_filled,
    .decay = settings->weight_decay,
    .penalizes = settings->weight_decay != 0 && settings->kind == GT_ADAM,
    .epsilon = settings->epsilon * second_filled,
    .first_share = 1 - settings->betas[0],
    .second_share = 1 - settings->betas[1],
    .second_beta = settings->betas[1],
    .shrink = shrinks ? 1 - settings->learning_rate * settings->weight_decay : 1,
    .shrinks = shrinks,
    .n_slots = 2
  };
}

static const GtMethod plain_sgd = { { PLAIN "stored(p)", FROM_MASTER PLAIN "stored(p), p" },
                                    { NULL },
                                    find_for_sgd };
static const GtMethod momentum_sgd = {
  { MOMENTUM "stored(p), velocity", FROM_MASTER MOMENTUM "stored(p), velocity, p" },
  { "velocity" },
  find_for_sgd,
};
static const GtMethod adam = {
  { ADAM "stored(p), first_moment, second_moment",
    FROM_MASTER ADAM "stored(p), first_moment, second_moment, p" },
  { "first_moment", "second_moment" },
  find_for_adam,
};

const GtMethod *
gt_choose_method (const GtHyperparameters *settings)
{
  return settings->kind != GT_SGD ? &adam : settings->betas[0] == 0 ? &plain_sgd : &momentum_sgd;
}

gboolean
gt_check_settings (GtCall *call, const GtHyperparameters *settings)
{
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
  if (settings->nesterov != 0 && settings->nesterov != 1)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "nesterov must be 0 or 1, not %g",
               settings->nesterov);
  return !call->failed;
}
