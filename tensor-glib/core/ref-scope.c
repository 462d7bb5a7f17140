/* GTensorRefScope. To its user a scope is a location for a GError. A call recognises that location by
 * its address, among those of the thread's open scopes, so no other call is affected by a scope. */

#include "core/ref-scope.h"

#include "runtime/call.h"

#include <tensor-glib/gtensor-ref-scope.h>

/**
 * SECTION:gtensor-ref-scope
 * @title: GTensorRefScope
 * @short_description: Owns the results of nested calls in C
 *
 * Pass a scope to a function in place of its #GError location. The scope then owns the tensors
 * that the function gives, whether as its result, in an array or through a pointer, and it holds the
 * first error. Since a call does nothing once its error is set, a formula needs no variable, check or
 * g_object_unref() for each step.
 *
 * |[<!-- language="C" -->
 * static GTensor *
 * layer (GTensor *x, GTensor *weight, GTensor *bias, GError **error)
 * {
 *   g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
 *   GTensor *y = gtensor_relu (gtensor_linear (x, weight, bias, scope), scope);
 *
 *   return gtensor_ref_scope_keep (scope, gtensor_multiply (y, gtensor_double (0.5, scope), scope));
 * }
 * ]|
 *
 * A call that isn't given the scope is unaffected, so code that manages its own references may run
 * while one is open. Don't pass a scope to such code as its #GError location: it would unreference
 * tensors that it doesn't own. Results other than tensors are the caller's, as always.
 *
 * A scope is for C alone, and belongs to the thread that made it.
 */

/**
 * GTensorRefScope:
 *
 * An owner of references. A pointer to one is a location for a #GError, so `*scope` is the first
 * error, or %NULL. The error may be cleared or stolen, and calls then work again.
 *
 * Since: 1.1
 */

typedef struct
{
  gpointer pointer;
  GDestroyNotify free;
} Owned;

struct _GtRefScope
{
  /* Users are given the address of this. */
  GError *error;
  /* Where the error, and what is kept, go. */
  GError **outer;
  GArray *owned;
  /* The thread's next older open scope. */
  GtRefScope *older;
};

gboolean gt_has_had_ref_scopes;

static _Thread_local GtRefScope *newest;

GtRefScope *
gt_look_up_ref_scope (GError **error)
{
  GtRefScope *scope = newest;

  while (scope != NULL && &scope->error != error)
    scope = scope->older;
  return scope;
}

static gpointer
own (GtRefScope *scope, gpointer pointer, GDestroyNotify free)
{
  if (scope != NULL && pointer != NULL)
    g_array_append_vals (scope->owned, &(Owned){ pointer, free }, 1);
  return pointer;
}

/* Drops the reference that the scope was given, and the spare one that own_object() took. */
static void
drop_object (gpointer object)
{
  if (g_atomic_int_get (&G_OBJECT (object)->ref_count) > 1)
    g_object_unref (object);
  else
    g_critical ("a %s that a GTensorRefScope owns has been unreferenced; was the scope passed to "
                "code that frees its own results?",
                G_OBJECT_TYPE_NAME (object));
  g_object_unref (object);
}

/* The likeliest mistake is a g_autoptr on a result. A spare reference lets the scope report that, where it
 * would otherwise touch freed memory. It can't tell if something else holds the object too. */
static gpointer
own_object (GtRefScope *scope, gpointer object)
{
  return scope != NULL && object != NULL ? own (scope, g_object_ref (object), drop_object) : object;
}

GTensor *
gt_give_tensor (GtRefScope *scope, GTensor *tensor)
{
  return own_object (scope, tensor);
}

GTensor **
gt_give_list (GtRefScope *scope, GTensor **list)
{
  for (gsize i = 0; scope != NULL && list != NULL && list[i] != NULL; i++)
    gt_give_tensor (scope, list[i]);
  return own (scope, list, g_free);
}

