#pragma once

/* Type promotion: which type an operation computes in, given its operands. Tensors decide, and a literal
 * (a plain number) only matters when it is of a higher kind. So an i8 tensor plus 1 is i8, an i8 tensor
 * plus 0.5 is f32, and an i8 tensor plus a ui8 tensor is i16. */

#include "core/big-integer.h"
#include "core/operations.h"

/* What the type rules know of an operand. Only a literal's value counts. */
typedef struct
{
  gboolean is_literal;
  GTensorScalar scalar;
  /* Set for an integer literal past 64 bits, whose scalar is then the nearest f64. */
  const GtBig *big;
  /* Set for a float literal from gtensor_literal_number(), and for those computed from one. */
  gboolean may_be_integer;
} GtOperand;

/* Whether @op takes no floats. */
static inline gboolean
gt_needs_integers (GtOp op)
{
  return (gt_operations[op].kinds & (GT_INTEGER | GT_FLOAT)) == GT_INTEGER;
}

/* Whether @operand is a whole number from gtensor_literal_number(), and @op takes only integers. */
gboolean gt_stands_for_integer (GtOp op, const GtOperand *operand);

/* Whether @value is too large or too small to keep its digits in an f32. */
gboolean gt_is_beyond_f32 (gdouble value);

/* Whether @literal becomes zero or infinite as a @type, when it was neither. */
gboolean gt_is_lost_in (GTensorScalar literal, GtType type);

/* Fails for an integer literal that @type can't hold. */
gboolean gt_check_literal_fits (GtCall *call, const GtOperand *operand, GtType type);

GtType gt_promote (GtType a, GtType b);
GtType gt_common_type (const GtOperand *operands, gsize n_operands);

/* The float type that an integer or bool is converted to for an operation such as sqrt. A float or complex
 * type stays as it is. */
GtType gt_type_inexact (GtType type);
GtType gt_type_complex (GtType type);

/* Whether a @from can be stored as a @to without going down from complex to float to integer
 * to bool. */
gboolean gt_kind_fits (GtType from, GtType to);

/* A literal may make an operation compute in a wider type than that of its result. The scalar of a big
 * integer may be replaced by one that gives the right result in that type. */
gboolean gt_resolve_signature (GtCall *call, GtOp op, GtOperand *operands, GtSignature *signature);

/* The type that the operation gives, before it is rounded to the result's. */
GtType gt_unrounded_type (GtOp op, const GtSignature *signature);
