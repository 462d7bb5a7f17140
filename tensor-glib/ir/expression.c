/* The public object around an untyped graph. ir/build.c has the calls that make one. */

#include "ir/expression.h"

#include "ir/text.h"
#include "runtime/headroom.h"
#include "runtime/walk.h"

#include <stdatomic.h>

/**
 * SECTION:gtensor-expression
 * @title: GTensorExpression
 * @short_description: A calculation that runs in one pass
 *
 * An expression is an immutable graph of named inputs, literals, elementwise operations, casts and
 * reductions, with one output or several. Parse it from text or build it by calls, and then
 * evaluate it over any tensors, from any number of threads.
 *
 * The text has Python's operators and precedence. Statements end at `;` or a line end, all but the
 * last name an intermediate value, and the last lists the outputs:
 *
 * |[<!-- language="plain" -->
 * m = max(x, axis=-1, keepdims=true)
 * e = exp(x - m)
 * e / sum(e, axis=-1, keepdims=true)
 * ]|
 *
 * Text may be 1 MB long and nest 256 deep, and an expression may have 100,000 distinct nodes.
 * Beyond that, calls fail with %GTENSOR_ERROR_LIMIT.
 */

/**
 * GTensorExpression:
 *
 * An immutable expression. One made with no arguments is the literal 0.
 *
 * Since: 1.0
 */
struct _GTensorExpression
{
  GObject parent_instance;

  /* Building by calls would take quadratic time if each copied its operands. So an expression keeps
   * only its own few nodes and its arguments, and the whole graph is put together on first use. */
  GtGraph *body;
  /* One for each input of the body, NULL where that stays an input. May be NULL as a whole. */
  GTensorExpression **arguments;
  GtGraph *graph;
  /* Bounds on the number of nodes. The upper one counts what is shared more than once. */
  gsize depth;
  gsize most_nodes;
  /* What n_built must reach before this, or what is made of it, is counted again. */
  _Atomic guint64 next_count;
};

/* The nodes that calls have added to all expressions. */
static _Atomic guint64 n_built;

G_DEFINE_FINAL_TYPE (GTensorExpression, gtensor_expression, G_TYPE_OBJECT)

static guint
count_arguments (const GTensorExpression *self)
{
  return self->arguments != NULL ? self->body->inputs->len : 0;
}

/* They outlive their expression, so that a chain of expressions is freed without recursion. */
typedef struct
{
  GTensorExpression **expressions;
  guint n_expressions;
  GtDrop drop;
} Arguments;

static void
free_arguments (gpointer data)
{
  Arguments *self = data;

  for (guint i = 0; i < self->n_expressions; i++)
    g_clear_object (&self->expressions[i]);
  g_free (self->expressions);
  g_free (self);
}

static void
gtensor_expression_finalize (GObject *object)
{
  GTensorExpression *self = GTENSOR_EXPRESSION (object);
  Arguments *arguments = g_new (Arguments, 1);

  arguments->expressions = self->arguments;
  arguments->n_expressions = count_arguments (self);
  gt_drop_flat (&arguments->drop, arguments, free_arguments);
  g_clear_pointer (&self->graph, gt_graph_unref);
  gt_graph_unref (self->body);

  G_OBJECT_CLASS (gtensor_expression_parent_class)->finalize (object);
}

static void
gtensor_expression_class_init (GTensorExpressionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_expression_finalize;
}

static void
gtensor_expression_init (GTensorExpression *self)
{
  static GtGraph *zero;

  if (g_once_init_enter (&zero))
    g_once_init_leave (&zero, gt_parse (GT_CALL ("new", NULL), "0"));
  self->body = gt_graph_ref (zero);
  self->depth = self->most_nodes = 1;
}

GTensorExpression *
gt_expression_new (GtGraph *graph)
{
  GTensorExpression *self;

  if (graph == NULL)
    return NULL;
  self = g_object_new (GTENSOR_TYPE_EXPRESSION, NULL);
  gt_graph_unref (self->body);
  self->body = graph;
  self->most_nodes = graph->nodes->len;
  return self;
}

