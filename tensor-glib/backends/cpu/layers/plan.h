#pragma once

/* How a layer's arrays are cut into blocks of lanes, and its lanes into segments.
 *
 * For example, take batch normalization of a packed [32, 64, 56, 56]. A lane is a channel. It has 32
 * runs of 3136 elements, and each run is two segments. A block is one lane, with vectors along it. If
 * the channels are last in memory, a block is all 64 lanes, with vectors across them. */

#include "backends/cpu/layers/layer.h"

#define GT_N_LAYER_OPERANDS (GT_N_LAYER_ARRAYS + GT_MAX_LANE_ARRAYS)

/* A segment's totals are found by one thread. The last of a run also takes what is left over. */
#define GT_SEGMENT_LENGTH 2048
/* Each full array has a buffer of this size, which holds a segment of a cache line's worth of lanes. */
#define GT_LAYER_BUFFER_SIZE ((gint64) 130 * 1024)
/* How many segments of lanes a block may have, if one thread is to keep their totals. */
#define GT_MAX_LOCAL_TOTALS 3072

typedef struct
{
  gint64 length;
  /* For the layer's arrays, and then for its lane arrays. */
  gint64 strides[GT_N_LAYER_OPERANDS];
} GtLayerAxis;

/* What threads share out. They take the blocks if there are enough, and otherwise parts of each pass. */
typedef enum
{
  GT_SHARE_BLOCKS,
  GT_SHARE_SEGMENTS,
  /* With vectors across the lanes, the positions that each slot of a vector along them would take. */
  GT_SHARE_SLOTS,
} GtLayerSharing;

typedef struct
{
  const GtLayer *layer;
  /* NULL for those that are absent. */
  const GtArray *operands[GT_N_LAYER_OPERANDS];
  /* Elements in a SIMD vector. */
  gint64 width;

  /* A run lies along the first of these, and a block's lanes along the second. */
  GtLayerAxis along;
  GtLayerAxis across;
  /* The other axes of a lane, and then the other axes between lanes. */
  GtLayerAxis axes[GT_MAX_RANK];
  gint n_lane_axes;
  gint n_axes;

  /* Whether vectors lie across the lanes. */
  gboolean is_across;
  /* Whether a run is so short that its terms are summed one after another. */
  gboolean is_short;
  gint64 n_runs;
  gint64 n_run_segments;
  gint64 block_lanes;
  /* The last block along @across takes all the lanes that are left. */
  gint64 n_blocks_across;
  gint64 n_blocks;
  GtLayerSharing sharing;
} GtLayerPlan;

/* Whether each group of neighbouring axes among @axes of @x can be walked as one in @array. */
gboolean gt_has_whole_runs (const GtArray *array, const GtArray *x, GtAxes axes);

/* The layer's arrays must have whole runs, unless it is pointwise. FALSE if the runs are so small that
 * a formula does better. */
gboolean gt_plan_layer (GtLayerPlan *self, const GtLayer *layer);

/* Adds to @offsets where each operand has place @index among @n_axes of @axes. */
static inline void
gt_add_layer_offsets (gint64 *offsets, const GtLayerAxis *axes, gint n_axes, gint64 index)
{
  for (gint axis = n_axes - 1; axis >= 0; axis--)
    {
      const gint64 place = axis > 0 ? index % axes[axis].length : index;

      index = axis > 0 ? index / axes[axis].length : 0;
      for (gint i = 0; i < GT_N_LAYER_OPERANDS; i++)
        offsets[i] += place * axes[axis].strides[i];
    }
}
