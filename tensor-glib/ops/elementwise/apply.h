#pragma once

#include "core/declaration.h"
#include "ops/data/literal.h"

/* Runs a row of the operation table. @output may be NULL; either way a reference is returned. */
GTensor *gt_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output);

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

/* The whole body of an operation's public function. */
#define GT_APPLY(name, ...)                                                                        \
  __extension__({                                                                                  \
    extern const GtDeclaration gt_##name##_declaration;                                            \
    GTensor *gt_inputs[GT_MAX_ARITY] = { __VA_ARGS__ };                                            \
    gt_invoke (GT_CALL (#name, error), &gt_##name##_declaration,                                   \
               (GtArgument[]){ { gt_inputs[0] }, { gt_inputs[1] }, { gt_inputs[2] } })             \
        .tensor;                                                                                   \
  })

/* The type that usable tensors promote to. */
GtType gt_result_type (GTensor *const *tensors, gsize n_tensors);