static gpointer
get_argument (gconstpointer node, guint i, gpointer data)
{
  const GTensorExpression *self = node;

  if (i == count_arguments (self))
    return NULL;
  /* The walk has seen the expression itself, and so passes over it. */
  return self->arguments[i] != NULL ? self->arguments[i] : (gpointer) self;
}

/* The expressions that @self is made of, and last itself. */
static GPtrArray *
list_parts (GTensorExpression *self)
{
  return gt_postorder ((gpointer *) &self, 1, get_argument, NULL);
}

static GtGraph *
assemble (const GPtrArray *parts)
{
  g_autoptr (GHashTable) results = g_hash_table_new (NULL, NULL);
  GtGraph *graph = gt_graph_new ();

  for (guint index = 0; index < parts->len; index++)
    {
      GTensorExpression *part = parts->pdata[index];
      const GtGraph *body = part->body;
      GtNode **copies = g_new0 (GtNode *, body->nodes->len);

      for (guint i = 0; i < count_arguments (part); i++)
        copies[((GtNode *) body->inputs->pdata[i])->index] =
            g_hash_table_lookup (results, part->arguments[i]);
      gt_graph_import (graph, body, copies);
      g_hash_table_insert (results, part, copies[((GtNode *) body->outputs->pdata[0])->index]);
      for (guint i = 0; i < body->outputs->len && index == parts->len - 1; i++)
        gt_graph_add_output (graph, copies[((GtNode *) body->outputs->pdata[i])->index],
                             body->output_names->pdata[i]);
      g_free (copies);
    }
  return gt_graph_finish (graph);
}

/* Counting nodes takes as long as assembling them. So that building stays linear, the same parts
 * are counted again only once a good share as many nodes have been added. */
static gboolean
check_size (GtCall *call, GTensorExpression *self)
{
  guint64 now = atomic_fetch_add (&n_built, self->body->nodes->len) + self->body->nodes->len;
  g_autoptr (GPtrArray) parts = NULL;
  g_autoptr (GtGraph) graph = NULL;

  if (self->most_nodes <= GT_MAX_NODES || now < self->next_count)
    return gt_check_node_count (call, self->depth);
  if (!gt_check_headroom (call, GT_MAX_NODES * GT_NODE_COST / 2))
    return FALSE;
  parts = list_parts (self);
  graph = assemble (parts);
  if (!gt_check_node_count (call, graph->nodes->len))
    return FALSE;
  self->most_nodes = graph->nodes->len;
  for (guint i = 0; i < parts->len; i++)
    now += ((GTensorExpression *) parts->pdata[i])->body->nodes->len / 4 + 1;
  for (guint i = 0; i < parts->len; i++)
    ((GTensorExpression *) parts->pdata[i])->next_count = now;
  return TRUE;
}

GTensorExpression *
gt_expression_compose (GtCall *call, GtGraph *body, GTensorExpression *const *arguments)
{
  g_autoptr (GTensorExpression) self = gt_expression_new (body);
  gboolean adds_nodes = body->nodes->len > body->inputs->len;

  self->arguments = g_new0 (GTensorExpression *, body->inputs->len);
  for (guint i = 0; i < body->inputs->len; i++)
    {
      if (arguments[i] == NULL)
        continue;
      self->arguments[i] = g_object_ref (arguments[i]);
      self->depth =
          MAX (self->depth, arguments[i]->depth + (adds_nodes && body->outputs->len == 1));
      self->most_nodes = MIN (self->most_nodes + arguments[i]->most_nodes - 1, GT_MAX_NODES + 1);
      self->next_count = MAX (self->next_count, arguments[i]->next_count);
      if (arguments[i]->body->outputs->len > 1)
        return gt_fail_null (call, INVALID_ARGUMENT,
                             "an operand has %u outputs; choose one with get_output",
                             arguments[i]->body->outputs->len);
    }
  return gt_check_headroom (call, GT_NODE_COST) && check_size (call, self) ? g_steal_pointer (&self)
                                                                           : NULL;
}

