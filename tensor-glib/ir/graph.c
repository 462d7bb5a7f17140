/* Adding, merging and ordering the nodes of an untyped graph. */

#include "ir/graph.h"

#include "ir/cache.h"
#include "runtime/hash.h"
#include "runtime/walk.h"

#include <stdlib.h>
#include <string.h>

/* All that tells nodes apart, but for the name of an input or a buffer and the axes of a reduction. */
typedef struct
{
  gint32 fields[4 + GT_MAX_ARITY];
  guint8 value[sizeof (GtElement)];
} Identity;

static Identity
identify (const GtNode *node)
{
  Identity identity = { { node->kind, node->code, node->keeps_dimensions, node->value.type },
                        { 0 } };

  for (gint i = 0; node->operands[i] != NULL; i++)
    identity.fields[4 + i] = (gint32) node->operands[i]->index;
  memcpy (identity.value, &node->value.value, gt_type_size (node->value.type));
  return identity;
}

static guint
hash_node (gconstpointer data)
{
  const GtNode *node = data;
  Identity identity = identify (node);
  guint hash = gt_hash_bytes (0, &identity, sizeof identity);

  if (gt_node_is_named (node))
    return gt_hash_bytes (hash, node->name, strlen (node->name));
  if (node->axes != NULL)
    return gt_hash_bytes (hash, g_variant_get_data (node->axes), g_variant_get_size (node->axes));
  return hash;
}

static gboolean
nodes_equal (gconstpointer first, gconstpointer second)
{
  const GtNode *a = first;
  const GtNode *b = second;
  Identity identities[] = { identify (a), identify (b) };

  if (memcmp (&identities[0], &identities[1], sizeof (Identity)) != 0)
    return FALSE;
  if (gt_node_is_named (a))
    return strcmp (a->name, b->name) == 0;
  return a->axes == NULL || b->axes == NULL ? a->axes == b->axes
                                            : g_variant_equal (a->axes, b->axes);
}

static void
free_node (gpointer data)
{
  GtNode *node = data;

  if (node == NULL)
    return;
  g_clear_pointer (&node->axes, g_variant_unref);
  g_free (node->name);
  g_free (node);
}

GtGraph *
gt_graph_new (void)
{
  GtGraph *self = g_atomic_rc_box_new0 (GtGraph);

  self->serial = gt_next_serial ();
  self->nodes = g_ptr_array_new_with_free_func (free_node);
  self->outputs = g_ptr_array_new ();
  self->output_names = g_ptr_array_new_with_free_func (g_free);
  self->variable_names = g_ptr_array_new_with_free_func (g_free);
  self->inputs = g_ptr_array_new ();
  self->known = g_hash_table_new (hash_node, nodes_equal);
  return self;
}

GtGraph *
gt_graph_ref (GtGraph *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_graph (gpointer data)
{
  GtGraph *self = data;

  g_clear_pointer (&self->known, g_hash_table_unref);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->variable_names);
  g_ptr_array_unref (self->output_names);
  g_ptr_array_unref (self->outputs);
  g_ptr_array_unref (self->nodes);
}

void
gt_graph_unref (GtGraph *self)
{
  g_atomic_rc_box_release_full (self, clear_graph);
}

static gdouble
one_nan (gdouble value)
{
  return isnan (value) ? NAN : value;
}

/* Text can tell neither one NaN from another, nor a small unsigned literal from a signed one. */
static GTensorScalar
as_written (GTensorScalar scalar)
{
  GtElement value = scalar.value;

  switch (gt_type_widest (scalar.type))
    {
    case GT_F64:
      return GT_DOUBLE (one_nan (value.real));
    case GT_C128:
      return GT_COMPLEX128 (one_nan (creal (value.complex128)), one_nan (cimag (value.complex128)));
    case GT_U64:
      return (GTensorScalar){ value.uint64 > G_MAXINT64 ? GT_U64 : GT_I64, value };
    default:
      return (GTensorScalar){ gt_type_widest (scalar.type), value };
    }
}

GtNode *
gt_graph_add (GtGraph *self, GtNode model)
{
  GtNode *node;

  model.value = as_written (model.value);
  node = g_hash_table_lookup (self->known, &model);
  if (node != NULL)
    return node;

  node = g_memdup2 (&model, sizeof model);
  node->axes = model.axes != NULL ? g_variant_ref (model.axes) : NULL;
  node->name = g_strdup (model.name);
  node->index = self->nodes->len;
  g_ptr_array_add (self->nodes, node);
  g_hash_table_add (self->known, node);
  return node;
}

