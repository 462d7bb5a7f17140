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

/* Heads the function of a kernel file that enters its kernels in `kernels`, the table of its folder.
 * That folder's table.h lists the @name. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @Table is a type. */
#define GT_KERNEL_FILE(name, Table)                                                                \
  void ISA (gt_add_##name) (Table * kernels);                                                      \
  void ISA (gt_add_##name) (Table * kernels)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Calls them all. */
struct GtKernels;
void ISA (gt_add_kernels) (struct GtKernels *kernels);
