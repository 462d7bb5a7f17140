#include "ops/evaluate/formula.h"

#include "backends/jobs.h"
#include "ir/interpret.h"
#include "ir/specialize.h"
#include "ir/text.h"
#include "ops/data/allocate.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/record.h"

#include <string.h>

/* The library's own formulas have no more. */
#define MAX_OWN_INPUTS 16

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

static gboolean
run (GtCall *call,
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
  GTensor *models[MAX_OWN_INPUTS];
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

gboolean
gt_run_graph (GtCall *call, GtTypedGraph *typed, GTensor *const *inputs, GTensor **outputs)
{
  return gt_run_graph_on (call, gt_common_device (call, inputs, typed->n_inputs), typed, inputs,
                          outputs);
}

gboolean
gt_run_graph_on (GtCall *call,
                 GTensorDevice *device,
                 GtTypedGraph *typed,
                 GTensor *const *inputs,
                 GTensor **outputs)
{
  for (guint i = 0; i < typed->n_inputs && !call->failed; i++)
    if (inputs[i] != NULL)
      gt_check_device (call, device, inputs[i]);

  for (guint i = 0; i < typed->outputs->len; i++)
    outputs[i] =
        allocate_output (call, device, gt_typed_graph_output (typed, i), inputs, typed->n_inputs);
  if (!call->failed && run (call, typed, inputs, outputs, FALSE)
      && gt_any_tracked (inputs, typed->n_inputs))
    gt_record_graph (call, typed, inputs, outputs);
  if (!call->failed)
    return TRUE;
  for (guint i = 0; i < typed->outputs->len; i++)
    g_clear_object (&outputs[i]);
  return FALSE;
}

static GtTypedGraph *
prepare_own (GtCall *call, const gchar *text, const GtNamed *named, GTensor **inputs)
{
  g_autoptr (GtGraph) graph = gt_parse_own (call, text);

  if (graph == NULL)
    return NULL;
  g_assert (graph->inputs->len <= MAX_OWN_INPUTS);
  for (guint i = 0; i < graph->inputs->len; i++)
    {
      const GtNamed *match = named;

      while (strcmp (match->name, ((const GtNode *) graph->inputs->pdata[i])->name) != 0)
        match++;
      inputs[i] = match->tensor;
    }
  return gt_check_for_tensors (call, graph, inputs, TRUE);
}

gboolean
gt_compute_all (GtCall *call, const gchar *text, const GtNamed *named, GTensor **outputs)
{
  GTensor *inputs[MAX_OWN_INPUTS] = { NULL };
  g_autoptr (GtTypedGraph) typed = prepare_own (call, text, named, inputs);

  return typed != NULL && gt_run_graph (call, typed, inputs, outputs);
}

GTensor *
gt_compute (GtCall *call, const gchar *text, const GtNamed *named)
{
  GTensor *output = NULL;

  gt_compute_all (call, text, named, &output);
  return output;
}

gboolean
gt_compute_into (GtCall *call, const gchar *text, const GtNamed *named, GTensor *const *targets)
{
  GTensor *inputs[MAX_OWN_INPUTS] = { NULL };
  g_autoptr (GtTypedGraph) typed = prepare_own (call, text, named, inputs);

  for (guint i = 0; typed != NULL && i < typed->outputs->len; i++)
    if (gt_check_writable (call, targets[i]))
      gt_check_device (call, targets[0]->device, targets[i]);
  for (guint i = 0; typed != NULL && i < typed->n_inputs; i++)
    if (gt_check_device (call, targets[0]->device, inputs[i]))
      gt_check_untracked_source (call, inputs[i]);
  if (typed == NULL || call->failed || !run (call, typed, inputs, targets, TRUE))
    return FALSE;
  for (guint i = 0; i < typed->outputs->len; i++)
    gt_note_write (targets[i]);
  return TRUE;
}

GtText
gt_format_reduced (const GTensor *tensor, GtAxes axes, gboolean keep_dimensions)
{
  GtText result;
  gchar *end = g_stpcpy (result.text, "axis=(");

  for (gint axis = 0; axis < tensor->array.rank; axis++)
    if (axes & GT_AXIS (axis))
      end += g_snprintf (end, sizeof "63,", "%d,", axis);
  g_stpcpy (end, keep_dimensions ? "), keepdims=true" : ")");
  return result;
}
