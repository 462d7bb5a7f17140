/* Adds values to a typed graph. If the graph optimises, each is first merged with an equal one, folded
 * or simplified, so `x * 1` adds nothing and `x / 4` adds `x * 0.25`.
 *
 * Every rule here holds for infinities, NaN, signed zeros and subnormals too. That rules out
 * x + 0, x * 0 and x - x for floats, regrouping of any kind, and nearly everything for complex
 * numbers, whose product with 1 makes NaN of an infinity. */

#include "ir/simplify.h"

#include "core/promotion.h"
#include "core/reduction.h"
#include "ir/interpret.h"

#include <string.h>

GtValue *
gt_fold (GtTypedGraph *typed, GtOp op, GtType type, GtValue *const *operands)
{
  GtSignature signature = { .result = type };
  const GtElement *elements[GT_MAX_ARITY] = { NULL };
  GtElement result;

  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      g_assert (operands[i] != NULL);
      signature.operands[i] = operands[i]->type;
      elements[i] = &operands[i]->constant;
    }
  result = gt_apply_to_elements (op, &signature, elements);
  return gt_typed_graph_constant (typed, gt_scalar_load (type, &result), type);
}

/* NaN unless @value is a real constant. */
static gdouble
number_of (const GtValue *value)
{
  GTensorScalar scalar;

  if (value->kind != GT_VALUE_CONSTANT || gt_type_is (value->type, GT_COMPLEX))
    return NAN;
  scalar = gt_scalar_load (value->type, &value->constant);
  return gt_scalar_cast (&scalar, GT_F64).value.real;
}

static gboolean
is_zero (const GtValue *value, gboolean negative)
{
  gdouble number = number_of (value);

  return number == 0 && (gt_type_is (value->type, GT_INTEGER) || !signbit (number) == !negative);
}

static gboolean
has_exact_reciprocal (gdouble number, GtType type)
{
  gint exponent;

  return isfinite (number) && fabs (frexp (number, &exponent)) == 0.5
         && ABS (exponent) < (type == GT_F32 ? 126 : 1022);
}

static gboolean
is_applied (const GtValue *value, GtOp op)
{
  return value->kind == GT_VALUE_APPLY && value->code == (gint) op;
}

/* For a unary operation, @b is @a again. */
static GtValue *
simplify_arithmetic (GtTypedGraph *typed, GtOp op, GtValue *a, GtValue *b)
{
  switch (op)
    {
    case GT_OP_add:
      return is_zero (b, TRUE) ? a : is_zero (a, TRUE) ? b : NULL;
    case GT_OP_subtract:
      return is_zero (b, FALSE) ? a : NULL;
    case GT_OP_multiply:
      if (a == b)
        return gt_typed_graph_apply (typed, GT_OP_square, a->type, &a);
      return number_of (b) == 1 ? a : number_of (a) == 1 ? b : NULL;
    case GT_OP_divide:
      if (!has_exact_reciprocal (number_of (b), b->type))
        return NULL;
      b = gt_typed_graph_constant (typed, GT_DOUBLE (1 / number_of (b)), b->type);
      return gt_typed_graph_apply (typed, GT_OP_multiply, a->type, (GtValue *[]){ a, b });
    case GT_OP_pow:
      return number_of (b) == 2   ? gt_typed_graph_apply (typed, GT_OP_square, a->type, &a)
             : number_of (b) == 1 ? a
                                  : NULL;
    case GT_OP_negative:
      return is_applied (a, GT_OP_negative) ? a->operands[0] : NULL;
    case GT_OP_abs:
      return is_applied (a, GT_OP_abs) ? a : NULL;
    case GT_OP_positive:
    case GT_OP_real:
    case GT_OP_conj:
      return a;
    default:
      return NULL;
    }
}

static gboolean
only_broadcasts (const GtValue *value)
{
  return value->kind == GT_VALUE_EXPAND && value->axes == 0;
}

static GtValue *
simplify_apply (GtTypedGraph *typed, const GtValue *model)
{
  GtValue *operands[GT_MAX_ARITY] = { NULL };
  gboolean is_constant = TRUE;
  gboolean broadcasts = FALSE;
  GtValue *result = NULL;

  for (gint i = 0; model->operands[i] != NULL; i++)
    {
      operands[i] = only_broadcasts (model->operands[i]) ? model->operands[i]->operands[0]
                                                         : model->operands[i];
      broadcasts |= operands[i] != model->operands[i];
      is_constant &= operands[i]->kind == GT_VALUE_CONSTANT;
    }

  /* Broadcasting last leaves fewer elements to compute. */
  if (broadcasts)
    result = gt_typed_graph_apply (typed, model->code, model->type, operands);
  else if (is_constant)
    result = gt_fold (typed, model->code, model->type, operands);
  /* NOLINTBEGIN(clang-analyzer-core.NullDereference): an operation has its operands. */
  else if (model->code == GT_OP_where && operands[0]->kind == GT_VALUE_CONSTANT)
    result = operands[number_of (operands[0]) != 0 ? 1 : 2];
  else if (model->code == GT_OP_where && operands[1] == operands[2])
    result = operands[1];
  else if (gt_type_is (operands[0]->type, GT_INTEGER | GT_REAL))
    result = simplify_arithmetic (typed, model->code, operands[0], operands[operands[1] != NULL]);
  /* NOLINTEND(clang-analyzer-core.NullDereference) */
  return result != NULL ? gt_typed_graph_expand (typed, result, 0, model->shape) : NULL;
}

