/* Making and freeing the records of core/record.h. */

#include "core/record.h"

#include <string.h>

void
gt_record_spend (GtRecord *self)
{
  for (guint i = 0; self->saved != NULL && i < self->saved->len; i++)
    {
      GtSaved *saved = &g_array_index (self->saved, GtSaved, i);

      g_clear_object (&saved->twin);
      if (saved->origin.record != NULL && saved->origin.record != self)
        gt_record_unref (saved->origin.record);
    }
  g_clear_pointer (&self->saved, g_array_unref);
  if (self->free_data != NULL)
    self->free_data (self->data);
  self->data = NULL;
  self->free_data = NULL;
  self->is_spent = TRUE;
}

static void
free_record (gpointer data)
{
  GtRecord *self = data;

  gt_record_spend (self);
  for (guint i = 0; i < self->n_inputs; i++)
    g_clear_pointer (&self->inputs[i].record, gt_record_unref);
  if (gt_record_is_leaf (self))
    g_object_unref (self->parameter);
  g_clear_object (&self->gradient);
  g_clear_pointer (&self->token, g_atomic_rc_box_release);
  g_free (self);
}

void
gt_record_unref (GtRecord *self)
{
  if (g_atomic_ref_count_dec (&self->ref_count))
    gt_drop_flat (&self->drop, self, free_record);
}

void
gt_tensor_set_record (GTensor *tensor, GtRecord *record, guint output)
{
  GtRecord *old = tensor->record;

  if (record != NULL)
    g_atomic_ref_count_inc (&record->ref_count);
  g_atomic_int_add (&tensor->array.storage->n_tracked, (record != NULL) - (old != NULL));
  tensor->record = record;
  tensor->record_output = output;
  if (old != NULL)
    gt_record_unref (old);
  if (G_UNLIKELY (tensor->token_object != NULL || (record != NULL && record->token != NULL)))
    g_set_object (&tensor->token_object,
                  record != NULL ? gt_rule_token_get_object (record->token) : NULL);
}

/* One block holds the record, its edges and its outputs' shapes. */
GtRecord *
gt_record_new (gsize n_inputs, GTensor *const *outputs, gsize n_outputs)
{
  static guint64 n_records;
  gsize n_lengths = 0;
  gint64 *lengths;
  GtRecord *self;

  for (gsize i = 0; i < n_outputs; i++)
    n_lengths += outputs[i]->array.rank;
  self = g_malloc0 (sizeof *self + n_inputs * sizeof (GtEdge) + n_outputs * sizeof (GtForm)
                    + n_lengths * sizeof (gint64));
  g_atomic_ref_count_init (&self->ref_count);
  self->serial = __atomic_add_fetch (&n_records, 1, __ATOMIC_RELAXED);
  self->n_inputs = (guint) n_inputs;
  self->n_outputs = (guint) n_outputs;
  self->inputs = (GtEdge *) (self + 1);
  self->outputs = (GtForm *) (self->inputs + n_inputs);
  lengths = (gint64 *) (self->outputs + n_outputs);
  for (gsize i = 0; i < n_outputs; lengths += outputs[i++]->array.rank)
    {
      const GtArray *array = &outputs[i]->array;

      self->outputs[i] = (GtForm){ array->type, array->rank,
                                   memcpy (lengths, array->shape, array->rank * sizeof (gint64)) };
    }
  return self;
}

static gboolean
can_carry_gradient (const GTensor *tensor)
{
  return gt_type_is (tensor->array.type, GT_INEXACT) && !tensor->is_literal;
}

GtRecord *
gt_record (GtCall *call,
           const GtRule *rule,
           GTensor *const *inputs,
           gsize n_inputs,
           GTensor *const *outputs,
           gsize n_outputs)
{
  gboolean is_needed = FALSE;
  GtRecord *self;

  if (call->failed || !gt_any_tracked (inputs, n_inputs))
    return NULL;
  for (gsize i = 0; i < n_outputs; i++)
    is_needed |= can_carry_gradient (outputs[i]);
  if (!is_needed)
    return NULL;

  self = gt_record_new (n_inputs, outputs, n_outputs);
  self->rule = rule;
  self->name = call->name;
  self->token = gt_rule_token_join (inputs, n_inputs);
  for (gsize i = 0; i < n_inputs; i++)
    if (gt_is_tracked (inputs[i]))
      {
        self->inputs[i] = gt_edge_to (inputs[i]);
        self->reaches_leaf |= inputs[i]->record->reaches_leaf;
      }
  for (gsize i = 0; i < n_outputs; i++)
    {
      if (gt_type_is (outputs[i]->array.type, GT_COMPLEX))
        self->rule = NULL;
      if (can_carry_gradient (outputs[i]))
        gt_tensor_set_record (outputs[i], self, (guint) i);
    }
  gt_rule_token_finish (self->token);
  g_atomic_ref_count_dec (&self->ref_count);
  return self;
}

void
gt_record_copy_data (GtRecord *self, gconstpointer data, gsize size)
{
  if (self == NULL)
    return;
  self->data = g_memdup2 (data, size);
  self->free_data = g_free;
}

gboolean
gt_check_untracked_source (GtCall *call, GTensor *source)
{
  return !gt_is_tracked (source)
         || gt_fail (call, GRADIENT,
                     "a value that requires a gradient can't be written into a tensor; make a new "
                     "one, as scatter does, or detach it");
}
