#pragma once

/* The one path of every declared operation: check each argument, run the definition, record the rule.
 * Include core/declaration.h, which includes this file.
 *
 * These functions are always inlined, for the sake of small calls. In the invoke_NAME() that GT_DECLARE
 * makes, the declaration is a constant, so the compiler keeps only the checks that its parameters need,
 * and calls the definition directly. gt_invoke() takes the same steps for any declaration. */

#include "runtime/arguments.h"

/* What the checks have found out about the tensor arguments so far. */
typedef struct
{
  /* The tensor that axes refer to. */
  const GTensor *first;
  gboolean has_record;
} GtTensorsSeen;

/* Draws a critical, and fails the call with no GError, as a failed precondition does. */
void gt_report_invalid_argument (GtCall *call, const GtParameter *parameter);

/* Runs the definition unrecorded, and then records the declaration's rule. */
GtArgument
gt_define_with_rule (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments);

/* gt_invoke(), for a public call whose error is a GTensorRefScope, which is given the results. */
GtArgument
gt_invoke_in_scope (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments);

/* Frees what a failed definition gave, so that no definition need tidy up its results. */
GtArgument gt_discard_results (const GtDeclaration *declaration,
                               const GtArgument *arguments,
                               GtArgument given);

/* Checks one argument by its kind. What a user may have got wrong fails the call. FALSE means that
 * the argument is no value of its kind at all, which is a bug in the calling program. @first is the
 * first tensor, or NULL before that is met. */
G_ALWAYS_INLINE static inline gboolean
gt_check_argument (GtCall *call,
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

G_ALWAYS_INLINE static inline void
gt_take_argument (GtCall *call,
                  const GtParameter *parameter,
                  GtArgument *argument,
                  GtTensorsSeen *seen)
{
  if (parameter->kind == GT_KIND_result && argument->result != NULL)
    *argument->result = NULL;
  if (G_UNLIKELY (call->failed))
    return;
  if (G_UNLIKELY (!gt_check_argument (call, parameter, argument, seen->first)))
    gt_report_invalid_argument (call, parameter);
  else if (parameter->kind == GT_KIND_tensor && argument->tensor != NULL)
    {
      seen->first = seen->first != NULL ? seen->first : argument->tensor;
      seen->has_record |= argument->tensor->record != NULL;
    }
}

G_ALWAYS_INLINE static inline GtArgument
gt_run_definition (GtCall *call,
                   const GtDeclaration *declaration,
                   const GtArgument *arguments,
                   const GtTensorsSeen *seen)
{
  GtArgument given;

  if (G_UNLIKELY (call->failed))
    return (GtArgument){ NULL };
  given = declaration->gradient.backward != NULL && seen->has_record && !gt_is_paused
              ? gt_define_with_rule (call, declaration, arguments)
              : declaration->define (call, &(GtInvocation){ declaration, arguments });
  return G_LIKELY (!call->failed) ? given : gt_discard_results (declaration, arguments, given);
}
