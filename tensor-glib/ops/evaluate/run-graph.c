/* Runs typed graphs on tensors, and records them for the backward pass. The gradient of a typed graph
 * is another typed graph, which runs and is recorded here in turn. That gives every higher order. */

#include "ops/evaluate/run-graph.h"

#include "backends/jobs.h"
#include "ir/differentiate.h"
#include "ir/interpret.h"
#include "ir/specialize.h"
#include "ops/data/allocate.h"
#include "ops/data/literal.h"

/* An output's order in memory follows that of at most this many inputs. */
#define MAX_LAYOUT_MODELS 16

GtTypedGraph *
gt_check_for_tensors (GtCall *call,
                      const GtGraph *graph,
                      GTensor *const *tensors,
                      gboolean optimises)
{
  GtTypedGraph *typed;
  GtInput *inputs;

  if (!gt_check_all_usable (call, tensors, graph->inputs->len))
    return NULL;
  inputs = g_new (GtInput, graph->inputs->len);
  for (guint i = 0; i < graph->inputs->len; i++)
    inputs[i] = (GtInput){ gt_describe (tensors[i]), gt_tensor_dimensions (tensors[i]) };
  typed = gt_check_graph (call, graph, inputs, optimises);
  g_free (inputs);
  return typed;
}

gboolean
gt_run_graph_into (GtCall *call,
                   GtTypedGraph *typed,
                   GTensor *const *inputs,
                   GTensor *const *outputs,
                   gboolean is_in_place)
{
  guint n_inputs = typed->n_inputs;
  GtArray *arrays = g_new0 (GtArray, (gsize) n_inputs + typed->outputs->len);

  for (guint i = 0; i < n_inputs; i++)
    if (inputs[i] != NULL)
      arrays[i] = inputs[i]->array;
  for (guint i = 0; i < typed->outputs->len; i++)
    arrays[n_inputs + i] = outputs[i]->array;

  if (!typed->optimises)
    {
      if (gt_check_on_cpu (call, outputs[0]))
        gt_interpret (call, typed, arrays, arrays + n_inputs);
    }
  else
    gt_run_primitive (
        call, gt_backend (outputs[0]),
        &(GtJob){ "graph", arrays + n_inputs, arrays, &(GtGraphParameters){ typed, is_in_place } });
  g_free (arrays);
  return !call->failed;
}

static GTensor *
allocate_output (GtCall *call,
                 GTensorDevice *device,
                 const GtOutput *output,
                 GTensor *const *inputs,
                 gsize n_inputs)
{
  const GtShape *shape = output->value->shape;
  GTensor *models[MAX_LAYOUT_MODELS];
  gsize n_models = 0;
  GtLayout layout;
  GTensor *result;

  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < shape->rank; axis++)
    gt_layout_append (&layout, shape->lengths[axis], 0,
                      output->names != NULL ? output->names[axis] : NULL);
  for (gsize i = 0; i < MIN (n_inputs, G_N_ELEMENTS (models)); i++)
    if (inputs[i] != NULL && gt_array_has_shape (&inputs[i]->array, layout.shape, layout.rank))
      models[n_models++] = inputs[i];
  gt_layout_follow (&layout, models, n_models);

  result = gt_tensor_allocate (call, device, output->value->type, &layout, FALSE);
  if (result != NULL && output->is_literal && device->is_cpu)
    gt_tensor_make_literal (result);
  return result;
}

/* @device is given, since a derivative may read none of its inputs. */
static gboolean
run_on (GtCall *call,
        GTensorDevice *device,
        GtTypedGraph *typed,
        GTensor *const *inputs,
        GTensor **outputs,
        const GtJob *offer)
{
  for (guint i = 0; i < typed->n_inputs && !call->failed; i++)
    if (inputs[i] != NULL)
      gt_check_device (call, device, inputs[i]);

  for (guint i = 0; i < typed->outputs->len; i++)
    outputs[i] =
        allocate_output (call, device, gt_typed_graph_output (typed, i), inputs, typed->n_inputs);
  if (!call->failed && (offer == NULL || !gt_offer_job (call, *offer, outputs[0])) && !call->failed)
    gt_run_graph_into (call, typed, inputs, outputs, FALSE);
  if (!call->failed && gt_any_tracked (inputs, typed->n_inputs))
    gt_record_graph (call, typed, inputs, outputs);
  for (guint i = 0; call->failed && i < typed->outputs->len; i++)
    g_clear_object (&outputs[i]);
  return !call->failed;
}

gboolean
gt_run_graph (GtCall *call,
              GtTypedGraph *typed,
              GTensor *const *inputs,
              GTensor **outputs,
              const GtJob *offer)
{
  return run_on (call, gt_common_device (call, inputs, typed->n_inputs), typed, inputs, outputs,
                 offer);
}

static GtDerivative *
differentiate (const GtBackward *step, const GtTypedGraph *typed)
{
  gboolean *given = g_new (gboolean, step->record->n_outputs);
  GtDerivative *derivative;

  for (guint i = 0; i < step->record->n_outputs; i++)
    given[i] = step->gradients[i] != NULL;
  derivative = gt_differentiate (typed, step->wanted, given);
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
    run_on (step->call, gt_common_device (step->call, step->gradients, step->record->n_outputs),
            typed, inputs, outputs, NULL);

  for (guint i = 0; i < step->record->n_inputs; i++)
    {
      GtGradientSource source = derivative->sources[i];

      if (source.index != GT_NO_SOURCE)
        step->results[i] = source.passes_through ? g_object_ref (step->gradients[source.index])
                                                 : outputs[source.index];
    }
  g_free (inputs);
}

void
gt_run_graph_backward (const GtBackward *step, const GtTypedGraph *typed)
{
  g_autoptr (GtDerivative) derivative =
      gt_check_room_for_derivative (step->call, typed) ? differentiate (step, typed) : NULL;

  if (derivative != NULL)
    run_derivative (step, derivative);
}

static void
backward_graph (const GtBackward *step)
{
  gt_run_graph_backward (step, step->record->data);
}

/* Data: the GtTypedGraph. Saved: its inputs and then its outputs, where the derivative reads them. */
static const GtRule graph_rule = { backward_graph, FALSE };

void
gt_record_graph (GtCall *call, GtTypedGraph *typed, GTensor *const *inputs, GTensor *const *outputs)
{
  guint n_inputs = typed->n_inputs;
  guint n_outputs = typed->outputs->len;
  GtRecord *record = gt_check_room_for_derivative (call, typed)
                         ? gt_record (call, &graph_rule, inputs, n_inputs, outputs, n_outputs)
                         : NULL;
  g_autoptr (GtDerivative) derivative = NULL;
  gboolean *marks;

  if (record == NULL)
    return;
  marks = g_new (gboolean, (gsize) n_inputs + n_outputs);
  for (guint i = 0; i < n_inputs + n_outputs; i++)
    marks[i] = i >= n_inputs || record->inputs[i].record != NULL;
  derivative = gt_differentiate (typed, marks, marks + n_inputs);
  g_free (marks);

  if (derivative->is_complex)
    record->rule = NULL;
  record->data = gt_typed_graph_ref (typed);
  record->free_data = (GDestroyNotify) gt_typed_graph_unref;
  for (guint i = 0; i < n_inputs + n_outputs; i++)
    gt_record_save (record, !derivative->is_read[i] ? NULL
                            : i < n_inputs          ? inputs[i]
                                                    : outputs[i - n_inputs]);
}
