/* Finds the array behind each buffer of a schedule, and frees temporaries after their last use. */

#include "ir/workspace.h"

void
gt_workspace_init (GtWorkspace *self,
                   const GtSchedule *schedule,
                   const GtArray *inputs,
                   const GtArray *outputs)
{
  *self =
      (GtWorkspace){ schedule, inputs, outputs, g_new0 (GtStorage *, schedule->temporaries->len) };
}

void
gt_workspace_clear (GtWorkspace *self)
{
  for (guint i = 0; i < self->schedule->temporaries->len; i++)
    g_clear_pointer (&self->temporaries[i], gt_storage_unref);
  g_free (self->temporaries);
}

GtArray
gt_workspace_bind (const GtWorkspace *self,
                   const GtPass *pass,
                   const GtAccess *access,
                   GtStorage *slots,
                   gint64 *strides)
{
  const GtTemporary *temporary = gt_schedule_temporary (self->schedule, access->buffer);
  guint n_inputs = self->schedule->n_inputs;
  gint64 packed[GT_MAX_RANK];
  GtArray whole;

  if (temporary == NULL)
    whole = access->buffer < n_inputs ? self->inputs[access->buffer]
                                      : self->outputs[access->buffer - n_inputs];
  else
    whole = gt_packed_array (slots != NULL && temporary->slot >= 0
                                 ? &slots[temporary->slot]
                                 : *gt_workspace_temporary (self, access->buffer),
                             temporary->value->type, temporary->value->shape, packed);
  return gt_expand_array (&whole, access->inserted, pass->shape, strides);
}

void
gt_workspace_finish_pass (GtWorkspace *self, guint index)
{
  const GtPass *pass = gt_schedule_pass (self->schedule, index);

  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    {
      guint buffer = gt_pass_access (pass, i)->buffer;
      const GtTemporary *temporary = gt_schedule_temporary (self->schedule, buffer);

      if (temporary != NULL && temporary->last_pass == index)
        g_clear_pointer (gt_workspace_temporary (self, buffer), gt_storage_unref);
    }
}
