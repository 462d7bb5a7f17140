/* The sums and means of one type of float or complex number. */

/* VALUE is the arithmetic type, VALUES a vector of its parts, and WIDE holds a whole sum. */
#if KIND == GT_HALF
#define VALUE float
#else
#define VALUE T
#endif
#if BITS == (KIND == GT_COMPLEX ? 128 : 64)
#define VALUES Vector_F64
#define SWAP_PARTS SWAP_PARTS_64
#else
#define VALUES Vector_F32
#define SWAP_PARTS SWAP_PARTS_32
#endif
#if KIND == GT_COMPLEX
#define WIDE double _Complex
#define IS_NUMBER(x) (((x) == (x)) & SWAP_PARTS ((x) == (x)))
#else
#define WIDE double
#define IS_NUMBER(x) ((x) == (x))
#endif
#define NAN_AS_ZERO(x) ((VECTOR) (IS_NUMBER (x) & (__typeof__ ((x) == (x))) (x)))
#define SQUARE(x) ((x) * (x))

#define FOLD sum
#include "backends/cpu/reduce/kernels/float-sum.inc"

#define FOLD nansum
#define PREPARE NAN_AS_ZERO
#include "backends/cpu/reduce/kernels/float-sum.inc"

static void
NAME (finish_mean) (GtStates states, int64_t n, int64_t n_seen)
{
  NAME (sum_finish) (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    ((WIDE *) states.values)[i] /= (double) n_seen;
}

static void
NAME (mean_rows) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  NAME (sum_rows) (results, block, n_rows, n_columns);
  for (int64_t i = 0; i < n_rows; i++)
    ((VALUE *) results)[i] /= (__typeof__ ((VALUES){ 0 }[0])) n_columns;
}

static void
NAME (mean_columns) (void *results, const GtGrid *block, int64_t n_rows, int64_t n_columns)
{
  NAME (sum_columns) (results, block, n_rows, n_columns);
  for (int64_t i = 0; i < n_columns; i++)
    ((VALUE *) results)[i] /= (__typeof__ ((VALUES){ 0 }[0])) n_rows;
}

#if KIND != GT_COMPLEX
#define FOLD magnitudes
#define PREPARE(x) ((VECTOR) ((Bits) (x) & ~(Bits) (-(VECTOR){ 0 })))
#include "backends/cpu/reduce/kernels/float-sum.inc"

/* The driver divides a sum of squares, and takes any root. */
#define FOLD squares
#define PREPARE SQUARE
#include "backends/cpu/reduce/kernels/float-sum.inc"
#endif

#if KIND == GT_REAL
#if BITS == 32
#define OF_F64(name) NAME (wide_##name)

#define FOLD wide_sum
#include "backends/cpu/reduce/kernels/sum-in-f64.inc"

#define FOLD wide_nansum
#define PREPARE NAN_AS_ZERO
#include "backends/cpu/reduce/kernels/sum-in-f64.inc"

#define FOLD wide_squares
#define PREPARE SQUARE
#include "backends/cpu/reduce/kernels/sum-in-f64.inc"
#else
#define OF_F64 NAME
#endif

#include "backends/cpu/reduce/kernels/nanmean.inc"

static void
NAME (finish_wide_mean) (GtStates states, int64_t n, int64_t n_seen)
{
  OF_F64 (sum_finish) (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    ((double *) states.values)[i] /= (double) n_seen;
}
#endif

SETS_UP void
NAME (enter_sums) (GtReduceKernels *kernels)
{
  const GtType type = gt_type_arithmetic (TYPE);
  const GtType total = gt_type_widest (TYPE);
  GtReducer mean = finishing (NAME (sum_reducer) (total), NAME (finish_mean), total);

#if KIND == GT_REAL
  const GtReducer wide_sum = OF_F64 (sum_reducer) (GT_F64);
  const GtReducer wide_squares =
      finishing (OF_F64 (squares_reducer) (GT_F64), OF_F64 (squares_finish), GT_F64);

  enter_reducer (kernels, GT_REDUCE_SUM, TYPE, GT_F64, wide_sum);
  enter_reducer (kernels, GT_REDUCE_MEAN, TYPE, GT_F64,
                 finishing (wide_sum, NAME (finish_wide_mean), GT_F64));
  enter_reducer (kernels, GT_REDUCE_NANMEAN, TYPE, GT_F64, NAME (nanmean_reducer));
  enter_reducer (kernels, GT_REDUCE_ROOT_MEAN_SQUARE, TYPE, GT_F64, wide_squares);
  enter_reducer (kernels, GT_REDUCE_MEAN_SQUARE, TYPE, TYPE,
                 finishing (NAME (squares_reducer) (GT_F64), NAME (squares_finish), GT_F64));
#endif
#if KIND != GT_COMPLEX
  kernels->magnitude_sums[TYPE] = NAME (magnitudes_reducer) (total);
  kernels->square_sums[TYPE] =
      finishing (NAME (squares_reducer) (total), NAME (squares_finish), total);
#endif
  mean.fold_rows = NAME (mean_rows);
  mean.fold_columns = NAME (mean_columns);
  enter_reducer (kernels, GT_REDUCE_SUM, TYPE, type, NAME (sum_reducer) (total));
  enter_reducer (kernels, GT_REDUCE_MEAN, TYPE, type, mean);
  enter_reducer (kernels, GT_REDUCE_NANSUM, TYPE, type, NAME (nansum_reducer) (total));
}

#undef VALUE
#undef VALUES
#undef SWAP_PARTS
#undef WIDE
#undef IS_NUMBER
#undef OF_F64