/**
 * gtensor_ref_scope_new: (skip)
 * @error: where the scope's error goes when it is freed: a location for a #GError, another scope,
 *   or %NULL. It must outlive the scope.
 *
 * Opens a scope. If @error is set already, the scope starts with a copy of it, and so calls that are
 * given the scope do nothing.
 *
 * Returns: (transfer full): the scope
 *
 * Since: 1.1
 */
GTensorRefScope *
gtensor_ref_scope_new (GError **error)
{
  GtRefScope *scope = g_new (GtRefScope, 1);

  *scope = (GtRefScope){ gt_is_error_set (error) ? g_error_copy (*error) : NULL, error,
                         g_array_new (FALSE, FALSE, sizeof (Owned)), newest };
  newest = scope;
  if (!g_atomic_int_get (&gt_has_had_ref_scopes))
    g_atomic_int_set (&gt_has_had_ref_scopes, TRUE);
  return &scope->error;
}

/**
 * gtensor_ref_scope_free: (skip)
 * @self: a #GTensorRefScope
 *
 * Drops the scope's references, and moves any error to the location that gtensor_ref_scope_new() was
 * given, unless that holds one already. Whatever a backward pass needs stays alive with the result
 * that it leads to.
 *
 * Since: 1.1
 */
void
gtensor_ref_scope_free (GTensorRefScope *self)
{
  GtRefScope *open_on_this_thread = gt_look_up_ref_scope (self);

  g_return_if_fail (open_on_this_thread != NULL);

  g_autofree GtRefScope *scope = open_on_this_thread;
  GtRefScope **link = &newest;

  while (*link != scope)
    link = &(*link)->older;
  *link = scope->older;

  if (scope->error != NULL)
    g_propagate_error (gt_is_error_set (scope->outer) ? NULL : scope->outer, scope->error);
  for (guint i = scope->owned->len; i > 0; i--)
    {
      const Owned *owned = &g_array_index (scope->owned, Owned, i - 1);

      owned->free (owned->pointer);
    }
  g_array_unref (scope->owned);
}

/**
 * gtensor_ref_scope_keep: (skip)
 * @self: a #GTensorRefScope
 * @tensor: the tensor to keep, which may be %NULL if the scope has an error
 *
 * Lets a tensor outlive the scope, with a new reference. If gtensor_ref_scope_new() was given
 * another scope, that one owns the reference, and otherwise the caller does. A function that returns
 * this thus behaves like the library's own.
 *
 * Returns: (transfer full): @tensor, or %NULL if the scope has an error
 *
 * Since: 1.1
 */
GTensor *
gtensor_ref_scope_keep (GTensorRefScope *self, GTensor *tensor)
{
  GtRefScope *open_on_this_thread = gt_look_up_ref_scope (self);

  g_return_val_if_fail (open_on_this_thread != NULL, NULL);
  g_return_val_if_fail (*self != NULL || GTENSOR_IS_TENSOR (tensor), NULL);

  GError **error = open_on_this_thread->outer;

  return *self == NULL ? GT_GIVE (g_object_ref (tensor)) : NULL;
}

/**
 * gtensor_ref_scope_take: (skip)
 * @self: a #GTensorRefScope
 * @object: (transfer full) (nullable): any #GObject, or %NULL
 *
 * Hands the scope a reference that it wouldn't get by itself: to an object that is no tensor, or from
 * a function that takes no #GError, such as gtensor_get_grad().
 *
 * Returns: (transfer none): @object
 *
 * Since: 1.1
 */
gpointer
gtensor_ref_scope_take (GTensorRefScope *self, gpointer object)
{
  GtRefScope *open_on_this_thread = gt_look_up_ref_scope (self);

  g_return_val_if_fail (open_on_this_thread != NULL, object);
  g_return_val_if_fail (object == NULL || G_IS_OBJECT (object), object);

  return own_object (open_on_this_thread, object);
}
