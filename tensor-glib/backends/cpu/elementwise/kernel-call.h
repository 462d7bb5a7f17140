#pragma once

#include "backends/cpu/elementwise/interpreter.h"

/* Runs a CALL instruction on the rows that its registers point to. */
void gt_call_kernel (GtInterpreter *interpreter,
                     const GtInstruction *instruction,
                     gint64 n_rows,
                     gint64 n_columns);

/* Whether a CALL gains by writing past the caches. Only one cheap operation waits for memory. */
static inline gboolean
gt_call_can_stream (const GtBytecode *bytecode)
{
  return bytecode->cost == 1 && gt_bytecode_is_one_call (bytecode);
}
