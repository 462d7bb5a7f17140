/* Takes each block of a layer's lanes through its steps. layer.h explains the whole. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/elementwise/executor.h"
#include "backends/cpu/layers/plan.h"
#include "backends/cpu/layers/transfer.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <stdatomic.h>
#include <tensor-glib/gtensor-runtime.h>

/* With vectors across the lanes, a pass that gives no totals takes a band of positions at a time. It
 * has this many bytes, or at least this many positions. */
#define BAND_SIZE 8192
#define MIN_BAND_HEIGHT 8
#define PREFETCH_DISTANCE 4096
/* A block up to this size is prefetched while the one before it is computed. */
#define MAX_PREFETCHED_BLOCK ((gint64) 128 * 1024)

#define PASS_USES(name, uses) [GT_PASS_##name] = (uses),
static const guint pass_uses[GT_N_PASSES] = { GT_EACH_PASS (PASS_USES) };

/* A thread's scratch memory. */
typedef struct
{
  GtLanes lanes;
  _Alignas(GT_CACHE_LINE) gdouble totals[2 * GT_MAX_LOCAL_TOTALS];
  /* With vectors across the lanes, a row of totals for each slot that a vector along them would have. */
  gdouble slot_totals[16 * 2 * GT_MAX_BLOCK_LANES];
  /* The padding keeps a store to one buffer from seeming to alias a load from another. */
  gchar buffers[GT_N_FULL_ARRAYS][GT_LAYER_BUFFER_SIZE + 1024];
  /* Where each vector goes of an output that nothing will read. */
  gchar discarded[GT_CACHE_LINE];
  gchar spare[2 * GT_LAYER_BUFFER_SIZE];
} Scratch;

G_STATIC_ASSERT (sizeof (Scratch) <= GT_SCRATCH_SIZE);

typedef struct
{
  GtLayerPlan plan;
  const GtLayersKernels *kernels;
  gint64 item_size;
  /* Whether each full array is aligned and of the layer's type, and packed as its vectors lie. */
  gboolean is_direct[GT_N_FULL_ARRAYS];
  gint n_passes;
  /* The pass that does the most arithmetic, and so has time to fetch the next block. */
  GtPassName fetching_pass;
  /* Whether a pass reads what another has kept in the output. */
  gboolean reuses;
  gboolean streams;
  /* For all the segments of a block, if threads share those. */
  gdouble *shared_totals;
  atomic_bool declines;
} Run;

/* Where a block has one of its arrays. */
typedef struct
{
  gchar *data;
  gint64 along;
  gint64 across;
  /* If not, each sweep's part of it goes through a buffer. */
  gboolean is_direct;
  /* Whether the whole block of it is in a buffer from the first step to the last. */
  gboolean is_resident;
  /* For a pass that walks that buffer, how far off the memory is that will next be moved. */
  gint64 prefetch_distance;
} Place;

typedef struct
{
  const Run *run;
  GtLanes *lanes;
  Place places[GT_N_LAYER_ARRAYS];
  gint64 n_lanes;
  /* That number, rounded up to whole vectors if those lie across the lanes. Unless it is the only one,
   * the last vector ends with the last lane, and so repeats @n_repeated lanes of the one before. */
  gint64 pitch;
  gint64 n_repeated;
  /* The pass in hand, and where it puts the totals of each segment, or NULL. */
  GtPassName pass;
  gdouble *totals;
  gint64 n_totals;
} Block;

static gboolean
is_constant (const Place *place)
{
  return place->along == 0 && place->across == 0;
}

/* Describes moving @n positions of full array @i, which start at @data and are @spacing apart. The
 * buffer's rows run the way that vectors lie. */
