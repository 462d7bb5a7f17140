/* Pooling and depthwise convolution in the blocked layout (see blocked.h). Each channel is computed from
 * itself alone, in its own lane, so a task is one block of a tile. */

#include "backends/cpu/conv/blocked.h"
#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

#include <math.h>
#include <string.h>

#define MAX_POSITIONS 512

/* The scratch memory after the staged block and the sums. */
typedef struct
{
  _Alignas(GT_CACHE_LINE) gchar factors[GT_MAX_BLOCKED_TAPS * GT_CACHE_LINE];
  gchar biases[GT_CACHE_LINE];
  gchar totals[(GT_MAX_BLOCKED_TAPS + GT_SPARE_SUMS) * GT_CACHE_LINE];
  gint32 distances[GT_MAX_BLOCKED_TAPS];
  gint32 corners[2 * MAX_POSITIONS];
  gint32 firsts[2 * MAX_POSITIONS];
} Room;

typedef struct
{
  GtTiling tiling;
  gint64 n_blocks;
  /* Whether an image's tasks go through all the blocks of a tile before the next tile. */
  gboolean has_channels_last;
  /* The weight of each tap in an average. */
  gdouble share;
} Plan;

static Room *
find_room (void)
{
  return (Room *) (gpointer) (gt_cpu_scratch () + 2 * GT_BLOCKED_AREA);
}

static GtStencil
start_stencil (const GtTiling *tiling)
{
  return (GtStencil){ .staged = gt_cpu_scratch (),
                      .origins = tiling->origins,
                      .offsets = tiling->offsets,
                      .n_offsets = tiling->n_taps,
                      .factors.data = find_room ()->factors,
                      .sums.data = gt_cpu_scratch () + GT_BLOCKED_AREA };
}

/* Gives the tile of @task, and sets its channels. */
static GtRectangle
get_task (const Plan *self, gint64 task, gint64 *first, gint64 *n_channels)
{
  const GtTiling *tiling = &self->tiling;
  gint64 block = (self->has_channels_last ? task : task / tiling->n_tiles) % self->n_blocks;
  gint64 tile = self->has_channels_last ? task / self->n_blocks
                                        : task / tiling->n_tiles / self->n_blocks * tiling->n_tiles
                                              + task % tiling->n_tiles;

  *first = block * tiling->kernels->width;
  *n_channels = MIN (tiling->kernels->width, tiling->results->shape[1] - *first);
  return gt_tiling_get_tile (tiling, tile);
}

/* Some rows of a row-major array with @n_columns. */
static GtPlanes
rows_of (
    const GtTiling *tiling, const GtArray *array, gint64 first, gint64 n_rows, gint64 n_columns)
{
  GtGrid whole = gt_packed_grid (gt_array_data (array), tiling->size, n_columns);

  return (GtPlanes){ gt_grid_at (&whole, first, 0), n_rows, n_columns, NULL };
}

static void
load_weights (const GtTiling *tiling, gint64 first, gint64 n_channels, GtStencil *stencil)
{
  const GtWindowParameters *parameters = tiling->parameters;
  GtPlanes planes = rows_of (tiling, parameters->weight, first, n_channels, tiling->n_taps);

  planes.places = tiling->tap_numbers;
  tiling->kernels->interleave (find_room ()->factors, &planes);
  if (parameters->extra == NULL)
    return;
  planes = rows_of (tiling, parameters->extra, first, n_channels, 1);
  tiling->kernels->interleave (find_room ()->biases, &planes);
  stencil->biases = find_room ()->biases;
}

/* Divides the vectors of @windows, a region of the output, by the weights of their elements. */
static void
divide (const Plan *self, const GtRectangle *windows, gchar *block, gint64 pitch)
{
  const GtWindowParameters *parameters = self->tiling.parameters;
  GtCounts counts[2];

  for (gint i = 0; i < 2; i++)
    {
      const GtWindowAxis *axis = &parameters->axes[i];
      gint64 margin = parameters->counts_padding ? axis->padding : 0;

      counts[i] = (GtCounts){ .n_windows = windows->lengths[i],
                              .start = windows->starts[i] * axis->stride - axis->padding,
                              .stride = axis->stride,
                              .size = axis->size,
                              .begin = -margin,
                              .end = parameters->images->shape[2 + i] + margin };
    }
  self->tiling.kernels->divide (block, pitch, counts, self->share);
}

