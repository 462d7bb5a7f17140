/* Backward rules that users write. gtensor_with_gradient_rule() makes a record whose rule calls the
 * user's function, and a GTensorGradientContext is that function's view of the GtBackward step. */

#include "autograd/backward.h"
#include "core/scope.h"
#include "ops/data/copy.h"
#include "runtime/headroom.h"

#include <tensor-glib/gtensor-gradient-context.h>

/**
 * SECTION:gtensor-gradient-context
 * @title: GTensorGradientContext
 * @short_description: Functions with a backward rule of their own
 *
 * To give a function its own backward rule, compute its result in any way, with gradients switched
 * off or outside the library, and pass that result to gtensor_with_gradient_rule(). A backward pass
 * then calls the rule with a context. The rule reads the gradient of the result and the saved tensors
 * from the context, and stores the gradient of each input in it.
 */

/**
 * GTensorGradientContext:
 *
 * The arguments and results of one call of a #GTensorGradientFunc. After that call it is empty.
 *
 * Since: 1.0
 */
struct _GTensorGradientContext
{
  GObject parent_instance;
  /* NULL unless the user's rule is running. */
  const GtBackward *step;
};

G_DEFINE_FINAL_TYPE (GTensorGradientContext, gtensor_gradient_context, G_TYPE_OBJECT)

/* The data of a record that has a user's rule. It is reference-counted, since the rule may free its
 * own record by running another backward pass. */
typedef struct
{
  GTensorGradientFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
  /* The token owns the "receiver", the tensor that gtensor_with_gradient_rule() was called on, since
   * GJS frees a method's callback together with the receiver. NULL if nothing was recorded. */
  GtRuleToken *token;
} UserRule;

static void
gtensor_gradient_context_class_init (GTensorGradientContextClass *klass)
{
}

static void
gtensor_gradient_context_init (GTensorGradientContext *self)
{
}

static void
clear_user_rule (gpointer data)
{
  UserRule *rule = data;

  if (rule->destroy != NULL)
    rule->destroy (rule->user_data);
  if (rule->token != NULL)
    gt_rule_token_drop_receiver (rule->token);
  g_clear_pointer (&rule->token, g_atomic_rc_box_release);
}

static void
unref_user_rule (gpointer data)
{
  g_atomic_rc_box_release_full (data, clear_user_rule);
}

/* A call that goes no further than its preconditions still has to let go of the rule's data. */
static GTensor *
refuse_rule (gpointer user_data, GDestroyNotify destroy)
{
  if (destroy != NULL)
    destroy (user_data);
  return NULL;
}

static void
call_user_rule (const GtBackward *step)
{
  g_autoptr (GTensorGradientContext) context = g_object_new (GTENSOR_TYPE_GRADIENT_CONTEXT, NULL);
  UserRule *rule = g_atomic_rc_box_acquire (step->record->data);
  gboolean was_paused = gt_is_paused;

  context->step = step;
  rule->func (context, rule->user_data);
  context->step = NULL;
  gt_is_paused = was_paused;
  unref_user_rule (rule);
  gt_check_not_cancelled_now (step->call);

  for (guint i = 0; i < step->record->n_inputs; i++)
    if (step->wanted[i] && step->results[i] == NULL)
      gt_report (step->call, GTENSOR_ERROR_GRADIENT,
                 "a user's rule set no gradient for its input %u", i);
}

static const GtRule user_rule = { call_user_rule, TRUE };

/* A read-only view of @tensor for the user's rule. The rule never gets the pass's own tensors, since
 * it, or a scope around it, might release them. */
static GTensor *
lend (GTensor *tensor)
{
  GTensor *twin = gt_tensor_hold (GT_CALL ("", NULL), tensor);

  if (twin == NULL)
    return NULL;
  twin->is_mutable = FALSE;
  gt_scope_adopt (twin);
  return twin;
}

/* Stores @saved in the record of @result, and gives that record a new rule token (core/rule-token.h).
 * The token owns the tokens of the saved tensors as well as those of the inputs, since the results of
 * a differentiable backward pass depend on the saved tensors too. */
static void
complete_record (GTensor *result,
                 GTensor *receiver,
                 GTensor *const *inputs,
                 gsize n_inputs,
                 GTensor *const *saved,
                 gsize n_saved)
{
  g_autoptr (GPtrArray) upstream = g_ptr_array_new ();
  GtRecord *record = result->record;
  UserRule *rule = record->data;
  gboolean receiver_is_input = FALSE;

  for (gsize i = 0; i < n_inputs; i++)
    {
      receiver_is_input |= inputs[i] == receiver;
      g_ptr_array_add (upstream, inputs[i]);
    }
  for (gsize i = 0; i < n_saved; i++)
    {
      gboolean is_result = saved[i] == receiver && !receiver_is_input;

      gt_record_save (record, is_result ? result : saved[i]);
      if (!is_result)
        g_ptr_array_add (upstream, saved[i]);
    }

  rule->token = gt_rule_token_new (receiver, (GTensor *const *) upstream->pdata, upstream->len);
  g_clear_pointer (&record->token, g_atomic_rc_box_release);
  record->token = g_atomic_rc_box_acquire (rule->token);
  gt_tensor_set_record (result, record, 0);
  gt_rule_token_finish (rule->token);
}

