/* Convolution and max pooling with SIMD vectors along the rows, for layers with too few channels to fill
 * a vector. It takes a tile of one image's output at a time. backends/window.h explains windows and taps.
 *
 * The usual way, im2col, copies the input once for each tap, and then takes a matrix product. Here
 * the pixels that a tile reads are copied once for each column of the window, into strips: packed
 * rows as wide as the tile, with the padding filled in and the stride taken out. Each tap then
 * finds its inputs as one packed run of a strip.
 *
 * For example, a 3 x 3 window on a tile of 8 rows needs three strips of 10 rows. The taps of one
 * column share a strip, in which they start at rows 0, 1 and 2. So the input is copied about 3
 * times, not 9.
 *
 * With so few output channels that even this costs more than the arithmetic, the window's columns
 * share wider strips too, and each row of the tile is a run of its own. No sum's order depends on
 * the number of threads. */

#include "backends/cpu/conv/strips.h"

#include "backends/cpu/conv/kernels/window.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <math.h>
#include <string.h>

/* The scratch memory holds the strips, then a tile of some output channels, and then for pooling
 * the taps that have the maxima. */
#define AREA_SIZE ((gint64) 384 * 1024)
#define TILE_SIZE ((gint64) 192 * 1024)
#define MIN_POSITIONS 16

#define LONG_ROW 32
#define MAX_POSITIONS ((gint64) 1024)
#define MAX_CHANNELS ((gint64) 192)
/* A panel of this many taps stays in L1. */
#define BLOCK_TAPS ((gint64) 160)
#define MAX_TAPS 2048
#define TASK_WORK ((gint64) 1 << 18)

/* A length that is cut into equal pieces. */
typedef struct
{
  gint64 length;
  gint64 piece;
  gint64 n_pieces;
} Cut;

/* Along one axis, taps @n_phases apart share a strip, in which they start @shift apart. That makes it
 * longer than the tile by @margin. */
typedef struct
{
  gint64 n_phases;
  gint64 shift;
  gint64 margin;
} Sharing;

typedef struct
{
  const GtWindowParameters *parameters;
  const GtWindowKernels *kernels;
  gint64 size;
  gint64 window_size;
  /* The channels of one group, and then the output's rows and columns. */
  Cut inputs;
  Cut outputs;
  Cut rows;
  Cut columns;
  Sharing down;
  Sharing across;
  /* In elements. */
  gint64 strip_pitch;
  gint64 channel_pitch;
} Tiling;

typedef struct
{
  gint64 image;
  gint64 group;
  gint64 top;
  gint64 left;
  gint64 n_rows;
  gint64 n_columns;
} Tile;

static Cut
cut (gint64 length, gint64 longest, gint64 unit)
{
  gint64 piece = gt_divide_up (length, gt_divide_up (length, MAX (longest, 1)));

  piece = MIN (gt_round_up (piece, unit), length);
  return (Cut){ length, piece, gt_divide_up (length, piece) };
}

/* A task's @index is a mixed-radix number, whose digits count pieces. Takes its last digit off, and
 * gives that piece's length and where it starts. */
static gint64
take_piece (const Cut *self, gint64 *index, gint64 *first)
{
  *first = 0;
  if (self->n_pieces > 1)
    {
      *first = *index % self->n_pieces * self->piece;
      *index /= self->n_pieces;
    }
  return MIN (self->piece, self->length - *first);
}

/* Taps share strips if that takes a shift below @limit. */
static Sharing
share_strips (const GtWindowAxis *axis, gint64 limit)
{
  Sharing self;
  gint64 period = gt_window_period (axis, &self.shift);

  self.n_phases = self.shift < limit ? MIN (period, axis->size) : axis->size;
  self.margin = (axis->size - 1) / self.n_phases * self.shift;
  return self;
}

