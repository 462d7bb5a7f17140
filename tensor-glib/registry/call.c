/* Runs an operation that is given by its name. */

#include "core/operation.h"
#include "ops/elementwise/apply.h"
#include "registry/registry.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-call.h>
#include <tensor-glib/gtensor-create.h>

/**
 * SECTION:gtensor-call
 * @title: Calling by name
 * @short_description: Operations chosen at run time, or into an existing tensor
 *
 * |[<!-- language="C" -->
 * // a += b
 * g_autoptr (GTensor) same = gtensor_call ("add", (GTensor *[]){ a, b }, 2, a, &error);
 * ]|
 */

gboolean
gt_can_call_by_name (const GtDeclaration *declaration, gsize *least, gsize *most)
{
  *least = *most = 0;
  for (const GtParameter *each = declaration->parameters; each->kind != GT_KIND_none; each++)
    if (each->kind == GT_KIND_tensor)
      {
        ++*most;
        *least = each->has_default ? *least : *most;
      }
    else if (!each->has_default || each->kind == GT_KIND_result)
      return FALSE;
  return declaration->gives == GT_KIND_tensor;
}

static const GtDeclaration *
find_declaration (GtCall *call, const gchar *name)
{
  for (const GtDeclaration *const *each = gt_declarations; *each != NULL; each++)
    if (g_str_equal (name, (*each)->name))
      return *each;
  return gt_fail_null (call, INVALID_ARGUMENT, "unknown operation '%s'", name);
}

static gboolean
check_inputs (GtCall *call, GTensor *const *inputs, gsize n_inputs, gsize least, gsize most)
{
  if (n_inputs >= least && n_inputs <= most)
    return gt_check_no_nulls (call, inputs, n_inputs);
  if (least == most)
    return gt_fail (call, INVALID_ARGUMENT, "takes %d operands, not %" G_GSIZE_FORMAT, (gint) most,
                    n_inputs);
  return gt_fail (call, INVALID_ARGUMENT, "takes %d to %d operands, not %" G_GSIZE_FORMAT,
                  (gint) least, (gint) most, n_inputs);
}

static GTensor *
call_declared (GtCall *call, const gchar *name, GTensor *const *inputs, gsize n_inputs)
{
  const GtDeclaration *declaration = find_declaration (call, name);
  GtArgument arguments[GT_MAX_PARAMETERS];
  gsize least, most;

  if (declaration == NULL)
    return NULL;
  if (!gt_can_call_by_name (declaration, &least, &most))
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "'%s' needs more than tensors, or doesn't give just one; use its function",
                         name);
  call->name = declaration->name;
  if (!check_inputs (call, inputs, n_inputs, least, most))
    return NULL;
  declaration->set_defaults (arguments);
  for (gsize i = 0, n_given = 0; n_given < n_inputs; i++)
    if (declaration->parameters[i].kind == GT_KIND_tensor)
      arguments[i].tensor = inputs[n_given++];
  return gt_invoke (call, declaration, arguments).tensor;
}

/**
 * gtensor_call:
 * @name: the operation, named as its function is or as gtensor_operation_from_name() takes it
 * @inputs: (array length=n_inputs): its operands
 * @n_inputs: the length of @inputs
 * @output: (nullable) (attributes default=null): a mutable tensor to write the result to, or %NULL
 *   for a new one
 * @error: return location for a #GError, or %NULL
 *
 * Runs an elementwise operation, or since 1.1 any other that gives one tensor and has a default for
 * every parameter that isn't a tensor, such as `matmul`, `sum` or `softmax`. The inputs fill its tensor
 * parameters in order, and those at the end that are optional may be left out.
 *
 * The result is broadcast to @output and converted to its type, which must not be of a lower kind: a
 * float can't go into an integer.
 *
 * @output may be an input, or overlap one in any way: the result is as if the inputs had been
 * copied first.
 *
 * Returns: (transfer full): the result, which is @output if that is given, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_call (
    const gchar *name, GTensor *const *inputs, gsize n_inputs, GTensor *output, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);
  GT_REQUIRE (gt_are_tensors (inputs, n_inputs), NULL);
  GT_REQUIRE (output == NULL || GTENSOR_IS_TENSOR (output), NULL);

  GtCall *call = GT_CALL ("call", error);
  g_autoptr (GTensor) result = NULL;
  GtOp op;

  /* An elementwise operation can write straight into the output. */
  if (gt_look_up_operation (name, &op))
    {
      call->name = gt_operations[op].name;
      return GT_GIVE (
          check_inputs (call, inputs, n_inputs, gt_operations[op].arity, gt_operations[op].arity)
              ? gt_apply (output != NULL ? gt_commit (call) : call, op, inputs, output)
              : NULL);
    }
  result = call_declared (call, name, inputs, n_inputs);
  if (result == NULL || output == NULL)
    return GT_GIVE (g_steal_pointer (&result));
  return GT_GIVE (gt_store_result (gt_commit (call), result, output));
}

/**
 * gtensor_operation_call_with_number:
 * @self: an operation of two operands
 * @tensor: the first operand
 * @number: the second, which is taken as gtensor_literal_number() takes it
 * @error: return location for a #GError, or %NULL
 *
 * Applies the operation to a tensor and a number. This is for bindings, in which wrapping the
 * literal would cost as much as the rest of a small call.
 *
 * Returns: (transfer full): the result, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_operation_call_with_number (GTensorOperation *self,
                                    GTensor *tensor,
                                    gdouble number,
                                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPERATION (self), NULL);
  GT_REQUIRE (GTENSOR_IS_TENSOR (tensor), NULL);

  GtOp op = gt_operation_get_op (self);
  GtCall *call = GT_CALL (gt_operations[op].name, error);
  g_autoptr (GTensor) literal = gtensor_literal_number (number);
  GTensor *inputs[GT_MAX_ARITY] = { tensor, literal };

  return GT_GIVE (check_inputs (call, inputs, 2, gt_operations[op].arity, gt_operations[op].arity)
                      ? gt_apply (call, op, inputs, NULL)
                      : NULL);
}
