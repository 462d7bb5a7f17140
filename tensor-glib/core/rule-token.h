#pragma once

/* A token stands for the users' backward rules that a record depends on, so that a language's
 * garbage collector can be shown which tensors need which rules. See gtensor_take_rule_token().
 *
 *     a = f (x)    a token A, for the rule of f
 *     b = a * 2    A again, as for any operation whose inputs have one token between them
 *     c = g (x)    a token C
 *     d = b + c    a token D, which owns A and C
 *
 * Each token has a plain GObject. Tensors and other tokens own that object, until a binding takes
 * their references and repeats them between its wrappers. Records own only the GtRuleToken, which
 * doesn't keep the object alive: a binding's wrapper can be collected only when no C code refers to
 * its object.
 *
 * A record that depends on no user's rule has no token. */

#include "core/tensor.h"

/* A g_atomic_rc_box. */
typedef struct _GtRuleToken GtRuleToken;

/* These give a reference to a token and one to its object, and gt_rule_token_finish() drops the
 * second.
 *
 * The token for a result of @tensors, any of which may be NULL. NULL if none of them has one. */
GtRuleToken *gt_rule_token_join (GTensor *const *tensors, gsize n_tensors);
/* A new token for a rule. It owns @receiver, and the tokens of @tensors. */
GtRuleToken *gt_rule_token_new (GTensor *receiver, GTensor *const *tensors, gsize n_tensors);
/* To be called once the results have their own references. */
void gt_rule_token_finish (GtRuleToken *self);

/* NULL if @self is, or if nothing owns the object any more. */
GObject *gt_rule_token_get_object (GtRuleToken *self);

void gt_rule_token_drop_receiver (GtRuleToken *self);

/* Gives away one of the references that a token's @object owns. NULL if it has none left, or is not
 * a token's. */
GObject *gt_rule_token_take (GObject *object);
