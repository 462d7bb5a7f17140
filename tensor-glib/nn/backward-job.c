/* The record of a composite is given a rule that wraps its own. The new rule offers the job, and leaves
 * to the old one whatever the job doesn't give. A pass that is itself recorded, for a higher derivative,
 * needs the formulas. */

#include "nn/backward-job.h"

#include "backends/jobs.h"
#include "ops/data/allocate.h"

#define MAX_GRADIENTS 3
#define MAX_OPERANDS 5
#define MAX_INPUTS (GT_BACKWARD_OPERANDS + MAX_OPERANDS)

typedef struct
{
  GtBackwardJob job;
  GtArgument arguments[GT_MAX_PARAMETERS];
  /* Where the job's inputs, from the result on, start among the saved tensors. */
  guint first_saved;
  /* What the record had before. */
  const GtRule *rule;
  gpointer data;
  GDestroyNotify free_data;
} Offer;

static void
free_offer (gpointer data)
{
  Offer *self = data;

  self->free_data (self->data);
  g_free (self);
}

/* The gradient of input @i. That of the first is laid out like @model, which has its shape. */
static GTensor *
allocate_gradient (const GtBackward *step, guint i, GTensor *model)
{
  const GtForm *form = gt_record_input (step->record, i);
  GtLayout layout;

  if (i == 0)
    return gt_allocate_like (step->call, model, form->type);
  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < form->rank; axis++)
    gt_layout_append (&layout, form->shape[axis], 0, NULL);
  return gt_allocate (step->call, model, form->type, &layout);
}

/* Whether the back end has set the results of @step that the job gives. */
static gboolean
run_job (const Offer *self, const GtBackward *step)
{
  GTensor *const *saved = step->saved + self->first_saved;
  GTensor *model = saved[1] != NULL ? saved[1] : saved[0] != NULL ? saved[0] : step->gradients[0];
  GtArray inputs[MAX_INPUTS] = { step->gradients[0]->array };
  GtArray outputs[MAX_GRADIENTS] = { GT_NO_ARRAY };

  for (gint i = GT_BACKWARD_RESULT; i < MAX_INPUTS; i++)
    if (saved[i - GT_BACKWARD_RESULT] != NULL)
      inputs[i] = saved[i - GT_BACKWARD_RESULT]->array;
  for (gint i = 0; i < self->job.n_gradients; i++)
    if (step->wanted[i] && (step->results[i] = allocate_gradient (step, i, model)) != NULL)
      outputs[i] = step->results[i]->array;
  if (!step->call->failed
      && gt_backend (model)->run (step->call,
                                  &(GtJob){ self->job.name, outputs, inputs, self->arguments }))
    return TRUE;
  for (gint i = 0; i < self->job.n_gradients; i++)
    g_clear_object (&step->results[i]);
  return FALSE;
}

static void
backward_by_job (const GtBackward *step)
{
  const Offer *self = step->record->data;
  gboolean is_done = gt_is_paused && step->wanted[0] && run_job (self, step);
  gboolean wanted[GT_MAX_PARAMETERS];
  gboolean wants_more = FALSE;
  GtRecord record;
  GtBackward rest = *step;

  for (guint i = 0; i < step->record->n_inputs; i++)
    wants_more |= wanted[i] = step->wanted[i] && !(is_done && i < (guint) self->job.n_gradients);
  if (!wants_more || step->call->failed)
    return;
  record = (GtRecord){ .rule = self->rule,
                       .name = step->record->name,
                       .n_inputs = step->record->n_inputs,
                       .n_outputs = step->record->n_outputs,
                       .inputs = step->record->inputs,
                       .outputs = step->record->outputs,
                       .data = self->data };
  rest.record = &record;
  rest.wanted = wanted;
  self->rule->backward (&rest);
}

static const GtRule job_rule = { backward_by_job, FALSE };

GTensor *
gt_offer_backward (const GtInvocation *invocation, GtBackwardJob job, GTensor *result)
{
  const GtParameter *parameters = invocation->declaration->parameters;
  GtRecord *record = result != NULL ? result->record : NULL;
  Offer *self;

  /* Only the CPU has such kernels, and an offer that is declined has wasted its allocations. */
  if (record == NULL || record->rule == NULL || record->inputs[0].record == NULL
      || !result->device->is_cpu)
    return result;

  self = g_new (Offer, 1);
  *self = (Offer){ job, .first_saved = record->saved != NULL ? record->saved->len : 0, record->rule,
                   record->data, record->free_data };
  for (gint i = 0; parameters[i].kind != GT_KIND_none; i++)
    self->arguments[i] = invocation->arguments[i];
  gt_record_save (record, job.reads & GT_READS_RESULT ? result : NULL);
  for (gint i = 0; i < MAX_OPERANDS; i++)
    gt_record_save (record, job.reads & GT_READS (i) ? invocation->arguments[i].tensor : NULL);
  record->rule = &job_rule;
  record->data = self;
  record->free_data = free_offer;
  return result;
}
