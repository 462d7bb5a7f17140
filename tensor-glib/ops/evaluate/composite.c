/* Runs a composite operation, by a back end's kernel or by its formula, and records its derivatives. */

#include "ops/evaluate/composite.h"

#include "core/reduction.h"
#include "ir/text.h"
#include "ops/data/allocate.h"
#include "ops/evaluate/run-graph.h"

#define MAX_NAMES 24

/* All that the formulas of one call may name. It is also the data of the call's record. There, only the
 * names that a derivative reads have a tensor, which stands for the next of the saved ones. */
typedef struct
{
  const GtDeclaration *declaration;
  GtType type;
  gint n_named;
  GtNamed named[MAX_NAMES];
} Bindings;

static inline void
bind (Bindings *self, GtNamed named)
{
  g_assert (self->n_named + 1 < MAX_NAMES);
  self->named[self->n_named++] = named;
  self->named[self->n_named] = (GtNamed){ 0 };
}

static inline void
bind_tensor (Bindings *self, const gchar *name, GTensor *tensor)
{
  GtType type = tensor->array.type;

  bind (self, GT_CONVERTED (name, tensor,
                            gt_type_is (type, GT_FLOAT) ? gt_type_arithmetic (self->type) : type));
}

/* @rank is that of the first tensor. */
static void
bind_parameters (Bindings *self, const GtArgument *argument, gint rank)
{
  for (const GtParameter *each = self->declaration->parameters; each->kind != GT_KIND_none;
       each++, argument++)
    if (each->kind == GT_KIND_tensor && argument->tensor != NULL)
      bind_tensor (self, each->name, argument->tensor);
    else if (each->kind == GT_KIND_number)
      bind (self, GT_NUMBER (each->name, argument->number));
    else if (each->kind == GT_KIND_flag)
      bind (self, GT_FLAG (each->name, argument->flag));
    else if (each->kind == GT_KIND_axis)
      bind (self, GT_AXES (each->name, GT_AXIS (argument->axis)));
    else if (each->kind == GT_KIND_axis_set)
      bind (self, GT_AXES (each->name, argument->axis_set.mask & GT_FIRST_AXES (rank)));
  bind (self, GT_TYPE (GT_OUTPUT_TYPE, self->type));
  bind (self, GT_TYPE ("wide", gt_type_arithmetic (self->type)));
  bind (self, GT_FLAG ("is_f64", self->type == GT_F64));
}

static void
backward_composite (const GtBackward *step)
{
  const Bindings *recorded = step->record->data;
  Bindings self = { recorded->declaration, .type = recorded->type };
  GtDimensions whole = gt_tensor_dimensions (step->gradients[0]);

  for (gint i = 0, n_saved = 0; i < recorded->n_named; i++)
    {
      bind (&self, recorded->named[i]);
      if (self.named[i].tensor != NULL)
        self.named[i].tensor = step->saved[n_saved++];
    }
  bind_tensor (&self, "g", step->gradients[0]);
  bind (&self, GT_REDUCTION ("unbroadcast", GT_REDUCE_SUM, 0, TRUE));
  for (guint i = 0; i < step->record->n_inputs; i++)
    if (step->wanted[i])
      {
        GtDimensions input = gt_form_dimensions (gt_record_input (step->record, i));

        /* A loss has fewer axes than its inputs, and nothing to sum. */
        self.named[self.n_named - 1].axes =
            input.rank <= whole.rank ? gt_broadcast_axes (input, whole) : 0;
        step->results[i] = gt_compute (step->call, self.declaration->derivatives[i], self.named);
      }
}

static const GtRule composite_rule = { backward_composite, FALSE };

/* Saves only the tensors that the derivatives of tracked inputs read. */
static void
record_composite (GtCall *call, Bindings *self, GTensor *const *tensors, GTensor *result)
{
  const gchar *const *derivatives = self->declaration->derivatives;
  gboolean is_read[MAX_NAMES] = { FALSE };
  GtRecord *record;
  gsize n_inputs = 0;

  bind_tensor (self, "out", result);
  for (; derivatives[n_inputs] != NULL; n_inputs++)
    {
      g_autoptr (GtGraph) graph =
          gt_is_tracked (tensors[n_inputs]) ? gt_parse_formula (call, derivatives[n_inputs]) : NULL;

      for (guint i = 0; graph != NULL && i < graph->inputs->len; i++)
        is_read[gt_find_named (self->named, ((GtNode *) graph->inputs->pdata[i])->name)] = TRUE;
    }
  record = gt_record (call, &composite_rule, tensors, n_inputs, &result, 1);
  for (gint i = 0; i < self->n_named; i++)
    if (is_read[i] && self->named[i].tensor != NULL)
      gt_record_save (record, self->named[i].tensor);
    else
      self->named[i].tensor = NULL;
  gt_record_copy_data (record, self, offsetof (Bindings, named) + self->n_named * sizeof (GtNamed));
}

GTensor *
gt_run_composite (GtCall *call, const GtInvocation *invocation, GtType type, const GtNamed *extras)
{
  const GtDeclaration *declaration = invocation->declaration;
  gboolean has_derivatives = declaration->derivatives[0] != NULL;
  /* Whether to allocate a result like the first tensor, and offer the job before the formula is checked.
   * Kernels for f64 are rare, and a declined offer of this kind wastes the allocation. */
  gboolean is_like_first = declaration->keeps_shape && has_derivatives && type != GT_F64;
  GTensor *tensors[GT_MAX_PARAMETERS] = { NULL };
  GtArray arrays[GT_MAX_PARAMETERS];
  GtJob job = { declaration->name, NULL, arrays, invocation->arguments };
  GTensor *first = invocation->arguments[0].tensor;
  GTensor *result = NULL;
  gsize n_tensors = 0;
  Bindings self;

  g_assert (first != NULL);
  for (gint i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    if (declaration->parameters[i].kind == GT_KIND_tensor)
      {
        GTensor *tensor = tensors[n_tensors] = invocation->arguments[i].tensor;

        if (n_tensors > 0 && tensor != NULL
            && (tensor->names != NULL || tensor->device != first->device))
          is_like_first = FALSE;
        arrays[n_tensors++] = tensor != NULL ? tensor->array : GT_NO_ARRAY;
      }
  if (is_like_first && (result = gt_allocate_like (call, first, type)) != NULL
      && !gt_offer_job (call, job, result))
    g_clear_object (&result);
  if (call->failed || (result != NULL && !gt_any_tracked (tensors, n_tensors)))
    return gt_finish (call, result);

  self.declaration = declaration;
  self.type = type;
  self.n_named = 0;
  bind_parameters (&self, invocation->arguments, first->array.rank);
  for (; extras->name != NULL; extras++)
    bind (&self, *extras);
  if (!has_derivatives)
    gt_compute_offering (call, declaration->formula, self.named, &result, &job);
  else if (result == NULL)
    GT_UNRECORDED (gt_compute_offering (call, declaration->formula, self.named, &result,
                                        is_like_first ? NULL : &job));
  if (has_derivatives && result != NULL && gt_any_tracked (tensors, n_tensors))
    record_composite (call, &self, tensors, result);
  return gt_finish (call, result);
}