/* FALSE if the images are too small for vectors to run along, or the window too large. */
static gboolean
plan (Tiling *self, const GtWindowParameters *parameters)
{
  const gint64 *shape = parameters->output->shape;
  gint64 n_positions, channel_size;
  gboolean has_runs;

  *self = (Tiling){ .parameters = parameters,
                    .kernels = gt_cpu_kernels ()->conv.windows[parameters->output->type],
                    .size = gt_type_size (parameters->output->type),
                    .window_size = parameters->axes[0].size * parameters->axes[1].size };
  if (shape[2] * shape[3] < MIN_POSITIONS || self->window_size > MAX_TAPS)
    return FALSE;
  self->outputs = cut (shape[1] / parameters->n_groups, MAX_CHANNELS, (gint64) 2 * GT_PANEL_HEIGHT);
  n_positions = MIN (TILE_SIZE / self->size / self->outputs.piece, MAX_POSITIONS);
  n_positions = MIN (n_positions, AREA_SIZE / 4 / self->size / self->window_size);
  self->columns = cut (shape[3], n_positions, 16);
  self->rows = cut (shape[2], self->columns.n_pieces > 1 ? 1 : n_positions / shape[3], 1);

  has_runs = self->outputs.length <= GT_FEW_CHANNELS && self->columns.piece >= LONG_ROW;
  self->down = share_strips (&parameters->axes[0], self->rows.piece);
  self->across = share_strips (&parameters->axes[1], has_runs ? self->columns.piece : 0);
  self->strip_pitch = gt_odd_lines ((self->rows.piece + self->down.margin)
                                        * (self->columns.piece + self->across.margin) * self->size
                                    + GT_ALIGNMENT)
                      / self->size;
  self->channel_pitch =
      gt_odd_lines (self->rows.piece * self->columns.piece * self->size) / self->size;

  channel_size = self->strip_pitch * self->down.n_phases * self->across.n_phases * self->size;
  self->inputs = cut (parameters->images->shape[1] / parameters->n_groups,
                      MIN (BLOCK_TAPS / self->window_size, AREA_SIZE / channel_size), 1);
  return channel_size <= AREA_SIZE;
}

/* Where the strip for a tap of an input channel starts, in elements. */
static gint64
find_strip (const Tiling *self, gint64 input, gint64 row, gint64 column)
{
  return ((input * self->across.n_phases + column % self->across.n_phases) * self->down.n_phases
          + row % self->down.n_phases)
         * self->strip_pitch;
}

/* Sets up what all of a thread's tiles share. The taps' offsets serve every tile, since only a tile
 * of one row is ever narrower than the others. */
static GtTaps
start_range (const Tiling *self, gint32 *offsets)
{
  const GtWindowAxis *axes = self->parameters->axes;
  gint64 run_pitch = self->columns.piece + self->across.margin;
  gint64 n_taps = 0;

  for (gint64 row = 0; row < axes[0].size; row++)
    for (gint64 column = 0; column < axes[1].size; column++)
      offsets[n_taps++] = (gint32) (find_strip (self, 0, row, column)
                                    + row / self->down.n_phases * self->down.shift * run_pitch
                                    + column / self->across.n_phases * self->across.shift);
  for (gint32 step = (gint32) find_strip (self, 1, 0, 0);
       n_taps < self->inputs.piece * self->window_size; n_taps++)
    offsets[n_taps] = offsets[n_taps - self->window_size] + step;
  return (GtTaps){ .staged = gt_cpu_scratch (),
                   .offsets = offsets,
                   .channels = { gt_cpu_scratch () + AREA_SIZE + GT_ALIGNMENT,
                                 self->channel_pitch * self->size, self->size },
                   .run_pitch = run_pitch };
}

static void
count_positions (const Tiling *self, const Tile *tile, GtTaps *taps)
{
  taps->n_runs = self->across.margin > 0 ? tile->n_rows : 1;
  taps->n_positions = tile->n_columns * (self->across.margin > 0 ? 1 : tile->n_rows);
}

static void
take_tile (const Tiling *self, gint64 *index, Tile *tile)
{
  tile->n_columns = take_piece (&self->columns, index, &tile->left);
  tile->n_rows = take_piece (&self->rows, index, &tile->top);
}

