/* The reducers that find the least or the greatest element, or its position. */

#include "backends/cpu/reduce/kernels/fold.h"

/* For a number, and for each lane of a vector. */
#define IS_NAN(x) ((x) != (x))

#define TEMPLATE "backends/cpu/reduce/kernels/extremes.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_COMPLEX
#include "core/template/each-type.h"

GT_KERNEL_FILE (extremes, GtReduceKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_COMPLEX
#include "core/template/each-type.h"
}