static GtTransfer
describe_transfer (const Block *self, gint i, gchar *data, gint64 n, gint64 spacing)
{
  const GtLayerPlan *plan = &self->run->plan;
  Scratch *scratch = (Scratch *) gt_cpu_scratch ();
  GtTransfer transfer = { plan->operands[i],
                          { data, plan->across.strides[i], plan->along.strides[i] * spacing },
                          self->n_lanes,
                          n,
                          plan->layer->type,
                          scratch->buffers[i],
                          n * self->run->item_size,
                          scratch->spare };

  if (plan->is_across)
    {
      transfer.grid = gt_grid_transposed (transfer.grid);
      transfer.n_rows = n;
      transfer.n_columns = self->n_lanes;
      transfer.pitch = self->pitch * self->run->item_size;
      /* A transposition goes down the buffer's columns. */
      if (ABS (transfer.grid.row_stride) < ABS (transfer.grid.column_stride))
        transfer.pitch = gt_odd_lines (transfer.pitch);
    }
  return transfer;
}

static gint64
choose_prefetch_distance (const Block *self, const Place *place, gint64 n, gint64 spacing)
{
  const Run *run = self->run;
  gint64 block_size = place->across * self->n_lanes;

  if (place->is_resident)
    return self->pass == run->fetching_pass ? place->prefetch_distance : 0;
  if (!place->is_direct)
    return 0;
  if (run->plan.is_across)
    return run->plan.is_short ? block_size : place->along * (spacing > 1 ? 1 : n);
  if (run->n_passes == 1 || run->plan.n_runs > 1 || run->plan.sharing != GT_SHARE_BLOCKS
      || ABS (block_size) > MAX_PREFETCHED_BLOCK)
    return PREFETCH_DISTANCE;
  return self->pass == run->fetching_pass ? block_size : PREFETCH_DISTANCE;
}

/* Calls the kernel. A last vector that repeats lanes needs a call of its own, and can't reuse what was
 * kept in the output, since the vector before it has overwritten some of that. */
static void
call_pass (const Block *self, GtSweep *sweep)
{
  const Run *run = self->run;
  void (*kernel) (const GtSweep *) =
      run->kernels->passes[run->plan.layer->type == GT_F64][self->pass];
  const gboolean has_kept = sweep->has_kept;

  kernel (sweep);
  if (self->n_repeated == 0)
    return;
  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (pass_uses[self->pass] & 1U << i && sweep->arrays[i].item_stride != 0)
      sweep->arrays[i].data += (self->n_lanes - run->plan.width) * run->item_size;
  sweep->first_item = sweep->n_items;
  sweep->n_items = 1;
  sweep->has_kept = FALSE;
  kernel (sweep);
  sweep->n_items = sweep->first_item;
  sweep->first_item = 0;
  sweep->has_kept = has_kept;
}

/* Runs the block's pass on @n positions, from @first on and @spacing apart, in the run at @offsets. */
static void
sweep_positions (const Block *self,
                 GtSweep *sweep,
                 const gint64 *offsets,
                 gint64 first,
                 gint64 n,
                 gint64 spacing)
{
  const Run *run = self->run;
  const GtLayerPlan *plan = &run->plan;
  const guint uses = pass_uses[self->pass];
  const gint64 vector_size = run->kernels->vector_size;
  GtTransfer output = { .array = NULL };

  for (guint left = uses & ((1U << GT_N_LAYER_ARRAYS) - 1); left != 0; left &= left - 1)
    {
      const gint i = __builtin_ctz (left);
      const Place *place = &self->places[i];
      gchar *data = place->data + offsets[i] + first * place->along;
      gint64 pitch = plan->is_across ? place->along * spacing : place->across;
      gint64 distance = choose_prefetch_distance (self, place, n, spacing);
      gint64 next_vector =
          is_constant (place) || (plan->is_across && i >= GT_N_FULL_ARRAYS) ? 0 : vector_size;

      if (i == GT_LAYER_OUT
          && (plan->operands[i] == NULL
              || (uses & GT_PASS_KEEPS && !(run->reuses && place->is_direct))))
        {
          data = ((Scratch *) gt_cpu_scratch ())->discarded;
          pitch = next_vector = distance = 0;
        }
      else if (!place->is_direct)
        {
          GtTransfer transfer = describe_transfer (self, i, data, n, spacing);

          if (i != GT_LAYER_OUT)
            gt_transfer_in (&transfer);
          else
            output = transfer;
          data = transfer.buffer;
          pitch = transfer.pitch;
        }
      sweep->arrays[i] = plan->is_across ? (GtSweptArray){ data, next_vector, pitch, distance }
                                         : (GtSweptArray){ data, pitch, next_vector, distance };
    }
  sweep->n_steps = plan->is_across ? n : n >> __builtin_ctzll (plan->width);
  sweep->n_left_over = plan->is_across ? 0 : n & (plan->width - 1);
  call_pass (self, sweep);
  if (output.array != NULL)
    gt_transfer_out (&output);
}

