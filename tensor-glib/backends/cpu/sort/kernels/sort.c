/* A stable radix sort that starts at the top of whatever range the keys span, and so needs few
 * passes however wide their type is. It takes linear time, on any input. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/sort/kernels/table.h"
#include "core/math/definitions.h"

/* Ranges up to this long are sorted by counting, for each element, those that come before it. */
#define SHORT_RANGE 32

/* Before sorting a range that is longer than this, look for a cancellation. */
#define WATCHED_RANGE 1024

#define DIGIT_BITS 8
#define DIGIT_RUN 256

#define TEMPLATE "backends/cpu/sort/kernels/sort.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_COMPLEX
#include "core/template/each-type.h"

GT_KERNEL_FILE (sorters, GtSortKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_COMPLEX
#include "core/template/each-type.h"
}
