/* The reducers of one type. */

/* WIDE holds a whole sum or product, and BLOCK_SUM the sum of one block. Integers wrap, so their
 * totals are unsigned. */
#if KIND == GT_COMPLEX
#define WIDE double _Complex
#define BLOCK_SUM T
#define MULTIPLY gt_multiply_C128
#elif KIND == GT_REAL
#define WIDE double
#define BLOCK_SUM T
#define MULTIPLY gt_multiply_F64
#else
#define WIDE uint64_t
#define MULTIPLY gt_multiply_U64
#if BITS <= 16
#define BLOCK_SUM int32_t
#else
#define BLOCK_SUM uint64_t
#endif
#endif
#define TOTAL_TYPE (KIND == GT_BOOLEAN ? GT_I64 : gt_type_widest (TYPE))

/* Blocks of f32 add up safely in f64. Those of f64 need their rounding errors collected. */
#define FOLD sum
#define PARTIAL BLOCK_SUM
#define TOTAL WIDE
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#define IN_LANES (KIND & GT_INEXACT)
#define COMPENSATED (KIND & GT_INEXACT && sizeof (PART) == 8)
#include "backends/cpu/reduce/kernels/fold.inc"

/* In lanes, alternating large and small factors would overflow in one and vanish in another. */
#define FOLD prod
#define PARTIAL WIDE
#define TOTAL WIDE
#define IDENTITY 1
#define COMBINE MULTIPLY
#define KEEPS_ORDER true
#include "backends/cpu/reduce/kernels/fold.inc"

#if KIND & GT_INEXACT
#define FOLD nansum
#define PARTIAL BLOCK_SUM
#define TOTAL WIDE
#define IDENTITY 0
#define LIFT(element) (NAME (gt_isnan) (element) ? 0 : (element))
#define COMBINE(a, b) ((a) + (b))
#define COMPENSATED (sizeof (PART) == 8)
#include "backends/cpu/reduce/kernels/fold.inc"

static void
NAME (mean_finish) (GtStates states, int64_t n, int64_t n_seen)
{
  WIDE *values = states.values;

  NAME (sum_finish) (states, n, n_seen);
  for (int64_t i = 0; i < n; i++)
    values[i] /= (double) n_seen;
}
#endif

#if KIND == GT_REAL
/* The driver divides this sum, and takes any root. */
#define FOLD squares
#define PARTIAL BLOCK_SUM
#define TOTAL WIDE
#define IDENTITY 0
#define LIFT(element) ((element) * (element))
#define COMBINE(a, b) ((a) + (b))
#define COMPENSATED (sizeof (PART) == 8)
#include "backends/cpu/reduce/kernels/fold.inc"
#endif

#if KIND == GT_REAL && BITS == 64
#include "backends/cpu/reduce/kernels/nanmean.inc"
#endif

#if KIND != GT_COMPLEX
#define HIGHEST (KIND == GT_BOOLEAN ? 1 : NAME (gt_from_F64) (INFINITY))
#define LOWEST (KIND == GT_BOOLEAN ? 0 : NAME (gt_from_F64) (-INFINITY))

#define FOLD min
#define IDENTITY HIGHEST
#define COMBINE NAME (gt_minimum)
#include "backends/cpu/reduce/kernels/fold.inc"

#define FOLD max
#define IDENTITY LOWEST
#define COMBINE NAME (gt_maximum)
#include "backends/cpu/reduce/kernels/fold.inc"

#define FOLD min
#define IDENTITY HIGHEST
#define BEATS <
#include "backends/cpu/reduce/kernels/position.inc"

#define FOLD max
#define IDENTITY LOWEST
#define BEATS >
#include "backends/cpu/reduce/kernels/position.inc"
#endif

#if KIND == GT_REAL
#define FOLD nanmin
#define IDENTITY NAN
#define COMBINE NAME (gt_fmin)
#include "backends/cpu/reduce/kernels/fold.inc"

#define FOLD nanmax
#define IDENTITY NAN
#define COMBINE NAME (gt_fmax)
#include "backends/cpu/reduce/kernels/fold.inc"
#endif

#if KIND == GT_REAL && defined(__AVX2__)
#include "backends/cpu/reduce/kernels/rows.inc"
#endif

