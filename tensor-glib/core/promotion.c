#include "core/promotion.h"

/* Types of one tier mix by width; a lower tier yields to a higher one. */
static gint
tier (GtType type)
{
  return gt_type_is (type, GT_COMPLEX) ? 3 : gt_type_is (type, GT_FLOAT) ? 2 : type != GT_BOOL;
}

gboolean
gt_kind_fits (GtType from, GtType to)
{
  return tier (from) <= tier (to);
}

GtType
gt_type_inexact (GtType type)
{
  if (gt_type_is (type, GT_INEXACT))
    return type;
  return gt_type_size (type) <= 2 ? GT_F32 : GT_F64;
}

GtType
gt_type_complex (GtType type)
{
  return gt_type_real (gt_type_inexact (type)) == GT_F64 ? GT_C128 : GT_C64;
}

static GtType
promote_mixed_signs (GtType signed_type, GtType unsigned_type)
{
  static const GtType holder[] = { [GT_U8] = GT_I16, [GT_U16] = GT_I32, [GT_U32] = GT_I64 };

  return unsigned_type == GT_U64 ? GT_F64 : MAX (signed_type, holder[unsigned_type]);
}

GtType
gt_promote (GtType a, GtType b)
{
  GtType low = MIN (a, b);
  GtType high = MAX (a, b);

  if (gt_type_is (low, GT_SIGNED) && gt_type_is (high, GT_UNSIGNED))
    return promote_mixed_signs (low, high);
  if (low == GT_F16 && high == GT_BF16)
    return GT_F32;
  if (low == GT_F64 && high == GT_C64)
    return GT_C128;
  return high;
}

/* A literal changes the tensors' type only when it is of a higher tier. */
static GtType
admit_literal (GtType common, GtType literal)
{
  if (gt_kind_fits (literal, common))
    return common;
  if (gt_type_is (literal, GT_COMPLEX))
    return gt_type_complex (common);
  return gt_type_is (literal, GT_FLOAT) ? gt_type_inexact (common) : literal;
}

GtType
gt_common_type (const GtOperand *operands, gsize n_operands)
{
  /* Exact and inexact types are kept apart until the end, or the order of the operands would
   * matter: ui64 with i8 is f64, but both yield to an f32. */
  GtType exact = GT_BOOL;
  GtType inexact = GT_BOOL;
  GtType literal = GT_BOOL;
  gboolean has_tensor = FALSE;

  for (gsize i = 0; i < n_operands; i++)
    {
      const GTensorScalar *scalar = &operands[i].scalar;

      has_tensor |= !operands[i].is_literal;
      if (operands[i].is_literal)
        {
          gboolean is_small = scalar->type == GT_U64 && scalar->value.uint64 <= G_MAXINT64;

          literal = MAX (literal, is_small ? GT_I64 : scalar->type);
        }
      else if (gt_type_is (scalar->type, GT_INEXACT))
        inexact = gt_promote (inexact, scalar->type);
      else
        exact = gt_promote (exact, scalar->type);
    }
  return has_tensor ? admit_literal (inexact != GT_BOOL ? inexact : exact, literal) : literal;
}

/* Integers compare exactly even where their common type holds only one of them. */
static void
widen_comparison (const GtOperand *operands, GtSignature *signature)
{
  GtType common = signature->operands[0];
  gboolean fits = TRUE;

  for (gint i = 0; i < 2; i++)
    fits &= !operands[i].is_literal || gt_scalar_fits (&operands[i].scalar, common);

  if (gt_type_is (operands[0].scalar.type, GT_INTEGER)
      && gt_type_is (operands[1].scalar.type, GT_INTEGER))
    {
      for (gint i = 0; i < 2 && (!fits || common == GT_F64); i++)
        signature->operands[i] = gt_type_widest (operands[i].scalar.type);
    }
  else if (!fits)
    signature->operands[0] = signature->operands[1] = GT_F64;
}

gboolean
gt_resolve_signature (GtCall *call, GtOp op, const GtOperand *operands, GtSignature *signature)
{
  const GtOpInfo *info = &gt_operations[op];
  gint n_conditions = info->result == GT_RESULT_SELECTION;
  gboolean are_alike = info->arity == 2 && !operands[0].is_literal && !operands[1].is_literal
                       && operands[0].scalar.type == operands[1].scalar.type;
  GtType common = are_alike ? operands[0].scalar.type
                            : gt_common_type (operands + n_conditions, info->arity - n_conditions);

  if (info->kinds == GT_BOOLEAN)
    common = GT_BOOL;
  else if ((info->kinds & ~GT_INEXACT) == 0)
    common = gt_type_inexact (common);
  if (!gt_type_is (common, info->kinds))
    return gt_fail (call, TYPE, "not defined for operands whose common type is %s",
                    gt_type_name (common));

  for (gint i = 0; i < GT_MAX_ARITY; i++)
    signature->operands[i] = i < n_conditions ? GT_BOOL : common;
  if (info->result == GT_RESULT_COMPARISON)
    widen_comparison (operands, signature);
  for (gint i = 0; i < info->arity; i++)
    if (operands[i].is_literal
        && !gt_check_scalar_fits (call, &operands[i].scalar, signature->operands[i]))
      return FALSE;

  if (info->result == GT_RESULT_PREDICATE || info->result == GT_RESULT_COMPARISON)
    signature->result = GT_BOOL;
  else
    signature->result = info->result == GT_RESULT_PART ? gt_type_real (common) : common;
  return TRUE;
}
