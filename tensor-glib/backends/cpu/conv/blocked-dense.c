/* Convolutions that mix channels, in the blocked layout (see blocked.h).
 *
 * They are matrix products whose left operand is read through the tables. The vectors hold the
 * results' channels, and each staged number is multiplied by a vector of weights. The sources' channels
 * are taken a step at a time, so that the sums are blocked and their operands stay in cache.
 *
 * The weight's gradient is the same product with the two tables exchanged: there is a sum for each tap,
 * and a term for each position. */

#include "backends/cpu/conv/blocked.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <math.h>
#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define MAX_POSITIONS 256
/* The terms that a step adds to each sum, unless one block of channels has more. */
#define STEP_DEPTH 256
/* With fewer positions in all, packing the weights isn't repaid. */
#define MIN_POSITIONS 96
/* With fewer in a tile, neither is reading the weights for it. */
#define MIN_TILE 12
#define TASK_WORK ((gint64) 1 << 18)
#define MANY_TASKS 8

typedef struct
{
  GtTiling tiling;
  /* The channels of one group, and the blocks that the results' fill. */
  gint64 n_sources;
  gint64 n_results;
  gint64 n_blocks;
  /* The sources' channels in a step, and the results' blocks in a task, which are a chunk. */
  gint64 step;
  gint64 chunk;
  gint64 n_chunks;
  /* For each phase, for each channel of a step, for each tap of the phase: the offset. */
  gint32 *offsets;
  /* A row for each block of results. It has the weights in that same order, but for all the channels. */
  GtGrid weights;
  /* Unless 0, how far on in such a row the weights are repeated as pairs of bf16. A pair is of a channel
   * in the first half of a step, and the matching one in the second half. */
  gint64 pairs_offset;
  gboolean has_misfits;
  /* For the weight's gradient: the sources' channels in a task, and how many such spans there are. */
  gint64 span;
  gint64 n_spans;
} Plan;

static gchar *
find_area (gint index)
{
  return gt_cpu_scratch () + index * GT_BLOCKED_AREA;
}

static gint64
count_taps (const GtTiling *tiling, gint64 phase)
{
  return tiling->first_taps[phase + 1] - tiling->first_taps[phase];
}

/* How many vectors come before the weights of a @phase and a source @channel. */
static gint64
count_weights (const Plan *self, gint64 phase, gint64 channel)
{
  return self->tiling.first_taps[phase] * self->n_sources
         + channel * count_taps (&self->tiling, phase);
}

static void
list_offsets (Plan *self)
{
  const GtTiling *tiling = &self->tiling;
  gint64 width = tiling->kernels->width;
  gint32 *offset = self->offsets;

  for (gint64 phase = 0; phase < tiling->n_phases; phase++)
    for (gint64 channel = 0; channel < self->step; channel++)
      {
        gint64 lane = channel / width * (tiling->staged_pitch / tiling->size) + channel % width;

        for (gint64 tap = tiling->first_taps[phase]; tap < tiling->first_taps[phase + 1]; tap++)
          *offset++ = (gint32) lane + tiling->offsets[tap];
      }
}

/* In the weight of a transposed job, the results' channels are the second axis. */
static void
pack_transposed (const Plan *self, gint64 group, gint64 first, GtPlanes planes, gchar *to)
{
  const GtTiling *tiling = &self->tiling;
  gint32 places[GT_MAX_BLOCKED_TAPS];
  gint32 steps[GT_MAX_BLOCKED_TAPS];

  for (gint64 tap = 0; tap < tiling->n_taps; tap++)
    {
      gint64 phase = 0;

      while (tiling->tap_numbers[tap] >= tiling->first_taps[phase + 1])
        phase++;
      places[tap] = (gint32) count_weights (self, phase, 0) + tiling->tap_numbers[tap]
                    - tiling->first_taps[phase];
      steps[tap] = (gint32) count_taps (tiling, phase);
    }
  planes.grid.row_stride = tiling->n_taps * tiling->size;
  planes.n_pixels = tiling->n_taps;
  planes.places = places;
  for (gint64 channel = 0; channel < self->n_sources; channel++)
    {
      planes.grid.data = gt_array_data (tiling->parameters->weight)
                         + ((group * self->n_sources + channel) * self->n_results + first)
                               * planes.grid.row_stride;
      tiling->kernels->interleave (to, &planes);
      for (gint64 tap = 0; tap < tiling->n_taps; tap++)
        places[tap] += steps[tap];
    }
}

