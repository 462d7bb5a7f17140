#pragma once

/* Infers types, shapes and names by the rules of eager calls, and so turns a graph into a typed graph. */

#include "ir/graph.h"
#include "ir/terms.h"

/* Adds a node other than an input. A failure is reported with the node's place and a hint. */
GtTerm gt_checker_add_node (GtChecker *self, const GtNode *node, const GtTerm *operands);

/* Adds @graph to the typed graph, given a term for each of its inputs, and sets one for each output. */
gboolean
gt_checker_add_graph (GtChecker *self, const GtGraph *graph, const GtTerm *inputs, GtTerm *outputs);
