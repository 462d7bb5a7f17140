/* Runs several float operations on a strip of elements that stays in vector registers, as an
 * accumulator. Running each over a whole block would load and store every element once per
 * operation, and leave the memory bus idle meanwhile. */

#include "backends/cpu/kernels/stream.h"
#include "core/math/definitions.h"

/* Enough to hide the jump to the next link, few enough to leave registers for operands, and a power
 * of two, so that most rows have no tail. */
#define STRIP_SIZE ((int64_t) 8 * GT_VECTOR_SIZE)
#define CACHE_LINE 64
#define MAX_PREFETCHES 8

enum
{
  LINK_STREAM = GT_N_LINK_OPS,
  LINK_PREFETCH,
  LINK_END,
  N_OPS
};

#define CODE(op, is_reversed, is_single) (4 * (op) + 2 * (is_reversed) + (is_single))

/* A link whose operand has been looked up. */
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
         && ((uintptr_t) target->data | (uintptr_t) target->row_stride) % CACHE_LINE == 0;
}

static bool
is_prefetched (const Bound *first, const Bound *end, const char *data)
{
  while (first < end && first->data != data)
    first++;
  return first < end;
}

static void
bind (Bound *bound, const GtLink *links, int n_links, const GtRegister *registers, char *locals)
{
  Bound *next = bound;

  for (const GtLink *link = links; link < links + n_links && next < bound + MAX_PREFETCHES; link++)
    {
      const GtRegister *source = link->operand >= 0 ? &registers[link->operand] : NULL;

      if (source != NULL && source->lead != 0 && link->op != GT_LINK_LOAD_BYTES
          && !is_prefetched (bound, next, source->data + source->lead))
        *next++ = (Bound){ NULL, source->data + source->lead, -1, source->row_stride,
                           CODE (LINK_PREFETCH, 0, 0) };
    }
  for (const GtLink *link = links; link < links + n_links; link++)
    {
      const GtRegister *operand = link->operand >= 0 ? &registers[link->operand] : NULL;

      if (operand == NULL)
        *next++ = (Bound){ NULL, locals + ~link->operand * STRIP_SIZE, 0, 0,
                           CODE (link->op, link->is_reversed, 0) };
      else
        *next++ = (Bound){ NULL, operand->data, operand->is_single ? 0 : -1, operand->row_stride,
                           CODE (link->op == GT_LINK_STORE && can_stream (operand) ? LINK_STREAM
                                                                                   : link->op,
                                 link->is_reversed, operand->is_single) };
    }
  *next = (Bound){ .data = locals, .code = CODE (LINK_END, 0, 0) };
}

#define TEMPLATE "backends/cpu/elementwise/kernels/chain.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

void
ISA (gt_add_chains) (GtKernels *kernels)
{
  kernels->chains[GT_F32] = run_chain_F32;
  kernels->chains[GT_F64] = run_chain_F64;
}
