#pragma once

/* Records operations whose rule is the derivative of a formula. Their callers have found that some
 * input is tracked. */

#include "core/record.h"
#include "ir/typed-graph.h"

void gt_record_graph (GtCall *call,
                      GtTypedGraph *typed,
                      GTensor *const *inputs,
                      GTensor *const *outputs);
void gt_record_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output);

/* As gt_reduce_as() does it. */
void gt_record_reduction (GtCall *call,
                          GtReduction reduction,
                          GTensor *input,
                          GtType type,
                          GtAxes axes,
                          gboolean keep_dimensions,
                          GTensor *output);
