/* A schedule as text for people. */

#include "core/decimal.h"
#include "ir/schedule.h"
#include "ir/vocabulary.h"

typedef struct
{
  GString *text;
  const GtSchedule *schedule;
  const GtTypedGraph *typed;
  const gchar *const *input_names;
} Explainer;

static void
append_buffer (const Explainer *self, guint buffer)
{
  if (buffer < self->typed->n_inputs)
    g_string_append (self->text, self->input_names[buffer]);
  else if (buffer < self->schedule->first_temporary)
    g_string_append_printf (self->text, "output %u", buffer - self->typed->n_inputs);
  else
    g_string_append_printf (self->text, "temporary %u", buffer - self->schedule->first_temporary);
}

static void
append_step (const Explainer *self, const GtPass *pass, guint index, guint *n_reads)
{
  const GtStep *step = gt_pass_step (pass, index);
  const GtValue *value = step->value;

  g_string_append_printf (self->text, "  v%u: %s = ", index, gt_type_name (value->type));
  if (step->is_read)
    append_buffer (self, g_array_index (pass->reads, GtAccess, (*n_reads)++).buffer);
  else if (value->kind == GT_VALUE_CONSTANT)
    gt_append_value (self->text,
                     (GTensorScalar[]){ gt_scalar_load (value->type, &value->constant) });
  else
    g_string_append (self->text,
                     value->kind == GT_VALUE_CAST ? "astype" : gt_operations[value->code].name);
  for (gint i = 0; i < step->n_operands; i++)
    g_string_append_printf (self->text, "%sv%u%s", i > 0 ? ", " : "(", step->operands[i],
                            i == step->n_operands - 1 ? ")" : "");
  g_string_append_c (self->text, '\n');
}

static void
append_write (const Explainer *self, const GtPass *pass, const GtAccess *write)
{
  const GtTemporary *temporary = gt_schedule_temporary (self->schedule, write->buffer);
  gint64 axes[GT_MAX_RANK];
  gsize n_axes = 0;

  g_string_append (self->text, "  ");
  append_buffer (self, write->buffer);
  if (temporary != NULL && temporary->slot < 0)
    g_string_append_printf (
        self->text, " of shape %s",
        GT_LIST (temporary->value->shape->lengths, temporary->value->shape->rank));
  if (pass->reduction == NULL)
    {
      g_string_append_printf (self->text, " = v%u\n", write->step);
      return;
    }
  for (gint axis = 0; axis < pass->shape->rank; axis++)
    if (pass->reduction->axes & GT_AXIS (axis))
      axes[n_axes++] = axis;
  g_string_append_printf (self->text, " = %s(v%u, axis=%s)\n",
                          gt_reduction_name (pass->reduction->code), write->step,
                          GT_LIST (axes, n_axes));
}

gchar *
gt_schedule_explain (const GtSchedule *schedule,
                     const GtTypedGraph *typed,
                     const gchar *const *input_names)
{
  Explainer self = { g_string_new (NULL), schedule, typed, input_names };

  for (guint index = 0; index < schedule->passes->len; index++)
    {
      const GtPass *pass = gt_schedule_pass (schedule, index);
      guint n_reads = 0;

      if (index == schedule->first_band_pass)
        g_string_append (self.text, "a few rows at a time, in cache:\n");
      g_string_append_printf (self.text, "loop over %s\n",
                              GT_LIST (pass->shape->lengths, pass->shape->rank));
      for (guint step = 0; step < pass->steps->len; step++)
        append_step (&self, pass, step, &n_reads);
      for (guint i = 0; i < pass->writes->len; i++)
        append_write (&self, pass, gt_pass_access (pass, i));
    }
  return g_string_free (self.text, FALSE);
}
