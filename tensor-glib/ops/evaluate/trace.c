/* Traced functions: the part of `fuse` that is the same in every language.
 *
 * To trace a function, a binding calls it with gtensor_expression_argument() in place of each
 * tensor, and passes what it returns to gtensor_expression_from_trace(). Each call of the fused
 * function is then one gtensor_expression_replay().
 *
 * A function is traced again whenever something that it reads may have changed. Compiled plans are
 * cached by the identity of a graph, so each new trace would be compiled afresh. To avoid that, a
 * trace may run an earlier graph in place of its own. For `x * gain`, as the variable `gain` changes:
 *
 *   gain   the trace   the graph that runs
 *   2      x0 * 2      x0 * 2
 *   2      x0 * 2      the same graph again, with its plans
 *   3      x0 * 3      x0 * _number1, a new graph in which the changed literal is "lifted" to an input
 *   4      x0 * 4      the same graph again, with _number1 = 4
 *
 * Node i of the graph that runs always corresponds to node i of the trace, so a replay reads the
 * value of each lifted input from the trace. */

#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/evaluate/request.h"
#include "runtime/arguments.h"
#include "runtime/headroom.h"

#define ARGUMENT_NAME "x%u"

/* An expression owns, as object data under this key, the GtGraph that runs in place of its own. It is
 * set before the expression is handed out, and never changes. */
#define REPLAYED_KEY "gtensor-replayed-graph"

static GtGraph *
get_replayed_graph (GtCall *call, GTensorExpression *self)
{
  GtGraph *replayed = g_object_get_data (G_OBJECT (self), REPLAYED_KEY);

  return replayed != NULL ? replayed : gt_expression_try_graph (call, self);
}

/* Copies @traced, with an input in place of each literal that @previous doesn't have at the same
 * index. Both graphs have the same number of nodes. A literal that was lifted before is an input in
 * @previous, and so stays lifted. */
static GtGraph *
lift_changed_literals (const GtGraph *traced, const GtGraph *previous)
{
  g_autofree GtNode **copies = g_new0 (GtNode *, traced->nodes->len);
  GtGraph *lifted = gt_graph_new ();

  for (guint i = 0; i < traced->nodes->len; i++)
    {
      const GtNode *node = gt_graph_node (traced, i);
      const GtNode *old = gt_graph_node (previous, i);

      if (node->kind == GT_NODE_LITERAL
          && (old->kind != GT_NODE_LITERAL || !gtensor_scalar_equal (&node->value, &old->value)))
        {
          g_autofree gchar *name = g_strdup_printf ("_number%u", i);

          copies[i] = gt_graph_add_input (lifted, name, GT_NO_PLACE);
        }
    }
  gt_graph_import (lifted, traced, copies);
  for (guint i = 0; i < traced->outputs->len; i++)
    gt_graph_add_output (lifted, copies[((GtNode *) traced->outputs->pdata[i])->index], NULL);
  return gt_graph_finish (lifted);
}

/**
 * gtensor_expression_argument:
 * @place: a position among the arguments of gtensor_expression_replay(), from 0
 *
 * Makes the expression that stands for an argument while a function is traced. It is an input named
 * `x0`, `x1` and so on. A tensor that the function captures counts as one more argument.
 *
 * Returns: (transfer full): the expression
 *
 * Since: 1.1
 */
GTensorExpression *
gtensor_expression_argument (guint place)
{
  g_autofree gchar *name = g_strdup_printf (ARGUMENT_NAME, place);

  return gtensor_expression_input (name, NULL);
}

/**
 * gtensor_expression_from_trace:
 * @outputs: (array length=n_outputs) (nullable): what a function returned when it was called with
 *   gtensor_expression_argument() for each of its arguments
 * @n_outputs: the length of @outputs
 * @previous: (nullable): the result of tracing the same function before, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Joins the outputs of a traced function, as gtensor_expression_group() does, for
 * gtensor_expression_replay(). If the result equals @previous, the two share their compiled plans. If
 * they differ only in literals, those become hidden inputs, so that later changes of a float need no
 * new plan. @previous affects only speed, never results.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.1
 */
GTensorExpression *
gtensor_expression_from_trace (GTensorExpression *const *outputs,
                               gsize n_outputs,
                               GTensorExpression *previous,
                               GError **error)
{
  GT_REQUIRE (previous == NULL || GTENSOR_IS_EXPRESSION (previous), NULL);

  /* Sharing plans only saves time, so a lack of memory for it is no error. */
  GtCall *call = GT_CALL ("", NULL);
  GTensorExpression *self = gtensor_expression_group (outputs, n_outputs, NULL, 0, error);
  GtGraph *old = self != NULL && previous != NULL ? get_replayed_graph (call, previous) : NULL;
  GtGraph *traced = old != NULL ? gt_expression_try_graph (call, self) : NULL;

  if (traced == NULL || traced->nodes->len != old->nodes->len
      || !gt_check_headroom (call, traced->nodes->len * GT_NODE_COST / 2))
    return self;

  g_autoptr (GtGraph) lifted = lift_changed_literals (traced, old);

  /* Nodes have merged if the user gave an input the name of a lifted one. */
  if (lifted->nodes->len == traced->nodes->len)
    g_object_set_data_full (G_OBJECT (self), REPLAYED_KEY,
                            gt_graph_ref (gt_graphs_equal (lifted, old) ? old : lifted),
                            (GDestroyNotify) gt_graph_unref);
  return self;
}

/**
 * gtensor_expression_replay:
 * @self: a #GTensorExpression, usually from gtensor_expression_from_trace()
 * @arguments: (array length=n_arguments) (nullable): the tensor for each
 *   gtensor_expression_argument(); those that @self doesn't use are ignored
 * @n_arguments: the length of @arguments
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Computes every output of a traced function. It is gtensor_expression_evaluate_all() with the
 * inputs given by position.
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.1
 */
GTensor **
gtensor_expression_replay (GTensorExpression *self,
                           GTensor *const *arguments,
                           gsize n_arguments,
                           gsize *n_outputs,
                           GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), gt_no_items (n_outputs));
  GT_REQUIRE (gt_are_tensors (arguments, n_arguments), gt_no_items (n_outputs));

  GtCall *call = GT_CALL ("evaluate", error);
  const GtGraph *graph = get_replayed_graph (call, self);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func (g_object_unref);

  if (!gt_check_no_nulls (call, arguments, n_arguments)
      || !gt_check_room_for (call, n_arguments + graph->inputs->len, GT_NODE_COST))
    return gt_list_finish (call, NULL, n_outputs);
  for (guint i = 0; i < n_arguments; i++)
    {
      g_ptr_array_add (names, g_strdup_printf (ARGUMENT_NAME, i));
      g_ptr_array_add (tensors, g_object_ref (arguments[i]));
    }
  for (guint i = 0; i < graph->inputs->len; i++)
    {
      const GtNode *input = graph->inputs->pdata[i];
      const GtNode *traced = gt_graph_node (gt_expression_graph (self), input->index);

      if (traced->kind == GT_NODE_LITERAL)
        {
          g_ptr_array_add (names, g_strdup (input->name));
          g_ptr_array_add (tensors, gt_literal (traced->value));
        }
    }
  return GT_GIVE (
      gt_evaluate_all (call, graph,
                       &(GtNamedInputs){ (const gchar *const *) names->pdata, names->len,
                                         (GTensor *const *) tensors->pdata, tensors->len },
                       GT_ALL_OUTPUTS, n_outputs));
}
