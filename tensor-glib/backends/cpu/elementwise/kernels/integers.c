/* Integer operations that need vector code of their own: dividing by one number, which becomes a
 * multiplication; powers, which take the same steps in every lane; and work on the bits of bytes. */

#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/kernels/conversions.h"
#include "core/math/definitions.h"

/* Fewer elements than this don't repay the setting up. */
#define MIN_LENGTH 16

/* The bytes of exponents whose longest decides how many steps a power takes. */
#define POWER_BLOCK_SIZE 1024

#if GT_VECTOR_SIZE == 64
#define IN_EACH_16_BYTES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#else
#define IN_EACH_16_BYTES(...) __VA_ARGS__, __VA_ARGS__
#endif

#ifdef GT_X86
typedef uint16_t Shorts __attribute__ ((vector_size (GT_VECTOR_SIZE)));
typedef uint64_t Longs __attribute__ ((vector_size (GT_VECTOR_SIZE)));

/* The whole products of the lower 32 bits of each lane. */
GT_INLINE Longs
multiply_words (Longs a, uint64_t b)
{
  return (Longs) GT_X86 (mul_epu32) ((GtX86Integers) a, (GtX86Integers) ((Longs){ 0 } + b));
}
#endif

#define TEMPLATE "backends/cpu/elementwise/kernels/integers.inc"
#define TEMPLATE_KINDS GT_INTEGER
#include "core/template/each-type.h"

GT_KERNEL_FILE (integers, GtElementwiseKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_INTEGER
#include "core/template/each-type.h"
}
