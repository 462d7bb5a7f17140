/* Elementwise operations, reductions and whole expressions: their backward pass is a formula too. */

#include "core/rules.h"
#include "ir/differentiate.h"
#include "ops/evaluate/formula.h"

static GtDerivative *
differentiate (const GtBackward *step)
{
  gboolean *given = g_new (gboolean, step->record->n_outputs);
  GtDerivative *derivative;

  for (guint i = 0; i < step->record->n_outputs; i++)
    given[i] = step->gradients[i] != NULL;
  derivative = gt_differentiate (step->record->data, step->wanted, given);
  g_free (given);
  return derivative;
}

static void
run_derivative (const GtBackward *step, const GtDerivative *derivative)
{
  GtTypedGraph *typed = derivative->typed;
  guint n_saved = step->record->n_inputs + step->record->n_outputs;
  GTensor **inputs = g_new0 (GTensor *, (gsize) typed->n_inputs + typed->outputs->len);
  GTensor **outputs = inputs + typed->n_inputs;

  for (guint i = 0; i < typed->n_inputs; i++)
    if (derivative->is_read[i])
      inputs[i] = i < n_saved ? step->saved[i] : step->gradients[i - n_saved];
  if (typed->outputs->len > 0)
    gt_run_graph_on (step->call,
                     gt_common_device (step->call, step->gradients, step->record->n_outputs), typed,
                     inputs, outputs);

  for (guint i = 0; i < step->record->n_inputs; i++)
    {
      GtGradientSource source = derivative->sources[i];

      if (source.index != GT_NO_SOURCE)
        step->results[i] = source.passes_through ? g_object_ref (step->gradients[source.index])
                                                 : outputs[source.index];
    }
  g_free (inputs);
}

static void
backward_formula (const GtBackward *step)
{
  g_autoptr (GtDerivative) derivative =
      gt_check_room_for_derivative (step->call, step->record->data) ? differentiate (step) : NULL;

  if (derivative != NULL)
    run_derivative (step, derivative);
}

const GtRule gt_graph_rule = { backward_formula, FALSE };

static void
pass_nothing (const GtBackward *step)
{
}

const GtRule gt_constant_rule = { pass_nothing, FALSE };