/**
 * gtensor_with_gradient_rule:
 * @self: the result of a function
 * @inputs: (array length=n_inputs) (nullable): what it was computed from
 * @n_inputs: the length of @inputs
 * @saved: (array length=n_saved) (nullable): the tensors that the rule needs, which may include
 *   @self. Passed here, they are checked for being overwritten, and freed with the graph.
 * @n_saved: the length of @saved
 * @rule: (scope notified) (closure user_data) (destroy destroy): the backward rule
 * @user_data: data for @rule
 * @destroy: (nullable): frees @user_data, once the rule can no longer be called
 * @error: return location for a #GError, or %NULL
 *
 * Attaches a backward rule to a result. The rule replaces whatever was recorded for @self.
 *
 * The graph owns @user_data, and is itself owned by the result and by every tensor computed from
 * the result. If @user_data owns one of those tensors, the cycle lasts until a backward pass.
 * The layers for Python, Ruby and JavaScript lift this restriction, with gtensor_take_rule_token().
 *
 * Returns: (transfer full): a tensor with the elements of @self, which requires a gradient if one
 *   of @inputs does, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_with_gradient_rule (GTensor *self,
                            GTensor *const *inputs,
                            gsize n_inputs,
                            GTensor *const *saved,
                            gsize n_saved,
                            GTensorGradientFunc rule,
                            gpointer user_data,
                            GDestroyNotify destroy,
                            GError **error)
{
  GT_REQUIRE (GTENSOR_IS_TENSOR (self), refuse_rule (user_data, destroy));
  GT_REQUIRE (gt_are_tensors (inputs, n_inputs), refuse_rule (user_data, destroy));
  GT_REQUIRE (gt_are_tensors (saved, n_saved), refuse_rule (user_data, destroy));
  GT_REQUIRE (rule != NULL, refuse_rule (user_data, destroy));

  GtCall *call = GT_CALL ("with_gradient_rule", error);
  UserRule *data = g_atomic_rc_box_new (UserRule);
  GTensor *result = NULL;
  GtRecord *record;

  *data = (UserRule){ rule, user_data, destroy, NULL };

  if (gt_check_usable (call, self) && gt_check_all_usable (call, inputs, n_inputs)
      && gt_check_all_usable (call, saved, n_saved) && gt_check_room_for (call, n_saved, 1024))
    result = self->is_literal || gt_array_overlaps_itself (&self->array)
                 ? GT_UNRECORDED (gt_astype (call, self, self->array.type))
                 : gt_detached_twin (self, TRUE);
  if (result != NULL)
    gt_scope_adopt (result);
  record = gt_record (call, &user_rule, inputs, n_inputs, &result, 1);
  if (record == NULL)
    {
      unref_user_rule (data);
      return GT_GIVE (result);
    }
  record->data = data;
  record->free_data = unref_user_rule;
  complete_record (result, self, inputs, n_inputs, saved, n_saved);
  return GT_GIVE (result);
}

/**
 * gtensor_take_rule_token:
 * @owner: a #GTensor, or a token that this function gave
 *
 * Lets a binding show its garbage collector which tensors need which backward rules, so that a rule
 * may refer to its own result and still be collected. Programs have no use for this.
 *
 * A token is a plain #GObject. Each rule has one, and so has a result that joins several tokens. A
 * tensor that depends on any rule owns one token, and each token owns the tokens that it depends on.
 * The first reference that a rule's token owns is to the tensor that gtensor_with_gradient_rule() was
 * called on. Only GJS needs that tensor, in whose wrapper it keeps the callback.
 *
 * Each call transfers one of @owner's references to the caller, who must then keep that object alive
 * for as long as @owner lives.
 *
 * A binding stores each rule in the wrapper of the rule's token, and gives the library a callback
 * with a weak reference to that wrapper. It takes all references from each tensor that it wraps, and
 * from the tokens, and stores them as references between its wrappers, where its collector sees them.
 * A tensor that the binding never wraps still owns its token, which keeps the rule alive.
 *
 * Returns: (transfer full) (nullable): an object that @owner owned, or %NULL if there are no more
 *
 * Since: 1.1
 */
GObject *
gtensor_take_rule_token (GObject *owner)
{
  g_return_val_if_fail (G_IS_OBJECT (owner), NULL);

  return GTENSOR_IS_TENSOR (owner)
             ? g_atomic_pointer_exchange (&GTENSOR_TENSOR (owner)->token_object, NULL)
             : gt_rule_token_take (owner);
}