GtNode *
gt_graph_add_input (GtGraph *self, const gchar *name, GtPlace place)
{
  return gt_graph_add (self, (GtNode){ GT_NODE_INPUT, .name = (gchar *) name, .place = place });
}

void
gt_graph_add_output (GtGraph *self, GtNode *node, const gchar *name)
{
  g_ptr_array_add (self->outputs, node);
  g_ptr_array_add (self->output_names, g_strdup (name != NULL ? name : ""));
}

void
gt_graph_import (GtGraph *self, const GtGraph *source, GtNode **copies)
{
  for (guint index = 0; index < source->nodes->len; index++)
    {
      GtNode model = *gt_graph_node (source, index);

      if (copies[index] != NULL)
        continue;
      for (gint i = 0; model.operands[i] != NULL; i++)
        model.operands[i] = copies[model.operands[i]->index];
      copies[index] = gt_graph_add (self, model);
    }
}

static gpointer
get_operand (gconstpointer node, guint i, gpointer data)
{
  return ((const GtNode *) node)->operands[i];
}

GtGraph *
gt_graph_finish (GtGraph *self)
{
  g_autoptr (GPtrArray) dead = self->nodes;

  g_clear_pointer (&self->known, g_hash_table_unref);
  self->nodes = gt_postorder (self->outputs->pdata, self->outputs->len, get_operand, NULL);
  g_ptr_array_set_free_func (self->nodes, free_node);
  for (guint index = 0; index < self->nodes->len; index++)
    {
      GtNode *node = gt_graph_node (self, index);

      dead->pdata[node->index] = NULL;
      node->index = index;
      if (node->kind == GT_NODE_INPUT)
        g_ptr_array_add (self->inputs, node);
    }
  return self;
}

static gint
compare_nodes (gconstpointer a, gconstpointer b)
{
  return (gint) (*(GtNode *const *) a)->index - (gint) (*(GtNode *const *) b)->index;
}

GtGraph *
gt_graph_extract (const GtGraph *source, guint output, GPtrArray *inputs)
{
  gpointer *root = &source->outputs->pdata[output];
  g_autoptr (GPtrArray) needed = gt_postorder (root, 1, get_operand, NULL);
  g_autoptr (GHashTable) copies = g_hash_table_new (NULL, NULL);
  GtGraph *self = gt_graph_new ();

  for (guint index = 0; index < needed->len; index++)
    {
      GtNode model = *(const GtNode *) needed->pdata[index];

      for (gint i = 0; model.operands[i] != NULL; i++)
        model.operands[i] = g_hash_table_lookup (copies, model.operands[i]);
      g_hash_table_insert (copies, needed->pdata[index], gt_graph_add (self, model));
      if (model.kind == GT_NODE_INPUT)
        {
          gpointer *found = bsearch (&needed->pdata[index], source->inputs->pdata,
                                     source->inputs->len, sizeof (gpointer), compare_nodes);

          g_ptr_array_add (inputs, GUINT_TO_POINTER (found - source->inputs->pdata));
        }
    }
  gt_graph_add_output (self, g_hash_table_lookup (copies, *root),
                       source->output_names->pdata[output]);
  return gt_graph_finish (self);
}

gboolean
gt_graphs_equal (const GtGraph *a, const GtGraph *b)
{
  if (a->nodes->len != b->nodes->len || a->outputs->len != b->outputs->len)
    return FALSE;
  for (guint i = 0; i < a->nodes->len; i++)
    if (!nodes_equal (gt_graph_node (a, i), gt_graph_node (b, i)))
      return FALSE;
  for (guint i = 0; i < a->outputs->len; i++)
    if (((GtNode *) a->outputs->pdata[i])->index != ((GtNode *) b->outputs->pdata[i])->index)
      return FALSE;
  return TRUE;
}

gboolean
gt_check_node_count (GtCall *call, gsize n_nodes)
{
  return n_nodes <= GT_MAX_NODES
         || gt_fail (call, LIMIT, "the expression has more than the limit of %d nodes",
                     GT_MAX_NODES);
}
