#pragma once

#include "ir/typed-graph.h"

/* The result of @op on single elements of the types of @signature, from the CPU's kernel. */
GtElement
gt_apply_to_elements (GtOp op, const GtSignature *signature, const GtElement *const *operands);

/* The definition of a typed graph's meaning: each value in turn, whole, by one eager step on the CPU.
 * The arrays are those of a "graph" job. */
gboolean gt_interpret (GtCall *call,
                       const GtTypedGraph *typed,
                       const GtArray *inputs,
                       const GtArray *outputs);