static void
pair_weights (Plan *self, gchar *weights)
{
  const GtTiling *tiling = &self->tiling;

  for (gint64 phase = 0; phase < tiling->n_phases; phase++)
    for (gint64 channel = 0; channel + self->step <= self->n_sources; channel += self->step)
      {
        gchar *high = weights + count_weights (self, phase, channel) * tiling->vector_size;
        gint64 n = self->step / 2 * count_taps (tiling, phase);

        if (!tiling->kernels->pair (high + self->pairs_offset, high, high + n * tiling->vector_size,
                                    n))
          g_atomic_int_set (&self->has_misfits, TRUE);
      }
}

/* An item is a block of results. */
static void
pack_weights (gint64 begin, gint64 end, gpointer data)
{
  Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  const GtWindowParameters *parameters = tiling->parameters;
  gint64 depth = self->n_sources * tiling->n_taps;

  for (gint64 block = begin; block < end; block++)
    {
      gint64 group = block / self->n_blocks;
      gint64 first = block % self->n_blocks * tiling->kernels->width;
      gint64 channel = group * self->n_results + first;
      gchar *row = self->weights.data + block * self->weights.row_stride;
      GtGrid weights = gt_packed_grid (gt_array_data (parameters->weight), tiling->size, depth);
      GtPlanes planes = { weights, MIN (tiling->kernels->width, self->n_results - first), depth,
                          NULL };

      if (parameters->is_transposed)
        pack_transposed (self, group, first, planes, row);
      else
        {
          planes.grid = gt_grid_at (&weights, channel, 0);
          tiling->kernels->interleave (row, &planes);
        }
      if (self->pairs_offset > 0)
        pair_weights (self, row);
    }
}

/* The biases of some channels, as a vector for each block. Gives NULL if there are none. */
static const gchar *
load_biases (const GtTiling *tiling, gint64 first, gint64 n_channels, gchar *room)
{
  const GtArray *biases = tiling->parameters->extra;

  if (biases == NULL)
    return NULL;
  memset (room + n_channels * tiling->size, 0, tiling->vector_size);
  return memcpy (room, gt_array_data (biases) + first * tiling->size, n_channels * tiling->size);
}

/* Joins @n_blocks of @high with those of @low, in @pairs. Only @n_vectors of each block are in use. */
static gboolean
pair_blocks (const GtTiling *tiling,
             GtGrid pairs,
             const gchar *high,
             const gchar *low,
             gint64 n_blocks,
             gint64 n_vectors)
{
  for (gint64 offset = 0; offset < n_blocks * pairs.row_stride; offset += pairs.row_stride)
    if (!tiling->kernels->pair (pairs.data + offset, high + offset, low + offset, n_vectors))
      return FALSE;
  return TRUE;
}

static gint64
count_staged (const GtTiling *tiling, const GtRectangle *tile)
{
  const GtTiledAxis *down = &tiling->axes[0];

  return ((tile->lengths[0] - 1) / down->n_phases * down->step + down->reach + 1)
         * tiling->axes[1].extent;
}

/* Adds the terms of the step that starts at @channel, and has been staged, to the sums of each phase. */
static void
multiply_step (const Plan *self, const GtRectangle *tile, GtStencil stencil, gint64 channel)
{
  const GtTiling *tiling = &self->tiling;
  gint64 n_channels = MIN (self->step, self->n_sources - channel);
  gint64 half = self->step / 2 / tiling->kernels->width;
  GtGrid pairs = { find_area (0) + 2 * half * tiling->staged_pitch, tiling->staged_pitch, 0 };
  gboolean has_pairs =
      self->pairs_offset > 0 && n_channels == self->step
      && pair_blocks (tiling, pairs, find_area (0), find_area (0) + half * pairs.row_stride, half,
                      count_staged (tiling, tile));
  gchar *weights = stencil.factors.data + (has_pairs ? self->pairs_offset : 0);

  stencil.staged = has_pairs ? pairs.data : find_area (0);
  stencil.accumulates = channel > 0;
  for (gint64 phase = 0; phase < tiling->n_phases; phase++)
    {
      stencil.offsets = self->offsets + tiling->first_taps[phase] * self->step;
      stencil.n_offsets = count_taps (tiling, phase) * n_channels / (has_pairs ? 2 : 1);
      stencil.factors.data = weights + count_weights (self, phase, channel) * tiling->vector_size;
      (has_pairs ? tiling->kernels->multiply_pairs : tiling->kernels->multiply) (&stencil);
      stencil.sums.data += tiling->phase_pitch * tiling->vector_size;
    }
}

