/* A quicksort in vectors, for 32-bit and 64-bit elements whose positions aren't wanted.
 *
 * Elements are turned into signed keys that keep all their bits, so the order of equal keys can't
 * be seen, and the sort counts as stable. Zeros of both signs and NaNs are equal without being the
 * same, and are put in their places beforehand. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/sort/kernels/table.h"

#ifdef __AVX2__

#include "core/math/bits.h"

#include <immintrin.h>

/* A range that fits this many vectors goes through a sorting network. */
#define MAX_VECTORS 16

#define DEALT_VECTORS 6

/* Shorter ranges take the median of three keys for a pivot, and longer ones that of a sample. */
#define SAMPLED_RANGE 1024
#define SAMPLE_LENGTH 32

/* A split that leaves one side less than this fraction is followed by one that can't go wrong. */
#define LOPSIDED 16

#define TEMPLATE "backends/cpu/sort/kernels/quicksort.inc"
#define TEMPLATE_KINDS GT_SIGNED
#include "core/template/each-type.h"

#endif

GT_KERNEL_FILE (quicksorts, GtSortKernels)
{
#ifdef __AVX2__
  GtQuicksort *entries = kernels->quicksorts;

  entries[GT_I32] = entries[GT_U32] = entries[GT_F32] = set_up_I32 ();
  entries[GT_I64] = entries[GT_U64] = entries[GT_F64] = set_up_I64 ();
#endif
}
