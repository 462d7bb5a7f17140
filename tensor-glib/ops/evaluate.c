#include "core/scope.h"
#include "core/task.h"
#include "ir/expression.h"
#include "ir/message.h"
#include "ir/schedule.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "ops/formula.h"
#include "ops/list.h"

#include <tensor-glib/gtensor-evaluate.h>

/**
 * SECTION:gtensor-evaluate
 * @title: Evaluating expressions
 * @short_description: Run a formula over tensors in one pass
 *
 * These calls take a #GTensorExpression, or its text, and a tensor for each name in it. Types,
 * shapes and names follow the rules of eager calls, and elementwise f32, f64 and integer results
 * equal theirs bit for bit, but no temporary is made for an operator. Half types are computed in
 * f32, and rounded only in results and explicit casts.
 *
 * Inputs that the expression doesn't use are ignored. Every result is a new tensor. What is worked
 * out for one text and one set of types and shapes is cached, so calling again is cheap.
 */

typedef struct
{
  const gchar *const *names;
  gsize n_names;
  GTensor *const *tensors;
  gsize n_tensors;
} Arguments;

#define ARGUMENTS (&(Arguments){ names, n_names, tensors, n_tensors })

typedef enum
{
  ONE_OUTPUT,
  ALL_OUTPUTS,
  UNOPTIMISED,
} Manner;

typedef struct
{
  GtFormula *formula;
  GPtrArray *inputs;
} Evaluation;

static void
free_evaluation (Evaluation *self)
{
  if (self == NULL)
    return;
  g_clear_pointer (&self->formula, gt_formula_unref);
  g_ptr_array_unref (self->inputs);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Evaluation, free_evaluation)

static void
report_unknown_input (GtCall *call,
                      const GtGraph *graph,
                      const GtNode *input,
                      const Arguments *arguments)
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

static Evaluation *
prepare (GtCall *call, const GtGraph *graph, const Arguments *arguments, Manner manner)
{
  g_autoptr (Evaluation) self = NULL;

  if (graph == NULL)
    return NULL;
  if (manner == ONE_OUTPUT && graph->outputs->len > 1)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "the expression has %u outputs; did you mean evaluate_all?",
                         graph->outputs->len);

  self = g_new0 (Evaluation, 1);
  self->inputs = g_ptr_array_sized_new (graph->inputs->len);
  g_ptr_array_set_size (self->inputs, (gint) graph->inputs->len);
  gt_match_inputs (call, graph, arguments->names, arguments->n_names,
                   (gpointer const *) arguments->tensors, arguments->n_tensors,
                   self->inputs->pdata);
  for (guint i = 0; i < graph->inputs->len && !call->failed; i++)
    if (self->inputs->pdata[i] == NULL)
      report_unknown_input (call, graph, graph->inputs->pdata[i], arguments);
  self->formula =
      gt_formula_for (call, graph, (GTensor **) self->inputs->pdata, manner != UNOPTIMISED);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return self->formula != NULL ? g_steal_pointer (&self) : NULL;
}

static gpointer
run (GtCall *call, gpointer data)
{
  const Evaluation *self = data;
  GTensor **outputs = self != NULL && gt_check_not_cancelled (call)
                          ? gt_list_new (call, self->formula->outputs->len)
                          : NULL;

  if (outputs != NULL)
    gt_run_formula (call, self->formula, (GTensor **) self->inputs->pdata, outputs);
  return gt_list_finish (call, outputs, NULL);
}

static GTensor **
evaluate (
    GtCall *call, const GtGraph *graph, const Arguments *arguments, Manner manner, gsize *n_outputs)
{
  g_autoptr (Evaluation) self = prepare (call, graph, arguments, manner);

  return gt_list_finish (call, run (call, self), n_outputs);
}

static GTensor *
take_only (GTensor **outputs)
{
  GTensor *output = outputs != NULL ? outputs[0] : NULL;

  g_free (outputs);
  return output;
}

