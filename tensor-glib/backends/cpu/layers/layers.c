/* Layer normalization and softmax for packed rows of f32, which threads share out. Other operands are
 * declined, and so go to the formulas in nn/. A job's parameters are the declared arguments. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/storage.h"
#include "core/declaration.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

/* A kernel gives each row to one thread, where a formula shares a long one out. */
#define LONGEST_ROW (1 << 18)
/* So many masked scores are still in the nearest cache when their softmax is taken. */
#define MASKED_BLOCK_LENGTH 2048

static gboolean
is_packed_f32 (const GtArray *array)
{
  return array->type == GT_F32 && array->rank > 0 && gt_array_is_row_major (array)
         && gt_array_is_aligned (array) && gt_array_size (array) > 0;
}

/* NULL for an absent array. */
static gpointer
data_of (const GtArray *array)
{
  return array->storage != NULL ? gt_array_data (array) : NULL;
}

typedef struct
{
  GtNormalization normalization;
  gfloat *out;
  const gfloat *in;
} Rows;

static void
normalize_rows (gint64 begin, gint64 end, gpointer data)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  const Rows *rows = data;

  for (gint64 row = begin; row < end; row++)
    kernels->layers.normalize_row (&rows->normalization, rows->out + row * rows->normalization.n,
                                   rows->in + row * rows->normalization.n);
  if (rows->normalization.streams)
    kernels->loop.stream_fence ();
}

/* Whether a weight or bias is absent, or has the shape of the axes of @in from @first on. */
static gboolean
matches_row (const GtArray *parameter, const GtArray *in, gint first)
{
  return parameter->storage == NULL
         || (is_packed_f32 (parameter)
             && gt_array_has_shape (parameter, in->shape + first, in->rank - first));
}

gboolean
gt_cpu_normalize (GtCall *call, const GtJob *job)
{
  const GtArgument *arguments = job->parameters;
  const GtArray *out = job->outputs;
  const GtArray *in = &job->inputs[0];
  GtAxes axes = arguments[4].axis_set.mask & GT_FIRST_AXES (in->rank);
  gint first = in->rank - __builtin_popcountll (axes);
  gint64 n = gt_product (in->shape + first, in->rank - first);
  gint64 row_size = n * (gint64) sizeof (gfloat);
  Rows rows = { { data_of (&job->inputs[1]), data_of (&job->inputs[2]), n, arguments[3].number,
                  FALSE },
                data_of (out),
                data_of (in) };

  if (!is_packed_f32 (in) || !is_packed_f32 (out) || (axes & GT_FIRST_AXES (first)) != 0
      || !matches_row (&job->inputs[1], in, first) || !matches_row (&job->inputs[2], in, first)
      || (n > LONGEST_ROW
          && (rows.normalization.weight == NULL || rows.normalization.bias == NULL)))
    return FALSE;
  rows.normalization.streams =
      gt_cpu_kernels ()->loop.stream != NULL
      && 2 * gt_array_size (in) * (gint64) sizeof (gfloat) >= gt_platform_cache_size ()
      && ((guintptr) rows.out | (guintptr) row_size) % GT_ALIGNMENT == 0;
  return gt_parallel_for (call, gt_array_size (in) / n, gt_grain (2 * row_size), normalize_rows,
                          &rows);
}

typedef struct
{
  const GtJob *job;
  gfloat *out;
  const gfloat *in;
  gint64 n;
} Softmax;

static void
softmax_rows (gint64 begin, gint64 end, gpointer data)
{
  const Softmax *self = data;

  gt_cpu_kernels ()->layers.softmax (self->out + begin * self->n, self->in + begin * self->n,
                                     end - begin, self->n);
}

/* Where @mask, which is absent or broadcasts to @scores, has the row at @place. */
static gconstpointer
find_mask_row (const GtArray *mask, const GtArray *scores, const gint64 *place)
{
  const gchar *row = data_of (mask);

  for (gint axis = 0; row != NULL && axis < scores->rank - 1; axis++)
    row += place[axis] * gt_array_broadcast_stride (mask, scores->rank, axis);
  return row;
}

/* Writes a block of masked scores to the output, and takes their softmax there. */
static void
masked_softmax_rows (gint64 begin, gint64 end, gpointer data)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  const Softmax *self = data;
  const GtArray *scores = &self->job->inputs[0];
  const GtArray *biases = &self->job->inputs[1];
  gint64 place[GT_MAX_RANK];

  for (gint64 axis = scores->rank - 2, rest = begin; axis >= 0; rest /= scores->shape[axis--])
    place[axis] = rest % scores->shape[axis];
  for (gint64 row = begin; row < end; row++)
    {
      gconstpointer bias = find_mask_row (biases, scores, place);
      gfloat *out = self->out + row * self->n;

      if (bias != NULL && biases->type != GT_F32)
        {
          kernels->loop.cast[biases->type][GT_F32](out, &bias, 0, self->n);
          bias = out;
        }
      kernels->layers.mask_row (out, self->in + row * self->n, bias,
                                find_mask_row (&self->job->inputs[2], scores, place), self->n);
      for (gint axis = scores->rank - 2; axis >= 0 && ++place[axis] == scores->shape[axis]; axis--)
        place[axis] = 0;
      if (row + 1 == end || (row + 2 - begin) * self->n > MASKED_BLOCK_LENGTH)
        {
          out = self->out + begin * self->n;
          kernels->layers.softmax (out, out, row + 1 - begin, self->n);
          begin = row + 1;
        }
    }
}

static gboolean
share_softmax (GtCall *call, const GtJob *job, GtRangeFunc work)
{
  const GtArgument *arguments = job->parameters;
  const GtArray *in = job->inputs;
  Softmax self = { job, data_of (job->outputs), data_of (in), in->shape[in->rank - 1] };

  return arguments[1].axis == in->rank - 1 && self.n <= LONGEST_ROW && is_packed_f32 (in)
         && is_packed_f32 (job->outputs)
         && gt_parallel_for (call, gt_array_size (in) / self.n,
                             gt_grain (2 * self.n * (gint64) sizeof (gfloat)), work, &self);
}

gboolean
gt_cpu_softmax (GtCall *call, const GtJob *job)
{
  return share_softmax (call, job, softmax_rows);
}

/* Whether @mask is absent, or has packed rows as long as those of @scores. */
static gboolean
has_packed_rows (const GtArray *mask, const GtArray *scores)
{
  return mask->storage == NULL
         || (gt_array_is_aligned (mask)
             && gt_array_broadcast_stride (mask, scores->rank, scores->rank - 1)
                    == gt_type_size (mask->type));
}

gboolean
gt_cpu_masked_softmax (GtCall *call, const GtJob *job)
{
  return has_packed_rows (&job->inputs[1], job->inputs)
         && has_packed_rows (&job->inputs[2], job->inputs)
         && share_softmax (call, job, masked_softmax_rows);
}
