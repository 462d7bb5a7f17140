/* The one path of every elementwise operation: promote, broadcast, allocate, call the back end.
 *
 * For example, gtensor_add() of an f32 matrix and the literal 2 comes to gt_apply(). The type rules make
 * both operands f32, and broadcasting gives the result the matrix's shape. The result is allocated in the
 * matrix's memory order, and filled by a "map" job. If the matrix requires a gradient, the sum is then
 * recorded, with the derivative from its row in core/operations.def. */

#include "ops/elementwise/apply.h"

#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/evaluate/eager-gradients.h"

#include <tensor-glib/gtensor-call.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
GtType
gt_result_type (GTensor *const *tensors, gsize n_tensors)
{
  g_autofree GtOperand *operands = g_new (GtOperand, n_tensors);

  for (gsize i = 0; i < n_tensors; i++)
    operands[i] = gt_describe (tensors[i]);
  return gt_common_type (operands, n_tensors);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* Runs the "map" job. A literal is converted here and passed as host memory, so it suits any device. */
static gboolean
run (GtCall *call,
     GtOp op,
     const GtSignature *signature,
     GTensor *const *inputs,
     const GtOperand *operands,
     GTensor *output)
{
  GtElement elements[GT_MAX_ARITY];
  GtStorage storages[GT_MAX_ARITY];
  GtArray arrays[GT_MAX_ARITY];
  GtSignature unrounded = *signature;

  unrounded.result = gt_unrounded_type (op, signature);
  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the callers check this many inputs. */
      arrays[i] = inputs[i]->array;
      if (!operands[i].is_literal)
        continue;
      gt_scalar_store (&operands[i].scalar, signature->operands[i], &elements[i]);
      storages[i] = (GtStorage){ .data = (gchar *) &elements[i] };
      arrays[i] = (GtArray){ .storage = &storages[i], .type = signature->operands[i] };
    }
  return gt_run_map (call, gt_backend (output), (GtMapParameters){ op, &unrounded }, &output->array,
                     arrays);
}

/* The same for a tensor that the user has, which may overlap the inputs. */
static gboolean
run_into (GtCall *call,
          GtOp op,
          const GtSignature *signature,
          GTensor *const *inputs,
          const GtOperand *operands,
          GTensor *output)
{
  GTensor *safe[GT_MAX_ARITY] = { NULL };
  gint arity = gt_operations[op].arity;

  for (gint i = 0; i < arity; i++)
    safe[i] = gt_unalias (call, inputs[i], output, TRUE);
  if (!call->failed && run (call, op, signature, safe, operands, output))
    gt_note_write (output);
  for (gint i = 0; i < arity; i++)
    g_clear_object (&safe[i]);
  return !call->failed;
}

static gboolean
check_output (GtCall *call, GTensor *output, GtType type, const GtLayout *layout)
{
  if (!gt_kind_fits (type, output->array.type))
    return gt_fail (call, TYPE, "can't store a result of type %s in a tensor of %s",
                    gt_type_name (type), gt_type_name (output->array.type));
  return gt_check_broadcasts_to (call, gt_layout_dimensions (layout),
                                 gt_tensor_dimensions (output));
}

GTensor *
gt_store_result (GtCall *call, GTensor *result, GTensor *output)
{
  GtLayout layout;

  gt_layout_init_tensor (&layout, result, 0);
  return check_output (call, output, result->array.type, &layout)
                 && gt_assign (call, output, result)
             ? g_object_ref (output)
             : NULL;
}

/* Integer literals are combined exactly, as Python's integers are, and the result is a literal again. */
static GTensor *
apply_exactly (GtCall *call, GtOp op, const GtOperand *operands, GTensor *output)
{
  g_autoptr (GTensor) result = NULL;
  GtExact exact;

  if (!gt_compute_exactly (call, op, operands, &exact))
    return NULL;
  result = gt_literal_exact (&exact);
  return output != NULL ? gt_store_result (call, result, output) : g_steal_pointer (&result);
}

GTensor *
gt_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output)
{
  gint arity = gt_operations[op].arity;
  GtOperand operands[GT_MAX_ARITY];
  GtDimensions dimensions[GT_MAX_ARITY];
  g_autoptr (GTensor) result = NULL;
  gboolean is_literal = TRUE;
  GTensorDevice *device;
  GtSignature signature;
  GtLayout layout;

  g_assert (arity > 0);
  if (!gt_check_all_usable (call, inputs, arity))
    return NULL;
  for (gint i = 0; i < arity; i++)
    {
      operands[i] = gt_describe (inputs[i]);
      dimensions[i] = gt_tensor_dimensions (inputs[i]);
      is_literal &= inputs[i]->is_literal;
      if (output != NULL && gt_check_writable (call, output)
          && gt_check_device (call, output->device, inputs[i]))
        gt_check_untracked_source (call, inputs[i]);
    }
  if (is_literal && !call->failed && gt_is_exact (op, operands))
    return apply_exactly (call, op, operands, output);
  device = output != NULL ? output->device : gt_common_device (call, inputs, arity);
  if (call->failed || !gt_resolve_signature (call, op, operands, &signature)
      || !gt_broadcast (call, dimensions, arity, &layout)
      || (output != NULL && !check_output (call, output, signature.result, &layout)))
    return NULL;
  if (output != NULL && output->array.type == signature.result)
    return run_into (call, op, &signature, inputs, operands, output) ? g_object_ref (output) : NULL;

  gt_layout_follow (&layout, inputs, arity);
  result = gt_tensor_allocate (call, device, signature.result, &layout, FALSE);
  if (result == NULL || !run (call, op, &signature, inputs, operands, result))
    return NULL;
  if (output != NULL)
    return gt_assign (call, output, result) ? g_object_ref (output) : NULL;

  if (is_literal)
    gt_tensor_make_literal (result);
  if (gt_any_tracked (inputs, arity))
    gt_record_apply (call, op, inputs, result);
  return gt_finish (call, g_steal_pointer (&result));
}

GTensor *
gt_with_value (GtCall *call, GtOp op, GTensor *a, GTensorScalar value)
{
  g_autoptr (GTensor) literal = gt_literal (value);

  return gt_binary (call, op, a, literal);
}

/**
 * gtensor_result_type:
 * @tensors: (array length=n_tensors): one or more tensors or literals
 * @n_tensors: the length of @tensors
 * @error: return location for a #GError, or %NULL
 *
 * Gives the type in which gtensor_add() would combine some operands. Unlike
 * gtensor_data_type_promote(), it knows that a literal yields to a tensor.
 *
 * Returns: (transfer none): the shared instance of the type, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_result_type (GTensor *const *tensors, gsize n_tensors, GError **error)
{
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), NULL);

  GtCall *call = GT_CALL ("result_type", error);

  if (n_tensors == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "there are no tensors");
  return gt_check_all_usable (call, tensors, n_tensors)
             ? gt_type_object (gt_result_type (tensors, n_tensors))
             : NULL;
}
