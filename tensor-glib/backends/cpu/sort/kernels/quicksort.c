/* A quicksort in vectors, for keys of 32 and 64 bits. Equal keys can't be told apart, so it needn't
 * be stable. */

#include "backends/cpu/kernels/intrinsics.h"
#include "backends/cpu/sort/kernels/table.h"

#include <string.h>

/* A range that fits this many vectors goes through a sorting network. */
#if GT_VECTOR_SIZE > 16
#define MAX_VECTORS 32
#else
#define MAX_VECTORS 16
#endif

#define DEALT_STEPS 8

/* Shorter ranges take a median of medians of three for a pivot, and longer ones that of a sample. */
#define SAMPLED_RANGE 2048

/* A split that leaves one side less than this fraction is followed by one that can't go wrong. */
#define LOPSIDED 16

/* Before splitting a range that is longer than this, look for a cancellation. */
#define WATCHED_RANGE 32768

#define TEMPLATE "backends/cpu/sort/kernels/quicksort.inc"
#define TEMPLATE_KINDS GT_SIGNED
#include "core/template/each-type.h"

GT_KERNEL_FILE (quicksorts, GtSortKernels)
{
  enter_I32 (kernels);
  enter_I64 (kernels);
}
