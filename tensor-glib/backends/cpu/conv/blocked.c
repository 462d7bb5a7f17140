/* Cuts images into tiles, and copies those to and from the blocked layout (see blocked.h). */

#include "backends/cpu/conv/blocked.h"

#include "backends/cpu/dispatch.h"
#include "backends/cpu/matmul/kernels/matmul.h"
#include "backends/cpu/storage.h"

#include <math.h>

/* The vectors that a staged block should have at most, and may have if a single window needs them. */
#define USUAL_STAGED 1024
#define MAX_STAGED 3000
/* Windows that overlap down an image are staged again for each tile, so tiles keep this many rows. */
#define LEAST_HEIGHT 8

static GtTiledAxis
start_axis (const GtTiling *tiling, gint axis)
{
  GtWindowAxis window = tiling->parameters->axes[axis];
  GtTiledAxis self = { window,
                       .n_results = tiling->results->shape[2 + axis],
                       .n_sources = tiling->sources->shape[2 + axis],
                       .n_phases = 1,
                       .step = window.stride,
                       .reach = (window.size - 1) * window.dilation };

  if (tiling->parameters->is_transposed)
    {
      self.n_phases = window.stride;
      self.step = 1;
      self.reach = self.reach / window.stride + (window.padding % window.stride != 0);
    }
  return self;
}

static gint64
count_sources (const GtTiledAxis *self, gint64 n_results)
{
  return (n_results - 1) / self->n_phases * self->step + self->reach + 1;
}

/* The first source that is staged for a tile that starts at @result. It may be padding. */
static gint64
first_source (const GtTiling *tiling, const GtTiledAxis *self, gint64 result)
{
  const GtWindowAxis *window = &self->window;

  if (!tiling->parameters->is_transposed)
    return result * window->stride - window->padding;
  return (result + window->padding) / window->stride
         - (window->size - 1) * window->dilation / window->stride;
}

/* How far @tap lies from the origin of a window in @phase, or -1 if that phase lacks the tap. */
static gint64
find_tap (const GtTiling *tiling, const GtTiledAxis *self, gint64 phase, gint64 tap)
{
  const GtWindowAxis *window = &self->window;
  gint64 distance = phase + window->padding - tap * window->dilation;

  if (!tiling->parameters->is_transposed)
    return tap * window->dilation;
  return distance % window->stride == 0 ? distance / window->stride - first_source (tiling, self, 0)
                                        : -1;
}

/* Every tile starts at phase 0. */
static void
cut (GtTiledAxis *self, gint64 longest)
{
  gint64 n_pieces = gt_divide_up (self->n_results, MAX (longest, 1));

  self->piece = gt_round_up (gt_divide_up (self->n_results, n_pieces), self->n_phases);
  self->n_pieces = gt_divide_up (self->n_results, self->piece);
  self->extent = count_sources (self, self->piece);
}

static gboolean
stages_more_than (const GtTiling *self, gint64 n_vectors)
{
  return self->axes[0].extent > n_vectors / self->axes[1].extent;
}

