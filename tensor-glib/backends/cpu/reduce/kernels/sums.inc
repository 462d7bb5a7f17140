/* The sums of one type. */

#if KIND & (GT_BOOLEAN | GT_INTEGER)
#include "backends/cpu/reduce/kernels/integer-sums.inc"
#elif HAS_LOADS
#include "backends/cpu/reduce/kernels/float-sums.inc"
#endif

/* Unsigned integers are counted as signed ones, and bf16 as f16. */
#if BITS > 8 && KIND & (GT_SIGNED | GT_FLOAT)
#if KIND == GT_REAL
#define IS_NONZERO(x) ((NAME (Vector)) (x) != 0)
#elif KIND == GT_HALF
#define IS_NONZERO(x) (((x) &0x7fff) != 0)
#else
#define IS_NONZERO(x) ((x) != 0)
#endif

#define FOLD nonzero
#define PREPARE(x) ((VECTOR) IS_NONZERO (x) & 1)
#include "backends/cpu/reduce/kernels/count.inc"
#undef IS_NONZERO
#endif

SETS_UP void
NAME (enter) (GtReduceKernels *kernels)
{
#if HAS_LOADS
  NAME (enter_sums) (kernels);
#endif
#if BITS == 8
  enter_reducer (kernels, GT_REDUCE_COUNT_NONZERO, TYPE, GT_BOOL, sum_reducer_BOOL (GT_I64));
#elif KIND != GT_COMPLEX
#if KIND == GT_UNSIGNED
  const GtReducer count = GT_PASTE (nonzero_reducer_I, BITS) (GT_I64);
#elif KIND == GT_HALF
  const GtReducer count = nonzero_reducer_F16 (GT_I64);
#else
  const GtReducer count = NAME (nonzero_reducer) (GT_I64);
#endif

  enter_reducer (kernels, GT_REDUCE_COUNT_NONZERO, TYPE, GT_BOOL, count);
  enter_reducer (kernels, GT_REDUCE_ALL, TYPE, GT_BOOL, finishing (count, finish_all, GT_I64));
  enter_reducer (kernels, GT_REDUCE_ANY, TYPE, GT_BOOL, finishing (count, finish_any, GT_I64));
#endif
}
