/* Finds the typed graph for an untyped graph and the inputs of one call, in the cache or by checking.
 *
 * Integer literals among the inputs become constants of the typed graph, since their values decide types.
 * Float literals stay inputs, so that a new learning rate needs no new plan. Where their values turn
 * out to matter too, they become constants as well, and part of the cache's key. */

#include "ir/specialize.h"

#include "ir/cache.h"
#include "ir/interpret.h"
#include "runtime/headroom.h"

#include <string.h>

static gboolean
is_float_literal (const GtOperand *operand)
{
  return operand->is_literal && gt_type_is (operand->scalar.type, GT_INEXACT)
         && operand->big == NULL;
}

static gboolean
is_built_in (const GtInput *input, gboolean builds_in_all)
{
  return input->operand.is_literal && (builds_in_all || !is_float_literal (&input->operand));
}

static GtTerm
add_input (GtChecker *self, const GtInput *input, guint position, gboolean builds_in_all)
{
  const GtOperand *operand = &input->operand;
  const GtShape *shape =
      gt_typed_graph_shape (self->typed, input->dimensions.shape, input->dimensions.rank);
  GtType type = operand->scalar.type;
  GtValue *value = is_built_in (input, builds_in_all)
                       ? gt_typed_graph_constant (self->typed, operand->scalar, type)
                       : gt_typed_graph_input (self->typed, position, type, shape);

  return (GtTerm){
    value, type, operand->is_literal, input->dimensions.names, operand->big, operand->may_be_integer
  };
}

/* A literal as a real number. A complex literal counts as its greater part. */
static gdouble
estimate (const GTensorScalar *scalar)
{
  double _Complex value = gt_scalar_cast (scalar, GT_C128).value.complex128;

  return fabs (cimag (value)) > fabs (creal (value)) ? cimag (value) : creal (value);
}

static gboolean
gives_truth (const GtNode *node)
{
  GtResultRule rule =
      node->kind == GT_NODE_APPLY ? gt_operations[node->code].result : GT_RESULT_SAME;

  return rule == GT_RESULT_PREDICATE || rule == GT_RESULT_COMPARISON;
}

/* NaN unless the operands are plain numbers, of which @numbers has the estimates. */
static gdouble
estimate_node (const GtNode *node, const gdouble *numbers)
{
  const GtOpInfo *info = &gt_operations[node->code];
  GtSignature signature = { { GT_F64, GT_F64, GT_F64 }, GT_F64 };
  GtElement values[GT_MAX_ARITY] = { 0 };
  GtElement result;

  for (gint i = 0; i < info->arity; i++)
    if (isnan (values[i].real = numbers[node->operands[i]->index]))
      return NAN;
  if ((info->kinds & GT_REAL) == 0)
    return 1;
  if (info->result == GT_RESULT_SELECTION)
    return values[values[0].real != 0 ? 1 : 2].real;
  if (gives_truth (node))
    signature.result = GT_BOOL;
  result = gt_apply_to_elements (node->code, &signature,
                                 (const GtElement *[]){ &values[0], &values[1], &values[2] });
  return signature.result == GT_BOOL ? result.boolean : result.real;
}

/* The narrowest float type in which a tensor of the typed graph may meet a plain number. */
static GtType
find_narrowest (const GtGraph *graph, const GtInput *inputs)
{
  GtType narrowest = GT_F64;

  for (guint index = 0; index < graph->nodes->len; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);
      const GtOperand *input = node->kind == GT_NODE_INPUT ? &(inputs++)->operand : NULL;
      GtType type = input != NULL && !input->is_literal ? input->scalar.type
                    : node->kind == GT_NODE_CAST        ? (GtType) node->code
                    : gives_truth (node)                ? GT_BOOL
                                                        : GT_F64;

      narrowest = MIN (narrowest, gt_type_real (gt_type_inexact (type)));
    }
  return narrowest;
}

/* Whether a tensor meets a number that is out of the range of the tensor's type, as in `x * rate` for an
 * f32 x and a rate of 1e-50, where the number may come from a float literal among the inputs. Such an
 * operation is done in f64, and so needs a typed graph of its own. */