static const GtTaskKind evaluating = { "evaluate", run, (GDestroyNotify) free_evaluation,
                                       (GDestroyNotify) gtensor_list_free };

/* Checking happens here and now, so the work needs nothing of the caller's but a hold on the inputs. */
static void
start (GTensorExpression *expression,
       const gchar *text,
       const Arguments *arguments,
       Manner manner,
       GCancellable *cancellable,
       GAsyncReadyCallback callback,
       gpointer user_data)
{
  GError *error = NULL;
  GtCall *call = GT_CALL (evaluating.name, &error);
  g_autoptr (GtGraph) graph = expression != NULL ? gt_graph_ref (gt_expression_graph (expression))
                                                 : gt_parse_cached (call, text);
  Evaluation *self = prepare (call, graph, arguments, manner);

  for (guint i = 0; self != NULL && i < self->inputs->len; i++)
    self->inputs->pdata[i] = gt_tensor_hold (call, self->inputs->pdata[i]);
  if (self != NULL)
    g_ptr_array_set_free_func (self->inputs, g_object_unref);
  gt_task_start (&evaluating, expression, self, error, cancellable, callback, user_data);
}

static GTensor **
finish (GAsyncResult *result, gsize *n_outputs, GError **error)
{
  GTensor **outputs = gt_task_finish (result, error);

  for (gsize i = 0; outputs != NULL && outputs[i] != NULL; i++)
    gt_scope_adopt (outputs[i]);
  return gt_list_finish (GT_CALL (evaluating.name, NULL), outputs, n_outputs);
}

static GTensor *
finish_one (GAsyncResult *result, GError **error)
{
  GTensor **outputs = finish (result, NULL, error);
  GTensor *first = outputs != NULL ? g_object_ref (outputs[0]) : NULL;

  gtensor_list_free (outputs);
  return first;
}

static GTensor *
make_placeholder (GtCall *call, const GtOutput *output)
{
  const GtShape *shape = output->value->shape;
  g_autoptr (GTensor) zero = NULL;
  GtLayout layout;

  gt_layout_init (&layout, 0);
  zero = gt_tensor_allocate (call, gtensor_device_get_cpu (), output->value->type, &layout, TRUE);
  for (gint axis = 0; axis < shape->rank; axis++)
    gt_layout_append (&layout, shape->lengths[axis], 0,
                      output->names != NULL ? output->names[axis] : NULL);
  return zero != NULL ? gt_tensor_new (zero->device, zero->array.storage, zero->array.type, &layout)
                      : NULL;
}

/**
 * gtensor_evaluate:
 * @text: a formula, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes a formula, which must have one output.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_evaluate (const gchar *text,
                  const gchar *const *names,
                  gsize n_names,
                  GTensor *const *tensors,
                  gsize n_tensors,
                  GCancellable *cancellable,
                  GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);
  g_autoptr (GtGraph) graph = gt_parse_cached (call, text);

  return take_only (evaluate (call, graph, ARGUMENTS, ONE_OUTPUT, NULL));
}

/**
 * gtensor_evaluate_all:
 * @text: a formula, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @n_outputs: (out) (optional): the number of outputs
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes every output of a formula. Those of one shape are made in one pass.
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_evaluate_all (const gchar *text,
                      const gchar *const *names,
                      gsize n_names,
                      GTensor *const *tensors,
                      gsize n_tensors,
                      gsize *n_outputs,
                      GCancellable *cancellable,
                      GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);
  g_autoptr (GtGraph) graph = gt_parse_cached (call, text);

  return evaluate (call, graph, ARGUMENTS, ALL_OUTPUTS, n_outputs);
}

/**
 * gtensor_evaluate_async:
 * @text: a formula, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: (closure): data for @callback
 *
 * Does gtensor_evaluate() on another thread. The inputs may be released meanwhile, but not written
 * to.
 *
 * Since: 1.0
 */