#if BITS == 8
/* Each lane of 16 bits adds up its own two bytes, once they are made unsigned. */
static void
NAME (sum_bytes) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  typedef uint8_t Bytes __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
  typedef uint16_t Lanes __attribute__ ((vector_size (GT_VECTOR_SIZE)));
  _Static_assert(GT_REDUCE_RUN / GT_VECTOR_SIZE * 2 * UINT8_MAX <= UINT16_MAX, "a lane overflows");
  const uint8_t bias = KIND == GT_SIGNED ? 128 : 0;
  const int64_t whole = n_columns - n_columns % 256;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *run = ROW (block, row);
      int32_t total = NAME (sum_run) (run + whole, n_columns - whole) - bias * (int32_t) whole;
      Lanes sums = { 0 };

#pragma GCC unroll 4
      for (int64_t i = 0; i < whole; i += GT_VECTOR_SIZE)
        {
          Bytes bytes = *(const Bytes *) (run + i);
          Lanes pairs = (Lanes) (KIND == GT_BOOLEAN ? (Bytes) (bytes != 0) & 1 : bytes ^ bias);

          sums += (pairs & 0xff) + (pairs >> 8);
        }
      for (int lane = 0; whole > 0 && lane < GT_VECTOR_SIZE / 2; lane++)
        total += sums[lane];
      NAME (sum_deposit) (states, row, total);
    }
}
#elif KIND & GT_INTEGER && BITS == 32
/* Nothing is widened. The sum of the upper halves is exact, and says how often the other wrapped. */
static void
NAME (sum_words) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *run = ROW (block, row);
      uint32_t wrapped = 0;
      T upper = 0;
      uint64_t rough;

#pragma GCC unroll 4
      for (int64_t i = 0; i < n_columns; i++)
        {
          wrapped += (uint32_t) run[i];
          upper += run[i] >> 16;
        }
      rough = (uint64_t) upper << 16;
      NAME (sum_deposit) (states, row, rough + (wrapped - (uint32_t) rough));
    }
}
#endif

static void
NAME (enter) (GtReduceKernels *kernels)
{
  kernels->reducers[GT_REDUCE_SUM][TYPE] = NAME (sum_reducer) (TOTAL_TYPE);
#if BITS == 8
  kernels->reducers[GT_REDUCE_SUM][TYPE].take_rows = NAME (sum_bytes);
#elif KIND & GT_INTEGER && BITS == 32
  kernels->reducers[GT_REDUCE_SUM][TYPE].take_rows = NAME (sum_words);
#endif
  kernels->reducers[GT_REDUCE_PROD][TYPE] = NAME (prod_reducer) (TOTAL_TYPE);
#if KIND & GT_INEXACT
  kernels->reducers[GT_REDUCE_MEAN][TYPE] = NAME (sum_reducer) (TOTAL_TYPE);
  kernels->reducers[GT_REDUCE_MEAN][TYPE].finish = NAME (mean_finish);
  kernels->reducers[GT_REDUCE_NANSUM][TYPE] = NAME (nansum_reducer) (TOTAL_TYPE);
#else
  kernels->reducers[GT_REDUCE_NANSUM][TYPE] = NAME (sum_reducer) (TOTAL_TYPE);
#endif
#if KIND != GT_COMPLEX
  kernels->reducers[GT_REDUCE_MIN][TYPE] = NAME (min_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_MAX][TYPE] = NAME (max_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_ARGMIN][TYPE] = NAME (min_position_reducer) ();
  kernels->reducers[GT_REDUCE_ARGMAX][TYPE] = NAME (max_position_reducer) ();
#endif
#if KIND == GT_REAL
  kernels->reducers[GT_REDUCE_NANMIN][TYPE] = NAME (nanmin_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_NANMAX][TYPE] = NAME (nanmax_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_MEAN_SQUARE][TYPE] = NAME (squares_reducer) (TOTAL_TYPE);
#if BITS == 64
  kernels->reducers[GT_REDUCE_ROOT_MEAN_SQUARE][TYPE] = NAME (squares_reducer) (TOTAL_TYPE);
  kernels->reducers[GT_REDUCE_NANMEAN][TYPE] = nanmean_reducer;
#endif
#elif KIND != GT_COMPLEX
  kernels->reducers[GT_REDUCE_NANMIN][TYPE] = NAME (min_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_NANMAX][TYPE] = NAME (max_reducer) (TYPE);
#endif
#if KIND == GT_REAL && defined(__AVX2__)
  NAME (enter_rows) (kernels);
#endif
#if KIND == GT_BOOLEAN
  kernels->reducers[GT_REDUCE_ALL][TYPE] = NAME (min_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_ANY][TYPE] = NAME (max_reducer) (TYPE);
  kernels->reducers[GT_REDUCE_COUNT_NONZERO][TYPE] = kernels->reducers[GT_REDUCE_SUM][TYPE];
#endif
}

#undef WIDE
#undef BLOCK_SUM
#undef MULTIPLY
