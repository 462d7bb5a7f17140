/* What layers do between passes: each finish turns the totals of a block's lanes into the values that
 * the next pass needs. All of it is in f64, in loops over lanes that the compiler vectorises. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/layers/kernels/table.h"
#include "core/math/exponential.h"

#include <float.h>

#define FINISH(name) static GtLayerVerdict name (GtLanes *lanes)
/* It goes on to the end of a cache line, where the values mean nothing, so that it has no scalar tail. */
#define FOR_EACH_LANE                                                                              \
  GT_INDEPENDENT                                                                                   \
  for (int64_t i = 0, n = lanes->n_lanes; i < ((n + 7) & -8); i++)
#define VALUE(name) (lanes->values[GT_LANE_##name][i])

/* A lane's moments are measured again at most this many times. */
#define MAX_REPEATS 4

static void
merge (double *totals, int64_t n_rows, int64_t length, bool is_maximum)
{
  for (; n_rows > 1; n_rows -= n_rows / 2)
    {
      const double *others = totals + (n_rows - n_rows / 2) * length;
      const int64_t n = n_rows / 2 * length;

      GT_INDEPENDENT
      for (int64_t i = 0; i < n; i++)
        totals[i] = !is_maximum             ? totals[i] + others[i]
                    : totals[i] > others[i] ? totals[i]
                                            : others[i];
    }
}

/* A group of terms may overflow where their total wouldn't, and the formulas take care over that. */
__attribute__ ((noinline)) static GtLayerVerdict
check_finite (const GtLanes *lanes, const double *totals)
{
  int64_t n_finite = 0;

  FOR_EACH_LANE
  n_finite += (i < n) & (fabs (totals[i]) < INFINITY);
  return n_finite == lanes->n_lanes ? GT_LAYER_GO_ON : GT_LAYER_DECLINE;
}

/* Multiplies the total by the first number. */
FINISH (take_total)
{
  const double *totals = lanes->totals[0];
  const double share = lanes->settings.numbers[0];

  FOR_EACH_LANE
  VALUE (TOTAL) = totals[i] * share;
  return check_finite (lanes, totals);
}

/* A lane of nothing but -inf gets a finite top, so that its exponentials are 0. */
FINISH (take_top)
{
  const double *tops = lanes->totals[0];
  const double lowest = lanes->is_f64 ? -DBL_MAX : -FLT_MAX;

  FOR_EACH_LANE
  VALUE (TOP) = tops[i] < lowest ? lowest : tops[i];
  return GT_LAYER_GO_ON;
}

GT_INLINE double
get_lifted_one (const GtLanes *lanes)
{
  return gt_power_of_two (lanes->is_f64 ? GT_LIFT_F64 : GT_LIFT_F32);
}

/* In this and the next, only a lane of nothing but -inf has a total below 1. */
FINISH (invert_total)
{
  const double *totals = lanes->totals[0];
  const double one = get_lifted_one (lanes);

  FOR_EACH_LANE
  VALUE (FACTOR) = 1 / (totals[i] < one ? one : totals[i]);
  return GT_LAYER_GO_ON;
}

FINISH (take_logarithm)
{
  const double *totals = lanes->totals[0];
  const double one = get_lifted_one (lanes);

  FOR_EACH_LANE
  VALUE (FACTOR) = totals[i] < one ? 1 : totals[i] * (1 / one);
  /* In one loop with that, this isn't vectorised. */
  FOR_EACH_LANE
  VALUE (FACTOR) = gt_log_F64 (VALUE (FACTOR));
  return GT_LAYER_GO_ON;
}

GT_INLINE double
halve_label_loss (const GtLanes *lanes, int64_t i)
{
  double shortfall = VALUE (PICKED) == VALUE (TOP) ? 0 : VALUE (TOP) / 2 - VALUE (PICKED) / 2;

  return VALUE (FACTOR) / 2 + shortfall;
}

/* These four give each lane's share of the loss. They halve it on the way, since one loss may overflow
 * where the mean doesn't. */
FINISH (label_loss)
{
  const double share = 2 * lanes->settings.numbers[0];

  FOR_EACH_LANE
  VALUE (TOTAL) = halve_label_loss (lanes, i) * share;
  return GT_LAYER_GO_ON;
}

/* A negative label marks a lane that is ignored. */
FINISH (weighted_label_loss)
{
  const double share = 2 * lanes->settings.numbers[0];

  FOR_EACH_LANE
  {
    double half = halve_label_loss (lanes, i);
    bool is_free = (VALUE (LABEL) < 0) | ((VALUE (LABEL_WEIGHT) == 0) & (half == INFINITY));

    VALUE (TOTAL) = (is_free ? 0 : half) * (VALUE (LABEL_WEIGHT) * share);
  }
  return GT_LAYER_GO_ON;
}

FINISH (add_spread_loss)
{
  const double *weights = lanes->totals[0];
  const double *shortfalls = lanes->totals[1];
  const double share = 2 * lanes->settings.numbers[0];

  FOR_EACH_LANE
  {
    double half = VALUE (FACTOR) / 2 * weights[i] + shortfalls[i];

    VALUE (TOTAL) += VALUE (LABEL) < 0 ? 0 : half * share;
  }
  return check_finite (lanes, lanes->values[GT_LANE_TOTAL]);
}

FINISH (probability_loss)
{
  const double *weights = lanes->totals[0];
  const double *shortfalls = lanes->totals[1];
  const double share = 2 * lanes->settings.numbers[0];

  FOR_EACH_LANE
  VALUE (TOTAL) = (VALUE (FACTOR) / 2 * weights[i] + shortfalls[i]) * share;
  return check_finite (lanes, lanes->values[GT_LANE_TOTAL]);
}

