/* Leaves: the tensors that a user marks as requiring a gradient. Each keeps, in its GtRecord, the sum
 * of the gradients that backward passes have found for it. */

#include "autograd/leaf.h"

#include "core/index-map.h"
#include "core/scope.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "runtime/headroom.h"
#include "runtime/lock.h"

#include <tensor-glib/gtensor-autograd.h>

/* Guards the gradients of all leaves. Threads that share parameters can thus add to the same
 * gradients, and a backward pass updates either all of its leaves or none. */
GT_DEFINE_FILE_LOCK

static gboolean
has_leaf_record (const GTensor *tensor)
{
  return tensor->record != NULL && gt_record_is_leaf (tensor->record);
}

/* Takes ownership of @gradient, which may be NULL. */
static void
replace_gradient (GtRecord *leaf, GTensor *gradient)
{
  GTensor *old;

  take_lock ();
  old = leaf->gradient;
  leaf->gradient = gradient;
  drop_lock ();
  g_clear_object (&old);
}

/* Whether @tensor is dense and writable, and nothing else refers to it or to its memory. */
static gboolean
is_unshared (GTensor *tensor)
{
  return G_OBJECT (tensor)->ref_count == 1
         && g_atomic_ref_count_compare (&tensor->array.storage->ref_count, 1) && tensor->is_mutable
         && (gt_array_is_row_major (&tensor->array) || gt_array_is_column_major (&tensor->array));
}

GTensor *
gt_finish_gradient (GtCall *call, GTensor *gradient, GTensor *model)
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

/* A pending update of one leaf's gradient, from @before (which may be NULL) to @after. */
typedef struct
{
  GtRecord *leaf;
  GTensor *before;
  GTensor *after;
} Change;

/* Gradients of f16 and bf16 are summed in f32. The rounded gradient owns that sum, as object data
 * under this key, so the two are always replaced and dropped together. */
#define UNROUNDED_KEY "gtensor-unrounded-gradient"

/* Adds @term to the f32 sum behind the half-precision gradient @before, and rounds the result. Where
 * the user has overwritten an element of @before, the sum restarts from the new value. */
static GTensor *
add_unrounded (GtCall *call, GTensor *before, GTensor *term)
{
  GTensor *unrounded = g_object_get_data (G_OBJECT (before), UNROUNDED_KEY);
  GTensor *results[2];

  if (!gt_compute_all (
          call,
          "total = where(half(kept) == before, f32(kept), f32(before)) + term; half(total), total",
          GT_NAMED (GT_TENSOR ("before", before),
                    GT_TENSOR ("kept", unrounded != NULL ? unrounded : before),
                    GT_TENSOR ("term", term), GT_TYPE ("half", before->array.type)),
          results))
    return NULL;
  gt_scope_forget (results[1]);
  g_object_set_data_full (G_OBJECT (results[0]), UNROUNDED_KEY, results[1], g_object_unref);
  return results[0];
}

/* Gives the leaf's new gradient. *@term is the gradient that this pass found for it, or NULL. */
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
  *term = gt_finish_gradient (call, *term, parameter);
  return *term != NULL ? g_object_ref (*term) : NULL;
}

/* Installs all the new gradients, or gives FALSE and installs none if another thread has replaced
 * one of the old gradients meanwhile. */
static gboolean
try_changes (Change *changes, guint n_changes)
{
  gboolean is_current = TRUE;

  take_lock ();
  for (guint i = 0; i < n_changes; i++)
    is_current &= changes[i].leaf->gradient == changes[i].before;
  for (guint i = 0; i < n_changes && is_current; i++)
    {
      changes[i].leaf->gradient = changes[i].after;
      /* The leaf's reference to the old gradient is dropped later, without the lock. */
      changes[i].after = changes[i].before;
    }
  drop_lock ();
  return is_current;
}

/* The sums are computed without the lock, since a long addition calls the user's interrupt function.
 * If another thread updates one of the leaves first, they are computed again. */
void
gt_add_to_leaves (GtCall *call, const GArray *leaves, GTensor **terms)
{
  gboolean is_done = !gt_check_room_for (call, leaves->len, sizeof (Change));
  Change *changes = is_done ? NULL : g_new0 (Change, leaves->len);

  while (!is_done)
    {
      take_lock ();
      for (guint i = 0; i < leaves->len; i++)
        {
          changes[i].leaf = g_array_index (leaves, GtEdge, i).record;
          g_set_object (&changes[i].before, changes[i].leaf->gradient);
        }
      drop_lock ();

      for (guint i = 0;
           i < leaves->len && gt_check_not_cancelled (call) && gt_check_headroom (call, 0); i++)
        if ((changes[i].after = add_term (call, &changes[i], &terms[i])) != NULL)
          gt_scope_forget (changes[i].after);
      is_done = call->failed || try_changes (changes, leaves->len);
      for (guint i = 0; i < leaves->len; i++)
        {
          g_clear_object (&changes[i].before);
          g_clear_object (&changes[i].after);
        }
    }
  g_free (changes);
}

