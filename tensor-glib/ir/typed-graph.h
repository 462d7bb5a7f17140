#pragma once

/* The typed graph is an expression once its inputs are known: what back ends run, and what is differentiated. Every
 * value has a type and a shape, every conversion is a value of its own, and half types appear only
 * where they are stored or rounded to. */

#include "core/backend.h"
#include "core/broadcast.h"

/* A typed graph holds each distinct shape once, so equal shapes are equal pointers. */
typedef struct
{
  gint rank;
  gint64 size;
  const gint64 *lengths;
} GtShape;

typedef enum
{
  GT_VALUE_INPUT,    /* its code is the input's position */
  GT_VALUE_CONSTANT, /* 0-d */
  GT_VALUE_APPLY,    /* a GtOp, on operands that broadcast */
  GT_VALUE_CAST,
  GT_VALUE_REDUCE, /* a GtReduction over the axes */
  GT_VALUE_EXPAND, /* its operand gains the axes, with length 1, and is broadcast */
} GtValueKind;

typedef struct _GtValue GtValue;

struct _GtValue
{
  GtValueKind kind;
  gint code;
  GtType type;
  guint index;
  const GtShape *shape;
  /* NULL after the last. */
  GtValue *operands[GT_MAX_ARITY + 1];
  GtAxes axes;
  /* The reduced axes that don't stay with length 1. */
  GtAxes dropped;
  /* An element of the type, with zeros after it. For a reduction, its correction as an f64. */
  GtElement constant;
};

typedef struct
{
  GtValue *value;
  /* The names of the axes, as a tensor has them. */
  gchar **names;
  gboolean is_literal;
} GtOutput;

/* What a back end has worked out about running a typed graph. It is the first member of the back end's
 * own struct. Any number of threads may use a plan at once. */
typedef struct _GtPlan
{
  void (*free) (struct _GtPlan *self);
} GtPlan;

typedef enum
{
  GT_PLAN_CPU,
  GT_PLAN_GPU,
  GT_N_PLANS
} GtPlanSlot;

typedef struct
{
  gint64 serial;
  /* Whether adding a value merges it with an equal one, folds constants and simplifies. */
  gboolean optimises;
  guint n_inputs;
  /* Operands come before their users. */
  GPtrArray *values;
  GArray *outputs;
  GHashTable *shapes;
  GHashTable *known;
  /* The plan of each back end that has run the graph. */
  GtPlan *plans[GT_N_PLANS];
} GtTypedGraph;

GtTypedGraph *gt_typed_graph_new (guint n_inputs, gboolean optimises);
GtTypedGraph *gt_typed_graph_ref (GtTypedGraph *self);
void gt_typed_graph_unref (GtTypedGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtTypedGraph, gt_typed_graph_unref)

const GtShape *gt_typed_graph_shape (GtTypedGraph *self, const gint64 *lengths, gint rank);

void gt_typed_graph_add_output (GtTypedGraph *self,
                                GtValue *value,
                                const gchar *const *names,
                                gboolean is_literal);

/* Drops the values that no output needs. Returns @self. */
GtTypedGraph *gt_typed_graph_finish (GtTypedGraph *self);

/* The plan in @slot, which @compile makes when it is first wanted. NULL if the call fails. */
const GtPlan *gt_typed_graph_get_plan (GtCall *call,
                                       GtTypedGraph *self,
                                       GtPlanSlot slot,
                                       GtPlan *(*compile) (const GtTypedGraph *typed));

/* Roughly the bytes that the graph takes, with its plan. */
gsize gt_typed_graph_cost (const GtTypedGraph *self);

static inline GtValue *
gt_typed_graph_value (const GtTypedGraph *self, guint index)
{
  return self->values->pdata[index];
}

static inline const GtOutput *
gt_typed_graph_output (const GtTypedGraph *self, guint index)
{
  return &g_array_index (self->outputs, GtOutput, index);
}

static inline GtDimensions
gt_shape_dimensions (const GtShape *shape)
{
  return (GtDimensions){ shape->rank, shape->lengths, NULL };
}

static inline GtSignature
gt_value_signature (const GtValue *self)
{
  GtSignature signature = { .result = self->type };

  for (gint i = 0; self->operands[i] != NULL; i++)
    signature.operands[i] = self->operands[i]->type;
  return signature;
}

/* @array with axes @inserted, broadcast to @shape. The result points to @strides. */
GtArray
gt_expand_array (const GtArray *array, GtAxes inserted, const GtShape *shape, gint64 *strides);

/* A row-major array over @storage. The result points to @strides. */
GtArray gt_packed_array (GtStorage *storage, GtType type, const GtShape *shape, gint64 *strides);
