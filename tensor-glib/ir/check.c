#include "ir/check.h"

#include "core/headroom.h"
#include "core/reduction.h"
#include "ir/cache.h"
#include "ir/message.h"
#include "ir/simplify.h"
#include "ir/vocabulary.h"

#include <string.h>

#define FAILED ((GtTerm){ 0 })

void
gt_checker_init (GtChecker *self, GtCall *call, GtFormula *formula)
{
  *self = (GtChecker){ call, formula, g_ptr_array_new_with_free_func (g_free), FALSE };
}

void
gt_checker_clear (GtChecker *self)
{
  g_ptr_array_unref (self->name_lists);
}

static const gchar *const *
keep_names (GtChecker *self, const GtLayout *layout)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    if (layout->names[axis] != NULL)
      {
        gpointer names = g_memdup2 (layout->names, layout->rank * sizeof (gchar *));

        g_ptr_array_add (self->name_lists, names);
        return names;
      }
  return NULL;
}

GtTerm
gt_term_literal (GtChecker *self, GTensorScalar value)
{
  return (GtTerm){ gt_formula_constant (self->formula, value, value.type), value.type, TRUE, NULL };
}

static GtOperand
describe (GtChecker *self, GtTerm term)
{
  if (term.is_literal && term.value->kind == GT_VALUE_CONSTANT)
    return (GtOperand){ TRUE, gt_scalar_load (term.type, &term.value->constant) };
  self->lacks_values |= term.is_literal && gt_type_is (term.type, GT_INTEGER);
  return (GtOperand){ term.is_literal, { .type = term.type, .value.complex128 = 0 } };
}

/* Half arithmetic is done in f32, but nextafter steps in the half type itself. */
static GtType
computed_type (GtOp op, GtType type)
{
  return op == GT_OP_nextafter ? type : gt_type_arithmetic (type);
}

GtTerm
gt_term_apply (GtChecker *self, GtOp op, const GtTerm *terms)
{
  gint arity = gt_operations[op].arity;
  GtOperand operands[GT_MAX_ARITY] = { 0 };
  GtDimensions dimensions[GT_MAX_ARITY] = { 0 };
  GtValue *values[GT_MAX_ARITY] = { NULL };
  gboolean is_literal = TRUE;
  gboolean is_known = TRUE;
  GtSignature signature;
  GtLayout layout;
  GtType type;

  for (gint i = 0; i < arity && !self->call->failed; i++)
    {
      operands[i] = describe (self, terms[i]);
      dimensions[i] = gt_term_dimensions (terms[i]);
      is_literal &= terms[i].is_literal;
      is_known &= terms[i].value->kind == GT_VALUE_CONSTANT;
    }
  if (self->call->failed || !gt_resolve_signature (self->call, op, operands, &signature)
      || !gt_broadcast (self->call, dimensions, arity, &layout)
      || !gt_check_size (self->call, &layout, GT_C128))
    return FAILED;

  for (gint i = 0; i < arity; i++)
    {
      values[i] = terms[i].is_literal
                      ? gt_formula_cast (self->formula, terms[i].value, signature.operands[i])
                      : terms[i].value;
      values[i] =
          gt_formula_cast (self->formula, values[i], computed_type (op, signature.operands[i]));
    }
  type = computed_type (op, signature.result);
  return (GtTerm){ is_literal && is_known ? gt_fold (self->formula, op, type, values)
                                          : gt_formula_apply (self->formula, op, type, values),
                   signature.result, is_literal, keep_names (self, &layout) };
}

GtTerm
gt_term_cast (GtChecker *self, GtTerm term, GtType type)
{
  return self->call->failed ? FAILED
                            : (GtTerm){ gt_formula_cast (self->formula, term.value, type), type,
                                        FALSE, term.names };
}

GtTerm
gt_term_narrow (GtChecker *self, GtTerm term, GtType type)
{
  return gt_type_is (type, GT_HALF) ? (GtTerm){ term.value, type, FALSE, term.names }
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
  value = gt_formula_cast (self->formula, term.value,
                           gt_type_arithmetic (gt_reduction_operand_type (reduction, term.type)));
  /* A half total stays wide, so that it is rounded once. */
  value = gt_formula_reduce (self->formula, reduction, gt_type_is (type, GT_HALF) ? GT_F64 : type,
                             value, axes, dropped);
  return (GtTerm){ value, type, FALSE, keep_names (self, &layout) };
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
find_hint (const GtNode *node, GTensorError code)
{
  gint kinds = node->kind == GT_NODE_APPLY ? gt_operations[node->code].kinds : 0;

  for (gint i = 0; node->operands[i] != NULL
                   && (code == GTENSOR_ERROR_SHAPE || code == GTENSOR_ERROR_NAME) && kinds != 0;
       i++)
    if (node->operands[i]->kind == GT_NODE_REDUCE && !node->operands[i]->keeps_dimensions)
      return "; did you mean keepdims=true?";
  if (code == GTENSOR_ERROR_OVERFLOW && kinds != 0)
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
                  find_hint (node, error->code));
  return term;
}