/* About how many times the kernel prefetches, in making @n_sums for each of @n_blocks. */
static gint64
count_turns (const GtTiling *tiling, gint64 n_sums, gint64 n_blocks)
{
  return gt_divide_up (n_sums, 8) * gt_divide_up (n_blocks, tiling->kernels->panel_blocks);
}

/* The sources of @tile in a step from @channel on, which ends at @end at the latest. */
static GtFootprint
find_step (const Plan *self, const GtRectangle *tile, gint64 channel, gint64 end, gint64 n_turns)
{
  GtRectangle sources = gt_tiling_find_sources (&self->tiling, tile);

  return gt_find_footprint (self->tiling.sources, &sources, channel,
                            MIN (self->step, end - channel), n_turns);
}

/* A task is a chunk of one tile. */
static void
convolve_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  gint64 n_tiles = tiling->results->shape[0] * tiling->n_tiles;
  gint64 width = tiling->kernels->width;

  for (gint64 task = begin; task < end; task++)
    {
      GtRectangle tile = gt_tiling_get_tile (tiling, task % n_tiles);
      GtRectangle next = gt_tiling_get_tile (tiling, (task + 1) % n_tiles);
      gint64 group = task / n_tiles / self->n_chunks;
      gint64 block = task / n_tiles % self->n_chunks * self->chunk;
      gint64 first = group * self->n_results + block * width;
      gint64 n_channels = MIN (self->chunk * width, self->n_results - block * width);
      gint64 source = group * self->n_sources;
      GtFootprint upcoming[2];
      GtStencil stencil = { .origins = tiling->origins,
                            .n_origins = gt_tiling_count_sums (tiling, &tile),
                            .factors =
                                gt_grid_at (&self->weights, group * self->n_blocks + block, 0),
                            .sums = { find_area (1), tiling->sum_pitch, 0 },
                            .n_blocks = gt_divide_up (n_channels, width),
                            .biases = load_biases (tiling, first, n_channels, find_area (2)),
                            .upcoming = upcoming };
      gint64 n_turns = count_turns (tiling, stencil.n_origins, stencil.n_blocks) * tiling->n_phases;

      upcoming[0] = gt_find_footprint (tiling->results, &tile, first, n_channels,
                                       n_turns * gt_divide_up (self->n_sources, self->step));
      for (gint64 done = 0; done < self->n_sources; done += self->step)
        {
          gboolean is_last = done + self->step >= self->n_sources;

          if (gt_parallel_stops_at (done / self->step))
            return;
          gt_tiling_stage (tiling, &tile, source + done, MIN (self->step, self->n_sources - done),
                           find_area (0), NULL);
          upcoming[1] =
              find_step (self, is_last ? &next : &tile, source + (is_last ? 0 : done + self->step),
                         source + self->n_sources, n_turns);
          multiply_step (self, &tile, stencil, done);
        }
      gt_tiling_store (tiling, tiling->results, &tile, first, n_channels, stencil.sums.data);
    }
}

/* The part of the weight's gradient that a task computes. Each is a first channel and a count. */
typedef struct
{
  gint64 sources[2];
  gint64 results[2];
  GtGrid sums;
  /* The tile after those in hand. */
  GtRectangle next;
} Share;

/* Adds the terms of one tile. Given a second of the same shape, it adds those of both if their values
 * can go in pairs of bf16, and otherwise gives FALSE, having added those of the steps before @done. */
