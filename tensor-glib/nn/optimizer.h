#pragma once

#include "backends/update.h"
#include "ir/bind.h"

#include <tensor-glib/gtensor-optimizer.h>

/* Two moments, and the f32 master of a half parameter. */
#define GT_MAX_SLOTS 3

/* What tells one optimiser from another. */
typedef struct
{
  /* A formula for the new parameter and slots, from the parameter p and its gradient g. The second is
   * for a half parameter, and ends with the new master copy. */
  const gchar *update[2];
  /* The tensors that are kept for each parameter, which start as zeros. */
  const gchar *slots[GT_MAX_SLOTS];
  /* Finds the formula's numbers and flags. @step counts from 1. */
  GtUpdateParameters (*find_coefficients) (const GTensorOptimizer *self, gint64 step);
} GtMethod;

typedef struct
{
  gint64 n_steps;
  GTensor *slots[GT_MAX_SLOTS];
} GtParameterProgress;

typedef struct
{
  GTensor *tensor;
  gint n_slots;
  const gchar *slot_names[GT_MAX_SLOTS];
  GtParameterProgress progress;
} GtTrainable;

/* A stored state has these numbers. */
typedef enum
{
  GT_SGD,
  GT_ADAM,
  GT_ADAMW,
} GtOptimizerKind;

typedef struct
{
  GtOptimizerKind kind;
  gdouble learning_rate;
  gdouble weight_decay;
  /* Momentum is the first. */
  gdouble betas[2];
  gdouble epsilon;
  gboolean nesterov;
} GtHyperparameters;

struct _GTensorOptimizer
{
  GObject parent_instance;
  const GtMethod *method;
  GtHyperparameters settings;
  GtTrainable *parameters;
  gsize n_parameters;
};

GTensorOptimizer *gt_optimizer_new (GtCall *call,
                                    const GtMethod *method,
                                    const GtHyperparameters *settings,
                                    GTensor *const *parameters,
                                    gsize n_parameters);

/* gt_optimizer_new() with the method that @settings call for, once they are checked. */
GTensorOptimizer *gt_optimizer_for (GtCall *call,
                                    const GtHyperparameters *settings,
                                    GTensor *const *parameters,
                                    gsize n_parameters);