GtGraph *
gt_expression_graph (GTensorExpression *self)
{
  if (self->arguments == NULL)
    return self->body;
  if (g_once_init_enter (&self->graph))
    {
      g_autoptr (GPtrArray) parts = list_parts (self);

      g_once_init_leave (&self->graph, assemble (parts));
    }
  return self->graph;
}

GtGraph *
gt_expression_try_graph (GtCall *call, GTensorExpression *self)
{
  gboolean is_assembled = self->arguments == NULL || g_atomic_pointer_get (&self->graph) != NULL;

  return is_assembled || gt_check_headroom (call, self->most_nodes * GT_NODE_COST / 2)
             ? gt_expression_graph (self)
             : NULL;
}

/**
 * gtensor_expression_parse:
 * @text: the expression, in UTF-8
 * @error: return location for a #GError, or %NULL
 *
 * Reads an expression. A fault is reported with its line and column, and a hint.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_parse (const gchar *text, GError **error)
{
  GT_REQUIRE (text != NULL, NULL);

  return gt_expression_new (gt_parse (GT_CALL ("parse", error), text));
}

/**
 * gtensor_expression_to_string:
 * @self: a #GTensorExpression
 *
 * Writes the expression on one line, as text that parses back to an equal one. A value that is
 * used twice gets a name.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.0
 */
gchar *
gtensor_expression_to_string (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);

  return gt_graph_to_text (gt_expression_graph (self));
}

/**
 * gtensor_expression_to_graphviz:
 * @self: a #GTensorExpression
 *
 * Describes the graph for drawing.
 *
 * Returns: (transfer full): text in Graphviz's DOT language
 *
 * Since: 1.0
 */
gchar *
gtensor_expression_to_graphviz (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);

  return gt_graph_to_graphviz (gt_expression_graph (self));
}

/**
 * gtensor_expression_equal:
 * @self: a #GTensorExpression
 * @other: (nullable): another expression
 *
 * Compares two graphs. The names of inputs count; those of intermediate values and outputs don't.
 *
 * Returns: whether both compute the same outputs by the same operations
 *
 * Since: 1.0
 */
gboolean
gtensor_expression_equal (GTensorExpression *self, GTensorExpression *other)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), FALSE);
  g_return_val_if_fail (other == NULL || GTENSOR_IS_EXPRESSION (other), FALSE);

  return other != NULL && gt_graphs_equal (gt_expression_graph (self), gt_expression_graph (other));
}

/**
 * gtensor_expression_get_n_nodes:
 * @self: a #GTensorExpression
 *
 * Counts the inputs, literals and operations that the outputs need. Equal ones count once.
 *
 * Returns: the number of nodes
 *
 * Since: 1.0
 */
guint
gtensor_expression_get_n_nodes (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), 0);

  return gt_expression_graph (self)->nodes->len;
}

/**
 * gtensor_expression_get_input_names:
 * @self: a #GTensorExpression
 *
 * Lists the tensors that an evaluation needs.
 *
 * Returns: (array zero-terminated=1) (transfer full): their names, in the order of their first use
 *
 * Since: 1.0
 */
gchar **
gtensor_expression_get_input_names (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);

  const GPtrArray *inputs = gt_expression_graph (self)->inputs;
  gchar **names = g_new0 (gchar *, inputs->len + 1);

  for (guint i = 0; i < inputs->len; i++)
    names[i] = g_strdup (((GtNode *) inputs->pdata[i])->name);
  return names;
}

/**
 * gtensor_expression_get_n_outputs:
 * @self: a #GTensorExpression
 *
 * Counts the tensors that an evaluation gives.
 *
 * Returns: the number of outputs, which is at least 1
 *
 * Since: 1.0
 */
