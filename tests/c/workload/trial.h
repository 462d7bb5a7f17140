/* The workload: calls from all over the public API, which the tests run in many conditions. */

#pragma once

#include "inputs.h"

#define N_RESULTS 4
#define MAX_OPERANDS 3

typedef struct Trial Trial;

typedef struct
{
  const gchar *name;
  gboolean (*run) (Trial *trial, const Inputs *in, GError **error);
  /* Whether it changes the trial's state, in place of giving results. */
  gboolean writes;
  /* For a call by name, the places of its operands among the inputs. */
  const gsize *operands;
  gsize n_operands;
} Call;

/* Every call, and then one with no name. */
const Call *list_calls (void);

/* One call, with all that it may change. */
struct Trial
{
  const Call *call;
  const Inputs *inputs;
  GTensor *results[N_RESULTS];
  GTensor **gradients;
  GTensorGenerator *generator;

  /* Only a call that writes has these. The first three start as the inputs a, row and row. */
  GTensor *target;
  GTensor *mean;
  GTensor *variance;
  /* They have gradients, and the optimiser has taken a step since the checkpoint. */
  GTensor *parameters[2];
  GTensor *loss;
  GTensorOptimizer *optimizer;
  GTensorBundle *checkpoint;
};

Trial *trial_new (const Call *call, const Inputs *inputs);
void trial_free (Trial *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trial, trial_free)

/* Makes the call, and finds the gradients of its result if that has any. */
gboolean trial_run (Trial *self, GError **error);

/* Copies of the results and of the state. */
GPtrArray *trial_observe (Trial *self);

/* What a trial of its own observes after the call, or NULL. */
GPtrArray *run_call (const Call *call, const Inputs *inputs, GError **error);

/* Whether they hold the same bits. */
gboolean are_identical (const GPtrArray *first, const GPtrArray *second);