/* Of @n elements from @first on in steps of @step, those from @begin up to @end lie in the image. */
static void
clip (gint64 first, gint64 step, gint64 n, gint64 length, gint64 *begin, gint64 *end)
{
  *begin = first >= 0 ? 0 : MIN (step == 1 ? -first : gt_divide_up (-first, step), n);
  *end = first + (n - 1) * step < length
             ? n
             : MAX (step == 1 ? length - first : gt_divide_up (length - first, step), *begin);
}

/* Copies the pixels that @tile reads from some input channels into strips. */
static void
stage (const Tiling *self, const Tile *tile, gint64 first_input, gint64 n_inputs)
{
  const GtWindowAxis *axes = self->parameters->axes;
  const GtArray *images = self->parameters->images;
  gint64 height = images->shape[2];
  gint64 width = images->shape[3];
  gint64 input_pitch = find_strip (self, 1, 0, 0) * self->size;
  gint64 first_plane =
      tile->image * images->shape[1] + tile->group * self->inputs.length + first_input;
  GtStrip strip = { .n_rows = tile->n_rows + self->down.margin,
                    .n_columns = tile->n_columns + self->across.margin,
                    .row_step = axes[0].stride * width,
                    .step = axes[1].stride };

  for (gint64 column = 0; column < self->across.n_phases; column++)
    for (gint64 phase = 0; phase < self->down.n_phases; phase++)
      {
        gint64 y = tile->top * axes[0].stride + phase * axes[0].dilation - axes[0].padding;
        gint64 x = tile->left * axes[1].stride + column * axes[1].dilation - axes[1].padding;
        gchar *target = gt_cpu_scratch () + find_strip (self, 0, phase, column) * self->size;
        gint64 first = 0;

        clip (y, axes[0].stride, strip.n_rows, height, &strip.top, &strip.bottom);
        clip (x, axes[1].stride, strip.n_columns, width, &strip.left, &strip.right);
        if (strip.left == strip.right)
          strip.bottom = strip.top;
        if (strip.top < strip.bottom)
          first = (y + strip.top * axes[0].stride) * width + x + strip.left * strip.step;
        for (gint64 input = 0; input < n_inputs; input++)
          self->kernels->stage (target + input * input_pitch,
                                gt_array_data (images)
                                    + ((first_plane + input) * height * width + first) * self->size,
                                &strip,
                                self->parameters->kind == GT_WINDOW_MAX_POOL ? -INFINITY : 0);
      }
}

static GtGrid
locate (const Tiling *self, const GtArray *array, const Tile *tile, gint64 output)
{
  GtGrid plane = { gt_array_data (array) + tile->image * gt_array_broadcast_stride (array, 4, 0)
                       + (tile->group * self->outputs.length + output)
                             * gt_array_broadcast_stride (array, 4, 1),
                   gt_array_broadcast_stride (array, 4, 2),
                   gt_array_broadcast_stride (array, 4, 3) };

  return gt_grid_at (&plane, tile->top, tile->left);
}

/* The tile's part of the result, as a row for each channel. Its data is NULL if that isn't packed. */
static GtGrid
locate_runs (const Tiling *self, const Tile *tile, gint64 output)
{
  GtGrid plane = locate (self, self->parameters->output, tile, output);
  gboolean is_packed = plane.column_stride == self->size
                       && (tile->n_rows == 1 || plane.row_stride == tile->n_columns * self->size);

  return (GtGrid){ is_packed ? plane.data : NULL,
                   gt_array_broadcast_stride (self->parameters->output, 4, 1), self->size };
}

static void
store_output (const Tiling *self, const Tile *tile, gint64 first_output, const GtTaps *taps)
{
  for (gint64 channel = 0; channel < taps->n_channels; channel++)
    {
      GtGrid to = locate (self, self->parameters->output, tile, first_output + channel);
      GtGrid from = { gt_grid_at (&taps->channels, channel, 0).data, tile->n_columns * self->size,
                      self->size };

      gt_cpu_kernels ()->loop.move[self->parameters->output->type](&to, &from, tile->n_rows,
                                                                   tile->n_columns);
    }
}

