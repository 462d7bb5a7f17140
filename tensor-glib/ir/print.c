/* A graph as text that parses back to an equal one, and as Graphviz. */

#include "core/decimal.h"
#include "ir/text.h"
#include "ir/vocabulary.h"
#include "runtime/hash.h"

#include <string.h>

/* A deeper node gets a statement of its own. That bounds the recursion here, and keeps the text
 * within the parser's limit. */
#define MAX_DEPTH 64

/* The most operands in a part that a program's statement writes out more than once. */
#define MAX_REPEATED 32

typedef struct
{
  GString *text;
  /* For each node, the name that stands for it, or NULL. */
  const gchar **variables;
  GtNames *names;
  /* Programs have so many casts that they print them as f32(x). */
  gboolean shortens_casts;
} Printer;

static void append_node (Printer *self, const GtNode *node, GtPrecedence loosest);

static void
append_literal (GString *text, const GTensorScalar *value)
{
  if (value->type != GT_C128)
    {
      gt_append_value (text, value);
      return;
    }
  gt_append_value (g_string_append (text, "complex("),
                   &GT_DOUBLE (creal (value->value.complex128)));
  gt_append_value (g_string_append (text, ", "), &GT_DOUBLE (cimag (value->value.complex128)));
  g_string_append_c (text, ')');
}

static void
append_quoted (GString *text, const gchar *content, gchar quote)
{
  g_string_append_c (text, quote);
  for (const gchar *c = content; *c != '\0'; c++)
    {
      const gchar *escaped =
          *c == quote || strchr ("'\"", *c) == NULL ? strchr (GT_ESCAPED, *c) : NULL;

      if (escaped != NULL)
        g_string_append_c (text, '\\');
      g_string_append_c (text, escaped != NULL ? GT_ESCAPE_LETTERS[escaped - GT_ESCAPED] : *c);
    }
  g_string_append_c (text, quote);
}

static void
append_axes (GString *text, GVariant *axes)
{
  gsize n_axes = g_variant_n_children (axes);

  g_string_append (text, n_axes == 1 ? ", axis=" : ", axis=(");
  for (gsize i = 0; i < n_axes; i++)
    {
      g_autoptr (GVariant) axis = NULL;

      g_variant_get_child (axes, i, "v", &axis);
      g_string_append (text, i > 0 ? ", " : "");
      if (g_variant_is_of_type (axis, G_VARIANT_TYPE_STRING))
        append_quoted (text, g_variant_get_string (axis, NULL), '\'');
      else
        g_string_append_printf (text, "%d", g_variant_get_int32 (axis));
    }
  g_string_append (text, n_axes == 1 ? "" : ")");
}

static void
append_options (GString *text, const GtNode *node)
{
  if (node->kind == GT_NODE_CAST || node->kind == GT_NODE_BITCAST)
    g_string_append_printf (text, ", %s", gt_type_name (node->code));
  if (node->axes != NULL)
    append_axes (text, node->axes);
  if (node->keeps_dimensions)
    g_string_append (text, ", keepdims=true");
  if (node->kind == GT_NODE_REDUCE
      && (node->value.value.real != 0 || signbit (node->value.value.real)))
    gt_append_value (g_string_append (text, ", correction="), &node->value);
}

static const GtOperator *
operator_of (const GtNode *node)
{
  /* A minus before a number would be read as part of it. */
  if (node->kind != GT_NODE_APPLY
      || (node->code == GT_OP_negative && node->operands[0]->kind == GT_NODE_LITERAL))
    return NULL;
  return gt_operator_of (node->code);
}

static GtPrecedence
precedence_of (const GtNode *node)
{
  const GtOperator *row = operator_of (node);
  const GTensorScalar *value = &node->value;

  if (node->kind == GT_NODE_LITERAL
      && (value->type == GT_I64 ? value->value.int64 < 0
                                : value->type == GT_F64 && signbit (value->value.real)))
    return GT_BINDS_PREFIX;
  return row != NULL ? row->precedence : GT_BINDS_ATOM;
}

static void
append_operation (Printer *self, const GtNode *node, const GtOperator *row)
{
  gboolean is_power = row->op == GT_OP_pow;

  if (node->operands[1] == NULL)
    {
      g_string_append_printf (self->text, row->op == GT_OP_logical_not ? "%s " : "%s", row->symbol);
      append_node (self, node->operands[0], row->precedence);
      return;
    }
  /* Powers group to the right, and comparisons chain. */
  append_node (self, node->operands[0],
               row->precedence + (is_power || row->precedence == GT_BINDS_COMPARISON));
  g_string_append_printf (self->text, " %s ", row->symbol);
  append_node (self, node->operands[1], is_power ? GT_BINDS_PREFIX : row->precedence + 1);
}

