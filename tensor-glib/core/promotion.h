#pragma once

#include "core/operations.h"
#include "core/scalar.h"

/* What the type rules know of an operand. Only a literal's value counts. */
typedef struct
{
  gboolean is_literal;
  GTensorScalar scalar;
} GtOperand;

GtType gt_promote (GtType a, GtType b);
GtType gt_common_type (const GtOperand *operands, gsize n_operands);

/* The float that @type becomes when it must; an inexact type itself. */
GtType gt_type_inexact (GtType type);
GtType gt_type_complex (GtType type);

/* Whether a @from can be stored as a @to without going down from complex to float to integer
 * to bool. */
gboolean gt_kind_fits (GtType from, GtType to);

gboolean
gt_resolve_signature (GtCall *call, GtOp op, const GtOperand *operands, GtSignature *signature);
