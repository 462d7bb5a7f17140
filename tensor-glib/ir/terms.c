/* The type rules of one step at a time. Each function checks a step as an eager call would, adds the
 * casts that the step needs and the step itself to the typed graph, and gives the term of the result. */

#include "ir/terms.h"

#include "core/exact.h"
#include "core/reduction.h"

#define FAILED ((GtTerm){ 0 })

void
gt_checker_init (GtChecker *self, GtCall *call, GtTypedGraph *typed)
{
  *self = (GtChecker){ call, typed, g_ptr_array_new_with_free_func (g_free),
                       g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free), FALSE };
}

void
gt_checker_clear (GtChecker *self)
{
  g_ptr_array_unref (self->owned);
  g_ptr_array_unref (self->faults);
}

static const gchar *const *
keep_names (GtChecker *self, const GtLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->names[axis] != NULL)
      {
        gpointer names = g_memdup2 (layout->names, layout->rank * sizeof (gchar *));

        g_ptr_array_add (self->owned, names);
        return names;
      }
  return NULL;
}

GtTerm
gt_term_literal (GtChecker *self, GTensorScalar value)
{
  return (GtTerm){ .value = gt_typed_graph_constant (self->typed, value, value.type),
                   .type = value.type,
                   .is_literal = TRUE };
}

static GtTerm
exact_term (GtChecker *self, GtOp op, const GtOperand *operands)
{
  GtExact exact;
  GtTerm term;

  if (!gt_compute_exactly (self->call, op, operands, &exact))
    return FAILED;
  term = gt_term_literal (self, exact.scalar);
  if (exact.is_big)
    {
      g_ptr_array_add (self->owned, g_memdup2 (&exact.big, sizeof exact.big));
      term.big = self->owned->pdata[self->owned->len - 1];
    }
  return term;
}

/* A literal that isn't known yet is described as 1, which every operation takes in any type. */
static GtOperand
describe (GtTerm term)
{
  GtOperand operand = { term.is_literal, { .type = term.type }, term.big, term.may_be_integer };

  if (term.is_literal)
    operand.scalar = term.value->kind == GT_VALUE_CONSTANT
                         ? gt_scalar_load (term.type, &term.value->constant)
                         : gt_scalar_cast (&GT_INT64 (1), term.type);
  return operand;
}

/* Half arithmetic is done in f32, but nextafter steps in the half type itself. */
static GtType
computed_type (GtOp op, GtType type)
{
  return op == GT_OP_nextafter ? type : gt_type_arithmetic (type);
}

static GtValue *
convert_operand (GtChecker *self, GtOp op, GtTerm term, GtType type)
{
  GtValue *value = term.value;

  /* JavaScript has one kind of number, so only a literal's value tells whether it is an integer. */
  if (term.may_be_integer && value->kind != GT_VALUE_CONSTANT && gt_needs_integers (op))
    self->lacks_values = TRUE;
  /* A literal that is compared with a half, or chosen in its place, is rounded to it first. */
  if (term.is_literal && !gt_operations[op].is_arithmetic)
    value = gt_typed_graph_cast (self->typed, value, type);
  return gt_typed_graph_cast (self->typed, value, computed_type (op, type));
}

GtTerm
gt_term_apply (GtChecker *self, GtOp op, const GtTerm *terms)
{
  gint arity = gt_operations[op].arity;
  GtOperand operands[GT_MAX_ARITY] = { 0 };
  GtDimensions dimensions[GT_MAX_ARITY] = { 0 };
  GtValue *values[GT_MAX_ARITY] = { NULL };
  GtTerm result = { .is_literal = TRUE };
  gboolean is_known = TRUE;
  GtSignature signature;
  GtLayout layout;
  GtType type;

  if (self->call->failed)
    return FAILED;
  for (gint i = 0; i < arity; i++)
    {
      operands[i] = describe (terms[i]);
      dimensions[i] = gt_term_dimensions (terms[i]);
      result.is_literal &= terms[i].is_literal;
      result.may_be_integer |= terms[i].may_be_integer;
      is_known &= terms[i].value->kind == GT_VALUE_CONSTANT;
    }
  if (result.is_literal && gt_is_exact (op, operands))
    {
      self->lacks_values |= !is_known;
      return exact_term (self, op, operands);
    }
  if (!gt_resolve_signature (self->call, op, operands, &signature)
      || !gt_broadcast (self->call, dimensions, arity, &layout)
      || !gt_check_size (self->call, &layout, GT_C128))
    return FAILED;

  for (gint i = 0; i < arity; i++)
    values[i] = convert_operand (
        self, op, terms[i].big != NULL ? gt_term_literal (self, operands[i].scalar) : terms[i],
        signature.operands[i]);
  type = computed_type (op, gt_unrounded_type (op, &signature));
  result.value = result.is_literal && is_known
                     ? gt_fold (self->typed, op, type, values)
                     : gt_typed_graph_apply (self->typed, op, type, values);
  result.value =
      gt_typed_graph_cast (self->typed, result.value, computed_type (op, signature.result));
  result.type = signature.result;
  result.names = keep_names (self, &layout);
  result.may_be_integer &= result.is_literal && result.type == GT_F64;
  return result;
}

GtTerm
gt_term_cast (GtChecker *self, GtTerm term, GtType type)
{
  if (self->call->failed)
    return FAILED;
  /* A cast between integers keeps the low bits. */
  if (term.big != NULL && gt_type_is (type, GT_INTEGER))
    term = gt_term_literal (self, GT_UINT64 (gt_big_low_bits (term.big)));
  else if (term.big != NULL
           && !gt_check_literal_fits (self->call, (GtOperand[]){ describe (term) }, GT_F64))
    return FAILED;
  return (GtTerm){ .value = gt_typed_graph_cast (self->typed, term.value, type),
                   .type = type,
                   .names = term.names };
}

GtTerm
gt_term_reduce (GtChecker *self, GtReduction reduction, GtTerm term, GtAxes axes, GtAxes dropped)
{
  GtType type = gt_reduction_result_type (reduction, term.type);
  GtValue *value;
  GtLayout layout;

  if (self->call->failed
      || !gt_check_reducible (self->call, reduction, term.type, gt_term_dimensions (term), axes))
    return FAILED;
  gt_reduce_dimensions (gt_term_dimensions (term), axes, dropped, &layout);
  value =
      gt_typed_graph_cast (self->typed, term.value,
                           gt_type_arithmetic (gt_reduction_operand_type (reduction, term.type)));
  /* A half total stays wide, so that it is rounded once. */
  value = gt_typed_graph_reduce (self->typed, reduction, gt_type_is (type, GT_HALF) ? GT_F64 : type,
                                 value, axes, dropped);
  return (GtTerm){ .value = value, .type = type, .names = keep_names (self, &layout) };
}