static gboolean
add_tiles (
    const Plan *self, const Share *share, const GtRectangle *tiles, gint n_tiles, gint64 *done)
{
  const GtTiling *tiling = &self->tiling;
  gint64 width = tiling->kernels->width;
  GtGrid staged = { find_area (0), tiling->staged_pitch, 0 };
  GtFootprint upcoming[2];
  GtStencil stencil = {
    .staged = staged.data,
    .origins = self->offsets,
    .offsets = tiles->lengths[1] < tiling->axes[1].piece ? tiling->last_origins : tiling->origins,
    .n_offsets = tiles->lengths[0] * tiles->lengths[1],
    .factors = { find_area (2), tiling->sum_pitch, 0 },
    .n_blocks = gt_divide_up (share->results[1], width),
    .accumulates = TRUE,
    .upcoming = upcoming,
  };
  gint64 n_turns =
      count_turns (tiling, MIN (self->step, share->sources[1]) * tiling->n_taps, stencil.n_blocks);
  gchar *more_factors = stencil.factors.data + stencil.n_blocks * tiling->sum_pitch;
  gchar *more_staged = staged.data + gt_divide_up (self->step, width) * staged.row_stride;

  for (gint i = 0; i < n_tiles; i++)
    gt_tiling_load_results (tiling, &tiles[i], share->results[0], share->results[1],
                            i == 0 ? stencil.factors.data : more_factors);
  if (n_tiles == 2
      && !pair_blocks (tiling, stencil.factors, stencil.factors.data, more_factors,
                       stencil.n_blocks, stencil.n_offsets))
    return FALSE;
  upcoming[0] =
      gt_find_footprint (tiling->results, &share->next, share->results[0], share->results[1],
                         n_turns * gt_divide_up (share->sources[1], self->step));
  for (; *done < share->sources[1]; *done += self->step)
    {
      gint64 n_channels = MIN (self->step, share->sources[1] - *done);
      gboolean is_last = *done + n_channels == share->sources[1];

      for (gint i = 0; i < n_tiles; i++)
        gt_tiling_stage (tiling, &tiles[i], share->sources[0] + *done, n_channels,
                         i == 0 ? staged.data : more_staged, NULL);
      if (n_tiles == 2
          && !pair_blocks (tiling, staged, staged.data, more_staged,
                           gt_divide_up (n_channels, width), count_staged (tiling, tiles)))
        return FALSE;
      upcoming[1] = find_step (self, is_last ? &share->next : tiles,
                               share->sources[0] + (is_last ? 0 : *done + self->step),
                               share->sources[0] + share->sources[1], n_turns);
      stencil.n_origins = n_channels * tiling->n_taps;
      stencil.sums = gt_grid_at (&share->sums, 0, *done * tiling->n_taps);
      (n_tiles == 2 ? tiling->kernels->multiply_pairs : tiling->kernels->multiply) (&stencil);
    }
  return TRUE;
}

/* To go in pairs, tiles are taken in an order that has the same one of each image in turn. */
static GtRectangle
get_tile (const GtTiling *tiling, gint64 index, gboolean may_pair)
{
  gint64 n_images = tiling->results->shape[0];

  index %= n_images * tiling->n_tiles;
  return gt_tiling_get_tile (
      tiling, may_pair ? index % n_images * tiling->n_tiles + index / n_images : index);
}

static void
add_all_tiles (const Plan *self, Share *share, gint64 begin, gint64 end)
{
  const GtTiling *tiling = &self->tiling;
  gboolean may_pair = tiling->parameters->has_bf16_values && tiling->kernels->pair != NULL;

  for (gint64 i = begin, n; i < end && !gt_parallel_is_stopping (); i += n)
    {
      GtRectangle tiles[2];
      gint64 done = 0;

      for (n = 0; n < MIN (may_pair ? 2 : 1, end - i); n++)
        tiles[n] = get_tile (tiling, i + n, may_pair);
      share->next = get_tile (tiling, i + n, may_pair);
      if (n == 2 && memcmp (tiles[0].lengths, tiles[1].lengths, sizeof tiles->lengths) == 0
          && add_tiles (self, share, tiles, 2, &done))
        continue;
      for (gint64 each = 0; each < n; each++)
        add_tiles (self, share, &tiles[each], 1, &(gint64){ done });
    }
}