gboolean
gt_checker_add_graph (GtChecker *self, const GtGraph *graph, const GtTerm *inputs, GtTerm *outputs)
{
  GtTerm *terms = g_new0 (GtTerm, graph->nodes->len);
  GtCall *call = self->call;

  for (guint index = 0; index < graph->nodes->len && !call->failed; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);
      GtTerm operands[GT_MAX_ARITY] = { 0 };

      for (gint i = 0; node->operands[i] != NULL; i++)
        operands[i] = terms[node->operands[i]->index];
      terms[index] =
          node->kind == GT_NODE_INPUT ? *inputs++ : gt_checker_add_node (self, node, operands);
    }
  for (guint i = 0; i < graph->outputs->len; i++)
    outputs[i] = terms[((const GtNode *) graph->outputs->pdata[i])->index];
  g_free (terms);
  return !call->failed;
}

/* The value of a float literal never decides a type, so a new learning rate needs no new plan. */
static gboolean
is_built_in (const GtInput *input)
{
  return input->operand.is_literal && !gt_type_is (input->operand.scalar.type, GT_INEXACT);
}

static GtTerm
add_input (GtChecker *self, const GtInput *input, guint position, gboolean builds_in_all)
{
  const GtShape *shape =
      gt_formula_shape (self->formula, input->dimensions.shape, input->dimensions.rank);
  GtType type = input->operand.scalar.type;

  if (is_built_in (input) || (builds_in_all && input->operand.is_literal))
    return gt_term_literal (self, input->operand.scalar);
  return (GtTerm){ gt_formula_input (self->formula, position, type, shape), type,
                   input->operand.is_literal, input->dimensions.names };
}

/* Gives NULL without failing if the values of float literals matter after all. */
static GtFormula *
build_formula (GtCall *call,
               const GtGraph *graph,
               const GtInput *inputs,
               gboolean optimises,
               gboolean builds_in_all)
{
  if (!gt_check_headroom (call, graph->nodes->len * GT_NODE_COST))
    return NULL;

  g_autoptr (GtFormula) formula = gt_formula_new (graph->inputs->len, optimises);
  GtTerm *terms = g_new0 (GtTerm, (gsize) graph->inputs->len + graph->outputs->len);
  GtTerm *outputs = terms + graph->inputs->len;
  g_auto (GtChecker) self;

  gt_checker_init (&self, call, formula);
  for (guint i = 0; i < graph->inputs->len; i++)
    terms[i] = add_input (&self, &inputs[i], i, builds_in_all);
  gt_checker_add_graph (&self, graph, terms, outputs);
  for (guint i = 0; i < graph->outputs->len && !call->failed; i++)
    gt_formula_add_output (formula, gt_formula_cast (formula, outputs[i].value, outputs[i].type),
                           outputs[i].names, outputs[i].is_literal);
  g_free (terms);
  return call->failed || self.lacks_values ? NULL : gt_formula_finish (g_steal_pointer (&formula));
}

static void
append_input (GtKey *key, const GtInput *input)
{
  const GTensorScalar *scalar = &input->operand.scalar;
  const GtDimensions *dimensions = &input->dimensions;
  guint8 header[] = { scalar->type, input->operand.is_literal, dimensions->rank,
                      dimensions->names != NULL };

  gt_key_append (key, header, sizeof header);
  gt_key_append (key, dimensions->shape, dimensions->rank * sizeof (gint64));
  if (is_built_in (input))
    gt_key_append (key, &scalar->value, gt_type_size (gt_type_widest (scalar->type)));
  for (gint axis = 0; axis < dimensions->rank && dimensions->names != NULL; axis++)
    {
      const gchar *name = dimensions->names[axis] != NULL ? dimensions->names[axis] : "";

      gt_key_append (key, name, strlen (name) + 1);
    }
}

/* A broadcast view can be so large that a cast of it, or a count for each row, overflows. */
static gboolean
check_input_size (GtCall *call, const GtDimensions *dimensions)
{
  GtLayout layout;

  return gt_layout_init_shape (call, &layout, dimensions->shape, dimensions->rank)
         && gt_check_size (call, &layout, GT_C128);
}

GtFormula *
gt_check_graph (GtCall *call, const GtGraph *graph, const GtInput *inputs, gboolean optimises)
{
  GtFormula *formula;
  g_auto (GtKey) key;

  gt_key_init (&key, GT_CACHED_FORMULA);
  if (!gt_check_node_count (call, graph->nodes->len))
    return NULL;
  for (guint i = 0; i < graph->inputs->len; i++)
    if (!check_input_size (call, &inputs[i].dimensions))
      return NULL;
  gt_key_append_number (&key, graph->serial);
  for (guint i = 0; i < graph->inputs->len; i++)
    append_input (&key, &inputs[i]);

  if (optimises && (formula = gt_cache_look_up (&key)) != NULL)
    return formula;
  if (optimises && (formula = build_formula (call, graph, inputs, TRUE, FALSE)) != NULL)
    {
      gt_cache_insert (&key, formula, (GDestroyNotify) gt_formula_unref, gt_formula_cost (formula));
      return formula;
    }
  return call->failed ? NULL : build_formula (call, graph, inputs, optimises, TRUE);
}
