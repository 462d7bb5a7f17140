#include "backends/cpu/layers/plan.h"

#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

#include <tensor-glib/gtensor-runtime.h>

/* A block of packed lanes has about this many bytes of each array, so that it stays in the nearer caches
 * from pass to pass. One of short lanes is mostly in buffers too, and has half as many. */
#define BLOCK_SIZE 32768
/* Along a run of fewer vectors than this, merging their slots would take most of the time. */
#define SHORT_RUN 3
/* Where lanes have several runs, fewer elements than this in a run of them all don't repay a sweep. */
#define LEAST_SWEEP 64

static gint64
stride_of (const GtArray *array, const GtArray *x, gint axis)
{
  return array != NULL ? gt_array_broadcast_stride (array, x->rank, axis) : 0;
}

gboolean
gt_has_whole_runs (const GtArray *array, const GtArray *x, GtAxes axes)
{
  gint previous = -1;

  for (gint axis = 0; axis < x->rank; axis++)
    if (x->shape[axis] > 1)
      {
        if (previous >= 0 && axes & GT_AXIS (axis)
            && (guint64) stride_of (array, x, previous)
                   != (guint64) stride_of (array, x, axis) * x->shape[axis])
          return FALSE;
        previous = axes & GT_AXIS (axis) ? axis : -1;
      }
  return TRUE;
}

static gboolean
continues (const GtLayerAxis *outer, const GtLayerAxis *inner)
{
  for (gint i = 0; i < GT_N_LAYER_OPERANDS; i++)
    if ((guint64) outer->strides[i] != (guint64) inner->strides[i] * inner->length)
      return FALSE;
  return TRUE;
}

/* Appends @wanted axes of x, and merges those that it can. They come in the order of @order, or if that
 * is NULL in their own, and then only neighbours merge. Gives how many there are. */
static gint
list_axes (GtLayerPlan *self, GtAxes wanted, const gint *order)
{
  const GtArray *x = self->operands[GT_LAYER_X];
  const gint first = self->n_axes;
  gboolean may_merge = FALSE;

  for (gint place = 0; place < x->rank; place++)
    {
      gint source = order != NULL ? order[place] : place;
      GtLayerAxis axis;

      if ((axis.length = x->shape[source]) == 1)
        continue;
      if (!(wanted & GT_AXIS (source)))
        {
          may_merge &= order != NULL;
          continue;
        }
      for (gint i = 0; i < GT_N_LAYER_OPERANDS; i++)
        axis.strides[i] = stride_of (self->operands[i], x, source);
      if (may_merge && continues (&self->axes[self->n_axes - 1], &axis))
        axis.length *= self->axes[--self->n_axes].length;
      self->axes[self->n_axes++] = axis;
      may_merge = TRUE;
    }
  return self->n_axes - first;
}

/* Removes one of the axes from @first on: the last that has @least elements, or else the longest. */
static GtLayerAxis
take_axis (GtLayerPlan *self, gint first, gint64 least)
{
  gint best = self->n_axes - 1;
  GtLayerAxis taken;

  if (best < first)
    return (GtLayerAxis){ .length = 1 };
  for (gint axis = best - 1; axis >= first && self->axes[best].length < least; axis--)
    if (self->axes[axis].length > self->axes[best].length)
      best = axis;
  taken = self->axes[best];
  memmove (&self->axes[best], &self->axes[best + 1], (--self->n_axes - best) * sizeof taken);
  return taken;
}

static void
choose_axes (GtLayerPlan *self)
{
  const GtLayer *layer = self->layer;
  const GtArray *x = self->operands[GT_LAYER_X];
  const GtArray *out = self->operands[GT_LAYER_OUT];
  gint order[GT_MAX_RANK];

  gt_sort_axes ((out != NULL ? out : x)->strides, x->rank, order);
  self->n_axes = 0;
  if (layer->is_pointwise)
    {
      gboolean is_one_lane = layer->steps->finish != GT_NO_FINISH;

      list_axes (self, GT_EVERY_AXIS, order);
      self->along = take_axis (self, 0, is_one_lane ? LEAST_SWEEP : 1);
      self->n_lane_axes = is_one_lane ? self->n_axes : 0;
    }
  else
    {
      list_axes (self, layer->axes, NULL);
      self->along = take_axis (self, 0, 1);
      self->n_lane_axes = self->n_axes;
      list_axes (self, ~layer->axes, order);
    }
  self->is_short = self->along.length < SHORT_RUN * self->width;
  self->across = take_axis (self, self->n_lane_axes, self->is_short ? self->width : 1);
}

