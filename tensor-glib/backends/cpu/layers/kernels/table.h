#pragma once

/* The table of kernels for the layers of neural networks. layers/layer.h says how passes and finishes
 * make up a layer. */

#include "backends/cpu/kernels/kernels.h"
#include "backends/update.h"

/* The arrays that a pass may walk. The first four have an element for each of the input's. The others
 * have one for each position along a lane, as the weight of layer normalization does. */
enum
{
  GT_LAYER_OUT,
  GT_LAYER_X,
  GT_LAYER_Y,
  GT_LAYER_Z,
  GT_LAYER_P0,
  GT_LAYER_P1,
  GT_LAYER_P2,
  GT_LAYER_P3,
  GT_N_LAYER_ARRAYS,
  GT_N_FULL_ARRAYS = GT_LAYER_P0,
};

/* What a pass does. The low bits tell which of those arrays it uses. */
#define GT_USES(array) (1U << GT_LAYER_##array)
enum
{
  GT_PASS_SUM = 1 << 8,
  GT_PASS_TWO_SUMS = 1 << 9,
  GT_PASS_MAXIMUM = 1 << 10,
  GT_PASS_TOTALS = GT_PASS_SUM | GT_PASS_TWO_SUMS | GT_PASS_MAXIMUM,
  /* Its terms are f64 whatever the type, and the second total is of their squares. */
  GT_PASS_WIDE = 1 << 11,
  /* It leaves values in the output for a later pass, which saves that from computing them again. */
  GT_PASS_KEEPS = 1 << 12,
  GT_PASS_REUSES = 1 << 13,
};

/* clang-format off */
#define GT_X_TO_OUT (GT_USES (OUT) | GT_USES (X))
#define GT_XY_TO_OUT (GT_X_TO_OUT | GT_USES (Y))
#define GT_XYZ_TO_OUT (GT_XY_TO_OUT | GT_USES (Z))
#define GT_XY_TO_SUMS (GT_USES (X) | GT_USES (Y) | GT_PASS_TWO_SUMS)

/* Each of these is the whole of the job that has its name. */
#define GT_EACH_POINTWISE_PASS(f) \
  f (relu, GT_X_TO_OUT) f (relu_backward, GT_XY_TO_OUT) \
  f (gelu, GT_X_TO_OUT) f (gelu_backward, GT_XY_TO_OUT) \
  f (gelu_tanh, GT_X_TO_OUT) f (gelu_tanh_backward, GT_XY_TO_OUT) \
  f (silu, GT_X_TO_OUT) f (silu_backward, GT_XY_TO_OUT) \
  f (softplus, GT_X_TO_OUT) f (softplus_backward, GT_XY_TO_OUT) \
  f (mse_loss, GT_XY_TO_OUT | GT_PASS_SUM) \
  f (mse_loss_backward, GT_XYZ_TO_OUT) \
  f (binary_cross_entropy, GT_XY_TO_OUT | GT_PASS_SUM) \
  f (binary_cross_entropy_backward, GT_XYZ_TO_OUT) \
  f (binary_cross_entropy_with_logits, GT_XY_TO_OUT | GT_PASS_SUM) \
  f (binary_cross_entropy_with_logits_backward, GT_XYZ_TO_OUT)

#define GT_EACH_PASS(f) \
  GT_EACH_POINTWISE_PASS (f) \
  f (find_top, GT_USES (X) | GT_PASS_MAXIMUM) \
  f (sum_exponentials, GT_X_TO_OUT | GT_PASS_SUM | GT_PASS_KEEPS) \
  f (sum_y, GT_USES (Y) | GT_PASS_SUM) \
  f (sum_products, GT_USES (X) | GT_USES (Y) | GT_PASS_SUM) \
  f (sum_shortfalls, GT_XY_TO_SUMS) \
  f (sum_spread_shortfalls, GT_USES (X) | GT_USES (P0) | GT_PASS_TWO_SUMS) \
  f (softmax, GT_X_TO_OUT | GT_PASS_REUSES) \
  f (softmax_backward, GT_XY_TO_OUT) \
  f (log_softmax, GT_X_TO_OUT) \
  f (log_softmax_backward, GT_XY_TO_OUT) \
  f (labels_backward, GT_X_TO_OUT | GT_USES (P0) | GT_PASS_REUSES) \
  f (weighted_labels_backward, GT_X_TO_OUT | GT_USES (P0) | GT_USES (P1) | GT_PASS_REUSES) \
  f (probabilities_backward, GT_XY_TO_OUT | GT_PASS_REUSES) \
  f (sum_deviations, GT_USES (X) | GT_PASS_TWO_SUMS | GT_PASS_WIDE) \
  f (normalize, GT_X_TO_OUT | GT_USES (P0) | GT_USES (P1)) \
  f (normalize_channels, GT_X_TO_OUT) \
  f (sum_slopes, GT_XY_TO_SUMS | GT_USES (P0)) \
  f (normalize_backward, GT_XY_TO_OUT | GT_USES (P0)) \
  f (sum_parameter_slopes, GT_XY_TO_SUMS | GT_USES (P0) | GT_USES (P1) | GT_USES (P2) | GT_USES (P3))

