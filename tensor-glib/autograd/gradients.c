#include "autograd/backward.h"
#include "core/rules.h"
#include "core/scope.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "runtime/arguments.h"
#include "runtime/headroom.h"

#include <pthread.h>
#include <tensor-glib/gtensor-autograd.h>

/**
 * SECTION:gtensor-autograd
 * @title: Gradients
 * @short_description: Reverse-mode automatic differentiation
 *
 * Mark a float tensor with gtensor_set_requires_grad(), and whatever is computed from it remembers
 * how. gtensor_backward() then adds the gradient of a result to each such leaf, and
 * gtensor_gradients() returns gradients instead, which can be differentiated in turn.
 *
 * |[<!-- language="C" -->
 * gtensor_set_requires_grad (x, TRUE, &error);
 * g_autoptr (GTensor) squares = gtensor_square (x, &error);
 * g_autoptr (GTensor) loss = gtensor_sum (squares, &error);
 * gtensor_backward (loss, NULL, FALSE, &error);
 * g_autoptr (GTensor) twice_x = gtensor_get_grad (x);
 * ]|
 *
 * While gradients are recorded, nothing may be written to the memory of a tensor that requires one,
 * and no such tensor may be written into another. Update parameters between two calls of
 * gtensor_set_grad_enabled(). A backward pass over a value that was overwritten since is an error;
 * writes that bypass the library, such as through NumPy, go unseen.
 */

/* Guards the gradients of all leaves, so that threads that share parameters add up theirs, and a
 * pass changes all of its leaves or none. */
static GMutex lock;

/* fork() doesn't wait for the lock, whose holder may need others that it has taken already. Each leaf
 * has a whole gradient at any moment. */
static void
reset_in_child (void)
{
  g_mutex_init (&lock);
}

static void
lock_gradients (void)
{
  static gsize is_set_up;

  if (g_once_init_enter (&is_set_up))
    {
      pthread_atfork (NULL, NULL, reset_in_child);
      g_once_init_leave (&is_set_up, TRUE);
    }
  g_mutex_lock (&lock);
}

static gboolean
has_leaf_record (const GTensor *tensor)
{
  return tensor->record != NULL && gt_record_is_leaf (tensor->record);
}

/* A new reference, or NULL. It must not be given to a user, who might release it. */
static GTensor *
get_gradient (GTensor *tensor)
{
  GTensor *gradient = NULL;

  if (!has_leaf_record (tensor))
    return NULL;
  lock_gradients ();
  g_set_object (&gradient, tensor->record->gradient);
  g_mutex_unlock (&lock);
  return gradient;
}

/* Takes over @gradient, which may be NULL. */
static void
replace_gradient (GtRecord *leaf, GTensor *gradient)
{
  GTensor *old;

  lock_gradients ();
  old = leaf->gradient;
  leaf->gradient = gradient;
  g_mutex_unlock (&lock);
  g_clear_object (&old);
}

static gboolean
is_unshared (GTensor *tensor)
{
  return G_OBJECT (tensor)->ref_count == 1
         && g_atomic_ref_count_compare (&tensor->array.storage->ref_count, 1) && tensor->is_mutable
         && (gt_array_is_row_major (&tensor->array) || gt_array_is_column_major (&tensor->array));
}

/* Takes over @gradient, and gives it the names of @model and memory that is its own. Rules pass
 * gradients on as they are, so it may be the seed, or that of another input. */
static GTensor *
finish_gradient (GtCall *call, GTensor *gradient, GTensor *model)
{
  g_autoptr (GTensor) own = gradient;
  GtLayout layout;

  if (own == NULL)
    return NULL;
  if (!is_unshared (own))
    gt_replace (&own, gt_astype (call, own, model->array.type));
  if (own == NULL || model->names == NULL)
    return g_steal_pointer (&own);
  gt_layout_init_tensor (&layout, own, 0);
  gt_layout_set_names (call, &layout, (const gchar *const *) model->names, model->array.rank);
  return gt_tensor_view (own, &layout);
}

/* What is to become of the gradient of one leaf. */
typedef struct
{
  GtRecord *leaf;
  GTensor *before;
  GTensor *after;
} Change;

/* A leaf's gradient of a half type owns, under this key, the f32 sum that it was rounded from. So the
 * two are replaced and dropped together. */