gboolean
gt_tiling_plan (GtTiling *self, const GtWindowParameters *parameters, gint64 n_positions)
{
  GtTiledAxis *down = &self->axes[0];
  GtTiledAxis *across = &self->axes[1];
  gint64 least_height, limit;

  self->parameters = parameters;
  self->kernels = gt_cpu_kernels ()->conv.blocked[parameters->output->type];
  self->size = gt_type_size (parameters->output->type);
  self->vector_size = self->kernels->width * self->size;
  self->sources = parameters->is_transposed ? parameters->output : parameters->images;
  self->results = parameters->is_transposed ? parameters->images : parameters->output;
  self->tables = NULL;
  *down = start_axis (self, 0);
  *across = start_axis (self, 1);
  self->n_taps = down->window.size * across->window.size;
  self->n_phases = down->n_phases * across->n_phases;
  /* These limits are the same for a job and its transpose. */
  if (self->n_taps > GT_MAX_BLOCKED_TAPS
      || down->window.stride * across->window.stride > GT_MAX_PHASES
      || (down->window.size - 1) * down->window.dilation + 2
             > MAX_STAGED / ((across->window.size - 1) * across->window.dilation + 2))
    return FALSE;

  least_height = MIN (down->reach >= down->step ? LEAST_HEIGHT / down->step : 1, down->n_results);
  least_height = MAX (least_height, down->n_phases);
  limit = CLAMP (8 * (down->reach + 1) * (across->reach + 1), USUAL_STAGED, MAX_STAGED);
  cut (across, n_positions / least_height);
  cut (down, n_positions / across->piece);
  for (gint64 height = down->piece, width = across->piece;
       stages_more_than (self, limit) && height * width > 1;)
    if (height > least_height || width == 1)
      cut (down, height = height * 3 / 4);
    else
      cut (across, width = width * 3 / 4);
  /* Whole rows are copied in longer runs, so a last column that no window reads is staged too. */
  if (across->n_pieces == 1
      && across->n_sources - first_source (self, across, 0) == across->extent + 1)
    across->extent++;

  self->n_tiles = down->n_pieces * across->n_pieces;
  self->phase_pitch = down->piece * across->piece / self->n_phases + GT_SPARE_SUMS;
  self->staged_pitch = gt_odd_lines (down->extent * across->extent * self->vector_size);
  self->sum_pitch = gt_odd_lines (self->n_phases * self->phase_pitch * self->vector_size);
  return TRUE;
}

/* Taps are taken in the order of the pixels that they read. */
static gint64
order_tap (const GtTiling *self, gint axis, gint64 turn)
{
  return self->parameters->is_transposed ? self->axes[axis].window.size - 1 - turn : turn;
}

static void
list_taps (GtTiling *self)
{
  const GtTiledAxis *across = &self->axes[1];
  gint32 number = 0;

  for (gint64 phase = 0; phase < self->n_phases; phase++)
    {
      self->first_taps[phase] = number;
      for (gint64 i = 0; i < self->axes[0].window.size; i++)
        {
          gint64 row = order_tap (self, 0, i);
          gint64 y = find_tap (self, &self->axes[0], phase / across->n_phases, row);

          for (gint64 j = 0; j < across->window.size && y >= 0; j++)
            {
              gint64 column = order_tap (self, 1, j);
              gint64 x = find_tap (self, across, phase % across->n_phases, column);

              if (x < 0)
                continue;
              self->tap_numbers[row * across->window.size + column] = number;
              self->offsets[number++] = (gint32) ((y * across->extent + x) * self->kernels->width);
            }
        }
    }
  self->first_taps[self->n_phases] = number;
}

/* Lists a rectangle of evenly spaced numbers at @room, and moves that along. */
static gint32 *
list_rectangle (gint32 **room, gint64 n_rows, gint64 n_columns, gint64 row_step, gint64 step)
{
  gint32 *table = *room;

  for (gint64 row = 0; row < n_rows; row++)
    for (gint64 column = 0; column < n_columns; column++)
      table[row * n_columns + column] = (gint32) (row * row_step + column * step);
  *room += n_rows * n_columns;
  return table;
}

static void
list_phases (const GtTiling *self, gint32 *places)
{
  const GtTiledAxis *down = &self->axes[0];
  const GtTiledAxis *across = &self->axes[1];
  gint64 width = MIN (across->piece, across->n_results);

  for (gint64 column = 0; column < width; column++)
    places[column] =
        (gint32) (column % across->n_phases * self->phase_pitch + column / across->n_phases);
  for (gint64 row = 1; row < down->piece; row++)
    {
      gint32 first = (gint32) (row % down->n_phases * across->n_phases * self->phase_pitch
                               + row / down->n_phases * (across->piece / across->n_phases));

      for (gint64 column = 0; column < width; column++)
        places[row * width + column] = first + places[column];
    }
}