void
gtensor_evaluate_async (const gchar *text,
                        const gchar *const *names,
                        gsize n_names,
                        GTensor *const *tensors,
                        gsize n_tensors,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_return_if_fail (text != NULL);
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  start (NULL, text, ARGUMENTS, ONE_OUTPUT, cancellable, callback, user_data);
}

/**
 * gtensor_evaluate_finish:
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_evaluate_async().
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_evaluate_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (gt_task_is_valid (&evaluating, result), NULL);

  return finish_one (result, error);
}

/**
 * gtensor_evaluate_all_async:
 * @text: a formula, as for gtensor_expression_parse()
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: (closure): data for @callback
 *
 * Does gtensor_evaluate_all() on another thread. The inputs may be released meanwhile, but not
 * written to.
 *
 * Since: 1.0
 */
void
gtensor_evaluate_all_async (const gchar *text,
                            const gchar *const *names,
                            gsize n_names,
                            GTensor *const *tensors,
                            gsize n_tensors,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_return_if_fail (text != NULL);
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  start (NULL, text, ARGUMENTS, ALL_OUTPUTS, cancellable, callback, user_data);
}

/**
 * gtensor_evaluate_all_finish:
 * @result: what the callback was given
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_evaluate_all_async().
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_evaluate_all_finish (GAsyncResult *result, gsize *n_outputs, GError **error)
{
  g_return_val_if_fail (gt_task_is_valid (&evaluating, result), NULL);

  return finish (result, n_outputs, error);
}

/**
 * gtensor_expression_evaluate:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes the expression, which must have one output.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_expression_evaluate (GTensorExpression *self,
                             const gchar *const *names,
                             gsize n_names,
                             GTensor *const *tensors,
                             gsize n_tensors,
                             GCancellable *cancellable,
                             GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);

  return take_only (evaluate (call, gt_expression_graph (self), ARGUMENTS, ONE_OUTPUT, NULL));
}

/**
 * gtensor_expression_evaluate_all:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @n_outputs: (out) (optional): the number of outputs
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Computes every output of the expression. Those of one shape are made in one pass.
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_expression_evaluate_all (GTensorExpression *self,
                                 const gchar *const *names,
                                 gsize n_names,
                                 GTensor *const *tensors,
                                 gsize n_tensors,
                                 gsize *n_outputs,
                                 GCancellable *cancellable,
                                 GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);

  return evaluate (call, gt_expression_graph (self), ARGUMENTS, ALL_OUTPUTS, n_outputs);
}

/**
 * gtensor_expression_evaluate_async:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: (closure): data for @callback
 *
 * Does gtensor_expression_evaluate() on another thread. The inputs may be released meanwhile, but
 * not written to.
 *
 * Since: 1.0
 */
void
gtensor_expression_evaluate_async (GTensorExpression *self,
                                   const gchar *const *names,
                                   gsize n_names,
                                   GTensor *const *tensors,
                                   gsize n_tensors,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_EXPRESSION (self));
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  start (self, NULL, ARGUMENTS, ONE_OUTPUT, cancellable, callback, user_data);
}

/**
 * gtensor_expression_evaluate_finish:
 * @self: a #GTensorExpression
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_expression_evaluate_async().
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_expression_evaluate_finish (GTensorExpression *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (gt_task_is_valid (&evaluating, result), NULL);

  return finish_one (result, error);
}

/**
 * gtensor_expression_evaluate_all_async:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: (closure): data for @callback
 *
 * Does gtensor_expression_evaluate_all() on another thread. The inputs may be released meanwhile,
 * but not written to.
 *
 * Since: 1.0
 */
void
gtensor_expression_evaluate_all_async (GTensorExpression *self,
                                       const gchar *const *names,
                                       gsize n_names,
                                       GTensor *const *tensors,
                                       gsize n_tensors,
                                       GCancellable *cancellable,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_EXPRESSION (self));
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  start (self, NULL, ARGUMENTS, ALL_OUTPUTS, cancellable, callback, user_data);
}

