/* The public functions that run a backward pass (backward.c), and the switch for recording.
 * gtensor_backward() adds the gradients to the leaves (leaf.c), and the others return them. */

#include "autograd/backward.h"
#include "autograd/leaf.h"
#include "core/scope.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/evaluate/eager-gradients.h"
#include "runtime/arguments.h"
#include "runtime/headroom.h"

#include <tensor-glib/gtensor-autograd.h>

/**
 * SECTION:gtensor-autograd
 * @title: Gradients
 * @short_description: Reverse-mode automatic differentiation
 *
 * Mark a float tensor with gtensor_set_requires_grad(), and whatever is computed from it remembers
 * how. Such a marked tensor is called a leaf, and the recorded operations are called the graph.
 * gtensor_backward() adds the gradient of a result to each leaf. gtensor_gradients() returns the
 * gradients instead, and can record them so that they can be differentiated in turn.
 *
 * |[<!-- language="C" -->
 * gtensor_set_requires_grad (x, TRUE, &error);
 * g_autoptr (GTensor) squares = gtensor_square (x, &error);
 * g_autoptr (GTensor) loss = gtensor_sum (squares, &error);
 * gtensor_backward (loss, NULL, FALSE, &error);
 * g_autoptr (GTensor) twice_x = gtensor_get_grad (x);
 * ]|
 *
 * To differentiate a function for its arguments, without marking them, use gtensor_to_variable()
 * and gtensor_value_and_gradients().
 *
 * While gradients are recorded, nothing may be written to the memory of a tensor that requires one,
 * and no such tensor may be written into another. Update parameters between two calls of
 * gtensor_set_grad_enabled(). A backward pass over a value that was overwritten since is an error;
 * writes that bypass the library, such as through NumPy, go unseen.
 */

/* A private twin of @root, which keeps the graph alive even if a user's rule releases @root. */
static GTensor *
hold_root (GTensor *root)
{
  GTensor *twin = gt_detached_twin (root, TRUE);

  gt_tensor_set_record (twin, root->record, root->record_output);
  return twin;
}

static gboolean
backward (GtCall *call, GTensor *self, GTensor *seed, gboolean keep_graph)
{
  g_autoptr (GTensor) root = hold_root (self);
  g_autoptr (GArray) leaves = gt_find_leaves (call, root);
  GTensor **gradients;

  if (!gt_check_room_for (call, leaves->len, sizeof *gradients))
    return FALSE;
  gradients = g_new (GTensor *, leaves->len);
  if (gt_run_backward (call, root, seed, (const GtEdge *) (gpointer) leaves->data, leaves->len,
                       keep_graph, gradients))
    gt_add_to_leaves (call, leaves, gradients);
  for (guint i = 0; i < leaves->len; i++)
    g_clear_object (&gradients[i]);
  g_free (gradients);
  return !call->failed;
}

/* Sets each of @gradients, or none if the call fails. A @self that requires no gradient gives zeros. */
static void
find_gradients (GtCall *call,
                GTensor *self,
                GTensor *const *inputs,
                gsize n_inputs,
                GTensor *seed,
                gboolean keep_graph,
                GTensor **gradients)
{
  gt_check_no_nulls (call, inputs, n_inputs);
  for (gsize i = 0; i < n_inputs && !call->failed; i++)
    if (gt_check_requires_grad (call, inputs[i], "an input"))
      gt_check_distinct_elements (call, inputs[i]);
  if (!gt_check_room_for (call, n_inputs, sizeof (GtEdge)))
    return;

  g_autoptr (GTensor) root = hold_root (self);
  GtEdge *targets = g_new (GtEdge, n_inputs);

  for (gsize i = 0; i < n_inputs; i++)
    targets[i] = (GtEdge){ inputs[i]->record, inputs[i]->record_output, 0 };
  if (root->record != NULL)
    gt_run_backward (call, root, seed, targets, n_inputs, keep_graph, gradients);
  g_free (targets);

  for (gsize i = 0; i < n_inputs && gt_check_headroom (call, 0); i++)
    {
      gradients[i] = gradients[i] != NULL ? gt_finish_gradient (call, gradients[i], inputs[i])
                                          : gt_zeros_like (call, inputs[i], inputs[i]->array.type);
      if (gradients[i] != NULL)
        gt_scope_adopt (gradients[i]);
      /* In a recorded pass, a constant gradient gets a record too. Differentiating it then gives
       * zeros instead of an error. */
      if (gradients[i] != NULL && gradients[i]->record == NULL && !gt_is_paused)
        gt_record_source (gradients[i], &gt_constant_rule);
    }
  for (gsize i = 0; i < n_inputs && call->failed; i++)
    g_clear_object (&gradients[i]);
}