static void
sum_phases (const GtTiling *tiling, GtStencil stencil)
{
  for (gint64 phase = 0; phase < tiling->n_phases; phase++)
    {
      stencil.n_offsets = tiling->first_taps[phase + 1] - tiling->first_taps[phase];
      tiling->kernels->multiply_lanes (&stencil);
      stencil.offsets += stencil.n_offsets;
      stencil.factors.data += stencil.n_offsets * tiling->vector_size;
      stencil.sums.data += tiling->phase_pitch * tiling->vector_size;
    }
}

/* Depthwise convolution and average pooling, and their transposes. */
static void
sum_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  gboolean averages = tiling->parameters->kind == GT_WINDOW_AVERAGE_POOL;
  gboolean is_transposed = tiling->parameters->is_transposed;
  GtStencil stencil = start_stencil (tiling);

  if (averages)
    tiling->kernels->fill (find_room ()->factors, 1, tiling->n_taps, 1, self->share);
  for (gint64 task = begin; task < end; task++)
    {
      gint64 first, n_channels;
      gchar *corner;
      GtRectangle tile = get_task (self, task, &first, &n_channels);
      GtRectangle sources =
          gt_tiling_stage (tiling, &tile, first, n_channels, gt_cpu_scratch (), &corner);

      if (!averages)
        load_weights (tiling, first, n_channels, &stencil);
      else if (is_transposed)
        divide (self, &sources, corner, tiling->axes[1].extent);
      stencil.n_origins = gt_tiling_count_sums (tiling, &tile);
      sum_phases (tiling, stencil);
      if (averages && !is_transposed)
        divide (self, &tile, stencil.sums.data, tiling->axes[1].piece);
      gt_tiling_store (tiling, tiling->results, &tile, first, n_channels, stencil.sums.data);
    }
}

/* Padding wins only as the first tap of a window that has nothing greater. The first tap inside the
 * image then stands for it. */
static void
list_corners (const GtTiling *tiling, const GtRectangle *tile, Room *room)
{
  const GtWindowAxis *axes = tiling->parameters->axes;
  gint64 width = tiling->axes[1].piece;
  gint64 row_size = tiling->axes[1].n_sources * tiling->size;

  for (gint64 row = 0; row < tile->lengths[0]; row++)
    {
      gint64 y = (tile->starts[0] + row) * axes[0].stride - axes[0].padding;
      gint64 x = tile->starts[1] * axes[1].stride - axes[1].padding;
      gint64 first_row = gt_window_first_inside (&axes[0], y) * row_size;

      for (gint64 i = row * width; i < (row + 1) * width; i++, x += axes[1].stride)
        {
          room->corners[i] = (gint32) (y * row_size + x * tiling->size);
          room->firsts[i] =
              (gint32) (first_row + gt_window_first_inside (&axes[1], x) * tiling->size);
        }
    }
  memset (room->corners + tile->lengths[0] * width, 0, GT_SPARE_SUMS * sizeof (gint32));
  memset (room->firsts + tile->lengths[0] * width, 0, GT_SPARE_SUMS * sizeof (gint32));
}

static void
find_maxima (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  const GtWindowAxis *axes = tiling->parameters->axes;
  const GtArray *offsets = tiling->parameters->extra;
  GtStencil stencil = start_stencil (tiling);
  Room *room = find_room ();
  GtWinners winners = { room->corners,
                        room->firsts,
                        room->distances,
                        { stencil.sums.data + tiling->sum_pitch, tiling->sum_pitch, 0 } };
  GtRectangle listed = { .starts[0] = -1 };

  for (gint64 tap = 0; tap < tiling->n_taps && offsets != NULL; tap++)
    room->distances[tap] =
        (gint32) ((tap / axes[1].size * axes[0].dilation * tiling->axes[1].n_sources
                   + tap % axes[1].size * axes[1].dilation)
                  * tiling->size);
  for (gint64 task = begin; task < end; task++)
    {
      gint64 first, n_channels;
      GtRectangle tile = get_task (self, task, &first, &n_channels);

      gt_tiling_stage (tiling, &tile, first, n_channels, gt_cpu_scratch (), NULL);
      if (offsets != NULL && memcmp (listed.starts, tile.starts, sizeof tile.starts) != 0)
        list_corners (tiling, &tile, room);
      listed = tile;
      stencil.n_origins = gt_tiling_count_sums (tiling, &tile);
      tiling->kernels->maximum (&stencil, offsets != NULL ? &winners : NULL);
      gt_tiling_store (tiling, tiling->results, &tile, first, n_channels, stencil.sums.data);
      if (offsets != NULL)
        gt_tiling_store (tiling, offsets, &tile, first, n_channels, winners.offsets.data);
    }
}