/* Whether every value of @narrow is one of @wide too, and converts from there as it would itself. */
static gboolean
holds (GtType wide, GtType narrow)
{
  return gt_type_kind (wide) == GT_REAL && gt_type_is (narrow, GT_FLOAT)
         && gt_promote (wide, narrow) == wide;
}

static GtValue *
simplify_cast (GtTypedGraph *typed, const GtValue *model)
{
  GtValue *operand = model->operands[0];

  if (only_broadcasts (operand))
    return gt_typed_graph_expand (
        typed, gt_typed_graph_cast (typed, operand->operands[0], model->type), 0, model->shape);
  if (operand->kind == GT_VALUE_CAST && holds (operand->type, operand->operands[0]->type))
    return gt_typed_graph_cast (typed, operand->operands[0], model->type);
  return NULL;
}

/* A cheaper value that gives the very results of @model, or NULL if none is known. */
static GtValue *
simplify (GtTypedGraph *typed, const GtValue *model)
{
  if (model->kind == GT_VALUE_APPLY)
    return simplify_apply (typed, model);
  if (model->kind == GT_VALUE_CAST)
    return simplify_cast (typed, model);
  if (only_broadcasts (model) && only_broadcasts (model->operands[0]))
    return gt_typed_graph_expand (typed, model->operands[0]->operands[0], 0, model->shape);
  return NULL;
}

GtValue *
gt_typed_graph_add (GtTypedGraph *self, GtValue model)
{
  GtValue *value = self->optimises ? g_hash_table_lookup (self->known, &model) : NULL;

  if (value == NULL && self->optimises)
    value = simplify (self, &model);
  if (value != NULL)
    return value;

  value = g_memdup2 (&model, sizeof model);
  value->index = self->values->len;
  g_ptr_array_add (self->values, value);
  if (self->optimises)
    g_hash_table_add (self->known, value);
  return value;
}

/* An initialiser would leave all but the first member of the union unset. */
static GtValue
model_for (GtValueKind kind, gint code, GtType type, const GtShape *shape, GtValue *operand)
{
  GtValue model = { kind, code, type, .shape = shape, .operands = { operand } };

  memset (&model.constant, 0, sizeof model.constant);
  return model;
}

GtValue *
gt_typed_graph_input (GtTypedGraph *self, guint position, GtType type, const GtShape *shape)
{
  return gt_typed_graph_add (self, model_for (GT_VALUE_INPUT, (gint) position, type, shape, NULL));
}

GtValue *
gt_typed_graph_constant (GtTypedGraph *self, GTensorScalar value, GtType type)
{
  GtValue model =
      model_for (GT_VALUE_CONSTANT, 0, type, gt_typed_graph_shape (self, NULL, 0), NULL);

  gt_scalar_store (&value, type, &model.constant);
  return gt_typed_graph_add (self, model);
}

GtValue *
gt_typed_graph_apply (GtTypedGraph *self, GtOp op, GtType type, GtValue *const *operands)
{
  GtValue model = model_for (GT_VALUE_APPLY, op, type, NULL, NULL);
  GtDimensions dimensions[GT_MAX_ARITY];
  GtLayout layout;

  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      model.operands[i] = operands[i];
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers give as many as the arity. */
      dimensions[i] = gt_shape_dimensions (operands[i]->shape);
    }
  gt_broadcast (GT_CALL ("", NULL), dimensions, gt_operations[op].arity, &layout);
  model.shape = gt_typed_graph_shape (self, layout.shape, layout.rank);
  return gt_typed_graph_add (self, model);
}

GtValue *
gt_typed_graph_cast (GtTypedGraph *self, GtValue *value, GtType type)
{
  if (value->type == type)
    return value;
  if (value->kind == GT_VALUE_CONSTANT)
    return gt_typed_graph_constant (self, gt_scalar_load (value->type, &value->constant), type);
  return gt_typed_graph_add (self, model_for (GT_VALUE_CAST, 0, type, value->shape, value));
}

GtValue *
gt_typed_graph_reduce (GtTypedGraph *self,
                       GtReduction reduction,
                       GtType type,
                       GtValue *value,
                       GtAxes axes,
                       GtAxes dropped)
{
  GtValue model = model_for (GT_VALUE_REDUCE, reduction, type, NULL, value);
  GtLayout layout;

  model.axes = axes & GT_FIRST_AXES (value->shape->rank);
  model.dropped = dropped & model.axes;
  gt_reduce_dimensions (gt_shape_dimensions (value->shape), model.axes, model.dropped, &layout);
  model.shape = gt_typed_graph_shape (self, layout.shape, layout.rank);
  return gt_typed_graph_add (self, model);
}

GtValue *
gt_typed_graph_expand (GtTypedGraph *self, GtValue *value, GtAxes inserted, const GtShape *shape)
{
  GtValue model = model_for (GT_VALUE_EXPAND, 0, value->type, shape, value);

  /* Broadcasting adds leading axes by itself. */
  model.axes = (inserted & (inserted + 1)) == 0 ? 0 : inserted;
  return model.axes == 0 && shape == value->shape ? value : gt_typed_graph_add (self, model);
}
