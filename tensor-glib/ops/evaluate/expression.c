/* The methods of a #GTensorExpression that take tensors. */

#include "ir/schedule.h"
#include "ops/data/list.h"
#include "ops/evaluate/request.h"
#include "runtime/headroom.h"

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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (names != NULL || n_names == 0, NULL);
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), NULL);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);

  return GT_GIVE (gt_evaluate_one (call, gt_expression_try_graph (call, self), GT_NAMED_INPUTS));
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), gt_no_items (n_outputs));
  GT_REQUIRE (names != NULL || n_names == 0, gt_no_items (n_outputs));
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), gt_no_items (n_outputs));
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), gt_no_items (n_outputs));

  GtCall *call = GT_LONG_CALL ("evaluate", cancellable, error);

  return GT_GIVE (gt_evaluate_all (call, gt_expression_try_graph (call, self), GT_NAMED_INPUTS,
                                   GT_ALL_OUTPUTS, n_outputs));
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
 * @user_data: data for @callback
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

  gt_evaluation_start (self, NULL, GT_NAMED_INPUTS, GT_ONE_OUTPUT, cancellable, callback,
                       user_data);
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (gt_evaluation_is_valid (result), NULL);

  return GT_GIVE (gt_evaluation_finish_one (result, error));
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
 * @user_data: data for @callback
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

  gt_evaluation_start (self, NULL, GT_NAMED_INPUTS, GT_ALL_OUTPUTS, cancellable, callback,
                       user_data);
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), gt_no_items (n_outputs));
  GT_REQUIRE (gt_evaluation_is_valid (result), gt_no_items (n_outputs));

  return GT_GIVE (gt_evaluation_finish_all (result, n_outputs, error));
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), gt_no_items (n_outputs));
  GT_REQUIRE (names != NULL || n_names == 0, gt_no_items (n_outputs));
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), gt_no_items (n_outputs));

  GtCall *call = GT_CALL ("interpret", error);

  return GT_GIVE (gt_evaluate_all (call, gt_expression_try_graph (call, self), GT_NAMED_INPUTS,
                                   GT_UNOPTIMISED, n_outputs));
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), gt_no_items (n_outputs));
  GT_REQUIRE (names != NULL || n_names == 0, gt_no_items (n_outputs));
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), gt_no_items (n_outputs));

  GtCall *call = GT_CALL ("check", error);
  g_autoptr (GtEvaluation) evaluation = gt_evaluation_new (
      call, gt_expression_try_graph (call, self), GT_NAMED_INPUTS, GT_ALL_OUTPUTS);
  GTensor **outputs =
      evaluation != NULL ? gt_list_new (call, evaluation->typed->outputs->len) : NULL;

  for (guint i = 0; outputs != NULL && i < evaluation->typed->outputs->len; i++)
    outputs[i] = make_placeholder (call, gt_typed_graph_output (evaluation->typed, i));
  return GT_GIVE (gt_list_finish (call, outputs, n_outputs));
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
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);
  GT_REQUIRE (names != NULL || n_names == 0, NULL);
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), NULL);

  GtCall *call = GT_CALL ("explain", error);
  g_autoptr (GtEvaluation) evaluation = gt_evaluation_new (
      call, gt_expression_try_graph (call, self), GT_NAMED_INPUTS, GT_ALL_OUTPUTS);
  g_auto (GStrv) input_names =
      evaluation != NULL ? gtensor_expression_get_input_names (self) : NULL;
  g_autoptr (GtSchedule) schedule =
      evaluation != NULL && gt_check_headroom (call, evaluation->typed->values->len * GT_NODE_COST)
          ? gt_schedule_new (evaluation->typed)
          : NULL;

  /* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autoptr. */
  return schedule != NULL
             ? gt_schedule_explain (schedule, evaluation->typed, (const gchar *const *) input_names)
             : NULL;
  /* NOLINTEND(clang-analyzer-unix.Malloc) */
}