static void
append_element (Printer *self, const GtNode *node)
{
  g_string_append (self->text, node->name);
  if (node->operands[0] == NULL)
    return;
  g_string_append_c (self->text, '[');
  append_node (self, node->operands[0], GT_BINDS_CONDITIONAL);
  g_string_append_c (self->text, ']');
}

static void
append_definition (Printer *self, const GtNode *node)
{
  if (node->kind == GT_NODE_LITERAL)
    append_literal (self->text, &node->value);
  else if (operator_of (node) != NULL)
    append_operation (self, node, operator_of (node));
  else if (node->kind == GT_NODE_LOAD)
    append_element (self, node);
  else if (node->kind == GT_NODE_CAST && self->shortens_casts)
    {
      g_string_append_printf (self->text, "%s(", gt_type_name (node->code));
      append_node (self, node->operands[0], GT_BINDS_CONDITIONAL);
      g_string_append_c (self->text, ')');
    }
  else
    {
      g_string_append_printf (self->text, "%s(", gt_function_name (node));
      if (gt_node_has_buffer (node))
        append_element (self, node);
      for (gint i = gt_node_has_buffer (node); node->operands[i] != NULL; i++)
        {
          g_string_append (self->text, i > 0 ? ", " : "");
          append_node (self, node->operands[i], GT_BINDS_CONDITIONAL);
        }
      append_options (self->text, node);
      g_string_append_c (self->text, ')');
    }
}

static void
append_node (Printer *self, const GtNode *node, GtPrecedence loosest)
{
  gboolean is_looser = precedence_of (node) < loosest;

  if (self->variables[node->index] != NULL)
    {
      g_string_append (self->text, self->variables[node->index]);
      return;
    }
  g_string_append (self->text, is_looser ? "(" : "");
  append_definition (self, node);
  g_string_append (self->text, is_looser ? ")" : "");
}

/* Adds to @definitions a "name = value" for each node that has a variable, and gives the text of each
 * output. It frees the printer's variables. */
static GPtrArray *
write_statements (Printer *self, const GtGraph *graph, GPtrArray *definitions)
{
  GPtrArray *values = g_ptr_array_new_with_free_func (g_free);

  for (guint index = 0; index < graph->nodes->len; index++)
    if (self->variables[index] != NULL && gt_graph_node (graph, index)->kind != GT_NODE_INPUT)
      {
        self->text = g_string_append (g_string_new (self->variables[index]), " = ");
        append_definition (self, gt_graph_node (graph, index));
        g_ptr_array_add (definitions, g_string_free (self->text, FALSE));
      }
  for (guint i = 0; i < graph->outputs->len; i++)
    {
      self->text = g_string_new (NULL);
      append_node (self, graph->outputs->pdata[i], GT_BINDS_CONDITIONAL);
      g_ptr_array_add (values, g_string_free (self->text, FALSE));
    }
  g_free (self->variables);
  return values;
}

/* @wanted if there is one and it is free, and otherwise a numbered name. */
static const gchar *
take_name (Printer *self, const gchar *wanted)
{
  gchar *name = g_strdup (wanted);

  while (name == NULL || g_hash_table_contains (self->names->taken, name))
    {
      g_free (name);
      name = g_strdup_printf ("t%u", ++self->names->n_numbered);
    }
  g_hash_table_add (self->names->taken, name);
  return name;
}

static void
name_inputs_and_outputs (Printer *self, const GtGraph *graph)
{
  for (guint i = 0; i < graph->inputs->len; i++)
    {
      const GtNode *input = graph->inputs->pdata[i];

      self->variables[input->index] = take_name (self, input->name);
    }
  for (guint i = 0; i < graph->outputs->len; i++)
    {
      const GtNode *output = graph->outputs->pdata[i];
      const gchar *name = graph->output_names->pdata[i];

      if (name[0] != '\0' && self->variables[output->index] == NULL)
        self->variables[output->index] = take_name (self, name);
    }
}

static void
count_uses (const GtGraph *graph, guint *n_uses)
{
  for (guint i = 0; i < graph->outputs->len; i++)
    n_uses[((const GtNode *) graph->outputs->pdata[i])->index]++;
  for (guint index = 0; index < graph->nodes->len; index++)
    for (GtNode *const *operand = gt_graph_node (graph, index)->operands; *operand != NULL;
         operand++)
      n_uses[(*operand)->index]++;
}

static const gchar *
given_name (const GtNode *node)
{
  return gt_node_has_buffer (node) ? NULL : node->name;
}

