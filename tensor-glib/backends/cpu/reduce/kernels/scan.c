/* Running sums, products, minima and maxima. */

#include "backends/cpu/reduce/kernels/fold.h"
#include "backends/cpu/reduce/kernels/wide-numbers.h"

/* The running totals of a vector's lanes, by Sklansky's method: in blocks of 2, 4 and then 8 lanes,
 * the upper half is combined with the last total of the lower half. Every total is thus rounded from
 * one that precedes it and from later elements, so sums of numbers that aren't negative never go down.
 * Adding shifted copies of the vector takes as many steps, and doesn't ensure that. */
#define LAST_OF_LOWER_HALF(i, half) (i & (half) ? (i & -(half)) - 1 : i + GT_VECTOR_SIZE / 8)
#define SCAN_STEP(x, combine, identities, half)                                                    \
  if (N_DOUBLES > (half))                                                                          \
  (x) = combine (x, __builtin_shufflevector (x, identities, EACH_DOUBLE (LAST_OF_LOWER_HALF, half)))
#define SCAN_LANES(x, combine, identities)                                                         \
  do                                                                                               \
    {                                                                                              \
      SCAN_STEP (x, combine, identities, 1);                                                       \
      SCAN_STEP (x, combine, identities, 2);                                                       \
      SCAN_STEP (x, combine, identities, 4);                                                       \
    }                                                                                              \
  while (0)

#define LAST_LANE(i, unused) (GT_VECTOR_SIZE / 8 - 1)
#define REPEAT_LAST(x) __builtin_shufflevector (x, x, EACH_DOUBLE (LAST_LANE, 0))

#define IS_NAN(x) ((x) != (x))

/* With fewer lanes than this, a scan goes down each by itself, and keeps its state in registers. */
#define FEW_LANES 4

#define TEMPLATE "backends/cpu/reduce/kernels/scan.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"

GT_KERNEL_FILE (scans, GtReduceKernels)
{
#define TEMPLATE "backends/cpu/kernels/enter.inc"
#define TEMPLATE_KINDS GT_ANY_KIND & ~GT_HALF
#include "core/template/each-type.h"
}
