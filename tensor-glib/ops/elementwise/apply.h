#pragma once

/* Elementwise operations, for other operations to build on. */

#include "core/declaration.h"
#include "ops/data/literal.h"

/* Runs a row of the operation table. @output may be NULL; either way a reference is returned. */
GTensor *gt_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output);

/* Writes the usable @result into @output, by the rules of gtensor_call(), and returns a reference to that. */
GTensor *gt_store_result (GtCall *call, GTensor *result, GTensor *output);

static inline GTensor *
gt_unary (GtCall *call, GtOp op, GTensor *a)
{
  return gt_apply (call, op, (GTensor *[GT_MAX_ARITY]){ a }, NULL);
}

static inline GTensor *
gt_binary (GtCall *call, GtOp op, GTensor *a, GTensor *b)
{
  return gt_apply (call, op, (GTensor *[GT_MAX_ARITY]){ a, b }, NULL);
}

static inline GTensor *
gt_ternary (GtCall *call, GtOp op, GTensor *a, GTensor *b, GTensor *c)
{
  return gt_apply (call, op, (GTensor *[GT_MAX_ARITY]){ a, b, c }, NULL);
}

/* With a literal for the second operand. */
GTensor *gt_with_value (GtCall *call, GtOp op, GTensor *a, GTensorScalar value);

/* Declares a row of the operation table, and defines its public function, gtensor_NAME(). The
 * parameters are listed as for GT_DECLARE, and all are tensors. */
/* clang-format off */
#define GT_DECLARE_ELEMENTWISE(op, list)                                                           \
  GT_DECLARE (op, list)                                                                            \
  {                                                                                                \
    GTensor *inputs[GT_MAX_ARITY] = { GT_EACH (GT_AS_OPERAND, list) };                             \
    return gt_apply (call, GT_OP_##op, inputs, NULL);                                              \
  }                                                                                                \
  GTensor *                                                                                        \
  gtensor_##op (GT_EACH (GT_AS_TENSOR, list) GError **error)                                       \
  {                                                                                                \
    return enter_##op (GT_CALL (#op, error) GT_EACH (GT_AS_NAME, list));                           \
  }
#define GT_AS_OPERAND(i, kind, name) name,
#define GT_AS_TENSOR(i, kind, name) GTensor *name,
/* clang-format on */

/* The type that usable tensors promote to. */
GtType gt_result_type (GTensor *const *tensors, gsize n_tensors);