/* A task is a block of one part's weights, and goes through that part's share of all the tiles. */
static void
sum_weight_gradients (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtTiling *tiling = &self->tiling;
  const GtArray *parts = tiling->parameters->weight;
  gint64 n_tiles = tiling->results->shape[0] * tiling->n_tiles;
  GtStencil stencil = { .staged = gt_cpu_scratch (),
                        .origins = tiling->offsets,
                        .n_origins = tiling->n_taps,
                        .factors.data = gt_cpu_scratch () + GT_BLOCKED_AREA,
                        .sums.data = find_room ()->totals };

  for (gint64 task = begin; task < end; task++)
    {
      gint64 part = task / self->n_blocks;
      gint64 first = task % self->n_blocks * tiling->kernels->width;
      gint64 n_channels = MIN (tiling->kernels->width, parts->shape[1] - first);
      GtPlanes weights =
          rows_of (tiling, parts, part * parts->shape[1] + first, n_channels, tiling->n_taps);

      memset (stencil.sums.data, 0, (tiling->n_taps + GT_SPARE_SUMS) * tiling->vector_size);
      for (gint64 i = n_tiles * part / parts->shape[0]; i < n_tiles * (part + 1) / parts->shape[0];
           i++)
        {
          GtRectangle tile = gt_tiling_get_tile (tiling, i);

          if (gt_parallel_stops_at (i))
            return;
          gt_tiling_stage (tiling, &tile, first, n_channels, gt_cpu_scratch (), NULL);
          gt_tiling_load_results (tiling, &tile, first, n_channels, stencil.factors.data);
          stencil.offsets =
              tile.lengths[1] < tiling->axes[1].piece ? tiling->last_origins : tiling->origins;
          stencil.n_offsets = tile.lengths[0] * tile.lengths[1];
          tiling->kernels->correlate_lanes (&stencil);
        }
      tiling->kernels->separate (stencil.sums.data, &weights);
    }
}

gboolean
gt_blocked_lanes_accept (const GtWindowParameters *parameters)
{
  const gint64 *shape = parameters->images->shape;
  gboolean is_pooling = parameters->weight == NULL;
  GtTiling tiling;

  /* The offsets of maxima are found in 32 bits, with room for windows that start in the padding. */
  if (parameters->kind == GT_WINDOW_MAX_POOL
      && (shape[2] + parameters->axes[0].size * parameters->axes[0].dilation)
             > (G_MAXINT32 / 32) / shape[3])
    return FALSE;
  return parameters->n_groups == shape[1] && parameters->n_groups == parameters->output->shape[1]
         && gt_tiling_plan (&tiling, parameters, MAX_POSITIONS)
         && 2 * shape[1] * (is_pooling ? shape[0] : 1) >= tiling.kernels->width;
}

gboolean
gt_blocked_lanes_run (GtCall *call, const GtWindowParameters *parameters)
{
  gboolean is_of_weights = parameters->kind == GT_WINDOW_WEIGHT_GRADIENT;
  Plan self;
  GtTiling *tiling = &self.tiling;
  gint64 n_tiles, n_rounds;

  gt_tiling_plan (tiling, parameters, MAX_POSITIONS);
  self.n_blocks = gt_divide_up (tiling->results->shape[1], tiling->kernels->width);
  self.has_channels_last = tiling->sources->strides[1] == tiling->size;
  self.share = gt_window_share (parameters->axes);
  n_tiles = tiling->results->shape[0] * tiling->n_tiles;
  n_rounds = is_of_weights ? parameters->weight->shape[0] : n_tiles;
  if (gt_tiling_list (call, tiling))
    gt_parallel_for (
        call, n_rounds * self.n_blocks,
        gt_grain ((tiling->staged_pitch + tiling->sum_pitch) * (n_tiles / n_rounds) / 2),
        is_of_weights                            ? sum_weight_gradients
        : parameters->kind == GT_WINDOW_MAX_POOL ? find_maxima
                                                 : sum_tiles,
        &self);
  gt_tiling_clear (tiling);
  return !call->failed;
}