static gboolean
has_extreme_number (const GtGraph *graph, const GtInput *inputs)
{
  gboolean is_found = FALSE;
  gdouble *numbers;
  gboolean has_float = FALSE;
  GtType narrowest;

  for (guint i = 0; i < graph->inputs->len; i++)
    has_float |= is_float_literal (&inputs[i].operand);
  if (!has_float || (narrowest = find_narrowest (graph, inputs)) == GT_F64)
    return FALSE;

  numbers = g_new (gdouble, graph->nodes->len);
  for (guint index = 0; index < graph->nodes->len && !is_found; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);
      const GtOperand *input = node->kind == GT_NODE_INPUT ? &(inputs++)->operand : NULL;

      numbers[index] = input != NULL && input->is_literal ? estimate (&input->scalar)
                       : node->kind == GT_NODE_LITERAL    ? estimate (&node->value)
                       : node->kind == GT_NODE_APPLY      ? estimate_node (node, numbers)
                                                          : NAN;
      for (gint i = 0; isnan (numbers[index]) && node->operands[i] != NULL; i++)
        {
          gdouble number = numbers[node->operands[i]->index];

          if (node->operands[i]->kind != GT_NODE_LITERAL
              && (gives_truth (node) ? gt_is_lost_in (GT_DOUBLE (number), narrowest)
                                     : gt_is_beyond_f32 (number)))
            is_found = TRUE;
        }
    }
  g_free (numbers);
  return is_found;
}

/* Gives NULL without failing if the values of float literals matter after all. */
static GtTypedGraph *
build_typed_graph (GtCall *call,
                   const GtGraph *graph,
                   const GtInput *inputs,
                   gboolean optimises,
                   gboolean builds_in_all)
{
  if (!gt_check_headroom (call, graph->nodes->len * GT_NODE_COST))
    return NULL;

  g_autoptr (GtTypedGraph) typed = gt_typed_graph_new (graph->inputs->len, optimises);
  GtTerm *terms = g_new0 (GtTerm, (gsize) graph->inputs->len + graph->outputs->len);
  GtTerm *outputs = terms + graph->inputs->len;
  g_auto (GtChecker) self;
  gboolean is_checked;

  gt_checker_init (&self, call, typed);
  for (guint i = 0; i < graph->inputs->len; i++)
    terms[i] = add_input (&self, &inputs[i], i, builds_in_all);
  is_checked = gt_checker_add_graph (&self, graph, terms, outputs);
  for (guint i = 0; i < graph->outputs->len && is_checked; i++)
    gt_typed_graph_add_output (typed,
                               gt_typed_graph_cast (typed, outputs[i].value, outputs[i].type),
                               outputs[i].names, outputs[i].is_literal);
  g_free (terms);
  return is_checked ? gt_typed_graph_finish (g_steal_pointer (&typed)) : NULL;
}

static void
append_input (GtKey *key, const GtInput *input, gboolean builds_in_all)
{
  const GTensorScalar *scalar = &input->operand.scalar;
  const GtDimensions *dimensions = &input->dimensions;
  guint8 header[] = { scalar->type,
                      input->operand.is_literal,
                      dimensions->rank,
                      dimensions->names != NULL,
                      is_built_in (input, builds_in_all),
                      input->operand.big != NULL,
                      input->operand.may_be_integer };

  gt_key_append (key, header, sizeof header);
  gt_key_append (key, dimensions->shape, dimensions->rank * sizeof (gint64));
  if (input->operand.big != NULL)
    gt_key_append (key, input->operand.big, sizeof (GtBig));
  else if (is_built_in (input, builds_in_all))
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

static GtTypedGraph *
find_typed_graph (GtCall *call, const GtGraph *graph, const GtInput *inputs, gboolean builds_in_all)
{
  GtTypedGraph *typed;
  g_auto (GtKey) key;

  gt_key_init (&key, GT_CACHED_TYPED_GRAPH);
  gt_key_append_number (&key, graph->serial);
  for (guint i = 0; i < graph->inputs->len; i++)
    append_input (&key, &inputs[i], builds_in_all);

  typed = gt_cache_look_up (&key);
  if (typed == NULL
      && (typed = build_typed_graph (call, graph, inputs, TRUE, builds_in_all)) != NULL)
    gt_cache_insert (&key, typed, (GDestroyNotify) gt_typed_graph_unref,
                     gt_typed_graph_cost (typed));
  return typed;
}

GtTypedGraph *
gt_check_graph (GtCall *call, const GtGraph *graph, const GtInput *inputs, gboolean optimises)
{
  GtTypedGraph *typed;

  if (!gt_check_node_count (call, graph->nodes->len)
      || !gt_check_headroom (call, graph->nodes->len * sizeof (gdouble)))
    return NULL;
  for (guint i = 0; i < graph->inputs->len; i++)
    if (!check_input_size (call, &inputs[i].dimensions))
      return NULL;
  if (!optimises)
    return build_typed_graph (call, graph, inputs, FALSE, TRUE);

  typed = has_extreme_number (graph, inputs) ? NULL : find_typed_graph (call, graph, inputs, FALSE);
  return typed != NULL || call->failed ? typed : find_typed_graph (call, graph, inputs, TRUE);
}