static void
name_intermediates (Printer *self, const GtGraph *graph)
{
  guint *n_uses = g_new0 (guint, 2 * (gsize) graph->nodes->len);
  guint *depths = n_uses + graph->nodes->len;

  count_uses (graph, n_uses);
  for (guint index = 0; index < graph->nodes->len; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);

      if (node->operands[0] == NULL || self->variables[index] != NULL)
        continue;
      for (GtNode *const *operand = node->operands; *operand != NULL; operand++)
        depths[index] = MAX (depths[index], depths[(*operand)->index] + 1);
      if (n_uses[index] > 1 || depths[index] == MAX_DEPTH || given_name (node) != NULL)
        {
          self->variables[index] = take_name (self, given_name (node));
          depths[index] = 0;
        }
    }
  g_free (n_uses);
}

gchar *
gt_graph_to_text (const GtGraph *graph)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (gt_hash_name, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) statements = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) values = NULL;
  Printer self = { NULL, g_new0 (const gchar *, graph->nodes->len), &(GtNames){ taken, 0 }, FALSE };

  name_inputs_and_outputs (&self, graph);
  name_intermediates (&self, graph);
  values = write_statements (&self, graph, statements);
  g_ptr_array_add (values, NULL);
  g_ptr_array_add (statements, g_strjoinv (", ", (gchar **) values->pdata));
  g_ptr_array_add (statements, NULL);
  return g_strjoinv ("; ", (gchar **) statements->pdata);
}

/* Written out in full, unless that would be too deep, or far longer than the graph. */
static void
name_large_parts (Printer *self, const GtGraph *graph)
{
  guint *depths = g_new0 (guint, 3 * (gsize) graph->nodes->len);
  guint *sizes = depths + graph->nodes->len;
  guint *n_uses = sizes + graph->nodes->len;

  count_uses (graph, n_uses);
  for (guint index = 0; index < graph->nodes->len; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);

      for (GtNode *const *operand = node->operands; *operand != NULL; operand++)
        {
          depths[index] = MAX (depths[index], depths[(*operand)->index] + 1);
          sizes[index] += sizes[(*operand)->index] + 1;
        }
      if (node->kind == GT_NODE_INPUT)
        self->variables[index] = node->name;
      else if (n_uses[index] > 1
                   ? sizes[index] > MAX_REPEATED
                   : depths[index] > MAX_DEPTH && !g_ptr_array_find (graph->outputs, node, NULL))
        {
          self->variables[index] = take_name (self, NULL);
          depths[index] = sizes[index] = 0;
        }
    }
  g_free (depths);
}

GPtrArray *
gt_graph_to_values (const GtGraph *graph, GtNames *names, GPtrArray *definitions)
{
  Printer self = { NULL, g_new0 (const gchar *, graph->nodes->len), names, TRUE };

  name_large_parts (&self, graph);
  return write_statements (&self, graph, definitions);
}

static void
append_label (GString *text, const GtNode *node)
{
  g_autoptr (GString) label = g_string_new (node->name);

  if (node->name != NULL && node->kind != GT_NODE_INPUT)
    g_string_append (label, gt_node_has_buffer (node) ? ": " : " = ");
  if (node->kind == GT_NODE_LITERAL)
    append_literal (label, &node->value);
  else if (node->kind != GT_NODE_INPUT)
    append_options (g_string_append (label, gt_function_name (node)), node);
  append_quoted (text, label->str, '"');
}

gchar *
gt_graph_to_graphviz (const GtGraph *graph)
{
  GString *text = g_string_new ("digraph expression {\n  ordering=in;\n");

  for (guint index = 0; index < graph->nodes->len; index++)
    {
      const GtNode *node = gt_graph_node (graph, index);

      g_string_append_printf (text, "  n%u [label=", index);
      append_label (text, node);
      g_string_append (text, node->kind == GT_NODE_INPUT     ? ", shape=box];\n"
                             : node->kind == GT_NODE_LITERAL ? ", shape=plaintext];\n"
                                                             : "];\n");
      for (gint i = 0; node->operands[i] != NULL; i++)
        g_string_append_printf (text, "  n%u -> n%u;\n", node->operands[i]->index, index);
    }
  for (guint i = 0; i < graph->outputs->len; i++)
    {
      const gchar *name = graph->output_names->pdata[i];

      g_string_append_printf (text, "  out%u [label=", i);
      if (name[0] != '\0')
        append_quoted (text, name, '"');
      else
        g_string_append_printf (text, "\"output %u\"", i);
      g_string_append_printf (text, ", shape=box, peripheries=2];\n  n%u -> out%u;\n",
                              ((const GtNode *) graph->outputs->pdata[i])->index, i);
    }
  return g_string_free (g_string_append (text, "}\n"), FALSE);
}