/* The weights of an output channel, counted over all groups and parts, from the channel @input on. */
static GtGrid
find_weights (const Tiling *self, gint64 output, gint64 input)
{
  GtGrid weights = { gt_array_data (self->parameters->weight),
                     self->inputs.length * self->window_size * self->size, self->size };

  return gt_grid_at (&weights, output, input * self->window_size);
}

static void
convolve_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Tiling *self = data;
  const GtWindowParameters *parameters = self->parameters;
  gint32 offsets[MAX_TAPS];
  GtTaps taps = start_range (self, offsets);

  for (gint64 task = begin; task < end; task++)
    {
      gint64 index = task;
      gint64 first_output, output;
      GtGrid runs;
      Tile tile;

      taps.n_channels = take_piece (&self->outputs, &index, &first_output);
      take_tile (self, &index, &tile);
      tile.group = index % parameters->n_groups;
      tile.image = index / parameters->n_groups;
      output = tile.group * self->outputs.length + first_output;
      count_positions (self, &tile, &taps);
      runs = locate_runs (self, &tile, first_output);
      taps.biases = parameters->extra != NULL
                        ? gt_array_data (parameters->extra) + output * self->size
                        : NULL;
      for (gint64 input = 0; input < self->inputs.length; input += self->inputs.piece)
        {
          gint64 n_inputs = MIN (self->inputs.piece, self->inputs.length - input);

          if (gt_parallel_stops_at (input / self->inputs.piece))
            return;
          stage (self, &tile, input, n_inputs);
          taps.n_taps = n_inputs * self->window_size;
          taps.weights = find_weights (self, output, input);
          taps.accumulates = input > 0;
          taps.results =
              input + n_inputs == self->inputs.length && runs.data != NULL ? runs : taps.channels;
          self->kernels->convolve (&taps);
        }
      if (runs.data == NULL)
        store_output (self, &tile, first_output, &taps);
    }
}

/* A task is a block of one part's weights, and goes through that part's share of all the tiles. */
static void
weight_gradient_blocks (gint64 begin, gint64 end, gpointer data)
{
  const Tiling *self = data;
  const GtWindowParameters *parameters = self->parameters;
  gint64 n_tiles = parameters->output->shape[0] * self->rows.n_pieces * self->columns.n_pieces;
  gint64 n_parts = parameters->weight->shape[0];
  gint32 offsets[MAX_TAPS];
  GtTaps taps = start_range (self, offsets);

  memset (taps.channels.data, 0, self->outputs.piece * taps.channels.row_stride);
  for (gint64 task = begin; task < end; task++)
    {
      gint64 index = task;
      gint64 first_input, first_output, part;
      gint64 n_inputs = take_piece (&self->inputs, &index, &first_input);
      Tile tile;

      taps.n_channels = take_piece (&self->outputs, &index, &first_output);
      taps.n_taps = n_inputs * self->window_size;
      taps.weights = find_weights (self, index * self->outputs.length + first_output, first_input);
      tile.group = index % parameters->n_groups;
      part = index / parameters->n_groups;
      for (gint64 channel = 0; channel < taps.n_channels; channel++)
        memset (gt_grid_at (&taps.weights, channel, 0).data, 0, taps.n_taps * self->size);
      for (gint64 i = n_tiles * part / n_parts; i < n_tiles * (part + 1) / n_parts; i++)
        {
          if (gt_parallel_stops_at (i))
            return;
          tile.image = i;
          take_tile (self, &tile.image, &tile);
          count_positions (self, &tile, &taps);
          stage (self, &tile, first_input, n_inputs);
          for (gint64 channel = 0; channel < taps.n_channels; channel++)
            memcpy (gt_grid_at (&taps.channels, channel, 0).data,
                    locate (self, parameters->output, &tile, first_output + channel).data,
                    tile.n_rows * tile.n_columns * self->size);
          self->kernels->weight_gradient (&taps);
        }
    }
}

