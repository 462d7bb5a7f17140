/* The rules of type promotion, for tensors and literals. */

#include "core/promotion.h"

#include <float.h>

/* Up to here, no two integers round to the same f64. */
#define MAX_SAFE_INTEGER (0x1p53 - 1)

/* The tiers are bool, integer, float and complex. Types of one tier promote to the wider, and types of
 * two tiers to the higher. */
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

/* @operand as an i64, if it is a whole number from gtensor_literal_number(). Otherwise its own value. */
static GTensorScalar
as_integer (const GtOperand *operand)
{
  gdouble value = operand->scalar.value.real;

  if (operand->may_be_integer && value == trunc (value) && fabs (value) <= MAX_SAFE_INTEGER)
    return GT_INT64 ((gint64) value);
  return operand->scalar;
}

gboolean
gt_stands_for_integer (GtOp op, const GtOperand *operand)
{
  return operand->may_be_integer && gt_needs_integers (op) && as_integer (operand).type == GT_I64;
}

gboolean
gt_is_beyond_f32 (gdouble value)
{
  return isfinite (value) && (fabs (value) > FLT_MAX || fabs (value) < FLT_MIN)
         && (gfloat) value != value;
}

gboolean
gt_check_literal_fits (GtCall *call, const GtOperand *operand, GtType type)
{
  GTensorScalar held;

  if (operand->big == NULL)
    {
      held = gt_type_is (type, GT_INTEGER) ? as_integer (operand) : operand->scalar;
      return gt_check_scalar_fits (call, &held, type);
    }
  held = gt_scalar_cast (&operand->scalar, gt_type_real (type));
  return type == GT_BOOL || (gt_type_is (type, GT_INEXACT) && isfinite (held.value.real))
         || gt_fail (call, OVERFLOW, "an integer of %d bits is out of range for %s",
                     gt_big_length (operand->big), gt_type_name (type));
}

gboolean
gt_is_lost_in (GTensorScalar literal, GtType type)
{
  gdouble held;

  if (!gt_type_is (type, GT_FLOAT))
    return FALSE;
  held = gt_scalar_cast (&literal, type).value.real;
  return (held == 0 || isinf (held)) && held != gt_scalar_cast (&literal, GT_F64).value.real;
}

/* Integers compare exactly even where their common type holds only one of them. */
static void
widen_comparison (GtOperand *operands, GtSignature *signature)
{
  GtType common = signature->operands[0];
  gboolean fits = TRUE;

  /* 2^64 must stay above the greatest ui64, which as an f64 would equal it. */
  for (gint i = 0; i < 2; i++)
    if (operands[i].big != NULL && gt_type_is (operands[1 - i].scalar.type, GT_INTEGER))
      operands[i].scalar.value.real = copysign (0x1p65, operands[i].scalar.value.real);
  for (gint i = 0; i < 2; i++)
    fits &= !operands[i].is_literal
            || (gt_scalar_fits (&operands[i].scalar, common)
                && !gt_is_lost_in (operands[i].scalar, common));

  if (gt_type_is (operands[0].scalar.type, GT_INTEGER)
      && gt_type_is (operands[1].scalar.type, GT_INTEGER))
    {
      for (gint i = 0; i < 2 && (!fits || common == GT_F64); i++)
        signature->operands[i] = gt_type_widest (operands[i].scalar.type);
    }
  else if (!fits)
    signature->operands[0] = signature->operands[1] = GT_F64;
}

/* The type that arithmetic on @type needs, so that @literal isn't spoilt before it is used: an f16
 * 1024 divided by 65536 is 1/64, though an f16 can't hold the divisor. */
static GtType
make_room_for (const GTensorScalar *literal, GtType type)
{
  double _Complex value;

  if (!gt_type_is (type, GT_INEXACT) || gt_type_real (type) == GT_F64)
    return type;
  value = gt_scalar_cast (literal, GT_C128).value.complex128;
  if (gt_is_beyond_f32 (creal (value)) || gt_is_beyond_f32 (cimag (value)))
    return gt_type_widest (type);
  if (gt_type_is (type, GT_HALF) && !isnan (creal (value))
      && gt_scalar_cast (literal, type).value.real != creal (value))
    return GT_F32;
  return type;
}

