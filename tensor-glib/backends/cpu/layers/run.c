/* Takes each block of a layer's lanes through its steps. layer.h explains the whole. */

#include "backends/cpu/dispatch.h"
#include "backends/cpu/elementwise/executor.h"
#include "backends/cpu/layers/block.h"
#include "backends/cpu/storage.h"

static gboolean
run_steps (GtLayerBlock *self, GtLayerRun *run)
{
  for (const GtLayerStep *step = run->plan.layer->steps;
       step->pass != GT_NO_PASS || step->finish != GT_NO_FINISH; step++)
    {
      GtLayerVerdict verdict = GT_LAYER_REPEAT_PASS;

      for (self->lanes->n_repeats = 0; verdict == GT_LAYER_REPEAT_PASS; self->lanes->n_repeats++)
        {
          if (step->pass != GT_NO_PASS && !gt_run_pass (self, step))
            return FALSE;
          verdict = step->finish != GT_NO_FINISH ? run->kernels->finishes[step->finish](self->lanes)
                                                 : GT_LAYER_GO_ON;
        }
      if (verdict == GT_LAYER_DECLINE)
        {
          run->declines = TRUE;
          return FALSE;
        }
    }
  return TRUE;
}

/* A vector of ones or of zeros, for an absent weight or bias. */
static gchar *
get_neutral_vector (GtType type, gboolean is_one)
{
  static const gfloat ones[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 };
  static const gdouble wide_ones[] = { 1, 1, 1, 1, 1, 1, 1, 1 };
  static const gdouble zeros[8] = { 0 };

  return !is_one ? (gchar *) zeros : type == GT_F32 ? (gchar *) ones : (gchar *) wide_ones;
}

/* Whether array @i repeats the same elements in each run of a lane. */
static gboolean
has_equal_runs (const GtLayerPlan *plan, gint i)
{
  for (gint axis = 0; axis < plan->n_lane_axes; axis++)
    if (plan->axes[axis].strides[i] != 0)
      return FALSE;
  return TRUE;
}

/* Sets where the block has array @i, and loads an input that is to stay in its buffer. */
static void
place_array (GtLayerBlock *self, gint i, gint64 offset)
{
  const GtLayerPlan *plan = &self->run->plan;
  const gint64 size = self->run->item_size;
  GtLayerPlace *place = &self->places[i];
  GtLayerTransfer whole;
  guintptr next;

  if (plan->operands[i] == NULL)
    {
      *place = (GtLayerPlace){
        get_neutral_vector (plan->layer->type, i == GT_LAYER_P0), 0, 0, TRUE, TRUE, 0
      };
      return;
    }
  *place = (GtLayerPlace){ gt_array_data (plan->operands[i]) + offset,
                           plan->along.strides[i],
                           plan->across.strides[i],
                           i >= GT_N_FULL_ARRAYS
                               || (self->run->is_direct[i]
                                   && self->pitch == self->n_lanes + self->n_repeated),
                           FALSE,
                           0 };
  if (i != GT_LAYER_OUT && !place->is_direct && gt_place_is_constant (place)
      && has_equal_runs (plan, i))
    {
      whole = gt_describe_transfer (self, i, place->data, 1, 1);
      whole.n_rows = 1;
      whole.n_columns = plan->width;
      gt_transfer_in (&whole);
      *place = (GtLayerPlace){ whole.buffer, 0, 0, TRUE, TRUE, 0 };
    }
  if (place->is_direct || plan->n_runs > 1 || plan->sharing != GT_SHARE_BLOCKS
      || self->run->n_passes == 1)
    return;
  whole = gt_describe_transfer (self, i, place->data, plan->along.length, 1);
  if (whole.n_rows * whole.pitch > GT_LAYER_BUFFER_SIZE)
    return;
  if (i != GT_LAYER_OUT)
    gt_transfer_in (&whole);
  /* If the block is packed, walking the buffer covers about as much of the array. */
  next = (guintptr) place->data + (i != GT_LAYER_OUT ? place->across * self->n_lanes : 0);
  *place = (GtLayerPlace){ whole.buffer,
                           plan->is_across ? whole.pitch : size,
                           plan->is_across ? size : whole.pitch,
                           TRUE,
                           TRUE,
                           (gint64) (next - (guintptr) whole.buffer) };
}

static void
transfer_lane_values (const GtLayerBlock *self, const gint64 *offsets, gboolean is_output)
{
  const GtLayerPlan *plan = &self->run->plan;

  for (gint i = GT_N_LAYER_ARRAYS; i < GT_N_LAYER_OPERANDS; i++)
    {
      const GtLaneArray *each = &plan->layer->lane_arrays[i - GT_N_LAYER_ARRAYS];

      gdouble *values = self->lanes->values[each->value];
      const gint64 last = self->pitch - plan->width;
      GtLayerTransfer transfer;

      if (plan->operands[i] == NULL || each->is_output != is_output)
        continue;
      transfer = (GtLayerTransfer){
        each->array, { gt_array_data (each->array) + offsets[i], 0, plan->across.strides[i] },
        1,           self->n_lanes,
        GT_F64,      (gchar *) values,
        0,           gt_layer_scratch ()->spare
      };
      if (is_output && self->n_repeated > 0)
        memmove (values + last, values + last + self->n_repeated,
                 (plan->width - self->n_repeated) * sizeof *values);
      (is_output ? gt_transfer_out : gt_transfer_in) (&transfer);
      if (!is_output && self->n_repeated > 0)
        memmove (values + last, values + last - self->n_repeated, plan->width * sizeof *values);
    }
}