/* Whether the elements of full array @i are closer together across the lanes than along them. */
static gboolean
is_transposed (const GtLayerPlan *self, gint i)
{
  return self->across.strides[i] != 0
         && ABS (self->across.strides[i]) < ABS (self->along.strides[i]);
}

static gint64
choose_lanes_along (const GtLayerPlan *self, gint64 item_size)
{
  gint64 n_lanes = CLAMP (BLOCK_SIZE / item_size / self->along.length, 1, GT_BLOCK_LANES);

  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (is_transposed (self, i))
      n_lanes = MAX (n_lanes, GT_CACHE_LINE / item_size);
  return MIN (n_lanes, self->across.length);
}

/* The blocks have equal widths. Unless the lanes are short, narrow ones would waste the prefetcher. */
static gint64
choose_lanes_across (const GtLayerPlan *self, gint64 item_size, gint64 n_whole)
{
  gint64 most = self->is_short
                    ? MIN (BLOCK_SIZE / 2 / item_size / self->along.length, GT_BLOCK_LANES)
                    : GT_BLOCK_LANES;

  return gt_round_up (gt_divide_up (n_whole, gt_divide_up (n_whole, most)), self->width);
}

static GtLayerSharing
choose_sharing (const GtLayerPlan *self, gint64 item_size)
{
  const gint64 enough = 2 * (gint64) gtensor_get_n_threads ();
  const gint64 n_segments = self->n_runs * self->n_run_segments;

  if (n_segments * (self->block_lanes + (self->is_across ? self->width : 0)) > GT_MAX_LOCAL_TOTALS)
    return GT_SHARE_SEGMENTS;
  if (self->n_blocks >= enough)
    return GT_SHARE_BLOCKS;
  if (n_segments >= enough)
    return GT_SHARE_SEGMENTS;
  return self->is_across && !self->is_short
                 && self->along.length > gt_grain (self->block_lanes * item_size)
             ? GT_SHARE_SLOTS
             : GT_SHARE_BLOCKS;
}

gboolean
gt_plan_layer (GtLayerPlan *self, const GtLayer *layer)
{
  const gint64 item_size = gt_type_size (layer->type);
  gint64 n_outer = 1;
  gint64 n_whole;

  self->layer = layer;
  self->width = gt_cpu_kernels ()->layers.vector_size / item_size;
  for (gint i = 0; i < GT_N_LAYER_OPERANDS; i++)
    {
      const GtArray *array = i < GT_N_LAYER_ARRAYS
                                 ? layer->arrays[i]
                                 : layer->lane_arrays[i - GT_N_LAYER_ARRAYS].array;

      self->operands[i] = gt_is_present (array) ? array : NULL;
    }
  choose_axes (self);
  self->n_runs = 1;
  for (gint axis = 0; axis < self->n_axes; axis++)
    *(axis < self->n_lane_axes ? &self->n_runs : &n_outer) *= self->axes[axis].length;
  if (self->n_runs > 1 && gt_array_size (self->operands[GT_LAYER_X]) / self->n_runs < LEAST_SWEEP)
    return FALSE;

  self->n_run_segments =
      MAX (gt_divide_up (self->along.length - self->width + 1, GT_SEGMENT_LENGTH), 1);
  self->is_across =
      self->is_short || (is_transposed (self, GT_LAYER_X) && self->across.length >= self->width);
  n_whole = self->across.length;
  if (self->is_across && n_whole > self->width)
    n_whole -= n_whole % self->width;
  self->block_lanes = self->is_across ? choose_lanes_across (self, item_size, n_whole)
                                      : choose_lanes_along (self, item_size);
  self->n_blocks_across = gt_divide_up (n_whole, self->block_lanes);
  self->n_blocks = self->n_blocks_across * n_outer;
  self->sharing = choose_sharing (self, item_size);
  return TRUE;
}