/* Multiplies the gradient of each lane's loss by the second number. */
FINISH (scale_slope)
{
  const double share = lanes->settings.numbers[1];

  FOR_EACH_LANE
  VALUE (SLOPE) *= share;
  return GT_LAYER_GO_ON;
}

FINISH (add_label_weight)
{
  FOR_EACH_LANE
  VALUE (TOTAL) += VALUE (LABEL_WEIGHT);
  return GT_LAYER_GO_ON;
}

FINISH (start_moments)
{
  FOR_EACH_LANE
  {
    VALUE (UNIT) = 1;
    VALUE (HIGH) = 0;
  }
  return GT_LAYER_GO_ON;
}

/* Gives the centre and the spread, from sums of distances from an origin. Nearly always the first pass
 * serves, which is about 0. A lane is measured again in another unit if its squares are out of range,
 * and about its mean if that is so far out that bits cancel. f32 has bits to spare in f64. */
FINISH (take_moments)
{
  const double *sums = lanes->totals[0];
  const double *squares = lanes->totals[1];
  const double share = 1 / lanes->lane_length;
  const double most_cancelled = lanes->is_f64 ? 1 : 0x1p12;
  const int64_t is_centred = lanes->settings.is_centred;
  const int64_t may_rescale = lanes->is_f64 && lanes->n_repeats == 0;
  int64_t n_unsettled = 0;

  FOR_EACH_LANE
  {
    double mean = is_centred ? sums[i] * share : 0;
    double variance = squares[i] * share - mean * mean;
    double unit = VALUE (UNIT);
    double inverse = unit > 1 ? 0x1p-600 : unit < 1 ? 0x1p600 : 1;
    double origin = VALUE (HIGH);
    double new_origin = mean * mean > most_cancelled * variance ? origin + mean : origin;
    double fitting = squares[i] < 1e-200 ? 0x1p600 : squares[i] < 1e300 ? 1 : 0x1p-600;
    double new_unit = may_rescale ? fitting : unit;

    VALUE (CENTRE) = (origin + mean) * inverse;
    VALUE (SPREAD) = sqrt (variance < 0 ? 0 : variance) * inverse;
    VALUE (UNIT) = new_unit;
    VALUE (HIGH) = new_unit != unit ? 0 : new_origin;
    n_unsettled += (i < n) & ((new_unit != unit) | (new_origin != origin));
  }
  return n_unsettled > 0 && lanes->n_repeats < MAX_REPEATS ? GT_LAYER_REPEAT_PASS : GT_LAYER_GO_ON;
}

/* The centre is taken from f32 in two parts, since one would be rounded as coarsely as it is large. */
__attribute__ ((noinline)) static GtLayerVerdict
split_centre (GtLanes *lanes)
{
  const uint64_t kept_bits = UINT64_MAX << (lanes->is_f64 ? 0 : DBL_MANT_DIG - FLT_MANT_DIG);

  FOR_EACH_LANE
  {
    double centre = VALUE (CENTRE) * VALUE (UNIT);
    VALUE (HIGH) = gt_from_bits_F64 (gt_bits_F64 (centre) & kept_bits);
    VALUE (LOW) = centre == VALUE (HIGH) ? 0 : centre - VALUE (HIGH);
  }
  return GT_LAYER_GO_ON;
}

/* SCALE in nn/normalization.c explains this. The first number is epsilon. */
FINISH (choose_scale)
{
  const double epsilon = lanes->settings.numbers[0];
  const double least_size = sqrt (epsilon);
  const double far = lanes->is_f64 ? 0x1p600 : 0x1p64;

  FOR_EACH_LANE
  {
    double spread = VALUE (SPREAD);
    double size = spread < least_size ? least_size : spread;
    double unit = size > 1e30 ? 1 / far : ((size < 1e-30) & (spread > 0)) ? far : 1;

    VALUE (UNIT) = unit;
    VALUE (SCALE) = 1 / sqrt (spread * unit * (spread * unit) + epsilon * unit * unit);
  }
  return split_centre (lanes);
}

/* The spread is a variance here. It is in range, but an element may be far from a large centre. */
FINISH (choose_running_scale)
{
  const double epsilon = lanes->settings.numbers[0];

  FOR_EACH_LANE
  {
    double inverse = fabs (VALUE (CENTRE)) > 1e30 ? 2 : 1;

    VALUE (UNIT) = inverse > 1 ? 0.5 : 1;
    VALUE (SCALE) = inverse / sqrt (VALUE (SPREAD) + epsilon);
  }
  return split_centre (lanes);
}

FINISH (take_slopes)
{
  const double *slopes = lanes->totals[0];
  const double *products = lanes->totals[1];
  const double share = 1 / lanes->lane_length;
  const double centred_share = lanes->settings.is_centred ? share : 0;

  FOR_EACH_LANE
  {
    VALUE (BIAS_SLOPE) = slopes[i];
    VALUE (WEIGHT_SLOPE) = products[i];
    VALUE (MEAN_SLOPE) = slopes[i] * centred_share;
    VALUE (MEAN_PRODUCT) = products[i] * share;
  }
  return check_finite (lanes, slopes) == GT_LAYER_GO_ON ? check_finite (lanes, products)
                                                        : GT_LAYER_DECLINE;
}

GT_KERNEL_FILE (finishes, GtLayersKernels)
{
#define ENTER_FINISH(name) kernels->finishes[GT_FINISH_##name] = name;
  GT_EACH_FINISH (ENTER_FINISH)
  kernels->merge = merge;
}
