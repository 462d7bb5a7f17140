/* Binds a formula, gathers its inputs, and runs it as a typed graph. */

#include "ops/evaluate/formula.h"

#include "core/record.h"
#include "ops/data/literal.h"
#include "ops/evaluate/run-graph.h"

/* No formula has more. */
#define MAX_INPUTS 16

/* A formula that is ready to run. */
typedef struct
{
  GtTypedGraph *typed;
  GTensor *inputs[MAX_INPUTS];
  /* Those of the inputs that were made here, from numbers. */
  GTensor *literals[MAX_INPUTS];
  gint n_literals;
} Prepared;

static void
clear_prepared (Prepared *self)
{
  g_clear_pointer (&self->typed, gt_typed_graph_unref);
  while (self->n_literals > 0)
    g_object_unref (self->literals[--self->n_literals]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Prepared, clear_prepared)

static gboolean
prepare (GtCall *call, Prepared *self, const gchar *formula, const GtNamed *named)
{
  g_autoptr (GtGraph) graph = gt_bind_formula (call, formula, named);

  if (graph == NULL)
    return FALSE;
  g_assert (graph->inputs->len <= MAX_INPUTS);
  for (guint i = 0; i < graph->inputs->len; i++)
    {
      const gchar *name = ((GtNode *) graph->inputs->pdata[i])->name;
      const GtNamed *match = &named[gt_find_named (named, name)];

      if (match->name == NULL)
        return gt_fail_unbound (call, name);
      self->inputs[i] = match->tensor;
      if (match->kind == GT_NAMED_NUMBER)
        self->inputs[i] = self->literals[self->n_literals++] = gt_literal (match->value);
    }
  self->typed = gt_check_for_tensors (call, graph, self->inputs, TRUE);
  return self->typed != NULL;
}

gboolean
gt_compute_offering (
    GtCall *call, const gchar *formula, const GtNamed *named, GTensor **outputs, const GtJob *offer)
{
  g_auto (Prepared) self = { 0 };

  return prepare (call, &self, formula, named)
         && gt_run_graph (call, self.typed, self.inputs, outputs, offer);
}

GTensor *
gt_compute (GtCall *call, const gchar *formula, const GtNamed *named)
{
  GTensor *output = NULL;

  gt_compute_all (call, formula, named, &output);
  return output;
}

gboolean
gt_compute_into (GtCall *call, const gchar *formula, const GtNamed *named, GTensor *const *targets)
{
  g_auto (Prepared) self = { 0 };

  if (!prepare (call, &self, formula, named))
    return FALSE;
  for (guint i = 0; i < self.typed->outputs->len; i++)
    if (gt_check_writable (call, targets[i]))
      gt_check_device (call, targets[0]->device, targets[i]);
  for (guint i = 0; i < self.typed->n_inputs; i++)
    if (gt_check_device (call, targets[0]->device, self.inputs[i]))
      gt_check_untracked_source (call, self.inputs[i]);
  if (call->failed || !gt_run_graph_into (call, self.typed, self.inputs, targets, TRUE))
    return FALSE;
  for (guint i = 0; i < self.typed->outputs->len; i++)
    gt_note_write (targets[i]);
  return TRUE;
}
