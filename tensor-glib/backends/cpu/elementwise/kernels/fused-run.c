/* The kernel of fused runs (fused-run.h). Calling a kernel for each operation would load and store
 * every element once per operation, and leave the memory bus idle meanwhile.
 *
 * A call first binds the instructions, which looks up where each operand is, and then strips.inc
 * runs them on strip after strip. */

#include "backends/cpu/elementwise/kernels/fused-run.h"

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/conversions.h"
#include "backends/cpu/kernels/stream.h"
#include "backends/cpu/kernels/vectors.h"
#include "core/math/definitions.h"

/* A strip is long enough to hide the jump to the next instruction, short enough to leave registers
 * for operands, and a power of two, so that most rows have no tail. */
#define STRIP_SIZE ((int64_t) 8 * GT_VECTOR_SIZE)
#define MAX_PREFETCHES 8

/* The opcodes that binding adds. */
enum
{
  OP_PREFETCH = GT_N_VECTOR_OPS,
  OP_END,
  N_OPS
};

/* A store has no reverse, so there that flag means writing past the caches. */
#define CODE(op, is_reversed, is_single) (4 * (op) + 2 * (is_reversed) + (is_single))

/* An instruction whose operand has been looked up. */
typedef struct
{
  const void *label;
  char *data;
  /* All ones, or 0 for an operand that is the same for every strip of a row. */
  int64_t moves;
  int64_t row_stride;
  int code;
} Bound;

static bool
can_stream (const GtRegister *target)
{
  return target->streams
         && ((uintptr_t) target->grid.data | (uintptr_t) target->grid.row_stride) % GT_CACHE_LINE
                == 0;
}

static bool
is_prefetched (const Bound *first, const Bound *end, const char *data)
{
  while (first < end && first->data != data)
    first++;
  return first < end;
}

GT_INLINE Bound
bind_register (int op, bool is_reversed, GtGrid grid)
{
  bool is_single = grid.column_stride == 0;

  return (Bound){ NULL, grid.data, is_single ? 0 : -1, grid.row_stride,
                  CODE (op, is_reversed, is_single) };
}

/* Gives a prefetch for each input that asks for one, then the instructions, and then OP_END. */
static void
bind (Bound *bound,
      const GtVectorInstruction *code,
      int length,
      const GtRegister *registers,
      char *locals)
{
  Bound *next = bound;

  for (const GtVectorInstruction *each = code;
       each < code + length && next < bound + MAX_PREFETCHES; each++)
    if (each->operand >= 0 && registers[each->operand].prefetch_distance != 0
        && each->op <= GT_VECTOR_LOAD)
      {
        GtGrid ahead = registers[each->operand].grid;

        ahead.data += registers[each->operand].prefetch_distance;
        if (!is_prefetched (bound, next, ahead.data))
          *next++ = bind_register (OP_PREFETCH, false, ahead);
      }
  for (const GtVectorInstruction *each = code; each < code + length; each++)
    if (each->operand < 0)
      *next++ = (Bound){ NULL, locals + ~each->operand * STRIP_SIZE, 0, 0,
                         CODE (each->op, each->is_reversed, 0) };
    else
      *next++ = bind_register (each->op,
                               each->op >= GT_VECTOR_STORE ? can_stream (&registers[each->operand])
                                                           : each->is_reversed,
                               registers[each->operand].grid);
  *next = (Bound){ .data = locals, .code = CODE (OP_END, 0, 0) };
}

#define TEMPLATE "backends/cpu/elementwise/kernels/fused-run.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (fused_runs, GtElementwiseKernels)
{
  kernels->fused_runs[GT_F32] = fused_run_F32;
  kernels->fused_runs[GT_F64] = fused_run_F64;
}
