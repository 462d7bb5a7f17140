/* Replaces libm's one-at-a-time functions with SLEEF's vector ones. */

#include "backends/cpu/functions/kernels/table.h"
#include "backends/cpu/kernels/loops.h"
#include "backends/cpu/kernels/vectors.h"
#include "core/math/definitions.h"

#include <sleef.h>

#if GT_VECTOR_SIZE == 16
#define LANES_F32 f4
#define LANES_F64 d2
#elif GT_VECTOR_SIZE == 32
#define LANES_F32 f8
#define LANES_F64 d4
#else
#define LANES_F32 f16
#define LANES_F64 d8
#endif

/* The deterministic variants: the others choose a method for the whole vector, so an element's
 * last bit would depend on its neighbours. */
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define VARIANT Sleef_finz_
#else
#define VARIANT Sleef_cinz_
#endif

/* Such as Sleef_finz_sinf8_u10avx2. */
#define SLEEF(name, accuracy)                                                                      \
  GT_PASTE (GT_PASTE (GT_PASTE (VARIANT, name), NAME (LANES)),                                     \
            GT_PASTE (_##accuracy, GT_SLEEF_SUFFIX))

#define TEMPLATE "backends/cpu/functions/kernels/sleef.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (sleef, GtElementwiseKernels)
{
  enter_F32 (kernels);
  enter_F64 (kernels);
}
