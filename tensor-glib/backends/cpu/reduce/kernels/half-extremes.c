/* The extremes of rows of f16 and bf16, and their positions, found by comparing bits. Only a row's
 * extreme is converted, into the states of the reducer of f32. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/reduce/kernels/table.h"
#include "core/math/definitions.h"

#define SIGN 0x8000

/* As unsigned numbers the negative halves come last, and as signed ones first. Either way they grow
 * in magnitude, and a NaN is the largest of its sign. */
static uint16_t
find_extreme (const uint16_t *run, int64_t n, bool is_maximum, uint16_t infinity)
{
  uint16_t last_negative = 0;
  int16_t last_positive = INT16_MIN;
  uint16_t first = UINT16_MAX;

#pragma GCC unroll 4
  for (int64_t i = 0; i < n; i++)
    {
      last_negative = gt_maximum_U16 (last_negative, run[i]);
      last_positive = gt_maximum_I16 (last_positive, (int16_t) run[i]);
      first = gt_minimum_U16 (first, run[i]);
    }
  if (last_negative > (SIGN | infinity))
    return last_negative;
  if (last_positive > infinity)
    return (uint16_t) last_positive;
  if (is_maximum)
    return last_positive >= 0 ? (uint16_t) last_positive : first;
  return last_negative >= SIGN ? last_negative : first;
}

/* Both zeros are one value here, and so are all NaNs. */
static int64_t
find_position (const uint16_t *run, int64_t n, uint16_t wanted, uint16_t infinity)
{
  const uint16_t mask = (wanted & ~SIGN) == 0 ? SIGN - 1 : UINT16_MAX;
  uint16_t first = UINT16_MAX;
  uint16_t position = 0;

  for (int64_t i = 0; i < n; i++, position++)
    {
      bool matches = ((uint16_t) ((run[i] ^ wanted) & mask) == 0)
                     | ((int16_t) (run[i] & (SIGN - 1)) > (int16_t) infinity);

      first = gt_minimum_U16 (first, position | (matches ? 0 : UINT16_MAX));
    }
  return first;
}

GT_INLINE void
take_rows (GtReduction reduction,
           GtType type,
           GtStates states,
           const GtGrid *block,
           int64_t n_rows,
           int64_t n_columns,
           int64_t n_seen)
{
  const bool finds_position = reduction == GT_REDUCE_ARGMIN || reduction == GT_REDUCE_ARGMAX;
  const bool is_maximum = reduction == GT_REDUCE_MAX || reduction == GT_REDUCE_ARGMAX;
  const uint16_t infinity = type == GT_F16 ? GT_INFINITY_F16 : GT_INFINITY_BF16;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const uint16_t *run = GT_ROW (uint16_t, block, row);
      uint16_t bits = find_extreme (run, n_columns, is_maximum, infinity);
      float extreme = type == GT_F16 ? gt_load_F16 (bits) : gt_load_BF16 (bits);
      float *best = (float *) (finds_position ? states.extras : states.values) + row;

      /* NaN beats everything but an earlier NaN. */
      if (*best != *best || (is_maximum ? extreme <= *best : extreme >= *best))
        continue;
      *best = extreme;
      if (finds_position)
        ((int64_t *) states.values)[row] = n_seen + find_position (run, n_columns, bits, infinity);
    }
}

/* clang-format off */
#define EACH_REDUCTION(f, type) f (MIN, type) f (MAX, type) f (ARGMIN, type) f (ARGMAX, type)
#define DEFINE(name, type) \
  static void \
  take_##name##_##type (GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen) \
  { \
    take_rows (GT_REDUCE_##name, GT_##type, states, block, n_rows, n_columns, n_seen); \
  }
#define ENTER(name, type) kernels->take_narrow_rows[GT_REDUCE_##name][GT_##type] = take_##name##_##type;

EACH_REDUCTION (DEFINE, F16)
EACH_REDUCTION (DEFINE, BF16)
/* clang-format on */

GT_KERNEL_FILE (half_extremes, GtReduceKernels)
{
  EACH_REDUCTION (ENTER, F16);
  EACH_REDUCTION (ENTER, BF16);
}