#define UNROUNDED_KEY "gtensor-unrounded-gradient"

/* An element that the user has overwritten since the last pass starts again from its new value. */
static GTensor *
add_unrounded (GtCall *call, GTensor *before, GTensor *term)
{
  GTensor *unrounded = g_object_get_data (G_OBJECT (before), UNROUNDED_KEY);
  GTensor *results[2];
  gchar text[160];

  g_snprintf (text, sizeof text,
              "total = where(%s(kept) == before, f32(kept), f32(before)) + term; %s(total), total",
              gt_type_name (before->array.type), gt_type_name (before->array.type));
  if (!gt_compute_all (call, text,
                       (GtNamed[]){ { "before", before },
                                    { "kept", unrounded != NULL ? unrounded : before },
                                    { "term", term },
                                    { NULL, NULL } },
                       results))
    return NULL;
  gt_scope_forget (results[1]);
  g_object_set_data_full (G_OBJECT (results[0]), UNROUNDED_KEY, results[1], g_object_unref);
  return results[0];
}

/* @term is what the pass has found for the leaf, or NULL. */
static GTensor *
add_term (GtCall *call, const Change *change, GTensor **term)
{
  GTensor *parameter = change->leaf->parameter;

  if (*term == NULL)
    return change->before != NULL ? g_object_ref (change->before)
                                  : gt_zeros_like (call, parameter, parameter->array.type);
  if (change->before != NULL)
    return gt_type_is (parameter->array.type, GT_HALF)
               ? add_unrounded (call, change->before, *term)
               : gt_binary (call, GT_OP_add, change->before, *term);
  *term = finish_gradient (call, *term, parameter);
  return *term != NULL ? g_object_ref (*term) : NULL;
}

/* FALSE if another thread has changed one of the gradients meanwhile. */
static gboolean
try_changes (Change *changes, guint n_changes)
{
  gboolean is_current = TRUE;

  lock_gradients ();
  for (guint i = 0; i < n_changes; i++)
    is_current &= changes[i].leaf->gradient == changes[i].before;
  for (guint i = 0; i < n_changes && is_current; i++)
    {
      gt_scope_forget (changes[i].after);
      changes[i].leaf->gradient = changes[i].after;
      changes[i].after = changes[i].before;
    }
  g_mutex_unlock (&lock);
  return is_current;
}

/* The sums are made without the lock, since a long one runs the user's interrupt function. */
static void
add_to_leaves (GtCall *call, const GArray *leaves, GTensor **terms)
{
  Change *changes = g_new0 (Change, leaves->len);
  gboolean is_done = FALSE;

  while (!is_done)
    {
      lock_gradients ();
      for (guint i = 0; i < leaves->len; i++)
        {
          changes[i].leaf = g_array_index (leaves, GtEdge, i).record;
          g_set_object (&changes[i].before, changes[i].leaf->gradient);
        }
      g_mutex_unlock (&lock);

      for (guint i = 0;
           i < leaves->len && gt_check_not_cancelled (call) && gt_check_headroom (call, 0); i++)
        changes[i].after = add_term (call, &changes[i], &terms[i]);
      is_done = call->failed || try_changes (changes, leaves->len);
      for (guint i = 0; i < leaves->len; i++)
        {
          g_clear_object (&changes[i].before);
          g_clear_object (&changes[i].after);
        }
    }
  g_free (changes);
}

static gboolean
check_requires_grad (GtCall *call, GTensor *tensor, const gchar *role)
{
  return gt_check_usable (call, tensor)
         && (tensor->record != NULL
             || gt_fail (call, GRADIENT, "%s, a %s tensor of shape %s, requires no gradient", role,
                         gt_type_name (tensor->array.type), GT_SHAPE (&tensor->array)));
}

/* Elements that share memory can't be told apart once a view is made of them. */
static gboolean
check_distinct_elements (GtCall *call, GTensor *tensor)
{
  return !gt_array_overlaps_itself (&tensor->array)
         || gt_fail (
             call, GRADIENT,
             "the elements of shape %s with strides %s overlap, as a broadcast's do; use a copy",
             GT_SHAPE (&tensor->array), GT_LIST (tensor->array.strides, tensor->array.rank));
}

