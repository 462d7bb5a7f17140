/* The tensors that a record keeps. A tensor owns its record, so a record that owned the tensor in turn
 * would never be freed. It keeps a twin instead: a second tensor over the same elements. */

#include "core/record.h"

void
gt_record_source (GTensor *tensor, const GtRule *rule)
{
  GtRecord *self = gt_record_new (0, &tensor, 1);

  self->rule = rule;
  self->name = rule != NULL ? "gradients" : NULL;
  self->reaches_leaf = rule == NULL;
  self->parameter = rule != NULL ? NULL : gt_detached_twin (tensor, TRUE);
  gt_tensor_set_record (tensor, self, 0);
  g_atomic_ref_count_dec (&self->ref_count);
}

void
gt_record_save (GtRecord *self, GTensor *tensor)
{
  GtSaved saved = { 0 };

  if (self == NULL || self->rule == NULL)
    return;
  if (tensor != NULL)
    saved = (GtSaved){ gt_detached_twin (tensor, self->rule->keeps_names), gt_edge_to (tensor) };
  if (saved.origin.record == self)
    g_atomic_ref_count_dec (&self->ref_count);
  if (self->saved == NULL)
    self->saved =
        g_array_sized_new (FALSE, FALSE, sizeof (GtSaved), self->n_inputs + self->n_outputs + 2);
  g_array_append_val (self->saved, saved);
}
