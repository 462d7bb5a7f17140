/* Running sums and products, in the widest type of each kind. */

#include "backends/cpu/kernels/isa.h"
#include "core/math/definitions.h"

#define TEMPLATE "backends/cpu/kernels/scan.inc"
#define TEMPLATE_KINDS GT_INTEGER | GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

void
ISA (gt_add_scans) (GtKernels *kernels)
{
  enter_I64 (kernels);
  enter_U64 (kernels);
  enter_F64 (kernels);
  enter_C128 (kernels);
}
