/* The sum and the mean of bool or of one type of integer. Sums wrap, so their totals are unsigned. */

#define FOLD sum
#if BITS <= 16
#define PARTIAL int32_t
#define PARTIAL_TYPE GT_I32
#define VECTOR Vector_I32
#define LOAD NAME (load_as_i32)
#else
#define PARTIAL uint64_t
#define PARTIAL_TYPE gt_type_widest (TYPE)
#define VECTOR Vector_U64
#define LOAD NAME (load_as_u64)
#endif
#if BITS == 8
#define READ_FOUR NAME (load_sums_of_four)
#endif
#define TOTAL uint64_t
#define IDENTITY 0
#define COMBINE ADD
#include "backends/cpu/reduce/kernels/fold.inc"

#if BITS == 64
/* A mean can't wrap, so this sum is in f64. */
#define FOLD real_sum
#include "backends/cpu/reduce/kernels/sum-in-f64.inc"

static void
NAME (finish_mean) (GtStates states, int64_t n, int64_t n_seen)
{
  NAME (real_sum_finish) (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    ((double *) states.values)[i] /= (double) n_seen;
}
#endif

SETS_UP void
NAME (enter_sums) (GtReduceKernels *kernels)
{
  const GtType total = KIND == GT_UNSIGNED ? GT_U64 : GT_I64;
#if BITS == 64
  /* A sum that wraps is the same with or without a sign. */
  const GtReducer sum = sum_reducer_I64 (total);
  const GtReducer mean = finishing (NAME (real_sum_reducer) (GT_F64), NAME (finish_mean), GT_F64);
#else
  const GtReducer sum = NAME (sum_reducer) (total);
  const GtReducer mean = finishing (sum, finish_integer_mean, GT_F64);
#endif

  enter_reducer (kernels, GT_REDUCE_SUM, TYPE, TYPE, sum);
  enter_reducer (kernels, GT_REDUCE_SUM, TYPE, total, sum);
  enter_reducer (kernels, GT_REDUCE_NANSUM, TYPE, TYPE, sum);
  enter_reducer (kernels, GT_REDUCE_MEAN, TYPE, GT_F64, mean);
  enter_reducer (kernels, GT_REDUCE_NANMEAN, TYPE, GT_F64, mean);
}