/* A tensor of the pass's own, which keeps the graph alive whatever a user's rule releases. */
static GTensor *
hold_root (GTensor *root)
{
  GTensor *twin = gt_detached_twin (root, TRUE);

  gt_tensor_set_record (twin, root->record, root->record_output);
  return twin;
}

static GTensor *
detach (GTensor *tensor)
{
  GTensor *twin = gt_detached_twin (tensor, TRUE);

  gt_scope_adopt (twin);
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
                       keep_graph, gradients)
      && gt_check_room_for (call, leaves->len, sizeof (Change)))
    add_to_leaves (call, leaves, gradients);
  for (guint i = 0; i < leaves->len; i++)
    g_clear_object (&gradients[i]);
  g_free (gradients);
  return !call->failed;
}

static void
find_gradients (GtCall *call,
                GTensor *self,
                GTensor *const *inputs,
                gsize n_inputs,
                GTensor *seed,
                gboolean keep_graph,
                GTensor **gradients)
{
  g_autoptr (GTensor) root = hold_root (self);
  GtEdge *targets = g_new (GtEdge, n_inputs);

  for (gsize i = 0; i < n_inputs; i++)
    targets[i] = (GtEdge){ inputs[i]->record, inputs[i]->record_output, 0 };
  gt_run_backward (call, root, seed, targets, n_inputs, keep_graph, gradients);
  g_free (targets);

  for (gsize i = 0; i < n_inputs && gt_check_headroom (call, 0); i++)
    {
      gradients[i] = gradients[i] != NULL ? finish_gradient (call, gradients[i], inputs[i])
                                          : gt_zeros_like (call, inputs[i], inputs[i]->array.type);
      if (gradients[i] != NULL)
        gt_scope_adopt (gradients[i]);
      /* One that depends on nothing has a gradient of its own that is zero, and no error. */
      if (gradients[i] != NULL && gradients[i]->record == NULL && !gt_is_paused)
        gt_record_source (gradients[i], &gt_constant_rule);
    }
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
 * gtensor_set_requires_grad:
 * @self: a #GTensor
 * @requires_grad: whether to differentiate for it
 * @error: return location for a #GError, or %NULL
 *
 * Makes an f16, bf16, f32 or f64 tensor a leaf that gradients are computed for, or stops that and
 * drops its gradient. Like a write, this needs exclusive use of the tensor.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_set_requires_grad (GTensor *self, gboolean requires_grad, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  GtCall *call = GT_CALL ("set_requires_grad", error);

  if (!gt_check_usable (call, self) || !requires_grad == (self->record == NULL))
    return !call->failed;
  if (!requires_grad && !has_leaf_record (self))
    return gt_fail (call, GRADIENT, "the tensor is the result of %s, not a leaf; use detach",
                    self->record->name);
  if (!gt_type_is (self->array.type, GT_FLOAT) || self->is_literal)
    return gt_fail (call, TYPE, "only tensors of a real float type have gradients, not %s%s",
                    self->is_literal ? "a literal " : "", gt_type_name (self->array.type));

  if (!requires_grad)
    gt_tensor_set_record (self, NULL, 0);
  else if (check_distinct_elements (call, self))
    gt_record_source (self, NULL);
  return !call->failed;
}

/**
 * gtensor_get_requires_grad:
 * @self: a #GTensor
 *
 * Tells whether gradients flow back through the tensor.
 *
 * Returns: whether it was marked with gtensor_set_requires_grad(), or computed from one that was
 *
 * Since: 1.0
 */
gboolean
gtensor_get_requires_grad (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return self->record != NULL;
}

/**
 * gtensor_is_leaf:
 * @self: a #GTensor
 *
 * Tells where a backward pass ends. Only leaves keep a gradient.
 *
 * Returns: %FALSE if the tensor is the result of a recorded operation
 *
 * Since: 1.0
 */
gboolean
gtensor_is_leaf (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  return self->record == NULL || has_leaf_record (self);
}

/**
 * gtensor_depends_only_on:
 * @self: a #GTensor
 * @leaves: (array length=n_leaves) (nullable): tensors that require gradients
 * @n_leaves: the length of @leaves
 *
 * Tells whether a backward pass would reach no leaf but these. If so, code that made @leaves for
 * itself knows that nobody else can have a use for a differentiable gtensor_gradients().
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
 * gtensor_detach:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Cuts a tensor off from how it was computed.
 *
 * Returns: (transfer full): a view of the same elements that requires no gradient, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_detach (GTensor *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  return gt_check_usable (GT_CALL ("detach", error), self) ? detach (self) : NULL;
}

/**
 * gtensor_get_grad:
 * @self: a #GTensor
 *
 * Gives the sum of what backward passes have found for a leaf. Later passes leave the result as it
 * is, and releasing it leaves the leaf its gradient. For a half type the sum is kept in f32, and this
 * is its rounded value.
 *
 * Returns: (transfer full) (nullable): a view of the gradient, with the type, shape and names of
 *   the leaf, or %NULL if there is none
 *
 * Since: 1.0
 */
GTensor *
gtensor_get_grad (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  g_autoptr (GTensor) gradient = get_gradient (self);

  return gradient != NULL ? detach (gradient) : NULL;
}

/**
 * gtensor_set_grad:
 * @self: a #GTensor
 * @gradient: (nullable): a tensor of the same shape, which is copied, or %NULL for none
 * @error: return location for a #GError, or %NULL
 *
 * Replaces the gradient of a leaf, as clipping or averaging it calls for.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_set_grad (GTensor *self, GTensor *gradient, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (gradient == NULL || GTENSOR_IS_TENSOR (gradient), FALSE);

  GtCall *call = GT_CALL ("set_grad", error);
  g_autoptr (GTensor) copy = NULL;

  if (gradient == NULL)
    {
      gtensor_zero_grad (self);
      return TRUE;
    }
  if (!check_requires_grad (call, self, "the target"))
    return FALSE;
  if (!has_leaf_record (self))
    return gt_fail (call, GRADIENT,
                    "the tensor is the result of %s, and only leaves keep a gradient",
                    self->record->name);
  if (!gt_array_has_shape (&gradient->array, self->array.shape, self->array.rank))
    return gt_fail (call, SHAPE, "a gradient of shape %s doesn't match shape %s",
                    GT_SHAPE (&gradient->array), GT_SHAPE (&self->array));
  if (!GT_UNRECORDED (
          gt_assign (call, copy = gt_allocate_like (call, self, self->array.type), gradient)))
    return FALSE;

  gt_scope_forget (copy);
  replace_gradient (self->record, g_steal_pointer (&copy));
  return TRUE;
}

/**
 * gtensor_zero_grad:
 * @self: a #GTensor
 *
 * Drops the gradient of a leaf, so that the next backward pass starts from zero. Until then
 * gtensor_get_grad() gives %NULL.
 *
 * Since: 1.0
 */
void
gtensor_zero_grad (GTensor *self)
{
  g_return_if_fail (GTENSOR_IS_TENSOR (self));

  if (has_leaf_record (self))
    replace_gradient (self->record, NULL);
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
 * cancellation included, all of those stay as they were.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_backward (GTensor *self, GTensor *seed, gboolean keep_graph, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (seed == NULL || GTENSOR_IS_TENSOR (seed), FALSE);

  GtCall *call = GT_CALL ("backward", error);

  return check_requires_grad (call, self, "the result")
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
 * Computes the gradient of @self for each of @inputs, and changes no leaf. It is zero for one that
 * @self doesn't depend on.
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
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);
  g_return_val_if_fail (gt_are_tensors (inputs, n_inputs), NULL);
  g_return_val_if_fail (seed == NULL || GTENSOR_IS_TENSOR (seed), NULL);

  GtCall *call = GT_CALL ("gradients", error);
  GTensor **gradients = gt_list_new (call, (gint64) n_inputs);
  gboolean was_enabled = gtensor_set_grad_enabled (differentiable);

  check_requires_grad (call, self, "the result");
  gt_check_no_nulls (call, inputs, n_inputs);
  for (gsize i = 0; i < n_inputs && !call->failed; i++)
    if (check_requires_grad (call, inputs[i], "an input"))
      check_distinct_elements (call, inputs[i]);
  if (gt_check_room_for (call, n_inputs, sizeof (GtEdge)))
    find_gradients (call, self, inputs, n_inputs, seed, keep_graph || differentiable, gradients);
  gtensor_set_grad_enabled (was_enabled);
  for (gsize i = 0; i < n_inputs && gradients != NULL && call->failed; i++)
    g_clear_object (&gradients[i]);
  return gt_list_finish (call, gradients, n_gradients);
}