gboolean
gt_tiling_list (GtCall *call, GtTiling *self)
{
  const GtTiledAxis *down = &self->axes[0];
  const GtTiledAxis *across = &self->axes[1];
  gint64 row_step = down->step * across->extent * self->kernels->width;
  gint64 step = across->step * self->kernels->width;
  gint64 n_entries = 3 * down->piece * across->piece + down->extent * across->extent;
  gint32 *room;

  self->tables = gt_cpu_allocate (call, n_entries * (gint64) sizeof (gint32), FALSE);
  if (self->tables == NULL)
    return FALSE;
  room = (gint32 *) (gpointer) self->tables->data;
  list_taps (self);
  self->last_origins = self->origins = list_rectangle (
      &room, down->piece / down->n_phases, across->piece / across->n_phases, row_step, step);
  if (self->parameters->kind == GT_WINDOW_WEIGHT_GRADIENT && across->n_results % across->piece != 0)
    self->last_origins =
        list_rectangle (&room, down->piece, across->n_results % across->piece, row_step, step);
  self->source_places =
      across->extent > across->n_sources
          ? list_rectangle (&room, down->extent, across->n_sources, across->extent, 1)
          : NULL;
  self->result_places = self->n_phases > 1 ? room : NULL;
  if (self->n_phases > 1)
    list_phases (self, room);
  return TRUE;
}

void
gt_tiling_clear (GtTiling *self)
{
  g_clear_pointer (&self->tables, gt_storage_unref);
}

GtRectangle
gt_tiling_get_tile (const GtTiling *self, gint64 index)
{
  GtRectangle tile;

  for (gint i = 1; i >= 0; i--)
    {
      const GtTiledAxis *axis = &self->axes[i];

      tile.starts[i] = index % axis->n_pieces * axis->piece;
      tile.lengths[i] = MIN (axis->piece, axis->n_results - tile.starts[i]);
      index /= axis->n_pieces;
    }
  tile.image = index;
  return tile;
}

/* Where the pixels of a region lie in blocks. The rows of @places have @n_columns. Without that table,
 * the pixels are in order, in rows of so many vectors. */
typedef struct
{
  gchar *data;
  gint64 pitch;
  const gint32 *places;
  gint64 n_columns;
} Blocks;

static gchar *
find_corner (const GtArray *array, const GtRectangle *region, gint64 channel)
{
  const gint64 *strides = array->strides;

  return gt_offset_address (gt_array_data (array), region->image * strides[0] + channel * strides[1]
                                                       + region->starts[0] * strides[2]
                                                       + region->starts[1] * strides[3]);
}

static void
transfer (const GtArray *array,
          const GtRectangle *region,
          gint64 first,
          gint64 n_channels,
          Blocks blocks,
          gboolean is_inwards)
{
  /* The offsets of maxima are moved as if they were floats. */
  const GtBlockedKernels *kernels =
      gt_cpu_kernels ()->conv.blocked[array->type == GT_F32 ? GT_F32 : GT_F64];
  GtPlaneCopier kernel = is_inwards ? kernels->interleave : kernels->separate;
  const gint64 *strides = array->strides;
  gint64 vector_size = kernels->width * gt_type_size (array->type);
  gboolean is_one_run =
      region->lengths[1] == blocks.n_columns && strides[2] == blocks.n_columns * strides[3];
  gchar *corner = find_corner (array, region, first);
  GtPlanes planes = { .grid = { NULL, strides[1], strides[3] },
                      .n_pixels = region->lengths[1] * (is_one_run ? region->lengths[0] : 1) };

  for (gint64 done = 0; done < n_channels; done += kernels->width, blocks.data += blocks.pitch)
    for (gint64 row = 0; row < (is_one_run ? 1 : region->lengths[0]); row++)
      {
        planes.grid.data = corner + done * strides[1] + row * strides[2];
        planes.n_channels = MIN (kernels->width, n_channels - done);
        planes.places = blocks.places != NULL ? blocks.places + row * blocks.n_columns : NULL;
        kernel (blocks.data + (blocks.places != NULL ? 0 : row * blocks.n_columns * vector_size),
                &planes);
      }
}

