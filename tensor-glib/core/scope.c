/* GTensorScope. Each thread has a stack of open scopes, and each scope a list of its tensors. */

#include "core/scope.h"

#include "core/record.h"
#include "runtime/cancellation.h"
#include "runtime/lock.h"

/**
 * SECTION:gtensor-scope
 * @title: GTensorScope
 * @short_description: Releases intermediate tensors
 *
 * In JavaScript and Ruby a dropped tensor waits for the collector, and a chain of calls leaves
 * tensors that the program has no name to release by. Closing a scope releases every tensor that
 * its thread made while it was the innermost open one, except those that were kept.
 *
 * |[<!-- language="JavaScript" -->
 * const scope = new GTensor.Scope();
 * const error = scope.keep(a.subtract(b).square().mean());
 * scope.close();
 * ]|
 *
 * A scope holds no references, so a tensor that is dropped inside one is freed at once as usual.
 */

/* A thread's open scopes. They may outlive it, so each holds a reference. */
typedef struct
{
  GTensorScope *innermost;
} Stack;

/**
 * GTensorScope:
 *
 * A set of tensors to release together. It is open from the moment it is made.
 *
 * Since: 1.0
 */
struct _GTensorScope
{
  GObject parent_instance;
  /* NULL while the scope is suspended, and once it is closed. */
  Stack *stack;
  gboolean is_closed;
  GTensorScope *enclosing;
  GQueue tensors;
};

G_DEFINE_FINAL_TYPE (GTensorScope, gtensor_scope, G_TYPE_OBJECT)

static GPrivate thread_stack = G_PRIVATE_INIT (g_atomic_rc_box_release);

/* Spares most programs a look at the stack for each tensor that they make. */
static gboolean has_had_scopes;

/* Guards every stack and scope, since a collector may finalise a tensor or a scope on any thread. */
GT_DEFINE_FILE_LOCK

/* Setting tensor->scope comes last: a finaliser that reads NULL there doesn't take the lock. */
static void
move_tensor (GTensor *tensor, GTensorScope *to)
{
  if (tensor->scope != NULL)
    g_queue_unlink (&tensor->scope->tensors, &tensor->scope_link);
  tensor->scope_link.data = tensor;
  if (to != NULL)
    g_queue_push_tail_link (&to->tensors, &tensor->scope_link);
  g_atomic_pointer_set (&tensor->scope, to);
}

void
gt_scope_adopt (GTensor *tensor)
{
  Stack *stack = g_atomic_int_get (&has_had_scopes) ? g_private_get (&thread_stack) : NULL;

  if (stack == NULL || g_atomic_pointer_get (&stack->innermost) == NULL)
    return;
  take_lock ();
  move_tensor (tensor, stack->innermost);
  drop_lock ();
}

void
gt_scope_forget (GTensor *tensor)
{
  if (g_atomic_pointer_get (&tensor->scope) == NULL)
    return;
  take_lock ();
  move_tensor (tensor, NULL);
  drop_lock ();
}

void
gt_scope_keep (GTensorScope *self, GTensor *tensor)
{
  take_lock ();
  for (GTensorScope *scope = tensor->scope; scope != NULL; scope = scope->enclosing)
    if (scope == self)
      {
        move_tensor (tensor, self->enclosing);
        break;
      }
  drop_lock ();
}

/* Coroutines close scopes in any order, so this one need not be the innermost. */
static void
leave_stack (GTensorScope *self)
{
  GTensorScope **link;

  if (self->stack == NULL)
    return;
  for (link = &self->stack->innermost; *link != self;)
    link = &(*link)->enclosing;
  g_atomic_pointer_set (link, self->enclosing);
  self->enclosing = NULL;
  g_clear_pointer (&self->stack, g_atomic_rc_box_release);
}