/* A segment, with vectors across its lanes. */
typedef struct
{
  const Block *block;
  const GtSweep *sweep;
  const gint64 *offsets;
  gint64 first;
  gint64 n;
  /* A row for each slot, or NULL. */
  gdouble *totals;
} Slots;

static void
run_slots (gint64 begin, gint64 end, gpointer data)
{
  const Slots *self = data;
  const Block *block = self->block;
  const gint64 width = block->run->plan.width;
  const gint64 row_length = block->n_totals * block->pitch;
  const gint64 n_vectors = self->n / width;
  GtSweep sweep = *self->sweep;

  for (gint64 vector = 0; vector < n_vectors; vector += GT_GROUP_LENGTH)
    for (gint64 slot = begin; slot < end; slot++)
      {
        sweep.totals = self->totals != NULL ? self->totals + slot * row_length : NULL;
        sweep.starts = vector == 0;
        sweep_positions (block, &sweep, self->offsets, self->first + vector * width + slot,
                         MIN (n_vectors - vector, GT_GROUP_LENGTH), width);
      }
  sweep.starts = FALSE;
  for (gint64 slot = MAX (begin, width - self->n % width); slot < end; slot++)
    {
      sweep.totals = self->totals != NULL ? self->totals + slot * row_length : NULL;
      sweep_positions (block, &sweep, self->offsets, self->first + self->n - width + slot, 1, 1);
    }
  if (sweep.streams)
    gt_cpu_kernels ()->loop.stream_fence ();
}

/* Takes a segment's terms with vectors across the lanes, in the very order of a sweep along them. There,
 * each slot of the vector sums every width-th term, in groups, and the slots are merged at the end. */
static void
sweep_by_slots (
    const Block *self, const GtSweep *sweep, const gint64 *offsets, gint64 first, gint64 n)
{
  const GtLayerPlan *plan = &self->run->plan;
  const gint64 row_length = self->n_totals * self->pitch;
  Slots slots = {
    self,  sweep, offsets,
    first, n,     sweep->totals != NULL ? ((Scratch *) gt_cpu_scratch ())->slot_totals : NULL
  };

  /* A thread takes neighbouring slots, whose elements share cache lines at the ends of rows. */
  if (plan->sharing != GT_SHARE_SLOTS)
    run_slots (0, plan->width, &slots);
  else if (!gt_parallel_for (NULL, plan->width,
                             gt_divide_up (plan->width, gtensor_get_n_threads ()), run_slots,
                             &slots))
    return;
  if (sweep->totals != NULL)
    {
      self->run->kernels->merge (slots.totals, plan->width, row_length,
                                 pass_uses[self->pass] & GT_PASS_MAXIMUM);
      memcpy (sweep->totals, slots.totals, row_length * sizeof *slots.totals);
    }
}

static gboolean
has_only_direct_arrays (const Block *self)
{
  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (!self->places[i].is_direct)
      return FALSE;
  return TRUE;
}

