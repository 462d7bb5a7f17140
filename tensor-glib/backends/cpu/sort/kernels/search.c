/* Binary search, without branches. */

#include "backends/cpu/kernels/intrinsics.h"
#include "backends/cpu/sort/kernels/table.h"
#include "core/math/definitions.h"

/* Searches that go in step hide one another's cache misses. This many fit the registers. */
#define N_SEARCHES 8

/* Up to this many elements, comparing vectors with every one is faster than halving. */
#define SHORT_SEARCH 256

/* Fewer values than this don't repay two more searches, to narrow the range. */
#define MANY_VALUES 32

#define TEMPLATE "backends/cpu/sort/kernels/search.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (searches, GtSortKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
