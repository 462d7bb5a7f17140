#pragma once

#include "backends/update.h"
#include "ir/bind.h"

#include <tensor-glib/gtensor-optimizer.h>

/* Two moments, and the f32 master of a half parameter. */
#define GT_MAX_SLOTS 3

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
  /* 0 or 1. */
  gdouble nesterov;
} GtHyperparameters;

/* What tells one optimiser from another. */
typedef struct
{
  /* A formula for the new parameter and slots, from the parameter p and its gradient g. The second is
   * for a half parameter, and ends with the new master copy. */
  const gchar *update[2];
  /* The tensors that are kept for each parameter, which start as zeros. */
  const gchar *slots[GT_MAX_SLOTS];
  /* Finds the formula's numbers and flags. @step counts from 1. */
  GtUpdateParameters (*find_coefficients) (const GtHyperparameters *settings, gint64 step);
} GtMethod;

typedef struct
{
  gint64 n_steps;
  GTensor *slots[GT_MAX_SLOTS];
} GtParameterProgress;

typedef struct
{
  GTensor *tensor;
  /* The index of the group whose settings it follows. */
  gsize group;
  const GtMethod *method;
  gint n_slots;
  const gchar *slot_names[GT_MAX_SLOTS];
  GtParameterProgress progress;
} GtTrainable;

struct _GTensorOptimizer
{
  GObject parent_instance;
  /* The GtHyperparameters of each group. There is at least one group. */
  GArray *groups;
  /* In the order of their groups. */
  GtTrainable *parameters;
  gsize n_parameters;
};

static inline GtHyperparameters *
gt_group_settings (const GTensorOptimizer *self, gsize group)
{
  return &g_array_index (self->groups, GtHyperparameters, group);
}

GTensorOptimizer *gt_optimizer_new (GtCall *call,
                                    const GtHyperparameters *settings,
                                    GTensor *const *parameters,
                                    gsize n_parameters);

/* Appends @parameters, which belong to @group and follow @settings. On failure nothing changes. */
gboolean gt_optimizer_append (GtCall *call,
                              GTensorOptimizer *self,
                              gsize group,
                              const GtHyperparameters *settings,
                              GTensor *const *parameters,
                              gsize n_parameters);

/* A parameter at its first step, with the slots that @method needs. Clear it even if the call fails. */
GtTrainable gt_trainable_start (GtCall *call, GTensor *tensor, gsize group, const GtMethod *method);
void gt_trainables_free (GtTrainable *parameters, gsize n_parameters);

/* In optimizer-methods.c. */
gboolean gt_check_settings (GtCall *call, const GtHyperparameters *settings);
const GtMethod *gt_choose_method (const GtHyperparameters *settings);

/* In optimizer-groups.c: the settings by the names that users and stored states give them. */
#define GT_N_SETTINGS 7
extern const gchar *const gt_setting_names[GT_N_SETTINGS];

/* Where @settings has the one called @name, or NULL if its method has no such setting. */
gdouble *gt_find_setting (GtHyperparameters *settings, const gchar *name);
