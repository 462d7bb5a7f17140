#pragma once

/* What every kernel file includes. Each is compiled once per instruction set, with GT_ISA set to
 * its name and GT_VECTOR_SIZE to the bytes in its vectors. */

#include "backends/cpu/kernels/kernels.h"

#define ISA(name) GT_PASTE (name##_, GT_ISA)

#define GT_ROW(Element, grid, row) ((Element *) ((grid)->data + (row) * (grid)->row_stride))

/* Promises that no iteration of the next loop reads what an earlier one wrote. That holds when an
 * output is its own input, which `restrict` would forbid. */
#ifdef __clang__
#define GT_INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define GT_INDEPENDENT _Pragma ("GCC ivdep")
#endif

/* Each file has a function, such as gt_add_moves, that enters its kernels in the table. They are
 * called in this order, and later ones replace some kernels that earlier ones entered. */
/* clang-format off */
#define GT_EACH_KERNEL_FILE(f) \
  f (moves) f (casts) f (vector_casts) \
  f (elementwise) f (special_cases) f (halves) f (logaddexp) f (fused_runs) \
  f (reducers) f (deviation) f (widening) f (half_extremes) f (scans) \
  f (sorters) f (quicksorts) f (searches) \
  f (multipliers) f (factorizers) f (windows) f (layers) f (softmax) f (indirect) f (philox)
/* clang-format on */

#define GT_DECLARE_KERNEL_FILE(name) void ISA (gt_add_##name) (GtKernels * kernels);
GT_EACH_KERNEL_FILE (GT_DECLARE_KERNEL_FILE)
void ISA (gt_add_sleef) (GtKernels *kernels);

/* Calls them all. */
void ISA (gt_add_kernels) (GtKernels *kernels);