gboolean
gt_check_requires_grad (GtCall *call, GTensor *tensor, const gchar *role)
{
  return gt_check_usable (call, tensor)
         && (tensor->record != NULL
             || gt_fail (call, GRADIENT, "%s, a %s tensor of shape %s, requires no gradient", role,
                         gt_type_name (tensor->array.type), GT_SHAPE (&tensor->array)));
}

gboolean
gt_check_distinct_elements (GtCall *call, GTensor *tensor)
{
  return !gt_array_overlaps_itself (&tensor->array)
         || gt_fail (
             call, GRADIENT,
             "the elements of shape %s with strides %s overlap, as a broadcast's do; use a copy",
             GT_SHAPE (&tensor->array), GT_LIST (tensor->array.strides, tensor->array.rank));
}

GTensor *
gt_detach (GTensor *tensor)
{
  GTensor *twin = gt_detached_twin (tensor, TRUE);

  gt_scope_adopt (twin);
  return twin;
}

/**
 * gtensor_set_requires_grad:
 * @self: a #GTensor
 * @requires_grad: whether to differentiate for it
 * @error: return location for a #GError, or %NULL
 *
 * Marks an f16, bf16, f32 or f64 tensor as a leaf, for which backward passes compute a gradient.
 * With %FALSE it removes the mark and drops the gradient. Like a write, this needs exclusive use of
 * the tensor.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_set_requires_grad (GTensor *self, gboolean requires_grad, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);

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
  else if (gt_check_distinct_elements (call, self))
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
 * gtensor_is_graph_freed:
 * @self: a #GTensor
 *
 * Tells whether a backward pass has freed the operation that computed @self, or the tensor that it
 * is a view of. No gradient can then flow through it again.
 *
 * Returns: %FALSE for a leaf, and for a result that no pass has been through
 *
 * Since: 1.1
 */
gboolean
gtensor_is_graph_freed (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), FALSE);

  const GtRecord *record = self->record;

  while (record != NULL && gt_record_is_view (record))
    record = record->inputs[0].record;
  return record != NULL && record->is_spent;
}

/**
 * gtensor_detach:
 * @self: a #GTensor
 * @error: return location for a #GError, or %NULL
 *
 * Makes a view that is not part of the recorded graph, so that no gradient flows through it.
 *
 * Returns: (transfer full): a view of the same elements that requires no gradient, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_detach (GTensor *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), NULL);

  return GT_GIVE (gt_check_usable (GT_CALL ("detach", error), self) ? gt_detach (self) : NULL);
}

/**
 * gtensor_get_grad:
 * @self: a #GTensor
 *
 * Gives the sum of the gradients that backward passes have found for a leaf. Later passes don't
 * change the returned tensor, and releasing that tensor doesn't affect the leaf. For f16 and bf16 the
 * sum is kept in f32, and the result is its rounded value.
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

  g_autoptr (GTensor) gradient = NULL;

  if (!has_leaf_record (self))
    return NULL;
  take_lock ();
  g_set_object (&gradient, self->record->gradient);
  drop_lock ();
  /* The user gets a view, since releasing the gradient itself would take it from the leaf. */
  return gradient != NULL ? gt_detach (gradient) : NULL;
}

/**
 * gtensor_set_grad:
 * @self: a #GTensor
 * @gradient: (nullable): a tensor of the same shape, which is copied, or %NULL for none
 * @error: return location for a #GError, or %NULL
 *
 * Replaces the gradient of a leaf, for example with a clipped or averaged one.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_set_grad (GTensor *self, GTensor *gradient, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), FALSE);
  GT_REQUIRE (gradient == NULL || GTENSOR_IS_TENSOR (gradient), FALSE);

  GtCall *call = GT_CALL ("set_grad", error);
  g_autoptr (GTensor) copy = NULL;

  if (gradient == NULL)
    {
      gtensor_zero_grad (self);
      return TRUE;
    }
  if (!gt_check_requires_grad (call, self, "the target"))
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
