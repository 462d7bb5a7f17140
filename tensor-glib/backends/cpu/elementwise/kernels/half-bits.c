/* Operations on f16 and bf16 that only compare, choose or change a sign. They work on the bits as
 * 16-bit integers, and give what the definitions for f32 would. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "core/math/definitions.h"

#define SIGN 0x8000
#define ONE_F16 0x3c00
#define ONE_BF16 0x3f80

#define TEMPLATE "backends/cpu/elementwise/kernels/half-bits.inc"
#define TEMPLATE_KINDS GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (half_bits, GtElementwiseKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_HALF
#include "core/template/each-type.h"
}
