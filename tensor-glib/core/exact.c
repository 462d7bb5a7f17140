/* Applies an elementwise operation to integer literals, with no limit of 64 bits. */

#include "core/exact.h"

gboolean
gt_is_exact (GtOp op, const GtOperand *operands)
{
  const GtOpInfo *info = &gt_operations[op];
  gboolean are_truths = TRUE;

  for (gint i = info->result == GT_RESULT_SELECTION; i < info->arity; i++)
    {
      if (gt_type_is (operands[i].scalar.type, GT_INEXACT) && operands[i].big == NULL
          && !gt_stands_for_integer (op, &operands[i]))
        return FALSE;
      are_truths &= operands[i].scalar.type == GT_BOOL;
    }
  /* `&`, `~` and the like keep truth values so, but `true + true` is 2. */
  if (are_truths && (info->kinds & GT_BOOLEAN) && op != GT_OP_add)
    return FALSE;

  switch (op)
    {
    case GT_OP_divide:
      return TRUE;
    /* These have a meaning only at a fixed width, which for a literal is 64 bits. */
    case GT_OP_popcount:
    case GT_OP_count_leading_zeros:
    case GT_OP_count_trailing_zeros:
    case GT_OP_bit_reverse:
      return FALSE;
    default:
      return (info->kinds & GT_INTEGER) != 0;
    }
}

static GtBig
small (gint64 value)
{
  return gt_big_from_scalar (GT_INT64 (value));
}

static GtBig
value_of (const GtOperand *operand)
{
  if (operand->big != NULL)
    return *operand->big;
  return gt_big_from_scalar (gt_type_is (operand->scalar.type, GT_INEXACT)
                                 ? gt_scalar_cast (&operand->scalar, GT_I64)
                                 : operand->scalar);
}

static gdouble
nearest_double (const GtBig *value)
{
  GTensorScalar scalar = gt_big_to_scalar (value);

  return gt_scalar_cast (&scalar, GT_F64).value.real;
}

static gboolean
check_length (GtCall *call, gdouble n_bits)
{
  return n_bits <= GT_BIG_MAX_BITS
         || gt_fail (call, OVERFLOW, "the integer needs more than the limit of %d bits",
                     GT_BIG_MAX_BITS);
}

static GtBig
multiply (GtCall *call, const GtBig *a, const GtBig *b)
{
  return check_length (call, gt_big_length (a) + gt_big_length (b) - 1) ? gt_big_multiply (a, b)
                                                                        : small (0);
}

static GtBig
power (GtCall *call, const GtBig *base, const GtBig *exponent)
{
  GtBig result = small (1);

  for (gint bit = gt_big_length (exponent) - 1; bit >= 0 && !call->failed; bit--)
    {
      result = multiply (call, &result, &result);
      if (exponent->limbs[bit / 32] >> bit % 32 & 1)
        result = multiply (call, &result, base);
    }
  return result;
}

static GtBig
shift (GtCall *call, const GtBig *value, const GtBig *count, gboolean to_left)
{
  gint length = gt_big_length (value);
  gint n_places = (gint) CLAMP (nearest_double (count), 0, GT_BIG_MAX_BITS + 1);

  if (gt_big_is_negative (count))
    gt_report (call, GTENSOR_ERROR_OVERFLOW, "can't shift by a negative count");
  else if (to_left && length > 0)
    check_length (call, length + n_places);
  return gt_big_shift (value, to_left ? n_places : -n_places);
}

static GtBig
divide (GtCall *call, const GtBig *a, const GtBig *b, gboolean wants_remainder)
{
  GtBig quotient, remainder;

  if (gt_big_length (b) == 0)
    {
      gt_report (call, GTENSOR_ERROR_OVERFLOW, "can't divide an integer by zero");
      return *b;
    }
  quotient = gt_big_divide (a, b, &remainder);
  return wants_remainder ? remainder : quotient;
}

static GtBig
combine_bits (GtOp op, GtBig a, const GtBig *b)
{
  for (gint i = 0; i < GT_BIG_N_LIMBS; i++)
    a.limbs[i] = op == GT_OP_bitwise_and   ? a.limbs[i] & b->limbs[i]
                 : op == GT_OP_bitwise_or  ? a.limbs[i] | b->limbs[i]
                 : op == GT_OP_bitwise_xor ? a.limbs[i] ^ b->limbs[i]
                                           : ~a.limbs[i];
  return a;
}

static const GtBig *
least (const GtBig *a, const GtBig *b)
{
  return gt_big_compare (a, b) < 0 ? a : b;
}