GtFootprint
gt_find_footprint (const GtArray *array,
                   const GtRectangle *region,
                   gint64 first,
                   gint64 n_channels,
                   gint64 n_turns)
{
  const gint64 *strides = array->strides;
  gint64 size = gt_type_size (array->type);
  gboolean is_planar = strides[3] == size;
  GtFootprint self = { { find_corner (array, region, first), strides[is_planar ? 1 : 2],
                         strides[is_planar ? 2 : 3] },
                       .n_rows = is_planar ? n_channels : region->lengths[0],
                       .n_columns = region->lengths[is_planar ? 0 : 1],
                       .run_size = (is_planar ? region->lengths[1] : n_channels) * size };

  if (self.n_columns == 0 || self.run_size == 0 || (!is_planar && strides[1] != size))
    return (GtFootprint){ 0 };
  if (self.runs.column_stride == self.run_size)
    {
      self.run_size *= self.n_columns;
      self.n_columns = 1;
    }
  /* A run that doesn't start a cache line reaches into one more. */
  if (((guintptr) self.runs.data | self.runs.row_stride
       | (self.n_columns > 1 ? self.runs.column_stride : 0))
          % GT_CACHE_LINE
      != 0)
    self.run_size += GT_CACHE_LINE - size;
  self.quota = gt_divide_up (
      self.n_rows * self.n_columns * gt_divide_up (self.run_size, GT_CACHE_LINE), n_turns);
  return self;
}

GtRectangle
gt_tiling_find_sources (const GtTiling *self, const GtRectangle *tile)
{
  GtRectangle inside = { .image = tile->image };

  for (gint i = 0; i < 2; i++)
    {
      const GtTiledAxis *axis = &self->axes[i];
      gint64 start = first_source (self, axis, tile->starts[i]);
      gint64 end = start + (i == 0 ? count_sources (axis, tile->lengths[0]) : axis->extent);

      inside.starts[i] = CLAMP (start, 0, axis->n_sources);
      inside.lengths[i] = CLAMP (end, 0, axis->n_sources) - inside.starts[i];
    }
  return inside;
}

GtRectangle
gt_tiling_stage (const GtTiling *self,
                 const GtRectangle *tile,
                 gint64 first,
                 gint64 n_channels,
                 gchar *staged,
                 gchar **corner)
{
  gdouble padding = self->parameters->kind == GT_WINDOW_MAX_POOL ? -INFINITY : 0;
  gint64 width = self->axes[1].extent;
  gint64 extents[] = { count_sources (&self->axes[0], tile->lengths[0]), width };
  gint64 row_size = width * self->vector_size;
  GtRectangle inside = gt_tiling_find_sources (self, tile);
  gint64 begins[2], ends[2];
  Blocks blocks = { NULL, self->staged_pitch, self->source_places,
                    self->source_places != NULL ? self->axes[1].n_sources : width };

  for (gint i = 0; i < 2; i++)
    {
      gint64 start = first_source (self, &self->axes[i], tile->starts[i]);

      begins[i] = CLAMP (-start, 0, extents[i]);
      ends[i] = begins[i] + inside.lengths[i];
    }
  blocks.data = staged + begins[0] * row_size + begins[1] * self->vector_size;
  if (corner != NULL)
    *corner = blocks.data;
  if (inside.lengths[0] > 0 && inside.lengths[1] > 0)
    transfer (self->sources, &inside, first, n_channels, blocks, TRUE);
  for (gint64 done = 0;
       done < n_channels && inside.lengths[0] * inside.lengths[1] < extents[0] * width;
       done += self->kernels->width, staged += self->staged_pitch)
    {
      gchar *rows = staged + begins[0] * row_size;

      self->kernels->fill (staged, 1, begins[0] * width, 1, padding);
      self->kernels->fill (staged + ends[0] * row_size, 1, (extents[0] - ends[0]) * width, 1,
                           padding);
      self->kernels->fill (rows, width, inside.lengths[0], begins[1], padding);
      self->kernels->fill (rows + ends[1] * self->vector_size, width, inside.lengths[0],
                           width - ends[1], padding);
    }
  return inside;
}

void
gt_tiling_store (const GtTiling *self,
                 const GtArray *array,
                 const GtRectangle *tile,
                 gint64 first,
                 gint64 n_channels,
                 gchar *sums)
{
  gint64 width = MIN (self->axes[1].piece, self->axes[1].n_results);

  transfer (array, tile, first, n_channels,
            (Blocks){ sums, self->sum_pitch, self->result_places, width }, FALSE);
}

void
gt_tiling_load_results (
    const GtTiling *self, const GtRectangle *tile, gint64 first, gint64 n_channels, gchar *blocks)
{
  transfer (self->results, tile, first, n_channels,
            (Blocks){ blocks, self->sum_pitch, NULL, tile->lengths[1] }, TRUE);
}