/* A collector runs this at a time that nobody chose, so it must not release anything. */
static void
gtensor_scope_finalize (GObject *object)
{
  GTensorScope *self = GTENSOR_SCOPE (object);

  take_lock ();
  while (self->tensors.head != NULL)
    move_tensor (self->tensors.head->data, self->enclosing);
  leave_stack (self);
  drop_lock ();

  G_OBJECT_CLASS (gtensor_scope_parent_class)->finalize (object);
}

static void
gtensor_scope_class_init (GTensorScopeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_scope_finalize;
}

static void
enter_stack (GTensorScope *self)
{
  Stack *stack = g_private_get (&thread_stack);

  if (stack == NULL)
    {
      stack = g_atomic_rc_box_new0 (Stack);
      g_private_set (&thread_stack, stack);
      g_atomic_int_set (&has_had_scopes, TRUE);
    }
  take_lock ();
  if (self->stack == NULL && !self->is_closed)
    {
      self->stack = g_atomic_rc_box_acquire (stack);
      self->enclosing = stack->innermost;
      g_atomic_pointer_set (&stack->innermost, self);
    }
  drop_lock ();
}

static void
gtensor_scope_init (GTensorScope *self)
{
  enter_stack (self);
}

/**
 * gtensor_scope_new:
 *
 * Opens a scope on this thread, inside any that are open. If it is dropped without
 * gtensor_scope_close(), its tensors pass to the enclosing scope.
 *
 * Returns: (transfer full): the scope
 *
 * Since: 1.0
 */
GTensorScope *
gtensor_scope_new (void)
{
  return g_object_new (GTENSOR_TYPE_SCOPE, NULL);
}

/**
 * gtensor_scope_suspend:
 * @self: a #GTensorScope
 *
 * Sets a scope aside until gtensor_scope_resume(). It keeps its tensors, but takes in no more and
 * encloses no other scope. A coroutine does this to its scopes before others run on its thread.
 *
 * Since: 1.1
 */
void
gtensor_scope_suspend (GTensorScope *self)
{
  g_return_if_fail (GTENSOR_IS_SCOPE (self));

  take_lock ();
  leave_stack (self);
  drop_lock ();
}

/**
 * gtensor_scope_resume:
 * @self: a #GTensorScope
 *
 * Makes a suspended scope the innermost one of the calling thread. Resume several from the
 * outermost inwards. This does nothing to a scope that is closed, or isn't suspended.
 *
 * Since: 1.1
 */
void
gtensor_scope_resume (GTensorScope *self)
{
  g_return_if_fail (GTENSOR_IS_SCOPE (self));

  enter_stack (self);
}

/**
 * gtensor_scope_close:
 * @self: a #GTensorScope
 *
 * Releases the scope's tensors, as gtensor_release() does, and takes in no more. Closing it again
 * does nothing.
 *
 * Since: 1.0
 */
void
gtensor_scope_close (GTensorScope *self)
{
  g_return_if_fail (GTENSOR_IS_SCOPE (self));

  g_autoptr (GPtrArray) storages =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gt_storage_unref);

  g_autoptr (GPtrArray) tokens = g_ptr_array_new_with_free_func (g_object_unref);

  g_autoptr (GPtrArray) records = g_ptr_array_new_with_free_func ((GDestroyNotify) gt_record_unref);

  /* These are dropped after the lock is, since that can run an owner's finaliser. */
  take_lock ();
  while (self->tensors.head != NULL && gt_is_in_interrupt ())
    move_tensor (self->tensors.head->data, NULL);
  while (self->tensors.head != NULL)
    {
      GTensor *tensor = self->tensors.head->data;

      if (tensor->record != NULL)
        {
          g_atomic_int_add (&tensor->array.storage->n_tracked, -1);
          g_ptr_array_add (records, g_steal_pointer (&tensor->record));
        }
      if (tensor->token_object != NULL)
        g_ptr_array_add (tokens, g_steal_pointer (&tensor->token_object));
      g_ptr_array_add (storages, g_steal_pointer (&tensor->array.storage));
      move_tensor (tensor, NULL);
    }
  self->is_closed = TRUE;
  leave_stack (self);
  drop_lock ();
}