#define GT_EACH_FINISH(f) \
  f (take_total) f (take_top) f (invert_total) f (take_logarithm) f (label_loss) \
  f (weighted_label_loss) f (add_spread_loss) f (add_label_weight) \
  f (probability_loss) f (scale_slope) f (start_moments) f (take_moments) f (choose_scale) \
  f (choose_running_scale) f (take_slopes)

#define GT_NAME_PASS(name, uses) GT_PASS_##name,
#define GT_NAME_FINISH(name) GT_FINISH_##name,
typedef enum { GT_NO_PASS, GT_EACH_PASS (GT_NAME_PASS) GT_N_PASSES } GtPassName;
typedef enum { GT_NO_FINISH, GT_EACH_FINISH (GT_NAME_FINISH) GT_N_FINISHES } GtFinishName;
/* clang-format on */

/* The values that each lane has between passes. A pass sees those below GT_N_COEFFICIENTS. */
typedef enum
{
  /* For softmax and the losses. */
  GT_LANE_TOP,
  GT_LANE_FACTOR,
  GT_LANE_TOTAL,
  GT_LANE_SLOPE,
  GT_LANE_LABEL,
  GT_LANE_PICKED,
  GT_LANE_LABEL_WEIGHT,

  /* For normalization. An element's normal form is (x * unit - high - low) * scale. */
  GT_LANE_UNIT = 0,
  GT_LANE_HIGH,
  GT_LANE_LOW,
  GT_LANE_SCALE,
  GT_LANE_WEIGHT,
  GT_LANE_BIAS,
  GT_LANE_MEAN_SLOPE,
  GT_LANE_MEAN_PRODUCT,
  GT_N_COEFFICIENTS,
  GT_LANE_CENTRE = GT_N_COEFFICIENTS,
  GT_LANE_SPREAD,
  GT_LANE_WEIGHT_SLOPE,
  GT_LANE_BIAS_SLOPE,
  GT_N_LANE_VALUES,
} GtLaneValue;

/* Exponentials are kept this many powers of two too large, so that all are normal numbers. */
#define GT_LIFT_F32 64
#define GT_LIFT_F64 256

/* Terms are summed in their own type in groups of this many, and the groups are summed in f64. */
#define GT_GROUP_LENGTH 8

/* A block has up to 512 lanes, and the last may have those that fill no further vector. */
#define GT_BLOCK_LANES 512
#define GT_MAX_BLOCK_LANES (GT_BLOCK_LANES + 16)

typedef struct
{
  /* Such as epsilon, or how much one loss counts in the result. */
  double numbers[2];
  /* For normalization, whether the mean is taken away. */
  bool is_centred;
} GtLayerSettings;

/* The state of a block of lanes. */
typedef struct
{
  _Alignas(GT_CACHE_LINE) double values[GT_N_LANE_VALUES][GT_MAX_BLOCK_LANES];
  /* What the last pass gave for each lane. A finish may read up to a cache line more. */
  const double *totals[2];
  int64_t n_lanes;
  double lane_length;
  GtLayerSettings settings;
  /* How many times that pass had run before. */
  int n_repeats;
  bool is_f64;
} GtLanes;

/* Where an array is. Each of these is in bytes. */
typedef struct
{
  char *data;
  int64_t item_stride;
  int64_t step;
  int64_t prefetch_distance;
} GtSweptArray;

/* One call of a pass. For each item, it takes @n_steps steps of one SIMD vector along the lanes.
 *
 * Ordinarily an item is one lane, the vectors lie along it, and its totals are stored in @totals. If
 * the sweep @is_across, an item is a vector's worth of lanes, each step takes one position of all of
 * those, and their totals go on from what is in @totals unless it @starts. */
typedef struct
{
  GtSweptArray arrays[GT_N_LAYER_ARRAYS];
  const GtLanes *lanes;
  /* The arrays start at the first item. */
  int64_t first_item;
  int64_t n_items;
  int64_t n_steps;
  /* How many elements follow the last whole vector along a lane. There must be such a vector. */
  int64_t n_left_over;
  /* NULL if they aren't wanted. The second totals are @totals_pitch elements after the first. */
  double *totals;
  int64_t totals_pitch;
  bool is_across;
  bool starts;
  /* Whether the output still has what a pass with GT_PASS_KEEPS left there. */
  bool has_kept;
  /* Whether to write the output past the caches. Its vectors are then aligned. */
  bool streams;
} GtSweep;

typedef enum
{
  GT_LAYER_GO_ON,
  GT_LAYER_REPEAT_PASS,
  /* A total is out of range, so the job is left to the formula. */
  GT_LAYER_DECLINE,
} GtLayerVerdict;

typedef struct
{
  int64_t vector_size;
  /* For f32 and for f64. */
  void (*passes[2][GT_N_PASSES]) (const GtSweep *sweep);
  GtLayerVerdict (*finishes[GT_N_FINISHES]) (GtLanes *lanes);
  /* Combines @n_rows rows of @length totals in pairs, until the first row has them all. */
  void (*merge) (double *totals, int64_t n_rows, int64_t length, bool is_maximum);
  /* For f32 and for f64. The three @outputs are a parameter and its slots, or NULL. */
  void (*updates[2]) (const GtUpdateParameters *parameters,
                      void *const *outputs,
                      const void *gradient,
                      int64_t n);
} GtLayersKernels;

/* The files that fill it in. */
/* clang-format off */
#define GT_EACH_LAYERS_FILE(f) \
  f (passes) f (finishes) f (update)
/* clang-format on */