/**
 * gtensor_expression_evaluate_all_finish:
 * @self: a #GTensorExpression
 * @result: what the callback was given
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Finishes gtensor_expression_evaluate_all_async().
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_expression_evaluate_all_finish (GTensorExpression *self,
                                        GAsyncResult *result,
                                        gsize *n_outputs,
                                        GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (gt_task_is_valid (&evaluating, result), NULL);

  return finish (result, n_outputs, error);
}

/**
 * gtensor_expression_interpret:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Computes every output with the reference interpreter, which defines what an expression means. It
 * optimises nothing and makes each value whole, so it is slow, and meant for checking results.
 *
 * Returns: (array length=n_outputs) (transfer full): a tensor for each output, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_expression_interpret (GTensorExpression *self,
                              const gchar *const *names,
                              gsize n_names,
                              GTensor *const *tensors,
                              gsize n_tensors,
                              gsize *n_outputs,
                              GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  return evaluate (GT_CALL ("interpret", error), gt_expression_graph (self), ARGUMENTS, UNOPTIMISED,
                   n_outputs);
}

/**
 * gtensor_expression_check:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @n_outputs: (out) (optional): the number of outputs
 * @error: return location for a #GError, or %NULL
 *
 * Infers the type, shape and names of each output, and finds the faults that an evaluation would,
 * without computing anything. Only the values of literals are read, so a number broadcast to a
 * shape will do for an input.
 *
 * Returns: (array length=n_outputs) (transfer full): for each output, read-only zeros that take no
 *   memory, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_expression_check (GTensorExpression *self,
                          const gchar *const *names,
                          gsize n_names,
                          GTensor *const *tensors,
                          gsize n_tensors,
                          gsize *n_outputs,
                          GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  GtCall *call = GT_CALL ("check", error);
  g_autoptr (Evaluation) evaluation =
      prepare (call, gt_expression_graph (self), ARGUMENTS, ALL_OUTPUTS);
  GTensor **outputs =
      evaluation != NULL ? gt_list_new (call, evaluation->formula->outputs->len) : NULL;

  for (guint i = 0; outputs != NULL && i < evaluation->formula->outputs->len; i++)
    outputs[i] = make_placeholder (call, gt_formula_output (evaluation->formula, i));
  return gt_list_finish (call, outputs, n_outputs);
}

/**
 * gtensor_expression_explain:
 * @self: a #GTensorExpression
 * @names: (array length=n_names) (nullable): the name of each input
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @error: return location for a #GError, or %NULL
 *
 * Describes how an evaluation over these tensors would run: the loops, what is left in each after
 * optimising, and any temporaries. The text is for people, and its form may change.
 *
 * Returns: (transfer full): the description, or %NULL on error
 *
 * Since: 1.0
 */
gchar *
gtensor_expression_explain (GTensorExpression *self,
                            const gchar *const *names,
                            gsize n_names,
                            GTensor *const *tensors,
                            gsize n_tensors,
                            GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);
  g_return_val_if_fail (names != NULL || n_names == 0, NULL);
  g_return_val_if_fail (gt_are_tensors (tensors, n_tensors), NULL);

  g_autoptr (Evaluation) evaluation =
      prepare (GT_CALL ("explain", error), gt_expression_graph (self), ARGUMENTS, ALL_OUTPUTS);
  g_auto (GStrv) input_names = gtensor_expression_get_input_names (self);
  g_autoptr (GtSchedule) schedule =
      evaluation != NULL ? gt_schedule_new (evaluation->formula) : NULL;

  /* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return schedule != NULL ? gt_schedule_explain (schedule, evaluation->formula,
                                                 (const gchar *const *) input_names)
                          : NULL;
  /* NOLINTEND(clang-analyzer-unix.Malloc) */
}
