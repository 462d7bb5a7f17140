/* Matches a user's named tensors to the inputs of a graph, and runs it now or on another thread. */

#include "ops/evaluate/request.h"

#include "core/scope.h"
#include "ir/message.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "ops/data/list.h"
#include "ops/evaluate/run-graph.h"
#include "runtime/task.h"

void
gt_evaluation_free (GtEvaluation *self)
{
  if (self == NULL)
    return;
  g_clear_pointer (&self->typed, gt_typed_graph_unref);
  g_ptr_array_unref (self->inputs);
  g_free (self);
}

static void
report_unknown_input (GtCall *call,
                      const GtGraph *graph,
                      const GtNode *input,
                      const GtNamedInputs *arguments)
{
  GtGuess guess = gt_guess_for (input->name);
  GtText given = gt_format_names (arguments->names, (gint) MIN (arguments->n_names, GT_MAX_RANK));
  gchar otherwise[sizeof given + 32] = "; did you forget to pass it?";

  for (gsize i = 0; i < arguments->n_names; i++)
    gt_guess_consider (&guess, arguments->names[i]);
  for (guint i = 0; i < graph->variable_names->len; i++)
    if (!g_str_equal (graph->variable_names->pdata[i], input->name))
      gt_guess_consider (&guess, graph->variable_names->pdata[i]);
  if (arguments->n_names > 0)
    g_snprintf (otherwise, sizeof otherwise, "; did you mean one of %s?", given.text);
  gt_report_at (call, input->place, GTENSOR_ERROR_SYNTAX, "unknown input '%.80s'%s", input->name,
                gt_guess_hint (&guess, otherwise).text);
}

GtEvaluation *
gt_evaluation_new (GtCall *call,
                   const GtGraph *graph,
                   const GtNamedInputs *arguments,
                   GtManner manner)
{
  g_autoptr (GtEvaluation) self = NULL;

  if (graph == NULL)
    return NULL;
  if (manner == GT_ONE_OUTPUT && graph->outputs->len > 1)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "the expression has %u outputs; did you mean evaluate_all?",
                         graph->outputs->len);

  self = g_new0 (GtEvaluation, 1);
  self->inputs = g_ptr_array_sized_new (graph->inputs->len);
  g_ptr_array_set_size (self->inputs, (gint) graph->inputs->len);
  gt_match_inputs (call, graph, arguments->names, arguments->n_names,
                   (gpointer const *) arguments->tensors, arguments->n_tensors,
                   self->inputs->pdata);
  for (guint i = 0; i < graph->inputs->len && !call->failed; i++)
    if (self->inputs->pdata[i] == NULL)
      report_unknown_input (call, graph, graph->inputs->pdata[i], arguments);
  self->typed = gt_check_for_tensors (call, graph, (GTensor **) self->inputs->pdata,
                                      manner != GT_UNOPTIMISED);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return self->typed != NULL ? g_steal_pointer (&self) : NULL;
}

static gpointer
run (GtCall *call, gpointer data)
{
  const GtEvaluation *self = data;
  GTensor **outputs = self != NULL && gt_check_not_cancelled (call)
                          ? gt_list_new (call, self->typed->outputs->len)
                          : NULL;

  if (outputs != NULL)
    gt_run_graph (call, self->typed, (GTensor **) self->inputs->pdata, outputs, NULL);
  return gt_list_finish (call, outputs, NULL);
}

GTensor **
gt_evaluate_all (GtCall *call,
                 const GtGraph *graph,
                 const GtNamedInputs *arguments,
                 GtManner manner,
                 gsize *n_outputs)
{
  g_autoptr (GtEvaluation) self = gt_evaluation_new (call, graph, arguments, manner);

  return gt_list_finish (call, run (call, self), n_outputs);
}

static GTensor *
take_only (GTensor **outputs)
{
  GTensor *output = outputs != NULL ? outputs[0] : NULL;

  g_free (outputs);
  return output;
}

GTensor *
gt_evaluate_one (GtCall *call, const GtGraph *graph, const GtNamedInputs *arguments)
{
  return take_only (gt_evaluate_all (call, graph, arguments, GT_ONE_OUTPUT, NULL));
}

static const GtTaskKind evaluating = { "evaluate", run, (GDestroyNotify) gt_evaluation_free,
                                       (GDestroyNotify) gtensor_list_free };

/* Checking happens here and now, so the work needs nothing of the caller's but a hold on the inputs. */
void
gt_evaluation_start (GTensorExpression *expression,
                     const gchar *text,
                     const GtNamedInputs *arguments,
                     GtManner manner,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  GError *error = NULL;
  GtCall *call = GT_CALL (evaluating.name, &error);
  g_autoptr (GtGraph) graph = expression != NULL ? gt_graph_ref (gt_expression_graph (expression))
                                                 : gt_parse_cached (call, text);
  GtEvaluation *self = gt_evaluation_new (call, graph, arguments, manner);

  for (guint i = 0; self != NULL && i < self->inputs->len; i++)
    self->inputs->pdata[i] = gt_tensor_hold (call, self->inputs->pdata[i]);
  if (self != NULL)
    g_ptr_array_set_free_func (self->inputs, g_object_unref);
  gt_task_start (&evaluating, expression, self, error, cancellable, callback, user_data);
}

gboolean
gt_evaluation_is_valid (GAsyncResult *result)
{
  return gt_task_is_valid (&evaluating, result);
}

GTensor **
gt_evaluation_finish_all (GAsyncResult *result, gsize *n_outputs, GError **error)
{
  GTensor **outputs = gt_task_finish (result, error);

  for (gsize i = 0; outputs != NULL && outputs[i] != NULL; i++)
    gt_scope_adopt (outputs[i]);
  return gt_list_finish (GT_CALL (evaluating.name, error), outputs, n_outputs);
}

GTensor *
gt_evaluation_finish_one (GAsyncResult *result, GError **error)
{
  GTensor **outputs = gt_evaluation_finish_all (result, NULL, error);
  GTensor *first = outputs != NULL ? g_object_ref (outputs[0]) : NULL;

  gtensor_list_free (outputs);
  return first;
}
