/* Fills the table of kernels for one instruction set. */

#include "backends/cpu/kernels/table.h"

#include "backends/cpu/functions/kernels/table.h"
#include "backends/cpu/kernels/isa.h"

#define ADD_FILE(name)                                                                             \
  void ISA (gt_add_##name) (__typeof__ (table));                                                   \
  ISA (gt_add_##name) (table);
#define ADD_FOLDER(each_file, member)                                                              \
  {                                                                                                \
    __typeof__ (kernels->member) *table = &kernels->member;                                        \
    each_file (ADD_FILE)                                                                           \
  }

void
ISA (gt_add_kernels) (GtKernels *kernels)
{
  ADD_FOLDER (GT_EACH_LOOP_FILE, loop);
  ADD_FOLDER (GT_EACH_ELEMENTWISE_FILE, elementwise);
  ADD_FOLDER (GT_EACH_FUNCTIONS_FILE, elementwise);
  ADD_FOLDER (GT_EACH_REDUCE_FILE, reduce);
  ADD_FOLDER (GT_EACH_SORT_FILE, sort);
  ADD_FOLDER (GT_EACH_MATMUL_FILE, matmul);
  ADD_FOLDER (GT_EACH_LINALG_FILE, linalg);
  ADD_FOLDER (GT_EACH_CONV_FILE, conv);
  ADD_FOLDER (GT_EACH_LAYERS_FILE, layers);
  ADD_FOLDER (GT_EACH_ATTENTION_FILE, attention);
  ADD_FOLDER (GT_EACH_INDEXING_FILE, indexing);
  ADD_FOLDER (GT_EACH_CREATE_FILE, create);
}
