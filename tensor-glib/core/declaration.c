/* The one path of every declared operation: check the arguments, run the definition, record the rule. */

#include "core/declaration.h"

#include "runtime/arguments.h"

#include <string.h>

/* Whether @argument is a value of its kind at all. If not, the calling program has a bug. */
static gboolean
is_well_formed (const GtParameter *parameter, const GtArgument *argument)
{
  gboolean is_absent = argument->object == NULL && parameter->has_default;

  switch (parameter->kind)
    {
    case GT_KIND_tensor:
      return is_absent || GTENSOR_IS_TENSOR (argument->tensor);
    case GT_KIND_tensors:
      return gt_are_tensors (argument->tensors.items, argument->tensors.length);
    case GT_KIND_data_type:
      return is_absent || GTENSOR_IS_DATA_TYPE (argument->data_type);
    case GT_KIND_device:
      return is_absent || GTENSOR_IS_DEVICE (argument->device);
    case GT_KIND_scalar:
    case GT_KIND_text:
    case GT_KIND_object:
      return is_absent || argument->object != NULL;
    case GT_KIND_axis_set:
    case GT_KIND_axis_list:
    case GT_KIND_integers:
    case GT_KIND_numbers:
    case GT_KIND_names:
      /* Every kind of list starts with the same two members. */
      return argument->integers.items != NULL || argument->integers.length == 0;
    default:
      return TRUE;
    }
}

/* Checks what a user may have got wrong. @first is the first tensor, or NULL before that is met. */
static void
check_argument (GtCall *call, GtArgumentKind kind, GtArgument *argument, GTensor **first)
{
  GtAxes listed = 0;

  if (kind == GT_KIND_tensor && argument->tensor != NULL)
    {
      gt_check_usable (call, argument->tensor);
      *first = *first != NULL ? *first : argument->tensor;
    }
  else if (kind == GT_KIND_tensors)
    gt_check_no_nulls (call, argument->tensors.items, argument->tensors.length);
  else if (kind == GT_KIND_axis && *first != NULL)
    gt_check_axis (call, &argument->axis, (*first)->array.rank);
  else if (kind == GT_KIND_axis_set && *first != NULL
           && gt_check_axes (call, argument->axis_set.items, argument->axis_set.length,
                             (*first)->array.rank, &listed))
    argument->axis_set.mask |= listed;
  else if (kind == GT_KIND_flag)
    argument->flag = argument->flag != FALSE;
}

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
static GtArgument
define_with_rule (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments)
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

GtArgument
gt_invoke (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments)
{
  const GtParameter *parameters = declaration->parameters;
  gboolean is_tracked = FALSE;
  GtArgument given = { NULL };
  GTensor *first = NULL;

  for (gint i = 0; parameters[i].kind != GT_KIND_none; i++)
    if (parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      *arguments[i].result = NULL;
    else if (!call->failed && G_UNLIKELY (!is_well_formed (&parameters[i], &arguments[i])))
      {
        g_critical ("gtensor_%s: the argument '%s' is invalid", call->name, parameters[i].name);
        call->failed = TRUE;
      }
  for (gint i = 0; parameters[i].kind != GT_KIND_none && !call->failed; i++)
    {
      check_argument (call, parameters[i].kind, &arguments[i], &first);
      is_tracked |= parameters[i].kind == GT_KIND_tensor && gt_is_tracked (arguments[i].tensor);
    }
  if (call->failed)
    return given;

  given = is_tracked && declaration->gradient.backward != NULL
              ? define_with_rule (call, declaration, arguments)
              : declaration->define (call, &(GtInvocation){ declaration, arguments });

  /* A definition need not tidy up its results after a step has failed. */
  for (gint i = 0; call->failed && parameters[i].kind != GT_KIND_none; i++)
    if (parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      g_clear_object (arguments[i].result);
  if (call->failed && declaration->gives == GT_KIND_tensor)
    g_clear_object (&given.tensor);
  return given;
}
