/* The parts of a call to a declared operation that core/invoke.h leaves out of line: recording a
 * declaration's rule, tidying up after a failure, and calls through a pointer to the declaration. */

#include "core/declaration.h"

#include <string.h>

static gboolean
has_word (const gchar *words, const gchar *word)
{
  gsize length = strlen (word);

  for (const gchar *at = words; at != NULL && (at = strstr (at, word)) != NULL; at += length)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
      return TRUE;
  return FALSE;
}

/* The tensors of an operation whose declaration has a rule. */
typedef struct
{
  GTensor *inputs[GT_MAX_PARAMETERS];
  const gchar *names[GT_MAX_PARAMETERS];
  gsize n_inputs;
  GTensor *outputs[GT_MAX_PARAMETERS + 1];
  gsize n_outputs;
} Operands;

static gboolean
is_read (const GtDeclaration *declaration, const Operands *operands, const gchar *name)
{
  for (gsize i = 0; i < operands->n_inputs; i++)
    if (gt_is_tracked (operands->inputs[i]) && has_word (declaration->reads[i], name))
      return TRUE;
  return FALSE;
}

/* The rule may need results that the caller doesn't want, so the definition is asked for all. */
GtArgument
gt_define_with_rule (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments)
{
  const GtParameter *parameters = declaration->parameters;
  GtArgument own[GT_MAX_PARAMETERS];
  Operands all = { .n_outputs = 1 };
  GtRecord *record;
  gsize n = 0;

  for (; parameters[n].kind != GT_KIND_none; n++)
    {
      own[n] = arguments[n];
      if (parameters[n].kind == GT_KIND_result)
        own[n].result = &all.outputs[all.n_outputs++];
      else if (parameters[n].kind == GT_KIND_tensor)
        {
          all.names[all.n_inputs] = parameters[n].name;
          all.inputs[all.n_inputs++] = arguments[n].tensor;
        }
    }
  all.outputs[0] =
      GT_UNRECORDED (declaration->define (call, &(GtInvocation){ declaration, own })).tensor;

  record = gt_record (call, &declaration->gradient, all.inputs, all.n_inputs, all.outputs,
                      all.n_outputs);
  gt_record_copy_data (record, arguments, n * sizeof *arguments);
  for (gsize i = 0; i < all.n_inputs; i++)
    gt_record_save (record, is_read (declaration, &all, all.names[i]) ? all.inputs[i] : NULL);
  for (gsize i = 0; i < all.n_outputs; i++)
    gt_record_save (record, is_read (declaration, &all, "out") ? all.outputs[i] : NULL);

  for (gsize i = 0; i < n; i++)
    if (parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      *arguments[i].result = *own[i].result;
    else if (parameters[i].kind == GT_KIND_result)
      g_clear_object (own[i].result);
  return (GtArgument){ .tensor = all.outputs[0] };
}

void
gt_report_invalid_argument (GtCall *call, const GtParameter *parameter)
{
  g_critical ("gtensor_%s: the argument '%s' is invalid", call->name, parameter->name);
  call->failed = TRUE;
}

GtArgument
gt_discard_results (const GtDeclaration *declaration, const GtArgument *arguments, GtArgument given)
{
  for (gsize i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    if (declaration->parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      g_clear_object (arguments[i].result);
  if (declaration->gives == GT_KIND_tensor)
    g_clear_object (&given.tensor);
  return given;
}

GtArgument
gt_invoke (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments)
{
  GtTensorsSeen seen = { NULL, FALSE };

  for (gsize i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    gt_take_argument (call, &declaration->parameters[i], &arguments[i], &seen);
  return gt_run_definition (call, declaration, arguments, &seen);
}

GtArgument
gt_invoke_in_scope (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments)
{
  GtRefScope *scope = gt_ref_scope_at (call->error);
  GtArgument given = gt_invoke (call, declaration, arguments);

  for (gsize i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    if (declaration->parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      gt_give_tensor (scope, *arguments[i].result);
  if (declaration->gives == GT_KIND_tensor)
    gt_give_tensor (scope, given.tensor);
  else if (declaration->gives == GT_KIND_list)
    gt_give_list (scope, given.list);
  return given;
}