static void
run_segments (gint64 begin, gint64 end, gpointer data)
{
  const Block *self = data;
  const GtLayerPlan *plan = &self->run->plan;
  const gboolean joins_segments =
      self->totals == NULL && plan->sharing != GT_SHARE_SLOTS && has_only_direct_arrays (self);
  const gint64 height =
      plan->is_across ? MAX (BAND_SIZE / (self->pitch * self->run->item_size), MIN_BAND_HEIGHT) : 0;
  gint64 offsets[GT_N_LAYER_OPERANDS] = { 0 };
  GtSweep sweep;

  sweep.lanes = self->lanes;
  sweep.first_item = 0;
  sweep.n_items = plan->is_across ? MAX (self->n_lanes / plan->width, 1) : self->n_lanes;
  sweep.totals_pitch = self->pitch;
  sweep.is_across = plan->is_across;
  sweep.starts = TRUE;
  sweep.has_kept = self->places[GT_LAYER_OUT].is_direct;
  sweep.streams = self->run->streams && self->places[GT_LAYER_OUT].is_direct
                  && !self->places[GT_LAYER_OUT].is_resident;
  for (gint64 index = begin, n_taken; index < end; index += n_taken)
    {
      gint64 segment = index;
      gint64 first, n;

      if (plan->n_runs > 1)
        {
          segment %= plan->n_run_segments;
          if (segment == 0 || index == begin)
            {
              memset (offsets, 0, sizeof offsets);
              gt_add_layer_offsets (offsets, plan->axes, plan->n_lane_axes,
                                    index / plan->n_run_segments);
            }
        }
      n_taken = joins_segments ? MIN (end - index, plan->n_run_segments - segment) : 1;
      first = segment * GT_SEGMENT_LENGTH;
      n = segment + n_taken < plan->n_run_segments ? n_taken * GT_SEGMENT_LENGTH
                                                   : plan->along.length - first;
      sweep.totals =
          self->totals != NULL ? self->totals + index * self->n_totals * self->pitch : NULL;

      if (!plan->is_across || plan->is_short)
        sweep_positions (self, &sweep, offsets, first, n, 1);
      else if (self->totals != NULL || plan->sharing == GT_SHARE_SLOTS)
        sweep_by_slots (self, &sweep, offsets, first, n);
      else
        for (gint64 done = 0; done < n; done += height)
          sweep_positions (self, &sweep, offsets, first + done, MIN (n - done, height), 1);
    }
  if (sweep.streams && plan->sharing == GT_SHARE_SEGMENTS)
    gt_cpu_kernels ()->loop.stream_fence ();
}

/* FALSE if the call was cancelled. */
static gboolean
run_pass (Block *self, const GtLayerStep *step)
{
  const Run *run = self->run;
  const GtLayerPlan *plan = &run->plan;
  const guint uses = pass_uses[step->pass];
  const gint64 n_segments = plan->n_runs * plan->n_run_segments;
  const gint64 segment_size =
      MIN (plan->along.length, GT_SEGMENT_LENGTH) * self->pitch * run->item_size;

  self->pass = step->pass;
  self->n_totals = uses & GT_PASS_TWO_SUMS ? 2 : 1;
  self->totals = step->finish == GT_NO_FINISH         ? NULL
                 : plan->sharing == GT_SHARE_SEGMENTS ? run->shared_totals
                                                      : ((Scratch *) gt_cpu_scratch ())->totals;
  if (plan->sharing == GT_SHARE_SEGMENTS)
    gt_parallel_for (NULL, n_segments, gt_grain (segment_size), run_segments, self);
  else
    run_segments (0, n_segments, self);
  if (plan->sharing != GT_SHARE_BLOCKS && gt_parallel_is_stopping ())
    return FALSE;

  if (self->totals != NULL)
    {
      if (n_segments > 1)
        run->kernels->merge (self->totals, n_segments, self->n_totals * self->pitch,
                             uses & GT_PASS_MAXIMUM);
      self->lanes->totals[0] = self->totals;
      self->lanes->totals[1] = self->totals + self->pitch;
    }
  return TRUE;
}

