#include "ir/check.h"

#include "core/exact.h"
#include "core/reduction.h"
#include "ir/message.h"
#include "ir/simplify.h"
#include "ir/vocabulary.h"

#include <string.h>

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

  /* Only its value can tell whether it stands for an integer. */
  if (term.may_be_integer && value->kind != GT_VALUE_CONSTANT && gt_needs_integers (op))
    self->lacks_values = TRUE;
  /* A literal that is compared with a half, or chosen in its place, is rounded to it first. */
  if (term.is_literal && !gt_is_arithmetic (op))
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
gt_term_narrow (GtChecker *self, GtTerm term, GtType type)
{
  return gt_type_is (type, GT_HALF)
             ? (GtTerm){ .value = term.value, .type = type, .names = term.names }
             : gt_term_cast (self, term, type);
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

static gint
find_named_axis (GtCall *call, GtDimensions dimensions, const gchar *name)
{
  GtGuess guess = gt_guess_for (name);

  for (gint axis = 0; axis < dimensions.rank && dimensions.names != NULL; axis++)
    if (g_strcmp0 (dimensions.names[axis], name) == 0)
      return axis;
    else if (dimensions.names[axis] != NULL)
      gt_guess_consider (&guess, dimensions.names[axis]);
  gt_report (call, GTENSOR_ERROR_NAME, "there is no axis named '%.80s' in %s%s", name,
             GT_NAMES (dimensions.names, dimensions.rank), gt_guess_hint (&guess, "").text);
  return 0;
}

static GtAxes
resolve_axes (GtCall *call, GVariant *list, GtDimensions dimensions)
{
  /* One more than there can be is enough to show the fault. */
  gint axes[GT_MAX_RANK + 1];
  gsize n_axes = MIN (g_variant_n_children (list), G_N_ELEMENTS (axes));
  GtAxes set;

  for (gsize i = 0; i < n_axes; i++)
    {
      g_autoptr (GVariant) axis = NULL;

      g_variant_get_child (list, i, "v", &axis);
      axes[i] = g_variant_is_of_type (axis, G_VARIANT_TYPE_STRING)
                    ? find_named_axis (call, dimensions, g_variant_get_string (axis, NULL))
                    : g_variant_get_int32 (axis);
    }
  gt_check_axes (call, axes, n_axes, dimensions.rank, &set);
  return set;
}

static GtTerm
check_node (GtChecker *self, const GtNode *node, const GtTerm *operands)
{
  GtAxes axes;

  if (node->kind == GT_NODE_LITERAL)
    return gt_term_literal (self, node->value);
  if (node->kind == GT_NODE_APPLY)
    return gt_term_apply (self, node->code, operands);
  if (node->kind == GT_NODE_CAST)
    return gt_term_cast (self, operands[0], node->code);
  if (node->kind != GT_NODE_REDUCE)
    {
      gt_report (self->call, GTENSOR_ERROR_SYNTAX, "only a kernel program can compute this");
      return FAILED;
    }

  axes = node->axes != NULL
             ? resolve_axes (self->call, node->axes, gt_term_dimensions (operands[0]))
             : GT_EVERY_AXIS;
  if (node->code < GT_N_REDUCTIONS)
    return gt_term_reduce (self, node->code, operands[0], axes, node->keeps_dimensions ? 0 : axes);
  return gt_term_statistic (self, node->code, operands[0], axes, node->keeps_dimensions ? 0 : axes,
                            node->value.value.real);
}

static const gchar *
find_hint (const GtNode *node, const GtTerm *operands, GTensorError code)
{
  gint kinds = node->kind == GT_NODE_APPLY ? gt_operations[node->code].kinds : 0;

  for (gint i = 0; node->operands[i] != NULL
                   && (code == GTENSOR_ERROR_SHAPE || code == GTENSOR_ERROR_NAME) && kinds != 0;
       i++)
    if (node->operands[i]->kind == GT_NODE_REDUCE && !node->operands[i]->keeps_dimensions)
      return "; did you mean keepdims=true?";
  for (gint i = 0; node->operands[i] != NULL && code == GTENSOR_ERROR_OVERFLOW && kinds != 0; i++)
    if (!operands[i].is_literal)
      return "; did you mean to widen the other operand first, with astype?";
  if (code != GTENSOR_ERROR_TYPE)
    return "";
  if (kinds != 0 && node->code == GT_OP_bitwise_xor)
    return "; did you mean '**'?";
  if (kinds != 0 && (kinds & GT_FLOAT) == 0)
    return "; did you mean brackets around a comparison, or astype(x, i64)?";
  return "; did you mean to convert it first, with astype, real or abs?";
}

GtTerm
gt_checker_add_node (GtChecker *self, const GtNode *node, const GtTerm *operands)
{
  GtCall *call = self->call;
  g_autoptr (GError) error = NULL;
  GtCall step = { gt_function_name (node), &error, .runs_to_end = TRUE };
  GtTerm term;

  self->call = node->place.line == GT_OWN_PLACE.line ? call : &step;
  term = check_node (self, node, operands);
  self->call = call;
  if (error != NULL)
    gt_report_at (call, node->place, error->code, "%s%s", error->message,
                  find_hint (node, operands, error->code));
  return term;
}

/* The operand that a `where`, an `and` or an `or` doesn't need, given the truth of its first; or 0. */
static gint
find_dead_operand (const GtNode *node, gboolean truth)
{
  if (node->kind != GT_NODE_APPLY)
    return 0;
  if (node->code == GT_OP_where)
    return truth ? 2 : 1;
  return node->code == (truth ? GT_OP_logical_or : GT_OP_logical_and) ? 1 : 0;
}

/* If the first operand is a constant, and one that isn't needed has a fault, the one that gives the
 * result takes its place in @sources. */
static void
pass_over_dead_branch (
    GtChecker *self, const GtNode *node, const GtTerm *terms, GError *const *faults, guint *sources)
{
  GtTerm condition = terms[sources[0]];

  for (gboolean truth = FALSE; truth <= TRUE && condition.value != NULL; truth++)
    {
      gint dead = find_dead_operand (node, truth);
      GTensorScalar value = gt_scalar_load (condition.value->type, &condition.value->constant);

      if (dead == 0 || faults[sources[dead]] == NULL)
        continue;
      if (condition.value->kind != GT_VALUE_CONSTANT)
        self->lacks_values |= condition.is_literal;
      else if (gt_scalar_cast (&value, GT_BOOL).value.boolean == truth)
        sources[dead] = sources[node->code == GT_OP_where ? 3 - dead : 0];
    }
}

/* A number that has no value, such as `n // k` when k is 0, is a fault only if a result needs it: it
 * may be guarded, as in `n // k if k != 0 else 0`. So that kind goes to @faults, for the node and then for
 * those that use it, and doesn't fail the call. */
static void
add_guarded_node (GtChecker *self, const GtNode *node, GtTerm *terms, GError **faults)
{
  GtCall *call = self->call;
  GError *error = NULL;
  GtCall step = { call->name, &error, .runs_to_end = TRUE };
  GtTerm operands[GT_MAX_ARITY] = { 0 };
  guint sources[GT_MAX_ARITY] = { 0 };
  gboolean are_literals = TRUE;

  for (gint i = 0; node->operands[i] != NULL; i++)
    sources[i] = node->operands[i]->index;
  pass_over_dead_branch (self, node, terms, faults, sources);
  for (gint i = 0; node->operands[i] != NULL; i++)
    {
      if (faults[sources[i]] != NULL)
        {
          faults[node->index] = faults[sources[i]];
          return;
        }
      operands[i] = terms[sources[i]];
      are_literals &= operands[i].is_literal;
    }

  self->call = are_literals ? &step : call;
  terms[node->index] = gt_checker_add_node (self, node, operands);
  self->call = call;
  if (error != NULL)
    g_ptr_array_add (self->faults, faults[node->index] = error);
}

static void
raise_fault (GtCall *call, const GError *fault)
{
  if (!call->failed)
    g_set_error_literal (call->error, fault->domain, fault->code, fault->message);
  call->failed = TRUE;
}

gboolean
gt_checker_add_graph (GtChecker *self, const GtGraph *graph, const GtTerm *inputs, GtTerm *outputs)
{
  GtTerm *terms = g_new0 (GtTerm, graph->nodes->len);
  GError **faults = g_new0 (GError *, graph->nodes->len);
  GtCall *call = self->call;

  for (guint index = 0; index < graph->nodes->len && !call->failed && !self->lacks_values; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);

      if (node->kind == GT_NODE_INPUT)
        terms[index] = *inputs++;
      else
        add_guarded_node (self, node, terms, faults);
      if (faults[index] != NULL && faults[index]->code != GTENSOR_ERROR_OVERFLOW)
        raise_fault (call, faults[index]);
    }
  for (guint i = 0; i < graph->outputs->len && !self->lacks_values; i++)
    {
      guint index = ((const GtNode *) graph->outputs->pdata[i])->index;

      outputs[i] = terms[index];
      if (faults[index] != NULL)
        raise_fault (call, faults[index]);
      else if (outputs[i].big != NULL)
        gt_term_cast (self, outputs[i], GT_F64);
    }
  g_free (terms);
  g_free (faults);
  return !call->failed && !self->lacks_values;
}