guint
gtensor_expression_get_n_outputs (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), 0);

  return self->body->outputs->len;
}

/**
 * gtensor_expression_get_output_names:
 * @self: a #GTensorExpression
 *
 * Lists what the outputs are called. In text, an output has a name when it is a named intermediate
 * value, as both are in `q = a // b; r = a % b; q, r`.
 *
 * Returns: (array zero-terminated=1) (transfer full): a name for each output, which is empty where
 *   it has none
 *
 * Since: 1.0
 */
gchar **
gtensor_expression_get_output_names (GTensorExpression *self)
{
  g_return_val_if_fail (GTENSOR_IS_EXPRESSION (self), NULL);

  const GPtrArray *own = self->body->output_names;
  gchar **names = g_new0 (gchar *, own->len + 1);

  for (guint i = 0; i < own->len; i++)
    names[i] = g_strdup (own->pdata[i]);
  return names;
}

/**
 * gtensor_expression_get_output:
 * @self: a #GTensorExpression
 * @index: which output, from 0
 * @error: return location for a #GError, or %NULL
 *
 * Cuts the expression down to one of its outputs.
 *
 * Returns: (transfer full): an expression that needs only the inputs of that output, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensorExpression *
gtensor_expression_get_output (GTensorExpression *self, guint index, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);

  GtCall *call = GT_CALL ("get_output", error);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  GtGraph *part;

  if (index >= self->body->outputs->len)
    return gt_fail_null (call, INDEX, "index %u is out of range for %u outputs", index,
                         self->body->outputs->len);
  part = gt_graph_extract (self->body, index, inputs);
  if (self->arguments == NULL)
    return gt_expression_new (part);
  for (guint i = 0; i < inputs->len; i++)
    inputs->pdata[i] = self->arguments[GPOINTER_TO_UINT (inputs->pdata[i])];
  return gt_expression_compose (call, part, (GTensorExpression **) inputs->pdata);
}

/**
 * gtensor_expression_with_correction:
 * @self: a #GTensorExpression whose one output is a `var` or a `std`
 * @correction: what to subtract from the number of elements: 0 for a population, 1 for a sample
 * @error: return location for a #GError, or %NULL
 *
 * Gives that variance or standard deviation a correction, as `correction=` does in text.
 *
 * Returns: (transfer full): the expression, or %NULL on error
 *
 * Since: 1.1
 */
GTensorExpression *
gtensor_expression_with_correction (GTensorExpression *self, gdouble correction, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (self), NULL);

  GtCall *call = GT_CALL ("with_correction", error);
  /* Only the body need be copied, unless its output is one of its arguments. */
  gboolean is_own = ((GtNode *) self->body->outputs->pdata[0])->kind != GT_NODE_INPUT;
  const GtGraph *source = is_own ? self->body : gt_expression_try_graph (call, self);
  GtGraph *graph;
  GtNode **copies;
  GtNode model;

  if (source == NULL || !gt_check_headroom (call, source->nodes->len * GT_NODE_COST))
    return NULL;
  model = *(GtNode *) source->outputs->pdata[0];
  if (source->outputs->len > 1 || model.kind != GT_NODE_REDUCE || !gt_takes_correction (model.code))
    return gt_fail_null (call, INVALID_ARGUMENT, "only a var or a std takes a correction");

  graph = gt_graph_new ();
  copies = g_new0 (GtNode *, source->nodes->len);
  gt_graph_import (graph, source, copies);
  model.operands[0] = copies[model.operands[0]->index];
  model.value = GT_DOUBLE (correction);
  gt_graph_add_output (graph, gt_graph_add (graph, model), source->output_names->pdata[0]);
  g_free (copies);
  gt_graph_finish (graph);
  return is_own && self->arguments != NULL ? gt_expression_compose (call, graph, self->arguments)
                                           : gt_expression_new (graph);
}