static gboolean
run_block (GtLayerRun *run, GtLanes *lanes, gint64 index)
{
  const GtLayerPlan *plan = &run->plan;
  const GtArray *out = plan->operands[GT_LAYER_OUT];
  gint64 offsets[GT_N_LAYER_OPERANDS];
  gint64 place = index % plan->n_blocks_across;
  gint64 first = place * plan->block_lanes;
  GtLayerBlock self;

  for (gint i = 0; i < GT_N_LAYER_OPERANDS; i++)
    offsets[i] = first * plan->across.strides[i];
  gt_add_layer_offsets (offsets, plan->axes + plan->n_lane_axes, plan->n_axes - plan->n_lane_axes,
                        index / plan->n_blocks_across);
  self.run = run;
  self.lanes = lanes;
  self.n_lanes =
      place + 1 < plan->n_blocks_across ? plan->block_lanes : plan->across.length - first;
  self.pitch = plan->is_across ? gt_round_up (self.n_lanes, plan->width) : self.n_lanes;
  self.n_repeated = self.n_lanes > plan->width ? self.pitch - self.n_lanes : 0;
  lanes->n_lanes = self.n_lanes + self.n_repeated;
  for (gint i = 0; i < GT_N_LAYER_ARRAYS; i++)
    place_array (&self, i, offsets[i]);
  transfer_lane_values (&self, offsets, FALSE);

  if (!run_steps (&self, run))
    return FALSE;

  transfer_lane_values (&self, offsets, TRUE);
  if (out != NULL && self.places[GT_LAYER_OUT].is_resident)
    {
      GtLayerTransfer whole = gt_describe_transfer (
          &self, GT_LAYER_OUT, gt_array_data (out) + offsets[GT_LAYER_OUT], plan->along.length, 1);

      gt_transfer_out (&whole);
    }
  return TRUE;
}

static void
run_blocks (gint64 begin, gint64 end, gpointer data)
{
  GtLayerRun *run = data;
  const GtLayerPlan *plan = &run->plan;
  GtLanes *lanes = &gt_layer_scratch ()->lanes;

  lanes->lane_length = (gdouble) (plan->n_runs * plan->along.length);
  lanes->is_f64 = plan->layer->type == GT_F64;
  lanes->settings = plan->layer->settings;
  while (begin < end && !run->declines && run_block (run, lanes, begin))
    begin++;
  if (run->streams)
    gt_cpu_kernels ()->loop.stream_fence ();
}

/* Whether the arrays outgrow the caches, and every vector of the output is whole and aligned. */
static gboolean
should_stream (const GtLayerRun *self)
{
  const GtLayerPlan *plan = &self->plan;
  const GtArray *out = plan->operands[GT_LAYER_OUT];
  const GtLayerAxis *other = plan->is_across ? &plan->along : &plan->across;
  guintptr misalignment;
  gint64 size = 0;

  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (plan->operands[i] != NULL)
      size += gt_array_size (plan->operands[i]) * self->item_size;
  if (out == NULL || !gt_should_stream (size))
    return FALSE;
  misalignment = gt_array_address (out) | other->strides[GT_LAYER_OUT];
  for (gint axis = 0; axis < plan->n_axes; axis++)
    misalignment |= plan->axes[axis].strides[GT_LAYER_OUT];
  return misalignment % GT_CACHE_LINE == 0
         && (!plan->is_across || plan->across.length % plan->width == 0);
}

gboolean
gt_run_prepared_layer (GtCall *call, const GtLayer *layer)
{
  g_autoptr (GtStorage) totals = NULL;
  gboolean has_totals = FALSE;
  const GtLayerPlan *plan;
  gint64 grain;
  GtLayerRun self;

  if (!gt_plan_layer (&self.plan, layer))
    return FALSE;
  plan = &self.plan;
  self.kernels = &gt_cpu_kernels ()->layers;
  self.item_size = gt_type_size (layer->type);
  self.n_passes = 0;
  self.reuses = FALSE;
  atomic_init (&self.declines, FALSE);
  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    self.is_direct[i] =
        plan->operands[i] != NULL && plan->operands[i]->type == layer->type
        && gt_array_is_aligned (plan->operands[i])
        && (plan->is_across ? plan->across : plan->along).strides[i] == self.item_size;
  for (gint i = 0; i < GT_MAX_LAYER_STEPS; i++)
    if (layer->steps[i].pass != GT_NO_PASS)
      {
        self.n_passes++;
        self.reuses |= (gt_pass_uses[layer->steps[i].pass] & GT_PASS_REUSES) != 0;
        has_totals |= layer->steps[i].finish != GT_NO_FINISH;
      }
  self.streams = !self.reuses && should_stream (&self);

  grain = gt_grain (plan->block_lanes * plan->n_runs * plan->along.length * self.item_size);
  if (plan->sharing == GT_SHARE_SEGMENTS && has_totals)
    {
      totals = gt_cpu_allocate (call,
                                2 * plan->n_runs * plan->n_run_segments
                                        * (plan->block_lanes + (plan->is_across ? plan->width : 0))
                                        * (gint64) sizeof (gdouble)
                                    + GT_CACHE_LINE,
                                FALSE);
      if (totals == NULL)
        return FALSE;
      self.shared_totals = (gdouble *) totals->data;
    }
  return gt_parallel_for (call, plan->n_blocks,
                          plan->sharing == GT_SHARE_BLOCKS ? grain : plan->n_blocks, run_blocks,
                          &self)
         && !self.declines;
}
