#pragma once

/* The untyped graph: an expression as it was written, before any type or shape is known.
 *
 * An expression passes through this folder in four stages. For `e = exp(x); e / sum(e, 1, keepdims=true)`:
 *
 *   1. The parser (parse-text.c) makes this graph, of four nodes: x, exp, sum and divide.
 *   2. Given that x is f16 of shape [8, 100], the checker (specialize.c) makes a typed graph
 *      (typed-graph.h), which adds a cast to f32 after x and one to f16 at the end.
 *   3. The scheduler (schedule.c) cuts that into loops over memory, here a few rows at a time.
 *   4. A back end compiles the loops, and keeps that plan in the typed graph.
 *
 * The graphs are cached (cache.h), so a second call repeats none of the stages.
 *
 * Equal nodes are merged as they are added. Finishing a graph drops the nodes that no output needs, and
 * puts the rest in one canonical order, operands first. Two graphs are thus equal when their lists of
 * nodes are, and no walk over a graph needs recursion. */

#include "core/operations.h"
#include "core/scalar.h"

#define GT_MAX_NODES 100000

/* The most bytes that any one stage, from parsing to compiling, allocates for a node. */
#define GT_NODE_COST ((gsize) 1024)

typedef enum
{
  GT_NODE_INPUT,
  GT_NODE_LITERAL,
  GT_NODE_APPLY,  /* its code is a GtOp */
  GT_NODE_CAST,   /* a GtType */
  GT_NODE_REDUCE, /* a GtReduction or a GtStatistic */
  GT_NODE_CALL,   /* only in the library's own texts: a call of @name, which is bound later */
  /* The rest have a meaning only in kernel programs. */
  GT_NODE_BITCAST, /* a GtType */
  GT_NODE_ID,      /* a GtId, whose axis is the operand */
  GT_NODE_LENGTH,
  GT_NODE_LOAD,
  GT_NODE_ATOMIC, /* a GtAtomic; the first operand is the index */
} GtNodeKind;

typedef enum
{
  GT_ID_GLOBAL,
  GT_ID_LOCAL,
  GT_ID_GROUP,
  GT_ID_GROUP_SIZE,
  GT_ID_N_GROUPS,
  GT_N_IDS
} GtId;

typedef enum
{
  GT_ATOMIC_ADD,
  GT_ATOMIC_MIN,
  GT_ATOMIC_MAX,
  GT_ATOMIC_EXCHANGE,
  GT_ATOMIC_AND,
  GT_ATOMIC_OR,
  GT_ATOMIC_XOR,
  GT_ATOMIC_COMPARE_EXCHANGE,
  GT_N_ATOMICS
} GtAtomic;

/* Reductions that are composed of others. */
typedef enum
{
  GT_STATISTIC_VAR = GT_N_REDUCTIONS,
  GT_STATISTIC_STD,
  GT_STATISTIC_LOGSUMEXP,
  GT_STATISTIC_NANMEAN,
  GT_STATISTIC_END
} GtStatistic;

/* Both count from 1, and columns count characters.  */
typedef struct
{
  gint line;
  gint column;
} GtPlace;

#define GT_NO_PLACE ((GtPlace){ 0, 0 })
/* The place of every node in one of the library's formulas. */
#define GT_OWN_PLACE ((GtPlace){ -1, 0 })

typedef struct _GtNode GtNode;

struct _GtNode
{
  GtNodeKind kind;
  gint code;
  /* NULL after the last. */
  GtNode *operands[GT_MAX_ARITY + 1];
  /* A literal, or the correction of a variance. */
  GTensorScalar value;
  /* A reduction's axes, as an `av` of numbers and names. NULL for every axis, and in a formula that
   * takes them as a parameter, which is then the second operand. */
  GVariant *axes;
  gboolean keeps_dimensions;
  /* The name of an input, a parameter or a buffer. On other nodes, the variable that the text assigned
   * the node to, which equality ignores. */
  gchar *name;

  GtPlace place;
  guint index;
};

typedef struct
{
  gint64 serial;
  GPtrArray *nodes;
  GPtrArray *outputs;
  /* Empty where an output has none. */
  GPtrArray *output_names;
  /* Every name that the text assigned to, for hints. */
  GPtrArray *variable_names;
  /* Set by finishing: the input nodes, in the order that they are first used. */
  GPtrArray *inputs;
  /* Dropped by finishing. */
  GHashTable *known;
} GtGraph;

GtGraph *gt_graph_new (void);
GtGraph *gt_graph_ref (GtGraph *self);
void gt_graph_unref (GtGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtGraph, gt_graph_unref)

/* The node of @self that equals @model, whose operands are nodes of @self. Nothing is taken over. */
GtNode *gt_graph_add (GtGraph *self, GtNode model);
GtNode *gt_graph_add_input (GtGraph *self, const gchar *name, GtPlace place);
void gt_graph_add_output (GtGraph *self, GtNode *node, const gchar *name);

/* Copies the nodes of the finished @source, and gives the copy of each by its index. Entries of
 * @copies that are set already stand in for their nodes. */
void gt_graph_import (GtGraph *self, const GtGraph *source, GtNode **copies);

/* Returns @self. */
GtGraph *gt_graph_finish (GtGraph *self);

/* A finished graph of one output of the finished @source, in time that grows only with that. For each
 * of its inputs, the place of that among the inputs of @source is added to @inputs. */
GtGraph *gt_graph_extract (const GtGraph *source, guint output, GPtrArray *inputs);

gboolean gt_graphs_equal (const GtGraph *a, const GtGraph *b);
gboolean gt_check_node_count (GtCall *call, gsize n_nodes);

static inline GtNode *
gt_graph_node (const GtGraph *self, guint index)
{
  return self->nodes->pdata[index];
}

static inline gboolean
gt_node_has_buffer (const GtNode *self)
{
  return self->kind >= GT_NODE_LENGTH;
}

static inline gboolean
gt_node_is_named (const GtNode *self)
{
  return self->kind == GT_NODE_INPUT || self->kind == GT_NODE_CALL || gt_node_has_buffer (self);
}

static inline gboolean
gt_takes_correction (gint reduction)
{
  return reduction == GT_STATISTIC_VAR || reduction == GT_STATISTIC_STD;
}
