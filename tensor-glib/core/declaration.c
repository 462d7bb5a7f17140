/* The one path of every declared operation: check the arguments, run the definition, record the rule. */

#include "core/declaration.h"

#include "runtime/arguments.h"

#include <string.h>

/* Checks one argument by its kind. What a user may have got wrong fails the call. FALSE means that
 * the argument is no value of its kind at all, which is a bug in the calling program. @first is the
 * first tensor, or NULL before that is met. */
static inline gboolean
check_argument (GtCall *call,
                const GtParameter *parameter,
                GtArgument *argument,
                const GTensor *first)
{
  GtAxes listed = 0;

  if (parameter->is_nullable && argument->object == NULL)
    return TRUE;
  switch (parameter->kind)
    {
    case GT_KIND_tensor:
      if (!GTENSOR_IS_TENSOR (argument->tensor))
        return FALSE;
      gt_check_usable (call, argument->tensor);
      return TRUE;
    case GT_KIND_tensors:
      if (!gt_are_tensors (argument->tensors.items, argument->tensors.length))
        return FALSE;
      gt_check_no_nulls (call, argument->tensors.items, argument->tensors.length);
      return TRUE;
    case GT_KIND_axis:
      if (first != NULL)
        gt_check_axis (call, &argument->axis, first->array.rank);
      return TRUE;
    case GT_KIND_axis_set:
      if (argument->axis_set.items == NULL)
        return argument->axis_set.length == 0;
      if (first != NULL)
        gt_check_axes (call, argument->axis_set.items, argument->axis_set.length, first->array.rank,
                       &listed);
      argument->axis_set.mask |= listed;
      return TRUE;
    case GT_KIND_axis_list:
    case GT_KIND_integers:
    case GT_KIND_numbers:
    case GT_KIND_names:
      /* Every kind of list starts with the same two members. */
      return argument->integers.items != NULL || argument->integers.length == 0;
    case GT_KIND_flag:
      argument->flag = argument->flag != FALSE;
      return TRUE;
    case GT_KIND_data_type:
      return GTENSOR_IS_DATA_TYPE (argument->data_type);
    case GT_KIND_device:
      if (!GTENSOR_IS_DEVICE (argument->device))
        return FALSE;
      argument->device = gt_device_of (argument->device);
      return TRUE;
    case GT_KIND_scalar:
    case GT_KIND_text:
    case GT_KIND_object:
      return argument->object != NULL;
    default:
      return TRUE;
    }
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
G_NO_INLINE static GtArgument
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

/* Every small call comes through here, so the arguments are walked once unless the call fails. */
GtArgument
gt_invoke (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments)
{
  const GtParameter *parameters = declaration->parameters;
  const GTensor *first = NULL;
  gboolean has_record = FALSE;
  GtArgument given;

  for (gsize i = 0; parameters[i].kind != GT_KIND_none; i++)
    if (parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      *arguments[i].result = NULL;
    else if (G_UNLIKELY (call->failed))
      continue;
    else if (G_UNLIKELY (!check_argument (call, &parameters[i], &arguments[i], first)))
      {
        g_critical ("gtensor_%s: the argument '%s' is invalid", call->name, parameters[i].name);
        call->failed = TRUE;
      }
    else if (parameters[i].kind == GT_KIND_tensor && arguments[i].tensor != NULL)
      {
        first = first != NULL ? first : arguments[i].tensor;
        has_record |= arguments[i].tensor->record != NULL;
      }
  if (call->failed)
    return (GtArgument){ NULL };

  given = has_record && declaration->gradient.backward != NULL && !gt_is_paused
              ? define_with_rule (call, declaration, arguments)
              : declaration->define (call, &(GtInvocation){ declaration, arguments });
  if (G_LIKELY (!call->failed))
    return given;

  /* A definition need not tidy up its results after a step has failed. */
  for (gsize i = 0; parameters[i].kind != GT_KIND_none; i++)
    if (parameters[i].kind == GT_KIND_result && arguments[i].result != NULL)
      g_clear_object (arguments[i].result);
  if (declaration->gives == GT_KIND_tensor)
    g_clear_object (&given.tensor);
  return given;
}
