/* Walks an untyped graph and gives each node its term (ir/terms.h). A step that breaks a rule is
 * reported here, with its place in the text and a hint. */

#include "ir/check.h"

#include "ir/message.h"
#include "ir/statistics.h"
#include "ir/vocabulary.h"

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
      return (GtTerm){ 0 };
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

/* Where the condition is a constant and the branch that it doesn't take has a fault, the branch that
 * it does take stands in for the faulty one in @sources. */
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
 * may be guarded, as in `n // k if k != 0 else 0`. So such an error is put in @faults, for the node
 * and then for the nodes that use it, and doesn't yet fail the call. */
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
