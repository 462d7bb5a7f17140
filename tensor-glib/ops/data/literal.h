#pragma once

/* Making literals, and describing any tensor to the type rules of core/promotion.h. */

#include "core/exact.h"
#include "ops/data/element.h"

GTensor *gt_literal (GTensorScalar value);
GTensor *gt_literal_exact (const GtExact *value);

GtOperand gt_describe_literal (const GTensor *self);

/* What the type rules know of a usable tensor. It is valid for as long as the tensor is. */
static inline GtOperand
gt_describe (const GTensor *tensor)
{
  if (tensor->is_literal)
    return gt_describe_literal (tensor);
  return (GtOperand){ .scalar = { .type = tensor->array.type } };
}