/* A task is a span and a chunk of one part's weights, and goes through that part's share of the tiles. */
static void
sum_weight_gradients (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  const GtArray *parts = tiling->parameters->weight;
  gint64 n_groups = tiling->parameters->n_groups;
  gint64 n_tiles = tiling->results->shape[0] * tiling->n_tiles;
  gint64 width = tiling->kernels->width;
  GtGrid weights =
      gt_packed_grid (gt_array_data (parts), tiling->size, self->n_sources * tiling->n_taps);

  for (gint64 task = begin; task < end; task++)
    {
      gint64 source = task % self->n_spans * self->span;
      gint64 result = task / self->n_spans % self->n_chunks * self->chunk * width;
      gint64 group = task / self->n_spans / self->n_chunks % n_groups;
      gint64 part = task / self->n_spans / self->n_chunks / n_groups;
      Share share = {
        { group * self->n_sources + source, MIN (self->span, self->n_sources - source) },
        { group * self->n_results + result, MIN (self->chunk * width, self->n_results - result) },
        .sums = { find_area (1),
                  gt_odd_lines ((self->span * tiling->n_taps + GT_SPARE_SUMS)
                                * tiling->vector_size),
                  tiling->vector_size }
      };

      memset (share.sums.data, 0, self->chunk * share.sums.row_stride);
      add_all_tiles (self, &share, n_tiles * part / parts->shape[0],
                     n_tiles * (part + 1) / parts->shape[0]);
      for (gint64 done = 0; done < share.results[1]; done += width)
        tiling->kernels->separate (
            gt_grid_at (&share.sums, done / width, 0).data,
            &(GtPlanes){ gt_grid_at (&weights, part * parts->shape[1] + share.results[0] + done,
                                     source * tiling->n_taps),
                         MIN (width, share.results[1] - done), share.sources[1] * tiling->n_taps,
                         NULL });
    }
}

static gboolean
start_plan (Plan *self, const GtWindowParameters *parameters)
{
  GtTiling *tiling = &self->tiling;
  gint64 width, n_staged;
  gboolean may_pair;

  if (!gt_tiling_plan (tiling, parameters, MAX_POSITIONS))
    return FALSE;
  width = tiling->kernels->width;
  self->n_sources = tiling->sources->shape[1] / parameters->n_groups;
  self->n_results = tiling->results->shape[1] / parameters->n_groups;
  self->n_blocks = gt_divide_up (self->n_results, width);
  self->pairs_offset = 0;
  self->has_misfits = FALSE;

  may_pair = parameters->has_bf16_values && tiling->kernels->pair != NULL;
  n_staged = GT_BLOCKED_AREA / tiling->staged_pitch / (may_pair ? 2 : 1);
  self->step = MIN (MAX (STEP_DEPTH * tiling->n_phases / tiling->n_taps / width, 1), n_staged);
  if (may_pair && parameters->kind == GT_WINDOW_CONVOLVE && n_staged >= 2
      && self->n_sources >= 2 * width)
    {
      self->step = 2 * MIN (MIN (self->step, n_staged / 2), self->n_sources / (2 * width));
      self->pairs_offset = self->n_sources * tiling->n_taps * tiling->vector_size;
    }
  else if (self->step > 0)
    self->step = gt_divide_up (gt_divide_up (self->n_sources, width),
                               gt_divide_up (self->n_sources, self->step * width));
  self->step *= width;
  return self->step > 0;
}

gboolean
gt_blocked_dense_accept (const GtWindowParameters *parameters)
{
  Plan self;
  const GtTiling *tiling = &self.tiling;
  gint64 n_pixels = parameters->output->shape[2] * parameters->output->shape[3];

  return parameters->weight != NULL && start_plan (&self, parameters)
         && 2 * self.n_results > tiling->kernels->width && n_pixels >= MIN_TILE
         && self.n_sources * tiling->n_taps < G_MAXINT32
         && (parameters->kind == GT_WINDOW_WEIGHT_GRADIENT
             || n_pixels * parameters->output->shape[0] >= MIN_POSITIONS);
}

gboolean
gt_blocked_dense_sums_at_once (const GtWindowParameters *parameters)
{
  Plan self;

  return start_plan (&self, parameters) && self.step >= self.n_sources && self.pairs_offset == 0;
}

/* Cuts the results' blocks into chunks of at most @longest, and into at least @wanted if whole panels
 * allow that. */
static void
cut_into_chunks (Plan *self, gint64 longest, gint64 wanted)
{
  gint64 panel = MIN (self->tiling.kernels->panel_blocks, longest);
  gint64 n_panels = gt_divide_up (self->n_blocks, panel);
  gint64 n_chunks = CLAMP (wanted, gt_divide_up (n_panels, longest / panel), n_panels);

  self->chunk = MIN (gt_divide_up (n_panels, n_chunks) * panel, self->n_blocks);
  self->n_chunks = gt_divide_up (self->n_blocks, self->chunk);
}

