#pragma once

/* The gradient of an eager elementwise operation or reduction is the derivative of a graph of that one
 * step. These record such a graph, once their callers have found that some input is tracked. */

#include "core/operations.h"
#include "core/record.h"

void gt_record_apply (GtCall *call, GtOp op, GTensor *const *inputs, GTensor *output);

/* As gt_reduce_as() does it. */
void gt_record_reduction (
    GtCall *call, GtReduction reduction, GTensor *input, GtType type, GtAxes axes, GTensor *output);

/* The rule that gt_record_reduction() records, for a rule that covers only some cases to fall back on.
 * @step has saved the input and the result. */
void gt_run_reduction_backward (const GtBackward *step, GtReduction reduction, GtAxes axes);

/* For a result whose derivative is zero. */
extern const GtRule gt_constant_rule;
