#pragma once

/* The rule of types that the operations on curves share. */

#include "core/reduction.h"
#include "ops/elementwise/apply.h"

/* Promotes the inexact @type with that of @other, which may be NULL. Integers and real literals leave
 * it as it is. */
static inline GtType
gt_promote_with (GtType type, const GTensor *other)
{
  if (other == NULL)
    return type;
  return gt_common_type ((GtOperand[]){ { .scalar = { .type = type } }, gt_describe (other) }, 2);
}
