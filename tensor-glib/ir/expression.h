#pragma once

#include "ir/graph.h"

#include <tensor-glib/gtensor-expression.h>

/* Takes over the finished @graph, which may be NULL after a failure. */
GTensorExpression *gt_expression_new (GtGraph *graph);

/* Takes over the finished @body, and puts in the place of each of its inputs the matching one of
 * @arguments, unless that is NULL. */
GTensorExpression *
gt_expression_compose (GtCall *call, GtGraph *body, GTensorExpression *const *arguments);

/* The node @model over @operands. */
GTensorExpression *gt_expression_build (GtCall *call,
                                        GtNode model,
                                        GTensorExpression *const *operands,
                                        gsize n_operands);

/* For preconditions. */
gboolean gt_are_expressions (GTensorExpression *const *expressions, gsize n_expressions);

/* The whole graph, which lives as long as @self. */
GtGraph *gt_expression_graph (GTensorExpression *self);

/* The same, or NULL if there is too little memory to assemble it. */
GtGraph *gt_expression_try_graph (GtCall *call, GTensorExpression *self);
