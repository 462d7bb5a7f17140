/* Keeps users' backward rules alive for as long as a tensor depends on them. See core/rule-token.h. */

#include "core/rule-token.h"

#include "core/record.h"
#include "runtime/walk.h"

struct _GtRuleToken
{
  GObject *object;
  GtDrop drop;
  /* No slot before this one has anything left to take. */
  guint next;
  guint n_owned;
  /* A rule's receiver, and then the objects of other tokens. Any thread may empty a slot. */
  GObject *owned[];
};

static GQuark
token_quark (void)
{
  return g_quark_from_static_string ("gtensor-rule-token");
}

static GtRuleToken *
token_of (const GTensor *tensor)
{
  GtRuleToken *token = tensor != NULL && tensor->record != NULL ? tensor->record->token : NULL;

  return gt_rule_token_get_object (token) != NULL ? token : NULL;
}

static void
empty_slot (GtRuleToken *self, guint index)
{
  GObject *owned = g_atomic_pointer_exchange (&self->owned[index], NULL);

  if (owned != NULL)
    g_object_unref (owned);
}

static void
drop_owned (gpointer data)
{
  GtRuleToken *self = data;

  for (guint i = 0; i < self->n_owned; i++)
    empty_slot (self, i);
  g_atomic_rc_box_release (self);
}

static void
forget_object (gpointer data)
{
  GtRuleToken *self = data;

  g_atomic_pointer_set (&self->object, NULL);
  gt_drop_flat (&self->drop, self, drop_owned);
}

GtRuleToken *
gt_rule_token_new (GTensor *receiver, GTensor *const *tensors, gsize n_tensors)
{
  GtRuleToken *self = g_atomic_rc_box_alloc0 (sizeof *self + (1 + n_tensors) * sizeof (GObject *));

  self->owned[self->n_owned++] = receiver != NULL ? g_object_ref (G_OBJECT (receiver)) : NULL;
  for (gsize i = 0; i < n_tensors; i++)
    {
      GObject *object = gt_rule_token_get_object (token_of (tensors[i]));

      if (object != NULL && object != self->owned[self->n_owned - 1])
        self->owned[self->n_owned++] = g_object_ref (object);
    }
  self->object = g_object_new (G_TYPE_OBJECT, NULL);
  g_object_set_qdata_full (self->object, token_quark (), g_atomic_rc_box_acquire (self),
                           forget_object);
  return self;
}

GtRuleToken *
gt_rule_token_join (GTensor *const *tensors, gsize n_tensors)
{
  GtRuleToken *found = NULL;

  for (gsize i = 0; i < n_tensors; i++)
    {
      GtRuleToken *token = token_of (tensors[i]);

      if (token != NULL && found != NULL && token != found)
        return gt_rule_token_new (NULL, tensors, n_tensors);
      if (token != NULL)
        found = token;
    }
  if (found == NULL)
    return NULL;
  g_object_ref (found->object);
  return g_atomic_rc_box_acquire (found);
}

void
gt_rule_token_finish (GtRuleToken *self)
{
  if (self != NULL)
    g_object_unref (self->object);
}

GObject *
gt_rule_token_get_object (GtRuleToken *self)
{
  return self != NULL ? g_atomic_pointer_get (&self->object) : NULL;
}

void
gt_rule_token_drop_receiver (GtRuleToken *self)
{
  empty_slot (self, 0);
}

GObject *
gt_rule_token_take (GObject *object)
{
  GtRuleToken *self = g_object_get_qdata (object, token_quark ());
  GObject *owned = NULL;

  if (self == NULL)
    return NULL;
  for (guint i = g_atomic_int_get (&self->next); i < self->n_owned && owned == NULL; i++)
    {
      owned = g_atomic_pointer_exchange (&self->owned[i], NULL);
      g_atomic_int_set (&self->next, i + 1);
    }
  return owned;
}
