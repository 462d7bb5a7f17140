/* Bilinear resizing, and its transpose, which is its gradient. Each new row is a weighted sum, or
 * blend, of a few old rows, and each new column likewise. A task is a chunk of one image's new
 * rows.
 *
 * Vectors run along rows, so the width is resized by permuting their lanes, or where it changes too
 * much for that, in a transposed copy. That is done before the height if the image grows higher, and
 * otherwise after, when there are fewer rows. Where the channels are innermost in memory, a row holds them
 * all, and vectors run across them. */

#include "backends/cpu/backend.h"
#include "backends/cpu/conv/kernels/window.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/pack.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <math.h>

/* The scratch memory holds a chunk, and its transpose at both widths. */
#define AREA_SIZE (GT_SCRATCH_SIZE / 4)
#define MAX_CHUNK ((gint64) 64)
/* Where an image grows higher, a chunk comes from at most this many more rows than it has. */
#define MARGIN 3

typedef struct
{
  const GtArray *out;
  const GtArray *in;
  const GtWindowKernels *kernels;
  GtMove move;
  gint64 size;
  /* The elements in a pixel, which are all the channels if those are innermost. */
  gint64 depth;
  /* Whether the input has such pixels, and the output has planes. */
  gboolean separates;
  /* One for each new row, and each new column. */
  GtBlend *blends[2];
  /* Those for the columns as the kernel lists them, or NULL if it can't permute them. */
  gchar *lanes;
  gint64 chunk;
  gint64 n_chunks;
} Resampler;

typedef struct
{
  gdouble start;
  gdouble step;
  gint64 n_samples;
  gint64 n_elements;
} Axis;

static gdouble
find_position (const Axis *axis, gint64 sample)
{
  gdouble position = axis->start + (gdouble) sample * axis->step;

  return CLAMP (position, 0, (gdouble) (axis->n_elements - 1));
}

/* Lists the blends for resizing: each sample blends the two elements around it. @weights has room
 * for two a sample. */
static void
list_samples (const Axis *axis, GtBlend *blends, gdouble *weights)
{
  for (gint64 sample = 0; sample < axis->n_samples; sample++, weights += 2)
    {
      gdouble position = find_position (axis, sample);
      gint64 before = (gint64) position;

      weights[1] = position - (gdouble) before;
      weights[0] = 1 - weights[1];
      blends[sample] = (GtBlend){ weights, before, weights[1] > 0 ? 2 : 1 };
    }
}

/* Lists the blends for the transpose: each element blends all the samples within 1 of it. */
static void
list_elements (const Axis *axis, GtBlend *blends, gdouble *weights)
{
  for (gint64 element = 0, first = 0; element < axis->n_elements; element++)
    {
      gdouble here = (gdouble) element;
      gint64 n = 0;

      while (first < axis->n_samples && find_position (axis, first) <= here - 1)
        first++;
      for (; first + n < axis->n_samples && find_position (axis, first + n) < here + 1; n++)
        weights[n] = 1 - fabs (find_position (axis, first + n) - here);
      blends[element] = (GtBlend){ weights, first, n };
      weights += n;
    }
}

static GtGrid
scratch_rows (const Resampler *self, gint area, gint64 n_columns)
{
  return (GtGrid){ gt_cpu_scratch () + area * AREA_SIZE, n_columns * self->size, self->size };
}

static GtGrid
image_rows (const Resampler *self, const GtArray *images, gint64 plane)
{
  gint64 pitch = images->shape[3] * self->depth * self->size;

  return (GtGrid){ gt_array_data (images) + plane * images->shape[2] * pitch, pitch, self->size };
}

static gboolean
has_packed_pixels (const GtArray *images)
{
  GtArray reordered = *images;
  gint64 shape[] = { images->shape[0], images->shape[2], images->shape[3], images->shape[1] };
  gint64 strides[] = { images->strides[0], images->strides[2], images->strides[3],
                       images->strides[1] };

  reordered.shape = shape;
  reordered.strides = strides;
  return gt_array_is_row_major (&reordered) && gt_array_is_aligned (images);
}

static gboolean
can_permute (const Resampler *self)
{
  const GtBlend *blends = self->blends[1];
  gint64 width = self->kernels->width;

  for (gint64 i = 0; i < self->out->shape[3]; i++)
    if (blends[i].n_rows > GT_MAX_PERMUTED
        || blends[i].first - blends[i - i % width].first >= 2 * width)
      return FALSE;
  return self->depth == 1 && self->kernels->blend_across != NULL;
}

static void
resize_width (const Resampler *self, GtGrid to, GtGrid from, gint64 height)
{
  GtGrid columns = scratch_rows (self, 1, height);
  GtGrid blended = scratch_rows (self, 2, height);

  if (self->depth > 1)
    {
      for (gint64 row = 0; row < height; row++)
        self->kernels->blend (
            (GtGrid[]){ gt_packed_grid (gt_grid_at (&to, row, 0).data, self->size, self->depth) },
            (GtGrid[]){ gt_packed_grid (gt_grid_at (&from, row, 0).data, self->size, self->depth) },
            0, self->blends[1], self->out->shape[3], self->depth);
      return;
    }
  if (self->lanes != NULL)
    {
      self->kernels->blend_across (&to, &from, self->lanes, self->out->shape[3], height,
                                   self->in->shape[3]);
      return;
    }
  from = gt_grid_transposed (from);
  self->move (&columns, &from, self->in->shape[3], height);
  self->kernels->blend (&blended, &columns, 0, self->blends[1], self->out->shape[3], height);
  blended = gt_grid_transposed (blended);
  self->move (&to, &blended, height, self->out->shape[3]);
}

