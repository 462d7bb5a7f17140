#include "core/operation.h"
#include "ops/elementwise/apply.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-call.h>

/**
 * SECTION:gtensor-call
 * @title: Calling by name
 * @short_description: Elementwise operations chosen at run time, or into an existing tensor
 *
 * |[<!-- language="C" -->
 * // a += b
 * g_autoptr (GTensor) same = gtensor_call ("add", (GTensor *[]){ a, b }, 2, a, &error);
 * ]|
 */

/**
 * gtensor_call:
 * @name: the operation, as gtensor_operation_from_name() takes it
 * @inputs: (array length=n_inputs): its operands
 * @n_inputs: the length of @inputs
 * @output: (nullable) (attributes default=null): a mutable tensor to write the result to, or %NULL
 *   for a new one
 * @error: return location for a #GError, or %NULL
 *
 * Runs an elementwise operation. The result is broadcast to @output and converted to its type,
 * which must not be of a lower kind: a float can't go into an integer.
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
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (gt_are_tensors (inputs, n_inputs), NULL);
  g_return_val_if_fail (output == NULL || GTENSOR_IS_TENSOR (output), NULL);

  GtCall *call = GT_CALL ("call", error);
  GtOp op;

  if (!gt_find_operation (call, name, &op))
    return NULL;
  call->name = gt_operations[op].name;
  if (n_inputs != (gsize) gt_operations[op].arity)
    return gt_fail_null (call, INVALID_ARGUMENT, "takes %d operands, not %" G_GSIZE_FORMAT,
                         gt_operations[op].arity, n_inputs);
  if (output != NULL)
    gt_commit (call);
  return gt_check_no_nulls (call, inputs, n_inputs) ? gt_apply (call, op, inputs, output) : NULL;
}