/**
 * gtensor_set_grad_enabled:
 * @enabled: whether operations on this thread are recorded
 *
 * Switches the recording of gradients on or off for the calling thread. It starts on. While it is
 * off, results require no gradient, and parameters may be written to. Pass the result to a second
 * call to end such a scope.
 *
 * Returns: whether it was on before
 *
 * Since: 1.0
 */
gboolean
gtensor_set_grad_enabled (gboolean enabled)
{
  gboolean was_enabled = !gt_is_paused;

  gt_is_paused = !enabled;
  return was_enabled;
}

/**
 * gtensor_is_grad_enabled:
 *
 * Tells what gtensor_set_grad_enabled() last set on this thread.
 *
 * Returns: whether operations are recorded
 *
 * Since: 1.0
 */
gboolean
gtensor_is_grad_enabled (void)
{
  return !gt_is_paused;
}

/**
 * gtensor_depends_only_on:
 * @self: a #GTensor
 * @leaves: (array length=n_leaves) (nullable): tensors that require gradients
 * @n_leaves: the length of @leaves
 *
 * Tells whether a backward pass from @self would reach no leaf other than @leaves. If so, and the
 * caller alone holds @leaves, nobody can differentiate the gradients again, and gtensor_gradients()
 * need not record them.
 *
 * Returns: %FALSE if @self was computed from another leaf that requires a gradient, or if there is
 *   too little memory to find out
 *
 * Since: 1.0
 */
gboolean
gtensor_depends_only_on (GTensor *self, GTensor *const *leaves, gsize n_leaves)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (gt_are_tensors (leaves, n_leaves), FALSE);

  return self->record == NULL || gt_reaches_only (self->record, leaves, n_leaves);
}

/**
 * gtensor_backward: (attributes repeatable=false)
 * @self: a #GTensor
 * @seed: (nullable) (attributes default=null): the gradient of @self, which is broadcast to its
 *   shape; %NULL stands for 1, if @self has a single element
 * @keep_graph: (attributes default=false): whether another pass may go through the same operations;
 *   otherwise what they saved is freed on the way
 * @error: return location for a #GError, or %NULL
 *
 * Adds the gradient of @self to that of every leaf that it was computed from. On an error,
 * cancellation included, no leaf changes.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_backward (GTensor *self, GTensor *seed, gboolean keep_graph, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (seed == NULL || GTENSOR_IS_TENSOR (seed), FALSE);

  GtCall *call = GT_CALL ("backward", error);

  return gt_check_requires_grad (call, self, "the result")
         && GT_UNRECORDED (backward (call, self, seed, keep_graph));
}

/**
 * gtensor_gradients: (attributes repeatable=false)
 * @self: a #GTensor
 * @inputs: (array length=n_inputs) (nullable): tensors that require gradients, leaves or not
 * @n_inputs: the length of @inputs
 * @seed: (nullable) (attributes default=null): as for gtensor_backward()
 * @keep_graph: (attributes default=false): as for gtensor_backward()
 * @differentiable: (attributes default=false): whether to record this pass, so that its results can
 *   be differentiated; that keeps the graph too
 * @n_gradients: (out) (optional): the same as @n_inputs
 * @error: return location for a #GError, or %NULL
 *
 * Computes the gradient of @self for each of @inputs, and changes no leaf. The gradient is zero for
 * an input that @self doesn't depend on.
 *
 * Returns: (array length=n_gradients) (transfer full): the gradients, or %NULL on error
 *
 * Since: 1.0
 */