/**
 * gtensor_gradient_context_get_output_gradient:
 * @self: a #GTensorGradientContext
 *
 * Gives the gradient of the function's result, with the type and shape of that result.
 *
 * Returns: (transfer full) (nullable): a read-only tensor, or %NULL outside the rule
 *
 * Since: 1.0
 */
GTensor *
gtensor_gradient_context_get_output_gradient (GTensorGradientContext *self)
{
  g_return_val_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self), NULL);

  return self->step != NULL ? lend (self->step->gradients[0]) : NULL;
}

/**
 * gtensor_gradient_context_get_n_saved:
 * @self: a #GTensorGradientContext
 *
 * Counts the tensors that were saved.
 *
 * Returns: their number
 *
 * Since: 1.0
 */
guint
gtensor_gradient_context_get_n_saved (GTensorGradientContext *self)
{
  g_return_val_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self), 0);

  return self->step != NULL && self->step->record->saved != NULL ? self->step->record->saved->len
                                                                 : 0;
}

/**
 * gtensor_gradient_context_get_saved:
 * @self: a #GTensorGradientContext
 * @index: a place among the saved tensors
 *
 * Gives a tensor that was saved.
 *
 * Returns: (transfer full) (nullable): a read-only tensor, or %NULL if there is no such place
 *
 * Since: 1.0
 */
GTensor *
gtensor_gradient_context_get_saved (GTensorGradientContext *self, guint index)
{
  g_return_val_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self), NULL);

  return index < gtensor_gradient_context_get_n_saved (self) ? lend (self->step->saved[index])
                                                             : NULL;
}

/**
 * gtensor_gradient_context_needs_gradient:
 * @self: a #GTensorGradientContext
 * @input: a place among the inputs
 *
 * Tells whether the rule has to set the gradient of an input.
 *
 * Returns: whether this backward pass needs it
 *
 * Since: 1.0
 */
gboolean
gtensor_gradient_context_needs_gradient (GTensorGradientContext *self, guint input)
{
  g_return_val_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self), FALSE);

  return self->step != NULL && input < self->step->record->n_inputs && self->step->wanted[input];
}

/**
 * gtensor_gradient_context_set_input_gradient:
 * @self: a #GTensorGradientContext
 * @input: a place among the inputs
 * @gradient: a real tensor with the shape of that input, or one that the input broadcasts to,
 *   which is summed
 *
 * Stores the gradient that the rule has computed for one input. A gradient that this pass doesn't
 * need is ignored. A gradient of the wrong type or shape makes the backward pass fail.
 *
 * Since: 1.0
 */
void
gtensor_gradient_context_set_input_gradient (GTensorGradientContext *self,
                                             guint input,
                                             GTensor *gradient)
{
  g_return_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self));
  g_return_if_fail (GTENSOR_IS_TENSOR (gradient));

  const GtBackward *step = self->step;
  const GtForm *form;

  if (step != NULL && input >= step->record->n_inputs)
    gt_report (step->call, GTENSOR_ERROR_GRADIENT,
               "a user's rule set a gradient for input %u, but has only %u", input,
               step->record->n_inputs);
  if (step == NULL || !gtensor_gradient_context_needs_gradient (self, input)
      || !gt_check_usable (step->call, gradient))
    return;
  form = gt_record_input (step->record, input);
  if (gt_type_is (gradient->array.type, GT_COMPLEX)
      || !gt_check_broadcasts_to (GT_CALL ("", NULL), gt_form_dimensions (form),
                                  gt_tensor_dimensions (gradient)))
    gt_report (
        step->call, GTENSOR_ERROR_GRADIENT,
        "a user's rule gave a %s gradient of shape %s for its input %u, which is %s of shape %s",
        gt_type_name (gradient->array.type), GT_SHAPE (&gradient->array), input,
        gt_type_name (form->type), GT_SHAPE (form));
  gt_replace (&step->results[input], gt_tensor_hold (step->call, gradient));
  if (step->results[input] != NULL)
    step->results[input]->is_literal = FALSE;
}

/**
 * gtensor_gradient_context_fail:
 * @self: a #GTensorGradientContext
 * @message: what went wrong
 *
 * Makes the backward pass fail with %GTENSOR_ERROR_GRADIENT, once the rule returns.
 *
 * Since: 1.0
 */
void
gtensor_gradient_context_fail (GTensorGradientContext *self, const gchar *message)
{
  g_return_if_fail (GTENSOR_IS_GRADIENT_CONTEXT (self));
  g_return_if_fail (message != NULL);

  if (self->step != NULL)
    gt_report (self->step->call, GTENSOR_ERROR_GRADIENT, "a user's rule failed: %s", message);
}
