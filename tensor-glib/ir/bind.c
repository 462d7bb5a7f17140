/* Copies the graph of a formula, with what the caller has bound in the place of its parameters. */

#include "ir/bind.h"

#include "ir/cache.h"
#include "ir/text.h"
#include "runtime/headroom.h"

#include <string.h>

gint
gt_find_named (const GtNamed *named, const gchar *name)
{
  gint i = 0;

  while (named[i].name != NULL
         && (named[i].name[0] != name[0] || strcmp (named[i].name, name) != 0))
    i++;
  return i;
}

/* In the form that a GtNode has them. */
static GVariant *
list_axes (GtAxes axes)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("av"));

  if (axes == GT_EVERY_AXIS)
    return NULL;
  for (gint axis = 0; axis < GT_MAX_RANK; axis++)
    if (axes & GT_AXIS (axis))
      g_variant_builder_add (&list, "v", g_variant_new_int32 (axis));
  return g_variant_ref_sink (g_variant_builder_end (&list));
}

static GtNode *
add_cast (GtGraph *graph, GtNode *node, GtType type)
{
  return gt_graph_add (graph, (GtNode){ GT_NODE_CAST, type, { node }, .place = GT_OWN_PLACE });
}

/* Adds @model, whose operands are bound already, to @graph. */
static GtNode *
bind_node (GtGraph *graph, GtNode model, const GtNamed *named)
{
  GtNamed match =
      gt_node_is_named (&model) ? named[gt_find_named (named, model.name)] : (GtNamed){ 0 };
  g_autoptr (GVariant) axes = NULL;

  if (match.kind == GT_NAMED_CONVERTED)
    return add_cast (graph, gt_graph_add (graph, model), match.code);
  if (match.kind == GT_NAMED_TYPE)
    return add_cast (graph, model.operands[0], match.code);
  if (match.kind == GT_NAMED_CONSTANT)
    model = (GtNode){ GT_NODE_LITERAL, .value = match.value, .place = GT_OWN_PLACE };
  else if (match.kind == GT_NAMED_OPERATION || match.kind == GT_NAMED_REDUCTION)
    {
      model.kind = match.kind == GT_NAMED_OPERATION ? GT_NODE_APPLY : GT_NODE_REDUCE;
      model.code = match.code;
      model.value = match.value;
      model.keeps_dimensions = match.keeps_dimensions;
      axes = model.kind == GT_NODE_REDUCE ? list_axes (match.axes) : NULL;
    }
  else if (model.kind == GT_NODE_REDUCE && model.operands[1] != NULL)
    {
      axes = list_axes (model.operands[1]->value.value.uint64);
      model.operands[1] = NULL;
    }
  else if (model.kind == GT_NODE_APPLY && model.code == GT_OP_where && model.operands[0] != NULL
           && model.operands[0]->kind == GT_NODE_LITERAL)
    return model.operands[model.operands[0]->value.value.boolean ? 1 : 2];
  model.axes = axes != NULL ? axes : model.axes;
  return gt_graph_add (graph, model);
}

static GtGraph *
bind_graph (const GtGraph *source, const GtNamed *named)
{
  const GtNamed *output_type = &named[gt_find_named (named, GT_OUTPUT_TYPE)];
  GtNode **copies = g_new (GtNode *, source->nodes->len);
  GtGraph *graph = gt_graph_new ();

  for (guint index = 0; index < source->nodes->len; index++)
    {
      GtNode model = *gt_graph_node (source, index);

      for (gint i = 0; model.operands[i] != NULL; i++)
        model.operands[i] = copies[model.operands[i]->index];
      copies[index] = bind_node (graph, model, named);
    }
  for (guint i = 0; i < source->outputs->len; i++)
    {
      GtNode *node = copies[((GtNode *) source->outputs->pdata[i])->index];

      gt_graph_add_output (
          graph, output_type->name != NULL ? add_cast (graph, node, output_type->code) : node,
          NULL);
    }
  g_free (copies);
  return gt_graph_finish (graph);
}

GtGraph *
gt_bind_formula (GtCall *call, const gchar *formula, const GtNamed *named)
{
  g_autoptr (GtGraph) source = NULL;
  g_auto (GtKey) key;
  GtGraph *graph;

  gt_key_init (&key, GT_CACHED_BOUND_FORMULA);
  if (call->failed)
    return NULL;
  gt_key_append (&key, &formula, sizeof formula);
  for (const GtNamed *each = named; each->name != NULL; each++)
    if (each->kind >= GT_NAMED_CONVERTED)
      {
        guint64 fields[3] = { (guint64) each->code << 24 | each->value.type << 16 | each->kind << 8
                                  | each->keeps_dimensions,
                              each->axes };

        memcpy (&fields[2], &each->value.value, MIN (gt_type_size (each->value.type), 8));
        gt_key_append (&key, each->name, strlen (each->name) + 1);
        gt_key_append (&key, fields, sizeof fields);
      }

  graph = gt_cache_look_up (&key);
  if (graph != NULL || (source = gt_parse_formula (call, formula)) == NULL
      || !gt_check_headroom (call, source->nodes->len * GT_NODE_COST))
    return graph;
  graph = bind_graph (source, named);
  for (guint i = 0; i < graph->nodes->len; i++)
    if (gt_graph_node (graph, i)->kind == GT_NODE_CALL)
      gt_fail_unbound (call, gt_graph_node (graph, i)->name);
  if (call->failed)
    {
      gt_graph_unref (graph);
      return NULL;
    }
  gt_cache_insert (&key, graph, (GDestroyNotify) gt_graph_unref,
                   2 * sizeof (GtNode) * graph->nodes->len);
  return graph;
}
