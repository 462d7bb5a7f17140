#pragma once

#include "backends/cpu/elementwise/bytecode.h"
#include "core/backend.h"

/* Reduces @operands[0] into @operands[1].
 *
 * With an @execution, the input is instead what that computes, a block at a time. The first operand
 * then gives only the order to walk in, and the execution's arrays must be the operands after it. */
gboolean gt_reduce_arrays (GtCall *call,
                           const GtReduceParameters *parameters,
                           const GtArray *operands,
                           GtExecution *execution);