static const GtBig *
greatest (const GtBig *a, const GtBig *b)
{
  return gt_big_compare (a, b) > 0 ? a : b;
}

/* A truth value is 0 or 1 here. */
static GtBig
compute (GtCall *call, GtOp op, const GtBig *a, const GtBig *b, const GtBig *c)
{
  GtBig step;

  switch (op)
    {
    case GT_OP_add:
      return gt_big_add (a, b);
    case GT_OP_subtract:
      return gt_big_subtract (a, b);
    case GT_OP_multiply:
      return multiply (call, a, b);
    case GT_OP_square:
      return multiply (call, a, a);
    case GT_OP_fma:
      step = multiply (call, a, b);
      return gt_big_add (&step, c);
    case GT_OP_floor_divide:
    case GT_OP_remainder:
      return divide (call, a, b, op == GT_OP_remainder);
    case GT_OP_pow:
      return power (call, a, b);
    case GT_OP_negative:
      return gt_big_negate (a);
    case GT_OP_abs:
      return gt_big_abs (a);
    case GT_OP_abs_diff:
      return gt_big_subtract (greatest (a, b), least (a, b));
    case GT_OP_sign:
      return small (gt_big_is_negative (a) ? -1 : gt_big_length (a) > 0);
    case GT_OP_minimum:
    case GT_OP_fmin:
      return *least (a, b);
    case GT_OP_maximum:
    case GT_OP_fmax:
      return *greatest (a, b);
    case GT_OP_clip:
      return *least (greatest (a, b), c);
    case GT_OP_where:
      return gt_big_length (a) > 0 ? *b : *c;
    case GT_OP_eq:
    case GT_OP_ne:
      return small ((gt_big_compare (a, b) == 0) == (op == GT_OP_eq));
    case GT_OP_lt:
    case GT_OP_ge:
      return small ((gt_big_compare (a, b) < 0) == (op == GT_OP_lt));
    case GT_OP_gt:
    case GT_OP_le:
      return small ((gt_big_compare (a, b) > 0) == (op == GT_OP_gt));
    case GT_OP_bitwise_and:
    case GT_OP_bitwise_or:
    case GT_OP_bitwise_xor:
    case GT_OP_bitwise_invert:
      return combine_bits (op, *a, b);
    case GT_OP_bitwise_left_shift:
    case GT_OP_bitwise_right_shift:
      return shift (call, a, b, op == GT_OP_bitwise_left_shift);
    case GT_OP_imag:
    case GT_OP_isnan:
    case GT_OP_isinf:
      return small (0);
    case GT_OP_isfinite:
      return small (1);
    case GT_OP_positive:
    case GT_OP_real:
    case GT_OP_conj:
    case GT_OP_floor:
    case GT_OP_ceil:
    case GT_OP_trunc:
    case GT_OP_round:
      return *a;
    default:
      g_assert_not_reached ();
    }
}

/* Dividing by zero gives what it gives for floats. */
static gdouble
compute_fraction (GtOp op, const GtBig *a, const GtBig *b)
{
  if (op == GT_OP_pow)
    return pow (nearest_double (a), nearest_double (b));
  return gt_big_length (b) > 0 ? gt_big_ratio (a, b) : nearest_double (a) / nearest_double (b);
}

gboolean
gt_compute_exactly (GtCall *call, GtOp op, const GtOperand *operands, GtExact *result)
{
  const GtOpInfo *info = &gt_operations[op];
  GtBig values[GT_MAX_ARITY] = { 0 };

  for (gint i = 0; i < info->arity; i++)
    values[i] = i == 0 && info->result == GT_RESULT_SELECTION
                    ? gt_big_from_scalar (gt_scalar_cast (&operands[0].scalar, GT_BOOL))
                    : value_of (&operands[i]);

  result->is_big = FALSE;
  if (op == GT_OP_divide || (op == GT_OP_pow && gt_big_is_negative (&values[1])))
    {
      result->scalar = GT_DOUBLE (compute_fraction (op, &values[0], &values[1]));
      return TRUE;
    }
  result->big = compute (call, op, &values[0], &values[1], &values[2]);
  if (call->failed || !check_length (call, gt_big_length (&result->big)))
    return FALSE;
  result->scalar = gt_big_to_scalar (&result->big);
  result->is_big = result->scalar.type == GT_F64;
  if (info->result == GT_RESULT_PREDICATE || info->result == GT_RESULT_COMPARISON)
    result->scalar = gt_scalar_cast (&result->scalar, GT_BOOL);
  return TRUE;
}