GTensor **
gtensor_gradients (GTensor *self,
                   GTensor *const *inputs,
                   gsize n_inputs,
                   GTensor *seed,
                   gboolean keep_graph,
                   gboolean differentiable,
                   gsize *n_gradients,
                   GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), gt_no_items (n_gradients));
  GT_REQUIRE (gt_are_tensors (inputs, n_inputs), gt_no_items (n_gradients));
  GT_REQUIRE (seed == NULL || GTENSOR_IS_TENSOR (seed), gt_no_items (n_gradients));

  GtCall *call = GT_CALL ("gradients", error);
  GTensor **gradients = gt_list_new (call, (gint64) n_inputs);
  gboolean was_enabled = gtensor_set_grad_enabled (differentiable);

  gt_check_requires_grad (call, self, "the result");
  find_gradients (call, self, inputs, n_inputs, seed, keep_graph || differentiable, gradients);
  gtensor_set_grad_enabled (was_enabled);
  return GT_GIVE (gt_list_finish (call, gradients, n_gradients));
}

/**
 * gtensor_to_variable:
 * @self: a tensor of type f16, bf16, f32 or f64
 * @error: return location for a #GError, or %NULL
 *
 * Prepares an argument of a function that gtensor_value_and_gradients() will differentiate. The
 * variable is a copy, so any other use of @self in that function counts as a constant. If @self
 * requires a gradient, the copy is recorded, which lets one differentiation run inside another.
 *
 * Returns: (transfer full): a copy that requires a gradient, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_to_variable (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  GTensor *variable = gt_astype (GT_CALL ("astype", error), self, self->array.type);

  if (variable != NULL && !gtensor_set_requires_grad (variable, TRUE, error))
    g_clear_object (&variable);
  return GT_GIVE (variable);
}

/**
 * gtensor_value_and_gradients: (attributes repeatable=false)
 * @self: the result of a function, with a single element
 * @variables: (array length=n_variables) (nullable): the function's arguments, each made by
 *   gtensor_to_variable()
 * @n_variables: the length of @variables
 * @n_results: (out) (optional): one more than @n_variables
 * @error: return location for a #GError, or %NULL
 *
 * Differentiates a function, as `grad` does in Python, Ruby and JavaScript. No leaf changes. The
 * gradient is zero for a variable that @self doesn't depend on, even if it depends on none.
 *
 * The results require a gradient only if recording is on and @self depends on some other leaf, such
 * as a parameter or the variable of an enclosing differentiation. Otherwise they are detached and the
 * graph is freed, so a training loop doesn't pile up graphs.
 *
 * Returns: (array length=n_results) (transfer full): the value of @self and then its gradient for
 *   each variable, or %NULL on error
 *
 * Since: 1.1
 */
GTensor **
gtensor_value_and_gradients (
    GTensor *self, GTensor *const *variables, gsize n_variables, gsize *n_results, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), gt_no_items (n_results));
  GT_REQUIRE (gt_are_tensors (variables, n_variables), gt_no_items (n_results));

  GtCall *call = GT_CALL ("gradients", error);
  GTensor **results = gt_list_new (call, (gint64) n_variables + 1);
  gboolean differentiable =
      !gt_is_paused && !gtensor_depends_only_on (self, variables, n_variables);
  gboolean was_enabled = gtensor_set_grad_enabled (differentiable);

  if (gt_check_usable (call, self) && gt_array_size (&self->array) != 1)
    gt_report (call, GTENSOR_ERROR_GRADIENT, "shape %s is not a single value",
               GT_SHAPE (&self->array));
  if (!call->failed)
    {
      results[0] = differentiable || self->record == NULL ? g_object_ref (self) : gt_detach (self);
      find_gradients (call, self, variables, n_variables, NULL, differentiable, results + 1);
    }
  gtensor_set_grad_enabled (was_enabled);
  return GT_GIVE (gt_list_finish (call, results, n_results));
}