/* Copies @height rows of whole pixels to the planes of an image of the output. */
static void
separate_rows (const Resampler *self, GtGrid rows, gint64 image, gint64 top, gint64 height)
{
  const gint64 *strides = self->out->strides;
  GtGrid planes = { gt_array_data (self->out) + image * strides[0] + top * strides[2], strides[1],
                    self->size };
  GtGrid pixels = { rows.data, self->size, self->depth * self->size };

  self->move (&planes, &pixels, self->depth, height * self->out->shape[3]);
}

static void
resize_chunks (gint64 begin, gint64 end, gpointer data)
{
  const Resampler *self = data;
  gboolean grows = self->out->shape[2] > self->in->shape[2];
  gint64 width = (grows ? self->out : self->in)->shape[3] * self->depth;
  GtGrid halfway = scratch_rows (self, 0, width);

  for (gint64 task = begin; task < end; task++)
    {
      gint64 top = task % self->n_chunks * self->chunk;
      gint64 height = MIN (self->chunk, self->out->shape[2] - top);
      const GtBlend *blends = self->blends[0] + top;
      GtGrid from = image_rows (self, self->in, task / self->n_chunks);
      GtGrid to = image_rows (self, self->out, task / self->n_chunks);

      to = self->separates ? scratch_rows (self, 1, self->out->shape[3] * self->depth)
                           : gt_grid_at (&to, top, 0);
      if (grows)
        {
          resize_width (self, halfway, gt_grid_at (&from, blends->first, 0),
                        blends[height - 1].first + blends[height - 1].n_rows - blends->first);
          self->kernels->blend (&to, &halfway, blends->first, blends, height, width);
        }
      else
        {
          self->kernels->blend (&halfway, &from, 0, blends, height, width);
          resize_width (self, to, halfway, height);
        }
      if (self->separates)
        separate_rows (self, to, task / self->n_chunks, top, height);
    }
}

gboolean
gt_cpu_resample (GtCall *call, const GtJob *job)
{
  const GtSampling *sampling = job->parameters;
  const GtArray *out = job->outputs;
  GtArray in[] = { job->inputs[0] };
  const GtArray *samples = sampling->is_transposed ? in : out;
  const GtArray *elements = sampling->is_transposed ? out : in;
  Resampler self = { .out = out,
                     .in = in,
                     .kernels = gt_cpu_kernels ()->conv.windows[out->type],
                     .move = gt_cpu_kernels ()->loop.move[out->type],
                     .size = gt_type_size (out->type),
                     .depth = gt_array_is_row_major (out) ? 1 : out->shape[1] };
  gint64 row_size = MAX (out->shape[3], in->shape[3]) * self.size;
  g_autoptr (GtStorage) packed = NULL;
  g_autoptr (GtStorage) tables = NULL;
  g_autoptr (GtStorage) lanes = NULL;
  gint64 strides[4];
  gchar *room;

  if (self.depth > 1 && !has_packed_pixels (in))
    return FALSE;
  /* Where images shrink much, the result is cheaper to separate into planes than the input. */
  self.separates = self.depth < in->shape[1] && out->shape[2] <= in->shape[2]
                   && out->shape[3] <= in->shape[3] / 2 && has_packed_pixels (in)
                   && row_size <= AREA_SIZE / (MARGIN + 1) / in->shape[1];
  if (self.separates)
    self.depth = in->shape[1];
  row_size *= self.depth;
  self.chunk = MIN (AREA_SIZE / row_size - MARGIN, MAX_CHUNK);
  if (self.chunk < 1 || MAX (out->shape[2], in->shape[2]) > G_MAXINT32)
    return FALSE;
  /* Whole squares transpose fastest. */
  self.chunk -= self.chunk > 8 ? self.chunk % 8 : 0;
  self.n_chunks = (out->shape[2] - 1) / self.chunk + 1;

  /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it is kept to be freed. */
  packed = self.depth == 1 ? gt_cpu_pack (call, in, in->type, strides) : NULL;
  tables = gt_cpu_allocate (call,
                            (out->shape[2] + out->shape[3]) * (gint64) sizeof (GtBlend)
                                + (samples->shape[2] + samples->shape[3]) * 2
                                      * (gint64) sizeof (gdouble),
                            FALSE);
  if (call->failed)
    return FALSE;
  room = tables->data;
  for (gint i = 0; i < 2; i++)
    {
      Axis axis = { sampling->starts[i], sampling->steps[i], samples->shape[2 + i],
                    elements->shape[2 + i] };
      gdouble *weights = (gdouble *) (gpointer) room;

      self.blends[i] = (GtBlend *) (weights + 2 * axis.n_samples);
      room = (gchar *) (self.blends[i] + out->shape[2 + i]);
      (sampling->is_transposed ? list_elements : list_samples) (&axis, self.blends[i], weights);
    }
  if (can_permute (&self))
    {
      lanes = gt_cpu_allocate (
          call, gt_divide_up (out->shape[3], self.kernels->width) * GT_LISTED_BLENDS_SIZE, FALSE);
      if (lanes == NULL)
        return FALSE;
      self.lanes = lanes->data;
      self.kernels->list_blends (self.lanes, self.blends[1], out->shape[3]);
    }
  return gt_parallel_for (call, out->shape[0] * (out->shape[1] / self.depth) * self.n_chunks,
                          gt_grain (MIN (self.chunk, out->shape[2]) * row_size * 2), resize_chunks,
                          &self);
}