/* Padding wins only as the first tap of a window that has nothing greater. The first tap inside the
 * image then stands for it. */
static void
store_winners (const Tiling *self, const Tile *tile, const gint32 *winners, const gint64 *distances)
{
  const GtWindowAxis *axes = self->parameters->axes;
  gint64 width = self->parameters->images->shape[3];
  gint64 *offsets = (gint64 *) (gpointer) locate (self, self->parameters->extra, tile, 0).data;

  for (gint64 row = 0, i = 0; row < tile->n_rows; row++)
    {
      gint64 y = (tile->top + row) * axes[0].stride - axes[0].padding;
      gint64 x = tile->left * axes[1].stride - axes[1].padding;

      for (gint64 end = i + tile->n_columns; i < end; i++, x += axes[1].stride)
        offsets[i] =
            self->size
            * ((x | y) < 0 && winners[i] == 0 ? gt_window_first_inside (&axes[0], y) * width
                                                    + gt_window_first_inside (&axes[1], x)
                                              : y * width + x + distances[winners[i]]);
    }
}

static void
pool_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Tiling *self = data;
  const GtWindowParameters *parameters = self->parameters;
  gint64 *distances = (gint64 *) (gpointer) (gt_cpu_scratch () + 2 * AREA_SIZE);
  gint32 *winners = (gint32 *) (distances + MAX_TAPS);
  gint32 offsets[MAX_TAPS];
  GtTaps taps = start_range (self, offsets);

  for (gint64 tap = 0; tap < self->window_size; tap++)
    distances[tap] =
        tap / parameters->axes[1].size * parameters->axes[0].dilation * parameters->images->shape[3]
        + tap % parameters->axes[1].size * parameters->axes[1].dilation;
  taps.n_channels = 1;
  taps.n_taps = self->window_size;
  for (gint64 task = begin; task < end; task++)
    {
      gint64 index = task;
      Tile tile;

      take_tile (self, &index, &tile);
      tile.group = index % parameters->n_groups;
      tile.image = index / parameters->n_groups;
      count_positions (self, &tile, &taps);
      stage (self, &tile, 0, 1);
      self->kernels->maximum (&taps, winners);
      store_output (self, &tile, 0, &taps);
      if (parameters->extra != NULL)
        store_winners (self, &tile, winners, distances);
    }
}

gboolean
gt_strips_accept (const GtWindowParameters *parameters)
{
  Tiling self;

  return parameters->kind != GT_WINDOW_AVERAGE_POOL && !parameters->is_transposed
         && plan (&self, parameters);
}

gboolean
gt_strips_sum_at_once (const GtWindowParameters *parameters)
{
  Tiling self;

  return parameters->kind == GT_WINDOW_CONVOLVE && !parameters->is_transposed
         && plan (&self, parameters) && self.inputs.n_pieces == 1;
}

gboolean
gt_strips_run (GtCall *call, const GtWindowParameters *parameters)
{
  static const GtRangeFunc methods[] = { convolve_tiles, weight_gradient_blocks, pool_tiles };
  gint64 n_tasks;
  gdouble work;
  Tiling self;

  if (!plan (&self, parameters))
    return FALSE;
  n_tasks = parameters->n_groups * self.outputs.n_pieces
            * (parameters->kind == GT_WINDOW_WEIGHT_GRADIENT
                   ? parameters->weight->shape[0] * self.inputs.n_pieces
                   : parameters->output->shape[0] * self.rows.n_pieces * self.columns.n_pieces);
  work = (gdouble) gt_array_size (parameters->output)
         * (gdouble) (self.inputs.length * self.window_size + 16) / (gdouble) n_tasks;
  gt_parallel_for (call, n_tasks, (gint64) ceil (TASK_WORK / work), methods[parameters->kind],
                   &self);
  return TRUE;
}