static gboolean
is_negative_literal (const GtOperand *operand)
{
  return operand->is_literal && gt_scalar_cast (&operand->scalar, GT_F64).value.real < 0;
}

static GtType
common_type_for (GtOp op, const GtOperand *operands, gint n_operands)
{
  const GtOpInfo *info = &gt_operations[op];
  GtOperand seen[GT_MAX_ARITY];
  GtType common;

  for (gint i = 0; i < n_operands; i++)
    {
      seen[i] = operands[i];
      /* A big integer is no float, and mustn't make an operation on integers one on floats. */
      if (gt_stands_for_integer (op, &seen[i])
          || (seen[i].big != NULL && info->result != GT_RESULT_COMPARISON))
        seen[i].scalar = GT_INT64 (0);
    }
  common = gt_common_type (seen, n_operands);
  /* An integer to a negative power is a fraction. */
  return op == GT_OP_pow && is_negative_literal (&operands[1]) ? gt_type_inexact (common) : common;
}

GtType
gt_unrounded_type (GtOp op, const GtSignature *signature)
{
  if (!gt_operations[op].is_arithmetic)
    return signature->result;
  return gt_operations[op].result == GT_RESULT_PART ? gt_type_real (signature->operands[0])
                                                    : signature->operands[0];
}

gboolean
gt_resolve_signature (GtCall *call, GtOp op, GtOperand *operands, GtSignature *signature)
{
  const GtOpInfo *info = &gt_operations[op];
  gint n_conditions = info->result == GT_RESULT_SELECTION;
  gboolean are_alike = info->arity == 2 && !operands[0].is_literal && !operands[1].is_literal
                       && operands[0].scalar.type == operands[1].scalar.type;
  GtType common = are_alike
                      ? operands[0].scalar.type
                      : common_type_for (op, operands + n_conditions, info->arity - n_conditions);
  GtType computed;

  if (info->kinds == GT_BOOLEAN)
    common = GT_BOOL;
  else if ((info->kinds & ~GT_INEXACT) == 0)
    common = gt_type_inexact (common);
  if (!gt_type_is (common, info->kinds))
    return gt_fail (call, TYPE, "not defined for operands whose common type is %s",
                    gt_type_name (common));

  computed = common;
  for (gint i = 0; i < info->arity; i++)
    if (operands[i].is_literal && gt_operations[op].is_arithmetic)
      computed = make_room_for (&operands[i].scalar, computed);
  for (gint i = 0; i < GT_MAX_ARITY; i++)
    signature->operands[i] = i < n_conditions ? GT_BOOL : computed;
  if (info->result == GT_RESULT_COMPARISON)
    widen_comparison (operands, signature);
  for (gint i = 0; i < info->arity; i++)
    if (operands[i].is_literal
        && !gt_check_literal_fits (call, &operands[i], signature->operands[i]))
      return FALSE;

  if (info->result == GT_RESULT_PREDICATE || info->result == GT_RESULT_COMPARISON)
    signature->result = GT_BOOL;
  else
    signature->result = info->result == GT_RESULT_PART ? gt_type_real (common) : common;
  return TRUE;
}

/**
 * gtensor_data_type_promote:
 * @self: a #GTensorDataType
 * @other: the type of the other operand
 *
 * Gives the type in which an operation combines tensors of two types. bool yields to anything, an
 * integer to any float, f16 with bf16 gives f32, and ui64 with a signed integer gives f64.
 *
 * Returns: (transfer none): the shared instance of the common type
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_data_type_promote (GTensorDataType *self, GTensorDataType *other)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), NULL);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (other), NULL);

  return gt_type_object (gt_promote (gt_type_of (self), gt_type_of (other)));
}
