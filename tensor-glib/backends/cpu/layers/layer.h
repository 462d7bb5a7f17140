#pragma once

/* One driver runs every layer that has kernels: activations, softmax, normalization and losses, forward
 * and backward, in any float type and layout.
 *
 * A layer treats each lane of its input alone, in a few steps. A step is a pass over the lane's
 * elements, which may write the output and may give a total or two, and then a finish, which turns the
 * totals into values for the passes that follow. For example, softmax is:
 *
 *   pass                                 finish
 *   find_top: the greatest x             take_top
 *   sum_exponentials: of x - top         invert_total: factor = 1 / total
 *   softmax: exponential * factor
 *
 * plan.c cuts the lanes into blocks, and run.c takes each block through all the steps while it is in
 * cache. SIMD vectors lie along the lanes where those are packed, and otherwise across them. Either way
 * a lane's terms are summed in one order, which depends on its shape alone. */

#include "backends/cpu/layers/kernels/table.h"
#include "core/backend.h"

#include <tensor-glib/gtensor-losses.h>

#define GT_MAX_LAYER_STEPS 6
#define GT_MAX_LANE_ARRAYS 5

typedef struct
{
  GtPassName pass;
  GtFinishName finish;
} GtLayerStep;

/* An array with an element for each lane. It is read before the first step, or written after the last. */
typedef struct
{
  const GtArray *array;
  GtLaneValue value;
  gboolean is_output;
} GtLaneArray;

typedef struct
{
  /* f32 or f64. */
  GtType type;
  /* Each broadcasts to x, and may be NULL or absent. An absent output is discarded, P0 stands for ones
   * and P1 for zeros. An array for positions has the length of x on all of @axes, and 1 on the others. */
  const GtArray *arrays[GT_N_LAYER_ARRAYS];
  GtLaneArray lane_arrays[GT_MAX_LANE_ARRAYS];
  /* The axes of x that a lane runs along. */
  GtAxes axes;
  /* Whether to take all the elements in the order of memory, and ignore @axes. If a step has a finish,
   * they make one lane. */
  gboolean is_pointwise;
  GtLayerSettings settings;
  /* They end with one that has neither a pass nor a finish. */
  GtLayerStep steps[GT_MAX_LAYER_STEPS + 1];
} GtLayer;

#define GT_LAYER_STEP(pass, finish)                                                                \
  {                                                                                                \
    GT_PASS_##pass, GT_FINISH_##finish                                                             \
  }
#define GT_PASS_none GT_NO_PASS
#define GT_FINISH_none GT_NO_FINISH

/* Gives what a GtJobFunc does, though it may have written to the outputs before it declines. */
gboolean gt_run_layer (GtCall *call, const GtLayer *layer);

static inline gboolean
gt_is_present (const GtArray *array)
{
  return array != NULL && array->storage != NULL;
}

/* A row-major array of its own, for what one layer hands to another. */
typedef struct
{
  GtArray array;
  gint64 shape[GT_MAX_RANK];
  gint64 strides[GT_MAX_RANK];
} GtLayerTemporary;

/* Gives it the shape of @model, but with length 1 along @collapsed. Free its storage afterwards. */
gboolean gt_layer_temporary_init (
    GtLayerTemporary *self, GtCall *call, GtType type, const GtArray *model, GtAxes collapsed);

/* How much each of @n_losses counts in the result. */
static inline gdouble
gt_loss_share (GTensorLossReduction reduction, gint64 n_losses)
{
  return reduction == GTENSOR_LOSS_REDUCTION_MEAN ? 1 / (gdouble) MAX (n_losses, 1) : 1;
}
