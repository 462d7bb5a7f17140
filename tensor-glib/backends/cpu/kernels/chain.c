/* Runs several cheap operations on a strip of elements that stays in vector registers, as an
 * accumulator. Running each over a whole block would load and store every element once per
 * operation, and leave the memory bus idle meanwhile. */

#include "backends/cpu/kernels/isa.h"
#include "core/math/definitions.h"

/* Enough to hide the jump to the next link, few enough to leave registers for operands, and a power
 * of two, so that most rows have no tail. */
#define N_VECTORS 8
#define N_TAIL_VECTORS 2
#define STRIP_SIZE (N_VECTORS * GT_VECTOR_SIZE)

#define CODE(op, is_reversed, is_single) ((op) *4 + (is_reversed) *2 + (is_single))

/* A link whose operand has been looked up. */
typedef struct
{
  char *data;
  /* 0 for an operand that is in the same place for every strip. */
  int64_t moves;
  int code;
} Bound;

static void
bind (Bound *bound, const GtLink *links, int n_links, const GtRegister *registers, char *locals)
{
  for (int i = 0; i < n_links; i++)
    {
      const GtLink *link = &links[i];
      bool is_local = link->operand < 0;
      bool is_single = !is_local && link->op != GT_LINK_STORE && registers[link->operand].is_single;

      bound[i] =
          (Bound){ is_local ? locals + (int64_t) ~link->operand * STRIP_SIZE
                            : registers[link->operand].data,
                   is_local || is_single ? 0 : -1, CODE (link->op, link->is_reversed, is_single) };
    }
}

#define TEMPLATE "backends/cpu/kernels/chain.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

void
ISA (gt_add_chains) (GtKernels *kernels)
{
  kernels->chains[GT_F32] = run_chain_F32;
  kernels->chains[GT_F64] = run_chain_F64;
}
