/* Pooling and depthwise convolution of images whose rows are packed, and long enough for SIMD vectors.
 *
 * Such work has little arithmetic, so copying to the blocked layout and back would take most of its time.
 * For the commonest windows these kernels read the rows where they lie, and mask the padding. They give
 * the same bits as blocked-lanes.c, which is why strides may choose between the two. */

#include "backends/cpu/conv/blocked.h"
#include "backends/cpu/dispatch.h"
#include "runtime/pool.h"

/* A tile is gone through a vector of columns at a time, so its sources should stay in L1. */
#define TILE_SIZE ((gint64) 16384)
#define LEAST_HEIGHT 16

typedef struct
{
  const GtWindowParameters *parameters;
  const GtBlockedKernels *kernels;
  const GtArray *sources;
  const GtArray *results;
  /* By axis of the results: a tile's length, and how many tiles there are. */
  gint64 pieces[4];
  gint64 n_pieces[4];
} Plan;

static GtCounts
find_windows (const Plan *self, gint axis, gint64 first, gint64 n)
{
  const GtWindowAxis *window = &self->parameters->axes[axis];
  gint64 margin = self->parameters->counts_padding ? window->padding : 0;
  /* At a stride of 1, the transpose is a convolution with the taps reversed. */
  gint64 padding =
      self->parameters->is_transposed ? window->size - 1 - window->padding : window->padding;

  return (GtCounts){ .n_windows = n,
                     .start = first * window->stride - padding,
                     .stride = window->stride,
                     .size = window->size,
                     .begin = -margin,
                     .end = self->sources->shape[2 + axis] + margin };
}

static GtGrid
find_planes (const GtArray *array, const gint64 *starts)
{
  return (GtGrid){ gt_array_data (array) + starts[0] * array->strides[0]
                       + starts[1] * array->strides[1],
                   array->strides[2], array->strides[1] };
}

static void
run_tiles (gint64 begin, gint64 end, gpointer data)
{
  const Plan *self = data;
  const GtWindowParameters *parameters = self->parameters;
  gint64 size = gt_type_size (self->results->type);
  GtPlanarTile tile = {
    .height = self->sources->shape[2],
    .width = self->sources->shape[3],
    .share = parameters->kind == GT_WINDOW_AVERAGE_POOL ? gt_window_share (parameters->axes) : 0,
  };

  for (gint64 task = begin; task < end; task++)
    {
      gint64 starts[4], lengths[4];

      for (gint64 axis = 3, index = task; axis >= 0; index /= self->n_pieces[axis--])
        {
          starts[axis] = index % self->n_pieces[axis] * self->pieces[axis];
          lengths[axis] = MIN (self->pieces[axis], self->results->shape[axis] - starts[axis]);
        }
      tile.n_planes = lengths[1];
      tile.sources = find_planes (self->sources, starts);
      tile.results = find_planes (self->results, starts);
      tile.results.data += starts[2] * tile.results.row_stride + starts[3] * size;
      for (gint axis = 0; axis < 2; axis++)
        tile.windows[axis] = find_windows (self, axis, starts[2 + axis], lengths[2 + axis]);
      if (parameters->weight == NULL)
        {
          /* The next tile lies beside this one, or below it, or in the next planes. */
          tile.prefetch_distance =
              self->n_pieces[3] > 1 ? lengths[3] * parameters->axes[1].stride * size
              : starts[2] + lengths[2] < self->results->shape[2]
                  ? lengths[2] * parameters->axes[0].stride * tile.sources.row_stride
                  : lengths[1] * tile.sources.column_stride
                        - starts[2] * parameters->axes[0].stride * tile.sources.row_stride;
          self->kernels->pool_planes (&tile);
          continue;
        }
      tile.weights = gt_packed_grid (gt_array_data (parameters->weight), size, 9);
      tile.weights = gt_grid_at (&tile.weights, starts[1], parameters->is_transposed ? 8 : 0);
      tile.weights.column_stride = parameters->is_transposed ? -size : size;
      tile.biases =
          parameters->extra != NULL ? gt_array_data (parameters->extra) + starts[1] * size : NULL;
      self->kernels->convolve_planes (&tile);
    }
}

gboolean
gt_planar_accept (const GtWindowParameters *parameters)
{
  const GtWindowAxis *axes = parameters->axes;
  gint64 size = gt_type_size (parameters->output->type);
  gint64 width = gt_cpu_kernels ()->conv.blocked[parameters->output->type]->width;

  if (parameters->images->strides[3] != size || parameters->output->strides[3] != size
      || 4 * parameters->output->shape[3] < 3 * width || axes[0].dilation != 1
      || axes[1].dilation != 1)
    return FALSE;
  if (parameters->weight == NULL)
    return 3 * parameters->output->shape[3] >= 2 * gt_round_up (parameters->output->shape[3], width)
           && parameters->extra == NULL && !parameters->is_transposed && axes[1].stride <= 2
           && axes[1].size <= GT_MAX_PLANAR_SIZE;
  return parameters->kind == GT_WINDOW_CONVOLVE && axes[0].size == 3 && axes[1].size == 3
         && axes[0].stride == 1 && axes[1].stride == 1;
}

gboolean
gt_planar_run (GtCall *call, const GtWindowParameters *parameters)
{
  Plan self = { .parameters = parameters,
                .kernels = gt_cpu_kernels ()->conv.blocked[parameters->output->type],
                .sources = parameters->is_transposed ? parameters->output : parameters->images,
                .results = parameters->is_transposed ? parameters->images : parameters->output };
  const gint64 *shape = self.results->shape;
  gint64 least_planes = parameters->weight == NULL ? GT_PLANES_AT_ONCE : 1;
  gint64 pixel_size =
      gt_type_size (self.results->type) * parameters->axes[0].stride * parameters->axes[1].stride;
  gint64 n_pixels = TILE_SIZE / least_planes / pixel_size;
  gint64 height = MIN (shape[2], MAX (LEAST_HEIGHT / least_planes, 1));

  self.pieces[3] = MIN (gt_round_up (MAX (n_pixels / height, 1), self.kernels->width), shape[3]);
  self.pieces[2] = CLAMP (n_pixels / self.pieces[3], 1, shape[2]);
  self.pieces[1] =
      parameters->weight == NULL ? least_planes : MAX (n_pixels / (shape[2] * shape[3]), 1);
  self.pieces[0] = 1;
  for (gint axis = 0; axis < 4; axis++)
    self.n_pieces[axis] = gt_divide_up (shape[axis], self.pieces[axis]);
  return gt_parallel_for (call, gt_product (self.n_pieces, 4),
                          gt_grain (gt_product (self.pieces, 4) * pixel_size), run_tiles, &self);
}