static gboolean
run_steps (Block *self, Run *run)
{
  for (const GtLayerStep *step = run->plan.layer->steps;
       step->pass != GT_NO_PASS || step->finish != GT_NO_FINISH; step++)
    {
      GtLayerVerdict verdict = GT_LAYER_REPEAT_PASS;

      for (self->lanes->n_repeats = 0; verdict == GT_LAYER_REPEAT_PASS; self->lanes->n_repeats++)
        {
          if (step->pass != GT_NO_PASS && !run_pass (self, step))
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

/* Sets where the block has array @i, and loads an input that is to stay in its buffer. */
static void
place_array (Block *self, gint i, gint64 offset)
{
  const GtLayerPlan *plan = &self->run->plan;
  const gint64 size = self->run->item_size;
  Place *place = &self->places[i];
  GtTransfer whole;
  guintptr next;

  if (plan->operands[i] == NULL)
    {
      *place =
          (Place){ get_neutral_vector (plan->layer->type, i == GT_LAYER_P0), 0, 0, TRUE, TRUE, 0 };
      return;
    }
  *place =
      (Place){ gt_array_data (plan->operands[i]) + offset,
               plan->along.strides[i],
               plan->across.strides[i],
               i >= GT_N_FULL_ARRAYS
                   || (self->run->is_direct[i] && self->pitch == self->n_lanes + self->n_repeated),
               FALSE,
               0 };
  if (i != GT_LAYER_OUT && !place->is_direct && is_constant (place))
    {
      whole = describe_transfer (self, i, place->data, 1, 1);
      whole.n_rows = 1;
      whole.n_columns = plan->width;
      gt_transfer_in (&whole);
      *place = (Place){ whole.buffer, 0, 0, TRUE, TRUE, 0 };
    }
  if (place->is_direct || plan->n_runs > 1 || plan->sharing != GT_SHARE_BLOCKS
      || self->run->n_passes == 1)
    return;
  whole = describe_transfer (self, i, place->data, plan->along.length, 1);
  if (whole.n_rows * whole.pitch > GT_LAYER_BUFFER_SIZE)
    return;
  if (i != GT_LAYER_OUT)
    gt_transfer_in (&whole);
  /* If the block is packed, walking the buffer covers about as much of the array. */
  next = (guintptr) place->data + (i != GT_LAYER_OUT ? place->across * self->n_lanes : 0);
  *place = (Place){ whole.buffer,
                    plan->is_across ? whole.pitch : size,
                    plan->is_across ? size : whole.pitch,
                    TRUE,
                    TRUE,
                    (gint64) (next - (guintptr) whole.buffer) };
}

static void
transfer_lane_values (const Block *self, const gint64 *offsets, gboolean is_output)
{
  const GtLayerPlan *plan = &self->run->plan;

  for (gint i = GT_N_LAYER_ARRAYS; i < GT_N_LAYER_OPERANDS; i++)
    {
      const GtLaneArray *each = &plan->layer->lane_arrays[i - GT_N_LAYER_ARRAYS];

      gdouble *values = self->lanes->values[each->value];
      const gint64 last = self->pitch - plan->width;
      GtTransfer transfer;

      if (plan->operands[i] == NULL || each->is_output != is_output)
        continue;
      transfer = (GtTransfer){
        each->array, { gt_array_data (each->array) + offsets[i], 0, plan->across.strides[i] },
        1,           self->n_lanes,
        GT_F64,      (gchar *) values,
        0,           ((Scratch *) gt_cpu_scratch ())->spare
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
run_block (Run *run, GtLanes *lanes, gint64 index)
{
  const GtLayerPlan *plan = &run->plan;
  const GtArray *out = plan->operands[GT_LAYER_OUT];
  gint64 offsets[GT_N_LAYER_OPERANDS];
  gint64 place = index % plan->n_blocks_across;
  gint64 first = place * plan->block_lanes;
  Block self;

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
      GtTransfer whole = describe_transfer (
          &self, GT_LAYER_OUT, gt_array_data (out) + offsets[GT_LAYER_OUT], plan->along.length, 1);

      gt_transfer_out (&whole);
    }
  return TRUE;
}

static void
run_blocks (gint64 begin, gint64 end, gpointer data)
{
  Run *run = data;
  const GtLayerPlan *plan = &run->plan;
  GtLanes *lanes = &((Scratch *) gt_cpu_scratch ())->lanes;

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
should_stream (const Run *self)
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

static gboolean
run_prepared (GtCall *call, const GtLayer *layer)
{
  g_autoptr (GtStorage) totals = NULL;
  gboolean has_totals = FALSE;
  const GtLayerPlan *plan;
  gint64 grain;
  Run self;

  if (!gt_plan_layer (&self.plan, layer))
    return FALSE;
  plan = &self.plan;
  self.kernels = &gt_cpu_kernels ()->layers;
  self.item_size = gt_type_size (layer->type);
  self.n_passes = 0;
  self.reuses = FALSE;
  self.fetching_pass = GT_NO_PASS;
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
        self.reuses |= (pass_uses[layer->steps[i].pass] & GT_PASS_REUSES) != 0;
        has_totals |= layer->steps[i].finish != GT_NO_FINISH;
        if (self.fetching_pass != GT_PASS_sum_exponentials)
          self.fetching_pass = layer->steps[i].pass;
      }
  self.streams = !self.reuses && should_stream (&self);

  grain = gt_grain (plan->block_lanes * plan->n_runs * plan->along.length * self.item_size);
  if (plan->sharing == GT_SHARE_SEGMENTS && has_totals)
    {
      totals = gt_cpu_allocate (call,
                                2 * plan->n_runs * plan->n_run_segments
                                    * (plan->block_lanes + (plan->is_across ? plan->width : 0))
                                    * (gint64) sizeof (gdouble),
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

gboolean
gt_temporary_init (
    GtTemporary *self, GtCall *call, GtType type, const GtArray *model, GtAxes collapsed)
{
  gint64 size = gt_type_size (type);

  for (gint axis = model->rank - 1; axis >= 0; size *= self->shape[axis--])
    {
      self->shape[axis] = collapsed & GT_AXIS (axis) ? 1 : model->shape[axis];
      self->strides[axis] = size;
    }
  self->array = (GtArray){ call->failed ? NULL : gt_cpu_allocate (call, size, FALSE),
                           0,
                           type,
                           model->rank,
                           self->shape,
                           self->strides };
  return self->array.storage != NULL;
}

/* Arrays for positions are packed in the layer's type, and a full array whose runs aren't whole is
 * replaced with a row-major one. */
gboolean
gt_run_layer (GtCall *call, const GtLayer *layer)
{
  const GtArray *x = layer->arrays[GT_LAYER_X];
  const GtArray *out = layer->arrays[GT_LAYER_OUT];
  GtTemporary copies[GT_N_LAYER_ARRAYS];
  GtLayer prepared = *layer;
  gboolean is_done;

  if (gt_array_size (x) == 0)
    return FALSE;
  for (gint i = 0; i < GT_N_LAYER_ARRAYS && !layer->is_pointwise && !call->failed; i++)
    {
      const GtArray *array = layer->arrays[i];
      gboolean is_full = i < GT_N_FULL_ARRAYS;

      if (!gt_is_present (array)
          || (is_full ? gt_has_whole_runs (array, x, layer->axes)
                      : array->type == layer->type && gt_array_is_row_major (array)
                            && gt_array_is_aligned (array))
          || !gt_temporary_init (&copies[i], call, is_full ? array->type : layer->type,
                                 is_full ? x : array, 0))
        continue;
      prepared.arrays[i] = &copies[i].array;
      if (i != GT_LAYER_OUT)
        gt_cpu_copy (call, &(GtJob){ "copy", &copies[i].array, array, NULL });
    }

  is_done = !call->failed && run_prepared (call, &prepared);
  if (is_done && prepared.arrays[GT_LAYER_OUT] != out)
    is_done = gt_cpu_copy (call, &(GtJob){ "copy", out, prepared.arrays[GT_LAYER_OUT], NULL });
  for (gint i = 0; i < GT_N_LAYER_ARRAYS; i++)
    if (prepared.arrays[i] != layer->arrays[i])
      gt_storage_unref (copies[i].array.storage);
  return is_done;
}