/* The tasks that keep the threads evenly busy, for each of @n_items that there are anyway. */
static gint64
count_wanted (gint64 n_items)
{
  gint64 n_threads = gtensor_get_n_threads ();

  return n_threads > 1 ? gt_divide_up (MANY_TASKS * n_threads, n_items) : 1;
}

static void
run_tasks (GtCall *call, Plan *self, gint64 n_tasks, GtRangeFunc func)
{
  const GtWindowParameters *parameters = self->tiling.parameters;
  gint64 n_terms = parameters->images->shape[1] / parameters->n_groups * self->tiling.n_taps;
  gdouble work =
      (gdouble) gt_array_size (parameters->output) * (gdouble) (n_terms + 16) / (gdouble) n_tasks;

  gt_parallel_for (call, n_tasks, (gint64) ceil (TASK_WORK / work), func, self);
}

static void
convolve (GtCall *call, Plan *self)
{
  const GtTiling *tiling = &self->tiling;
  gint64 n_rows = tiling->parameters->n_groups * self->n_blocks;
  gint64 n_tiles = tiling->parameters->n_groups * tiling->results->shape[0] * tiling->n_tiles;
  gint64 row_size =
      gt_odd_lines (self->n_sources * tiling->n_taps * tiling->vector_size + self->pairs_offset);
  g_autoptr (GtStorage) weights = gt_cpu_allocate (call, n_rows * row_size, FALSE);

  if (weights == NULL)
    return;
  self->weights = (GtGrid){ weights->data, row_size, tiling->vector_size };
  if (!gt_parallel_for (call, n_rows, gt_grain (row_size / 2), pack_weights, self))
    return;
  if (self->has_misfits)
    self->pairs_offset = 0;
  cut_into_chunks (self, GT_BLOCKED_AREA / 2 / tiling->sum_pitch, count_wanted (n_tiles));
  run_tasks (call, self, n_tiles * self->n_chunks, convolve_tiles);
}

static void
find_weight_gradient (GtCall *call, Plan *self)
{
  const GtTiling *tiling = &self->tiling;
  gint64 n_items = tiling->parameters->weight->shape[0] * tiling->parameters->n_groups;
  gint64 step_size = (self->step * tiling->n_taps + 2 * GT_SPARE_SUMS) * tiling->vector_size;
  gint64 n_steps = gt_divide_up (self->n_sources, self->step);
  gint64 most_sums = GT_BLOCKED_AREA / step_size;
  gint64 most_factors = (GT_SCRATCH_SIZE - 2 * GT_BLOCKED_AREA) / tiling->sum_pitch;

  /* Whether two tiles go in pairs depends on all the channels of a task, so threads must not change
   * those. With a single step, only long chunks spare staging it again and again. */
  if (tiling->parameters->has_bf16_values)
    {
      cut_into_chunks (self, MIN (MIN (most_sums, most_factors / 2), 4), 1);
      self->n_spans = gt_divide_up (n_steps, MIN (most_sums / self->chunk, 2));
    }
  else
    {
      cut_into_chunks (self, MIN (MIN (most_sums, most_factors), n_steps == 1 ? 12 : 4),
                       count_wanted (2 * n_items));
      self->n_spans = CLAMP (count_wanted (2 * n_items * self->n_chunks),
                             gt_divide_up (n_steps, most_sums / self->chunk), n_steps);
    }
  self->span = gt_divide_up (n_steps, self->n_spans) * self->step;
  self->n_spans = gt_divide_up (self->n_sources, self->span);
  run_tasks (call, self, n_items * self->n_chunks * self->n_spans, sum_weight_gradients);
}

gboolean
gt_blocked_dense_run (GtCall *call, const GtWindowParameters *parameters)
{
  g_autoptr (GtStorage) offsets = NULL;
  Plan self;

  start_plan (&self, parameters);
  offsets =
      gt_cpu_allocate (call, self.step * self.tiling.n_taps * (gint64) sizeof (gint32), FALSE);
  if (offsets != NULL && gt_tiling_list (call, &self.tiling))
    {
      self.offsets = (gint32 *) (gpointer) offsets->data;
      list_offsets (&self);
      (parameters->kind == GT_WINDOW_CONVOLVE ? convolve : find_weight_gradient) (call, &self);
    }
  gt_tiling_clear (&self.tiling);
  return !call->failed;
}
