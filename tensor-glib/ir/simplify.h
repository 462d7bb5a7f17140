#pragma once

#include "ir/typed-graph.h"

/* A value that equals @model, whose operands and shape belong to @self. */
GtValue *gt_typed_graph_add (GtTypedGraph *self, GtValue model);

/* These work out the shape. Types and shapes must be known to fit. */
GtValue *
gt_typed_graph_input (GtTypedGraph *self, guint position, GtType type, const GtShape *shape);
GtValue *gt_typed_graph_constant (GtTypedGraph *self, GTensorScalar value, GtType type);
GtValue *gt_typed_graph_apply (GtTypedGraph *self, GtOp op, GtType type, GtValue *const *operands);
GtValue *gt_typed_graph_cast (GtTypedGraph *self, GtValue *value, GtType type);
GtValue *gt_typed_graph_reduce (GtTypedGraph *self,
                                GtReduction reduction,
                                GtType type,
                                GtValue *value,
                                GtAxes axes,
                                GtAxes dropped);
GtValue *
gt_typed_graph_expand (GtTypedGraph *self, GtValue *value, GtAxes inserted, const GtShape *shape);

/* The result of @op on constants, from the kernel that would have computed it later. */
GtValue *gt_fold (GtTypedGraph *typed, GtOp op, GtType type, GtValue *const *operands);
