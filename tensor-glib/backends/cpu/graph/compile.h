#pragma once

#include "backends/cpu/elementwise/bytecode.h"
#include "ir/schedule.h"

/* Gives the bytecode of one pass of an expression. Its registers are numbered as the pass's steps
 * are, and its arrays as the pass's accesses. It points into the pass's graph for constants. */
GtBytecode gt_compile_pass (const GtPass *pass);
void gt_bytecode_clear (GtBytecode *self);
