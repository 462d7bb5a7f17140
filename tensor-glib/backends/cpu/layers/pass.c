/* Cuts one pass over a block of lanes into calls of its kernel, and stages what that can't walk. */

#include "backends/cpu/dispatch.h"
#include "backends/cpu/layers/block.h"

#include <tensor-glib/gtensor-runtime.h>

/* With vectors across the lanes, a pass that gives no totals takes a band of positions at a time. It
 * has this many bytes, or at least this many positions. */
#define BAND_SIZE 8192
#define MIN_BAND_HEIGHT 8
#define PREFETCH_DISTANCE 4096
/* A block up to this size is prefetched while the one before it is computed. */
#define MAX_PREFETCHED_BLOCK ((gint64) 128 * 1024)

#define PASS_USES(name, uses) [GT_PASS_##name] = (uses),
const guint gt_pass_uses[GT_N_PASSES] = { GT_EACH_PASS (PASS_USES) };

GtLayerTransfer
gt_describe_transfer (const GtLayerBlock *self, gint i, gchar *data, gint64 n, gint64 spacing)
{
  const GtLayerPlan *plan = &self->run->plan;
  GtLayerScratch *scratch = gt_layer_scratch ();
  GtLayerTransfer transfer = { plan->operands[i],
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
choose_prefetch_distance (const GtLayerBlock *self,
                          const GtLayerPlace *place,
                          gint64 n,
                          gint64 spacing)
{
  const GtLayerRun *run = self->run;
  gint64 block_size = place->across * self->n_lanes;

  if (place->is_resident)
    return place->prefetch_distance;
  if (!place->is_direct)
    return 0;
  if (run->plan.is_across)
    return run->plan.is_short ? block_size : place->along * (spacing > 1 ? 1 : n);
  if (run->n_passes == 1 || run->plan.n_runs > 1 || run->plan.sharing != GT_SHARE_BLOCKS
      || ABS (block_size) > MAX_PREFETCHED_BLOCK)
    return PREFETCH_DISTANCE;
  return block_size;
}

/* Calls the kernel. A last vector that repeats lanes needs a call of its own, and can't reuse what was
 * kept in the output, since the vector before it has overwritten some of that. */
static void
call_pass (const GtLayerBlock *self, GtSweep *sweep)
{
  const GtLayerRun *run = self->run;
  void (*kernel) (const GtSweep *) =
      run->kernels->passes[run->plan.layer->type == GT_F64][self->pass];
  const gboolean has_kept = sweep->has_kept;

  kernel (sweep);
  if (self->n_repeated == 0)
    return;
  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (gt_pass_uses[self->pass] & 1U << i && sweep->arrays[i].item_stride != 0)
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
sweep_positions (const GtLayerBlock *self,
                 GtSweep *sweep,
                 const gint64 *offsets,
                 gint64 first,
                 gint64 n,
                 gint64 spacing)
{
  const GtLayerRun *run = self->run;
  const GtLayerPlan *plan = &run->plan;
  const guint uses = gt_pass_uses[self->pass];
  const gint64 vector_size = run->kernels->vector_size;
  GtLayerTransfer output = { .array = NULL };

  for (guint left = uses & ((1U << GT_N_LAYER_ARRAYS) - 1); left != 0; left &= left - 1)
    {
      const gint i = __builtin_ctz (left);
      const GtLayerPlace *place = &self->places[i];
      gchar *data = place->data + offsets[i] + first * place->along;
      gint64 pitch = plan->is_across ? place->along * spacing : place->across;
      gint64 distance = choose_prefetch_distance (self, place, n, spacing);
      gint64 next_vector =
          gt_place_is_constant (place) || (plan->is_across && i >= GT_N_FULL_ARRAYS) ? 0
                                                                                     : vector_size;

      if (i == GT_LAYER_OUT
          && (plan->operands[i] == NULL
              || (uses & GT_PASS_KEEPS && !(run->reuses && place->is_direct))))
        {
          data = gt_layer_scratch ()->discarded;
          pitch = next_vector = distance = 0;
        }
      else if (!place->is_direct)
        {
          GtLayerTransfer transfer = gt_describe_transfer (self, i, data, n, spacing);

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
  const GtLayerBlock *block;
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
  const GtLayerBlock *block = self->block;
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
    const GtLayerBlock *self, const GtSweep *sweep, const gint64 *offsets, gint64 first, gint64 n)
{
  const GtLayerPlan *plan = &self->run->plan;
  const gint64 row_length = self->n_totals * self->pitch;
  Slots slots = { self,  sweep, offsets,
                  first, n,     sweep->totals != NULL ? gt_layer_scratch ()->slot_totals : NULL };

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
                                 gt_pass_uses[self->pass] & GT_PASS_MAXIMUM);
      memcpy (sweep->totals, slots.totals, row_length * sizeof *slots.totals);
    }
}

static gboolean
has_only_direct_arrays (const GtLayerBlock *self)
{
  for (gint i = 0; i < GT_N_FULL_ARRAYS; i++)
    if (!self->places[i].is_direct)
      return FALSE;
  return TRUE;
}

static void
run_segments (gint64 begin, gint64 end, gpointer data)
{
  const GtLayerBlock *self = data;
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

gboolean
gt_run_pass (GtLayerBlock *self, const GtLayerStep *step)
{
  const GtLayerRun *run = self->run;
  const GtLayerPlan *plan = &run->plan;
  const guint uses = gt_pass_uses[step->pass];
  const gint64 n_segments = plan->n_runs * plan->n_run_segments;
  const gint64 segment_size =
      MIN (plan->along.length, GT_SEGMENT_LENGTH) * self->pitch * run->item_size;

  self->pass = step->pass;
  self->n_totals = uses & GT_PASS_TWO_SUMS ? 2 : 1;
  self->totals = step->finish == GT_NO_FINISH         ? NULL
                 : plan->sharing == GT_SHARE_SEGMENTS ? run->shared_totals
                                                      : gt_layer_scratch ()->totals;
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
